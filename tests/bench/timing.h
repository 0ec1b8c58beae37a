/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times a pipeline between the endpoints. */
#pragma once

#include "tests/bench/endpoints.h"

typedef struct {
  const gchar *name;
  gint width, height, out_width, out_height;
  const gchar *format;     /* NULL is NV12 */
  const gchar *out_format; /* NULL is the same */
  const gchar *fields;     /* more of the input's caps, each after a comma; or NULL */
  gboolean is_translucent; /* Otherwise a format's alpha is opaque. */
} Work;

typedef struct {
  gdouble time, cpu;     /* for each frame, in microseconds */
  gdouble median, worst; /* of the latencies; the worst is the 99th percentile */
} Timing;

typedef struct {
  GstElement *pipeline;
  BenchSrc *source;
  BenchSink *sink;
} Run;

/* The pipeline is NULL if an element is missing. */
Run run_new (const Work *work, const gchar *memory, const gchar *filters, const gchar *before_sink,
    gint warm_up, gint frames);
void run_wait (const Run *run);
void run_free (const Run *run);

/* Plays a run, and frees it. */
Timing time_run (const Run *run);

/* Zeroed if an element is missing. */
Timing time_pipeline (const Work *work, const gchar *memory, const gchar *filters,
    const gchar *before_sink, gboolean own_frames, gint frames);
