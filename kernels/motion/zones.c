/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/motion/zones.h"

#include "kernels/motion/kernels.h"

static void
draw (const CufPolygons *given, const CufPicture *in, const CufGrid *grid, CufMotionZone value)
{
  CufPolygons polygons = *given;
  CufSpan spans[CUF_MAX_POLYGON_SPANS];
  CufRect box;

  cuf_polygons_scale (
      &polygons, (double) grid->width / in->width, (double) grid->height / in->height);
  for (int index = 0; index < polygons.count; index++) {
    if (!cuf_polygon_box_within (&polygons, index, grid->width, grid->height, &box))
      continue;
    for (int y = box.y; y < box.y + box.height; y++) {
      const int n_spans = cuf_polygon_spans (&polygons, index, y, grid->width, spans);

      for (int i = 0; i < n_spans; i++)
        memset (cuf_grid_row (grid, y) + spans[i].first, value, spans[i].end - spans[i].first);
    }
  }
}

int
cuf_motion_draw_zones (const CufMotionParams *params, const CufPicture *in, const CufGrid *zones)
{
  const bool has_zones = params->zones && params->zones->count > 0;
  int count = 0;

  memset (zones->data, has_zones ? CUF_MOTION_UNWATCHED : CUF_MOTION_WATCHED,
      (size_t) zones->pitch * zones->height);
  if (has_zones)
    draw (params->zones, in, zones, CUF_MOTION_WATCHED);
  if (params->ignore)
    draw (params->ignore, in, zones, CUF_MOTION_IGNORED);
  for (int y = 0; y < zones->height; y++) {
    for (int x = 0; x < zones->width; x++)
      count += cuf_grid_row (zones, y)[x] != CUF_MOTION_IGNORED;
  }
  return count;
}
