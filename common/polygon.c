/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/polygon.h"

#include <math.h>
#include <stdlib.h>

/* Where an edge passes the middle of a row. */
typedef struct {
  double x;
  int direction;
} Crossing;

/* The pixels that come within `reach` of the stretch between two coordinates. Scaling can take
 * those beyond an int. */
static CufSpan
span_between (double a, double b, double reach)
{
  const double far = 1 << 29;

  return (CufSpan){ (int) fmin (fmax (floor (fmin (a, b) - reach + 0.5), -far), far),
    (int) fmin (fmax (ceil (fmax (a, b) + reach + 0.5), -far), far) };
}

void
cuf_polygons_scale (CufPolygons *polygons, double across, double down)
{
  for (CufPoint *point = polygons->points;
       point < polygons->points + polygons->starts[polygons->count]; point++)
    *point = (CufPoint){ (point->x + 0.5) * across - 0.5, (point->y + 0.5) * down - 0.5 };
  polygons->reach = (CufPoint){ fmax ((polygons->reach.x + 0.5) * across - 0.5, 0),
    fmax ((polygons->reach.y + 0.5) * down - 0.5, 0) };
}

CufRect
cuf_polygon_box (const CufPolygons *polygons, int index)
{
  CufPoint least = polygons->points[polygons->starts[index]], most = least;

  for (int i = polygons->starts[index]; i < polygons->starts[index + 1]; i++) {
    const CufPoint point = polygons->points[i];

    least = (CufPoint){ fmin (least.x, point.x), fmin (least.y, point.y) };
    most = (CufPoint){ fmax (most.x, point.x), fmax (most.y, point.y) };
  }

  const CufSpan x = span_between (least.x, most.x, polygons->reach.x),
                y = span_between (least.y, most.y, polygons->reach.y);
  return (CufRect){ x.first, y.first, x.end - x.first, y.end - y.first };
}

bool
cuf_polygon_box_within (const CufPolygons *polygons, int index, int width, int height, CufRect *box)
{
  const CufRect whole = cuf_polygon_box (polygons, index);

  box->x = cuf_max (whole.x, 0);
  box->y = cuf_max (whole.y, 0);
  box->width = cuf_min (whole.x + whole.width, width) - box->x;
  box->height = cuf_min (whole.y + whole.height, height) - box->y;
  return box->width > 0 && box->height > 0;
}

/* Where an edge is at height `y`, or else its nearer end. Rounding never takes it past either. */
static double
x_at (CufPoint top, CufPoint bottom, double y)
{
  if (y <= top.y || y >= bottom.y)
    return y <= top.y ? top.x : bottom.x;

  const double x = top.x + (bottom.x - top.x) * (y - top.y) / (bottom.y - top.y);
  return fmin (fmax (x, fmin (top.x, bottom.x)), fmax (top.x, bottom.x));
}

static int
compare_crossings (const void *a, const void *b)
{
  const double first = ((const Crossing *) a)->x, second = ((const Crossing *) b)->x;

  return (first > second) - (first < second);
}

/* Returns how many spans it has written: one or none. */
static int
put_span (CufSpan *place, double a, double b, double reach, int width)
{
  const CufSpan span = span_between (a, b, reach);

  *place = (CufSpan){ cuf_max (span.first, 0), cuf_min (span.end, width) };
  return place->first < place->end;
}

int
cuf_polygon_spans (
    const CufPolygons *polygons, int index, int y, int width, CufSpan spans[CUF_MAX_POLYGON_SPANS])
{
  const CufPoint *points = polygons->points + polygons->starts[index];
  const int n_points = polygons->starts[index + 1] - polygons->starts[index];
  const double above = y - 0.5 - polygons->reach.y, below = y + 0.5 + polygons->reach.y;
  Crossing crossings[CUF_MAX_POLYGON_POINTS];
  int n_crossings = 0, n_spans = 0;

  /* The outline. */
  for (int i = 0; i < n_points; i++) {
    const CufPoint from = points[i], to = points[(i + 1) % n_points];
    const CufPoint top = from.y < to.y ? from : to, bottom = from.y < to.y ? to : from;

    if (top.y < below && bottom.y > above)
      n_spans += put_span (&spans[n_spans], x_at (top, bottom, above), x_at (top, bottom, below),
          polygons->reach.x, width);
    if (top.y <= y && y < bottom.y)
      crossings[n_crossings++] = (Crossing){ x_at (top, bottom, y), from.y < to.y ? 1 : -1 };
  }

  /* What it winds around. */
  qsort (crossings, n_crossings, sizeof *crossings, compare_crossings);
  for (int i = 0, winding = 0; i + 1 < n_crossings; i++) {
    winding += crossings[i].direction;
    if (winding != 0)
      n_spans += put_span (&spans[n_spans], crossings[i].x, crossings[i + 1].x, 0, width);
  }
  return n_spans;
}
