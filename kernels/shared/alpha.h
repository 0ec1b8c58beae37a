/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For arithmetic on all channels of a grid at once that must leave alpha as it is. */
#pragma once

#include "common/format.h"
#include "common/portable.h"

/* Which bits of each four bytes of a dense grid's row are alpha, or the spare byte in its place. 0
 * if the grid has no colours beside it. */
static inline uint32_t
cuf_interleaved_alpha_bits (const CufFormat *format, int grid)
{
  const CufGridFormat *layout = &format->grids[grid];

  for (int c = 0; layout->channels == 4 && c < 4; c++) {
    if (layout->components[c] == CUF_ALPHA)
      return 0xffU << 8 * c;
  }
  return 0;
}

/* Puts those bits of a row of `size` bytes back as they are in `from`. */
CUF_INLINE void
cuf_keep_bits (uint8_t *restrict row, const uint8_t *from, ptrdiff_t size, uint32_t bits)
{
  for (ptrdiff_t i = 0; bits && i < size; i += sizeof bits) {
    uint32_t own, kept;

    memcpy (&own, row + i, sizeof own);
    memcpy (&kept, from + i, sizeof kept);
    own = (own & ~bits) | (kept & bits);
    memcpy (row + i, &own, sizeof own);
  }
}
