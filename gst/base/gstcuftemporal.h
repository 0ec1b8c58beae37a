/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of filters whose output depends on earlier or later frames.
 *
 * It keeps a window of frames, and hands each to GstCufFilter once the later ones have come: as
 * many times as the element wants outputs of it, each with its share of the frame's time. At a
 * break in the stream it first makes the outputs that are still due, from the frames that there
 * are. Breaks are its end, a gap, a discontinuity, a damaged frame, and new caps or a new segment.
 * A flush drops them instead. Events keep their place between the frames, and the latency includes
 * the wait. */
#pragma once

#include "gst/base/gstcuffilter.h"
#include "gst/frames/gstcufwindow.h"

#define GST_TYPE_CUF_TEMPORAL (gst_cuf_temporal_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufTemporal, gst_cuf_temporal, GST_CUF, TEMPORAL, GstCufFilter)

/* The buffers that an output needs around its own. With that one, they must fit a window. */
typedef struct {
  guint before, after;
} GstCufReach;

/* What becomes of one buffer. */
typedef struct {
  guint count;   /* of outputs, which may be 0 */
  guint buffers; /* They share the time of this many buffers. */
} GstCufOutputs;

/* One output that is being made. */
typedef struct {
  const GstCufWindow *window; /* which lacks frames near a break */
  guint frame;                /* its own among them */
  guint index, count;         /* among that frame's outputs */
} GstCufMoment;

struct _GstCufTemporalClass {
  GstCufFilterClass parent_class;

  /* False if the stream's frames need no window. They then go straight to GstCufFilter. */
  gboolean (*find_reach) (gconstpointer settings, const GstCufPort *in, GstCufReach *reach);

  /* Optional. Called for each frame as it enters the window. */
  gboolean (*enter) (
      GstCufTemporal *temporal, gconstpointer settings, const GstCufFrame *frame, CufError *error);

  /* Called once for each frame, in their order, even if its outputs are then dropped as late. */
  GstCufOutputs (*count_outputs) (
      GstCufTemporal *temporal, gconstpointer settings, const GstCufFrame *frame);

  /* In place of the filter's `plan_frame`. The run's inputs start as the window's frames. */
  gboolean (*plan_output) (GstCufTemporal *temporal, gconstpointer settings,
      const GstCufMoment *moment, CufOp *op, GstCufPlan *plan, CufError *error);
};
