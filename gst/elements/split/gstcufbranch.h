/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad of cudatensorsplit. It gathers the regions of a frame, whose slots may come in
 * several tensors, and sends the frame on once all have come. */
#pragma once

#include "gst/elements/split/gstcufbranchqueue.h"
#include "gst/meta/gstcufdetails.h"
#include "gst/tensor/gstcuftensormeta.h"

G_DECLARE_FINAL_TYPE (GstCufBranch, gst_cuf_branch, GST_CUF, BRANCH, GstPad)

GstCufBranchQueue *gst_cuf_branch_get_queue (GstCufBranch *self);

/* The rest is for the element's streaming thread. */

/* For each tensor that lists a frame of the stream, in this order. The last takes the sample.
 *
 * `examination` lacks what concerns the frame. `slot` is the first of the frame's `n_slots` in this
 * tensor, or NULL. */
void gst_cuf_branch_begin (GstCufBranch *self, const GstCufListedFrame *frame,
    const GstCufListedSlot *slot, gint n_slots, const GstCufExamination *examination);
/* Why the frame's regions may be incomplete, as a static clause. */
void gst_cuf_branch_add_fault (GstCufBranch *self, const gchar *fault);
/* These two take what the struct points to. */
void gst_cuf_branch_add_sighting (GstCufBranch *self, GstCufSighting *sighting);
void gst_cuf_branch_add_attribute (GstCufBranch *self, GstCufNewAttribute *attribute);
void gst_cuf_branch_finish (GstCufBranch *self, GstSample *sample, gboolean is_live);

/* Sends a gap, unless the batch had a frame for it. The batch's time may be none. */
void gst_cuf_branch_end_batch (GstCufBranch *self, GstClockTime running_time);

/* After a flush, or when the element stops. */
void gst_cuf_branch_reset (GstCufBranch *self);
