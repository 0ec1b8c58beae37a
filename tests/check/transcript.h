/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cudacompare's suites share: flat frames to feed it, and its messages as text. */
#pragma once

#include <gst/app/app.h>

#include "tests/check/support.h"

#define CAPS RAW "format=GRAY8,width=4,height=2,framerate=25/1"
#define SOURCE(name) "appsrc format=time name=" name " caps=" CAPS
#define LIVE_SOURCE(name) SOURCE (name) " is-live=true min-latency=1000000 max-latency=-1"
#define SHORT_QUEUE "queue max-size-buffers=2"
#define GAPS "valve drop=true drop-mode=transform-to-gap"
/* Only a stall takes this long. */
#define PATIENCE (20 * GST_SECOND)

GstBuffer *flat_frame (GstClockTime time, guint8 value);
/* Flat frames, each at a time in milliseconds. The list ends with a value of 0. */
void feed (GstElement *pipeline, const gchar *name, const gint (*frames)[2]);
const GValue *first_of (const GstStructure *structure, const gchar *field);
gboolean is_ours (GstMessage *message);
/* Plays to the end. Returns each pair's time and linf, any warnings, and then the summary. */
gchar *transcript (GstElement *pipeline);
void assert_transcript (
    GstElement *pipeline, const gint (*stream)[2], const gint (*reference)[2], const gchar *wanted);
GstElement *two_inputs (void);
void assert_summary (GstElement *pipeline, const gchar *wanted);
GstPad *pad_of (GstElement *pipeline, const gchar *element, const gchar *name);
