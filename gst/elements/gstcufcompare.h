/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cudacompare's two files share. */
#pragma once

#include "gst/elements/gstcufpairing.h"
#include "gst/elements/gstcufscores.h"

G_DECLARE_FINAL_TYPE (GstCufCompare, gst_cuf_compare, GST_CUF, COMPARE, GstAggregator)

struct _GstCufCompare {
  GstAggregator parent;
  GstCufBackend backend;
  GstCufInput stream, reference;
  gint linked, waits_for_link; /* of the reference pad */
  gint ended_reference;        /* we gave that pad an EOS */
  gint answered_early;         /* an allocation query, ahead of its caps */
  gboolean was_alone;          /* for the last frame */
  gboolean had_reference;      /* since the last flush */
  GstCufScores scores;
  GQueue waiting_tags; /* events */
  gboolean warned;
};

static inline gboolean
gst_cuf_compare_is_alone (GstCufCompare *self)
{
  return !g_atomic_int_get (&self->linked) && !g_atomic_int_get (&self->waits_for_link);
}

/* gstcufcomparepads.c */

void gst_cuf_compare_install_pad_functions (GstAggregatorClass *klass);
void gst_cuf_compare_watch_reference (GstCufCompare *self);
void gst_cuf_compare_push_stream_event (GstCufCompare *self, GstEvent *event);
void gst_cuf_compare_update_latency (GstCufCompare *self);
