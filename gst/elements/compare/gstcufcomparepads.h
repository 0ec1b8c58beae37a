/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare's state, and what its pads do with events and queries. */
#pragma once

#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufaggregator.h"
#include "gst/element/gstcufcore.h"
#include "gst/elements/compare/gstcufpairing.h"
#include "gst/elements/compare/gstcufscores.h"

typedef struct {
  gboolean wait_for_reference;
  gint bit_depth;
} GstCufCompareSettings;

typedef struct {
  GstAggregatorClass parent_class;
  const GstCufFormats *formats;
  GstCufCoreClass core;
} GstCufCompareClass;

#define GST_CUF_COMPARE(object) ((GstCufCompare *) (object))
#define GST_CUF_COMPARE_GET_CLASS(object) ((GstCufCompareClass *) G_OBJECT_GET_CLASS (object))

typedef struct {
  GstAggregator parent;
  GstCufCore core;
  GstCufInput stream, reference;
  gint linked;            /* The reference pad has a peer. */
  gint ended_reference;   /* We gave the reference pad an EOS. */
  gint answered_early;    /* An allocation query was answered ahead of its caps. */
  gboolean was_alone;     /* The last frame was compared with the one before it. */
  gboolean had_reference; /* A frame has had a reference since the last flush. */
  gint has_ended;         /* The stream on `sink` has ended. */
  gint is_live;           /* The pipeline was live when that stream ended. */
  guint quiet_pairs;      /* How many pairs must match before a mismatch is reported again. */
  GstClockTime latency;   /* The aggregator's, as of the last round. */
  GstClockTime arrival;   /* The running time when the stream's frame began to wait, or none. */
  GstCufOutputState output_state;
  GstCufScores scores;
  GstEvent *waiting_tags[GST_TAG_SCOPE_GLOBAL + 1]; /* the latest of each scope */
  GstPadChainFunction queue_buffer;                 /* the aggregator's own */
} GstCufCompare;

static inline gboolean
gst_cuf_compare_is_alone (GstCufCompare *self)
{
  return !g_atomic_int_get (&self->linked) &&
      !gst_cuf_settings_get_int (
          &self->core.settings, GST_CUF_FIELD (GstCufCompareSettings, wait_for_reference));
}

void gst_cuf_compare_install_pad_functions (GstAggregatorClass *klass);
void gst_cuf_compare_watch_reference (GstCufCompare *self);
void gst_cuf_compare_drop_waiting_tags (GstCufCompare *self);
void gst_cuf_compare_update_latency (GstCufCompare *self);
