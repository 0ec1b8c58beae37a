/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells when the consumer of a live pipeline is too slow for a camera, so that the frames that wait
 * for it should make way for a newer one.
 *
 * Lateness alone does not show that: a network camera's frames come late and in bursts, and a fast
 * consumer catches up. So batches must also take longer than the camera's period. */
#pragma once

#include "gst/gstcuf.h"

/* All are running times or durations. */
typedef struct {
  GstClockTime latency;          /* the aggregator's with upstream's; none unless it is live */
  GstClockTime pipeline_latency; /* until which a sink may hold a frame by right */
  gboolean has_splitter;         /* whose queues keep sinks from holding a batch up */
  GstClockTime batch_start;      /* none between batches */
  GstClockTime last_batch;       /* how long it took */
} GstCufPace;

#define GST_CUF_PACE_INIT ((GstCufPace){ GST_CLOCK_TIME_NONE, .batch_start = GST_CLOCK_TIME_NONE })

/* For a frame of the time `newest` that arrives while one of the time `oldest` still waits. */
static inline gboolean
gst_cuf_pace_is_too_slow (const GstCufPace *pace, GstClockTime now, GstClockTime oldest,
    GstClockTime newest, GstClockTime period)
{
  const GstClockTime this_batch = now - MIN (now, pace->batch_start);
  /* A full queue would hold the camera up, and so there would be no next chance to look. */
  const GstClockTime next_look = newest > oldest + pace->latency ? period : 0;

  return MAX (this_batch, pace->last_batch) > period &&
      now + next_look >
      oldest + MAX (pace->latency, pace->has_splitter ? 0 : pace->pipeline_latency);
}
