/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp on the CPU, a cell at a time. */
#include "kernels/vector.h"
#include "kernels/warp/kernels.h"

enum {
  CELL_PIXELS = CUF_CELL_WIDTH * CUF_CELL_HEIGHT
};

static CufRect
cell_rect (const CufWarpPart *part, int index)
{
  int left = index % part->tiling.columns * CUF_CELL_WIDTH,
      top = index / part->tiling.columns * CUF_CELL_HEIGHT;

  return (CufRect){ left, top, cuf_min (CUF_CELL_WIDTH, part->dst.width - left),
    cuf_min (CUF_CELL_HEIGHT, part->dst.height - top) };
}

static int
count_cells (const CufWarpPart *part)
{
  return part->tiling.end_block - part->tiling.first_block;
}

static void
find_row (CufWarpRoute route, const CufWarpPart *part, int index, CufRect rect, int y,
    CufPosition *positions)
{
  if (route == CUF_WARP_AFFINE) {
    const CufAffineCell cell = cuf_affine_cell (part, rect.x, rect.y);
    for (int x = 0; x < rect.width; x++)
      positions[x] = cuf_affine_position (&cell, x, y);
  } else if (route == CUF_WARP_PROJECTIVE) {
    const CufProjectiveCell cell = cuf_projective_cell (part, rect.x, rect.y);
    for (int x = 0; x < rect.width; x++)
      positions[x] = cuf_projective_position (part, &cell, x, y);
  } else {
    for (int x = 0; x < rect.width; x++)
      positions[x] = cuf_position_of (cuf_baked_cell (&part->baked, index)[y * CUF_CELL_WIDTH + x]);
  }
}

CUF_INLINE void
sample_row_as (const CufWarpPart *part, CufSampleMethod method, int sample_bytes, int channels,
    const CufPosition *positions, int count, uint8_t *out)
{
  /* A copy, which the compiler knows that no store changes. */
  CufSource source = part->source;

  source.grid.channels = (uint8_t) channels;
  if (sample_bytes == 1)
    source.bits = (CufBits){ 8, 0 };
  for (int x = 0; x < count; x++, out += source.grid.step)
    cuf_sample_pixel (&source, method, sample_bytes, positions[x], out);
}

CUF_INLINE void
sample_row (const CufWarpPart *part, CufSampleMethod method, const CufPosition *positions,
    int count, uint8_t *out)
{
  if (part->dst.sample_bytes == 2)
    sample_row_as (part, method, 2, part->dst.channels, positions, count, out);
  else if (part->dst.channels == 1)
    sample_row_as (part, method, 1, 1, positions, count, out);
  else
    sample_row_as (part, method, 1, part->dst.channels, positions, count, out);
}

/* Whether a pixel's bilinear taps need no border rule. */
static bool
is_inside (const CufGrid *grid, CufPosition at)
{
  return at.x >= 0 && at.y >= 0 && at.x < grid->width - 1 && at.y < grid->height - 1;
}

/* The commonest row: affine, bilinear, 8-bit and inside the picture. Its sums fit 32 bits. */
static void
sample_plain_row (const CufGrid *src, const CufAffineCell *cell, int y, int count, uint8_t *out)
{
  const ptrdiff_t step = src->step, pitch = src->pitch;
  const int64_t across_x = cell->across[0], across_y = cell->across[1];
  const int drop = CUF_STEP_BITS - CUF_FRACTION_BITS;

  for (int c = 0; c < src->channels; c++) {
    const uint8_t *restrict corner = cuf_grid_at (src, 0, 0, c);
    uint8_t *restrict at = out + c * src->channel_step;
    int64_t u = cell->origin[0] + cell->down[0] * y, v = cell->origin[1] + cell->down[1] * y;

    for (int x = 0; x < count; x++, at += step, u += across_x, v += across_y) {
      const uint8_t *taps = corner + (v >> CUF_STEP_BITS) * pitch + (u >> CUF_STEP_BITS) * step;
      const uint32_t right = (u >> drop) & (CUF_ONE_PIXEL - 1),
                     down = (v >> drop) & (CUF_ONE_PIXEL - 1);
      const uint32_t upper = taps[0] * CUF_ONE_PIXEL + (taps[step] - taps[0]) * right;
      const uint32_t lower =
          taps[pitch] * CUF_ONE_PIXEL + (taps[pitch + step] - taps[pitch]) * right;

      *at = (uint8_t) ((upper * CUF_ONE_PIXEL + (lower - upper) * down +
                           CUF_ONE_PIXEL * CUF_ONE_PIXEL / 2) >>
          2 * CUF_FRACTION_BITS);
    }
  }
}

/* Whether both ends of a row, and so all its taps, lie beyond one side of the picture. */
static bool
is_border_row (const CufSource *source, CufPosition a, CufPosition b)
{
  return source->border_mode == CUF_BORDER_CONSTANT &&
      (cuf_max (a.x, b.x) < -2 || cuf_max (a.y, b.y) < -2 ||
          cuf_min (a.x, b.x) > source->grid.width || cuf_min (a.y, b.y) > source->grid.height);
}

static void
fill_row (CufSource source, int count, uint8_t *out)
{
  for (int x = 0; x < count; x++, out += source.grid.step)
    cuf_store_border (&source, source.grid.sample_bytes, out);
}

/* Along a straight line, the two ends speak for a whole row. False if it needs the border rule. */
static bool
take_shortcut (const CufWarpJob *job, const CufWarpPart *part, CufRect rect, int y, uint8_t *out)
{
  const CufGrid *src = &part->source.grid;
  const CufAffineCell cell = cuf_affine_cell (part, rect.x, rect.y);
  const CufPosition first = cuf_affine_position (&cell, 0, y),
                    last = cuf_affine_position (&cell, rect.width - 1, y);

  if (is_border_row (&part->source, first, last))
    fill_row (part->source, rect.width, out);
  else if (job->method == CUF_SAMPLE_BILINEAR && src->sample_bytes == 1 && is_inside (src, first) &&
      is_inside (src, last))
    sample_plain_row (src, &cell, y, rect.width, out);
  else
    return false;
  return true;
}

static void
warp_cell (const CufWarpJob *job, const CufWarpPart *part, int index)
{
  const CufRect rect = cell_rect (part, index);
  CufPosition positions[CUF_CELL_WIDTH];

  for (int y = 0; y < rect.height; y++) {
    uint8_t *out = cuf_grid_at (&part->dst, rect.x, rect.y + y, 0);

    if (job->route == CUF_WARP_AFFINE && take_shortcut (job, part, rect, y, out))
      continue;
    find_row (job->route, part, index, rect, y, positions);
    if (job->method == CUF_SAMPLE_NEAREST)
      sample_row (part, CUF_SAMPLE_NEAREST, positions, rect.width, out);
    else if (job->method == CUF_SAMPLE_BILINEAR)
      sample_row (part, CUF_SAMPLE_BILINEAR, positions, rect.width, out);
    else
      sample_row (part, CUF_SAMPLE_CATROM, positions, rect.width, out);
  }
}

static void
warp (const void *data, void *scratch, CufSlice slice)
{
  const CufWarpJob *job = data;

  for (const CufWarpPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    CUF_FOR_EACH_IN_SLICE (index, slice, count_cells (part))
      warp_cell (job, part, index);
  }
}

static void
bake_map (const void *data, void *scratch, CufSlice slice)
{
  const CufBakeJob *job = data;

  CUF_FOR_EACH_IN_SLICE (index, slice, count_cells (&job->part)) {
    const CufRect rect = cell_rect (&job->part, index);
    CufFixedPoint *positions = cuf_baked_cell (&job->part.baked, index);

    for (int i = 0; i < CELL_PIXELS; i++)
      positions[i] =
          cuf_bake_position (job, rect.x + i % CUF_CELL_WIDTH, rect.y + i / CUF_CELL_WIDTH);
  }
}

const CufCpuKernel cuf_warp_cpu = { warp, .is_sliced = true };
CUF_DEFINE_VECTOR_KERNEL (cuf_bake_map_cpu, bake_map, .is_sliced = true);
