/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/draw/draw.h"

#include "common/color.h"
#include "kernels/draw/kernels.h"
#include "kernels/shared/light/tables.h"

/* Bytes that the host writes, and their copy for the kernel. */
typedef struct {
  CufBuffer host;
  size_t size;
  size_t sent; /* how many of them the table has already */
  CufTable table;
} Store;

typedef struct {
  CufOp op;
  Store marks, bitmaps[CUF_N_BITMAP_KINDS];
  int bit_depth;
  bool has_only_boxes; /* fills and masks */
} Draw;

CUF_DEFINE_KERNELS (CUF_DRAW_KERNELS)

static const CufStream host = { 0 };

static void
store_cut (Store *store, size_t size)
{
  store->size = size < store->size ? size : store->size;
  store->sent = size < store->sent ? size : store->sent;
}

static uint8_t *
store_extend (Store *store, size_t more, CufError *error)
{
  const size_t size = store->size + more;

  if (size > store->host.capacity) {
    CufBuffer grown = { 0 };

    if (!cuf_buffer_reserve (&grown, &host, size + size / 2, error))
      return NULL;
    if (store->size > 0)
      memcpy (grown.data, store->host.data, store->size);
    cuf_buffer_clear (&store->host, &host);
    store->host = grown;
  }
  store->size = size;
  return store->host.data + size - more;
}

static bool
store_send (Store *store, const CufStream *stream, CufError *error)
{
  const bool sent = store->sent == store->size ||
      cuf_table_update (&store->table, stream, store->host.data, store->size, store->sent, error);

  store->sent = sent ? store->size : 0;
  return sent;
}

static void
store_clear (Store *store, const CufStream *stream)
{
  cuf_buffer_clear (&store->host, &host);
  cuf_table_clear (&store->table, stream);
}

void
cuf_draw_plan (CufOp *op, int bit_depth)
{
  ((Draw *) op)->bit_depth = bit_depth;
}

uint8_t *
cuf_draw_add_bitmap (CufOp *op, CufMarkKind kind, CufBitmap *bitmap, CufError *error)
{
  Store *store = &((Draw *) op)->bitmaps[kind];

  bitmap->offset = (uint32_t) store->size;
  return store_extend (
      store, (size_t) bitmap->width * bitmap->height * (kind == CUF_MARK_PICTURE ? 4 : 1), error);
}

void
cuf_draw_drop_bitmaps (CufOp *op, CufMarkKind kind, uint32_t offset)
{
  store_cut (&((Draw *) op)->bitmaps[kind], offset);
}

bool
cuf_draw_set_marks (CufOp *op, const CufMark *marks, int count, CufError *error)
{
  Draw *self = (Draw *) op;
  Store *store = &self->marks;
  const size_t size = count * sizeof *marks;

  self->has_only_boxes = true;
  for (int i = 0; i < count; i++)
    self->has_only_boxes &= marks[i].kind == CUF_MARK_FILL || marks[i].kind == CUF_MARK_MASK;
  if (size > 0 && size == store->size && memcmp (store->host.data, marks, size) == 0)
    return true;
  store_cut (store, 0);
  if (size == 0)
    return true;

  uint8_t *room = store_extend (store, size, error);
  if (room)
    memcpy (room, marks, size);
  return room != NULL;
}

static void
describe_parts (CufDrawJob *job, const CufImage *src, const CufImage *dst)
{
  const CufFormat *format = dst->picture.format;

  if (cuf_format_is_woven (format) && !src->picture.phase[CUF_X] && dst->picture.width % 2 == 0) {
    job->parts[job->n_parts++] =
        (CufDrawPart){ cuf_image_grid_of_pairs (src), cuf_image_grid_of_pairs (dst) };
    return;
  }
  for (int grid = 0; grid < format->n_grids; grid++) {
    const bool subsampled = cuf_format_grid_is_subsampled (format, grid);
    CufDrawPart *part = &job->parts[job->n_parts++];

    *part = (CufDrawPart){ cuf_image_grid (src, grid), cuf_image_grid (dst, grid), subsampled,
      subsampled && format->sub_y };
    /* A crop at an odd pixel can leave one chroma sample too many. */
    part->src.width = part->dst.width;
    part->src.height = part->dst.height;
  }
}

/* Ink is premultiplied, so a colour's offset counts as much as its alpha does. */
static void
describe_components (CufDrawJob *job, const CufImage *dst, int bit_depth)
{
  const CufFormat *format = dst->picture.format;
  const CufPicture opaque = { .format = cuf_format_by_name ("RGB"), .full_range = true };
  const CufPicture lowered = cuf_picture_with_depth (&dst->picture, bit_depth);
  const CufColorTransform transform = cuf_color_transform (&opaque, &lowered);

  for (int grid = 0; grid < format->n_grids; grid++) {
    const CufGrid samples = cuf_image_grid (dst, grid);
    const bool subsampled = cuf_format_grid_is_subsampled (format, grid);

    for (int channel = 0; channel < samples.channels; channel++) {
      const int index = format->grids[grid].components[channel];
      const double *gain = transform.gain[index];

      job->components[job->n_components++] =
          (CufDrawComponent){ cuf_grid_at (&samples, 0, 0, channel), samples.pitch, samples.step,
            subsampled, subsampled && format->sub_y,
            { (float) gain[0], (float) gain[1], (float) gain[2],
                (float) (transform.offset[index] / 255) } };
    }
  }
}

static int
kernel_for (const Draw *self, const CufDrawJob *job)
{
  const int of_bytes = job->light ? KERNEL_draw_light_8
      : self->has_only_boxes      ? KERNEL_draw_boxes_8
                                  : KERNEL_draw_all_8;

  return of_bytes + job->sample_bytes - 1;
}

static bool
find_light (CufOp *op, const CufPicture *picture, CufDrawJob *job, CufError *error)
{
  const CufLightChange change = cuf_color_of_paint (picture);

  if (cuf_light_changes (change) && cuf_light_tables_release (op, error))
    job->light = cuf_light_tables_get (op, change, NULL, error);
  return job->light || !cuf_light_changes (change);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Draw *self = (Draw *) op;
  const CufPicture *picture = &images->out->picture;
  int blocks = 0;
  CufDrawJob job = { .width = picture->width,
    .height = picture->height,
    .sample_bytes = cuf_format_sample_bytes (picture->format),
    .bits = cuf_picture_bits (picture),
    .tiling = cuf_tiling_add (&blocks, cuf_div_up (picture->width, CUF_DRAW_TILE_WIDTH),
        cuf_div_up (picture->height, CUF_DRAW_TILE_HEIGHT)) };

  describe_parts (&job, images->in, images->out);
  describe_components (&job, images->out, self->bit_depth);
  for (int kind = 0; kind < CUF_N_BITMAP_KINDS; kind++) {
    if (!store_send (&self->bitmaps[kind], &op->stream, error))
      return false;
    job.bitmaps[kind] = self->bitmaps[kind].table.buffer.data;
  }
  if (!store_send (&self->marks, &op->stream, error) || !find_light (op, picture, &job, error))
    return false;
  job.marks = (const CufMark *) self->marks.table.buffer.data;
  job.n_marks = (int32_t) (self->marks.size / sizeof *job.marks);
  return cuf_op_launch (op, kernel_for (self, &job), &job, blocks, 0, error);
}

static void
clear (CufOp *op)
{
  Draw *self = (Draw *) op;

  store_clear (&self->marks, &op->stream);
  for (int kind = 0; kind < CUF_N_BITMAP_KINDS; kind++)
    store_clear (&self->bitmaps[kind], &op->stream);
}

CUF_DEFINE_OP (draw, Draw, .run = run, .clear = clear);
