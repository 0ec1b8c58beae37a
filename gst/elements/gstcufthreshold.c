/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudathreshold: fixed, Otsu's and adaptive thresholds, with OpenCV's results. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/shared/smooth/smooth.h"
#include "kernels/threshold/threshold.h"

enum {
  THRESHOLD = 127,
  BLOCK_SIZE = 11,
  OFFSET = 2
};

typedef struct {
  CufThresholdParams params;
  gboolean has_threshold; /* it has been set, if only to its default */
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, params.name)

G_DECLARE_FINAL_TYPE (GstCufThreshold, gst_cuf_threshold, GST_CUF, THRESHOLD, GstCufFilter)

struct _GstCufThreshold {
  GstCufFilter parent;
};

G_DEFINE_TYPE (GstCufThreshold, gst_cuf_threshold, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudathreshold, "cudathreshold", GST_RANK_NONE, gst_cuf_threshold_get_type ());

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufThresholdMethod",
    { CUF_THRESHOLD_FIXED, "The threshold property", "fixed" },
    { CUF_THRESHOLD_OTSU, "Otsu's threshold of each frame", "otsu" },
    { CUF_THRESHOLD_MEAN, "The mean of the block around each pixel", "mean" },
    { CUF_THRESHOLD_GAUSSIAN, "The Gaussian mean of that block", "gaussian" });

static GST_CUF_DEFINE_ENUM (output_get_type, "GstCufThresholdOutput",
    { CUF_THRESHOLD_MASK, "White on black", "mask" },
    { CUF_THRESHOLD_MASKED, "The picture where the mask is white, black elsewhere", "masked" });

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const CufThresholdParams *params = &((const Settings *) settings)->params;

  shape->draws_color = params->output == CUF_THRESHOLD_MASKED;
  /* A sample of 4:2:0 chroma goes by two rows, which lie in different fields. */
  if (in && params->method < CUF_THRESHOLD_MEAN &&
      (params->output == CUF_THRESHOLD_MASK || !in->picture.format->sub_y))
    shape->interlacing.fields = GST_CUF_FIELDS_KEEP;
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  CufThresholdParams own = ((const Settings *) settings)->params, *params = &own;
  const gint white = (1 << cuf_picture_data_depth (&in->picture, params->bit_depth)) - 1;
  const gboolean is_adaptive = params->method >= CUF_THRESHOLD_MEAN;

  if (params->method != CUF_THRESHOLD_FIXED && params->threshold != THRESHOLD)
    gst_cuf_notice (&plan->notices, "threshold has no effect without method fixed");
  if (params->method == CUF_THRESHOLD_FIXED && params->threshold > white)
    gst_cuf_notice (
        &plan->notices, "no pixel is above the threshold, since white is %d here", white);
  if (!is_adaptive && (params->block_size != BLOCK_SIZE || params->offset != OFFSET))
    gst_cuf_notice (
        &plan->notices, "block-size and offset have no effect without method mean or gaussian");
  if (in->picture.format != out->picture.format && params->output == CUF_THRESHOLD_MASKED)
    gst_cuf_notice (
        &plan->notices, "output has no effect, since downstream takes only the GRAY8 mask");
  gst_cuf_notice_bit_depth (&plan->notices, params->bit_depth, &in->picture);
  plan->changes_colors = TRUE;
  if (!((const Settings *) settings)->has_threshold)
    params->threshold = white >> 1;
  return cuf_threshold_plan (op, params, &in->picture, &out->picture, error);
}

static void
gst_cuf_threshold_class_init (GstCufThresholdClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA threshold",
      "Filter/Effect/Video/Hardware",
      "Makes a mask of the bright or the dark pixels, as OpenCV does", GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_threshold_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->format_rule = GST_CUF_FORMAT_KEEP_OR_GRAY8;
  filter_class->shape = shape;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "What each pixel is compared with", method_get_type (),
          CUF_THRESHOLD_FIXED, GST_CUF_PARAM));
  GstCufField *threshold = gst_cuf_core_class_add (filter_class, FIELD (threshold),
      g_param_spec_double ("threshold", "Threshold",
          "Pixels above it are white; in codes of the data's depth. Until it is set, it is half of "
          "white",
          -1, G_MAXUINT16, THRESHOLD, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (block_size),
      g_param_spec_int ("block-size", "Block size", "The side of an adaptive method's block; odd",
          3, CUF_MAX_BOX_SIZE, BLOCK_SIZE, GST_CUF_PARAM))
      ->accept = gst_cuf_accept_odd;
  gst_cuf_core_class_add (filter_class, FIELD (offset),
      g_param_spec_double ("offset", "Offset", "Taken off the block's mean, in 8-bit codes", -255,
          255, OFFSET, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (invert),
      g_param_spec_boolean ("invert", "Invert", "Swap white and black", FALSE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (output),
      g_param_spec_enum ("output", "Output", "What to draw", output_get_type (), CUF_THRESHOLD_MASK,
          GST_CUF_PARAM));
  gst_cuf_schema_add_was_set (
      &filter_class->core.schema, threshold, GST_CUF_FIELD (Settings, has_threshold));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_threshold_init (GstCufThreshold *self)
{
}
