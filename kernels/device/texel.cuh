/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A texel is one pixel of a grid in a register: its samples side by side, the first lowest. */
#pragma once

#include "kernels/device/rows.cuh"

/* The type that holds a texel in shared memory. */
template <typename L>
using Texel = std::conditional_t<L::texel_bytes == 1, uint8_t,
    std::conditional_t<L::texel_bytes == 2, uint16_t, uint32_t>>;

template <typename L>
using Sample = std::conditional_t<L::sample_bytes == 1, uint8_t, uint16_t>;

template <typename L>
CUF_INLINE bool
has_whole_texels (const CufGrid &grid)
{
  return cuf_grid_has_whole_texels (&grid, L::channels, L::sample_bytes, L::step);
}

template <typename L>
CUF_INLINE uint32_t
channel_of (uint32_t texel, int channel)
{
  return L::channels == 1 ? texel : Sample<L> (texel >> (8 * L::sample_bytes * channel));
}

template <typename L, typename Value>
CUF_INLINE uint32_t
make_texel (const Value *samples)
{
  uint32_t texel = 0;

  CUF_UNROLL
  for (int c = 0; c < L::channels; c++)
    texel += uint32_t (samples[c]) << (8 * L::sample_bytes * c);
  return texel;
}

template <typename L, bool ONCE = false>
CUF_INLINE uint32_t
load_texel (const uint8_t *at, bool whole)
{
  uint32_t samples[L::channels];

  if (whole)
    return load_input<ONCE> ((const Texel<L> *) at);
  CUF_UNROLL
  for (int c = 0; c < L::channels; c++)
    samples[c] = load_input<ONCE> ((const Sample<L> *) (at + c * L::channel_step));
  return make_texel<L> (samples);
}

template <typename L>
CUF_INLINE void
store_texel (uint8_t *at, bool whole, uint32_t texel)
{
  if (whole) {
    *(Texel<L> *) at = texel;
    return;
  }
  CUF_UNROLL
  for (int c = 0; c < L::channels; c++)
    *(Sample<L> *) (at + c * L::channel_step) = channel_of<L> (texel, c);
}
