/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/zones/gstcufpassage.h"

#include <math.h>

/* Above 0 on side 1 of the line from a to b, and in proportion to the distance. */
static gdouble
offset_from (CufPoint a, CufPoint b, CufPoint point)
{
  return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

gint
gst_cuf_pass_line (
    GstCufPassage *self, const CufPoint ends[2], CufPoint from, CufPoint to, gdouble margin)
{
  const gdouble offset = offset_from (ends[0], ends[1], to);
  const gint8 side = offset >= 0 ? 1 : -1;

  if ((offset_from (ends[0], ends[1], from) >= 0) != (offset >= 0) &&
      offset_from (from, to, ends[0]) * offset_from (from, to, ends[1]) <= 0)
    self->crossings = (gint8) CLAMP (self->crossings + side, -1, 1);
  if (fabs (offset) < margin * hypot (ends[1].x - ends[0].x, ends[1].y - ends[0].y))
    return 0;

  const gboolean has_crossed = self->side == -side && self->crossings == side;
  *self = (GstCufPassage){ side };
  return has_crossed ? side : 0;
}

static gdouble
distance_to_edge (CufPoint a, CufPoint b, CufPoint point)
{
  const gdouble x = b.x - a.x, y = b.y - a.y;
  const gdouble along =
      fmin (fmax (((point.x - a.x) * x + (point.y - a.y) * y) / (x * x + y * y), 0), 1);

  return hypot (point.x - a.x - along * x, point.y - a.y - along * y);
}

static gboolean
lies_along_frame (CufPoint a, CufPoint b, CufPoint size)
{
  return MAX (a.x, b.x) < 1 || MAX (a.y, b.y) < 1 || MIN (a.x, b.x) > size.x - 2 ||
      MIN (a.y, b.y) > size.y - 2;
}

gint
gst_cuf_pass_zone (GstCufPassage *self, const CufPoint *corners, gint count, CufPoint to,
    gdouble margin, CufPoint size)
{
  gdouble area = 0, perimeter = 0, nearest = INFINITY;
  gint windings = 0;

  for (gint i = 0; i < count; i++) {
    const CufPoint a = corners[i], b = corners[(i + 1) % count];

    if ((a.y <= to.y) != (b.y <= to.y) && (offset_from (a, b, to) > 0) == (a.y <= to.y))
      windings += a.y <= to.y ? 1 : -1;
  }
  if ((windings != 0) == self->side)
    return 0;
  for (gint i = 0; i < count; i++) {
    const CufPoint a = corners[i], b = corners[(i + 1) % count];

    area += (a.x * b.y - b.x * a.y) / 2;
    perimeter += hypot (b.x - a.x, b.y - a.y);
    if (!lies_along_frame (a, b, size))
      nearest = fmin (nearest, distance_to_edge (a, b, to));
  }
  /* A narrow zone must leave room to be entered. This is a quarter of a strip's width. */
  if (nearest < (windings ? fmin (margin, fabs (area) / perimeter / 2) : margin))
    return 0;
  self->side = (gint8) (windings != 0);
  return self->side ? 1 : -1;
}
