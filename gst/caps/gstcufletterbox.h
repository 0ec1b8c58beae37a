/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a picture lies on a canvas of another shape. */
#pragma once

#include "common/grid.h"
#include "gst/gstcuf.h"

typedef struct {
  gint width, height;
  gint x_multiple, y_multiple; /* the pixels that share a chroma sample */
  gint fields;                 /* each of which has chroma rows of its own */
} GstCufCanvas;

/* The largest rectangle in the middle that is `ratio` times as wide as it is tall. */
CufRect gst_cuf_letterbox (gdouble ratio, GstCufCanvas canvas);
