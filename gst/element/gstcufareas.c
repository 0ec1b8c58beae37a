/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufareas.h"

#include <math.h>

void
gst_cuf_areas_clear (GstCufAreas *self)
{
  g_clear_pointer (&self->given, g_bytes_unref);
  self->had_frame = FALSE;
}

/* Nobody means a polygon within the first pixels, and shares may overshoot the frame a little. */
static gboolean
is_in_shares (const CufPolygons *polygons, gint index)
{
  gboolean is_small = TRUE;

  for (gint i = polygons->starts[index]; is_small && i < polygons->starts[index + 1]; i++)
    is_small = fabs (polygons->points[i].x - 0.5) < 1 && fabs (polygons->points[i].y - 0.5) < 1;
  return is_small;
}

static void
place_shares (CufPolygons *fitted, const CufPolygons *given, const CufPicture *picture)
{
  for (gint index = 0; index < given->count; index++) {
    if (!is_in_shares (given, index))
      continue;
    for (gint i = given->starts[index]; i < given->starts[index + 1]; i++)
      fitted->points[i] = (CufPoint){ given->points[i].x * picture->width - 0.5,
        given->points[i].y * picture->height - 0.5 };
  }
}

static gboolean
covers_a_pixel (const CufPolygons *polygons, gint index, const CufPicture *in)
{
  CufSpan spans[CUF_MAX_POLYGON_SPANS];
  CufRect box;

  if (!cuf_polygon_box_within (polygons, index, in->width, in->height, &box))
    return FALSE;
  for (gint y = box.y; y < box.y + box.height; y++) {
    if (cuf_polygon_spans (polygons, index, y, in->width, spans) > 0)
      return TRUE;
  }
  return FALSE;
}

/* A line is kept as a triangle whose last two corners are one. */
static gboolean
is_line (const CufPolygons *polygons, gint index)
{
  const CufPoint *points = &polygons->points[polygons->starts[index]];

  return polygons->starts[index + 1] - polygons->starts[index] == 3 && points[1].x == points[2].x &&
      points[1].y == points[2].y;
}

/* A line may run between two rows of pixels, and touch neither. */
static gboolean
is_beside_frame (const CufPoint ends[2], const CufPicture *in)
{
  return MAX (ends[0].x, ends[1].x) < -0.5 || MIN (ends[0].x, ends[1].x) > in->width ||
      MAX (ends[0].y, ends[1].y) < -0.5 || MIN (ends[0].y, ends[1].y) > in->height;
}

const CufPolygons *
gst_cuf_areas_fit (GstCufAreas *self, GBytes *given, const GstVideoInfo *info,
    const CufPicture *picture, const gchar *verb, GstCufNotices *notices)
{
  if (!given || !self->given || !g_bytes_equal (given, self->given))
    gst_cuf_areas_clear (self);
  if (!given)
    return NULL;
  if (!self->given)
    self->given = g_bytes_ref (given);
  if (!self->had_frame) {
    self->width = info->width;
    self->height = info->height;
  }

  const CufPolygons *polygons = g_bytes_get_data (given, NULL);
  gboolean has_pixels = FALSE;
  for (gint i = 0; i < polygons->count; i++)
    has_pixels |= !is_in_shares (polygons, i);
  self->fitted = *polygons;
  if (has_pixels && (info->width != self->width || info->height != self->height))
    cuf_polygons_scale (
        &self->fitted, (gdouble) info->width / self->width, (gdouble) info->height / self->height);
  place_shares (&self->fitted, polygons, picture);

  for (gint i = 0; i < polygons->count; i++) {
    if (is_line (polygons, i) ? is_beside_frame (&self->fitted.points[polygons->starts[i]], picture)
                              : !covers_a_pixel (&self->fitted, i, picture)) {
      gst_cuf_notice (notices, "%s %d %s nothing, since it lies outside the %dx%d frame",
          is_line (polygons, i) ? "line" : "polygon", i + 1, verb, picture->width, picture->height);
      break;
    }
  }
  return &self->fitted;
}
