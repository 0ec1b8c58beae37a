/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an element does to the interlace-mode and the rate of its caps. */
#pragma once

#include "gst/gstcuf.h"

typedef enum {
  GST_CUF_FIELDS_IGNORE, /* The output is labelled as the input is, whatever downstream wants. */
  GST_CUF_FIELDS_KEEP, /* Each row stays in its field, unless downstream wants progressive video. */
  GST_CUF_FIELDS_MIX,  /* The input is deinterlaced first, and the output is progressive if it may.
                        */
  GST_CUF_FIELDS_REMOVE,       /* The element deinterlaces what is interlaced. */
  GST_CUF_FIELDS_REMOVE_ALWAYS /* It takes progressive video as interlaced too. */
} GstCufFieldRule;

/* Of the video that an element deinterlaces. */
typedef enum {
  GST_CUF_RATE_KEEP,
  GST_CUF_RATE_DOUBLE,
  GST_CUF_RATE_DOUBLE_OR_KEEP
} GstCufRateRule;

typedef struct {
  GstCufFieldRule fields;
  GstCufRateRule rate;
} GstCufInterlacing;

/* Takes caps of the pad of `direction`, and returns them with each mode and rate that the other pad
 * could then have, but without features. With `is_exact`, they are a stream's own caps, in which no
 * mode means progressive. */
GstCaps *gst_cuf_interlacing_transform (
    GstCufInterlacing rules, GstPadDirection direction, const GstCaps *caps, gboolean is_exact);

/* Whether a structure's mode is that one and no other. */
gboolean gst_cuf_has_interlace_mode (const GstStructure *structure, GstVideoInterlaceMode mode);
