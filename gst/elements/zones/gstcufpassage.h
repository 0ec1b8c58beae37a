/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where one object stands towards one line or zone.
 *
 * Boxes jitter, so an object changes sides only once it is a margin beyond the outline. */
#pragma once

#include <glib.h>

#include "common/polygon.h"

/* Starts zeroed. */
typedef struct {
  gint8 side;      /* of a line -1 or 1, or 0 while unknown; of a zone 1 within it */
  gint8 crossings; /* between a line's ends since then, each as the side that it led to */
  guint64 entered; /* a zone, at this time */
} GstCufPassage;

/* Each takes a step of the object. They return the side that it has thereby gone over to, or 0. For
 * a zone, 1 is inside and -1 outside. Going round a line's end is no crossing. */
gint gst_cuf_pass_line (
    GstCufPassage *self, const CufPoint ends[2], CufPoint from, CufPoint to, gdouble margin);
/* The margin does not apply along the sides of a frame of this size, which no box can leave. */
gint gst_cuf_pass_zone (GstCufPassage *self, const CufPoint *corners, gint count, CufPoint to,
    gdouble margin, CufPoint size);

/* The way that leads to side 1. */
static inline CufPoint
gst_cuf_line_normal (const CufPoint ends[2])
{
  return (CufPoint){ ends[0].y - ends[1].y, ends[1].x - ends[0].x };
}
