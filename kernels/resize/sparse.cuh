/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize for at most 2x2 taps within one format: nearest-neighbour, and bilinear without
 * antialiasing. It skips input, so a thread simply fetches the texels of its own few pixels. */
#pragma once

#include "kernels/device/texel.cuh"
#include "kernels/resize/job.h"

/* An output's two taps in one direction. A single tap stands twice. */
struct TapPair {
  int first, second, second_weight;

  __device__ TapPair (const CufResizeJob &job, const CufResizeAxis &axis, int output)
  {
    const int2 span = __ldg ((const int2 *) cuf_resize_spans (&job, axis.spans) + output);
    first = span.x;
    second = first + (span.y > 1);
    second_weight = axis.taps > 1 ? __ldg (cuf_resize_weights (&job, &axis, output) + 1) : 0;
  }

  __device__ int filter (int a, int b) const
  {
    return a * ((1 << CUF_NARROW_WEIGHT_BITS) - second_weight) + b * second_weight;
  }
};

template <typename L>
CUF_INLINE uint32_t
filter_texels (CufBits bits, const uint32_t (&texels)[4], const TapPair &x, const TapPair &y)
{
  const int shift = cuf_resize_middle_shift (false, bits.depth);
  int samples[L::channels];

  CUF_UNROLL
  for (int c = 0; c < L::channels; c++) {
    const auto code = [&] (int i) { return cuf_bits_decode (bits, channel_of<L> (texels[i], c)); };
    const int left = cuf_round_shift (y.filter (code (0), code (2)), shift);
    const int right = cuf_round_shift (y.filter (code (1), code (3)), shift);
    samples[c] = cuf_resize_direct_code (x.filter (left, right), bits.depth) << bits.shift;
  }
  return make_texel<L> (samples);
}

template <typename L, bool NEAREST>
CUF_INLINE void
resize_sparse_column (const CufResizeJob &job, const CufResizePart &part, int grid, int x, int top)
{
  constexpr int ROWS = CUF_SPARSE_TILE_ROWS * CUF_SPARSE_TILE_WIDTH / CUF_SPARSE_THREADS;
  const CufGrid &src = job.src[grid], &dst = job.dst[grid];
  const CufBits bits = L::sample_bytes == 1 ? CufBits{ 8, 0 } : job.in_bits;
  const bool whole = has_whole_texels<L> (src) && has_whole_texels<L> (dst);
  const TapPair across (job, part.sources[0].x, x);
  uint32_t results[ROWS];
  uint16_t border[L::channels];

  CUF_UNROLL
  for (int i = 0; i < ROWS; i++) {
    const TapPair down (job, part.sources[0].y, min (top + i, part.height - 1));
    uint32_t texels[4];

    CUF_UNROLL
    for (int tap = 0; tap < (NEAREST ? 1 : 4); tap++)
      texels[tap] = load_texel<L> (cuf_grid_row (&src, tap / 2 ? down.second : down.first) +
              (tap % 2 ? across.second : across.first) * L::step,
          whole);
    if (NEAREST)
      results[i] = L::sample_bytes == 1
          ? texels[0]
          : texels[0] & (cuf_bits_max (bits) << bits.shift) * 0x10001u;
    else
      results[i] = filter_texels<L> (bits, texels, across, down);
  }

  CUF_UNROLL
  for (int c = 0; c < L::channels; c++)
    border[c] = part.outputs[grid - part.first_grid + c].border;
  CUF_UNROLL
  for (int i = 0; i < ROWS; i++) {
    if (top + i < part.height)
      store_texel<L> (cuf_grid_row (&dst, top + i) + x * L::step, whole,
          cuf_rect_contains (&part.content, x, top + i) ? results[i] : make_texel<L> (border));
  }
}

CUF_KERNEL (cuf_resize_sparse, CufResizeJob, CUF_SPARSE_THREADS)
{
  constexpr int ROWS = CUF_SPARSE_TILE_ROWS * CUF_SPARSE_TILE_WIDTH / CUF_SPARSE_THREADS;
  int2 tile;
  const CufResizePart &part = find_tile (job.parts, tile);
  const int x = tile.x * CUF_SPARSE_TILE_WIDTH + threadIdx.x % CUF_SPARSE_TILE_WIDTH;
  const int top = tile.y * CUF_SPARSE_TILE_ROWS + threadIdx.x / CUF_SPARSE_TILE_WIDTH * ROWS;
  const bool nearest = part.sources[0].x.taps == 1 && part.sources[0].y.taps == 1;

  if (x >= part.width)
    return;
  for (int grid = part.first_grid; grid < part.first_grid + part.n_grids; grid++) {
    with_layout (job.src[grid], [&] (auto layout) {
      if (nearest)
        resize_sparse_column<decltype (layout), true> (job, part, grid, x, top);
      else
        resize_sparse_column<decltype (layout), false> (job, part, grid, x, top);
    });
  }
}
