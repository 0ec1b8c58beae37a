/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cudacompare's two files share. */
#pragma once

#include "gst/caps/gstcufformats.h"
#include "gst/element/gstcufaggregator.h"
#include "gst/element/gstcufbackend.h"
#include "gst/element/gstcufsettings.h"
#include "gst/elements/compare/gstcufpairing.h"
#include "gst/elements/compare/gstcufscores.h"

typedef struct {
  gboolean wait_for_reference;
  gint bit_depth;
} GstCufCompareSettings;

typedef struct {
  GstAggregatorClass parent_class;
  const GstCufFormats *formats;
  GstCufSchema schema;
} GstCufCompareClass;

#define GST_CUF_COMPARE(object) ((GstCufCompare *) (object))
#define GST_CUF_COMPARE_GET_CLASS(object) ((GstCufCompareClass *) G_OBJECT_GET_CLASS (object))

typedef struct {
  GstAggregator parent;
  GstCufBackend backend;
  GstCufSettings settings;
  GstCufInput stream, reference;
  gint linked;            /* the reference pad */
  gint ended_reference;   /* we gave that pad an EOS */
  gint answered_early;    /* an allocation query, ahead of its caps */
  gboolean was_alone;     /* for the last frame */
  gboolean had_reference; /* since the last flush */
  gint has_ended;         /* the stream */
  gint is_live;           /* as of then */
  guint quiet_pairs;      /* that must match before a mismatch is reported again */
  GstClockTime latency;   /* as of the last round */
  GstClockTime arrival;   /* the running time when the stream's frame began to wait, or none */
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
          &self->settings, GST_CUF_FIELD (GstCufCompareSettings, wait_for_reference));
}

/* gstcufcomparepads.c */

void gst_cuf_compare_install_pad_functions (GstAggregatorClass *klass);
void gst_cuf_compare_watch_reference (GstCufCompare *self);
void gst_cuf_compare_drop_waiting_tags (GstCufCompare *self);
void gst_cuf_compare_update_latency (GstCufCompare *self);
