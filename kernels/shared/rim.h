/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rim of a grid: its samples outside the rectangle that a kernel's fast route makes. They are
 * numbered, so that the first blocks of the same launch can take one for each thread. */
#pragma once

#include "common/grid.h"

typedef struct {
  int32_t width, height; /* of the grid */
  CufRect inside;        /* may be empty */
} CufRim;

typedef struct {
  int x, y;
} CufRimPlace;

CUF_INLINE int
cuf_rim_size (const CufRim *rim)
{
  return rim->width * rim->height - rim->inside.width * rim->inside.height;
}

/* The whole rows above and below come first, and then the ends of those in between. */
CUF_INLINE CufRimPlace
cuf_rim_place (const CufRim *rim, int index)
{
  const CufRect inside = rim->inside;
  const int in_whole_rows = rim->width * (rim->height - inside.height);
  const bool is_beside = index >= in_whole_rows;
  const int columns = is_beside ? rim->width - inside.width : rim->width;

  index -= is_beside ? in_whole_rows : 0;

  CufRimPlace place = { index % columns, index / columns };
  if (is_beside) {
    place.x += place.x < inside.x ? 0 : inside.width;
    place.y += inside.y;
  } else {
    place.y += place.y < inside.y ? 0 : inside.height;
  }
  return place;
}
