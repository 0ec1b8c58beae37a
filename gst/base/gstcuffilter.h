/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of the filters. It owns negotiation, pools and metas. An element declares its
 * settings, the shape of its output and its operation. */
#pragma once

#include "common/map.h"
#include "gst/base/gstcufnegotiation.h"
#include "gst/element/gstcufreport.h"
#include "gst/frames/gstcufframe.h"

#define GST_TYPE_CUF_FILTER (gst_cuf_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufFilter, gst_cuf_filter, GST_CUF, FILTER, GstBaseTransform)

/* What a planned operation does to a frame. */
typedef struct {
  CufMap map;    /* starts as the identity */
  GBytes *field; /* a reference to a field's positions */
  CufRect shown; /* the part of the output that the input can reach; starts as all of it */
  gboolean idle; /* it copies the frame, if the two pictures are equal */
  /* Although the shape keeps the fields, this plan cannot. So the input is deinterlaced first. */
  gboolean mixes_fields;
  gboolean changes_colors; /* so metas about the colours are dropped */
  const gchar *shows_more; /* as in GstCufMetaChange */
  CufRect source; /* the part of the input that is shown, if frames should say so in a meta */
  /* What the operation reads in place of the frame. `plan_frame` sets them for one frame. */
  const GstCufFrame *inputs;
  guint n_inputs;
  const GstCufFrame *second_input; /* or what it reads after the frame */
  GstCufNotices notices;
} GstCufPlan;

struct _GstCufFilterClass {
  GstBaseTransformClass parent_class;

  GstCufCoreClass core;
  const GstCufFormats *formats;
  const GstCufFormats *input_formats; /* if they are others; set before the formats */
  GstCufSizeRule size_rule;
  GstCufFormatRule format_rule;
  GstCufFieldRule field_rule; /* It starts as GST_CUF_FIELDS_MIX. */
  /* It keeps the fields of the frames that it passes on, but measures on a deinterlaced copy. */
  gboolean measures_progressive;
  /* It blends overlay compositions: upstream is asked to attach them, and the output has neither
   * their meta nor their caps feature. Set before the formats. */
  gboolean takes_overlays;

  /* Optional. Adjusts a shape that keeps the input's size, or complains. `in` is NULL while the
   * input is unknown. Called from any thread, with settings that may be bad. */
  gboolean (*shape) (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in,
      GstCufShape *shape, GstCufComplaint *complaint);

  /* Called on the streaming thread, with settings that `shape` accepted for `in`. */
  gboolean (*plan) (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in,
      const GstCufVideo *out, CufOp *op, GstCufPlan *plan, CufError *error);

  /* Optional, for an element whose work depends on each frame's metas. Called for every frame,
   * after `plan`. It may change the plan's `idle` and add notices. A bad frame is dropped. */
  gboolean (*plan_frame) (GstCufFilter *filter, gconstpointer settings, const GstCufFrame *frame,
      CufOp *op, GstCufPlan *plan, CufError *error);

  /* Optional, for an element that remembers frames. Called after a flush, and when it stops. */
  void (*forget) (GstCufFilter *filter, CufOp *op);

  /* Optional, for an element that does more than run its operation. Writes `out` in place of that.
   * Only such an element may read the input's metas once the output has them. */
  gboolean (*run) (GstCufFilter *filter, gconstpointer settings, const GstCufFrame *in,
      const GstCufFrame *out, CufError *error);

  /* Optional, for an element that measures. Its operation then runs for an idle plan too, without
   * an output if the frame can be passed on. Called after each run, with the writable buffer. */
  gboolean (*finish_frame) (
      GstCufFilter *filter, gconstpointer settings, CufOp *op, GstBuffer *output, CufError *error);
};

/* Gives the class its pads. `formats` comes from GST_CUF_FORMATS(). */
void gst_cuf_filter_class_set_formats (GstCufFilterClass *klass, const GstCufFormats *formats);

void gst_cuf_filter_class_add_bit_depth (GstCufFilterClass *klass, GstCufFields id);

GstCufCore *gst_cuf_filter_get_core (gpointer filter);
GstCufSettings *gst_cuf_filter_get_settings (gpointer filter);

/* For the streaming thread. */
GstCufNegotiation *gst_cuf_filter_get_negotiation (gpointer filter);
const GstVideoInfo *gst_cuf_filter_get_output_info (GstCufFilter *self);

/* Of a buffer of the current segment. May be GST_CLOCK_TIME_NONE. */
GstClockTime gst_cuf_filter_running_time (GstCufFilter *self, GstBuffer *buffer);
