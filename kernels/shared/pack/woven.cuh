/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between packed 4:2:2 and NV16. A thread moves 16 pixels: a chunk of each dense grid, and two of
 * the packed rows. */
#pragma once

#include "kernels/shared/pack/kernels.h"
#include "kernels/shared/sweep.cuh"

CUF_INLINE void
unweave (const CufWovenJob &job)
{
  const Sweep<1> sweep (job.dst[1], locate_block (blockIdx.x, job.tiling));
  const int y = sweep.row (0);

  CUF_UNROLL
  for (int grid = 0; grid < 2 && sweep.has (0); grid++) {
    /* Starting on an even address keeps the loads aligned for both grids. */
    const uint8_t *row = cuf_grid_row (&job.src[grid], y);
    const int skew = uintptr_t (row) & 1;
    const Words<8> packed =
        load_words<8> (row - skew, cuf_grid_row_bytes (&job.src[grid]) + skew, 2 * sweep.offset);
    Chunk dense;

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      dense[i] = __byte_perm (
          packed[2 * i], packed[2 * i + 1], pick (A0, A2, B0, B2) + skew * pick (1, 1, 1, 1));
    store_aligned (cuf_grid_row (&job.dst[grid], y) + sweep.offset, dense);
  }
}

CUF_INLINE void
weave_rows (const CufWovenJob &job)
{
  const Sweep<1> sweep (job.src[1], locate_block (blockIdx.x, job.tiling));
  const int y = sweep.row (0), first = job.dst[1].data < job.dst[0].data;

  if (!sweep.has (0))
    return;

  /* An odd row has no luma in its last pair of bytes, so its last chroma goes by itself. */
  const int width = job.dst[0].width;
  if (width % 2 && sweep.offset + CHUNK > width)
    cuf_grid_row (&job.dst[1], y)[2 * width] = cuf_grid_row (&job.src[1], y)[width];

  const Chunk even = load_aligned<4> (cuf_grid_row (&job.src[first], y) + sweep.offset),
              odd = load_aligned<4> (cuf_grid_row (&job.src[!first], y) + sweep.offset);
  CUF_UNROLL
  for (int half = 0; half < 2; half++) {
    Chunk packed;

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      packed[i] = __byte_perm (
          even[2 * half + i / 2], odd[2 * half + i / 2], i % 2 ? INTERLEAVE_HIGH : INTERLEAVE_LOW);
    store_chunk (
        cuf_grid_row (&job.dst[first], y), 2 * width, 2 * sweep.offset + half * CHUNK, packed);
  }
}
