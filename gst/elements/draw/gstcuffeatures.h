/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the corners and lines in a frame's metas look like: dots, and lines across the frame. */
#pragma once

#include "gst/frames/gstcufframe.h"

typedef struct {
  GBytes *labels; /* as for regions, among which these are named corner and line */
  guint32 color;
  gint line_width;
} GstCufPen;

/* Appends CufMarks. Fails if there are too many, of which it has then added the first. */
gboolean gst_cuf_add_features (
    GArray *marks, const GstCufFrame *frame, const GstCufPen *pen, CufError *error);
