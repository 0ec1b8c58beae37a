/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ordered dither with which deep video goes to 8 bits: Bayer's pattern of 4x4 samples. */
#pragma once

#include "common/portable.h"

enum {
  CUF_DITHER_PERIOD = 4,
  CUF_DITHER_BITS = 5 /* of an offset's fraction */
};

/* What a sample gets before it is rounded. That is less than half a code either way, so whole codes
 * stay as they are. */
CUF_INLINE int
cuf_dither_offset (int x, int y)
{
  const int rank = ((x ^ y) & 1) << 3 | (y & 1) << 2 | ((x ^ y) & 2) | (y & 2) >> 1;

  return 2 * rank - 15;
}
