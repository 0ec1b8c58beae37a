/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad of cudatensorsplit. It gathers the regions of a frame, whose slots may come in
 * several tensors, and pushes the frame once all have come. */
#pragma once

#include "gst/core/gstcufregions.h"
#include "gst/core/gstcuftensormeta.h"

G_DECLARE_FINAL_TYPE (GstCufBranch, gst_cuf_branch, GST_CUF, BRANCH, GstPad)

/* All are for the element's streaming thread. */

/* For each tensor that lists a frame of the stream, in this order. The last takes the sample. Its
 * result is OK for any fault that concerns only this branch, once frames have flowed. */
void gst_cuf_branch_begin (GstCufBranch *self, const GstCufListedFrame *frame, gint n_slots);
void gst_cuf_branch_add_region (GstCufBranch *self, const GstCufNewRegion *region);
GstFlowReturn gst_cuf_branch_finish (GstCufBranch *self, GstSample *sample);

/* Pushes a gap, unless the batch had a frame for it. `link` is the element's sink pad, and `pts`
 * the batch's time there. */
void gst_cuf_branch_end_batch (GstCufBranch *self, GstPad *link, GstClockTime pts);

/* Takes the event, which is pushed unless the stream has ended already. */
void gst_cuf_branch_end_stream (GstCufBranch *self, GstEvent *eos);

/* After a flush, or when the element stops. */
void gst_cuf_branch_reset (GstCufBranch *self);

/* Of the last frame that it pushed. */
GstFlowReturn gst_cuf_branch_last_flow (GstCufBranch *self);
