/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a region looks like: an outline, and tags with its name, track, score and attributes.
 * The region's box lies within the frame. */
#pragma once

#include "gst/elements/draw/gstcufwords.h"
#include "gst/meta/gstcufregions.h"

/* `color`, or that of the name if it is 0. */
guint32 gst_cuf_color_for (GQuark label, guint32 color);

void gst_cuf_add_outline (GArray *marks, CufRect box, guint32 color, gint line_width);

/* Appends the region's GstCufTags, whose words last as long as the frame. */
void gst_cuf_list_region_tags (GArray *tags, const GstCufRegion *region, guint32 color);

/* `words` have a font, and are prepared for the tag. */
void gst_cuf_add_tag (GArray *marks, const GstCufTag *tag, const GstCufWords *words,
    gint frame_width, gint frame_height);
