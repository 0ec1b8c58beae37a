/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A walker makes the same few bytes of row after row of an enlarged tile. It keeps their 2x2 taps
 * in registers, and is handed each input row once. Taps past the input's edge read stale bytes,
 * with weights of 0. */
#pragma once

#include "kernels/resize/sparse.cuh"

/* Where an output sample's left tap lies in an input row, and the weight of its right one. */
template <typename L>
struct SampleTaps {
  int left, weight;

  __device__ SampleTaps (const CufSparseGrid &grid, unsigned x, unsigned channel)
  {
    const TapPair across (grid.x, min (x, unsigned (grid.width - 1)));

    left = across.first * L::step + channel * L::channel_step;
    weight = across.weight;
  }
};

/* For dense bytes: one word, whichever pixels and channels it holds. Its left taps lie within four
 * bytes of input, and so do its right ones. */
template <typename L>
struct WordWalker {
  using Output = uint32_t;
  static constexpr int BYTES = 4; /* from one walker's output to the next */
  /* Weights this much larger leave a finished byte at the top of its sum. */
  static constexpr int SCALE = 1 << (32 - CUF_LEVEL_BITS);

  int start;             /* of the left taps in a staged row */
  uint32_t selectors[2]; /* each takes two bytes' taps a row down */
  /* The left side, then the right. */
  uint32_t weights[2][4];
  uint32_t taps[2][2] = {}; /* for each byte, the upper and then the lower */

  __device__ void place (const CufSparseGrid &grid, unsigned word, int first_staged)
  {
    int left[4];

    CUF_UNROLL
    for (unsigned i = 0; i < 4; i++) {
      /* The second form shows the compiler which bytes share a pixel. */
      const unsigned x = L::step == 3 ? (4 * word + i) / 3 : 4 / L::step * word + i / L::step;
      const SampleTaps<L> sample (grid, x, 4 * word + i - x * L::step);

      left[i] = sample.left - first_staged;
      weights[0][i] = (NARROW_ONE - sample.weight) * SCALE;
      weights[1][i] = sample.weight * SCALE;
    }
    start = L::step == 3 ? min (left[0], min (left[1], left[2])) : left[0];
    /* Each old lower tap (A1 or A3) becomes the upper, and a byte of the new row the lower. Each B0
     * is moved on to its own tap. */
    CUF_UNROLL
    for (int i = 0; i < 2; i++)
      selectors[i] = pick (A1, B0, A3, B0) + (left[2 * i] - start) * pick (0, 1, 0, 0) +
          (left[2 * i + 1] - start) * pick (0, 0, 0, 1);
  }

  __device__ void take_row (const uint8_t *row, CufBits)
  {
    const uint32_t *words = (const uint32_t *) (row + (start & ~3));
    const int shift = L::step == 4 ? 0 : 8 * (start & 3);
    const uint32_t left = __funnelshift_r (words[0], words[1], shift);
    const uint32_t right = L::step == 3
        ? __funnelshift_r (left, __funnelshift_r (words[1], words[2], shift), 24)
        : __funnelshift_rc (words[0], words[1], shift + 8 * L::step);

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      taps[i / 2][i % 2] = __byte_perm (taps[i / 2][i % 2], i / 2 ? right : left, selectors[i % 2]);
  }

  __device__ Output filter (uint32_t both_weights, CufBits) const
  {
    Words<4> sums;

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      sums[i] = (1 << 23) + middle_of_bytes (taps[0][i / 2], i % 2, both_weights) * weights[0][i] +
          middle_of_bytes (taps[1][i / 2], i % 2, both_weights) * weights[1][i];
    return gather_bytes (sums, 3, 7, 11, 15);
  }
};

/* For packed 4:2:2 and for deep samples: one sample. */
template <typename L>
struct SampleWalker {
  using Output = Sample<L>;
  static constexpr int BYTES = L::channel_step;

  int start, weight;
  int upper[2], lower[2] = {}; /* the left side, then the right */

  __device__ void place (const CufSparseGrid &grid, unsigned index, int first_staged)
  {
    const SampleTaps<L> sample (grid, index / L::channels, index % L::channels);

    start = sample.left - first_staged;
    weight = sample.weight;
  }

  __device__ void take_row (const uint8_t *row, CufBits bits)
  {
    CUF_UNROLL
    for (int side = 0; side < 2; side++) {
      upper[side] = lower[side];
      lower[side] = cuf_bits_decode (bits, *(const Sample<L> *) (row + start + side * L::step));
    }
  }

  __device__ Output filter (uint32_t both_weights, CufBits bits) const
  {
    return sample_of_middles (middle_of_codes (upper[0], lower[0], both_weights >> 16, bits),
        middle_of_codes (upper[1], lower[1], both_weights >> 16, bits), weight, bits);
  }
};

template <typename L>
using Walker = std::conditional_t<L::channel_step == 1, WordWalker<L>, SampleWalker<L>>;
