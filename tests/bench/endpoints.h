/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source and a sink that cost next to nothing, so that a pipeline's time is its filters'. */
#pragma once

#include <gst/base/base.h>
#include <gst/video/video.h>

G_DECLARE_FINAL_TYPE (BenchSrc, bench_src, BENCH, SRC, GstPushSrc)

/* Draws each frame of its pool once, and from then on only maps it for writing. */
struct _BenchSrc {
  GstPushSrc parent;
  gboolean own_frames; /* malloc'd ones, instead of the pool that is offered */
  gboolean is_translucent;
  GstVideoInfo info;
  gboolean cuda_memory;
  guint64 frames;
  guint64 last;       /* the frame after which it ends, or 0 */
  guint64 skips_till; /* before this frame it skips those whose time has passed, as cameras do */
};

G_DECLARE_FINAL_TYPE (BenchSink, bench_sink, BENCH, SINK, GstBaseSink)

/* Offers no pool, and maps every plain frame. */
struct _BenchSink {
  GstBaseSink parent;
  guint64 warm_up, last; /* the frames that are timed lie between these */
  gboolean live;         /* latency counts from a frame's time, not from when it was filled */
  GArray *latencies;     /* of those frames, in microseconds */
  gint frames;           /* that arrived, all told */
  gdouble started, started_cpu, elapsed, elapsed_cpu;
};

void bench_register_endpoints (void);

/* Makes planar luma show the photos that mosaic.py has written. All else is noise. */
gboolean bench_show_photos (const gchar *path);

/* In microseconds. */
gdouble bench_now (void);
gdouble bench_cpu_time (void);
