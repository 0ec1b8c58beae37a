/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drawing. A block makes a tile of the frame, in all its grids:
 *
 *   1. It copies the tile, in chunks. For a tile that no mark touches, that is all the work.
 *   2. It looks through the marks, a thread for each, for those that touch the tile.
 *   3. It paints those on the copy one after another, a thread for each cell.
 *
 * So the painting costs what the marks cover, and no block touches another's samples. */
#include "kernels/device/lanes.h"
#include "kernels/device/rows.cuh"
#include "kernels/draw/kernels.h"

constexpr int THREADS = CUF_DRAW_THREADS, WARPS = THREADS / CUF_LANES;

static_assert (CUF_DRAW_TILE_WIDTH <= THREADS, "a row of a tile has a thread for each column");

/* Shares out a part of a tile, which is not empty. A row takes a power of two of threads, which
 * needs no division and keeps each thread in one column. */
template <typename Body>
CUF_INLINE void
for_each_in (CufRect rect, Body body)
{
  const int shift = 32 - __clz (rect.width - 1), column = threadIdx.x & ((1 << shift) - 1);

  if (column >= rect.width)
    return;
#pragma unroll 1
  for (int row = threadIdx.x >> shift; row < rect.height; row += THREADS >> shift)
    body (rect.x + column, rect.y + row);
}

CUF_INLINE void
copy_part (const CufDrawPart &part, CufRect tile)
{
  const CufGrid &src = part.src, &dst = part.dst;
  const CufRect samples = { tile.x >> part.sub_x, tile.y >> part.sub_y,
    (tile.width + part.sub_x) >> part.sub_x, (tile.height + part.sub_y) >> part.sub_y };

  if (!cuf_grid_is_dense (&dst))
    return for_each_in (samples, [&] (int x, int y) { cuf_draw_copy_pixel (&part, x, y); });

  const int row_bytes = dst.width * dst.step;
  const CufRect chunks = { samples.x * dst.step / CHUNK, samples.y,
    cuf_div_up (samples.width * dst.step, CHUNK), samples.height };
  for_each_in (chunks, [&] (int chunk, int y) {
    store_chunk (cuf_grid_row (&dst, y), row_bytes, chunk * CHUNK,
        load_words<CHUNK / 4> (cuf_grid_row (&src, y), row_bytes, chunk * CHUNK));
  });
}

template <int SAMPLE_BYTES, CufMarkKind KIND>
CUF_INLINE void
paint_cells (const CufDrawJob &job, const CufMark &mark, CufRect cells)
{
  for_each_in (cells,
      [&] (int column, int row) { cuf_draw_cell (&job, &mark, KIND, SAMPLE_BYTES, column, row); });
}

template <int SAMPLE_BYTES, bool PICTURES>
CUF_INLINE void
paint_mark (const CufDrawJob &job, const CufMark mark, CufRect tile)
{
  const CufRect cells = cuf_draw_cells (mark.rect, tile);

  if (PICTURES && mark.kind == CUF_MARK_PICTURE)
    paint_cells<SAMPLE_BYTES, CUF_MARK_PICTURE> (job, mark, cells);
  else if (mark.kind == CUF_MARK_MASK)
    paint_cells<SAMPLE_BYTES, CUF_MARK_MASK> (job, mark, cells);
  else
    paint_cells<SAMPLE_BYTES, CUF_MARK_FILL> (job, mark, cells);
}

/* Paints those that touch the tile, of as many marks as there are threads. */
template <int SAMPLE_BYTES, bool PICTURES>
CUF_INLINE void
paint_marks (const CufDrawJob &job, int first, CufRect tile)
{
  __shared__ uint32_t touching[WARPS];
  const int own = first + threadIdx.x;
  const bool touches = own < job.n_marks && cuf_draw_cells (job.marks[own].rect, tile).width > 0;
  const uint32_t of_warp = __ballot_sync (~0U, touches);

  /* Behind this barrier the copy is complete, and nobody still reads the last round's words. */
  if (!__syncthreads_or (touches))
    return;
  if (threadIdx.x % CUF_LANES == 0)
    touching[threadIdx.x / CUF_LANES] = of_warp;
  __syncthreads ();

#pragma unroll 1
  for (int warp = 0; warp < WARPS; warp++) {
    for (uint32_t left = touching[warp]; left; left &= left - 1) {
      paint_mark<SAMPLE_BYTES, PICTURES> (
          job, job.marks[first + warp * CUF_LANES + __ffs (left) - 1], tile);
      __syncthreads ();
    }
  }
}

template <int SAMPLE_BYTES, bool PICTURES>
CUF_INLINE void
draw_tile (const CufDrawJob &job)
{
  const int2 place = locate_block (blockIdx.x, job.tiling);
  const int x = place.x * CUF_DRAW_TILE_WIDTH, y = place.y * CUF_DRAW_TILE_HEIGHT;
  const CufRect tile = { x, y, cuf_min (CUF_DRAW_TILE_WIDTH, job.width - x),
    cuf_min (CUF_DRAW_TILE_HEIGHT, job.height - y) };

  for (int i = 0; i < job.n_parts; i++)
    copy_part (job.parts[i], tile);
  for (int first = 0; first < job.n_marks; first += THREADS)
    paint_marks<SAMPLE_BYTES, PICTURES> (job, first, tile);
}

CUF_DEFINE_KERNELS (CUF_DRAW_KERNELS)
