/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What lies outside a picture, by the five rules that OpenCV defines. */
#pragma once

#include <math.h>

#include "common/portable.h"

typedef enum {
  CUF_BORDER_CONSTANT,
  CUF_BORDER_REPLICATE,
  CUF_BORDER_REFLECT,
  CUF_BORDER_WRAP,
  CUF_BORDER_REFLECT_101,
  CUF_N_BORDER_MODES
} CufBorderMode;

/* After how many samples a border mode repeats the picture, or 0. */
CUF_INLINE int
cuf_border_period (CufBorderMode mode, int size)
{
  if (mode <= CUF_BORDER_REPLICATE)
    return 0;
  return mode == CUF_BORDER_WRAP   ? size
      : mode == CUF_BORDER_REFLECT ? 2 * size
                                   : cuf_max (2 * size - 2, 1);
}

/* The sample that stands in for `index`, or -1 for the border colour. */
CUF_INLINE int
cuf_border_index (CufBorderMode mode, int index, int size)
{
  if ((uint32_t) index < (uint32_t) size)
    return index;
  if (mode <= CUF_BORDER_REPLICATE)
    return mode == CUF_BORDER_CONSTANT ? -1 : cuf_clamp (index, 0, size - 1);

  const int period = cuf_border_period (mode, size);
  if (index <= -period || index >= period)
    index %= period;
  if (index < 0)
    index += period;
  return index < size ? index : period - index - (mode == CUF_BORDER_REFLECT);
}

/* Brings a coordinate within `limit` without changing what the border rule makes of it. */
CUF_INLINE double
cuf_border_fold (CufBorderMode mode, double coordinate, int size, double limit)
{
  const double period = cuf_border_period (mode, size);

  if (period > 0 && fabs (coordinate) > limit)
    coordinate -= period * floor (coordinate / period);
  return fmin (fmax (coordinate, -limit), limit);
}
