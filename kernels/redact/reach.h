/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which samples of a grid have to be hidden with some pixels. */
#pragma once

#include "common/image.h"

/* By axis. Sample i serves the pixels from (i << shift) - before to (i << shift) + after. */
typedef struct {
  struct {
    int count, shift, before, after;
  } axes[2];
} CufReach;

/* The output has no phase, and takes the input's samples as they are. So after a crop at an odd
 * pixel, a sample has served one pair of pixels and will serve another. In an interlaced frame it
 * serves two rows of its own field, one of which lies beyond the usual pair. */
static inline CufReach
cuf_reach_of_grid (const CufPicture *in, int grid, bool interlaced)
{
  CufReach reach;

  for (CufAxis axis = CUF_X; axis <= CUF_Y; axis++) {
    const int spacing = cuf_picture_sites (in, grid, axis).spacing;
    const int halved = spacing == 2, woven = interlaced && axis == CUF_Y;

    reach.axes[axis].count = cuf_div_up (axis == CUF_X ? in->width : in->height, spacing);
    reach.axes[axis].shift = halved;
    reach.axes[axis].before = halved ? in->phase[axis] + woven : 0;
    reach.axes[axis].after = halved ? 1 + woven : 0;
  }
  return reach;
}

static inline int
cuf_reach_first (const CufReach *reach, CufAxis axis, int pixel)
{
  const int shift = reach->axes[axis].shift;

  return cuf_max (pixel - reach->axes[axis].after + shift, 0) >> shift;
}

static inline int
cuf_reach_last (const CufReach *reach, CufAxis axis, int pixel)
{
  return cuf_min (
      (pixel + reach->axes[axis].before) >> reach->axes[axis].shift, reach->axes[axis].count - 1);
}

/* The samples that serve any pixel of a rectangle within the picture. */
static inline CufRect
cuf_reach_samples (const CufReach *reach, CufRect pixels)
{
  const int x = cuf_reach_first (reach, CUF_X, pixels.x),
            y = cuf_reach_first (reach, CUF_Y, pixels.y);

  return (CufRect){ x, y, cuf_reach_last (reach, CUF_X, pixels.x + pixels.width - 1) + 1 - x,
    cuf_reach_last (reach, CUF_Y, pixels.y + pixels.height - 1) + 1 - y };
}
