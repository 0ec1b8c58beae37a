/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an element makes of its neighbours, where caps alone do not say enough. */
#pragma once

#include "gst/caps/gstcufcolors.h"
#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufcore.h"

/* What the encoders downstream need, although their caps do not say so. */
typedef struct {
  /* The frames go to a GPU encoder alone. Before 1.26, nvcodec's list plain caps first, although
   * those cost a download and an upload. */
  gboolean cuda_memory;
  gboolean progressive;     /* One of them has a format that knows no fields. */
  GstCufFixedColors colors; /* that all of them need. Sinks go by the caps. */
} GstCufWishes;

/* `downstream` is the peer's caps. */
GstCufWishes gst_cuf_find_wishes (GstPad *srcpad, const GstCaps *downstream);

/* Whether the frames of `srcpad` end in a muxer, through any elements and in any branch. */
gboolean gst_cuf_feeds_muxer (GstPad *srcpad);

/* The caps that the frames of `sinkpad` had before an encoder and a decoder, which may change their
 * label but not their codes. NULL without those, or if something has converted the frames since. */
GstCaps *gst_cuf_caps_before_codec (GstPad *sinkpad);

/* For a query of a sink pad that has been answered. If that refused raw video, this warns with the
 * cause, once for each: upstream would only say "not negotiated". */
void gst_cuf_explain_refusal (
    GstCufCore *core, const GstCufFormats *formats, GstPad *sinkpad, GstQuery *query);
