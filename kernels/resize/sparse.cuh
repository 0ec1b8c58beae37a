/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize for at most 2x2 taps within one format: nearest-neighbour, and bilinear without
 * antialiasing. It skips input, so a thread simply fetches the samples of its own few pixels. It
 * works out where they lie, and so waits for memory only once. */
#pragma once

#include "kernels/resize/family.cuh"
#include "kernels/resize/sparse.h"

constexpr int NARROW_ONE = 1 << CUF_NARROW_WEIGHT_BITS;

/* An output's first tap in one direction, and the weight of the one after it. */
struct TapPair {
  int first, weight;

  __device__ TapPair (const CufSparseAxis &axis, unsigned output)
  {
    first = cuf_sparse_first_input (&axis, output);
    weight = NARROW_ONE - __ldg (axis.weights + output * unsigned (axis.taps));
  }
};

/* Two neighbouring texels of bytes. Those of RGB have a byte of no meaning on top. */
template <typename L>
CUF_INLINE Words<2>
load_neighbours (const uint8_t *at)
{
  if constexpr (L::step == 3) {
    const Words<2> words = load_unaligned<2> (at, 6, 0);
    return { { words[0], __funnelshift_r (words[0], words[1], 24) } };
  } else {
    return { { load_texel<L> (at, true), load_texel<L> (at + L::step, true) } };
  }
}

/* Filters the pixel at `upper`, the one to its right, and those two at `lower`. */
template <typename L, bool WHOLE>
CUF_INLINE uint32_t
filter_pairs (CufBits bits, const uint8_t *upper, const uint8_t *lower, int across, int down)
{
  const int shift = cuf_resize_middle_shift (false, bits.depth);
  int middles[2][L::channels], samples[L::channels];

  if constexpr (L::sample_bytes == 1 && L::channels > 1 && (WHOLE || L::step == 3)) {
    const Words<2> above = load_neighbours<L> (upper), below = load_neighbours<L> (lower);
    const uint32_t weights = down << 16 | (NARROW_ONE - down);

    CUF_UNROLL
    for (int i = 0; i < 2 * L::channels; i++) {
      const int x = i % 2, c = i / 2, half = 1 << (shift - 1);
      const uint32_t bytes = __byte_perm (above[x], below[x], c < 2 ? 0x5140 : 0x7362);

      middles[x][c] =
          (c % 2 ? dot2<true> (weights, bytes, half) : dot2<false> (weights, bytes, half)) >> shift;
    }
  } else {
    CUF_UNROLL
    for (int i = 0; i < 2 * L::channels; i++) {
      const int x = i % 2, c = i / 2;
      const auto code = [&] (const uint8_t *row) {
        const int sample = __ldg ((const Sample<L> *) (row + x * L::step + c * L::channel_step));
        return L::sample_bytes == 1 ? sample : cuf_bits_decode (bits, sample);
      };

      middles[x][c] =
          cuf_round_shift (code (upper) * (NARROW_ONE - down) + code (lower) * down, shift);
    }
  }
  CUF_UNROLL
  for (int c = 0; c < L::channels; c++) {
    const int level = middles[0][c] * (NARROW_ONE - across) + middles[1][c] * across;
    samples[c] = cuf_resize_direct_code (level, bits.depth) << bits.shift;
  }
  return make_texel<L> (samples);
}

/* WHOLE says that one access moves a texel. */
template <typename L, bool NEAREST, bool WHOLE>
CUF_INLINE void
resize_sparse_column (const CufSparseGrid &grid, CufBits bits, int x, int top)
{
  uint32_t texels[CUF_SPARSE_ROWS];

  if constexpr (NEAREST) {
    const uint8_t *column = grid.src + cuf_sparse_first_input (&grid.x, x) * L::step;

    CUF_UNROLL
    for (int i = 0; i < CUF_SPARSE_ROWS; i++) {
      const int y = cuf_sparse_first_input (&grid.y, top + i);
      const uint8_t *at = column + ptrdiff_t (y) * grid.src_pitch;

      texels[i] = L::step == 3 ? load_unaligned<1> (at, 3, 0)[0] : load_texel<L> (at, WHOLE);
      if (L::sample_bytes == 2)
        texels[i] &= (cuf_bits_max (bits) << bits.shift) * 0x10001u;
    }
  } else {
    const TapPair across (grid.x, x);
    /* The last column is the second of a pair, so that every pair is two neighbours. */
    const int left = min (across.first, grid.x.inputs - 2);
    const int weight = left < across.first ? NARROW_ONE : across.weight;
    const uint8_t *column = grid.src + left * L::step;

    CUF_UNROLL
    for (int i = 0; i < CUF_SPARSE_ROWS; i++) {
      const TapPair down (grid.y, min (top + i, grid.height - 1));
      texels[i] = filter_pairs<L, WHOLE> (bits, column + ptrdiff_t (down.first) * grid.src_pitch,
          column + ptrdiff_t (min (down.first + 1, grid.y.inputs - 1)) * grid.src_pitch, weight,
          down.weight);
    }
  }

  uint8_t *out = grid.dst + ptrdiff_t (top) * grid.dst_pitch + x * L::step;
  CUF_UNROLL
  for (int i = 0; i < CUF_SPARSE_ROWS; i++, out += grid.dst_pitch) {
    const uint32_t texel = cuf_rect_contains (&grid.content, x, top + i) ? texels[i] : grid.border;
    if (i == 0 || top + i < grid.height)
      store_texel<L> (out, WHOLE, texel);
  }
}

template <typename Family, bool NEAREST>
CUF_INLINE void
resize_sparse_grid (const CufSparseJob &job, const CufSparseGrid &grid)
{
  const int2 place = place_tile (grid.first_block, grid.columns, grid.per_column);
  const int x = place.x * CUF_SPARSE_THREADS + threadIdx.x, top = place.y * CUF_SPARSE_ROWS;
  const CufBits bits = Family::sample_bytes == 1 ? CufBits{ 8, 0 } : job.bits;

  if (x >= grid.width)
    return;
  with_family_layout<Family> (grid.channels, [&] (auto layout) {
    using L = decltype (layout);

    if constexpr (L::channels == 1 || L::step == sizeof (Texel<L>)) {
      if (L::channels == 1 || __builtin_expect (grid.whole, true))
        return resize_sparse_column<L, NEAREST, true> (grid, bits, x, top);
    }
    resize_sparse_column<L, NEAREST, false> (grid, bits, x, top);
  });
}

template <typename Family, bool NEAREST>
CUF_INLINE void
resize_sparse (const CufSparseJob &job)
{
  /* With a constant index, the first grid's parameters cost no instructions. */
  if (HAS_ONE_GRID<Family> || blockIdx.x < job.grids[0].end_block)
    resize_sparse_grid<Family, NEAREST> (job, job.grids[0]);
  else
    resize_sparse_grid<Family, NEAREST> (
        job, job.grids[blockIdx.x < job.grids[1].end_block ? 1 : 2]);
}

/* Few enough that a thread has the registers to start all its loads at once. Not every
 * multiprocessor holds more than eight. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
template <typename Family, bool NEAREST>
constexpr int SPARSE_BLOCKS = NEAREST ? 16 : (Family::channels > 2 ? 8 : 10);
#else
template <typename Family, bool NEAREST>
constexpr int SPARSE_BLOCKS = 8;
#endif

FAMILY_KERNELS (
    cuf_resize_nearest, CufSparseJob, resize_sparse, true, CUF_SPARSE_THREADS, SPARSE_BLOCKS)
FAMILY_KERNELS (
    cuf_resize_pairs, CufSparseJob, resize_sparse, false, CUF_SPARSE_THREADS, SPARSE_BLOCKS)
