/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a float to a code, in the same way on both backends. */
#pragma once

#include "common/grid.h"

/* Ties round to even, and NaN gives 0. Adding 1.5 * 2^23 leaves a float no bits for a fraction,
 * which is faster than a conversion on both backends. */
CUF_INLINE int
cuf_round_code (float value, int white)
{
  const float above_zero = value > 0 ? value : 0,
              shifted = (above_zero < (float) white ? above_zero : (float) white) + 12582912.0F;
  int32_t bits;

  memcpy (&bits, &shifted, sizeof bits);
  return bits & 0xffff;
}
