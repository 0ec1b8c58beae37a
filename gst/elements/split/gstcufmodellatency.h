/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latency that cudatensorsplit reports for its model. Without it, a sink would drop every live
 * frame as late once the model takes more than a few milliseconds. */
#pragma once

#include "gst/gstcuf.h"

enum {
  GST_CUF_MODEL_LATENCY_BATCHES = 32
};

/* Starts zeroed. */
typedef struct {
  GstClockTime recent[GST_CUF_MODEL_LATENCY_BATCHES];
  guint count;
  GstClockTime latency;
} GstCufModelLatency;

/* With how long the model took for a batch. True if the latency has changed. */
gboolean gst_cuf_model_latency_note (GstCufModelLatency *self, GstClockTime taken);
