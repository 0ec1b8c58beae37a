/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides whether a frame has been examined by those of our detectors that feed cudaredact, and
 * whether its regions still fit it. For the streaming thread only. */
#pragma once

#include "gst/frames/gstcufframe.h"

/* Starts zeroed. */
typedef struct {
  GPtrArray *routes;   /* as gst_cuf_find_routes() gives them; NULL before the first frame */
  gboolean is_current; /* nothing has happened since that could mean new links */
} GstCufProof;

void gst_cuf_proof_clear (GstCufProof *self);

/* False, with the cause, if something that `labels` pick could be anywhere in the frame. Else it
 * appends a CufRect to `unseen` for each part of the stored frame that a detector was not shown. */
gboolean gst_cuf_proof_check (GstCufProof *self, GstPad *sinkpad, const GstCufFrame *frame,
    GBytes *labels, GArray *unseen, CufError *error);
