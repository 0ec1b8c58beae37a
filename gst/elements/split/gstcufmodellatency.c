/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufmodellatency.h"

#include <stdlib.h>

/* A sink's own processing deadline covers this much. */
#define NEGLIGIBLE (10 * GST_MSECOND)

/* The slowest batches do not count, since a model's first calls can take seconds. */
enum {
  OUTLIERS = 2
};

static int
longest_first (const void *a, const void *b)
{
  const GstClockTime first = *(const GstClockTime *) a, second = *(const GstClockTime *) b;

  return (first < second) - (first > second);
}

gboolean
gst_cuf_model_latency_note (GstCufModelLatency *self, GstClockTime taken)
{
  GstClockTime sorted[GST_CUF_MODEL_LATENCY_BATCHES];

  self->recent[self->count++ % GST_CUF_MODEL_LATENCY_BATCHES] = taken;
  memcpy (sorted, self->recent, sizeof sorted);
  qsort (sorted, GST_CUF_MODEL_LATENCY_BATCHES, sizeof *sorted, longest_first);

  /* A frame may wait for the batch before its own. Each change makes the picture jump, so the
   * latency rises with some to spare, and falls only when it is far too long. */
  const GstClockTime needed = 2 * sorted[OUTLIERS];
  if (needed <= MAX (self->latency, NEGLIGIBLE) && MAX (needed, NEGLIGIBLE) >= self->latency / 4)
    return FALSE;
  self->latency = needed + needed / 4;
  return TRUE;
}
