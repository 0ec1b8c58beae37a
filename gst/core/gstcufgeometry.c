/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/core/gstcufgeometry.h"

/* Clipping a quadrilateral by four lines adds a corner for each. */
enum {
  MAX_CORNERS = 8,
  SEARCH_STEPS = 48
};

typedef struct {
  gdouble left, top, right, bottom;
} Bounds;

static const Bounds no_bounds = { INFINITY, INFINITY, -INFINITY, -INFINITY };

typedef struct {
  gint count;
  CufPoint corners[MAX_CORNERS + 1];
} Polygon;

static void
extend (Bounds *bounds, CufPoint point)
{
  *bounds = (Bounds){ fmin (bounds->left, point.x), fmin (bounds->top, point.y),
    fmax (bounds->right, point.x), fmax (bounds->bottom, point.y) };
}

static Bounds
bounds_of (CufRect rect)
{
  return (Bounds){ rect.x, rect.y, (gdouble) rect.x + rect.width, (gdouble) rect.y + rect.height };
}

static Bounds
intersect (Bounds a, Bounds b)
{
  return (Bounds){ fmax (a.left, b.left), fmax (a.top, b.top), fmin (a.right, b.right),
    fmin (a.bottom, b.bottom) };
}

gboolean
gst_cuf_geometry_to_input (const GstCufGeometry *geometry, CufPoint point, CufPoint *result)
{
  if (!cuf_map_to_input (&geometry->map, (CufPoint){ point.x - 0.5, point.y - 0.5 }, &point))
    return FALSE;
  *result = (CufPoint){ point.x + 0.5 + geometry->crop.x, point.y + 0.5 + geometry->crop.y };
  return TRUE;
}

gboolean
gst_cuf_geometry_matrix (const GstCufGeometry *geometry, CufMatrix *matrix)
{
  const CufMatrix to_input =
      cuf_matrix_then (cuf_matrix_then (cuf_matrix_translation (-0.5, -0.5), geometry->map.matrix),
          cuf_matrix_translation (geometry->crop.x + 0.5, geometry->crop.y + 0.5));

  return geometry->map.kind == CUF_MAP_MATRIX && cuf_matrix_invert (to_input, matrix);
}

/* Keeps the part that the matrix takes to one side of a line of the output. This is linear in the
 * input, so it holds across a horizon too. */
static Polygon
clip (const Polygon *polygon, const CufMatrix *matrix, gint axis, gdouble edge, gdouble side)
{
  Polygon clipped = { 0 };
  gdouble distances[MAX_CORNERS + 1];

  for (gint i = 0; i < polygon->count; i++) {
    const CufPoint point = polygon->corners[i];
    const gdouble *row = matrix->m[axis];
    distances[i] = side *
        (row[0] * point.x + row[1] * point.y + row[2] - edge * cuf_matrix_depth (*matrix, point));
  }
  for (gint i = 0; i < polygon->count && clipped.count < MAX_CORNERS; i++) {
    const gint next = (i + 1) % polygon->count;
    const CufPoint a = polygon->corners[i], b = polygon->corners[next];

    if (distances[i] >= 0)
      clipped.corners[clipped.count++] = a;
    if ((distances[i] >= 0) != (distances[next] >= 0)) {
      const gdouble t = distances[i] / (distances[i] - distances[next]);
      clipped.corners[clipped.count++] = (CufPoint){ a.x + t * (b.x - a.x), a.y + t * (b.y - a.y) };
    }
  }
  return clipped;
}

static Bounds
project_box (const CufMatrix *matrix, Bounds box, Bounds shown)
{
  Polygon polygon = { 4,
    { { box.left, box.top }, { box.right, box.top }, { box.right, box.bottom },
        { box.left, box.bottom } } };
  Bounds bounds = no_bounds;

  polygon = clip (&polygon, matrix, 0, shown.left, 1);
  polygon = clip (&polygon, matrix, 0, shown.right, -1);
  polygon = clip (&polygon, matrix, 1, shown.top, 1);
  polygon = clip (&polygon, matrix, 1, shown.bottom, -1);
  for (gint i = 0; i < polygon.count; i++) {
    CufPoint point;
    if (cuf_matrix_apply (*matrix, polygon.corners[i], &point))
      extend (&bounds, point);
  }
  return bounds;
}

/* A lens or a field has no inverse, so this looks for the output pixels that show the box. Each
 * round samples a window, and narrows it to those that came near. */
static Bounds
search_box (const GstCufGeometry *geometry, Bounds box)
{
  const Bounds shown = bounds_of (geometry->shown);
  Bounds window = shown, found = no_bounds;

  for (gint round = 0; round < 4 && window.left < window.right; round++) {
    const gdouble step_x = ceil ((window.right - window.left) / SEARCH_STEPS),
                  step_y = ceil ((window.bottom - window.top) / SEARCH_STEPS);
    gdouble nearest = INFINITY;
    CufPoint best = { 0, 0 };

    for (gint i = 0; i < (SEARCH_STEPS + 1) * (SEARCH_STEPS + 1); i++) {
      const gint column = i % (SEARCH_STEPS + 1), row = i / (SEARCH_STEPS + 1);
      const CufPoint pixel = { fmin (window.left + column * step_x, window.right - 1) + 0.5,
        fmin (window.top + row * step_y, window.bottom - 1) + 0.5 };
      CufPoint point;
      if (!gst_cuf_geometry_to_input (geometry, pixel, &point))
        continue;

      const gdouble distance = fmax (fmax (box.left - point.x, point.x - box.right),
          fmax (box.top - point.y, point.y - box.bottom));
      if (distance <= 0)
        extend (&found, pixel);
      if (distance < nearest) {
        nearest = distance;
        best = pixel;
      }
    }

    Bounds near = found;
    if (isfinite (nearest))
      extend (&near, best);
    window = intersect (shown,
        (Bounds){ near.left - 0.5 - 2 * step_x, near.top - 0.5 - 2 * step_y,
            near.right + 0.5 + 2 * step_x, near.bottom + 0.5 + 2 * step_y });
  }
  return (Bounds){ found.left - 0.5, found.top - 0.5, found.right + 0.5, found.bottom + 0.5 };
}

gboolean
gst_cuf_geometry_move_box (const GstCufGeometry *geometry, CufRect box, CufRect *result)
{
  const gdouble noise = 1e-6;
  Bounds bounds = intersect (bounds_of (box), bounds_of (geometry->crop));
  CufMatrix matrix;

  if (bounds.left > bounds.right || bounds.top > bounds.bottom)
    return FALSE;
  bounds = gst_cuf_geometry_matrix (geometry, &matrix)
      ? project_box (&matrix, bounds, bounds_of (geometry->shown))
      : search_box (geometry, bounds);
  if (!(bounds.left <= bounds.right))
    return FALSE;

  result->x = (gint) floor (bounds.left + noise);
  result->y = (gint) floor (bounds.top + noise);
  result->width = (gint) ceil (bounds.right - noise) - result->x;
  result->height = (gint) ceil (bounds.bottom - noise) - result->y;
  return (result->width > 0 || box.width == 0) && (result->height > 0 || box.height == 0);
}
