/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare's messages. */
#pragma once

#include "gst/gstcuf.h"
#include "kernels/compare/compare.h"

/* Starts zeroed. Errors are fractions of the peak, so that the depth may change mid-stream. */
typedef struct {
  guint64 frames, unpaired;
  guint components;
  gdouble squared_error[CUF_MAX_CHANNELS], samples[CUF_MAX_CHANNELS];
} GstCufScores;

/* Counts a pair, and returns its message's contents. */
GstStructure *gst_cuf_scores_add (GstCufScores *scores, const CufComparison *comparison,
    const GstVideoFormatInfo *format, const CufPicture *picture, GstClockTime running_time);

GstStructure *gst_cuf_scores_summary (const GstCufScores *scores);
