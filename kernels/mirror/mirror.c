/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/mirror/mirror.h"

#include "kernels/mirror/kernels.h"

typedef struct {
  CufOp op;
  CufTurn params;
  /* The last launch, which serves again for images that are alike. 0 blocks if there is none. */
  CufImage src, dst;
  CufMirrorJob job;
  int kernel, blocks;
} Mirror;

CUF_DEFINE_KERNELS (CUF_MIRROR_KERNELS)

/* A packing whose units are single pixels can be moved as it lies. */
static bool
has_packed_pixels (const CufFormat *format)
{
  return format->planar && cuf_packing_unit (format->packing.kind).pixels == 1;
}

static CufGrid
grid_of (const CufImage *image, int grid)
{
  if (!image->picture.format->planar)
    return cuf_image_grid (image, grid);

  const uint8_t bytes = (uint8_t) cuf_packing_unit (image->picture.format->packing.kind).bytes;
  return (CufGrid){ image->planes[0] + image->skipped * bytes, image->pitches[0],
    image->picture.width, image->picture.height, bytes, 2, bytes / 2, 2 };
}

static CufMirrorRoute
choose_route (const CufImage *src, const CufImage *dst, const CufMirrorPart *part)
{
  if (part->src.step == 8)
    return CUF_MIRROR_PIXELS_8;
  if (cuf_grid_is_dense (&part->src))
    return part->averages ? CUF_MIRROR_SAMPLES : (CufMirrorRoute) part->src.step;
  if (src->picture.phase[CUF_X] || src->picture.width % 2 || dst->picture.width % 2)
    return CUF_MIRROR_SAMPLES;
  return src->picture.format->grids[0].offset == 0 ? CUF_MIRROR_YUY2 : CUF_MIRROR_UYVY;
}

static CufTiling
add_tiles (int *blocks, const CufMirrorPart *part, int grid, bool transpose)
{
  const CufGrid *dst = &part->dst;

  if (part->route == CUF_MIRROR_SAMPLES)
    return cuf_tiling_add (blocks, cuf_div_up (dst->width, CUF_SAMPLES_TILE_WIDTH),
        cuf_div_up (dst->height, CUF_SAMPLES_TILE_HEIGHT));
  if (!cuf_grid_is_dense (dst) && grid > 0) /* moves with the luma */
    return cuf_tiling_add (blocks, 1, 0);
  if (transpose)
    return cuf_tiling_add (blocks, cuf_div_up (dst->width, cuf_turn_tile_rows (dst->step)),
        cuf_div_up (dst->height, CUF_TURN_TILE_COLUMNS));
  return cuf_tiling_add (blocks, cuf_div_up (dst->width * dst->step, CUF_FLIP_TILE_BYTES),
      cuf_div_up (dst->height, CUF_FLIP_TILE_ROWS));
}

/* Whether the rows that a part moves are made of whole, aligned chunks of 16 bytes. */
static bool
has_aligned_rows (const CufMirrorPart *part)
{
  const uintptr_t luma_offset = part->route == CUF_MIRROR_UYVY;
  const uintptr_t starts =
      ((uintptr_t) part->src.data - luma_offset) | ((uintptr_t) part->dst.data - luma_offset);

  return part->route != CUF_MIRROR_SAMPLES &&
      (starts | part->src.pitch | part->dst.pitch | part->dst.width * part->dst.step) % 16 == 0;
}

static int
choose_kernel (const CufMirrorJob *job)
{
  if (job->transpose)
    return KERNEL_mirror_turn;
  for (const CufMirrorPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (part->tiling.end_block > part->tiling.first_block && !has_aligned_rows (part))
      return KERNEL_mirror_flip;
  }
  return KERNEL_mirror_flip_aligned;
}

static void
plan_launch (Mirror *self, const CufImage *src, const CufImage *dst)
{
  const CufTurn *params = &self->params;
  const CufFormat *format = src->picture.format;

  self->src = *src;
  self->dst = *dst;
  self->blocks = 0;
  self->job = (CufMirrorJob){ .bits = cuf_picture_bits (&src->picture),
    .n_parts = (uint8_t) (format->planar ? 1 : format->n_grids),
    .transpose = params->transpose,
    .flip_x = params->flip_x,
    .flip_y = params->flip_y };
  for (int grid = 0; grid < self->job.n_parts; grid++) {
    CufMirrorPart *part = &self->job.parts[grid];

    part->src = grid_of (src, grid);
    part->dst = grid_of (dst, grid);
    part->averages = cuf_format_grid_is_chroma (format, grid) && params->transpose &&
        format->sub_x != format->sub_y;
    if (!part->averages) { /* A crop at an odd pixel can leave one chroma sample too many. */
      part->src.width = params->transpose ? part->dst.height : part->dst.width;
      part->src.height = params->transpose ? part->dst.width : part->dst.height;
    }
    part->route = choose_route (src, dst, part);
    part->tiling = add_tiles (&self->blocks, part, grid, params->transpose);
  }
  self->kernel = choose_kernel (&self->job);
}

static bool
move (CufOp *op, const CufRun *images, CufError *error)
{
  Mirror *self = (Mirror *) op;
  const CufImage *src = images->in, *dst = images->out;

  if (self->blocks == 0 || src->picture.format->planar || !cuf_image_is_alike (src, &self->src) ||
      !cuf_image_is_alike (dst, &self->dst))
    plan_launch (self, src, dst);
  for (int grid = 0; !src->picture.format->planar && grid < self->job.n_parts; grid++) {
    self->job.parts[grid].src.data = cuf_image_grid_start (src, grid);
    self->job.parts[grid].dst.data = cuf_image_grid_start (dst, grid);
  }
  return cuf_op_launch (op, self->kernel, &self->job, self->blocks,
      self->params.transpose ? CUF_TURN_SHARED_BYTES : 0, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  return has_packed_pixels (images->in->picture.format)
      ? move (op, images, error)
      : cuf_op_run_on_grids (op, move, images, false, error);
}

CUF_DEFINE_OP (mirror, Mirror, .run = run, .takes_packings = true);

void
cuf_mirror_plan (CufOp *op, const CufTurn *params)
{
  ((Mirror *) op)->params = *params;
  ((Mirror *) op)->blocks = 0;
}

CufMatrix
cuf_mirror_matrix (const CufTurn *params, int width, int height)
{
  CufMatrix matrix = { .m[2][2] = 1 };
  double *from_x = matrix.m[params->transpose], *from_y = matrix.m[!params->transpose];

  from_x[0] = params->flip_x ? -1 : 1;
  from_x[2] = params->flip_x ? width - 1 : 0;
  from_y[1] = params->flip_y ? -1 : 1;
  from_y[2] = params->flip_y ? height - 1 : 0;
  return matrix;
}
