/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sampler's sums for whole texels. With 8-bit samples, one instruction weighs two taps. */
#pragma once

#include "kernels/device/texel.cuh"
#include "kernels/warp/sampler.h"

/* Bilinear weights are never negative, so their pair folds into one multiply-add. */
template <CufSampleMethod METHOD>
CUF_INLINE uint32_t
pair_of_weights (int first, int second)
{
  return METHOD == CUF_SAMPLE_BILINEAR ? first + second * 0x10000
                                       : __byte_perm (first, second, 0x5410);
}

/* Adds two neighbouring texels, weighed, to each channel's sum. */
template <int CHANNELS>
CUF_INLINE void
add_pair (uint32_t weights, uint32_t left, uint32_t right, int (&sums)[CHANNELS])
{
  CUF_UNROLL
  for (int c = 0; c < CHANNELS; c++) {
    const uint32_t bytes = __byte_perm (left, right, c < 2 ? 0x5140 : 0x7362);
    sums[c] = c % 2 ? dot2<true> (weights, bytes, sums[c]) : dot2<false> (weights, bytes, sums[c]);
  }
}

/* Rounded sums of 2^24 are their own top bytes. */
template <int CHANNELS>
CUF_INLINE uint32_t
top_bytes (const uint32_t (&sums)[CHANNELS])
{
  if constexpr (CHANNELS == 1)
    return sums[0] >> 24;
  else if constexpr (CHANNELS == 2)
    return __byte_perm (sums[0], sums[1], 0x73);
  else
    return __byte_perm (__byte_perm (sums[0], sums[1], 0x73),
        __byte_perm (sums[2], sums[CHANNELS - 1], 0x73), 0x5410);
}

template <int CHANNELS>
CUF_INLINE uint32_t
clamp_to_bytes (const uint32_t (&sums)[CHANNELS])
{
  const auto code = [&] (int c) {
    return c < CHANNELS ? int (sums[c % CHANNELS]) >> 2 * CUF_CUBIC_BITS : 0;
  };

  return pack_bytes (code (0), code (1), CHANNELS > 2 ? pack_bytes (code (2), code (3), 0) : 0);
}

template <int CHANNELS, CufSampleMethod METHOD, typename Taps>
CUF_INLINE uint32_t
filter_bytes (const Taps &taps, const CufTapWeights &weights)
{
  constexpr int COUNT = 1 << METHOD;
  uint32_t sums[CHANNELS];

  CUF_UNROLL
  for (int c = 0; c < CHANNELS; c++)
    sums[c] = 1 << (weights.bits - 1);
  CUF_UNROLL
  for (int y = 0; y < COUNT; y++) {
    int row[CHANNELS] = {};

    if constexpr (CHANNELS == 1 && COUNT == 2) {
      row[0] = taps (0, y) * weights.x[0] + taps (1, y) * weights.x[1];
    } else if constexpr (CHANNELS == 1) {
      const uint32_t bytes = taps.four_bytes (y);
      row[0] = dot2<false> (pair_of_weights<METHOD> (weights.x[0], weights.x[1]), bytes,
          dot2<true> (pair_of_weights<METHOD> (weights.x[2], weights.x[3]), bytes, 0));
    } else {
      CUF_UNROLL
      for (int x = 0; x < COUNT; x += 2)
        add_pair (pair_of_weights<METHOD> (weights.x[x], weights.x[x + 1]), taps (x, y),
            taps (x + 1, y), row);
    }
    CUF_UNROLL
    for (int c = 0; c < CHANNELS; c++)
      sums[c] += uint32_t (row[c]) * weights.y[y];
  }
  return METHOD == CUF_SAMPLE_BILINEAR ? top_bytes (sums) : clamp_to_bytes (sums);
}

/* The stored texel for a position. `taps (x, y)` gives the codes from its first tap on. */
template <typename L, CufSampleMethod METHOD, typename Taps>
CUF_INLINE uint32_t
filter_texel (const Taps &taps, CufBits bits, int fraction_x, int fraction_y)
{
  constexpr int COUNT = 1 << METHOD;
  const CufTapWeights weights = cuf_tap_weights (METHOD, L::sample_bytes, fraction_x, fraction_y);

  if constexpr (METHOD == CUF_SAMPLE_NEAREST) {
    return taps (0, 0) << (L::sample_bytes == 1 ? 0 : bits.shift);
  } else if constexpr (L::sample_bytes == 1) {
    return filter_bytes<L::channels, METHOD> (taps, weights);
  } else {
    int32_t codes[L::channels][COUNT * COUNT];
    int samples[L::channels];

    CUF_UNROLL
    for (int i = 0; i < COUNT * COUNT; i++) {
      const uint32_t texel = taps (i % COUNT, i / COUNT);
      CUF_UNROLL
      for (int c = 0; c < L::channels; c++)
        codes[c][i] = channel_of<L> (texel, c);
    }
    CUF_UNROLL
    for (int c = 0; c < L::channels; c++)
      samples[c] = cuf_bits_encode (bits, cuf_interpolate (METHOD, &weights, codes[c]));
    return make_texel<L> (samples);
  }
}
