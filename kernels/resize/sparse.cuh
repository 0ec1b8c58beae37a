/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize for at most 2x2 taps within one format: nearest-neighbour, bilinear without
 * antialiasing, and area at 2:1 or 3:2. Its outputs share little input, so a thread simply fetches
 * the samples of its own few pixels. It works out where they lie, and so waits for memory only
 * once. It marks them as read once, which leaves the L2 cache to the output. */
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

  __device__ uint32_t both_weights () const
  {
    return weight << 16 | (NARROW_ONE - weight);
  }
};

/* The intermediate of a byte and the one below it, which are one half of `bytes`. */
CUF_INLINE int
middle_of_bytes (uint32_t bytes, int half, uint32_t both_weights)
{
  const int shift = cuf_resize_middle_shift (false, 8), rounding = 1 << (shift - 1);
  const int sum = half ? dot2<true> (both_weights, bytes, rounding)
                       : dot2<false> (both_weights, bytes, rounding);

  return sum >> shift;
}

CUF_INLINE int
middle_of_codes (int upper, int lower, int lower_weight, CufBits bits)
{
  return cuf_round_shift (upper * (NARROW_ONE - lower_weight) + lower * lower_weight,
      cuf_resize_middle_shift (false, bits.depth));
}

CUF_INLINE int
sample_of_middles (int left, int right, int right_weight, CufBits bits)
{
  const int level = left * (NARROW_ONE - right_weight) + right * right_weight;

  return cuf_resize_direct_code (level, bits.depth) << bits.shift;
}

/* Two neighbouring texels of bytes. Those of RGB have a byte of no meaning on top. */
template <typename L>
CUF_INLINE Words<2>
load_neighbours (const uint8_t *at)
{
  if constexpr (L::step == 3) {
    const Words<2> words = load_unaligned<2, true> (at, 6, 0);
    return { { words[0], __funnelshift_r (words[0], words[1], 24) } };
  } else {
    return { { load_texel<L, true> (at, true), load_texel<L, true> (at + L::step, true) } };
  }
}

template <typename L>
CUF_INLINE uint32_t
texel_of_middles (const int (&middles)[2][L::channels], int across, CufBits bits)
{
  int samples[L::channels];

  CUF_UNROLL
  for (int c = 0; c < L::channels; c++)
    samples[c] = sample_of_middles (middles[0][c], middles[1][c], across, bits);
  return make_texel<L> (samples);
}

/* Filters two neighbouring texels of bytes, and the two below them. */
template <typename L>
CUF_INLINE uint32_t
filter_texels (const Words<2> (&rows)[2], int across, TapPair down)
{
  int middles[2][L::channels];

  CUF_UNROLL
  for (int i = 0; i < 2 * L::channels; i++) {
    const int x = i % 2, c = i / 2;

    middles[x][c] = middle_of_bytes (
        __byte_perm (rows[0][x], rows[1][x], c < 2 ? INTERLEAVE_LOW : INTERLEAVE_HIGH), c % 2,
        down.both_weights ());
  }
  return texel_of_middles<L> (middles, across, { 8, 0 });
}

/* Filters the pixel at `upper`, the one to its right, and those two at `lower`. */
template <typename L, bool WHOLE>
CUF_INLINE uint32_t
filter_pairs (CufBits bits, const uint8_t *upper, const uint8_t *lower, int across, TapPair down)
{
  if constexpr (L::sample_bytes == 1 && L::channels > 1 && (WHOLE || L::step == 3)) {
    return filter_texels<L> (
        { load_neighbours<L> (upper), load_neighbours<L> (lower) }, across, down);
  } else {
    int middles[2][L::channels];

    CUF_UNROLL
    for (int i = 0; i < 2 * L::channels; i++) {
      const int x = i % 2, c = i / 2;
      const auto code = [&] (const uint8_t *row) {
        const int sample =
            load_input<true> ((const Sample<L> *) (row + x * L::step + c * L::channel_step));
        return L::sample_bytes == 1 ? sample : cuf_bits_decode (bits, sample);
      };

      middles[x][c] = middle_of_codes (code (upper), code (lower), down.weight, bits);
    }
    return texel_of_middles<L> (middles, across, bits);
  }
}

/* WHOLE says that one access moves a texel. */
template <typename L, bool NEAREST, bool WHOLE>
CUF_INLINE void
resize_sparse_column (
    const CufSparseGrid &grid, CufBits bits, const CufWeighing &weighing, int x, int top)
{
  uint32_t texels[CUF_SPARSE_ROWS];

  if constexpr (NEAREST) {
    const uint8_t *column = grid.src + cuf_sparse_first_input (&grid.x, x) * L::step;

    CUF_UNROLL
    for (int i = 0; i < CUF_SPARSE_ROWS; i++) {
      const int y = cuf_sparse_first_input (&grid.y, top + i);
      const uint8_t *at = column + ptrdiff_t (y) * grid.src_pitch;

      texels[i] =
          L::step == 3 ? load_unaligned<1, true> (at, 3, 0)[0] : load_texel<L, true> (at, WHOLE);
      if (L::sample_bytes == 2)
        texels[i] &= (cuf_bits_max (bits) << bits.shift) * IN_BOTH_HALVES;
    }
  } else {
    const TapPair across (grid.x, x);
    /* The last column is the second of a pair, so that every pair is two neighbours. */
    const int left = min (across.first, grid.x.inputs - 2);
    const int weight = left < across.first ? NARROW_ONE : across.weight;
    const uint8_t *column = grid.src + left * L::step;
    const auto down = [&] (int i) { return TapPair (grid.y, min (top + i, grid.height - 1)); };
    const auto row = [&] (int i, int below) {
      return column +
          ptrdiff_t (below ? min (down (i).first + 1, grid.y.inputs - 1) : down (i).first) *
          grid.src_pitch;
    };

    if constexpr (L::channels == 4 && WHOLE) {
      Words<2> taps[CUF_SPARSE_ROWS][2];

      CUF_UNROLL
      for (int i = 0; i < 2 * CUF_SPARSE_ROWS; i++)
        taps[i / 2][i % 2] = load_neighbours<L> (row (i / 2, i % 2));

      const TapPair downs[] = { down (0), down (1), down (2), down (3) };
      static_assert (CUF_N_ELEMENTS (downs) == CUF_SPARSE_ROWS);
      weigh_texels (weighing, taps);
      CUF_UNROLL
      for (int i = 0; i < CUF_SPARSE_ROWS; i++)
        texels[i] = filter_texels<L> (taps[i], weight, downs[i]);
      restore_texels (weighing.restored_bits, texels);
    } else {
      CUF_UNROLL
      for (int i = 0; i < CUF_SPARSE_ROWS; i++)
        texels[i] = filter_pairs<L, WHOLE> (bits, row (i, 0), row (i, 1), weight, down (i));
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

/* Calls `body` with the Layout of this block's grid, that grid, its bits and the tile's place. */
template <typename Family, typename Body>
CUF_INLINE void
with_sparse_tile (const CufSparseJob &job, Body body)
{
  const CufBits bits = Family::sample_bytes == 1 ? CufBits{ 8, 0 } : job.bits;
  const unsigned block = Family::dense ? blockIdx.x : block_number (job.weave);
  const auto take = [&] (auto layout, const CufSparseGrid &grid) {
    body (layout, grid, bits, locate_block (block, grid.tiling));
  };

  /* With a constant index, the first grid's parameters cost no instructions. */
  if constexpr (HAS_ONE_GRID<Family>) {
    take (Family (), job.grids[0]);
  } else if (block < unsigned (job.grids[0].tiling.end_block)) {
    take (OneChannel<Family> (), job.grids[0]);
  } else {
    const auto is_in = [&] (int grid) {
      return block < unsigned (job.grids[grid].tiling.end_block);
    };
    const CufSparseGrid &grid = job.grids[is_in (1) ? 1 : is_in (2) ? 2 : 3];

    with_family_layout<Family> (grid.channels, [&] (auto layout) { take (layout, grid); });
  }
}

template <typename Family, bool NEAREST>
CUF_INLINE void
resize_sparse (const CufSparseJob &job)
{
  with_sparse_tile<Family> (
      job, [&] (auto layout, const CufSparseGrid &grid, CufBits bits, int2 place) {
        using L = decltype (layout);
        const int x = place.x * CUF_SPARSE_THREADS + threadIdx.x, top = place.y * CUF_SPARSE_ROWS;

        if (x >= grid.width)
          return;
        if constexpr (L::channels == 1 || L::step == L::texel_bytes) {
          if (L::channels == 1 || __builtin_expect (grid.whole, true))
            return resize_sparse_column<L, NEAREST, true> (grid, bits, job.weighing, x, top);
        }
        resize_sparse_column<L, NEAREST, false> (grid, bits, job.weighing, x, top);
      });
}

template <typename Family, bool NEAREST>
constexpr int SPARSE_BLOCKS = CUF_SPARSE_BLOCKS (NEAREST, Family::channels);
