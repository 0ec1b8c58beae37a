/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an element makes of its neighbours, where caps alone do not say enough. */
#pragma once

#include "gst/core/gstcufbackend.h"
#include "gst/core/gstcufformats.h"

/* Whether the frames of `srcpad` go to a GPU encoder alone. Before 1.26, nvcodec's list plain caps
 * first, although those cost a download and an upload. `downstream` is the peer's caps. */
gboolean gst_cuf_feeds_gpu_encoder (GstPad *srcpad, const GstCaps *downstream);

/* Whether the frames of `srcpad` end in a muxer, through any elements and in any branch. */
gboolean gst_cuf_feeds_muxer (GstPad *srcpad);

/* For an accept-caps query of a sink pad that has been answered. If raw video was refused, this
 * warns with the cause, once for each: upstream would only say "not negotiated". */
void gst_cuf_explain_refusal (
    GstCufBackend *backend, const GstCufFormats *formats, GstQuery *query);
