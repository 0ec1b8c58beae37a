/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What our aggregators need besides their parent class. */
#pragma once

#include <gst/base/gstaggregator.h>

#include "gst/gstcuf.h"

#define GST_CUF_AGGREGATOR_PARENT \
  GST_AGGREGATOR_CLASS (g_type_class_peek_static (GST_TYPE_AGGREGATOR))

/* The state of the source pad. Starts zeroed. */
typedef struct {
  gboolean has_flowed;  /* a buffer has left since the start */
  gboolean is_unlinked; /* for the last buffer */
} GstCufOutputState;

/* Finishes a buffer. An aggregator stops for good at any other result than OK, but a link may come
 * back, so the loss of one is only a warning. */
GstFlowReturn gst_cuf_output_push (
    GstCufOutputState *output_state, GstAggregator *aggregator, GstBuffer *buffer);

/* Pushes an event that belongs behind the segment, which the aggregator would send only with its
 * first buffer. */
void gst_cuf_aggregator_push_event (
    GstAggregator *aggregator, const GstSegment *segment, GstEvent *event);

/* Whether what feeds a sink pad says that it cannot seek. */
gboolean gst_cuf_input_denies_seeking (GstPad *pad);

/* An aggregator stops for such a seek, and starts again only when every pad has flushed. */
gboolean gst_cuf_is_flushing_seek (GstEvent *event);
