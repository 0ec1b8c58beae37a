/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a region looks like: an outline, and a tag with its name and score. Both append CufMarks.
 * The region's box lies within the frame. A `color` of 0 stands for that of the region's name. */
#pragma once

#include "gst/elements/draw/gstcufwords.h"
#include "gst/meta/gstcufregions.h"

guint32 gst_cuf_color_for (GQuark label, guint32 color);

void gst_cuf_add_outline (
    GArray *marks, const GstCufRegion *region, guint32 color, gint line_width);

/* `words` have a font, and are prepared for the region. */
void gst_cuf_add_tag (GArray *marks, const GstCufRegion *region, guint32 color,
    const GstCufWords *words, gint frame_width, gint frame_height);
