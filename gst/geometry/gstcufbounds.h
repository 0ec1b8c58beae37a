/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Upright boxes with real coordinates. Their edges belong to them. */
#pragma once

#include <glib.h>
#include <math.h>

#include "common/matrix.h"

typedef struct {
  gdouble left, top, right, bottom;
} GstCufBounds;

#define GST_CUF_NO_BOUNDS ((GstCufBounds){ INFINITY, INFINITY, -INFINITY, -INFINITY })

static inline void
gst_cuf_bounds_extend (GstCufBounds *bounds, CufPoint point)
{
  *bounds = (GstCufBounds){ MIN (point.x, bounds->left), MIN (point.y, bounds->top),
    MAX (point.x, bounds->right), MAX (point.y, bounds->bottom) };
}

static inline gboolean
gst_cuf_bounds_hold (const GstCufBounds *bounds, CufPoint point)
{
  return point.x >= bounds->left && point.x <= bounds->right && point.y >= bounds->top &&
      point.y <= bounds->bottom;
}

static inline gboolean
gst_cuf_bounds_meet (const GstCufBounds *a, const GstCufBounds *b)
{
  return a->left <= b->right && a->right >= b->left && a->top <= b->bottom && a->bottom >= b->top;
}
