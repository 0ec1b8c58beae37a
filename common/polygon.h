/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Polygons, and the pixels that they cover.
 *
 * A pixel is a square around its whole coordinates. A polygon covers it if the outline passes
 * through it or winds around it, so a thin polygon loses nothing, and one that crosses itself has
 * no holes where it overlaps. */
#pragma once

#include "common/grid.h"
#include "common/matrix.h"

enum {
  CUF_MAX_POLYGON_POINTS = 1024, /* in all polygons together */
  CUF_MAX_POLYGONS = CUF_MAX_POLYGON_POINTS / 3,
  CUF_MAX_POLYGON_COORDINATE = 1000000, /* either side of 0 */
  CUF_MAX_POLYGON_SPANS = 2 * CUF_MAX_POLYGON_POINTS,
};

/* Polygon i has the points from starts[i] up to starts[i + 1], at least three. */
typedef struct {
  int count;
  int starts[CUF_MAX_POLYGONS + 1];
  CufPoint points[CUF_MAX_POLYGON_POINTS];
  CufPoint reach; /* how far the outline extends to each side, as enlarged pixels do */
} CufPolygons;

/* For a picture that is scaled by these factors. */
void cuf_polygons_scale (CufPolygons *polygons, double across, double down);

/* Pixels of a row, from `first` up to `end`. */
typedef struct {
  int first, end;
} CufSpan;

/* The box around the pixels that a polygon covers, in a picture without edges. */
CufRect cuf_polygon_box (const CufPolygons *polygons, int index);

/* What of that box lies within a picture. False if nothing does. */
bool cuf_polygon_box_within (
    const CufPolygons *polygons, int index, int width, int height, CufRect *box);

/* Finds the pixels that a polygon covers in row `y` of a picture, and returns the number of spans.
 * None is empty or leaves the polygon's box. They may overlap, and come in any order. */
int cuf_polygon_spans (
    const CufPolygons *polygons, int index, int y, int width, CufSpan spans[CUF_MAX_POLYGON_SPANS]);
