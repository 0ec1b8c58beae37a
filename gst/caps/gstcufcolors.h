/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What caps say of colours: the light that an input has, and the colorimetry that an output gets.
 */
#pragma once

#include "common/image.h"
#include "gst/gstcuf.h"

/* `caps` may be NULL, which leaves the peak unknown. */
CufLight gst_cuf_light_of (const GstVideoColorimetry *colorimetry, const GstCaps *caps);

/* Whether a picture would look wrong under the transfer function and primaries of `to`. The
 * standards of ordinary video and of screens are close enough to stand in for each other. */
gboolean gst_cuf_colors_look_different (
    const GstVideoColorimetry *from, const GstVideoColorimetry *to);

/* The chroma siting that GStreamer assumes for YUV of this height. */
GstVideoChromaSite gst_cuf_default_chroma_site (gint height);

/* Leaves the format and all that is said of its colours open. */
void gst_cuf_colors_forget (GstStructure *structure);

/* Of a format whose files cannot say that they have any other. */
typedef enum {
  GST_CUF_COLORS_FREE,
  GST_CUF_COLORS_JPEG, /* full-range BT.601 */
  GST_CUF_COLORS_BT601
} GstCufFixedColors;

/* What the choice of an output's colours goes by. */
typedef struct {
  const GstVideoInfo *info; /* of the input, as are the next two */
  const CufPicture *picture;
  const GstCaps *caps;
  CufColorParams params; /* with a mode of none for an element that cannot change the light */
  GstCufFixedColors fixed;
} GstCufColorSource;

/* Fixes the colorimetry, chroma siting and HDR fields of an output whose height is fixed. */
void gst_cuf_colors_fixate (
    const GstCufColorSource *source, const CufFormat *format, GstStructure *out);
