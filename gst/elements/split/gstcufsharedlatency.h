/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every sink asks for the latency whenever any of them has prerolled, and each query reaches every
 * camera. So the branches of a splitter share one answer, or starting would take cubic time. */
#pragma once

#include "gst/gstcuf.h"

typedef struct {
  GMutex lock;
  GHashTable *askers; /* the pads that have had this answer */
  gint64 expiry;      /* on GLib's monotonic clock */
  gboolean is_known, is_live;
  GstClockTime least;
} GstCufSharedLatency;

void gst_cuf_shared_latency_init (GstCufSharedLatency *self);
void gst_cuf_shared_latency_clear (GstCufSharedLatency *self);

/* The latency upstream of `sinkpad`. It is asked for anew if `asker` has had the last answer, which
 * is so for some pad in each of a pipeline's rounds. */
gboolean gst_cuf_shared_latency_query (GstCufSharedLatency *self, GstPad *sinkpad, GstPad *asker,
    gboolean *is_live, GstClockTime *least);
