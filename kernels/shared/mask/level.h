/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mask of the pixels that are above a level, as the CPU code and the kernels read it. */
#pragma once

#include "common/grid.h"

typedef struct {
  CufGrid grey; /* dense, with one channel */
  CufBits bits;
  CufGrid base;  /* like `grey`, and taken off it first, unless its data is NULL */
  int32_t level; /* within the picture's codes, either side of 0 */
  bool invert;
} CufLevelMask;

#ifndef __CUDACC__
/* Writes 255 for each pixel of a row that is on, and 0 for the others. */
CUF_INLINE void
cuf_level_mask_row (CufLevelMask mask, int y, uint8_t *restrict out)
{
  const uint8_t *row = cuf_grid_row (&mask.grey, y);
  const uint8_t above = mask.invert ? 0 : 255, below = ~above;

  if (mask.grey.sample_bytes == 2 && mask.base.data) {
    const uint8_t *base = cuf_grid_row (&mask.base, y);

    for (ptrdiff_t x = 0; x < mask.grey.width; x++)
      out[x] = cuf_bits_decode (mask.bits, cuf_load_sample (row + 2 * x, 2)) -
                  cuf_bits_decode (mask.bits, cuf_load_sample (base + 2 * x, 2)) >
              mask.level
          ? above
          : below;
  } else if (mask.grey.sample_bytes == 2) {
    for (ptrdiff_t x = 0; x < mask.grey.width; x++)
      out[x] = cuf_bits_decode (mask.bits, cuf_load_sample (row + 2 * x, 2)) > mask.level ? above
                                                                                          : below;
  } else if (mask.base.data) {
    const uint8_t *base = cuf_grid_row (&mask.base, y);

    for (int x = 0; x < mask.grey.width; x++)
      out[x] = row[x] - base[x] > mask.level ? above : below;
  } else {
    /* In bytes, of which a vector holds the most. */
    const uint8_t level = (uint8_t) cuf_clamp (mask.level, 0, UINT8_MAX),
                  others = mask.level < 0 ? above : below;

    for (int x = 0; x < mask.grey.width; x++)
      out[x] = row[x] > level ? above : others;
  }
}
#endif
