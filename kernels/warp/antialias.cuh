/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The antialiased warp's kernels. Each pixel's work is in the headers that the CPU reads too, so
 * these only share pixels out: a block makes a cell, or a tile of one of a batch's halvings. */
#pragma once

#include "kernels/warp/antialias.h"

template <CufSampleMethod METHOD, int CHANNELS>
CUF_INLINE void
antialias (const CufAntialiasJob &job)
{
  constexpr int ROWS = CUF_CELL_WIDTH * CUF_CELL_HEIGHT / CUF_ANTIALIAS_THREADS;
  __shared__ CufProjectiveCell cell;
  __shared__ bool misses, vary;
  const CufGrid &dst = job.part.dst;
  const int2 tile = locate_tile (blockIdx.x, job.part.tiling.columns, job.part.tiling.by_columns);
  const int left = tile.x * CUF_CELL_WIDTH, top = tile.y * CUF_CELL_HEIGHT;
  const int x = threadIdx.x % CUF_CELL_WIDTH, y = threadIdx.x / CUF_CELL_WIDTH * ROWS,
            rows = min (dst.height - top - y, ROWS);

  if (threadIdx.x == 0) {
    const bool affine = job.route == CUF_WARP_AFFINE;

    cell = affine ? CufProjectiveCell{ left, top } : cuf_projective_cell (&job.part, left, top);
    misses = affine && cuf_affine_cell_misses (&job, left, top);
  }
  /* Another warp does this meanwhile. */
  if (threadIdx.x == warpSize)
    vary = cuf_footprints_vary (&job, left, top);
  __syncthreads ();

  if (left + x >= dst.width)
    return;
  if (!misses)
    return cuf_antialias_line (&job, METHOD, CHANNELS, &cell, vary, { x, y, 0, 1, rows });
  for (int i = 0; i < rows; i++)
    cuf_store_border (
        &job.part.source, dst.sample_bytes, cuf_grid_at (&dst, left + x, top + y + i, 0));
}

/* A thread's pixels lie across the axis, a tile's threads apart. */
template <int AXIS, int SAMPLE_BYTES>
CUF_INLINE void
halve_tile (const CufHalveJob &job, int2 tile)
{
  const CufGrid &src = job.source.grid, &dst = job.dst;
  const int x = tile.x * CUF_HALVE_COLUMNS * (AXIS ? CUF_HALVE_PIXELS : 1) +
      threadIdx.x % CUF_HALVE_COLUMNS,
            y = tile.y * CUF_HALVE_ROWS * (AXIS ? 1 : CUF_HALVE_PIXELS) +
      threadIdx.x / CUF_HALVE_COLUMNS;
  const int count = AXIS ? cuf_div_up (dst.width - x, CUF_HALVE_COLUMNS)
                         : cuf_div_up (dst.height - y, CUF_HALVE_ROWS);

  if (x >= dst.width || y >= dst.height)
    return;

  const CufHalveTaps taps = cuf_halve_taps (&job, AXIS ? y : x);
  if (count < CUF_HALVE_PIXELS ||
      (taps.indices[0] | taps.indices[1] | taps.indices[2] | taps.indices[3]) < 0) {
    for (int i = 0; i < min (count, CUF_HALVE_PIXELS); i++)
      cuf_halve_pixel (&job, AXIS, SAMPLE_BYTES, &taps, x + AXIS * i * CUF_HALVE_COLUMNS,
          y + !AXIS * i * CUF_HALVE_ROWS);
    return;
  }

  /* With no border and no end in the way, all of a channel's loads are in flight together. */
  const int from_step = AXIS ? CUF_HALVE_COLUMNS * src.step : CUF_HALVE_ROWS * src.pitch,
            to_step = AXIS ? CUF_HALVE_COLUMNS * dst.step : CUF_HALVE_ROWS * dst.pitch;
#pragma unroll 1
  for (int c = 0; c < dst.channels; c++) {
    int sums[CUF_HALVE_PIXELS] = {};

    CUF_UNROLL
    for (int tap = 0; tap < 4; tap++) {
      const uint8_t *from =
          cuf_grid_at (&src, AXIS ? x : taps.indices[tap], AXIS ? taps.indices[tap] : y, c);

      CUF_UNROLL
      for (int i = 0; i < CUF_HALVE_PIXELS; i++)
        sums[i] +=
            taps.weights[tap] * cuf_inner_code (&job.source, SAMPLE_BYTES, from + i * from_step);
    }
    CUF_UNROLL
    for (int i = 0; i < CUF_HALVE_PIXELS; i++)
      cuf_store_sample (cuf_grid_at (&dst, x, y, c) + i * to_step, 2,
          cuf_halved_code (sums[i], cuf_spare_bits (&job.source)));
  }
}

CUF_INLINE void
halve (const CufHalveBatch &batch)
{
  int2 tile;
  const CufHalveJob &job = find_tile (batch.jobs, tile);

  if (job.source.grid.sample_bytes == 1)
    job.axis ? halve_tile<1, 1> (job, tile) : halve_tile<0, 1> (job, tile);
  else
    job.axis ? halve_tile<1, 2> (job, tile) : halve_tile<0, 2> (job, tile);
}
