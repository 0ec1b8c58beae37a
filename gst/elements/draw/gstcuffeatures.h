/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the points and lines in a frame's metas look like: dots, and strokes. */
#pragma once

#include "gst/frames/gstcufframe.h"
#include "gst/meta/gstcufregions.h"

typedef struct {
  GBytes *labels; /* as for regions, among which these are named corner and line */
  guint32 color;
  gint line_width;
} GstCufPen;

/* Appends CufMarks. Fails if there are too many, of which it has then added the first. */
gboolean gst_cuf_add_features (
    GArray *marks, const GstCufFrame *frame, const GstCufPen *pen, CufError *error);

/* A region's points, joined if they are COCO's 17. Its box is still that in the stored frame. */
void gst_cuf_add_points (GArray *marks, const GstCufRegion *region, CufRect crop, GstCufPen pen);

/* The lines and zones of cudazones, and GstCufTags with their counts. */
void gst_cuf_add_zones (GArray *marks, GArray *tags, const GstCufFrame *frame, GstCufPen pen);
