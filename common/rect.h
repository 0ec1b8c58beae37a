/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs of rectangles. Neither is empty, and their edges fit an int. */
#pragma once

#include "common/grid.h"

CUF_INLINE bool
cuf_rects_overlap (CufRect a, CufRect b)
{
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

CUF_INLINE CufRect
cuf_rect_around (CufRect a, CufRect b)
{
  const int x = cuf_min (a.x, b.x), y = cuf_min (a.y, b.y);
  const CufRect around = { x, y, cuf_max (a.x + a.width, b.x + b.width) - x,
    cuf_max (a.y + a.height, b.y + b.height) - y };

  return around;
}
