/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudadeinterlace: a frame for each field, with deinterlace's properties and FFmpeg's bwdif. */
#include "gst/base/gstcuftemporal.h"
#include "gst/elements/gstcufelements.h"
#include "gst/frames/gstcufscan.h"

typedef struct {
  gint mode, method, fields, order;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

/* The numbers are deinterlace's. */
enum {
  MODE_AUTO,
  MODE_INTERLACED,
  MODE_DISABLED,
  MODE_AUTO_STRICT
};

enum {
  FIELDS_ALL,
  FIELDS_TOP,
  FIELDS_BOTTOM,
  FIELDS_AUTO
};

G_DECLARE_FINAL_TYPE (GstCufDeinterlace, gst_cuf_deinterlace, GST_CUF, DEINTERLACE, GstCufTemporal)

struct _GstCufDeinterlace {
  GstCufTemporal parent;
};

G_DEFINE_TYPE (GstCufDeinterlace, gst_cuf_deinterlace, GST_TYPE_CUF_TEMPORAL)
GST_ELEMENT_REGISTER_DEFINE (
    cudadeinterlace, "cudadeinterlace", GST_RANK_NONE, gst_cuf_deinterlace_get_type ());

static GST_CUF_DEFINE_ENUM (mode_get_type, "GstCufDeinterlaceMode",
    { MODE_AUTO, "What the stream says is interlaced", "auto" },
    { MODE_INTERLACED, "Every frame", "interlaced" }, { MODE_DISABLED, "No frame", "disabled" },
    { MODE_AUTO_STRICT, "The same as auto", "auto-strict" });
static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufDeinterlaceMethod",
    { CUF_DEINTERLACE_BWDIF, "FFmpeg's motion-adaptive filter, which looks one frame ahead",
        "bwdif" },
    { CUF_DEINTERLACE_LINEAR, "The mean of the rows above and below", "linear" });
static GST_CUF_DEFINE_ENUM (fields_get_type, "GstCufDeinterlaceFields",
    { FIELDS_ALL, "All, at twice the rate", "all" }, { FIELDS_TOP, "The top ones", "top" },
    { FIELDS_BOTTOM, "The bottom ones", "bottom" },
    { FIELDS_AUTO, "All, or the first ones if downstream wants the input's rate", "auto" });
static GST_CUF_DEFINE_ENUM (order_get_type, "GstCufDeinterlaceOrder",
    { GST_CUF_ORDER_AUTO, "As the stream says", "auto" },
    { GST_CUF_ORDER_TOP_FIRST, "The top field first", "tff" },
    { GST_CUF_ORDER_BOTTOM_FIRST, "The bottom field first", "bff" });

static gboolean
shape (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;

  shape->interlacing.fields = settings->mode == MODE_DISABLED ? GST_CUF_FIELDS_IGNORE
      : settings->mode == MODE_INTERLACED                     ? GST_CUF_FIELDS_REMOVE_ALWAYS
                                                              : GST_CUF_FIELDS_REMOVE;
  shape->interlacing.rate = settings->fields == FIELDS_ALL ? GST_CUF_RATE_DOUBLE
      : settings->fields == FIELDS_AUTO                    ? GST_CUF_RATE_DOUBLE_OR_KEEP
                                                           : GST_CUF_RATE_KEEP;
  return TRUE;
}

/* Until an output says otherwise, the frame is passed on, or else copied. */
static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  cuf_deinterlace_plan (op, &(CufDeinterlaceParams){ CUF_DEINTERLACE_WEAVE });
  plan->idle = TRUE;
  return TRUE;
}

static gboolean
find_reach (gconstpointer data, const GstCufPort *in, GstCufReach *reach)
{
  const Settings *settings = data;
  const guint buffers = settings->method == CUF_DEINTERLACE_LINEAR ? 0
      : gst_cuf_port_is_alternate (in)                             ? 2
                                                                   : 1;

  *reach = (GstCufReach){ buffers, buffers };
  return settings->mode == MODE_INTERLACED ||
      (settings->mode != MODE_DISABLED && GST_VIDEO_INFO_IS_INTERLACED (&in->info));
}

static gboolean
has_fields (const Settings *settings, const GstCufFrame *frame)
{
  return settings->mode == MODE_INTERLACED || gst_cuf_is_interlaced (frame);
}

static GstCufScanRule
rule_of (GstCufTemporal *temporal, const Settings *settings)
{
  return (GstCufScanRule){ settings->order, GST_BASE_TRANSFORM (temporal)->segment.rate < 0 };
}

/* Whether the field that becomes a frame's only output is the bottom one. */
static gboolean
wants_bottom (const Settings *settings, const GstCufFrame *frame, GstCufScan scan)
{
  return settings->fields == FIELDS_BOTTOM ||
      (settings->fields != FIELDS_TOP && !gst_cuf_port_is_alternate (frame->port) &&
          scan.starts_with_bottom);
}

static GstCufOutputs
count_outputs (GstCufTemporal *temporal, gconstpointer data, const GstCufFrame *frame)
{
  const Settings *settings = data;
  const GstVideoInfo *in = &frame->port->info,
                     *out = gst_cuf_filter_get_output_info (GST_CUF_FILTER (temporal));
  const GstCufScan scan = gst_cuf_scan (frame, rule_of (temporal, settings));
  const gboolean keeps_rate =
      in->fps_n > 0 && (gint64) in->fps_n * out->fps_d == (gint64) out->fps_n * in->fps_d;

  if (!has_fields (settings, frame))
    return (GstCufOutputs){ 1, 1 };
  if (settings->fields == FIELDS_ALL || (settings->fields == FIELDS_AUTO && !keeps_rate))
    return (GstCufOutputs){ scan.count, 1 };
  if (gst_cuf_port_is_alternate (frame->port))
    return (GstCufOutputs){ wants_bottom (settings, frame, scan) == scan.starts_with_bottom, 2 };
  return (GstCufOutputs){ 1, 1 };
}

static gboolean
plan_output (GstCufTemporal *temporal, gconstpointer data, const GstCufMoment *moment, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const GstCufFrame *frame = &moment->window->frames[moment->frame];
  const GstCufScanRule rule = rule_of (temporal, settings);
  const GstCufScan scan = gst_cuf_scan (frame, rule);
  const guint field = moment->count == scan.count
      ? moment->index
      : wants_bottom (settings, frame, scan) != scan.starts_with_bottom;
  CufDeinterlaceParams params = gst_cuf_scan_window (moment->window, rule, moment->frame, field);

  plan->idle = !has_fields (settings, frame);
  params.method = plan->idle ? CUF_DEINTERLACE_WEAVE : settings->method;
  params.inputs[CUF_FIELD_AFTER] =
      plan->idle ? (gint) moment->frame : params.inputs[CUF_FIELD_AFTER];
  plan->shows_more = plan->idle ? NULL
                                : "cudadeinterlace shows other moments than the detector saw; put "
                                  "it in front of the detector";
  cuf_deinterlace_plan (op, &params);
  return TRUE;
}

static void
add_enum (gpointer klass, GstCufFields id, const gchar *name, const gchar *nick, const gchar *blurb,
    GType type)
{
  gst_cuf_core_class_add (klass, id, g_param_spec_enum (name, nick, blurb, type, 0, GST_CUF_PARAM));
}

static void
gst_cuf_deinterlace_class_init (GstCufDeinterlaceClass *klass)
{
  GstCufTemporalClass *temporal_class = GST_CUF_TEMPORAL_CLASS (klass);
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA deinterlace",
      "Filter/Effect/Video/Deinterlace/Hardware",
      "Makes interlaced video progressive, sample for sample as FFmpeg's bwdif does",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class,
      gst_cuf_formats_allow_alternate (GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS, "v210")));
  filter_class->core.op_class = &cuf_deinterlace_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->shape = shape;
  filter_class->plan = plan;
  temporal_class->find_reach = find_reach;
  temporal_class->count_outputs = count_outputs;
  temporal_class->plan_output = plan_output;

  add_enum (klass, FIELD (mode), "mode", "Mode", "Which frames are deinterlaced", mode_get_type ());
  add_enum (klass, FIELD (method), "method", "Method", "How the missing rows are made",
      method_get_type ());
  add_enum (
      klass, FIELD (fields), "fields", "Fields", "Which fields become frames", fields_get_type ());
  add_enum (klass, FIELD (order), "tff", "Field order", "Which field of a frame is the earlier",
      order_get_type ());
}

static void
gst_cuf_deinterlace_init (GstCufDeinterlace *self)
{
}
