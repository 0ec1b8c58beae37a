/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Weighing by alpha for a texel of four bytes, such as RGBA's. job.h defines it for any format.
 *
 * Such frames are mostly opaque, and passes before and after would double their time. So the GPU's
 * kernels weigh texels as they load them, and restore them as they store them. */
#pragma once

#include "common/grid.h"

/* Zeroed, it changes nothing. */
typedef struct {
  uint32_t alpha_bits;    /* of an input texel */
  uint32_t backdrop;      /* the texel that shows through */
  uint32_t restored_bits; /* the alpha of an output texel, if those are to be restored */
} CufWeighing;

/* Also of several texels at once, given the bits that they share. */
CUF_INLINE bool
cuf_texel_is_opaque (uint32_t alpha_bits, uint32_t texel)
{
  return (texel & alpha_bits) == alpha_bits;
}

CUF_INLINE uint32_t
cuf_texel_alpha (uint32_t alpha_bits, uint32_t texel)
{
  return (texel & alpha_bits & 0xff) | (texel & alpha_bits) >> 24;
}

/* Takes every other byte at once. Adding a 256th and dividing by 256 divides exactly by 255. */
CUF_INLINE uint32_t
cuf_weigh_texel (CufWeighing weighing, uint32_t texel)
{
  const uint32_t alpha = cuf_texel_alpha (weighing.alpha_bits, texel), even = 0x00ff00ff;
  uint32_t result = 0;

  CUF_UNROLL
  for (int shift = 0; shift <= 8; shift += 8) {
    const uint32_t sums = (texel >> shift & even) * alpha +
        (weighing.backdrop >> shift & even) * (255 - alpha) + 0x00800080;

    result |= ((sums + (sums >> 8 & even)) >> 8 & even) << shift;
  }
  return (result & ~weighing.alpha_bits) | (texel & weighing.alpha_bits);
}

/* One reciprocal serves all channels. It is exact, since no channel counts as more than alpha. */
CUF_INLINE uint32_t
cuf_restore_texel (uint32_t alpha_bits, uint32_t texel)
{
  const uint32_t alpha = cuf_texel_alpha (alpha_bits, texel),
                 reciprocal = ((1U << 24) - 1) / (alpha ? alpha : 1) + 1;
  uint32_t result = 0;

  CUF_UNROLL
  for (int shift = 0; shift < 32; shift += 8) {
    const uint32_t code = cuf_min ((int) (texel >> shift & 0xff), (int) alpha);

    result |= ((code * 255 + alpha / 2) * reciprocal >> 24) << shift;
  }
  return (result & ~alpha_bits) | (texel & alpha_bits);
}

#ifndef __CUDACC__
CUF_INLINE bool
cuf_row_is_opaque (uint32_t alpha_bits, const uint8_t *row, ptrdiff_t texels)
{
  uint32_t shared = UINT32_MAX;

  for (ptrdiff_t x = 0; x < texels; x++)
    shared &= cuf_load_word (row + 4 * x);
  return cuf_texel_is_opaque (alpha_bits, shared);
}

CUF_INLINE void
cuf_weigh_row (CufWeighing weighing, const uint8_t *row, ptrdiff_t texels, uint8_t *restrict out)
{
  for (ptrdiff_t x = 0; x < texels; x++)
    cuf_store_word (out + 4 * x, cuf_weigh_texel (weighing, cuf_load_word (row + 4 * x)));
}

CUF_INLINE void
cuf_restore_row (uint32_t alpha_bits, uint8_t *row, ptrdiff_t texels)
{
  for (uint8_t *at = row; at < row + 4 * texels; at += 4) {
    if (!cuf_texel_is_opaque (alpha_bits, cuf_load_word (at)))
      cuf_store_word (at, cuf_restore_texel (alpha_bits, cuf_load_word (at)));
  }
}
#endif
