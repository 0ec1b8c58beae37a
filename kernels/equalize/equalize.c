/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/equalize/equalize.h"

#include "common/readback.h"
#include "kernels/equalize/kernels.h"
#include "kernels/shared/grey/grey.h"
#include "kernels/shared/pixels/pixels.h"

CUF_DEFINE_KERNELS (CUF_EQUALIZE_KERNELS)

typedef struct {
  CufOp op;
  CufCountJob count;
  CufTableJob table;
  CufEqualizeJob apply;
  CufBits out_bits;
  CufBuffer memory; /* the results, and then the bins */
  size_t memory_bytes;
  CufReadBack read_back;
  CufLumaResults results;
} Equalize;

/* OpenCV pads both sides if either does not divide. */
static CufTiles
cut_tiles (const CufEqualizeParams *params, const CufPicture *picture, int depth)
{
  const bool is_local = params->method == CUF_EQUALIZE_CLAHE,
             is_limited = picture->format->family == CUF_FAMILY_YUV && !picture->full_range;
  const int columns = is_local ? params->columns : 1, rows = is_local ? params->rows : 1,
            pads = picture->width % columns || picture->height % rows;

  return (CufTiles){ columns, rows, picture->width / columns + pads, picture->height / rows + pads,
    is_limited ? 16 << (depth - 8) : 0, is_limited ? (219 << (depth - 8)) + 1 : 1 << depth };
}

bool
cuf_equalize_plan (
    CufOp *op, const CufEqualizeParams *params, const CufPicture *picture, CufError *error)
{
  Equalize *self = (Equalize *) op;
  const int depth = cuf_picture_data_depth (picture, params->bit_depth);
  const CufPicture lowered = cuf_picture_with_depth (picture, params->bit_depth);
  CufTiles tiles = cut_tiles (params, picture, depth);
  const double area = (double) tiles.width * tiles.height;
  const bool clips = params->method == CUF_EQUALIZE_CLAHE && params->clip_limit > 0;

  self->memory_bytes =
      sizeof (CufLumaResults) + sizeof (CufBin) * tiles.n_bins * tiles.columns * tiles.rows;
  if (!cuf_buffer_reserve (&self->memory, &op->stream, self->memory_bytes, error))
    return false;
  tiles.bins = (CufBin *) (self->memory.data + sizeof (CufLumaResults));
  self->count = (CufCountJob){ .bits = cuf_picture_bits (picture),
    depth - 8,
    tiles,
    cuf_div_up (tiles.width, CUF_COUNT_COLUMNS),
    cuf_div_up (tiles.height, CUF_COUNT_ROWS),
    (CufLumaResults *) self->memory.data };
  self->table = (CufTableJob){ tiles, params->method,
    (uint32_t) (clips ? fmin (fmax (params->clip_limit * area / tiles.n_bins, 1), area) : area),
    (uint32_t) fmin (area * params->percentile / 100, (area - 1) / 2) };
  self->apply = (CufEqualizeJob){ .tiles = tiles,
    1.0F / (float) tiles.width,
    1.0F / (float) tiles.height,
    picture->format->family == CUF_FAMILY_RGB };
  self->out_bits = cuf_picture_bits (&lowered);
  return cuf_grey_plan (op->steps[0], &(CufGreyParams){ .keeps_depth = true }, picture, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Equalize *self = (Equalize *) op;
  CufCountJob *count = &self->count;
  const CufPicture *picture = &images->in->picture;
  const int n_tiles = count->tiles.columns * count->tiles.rows;

  return cuf_grey_make (op->steps[0], images->in, &count->grey, error) &&
      cuf_stream_zero (&op->stream, self->memory.data, self->memory_bytes, error) &&
      cuf_op_launch (op,
          count->grey.sample_bytes == 1 ? KERNEL_equalize_count_8 : KERNEL_equalize_count_16, count,
          n_tiles * count->block_columns * count->block_rows, 0, error) &&
      cuf_read_back_begin (&self->read_back, &op->stream, count->results, &self->results,
          sizeof self->results, error) &&
      cuf_op_launch (op, KERNEL_equalize_tables, &self->table, n_tiles, 0, error) &&
      cuf_pixels_run (op, KERNEL_equalize, &self->apply.pixels, images, self->out_bits,
          (CufRect){ 0, 0, picture->width, picture->height }, error);
}

bool
cuf_equalize_read (CufOp *op, CufLumaReport *report, CufError *error)
{
  Equalize *self = (Equalize *) op;
  const CufLumaSums *sums = &self->results.sums;
  const uint32_t pixels = self->count.grey.width * self->count.grey.height;

  if (!cuf_read_back_end (&self->read_back, &self->results, sizeof self->results, error))
    return false;

  const double mean_edge = (double) (int64_t) sums->edges / pixels;
  *report = (CufLumaReport){ self->results.histogram, pixels, (double) sums->luma / pixels,
    (double) sums->squared_edges / pixels - mean_edge * mean_edge };
  return true;
}

static void
clear (CufOp *op)
{
  cuf_read_back_clear (&((Equalize *) op)->read_back, &op->stream);
  cuf_buffer_clear (&((Equalize *) op)->memory, &op->stream);
}

CUF_DEFINE_OP (equalize, Equalize, .run = run, .clear = clear, .steps = { &cuf_grey_class });
