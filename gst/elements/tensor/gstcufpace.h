/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells when the consumer of a live pipeline is too slow for a camera, so that the frames that wait
 * for it should make way for a newer one.
 *
 * Lateness alone does not show that, and neither does one slow batch: frames come late and in
 * bursts, a model may work on only some of them, and a consumer that is fast on average catches up.
 * So batches must take longer than the camera's period on average, or one must be stuck. */
#pragma once

#include "gst/gstcuf.h"

enum {
  /* How many of a camera's frames may wait, and over about how many frames averages go. */
  GST_CUF_PACE_FRAMES = 32
};

/* A batch that takes this long is stuck. */
#define GST_CUF_PACE_PATIENCE (GST_SECOND / 2)

/* All are running times or durations. */
typedef struct {
  GstClockTime latency;          /* the aggregator's with upstream's; none unless it is live */
  GstClockTime pipeline_latency; /* until which a sink may hold a frame by right */
  gboolean has_splitter;         /* whose queues keep sinks from holding a batch up */
  GstClockTime batch_start;      /* none between batches */
  GstClockTime mean_batch;       /* how long one takes */
} GstCufPace;

#define GST_CUF_PACE_INIT ((GstCufPace){ GST_CLOCK_TIME_NONE, .batch_start = GST_CLOCK_TIME_NONE })

/* A model's warm-up or a camera's pause can take seconds, and says nothing of what follows. */
static inline GstClockTime
gst_cuf_pace_average (GstClockTime mean, GstClockTime latest)
{
  const GstClockTime counted = MIN (latest, MAX (GST_CUF_PACE_PATIENCE, 2 * mean));

  return (mean * (GST_CUF_PACE_FRAMES - 1) + counted) / GST_CUF_PACE_FRAMES;
}

/* For a frame that arrives while one of the time `oldest` still waits. */
static inline gboolean
gst_cuf_pace_is_too_slow (
    const GstCufPace *pace, GstClockTime now, GstClockTime oldest, GstClockTime mean_period)
{
  const GstClockTime this_batch = now - MIN (now, pace->batch_start);
  const gboolean is_stuck =
      this_batch > MIN (GST_CUF_PACE_PATIENCE, GST_CUF_PACE_FRAMES * mean_period);

  return (is_stuck || pace->mean_batch > mean_period) &&
      now > oldest + MAX (pace->latency, pace->has_splitter ? 0 : pace->pipeline_latency);
}
