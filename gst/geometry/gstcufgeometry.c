/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/geometry/gstcufgeometry.h"

/* Clipping a quadrilateral by four lines adds a corner for each. */
enum {
  MAX_CORNERS = 8
};

typedef struct {
  gint count;
  CufPoint corners[MAX_CORNERS + 1];
} Polygon;

static GstCufBounds
bounds_of (CufRect rect)
{
  return (GstCufBounds){ rect.x, rect.y, (gdouble) rect.x + rect.width,
    (gdouble) rect.y + rect.height };
}

static GstCufBounds
intersect (GstCufBounds a, GstCufBounds b)
{
  return (GstCufBounds){ fmax (a.left, b.left), fmax (a.top, b.top), fmin (a.right, b.right),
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

static GstCufBounds
project_box (const CufMatrix *matrix, GstCufBounds box, GstCufBounds shown)
{
  Polygon polygon = { 4,
    { { box.left, box.top }, { box.right, box.top }, { box.right, box.bottom },
        { box.left, box.bottom } } };
  GstCufBounds bounds = GST_CUF_NO_BOUNDS;

  polygon = clip (&polygon, matrix, 0, shown.left, 1);
  polygon = clip (&polygon, matrix, 0, shown.right, -1);
  polygon = clip (&polygon, matrix, 1, shown.top, 1);
  polygon = clip (&polygon, matrix, 1, shown.bottom, -1);
  for (gint i = 0; i < polygon.count; i++) {
    CufPoint point;
    if (cuf_matrix_apply (*matrix, polygon.corners[i], &point))
      gst_cuf_bounds_extend (&bounds, point);
  }
  return bounds;
}

/* The box around the output pixels whose centres show a box, for a map without an inverse. */
static GstCufBounds
search_box (const GstCufGeometry *geometry, GstCufBounds box)
{
  const CufMap *map = &geometry->map;
  const gdouble x = geometry->crop.x + 0.5, y = geometry->crop.y + 0.5;
  GstCufBounds found = GST_CUF_NO_BOUNDS;

  box = (GstCufBounds){ box.left - x, box.top - y, box.right - x, box.bottom - y };
  if (map->kind == CUF_MAP_LENS)
    found = gst_cuf_lens_find_box (&geometry->cache->lens, &map->lens, geometry->shown, box);
  else if (map->kind == CUF_MAP_FIELD)
    found = gst_cuf_field_find_box (&geometry->cache->field, &map->field, box);
  return (GstCufBounds){ found.left, found.top, found.right + 1, found.bottom + 1 };
}

void
gst_cuf_geometry_cache_clear (GstCufGeometryCache *cache)
{
  g_clear_pointer (&cache->lens, gst_cuf_lens_index_free);
  g_clear_pointer (&cache->field, g_free);
}

gboolean
gst_cuf_geometry_move_box (const GstCufGeometry *geometry, CufRect box, CufRect *result)
{
  const gdouble noise = 1e-6;
  GstCufBounds bounds = intersect (bounds_of (box), bounds_of (geometry->crop));
  CufMatrix matrix;

  if (bounds.left > bounds.right || bounds.top > bounds.bottom)
    return FALSE;
  /* Most filters move no pixel, and a frame can have hundreds of boxes. */
  if (geometry->map.kind == CUF_MAP_MATRIX && cuf_matrix_is_identity (geometry->map.matrix))
    bounds = intersect (bounds_of (geometry->shown),
        (GstCufBounds){ bounds.left - geometry->crop.x, bounds.top - geometry->crop.y,
            bounds.right - geometry->crop.x, bounds.bottom - geometry->crop.y });
  else if (gst_cuf_geometry_matrix (geometry, &matrix))
    bounds = project_box (&matrix, bounds, bounds_of (geometry->shown));
  else
    bounds = search_box (geometry, bounds);
  if (!(bounds.left <= bounds.right && bounds.top <= bounds.bottom))
    return FALSE;

  result->x = (gint) floor (bounds.left + noise);
  result->y = (gint) floor (bounds.top + noise);
  result->width = (gint) ceil (bounds.right - noise) - result->x;
  result->height = (gint) ceil (bounds.bottom - noise) - result->y;
  return (result->width > 0 || box.width == 0) && (result->height > 0 || box.height == 0);
}
