/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the frames of a batch into tensors: as many as their slots need, and at least one. */
#pragma once

#include "gst/element/gstcufcore.h"
#include "gst/elements/tensor/gstcuftensorsettings.h"
#include "gst/tensor/gstcuftensormeta.h"
#include "gst/tensor/gstcuftensorpool.h"

/* Takes a tensor as soon as it is made. */
typedef GstFlowReturn (*GstCufTensorPush) (GstElement *element, GstBuffer *tensor);

typedef struct {
  GstCufCore *core;
  GstCufTensorPush push;

  /* From the plan. */
  const GstCufTensorSettings *settings;
  CufTensorParams params;
  GstCufTensorPool *pool;

  guint quiet_labels;            /* for gst_cuf_warn_once() */
  gboolean is_live, has_backlog; /* for the meta of the next tensors */

  /* The tensor that is being filled. */
  GstCufTensorContents *contents;
  GArray *inputs; /* of GstCufFrame: those of its frames that have slots */
  GArray *cuts;   /* of CufCut */

  /* The frame that is being added. */
  GArray *regions; /* of GstCufRegion */
  GArray *slots;   /* of GstCufListedSlot */
} GstCufBatch;

void gst_cuf_batch_init (GstCufBatch *self, GstCufCore *core, GstCufTensorPush push);
void gst_cuf_batch_clear (GstCufBatch *self);

/* Borrows the settings until the next plan, or until the stream stops. */
gboolean gst_cuf_batch_plan (
    GstCufBatch *self, const GstCufTensorSettings *settings, CufError *error);
void gst_cuf_batch_stop (GstCufBatch *self);

/* Each frame takes two steps. The first finds its slots, and fails if it has too many regions. The
 * second adds them, and pushes any tensor that they overflow. `listed` needs no slot counts. */
gboolean gst_cuf_batch_cut (
    GstCufBatch *self, const GstCufFrame *frame, GstVideoOrientationMethod tagged, CufError *error);
GstFlowReturn gst_cuf_batch_add (
    GstCufBatch *self, const GstCufFrame *frame, GstCufListedFrame listed);

static inline gboolean
gst_cuf_batch_has_frames (const GstCufBatch *self)
{
  return self->contents->frames->len > 0;
}

/* Pushes the last tensor. */
GstFlowReturn gst_cuf_batch_finish (GstCufBatch *self);
