/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a warp stores its cells' codes, which are floats and not yet clamped. The output's layout is
 * the same for the whole launch, so it is a branch and not a kernel of its own. */
#pragma once

#include "kernels/convert/job.h"
#include "kernels/device/stretch.cuh"

/* A thread's place in the output. */
struct Cell {
  int index, y;
  int first_lane, end_lane; /* of those in its warp that write */

  __device__ bool writes () const
  {
    return lane () >= first_lane && lane () < end_lane;
  }
};

template <int N>
CUF_INLINE void
store_cell (uint8_t *row, const Cell &cell, const Words<N> &words)
{
  using Vector = std::conditional_t<N == 4, uint4, std::conditional_t<N == 2, uint2, uint32_t>>;
  Vector vector;

  memcpy (&vector, &words, sizeof words);
  if (cell.writes ())
    ((Vector *) row)[cell.index] = vector;
}

/* So many words of codes, each rounded down into a byte. */
template <int N, typename CodeAt>
CUF_INLINE Words<N>
bytes_of (CodeAt code)
{
  return words_of<N, 1> ([&] (int i) { return int (code (i)); });
}

/* COUNT samples of a dense grid, which `code (index)` gives. */
template <int COUNT, typename CodeAt>
CUF_INLINE void
store_samples (const CufConvertJob &job, int grid, const Cell &cell, int y, CodeAt code)
{
  const CufGrid &dst = job.resize.dst[grid];

  if (dst.sample_bytes == 1)
    store_cell (cuf_grid_row (&dst, y), cell, bytes_of<COUNT / 4> (code));
  else
    store_cell (cuf_grid_row (&dst, y), cell, words_of<COUNT / 2, 2> ([&] (int i) {
      return cuf_resize_mixed_sample (job.resize.out_bits, code (i));
    }));
}

template <int CHANNELS>
CUF_INLINE void
store_woven_pixels (const CufConvertJob &job, const Cell &cell, const float (&codes)[4][CUF_CELL],
    Stretch<CUF_CELL> &memory)
{
  auto words =
      bytes_of<CUF_CELL * CHANNELS / 4> ([&] (int i) { return codes[i % CHANNELS][i / CHANNELS]; });

  CUF_UNROLL
  for (int i = 0; i < CUF_CELL && CHANNELS == 4; i++)
    words[i] = __funnelshift_l (words[i], words[i], 8 * job.out_skew);
  store_stretch (
      cuf_grid_row (&job.resize.dst[0], cell.y) + (cell.index - lane ()) * int (sizeof words),
      words, cell.first_lane, cell.end_lane, memory);
}

CUF_INLINE void
store_pixels (const CufConvertJob &job, const Cell &cell, const float (&codes)[4][CUF_CELL])
{
  __shared__ Stretch<CUF_CELL> stretches[CUF_CONVERT_ROWS];
  Stretch<CUF_CELL> &memory = stretches[threadIdx.x / CUF_LANES];

  if (job.resize.dst[0].channels == 4)
    return store_woven_pixels<4> (job, cell, codes, memory);
  if (job.resize.dst[0].channels == 3)
    return store_woven_pixels<3> (job, cell, codes, memory);
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    store_samples<CUF_CELL> (job, c, cell, cell.y, [&] (int i) { return codes[c][i]; });
}

CUF_INLINE void
store_luma (const CufConvertJob &job, const Cell &cell, const float (&luma)[CUF_CELL])
{
  store_samples<CUF_CELL> (job, 0, cell, cell.y, [&] (int i) { return luma[i]; });
}

/* `y` is the chroma's row. */
CUF_INLINE void
store_luma_and_chroma (const CufConvertJob &job, const Cell &cell, const float (&luma)[CUF_CELL],
    const float (&chroma)[2][CUF_CELL / 2], int y)
{
  const CufGrid *dst = job.resize.dst;
  const auto in_turn = [&] (int i) { return chroma[i % 2][i / 2]; };

  if (!cuf_grid_is_dense (&dst[0])) {
    Chunk words = bytes_of<4> ([&] (int i) { return i % 2 ? in_turn (i / 2) : luma[i / 2]; });

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      words[i] =
          __byte_perm (words[i], 0, job.out_skew ? pick (A1, A0, A3, A2) : pick (A0, A1, A2, A3));
    return store_cell (cuf_grid_row (&dst[0], y) - job.out_skew, cell, words);
  }
  store_luma (job, cell, luma);
  if (dst[1].channels == 2)
    return store_samples<CUF_CELL> (job, 1, cell, y, in_turn);
  CUF_UNROLL
  for (int c = 0; c < 2; c++)
    store_samples<CUF_CELL / 2> (job, 1 + c, cell, y, [&] (int i) { return chroma[c][i]; });
}
