/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One thing that is to leave a source pad of cudatensorsplit, and how it is pushed. */
#pragma once

#include "gst/elements/split/gstcufsightings.h"

/* A frame, an event, or with neither a gap. It owns what it points to. */
typedef struct {
  GstSample *frame;
  GArray *sightings;             /* of GstCufSighting, for the frame; may be NULL */
  GstCufExamination examination; /* of the frame; without a detector, it gets none */
  GArray *attributes;            /* of GstCufNewAttribute; may be NULL */
  GstEvent *event;
  GstSample *before_event; /* has the sticky events that go before it; may be NULL */
  GstClockTime gap_time;   /* a running time */
} GstCufBranchItem;

void gst_cuf_branch_item_free (GstCufBranchItem *self);

static inline gboolean
gst_cuf_branch_item_is_gap (const GstCufBranchItem *self)
{
  return !self->frame && !self->event;
}

/* Empties the item. Only a frame has a result other than OK. */
GstFlowReturn gst_cuf_branch_item_push (GstCufBranchItem *self, GstPad *pad);
