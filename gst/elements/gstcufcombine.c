/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacombine: arithmetic between two streams, with OpenCV's results. */
#include "gst/base/gstcufmixer.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/combine/combine.h"

#define MOST 1e9 /* of any factor, which keeps every product within float32 */
#define FIELD(name) GST_CUF_FIELD (CufCombineParams, name)

G_DECLARE_FINAL_TYPE (GstCufCombine, gst_cuf_combine, GST_CUF, COMBINE, GstCufMixer)

struct _GstCufCombine {
  GstCufMixer parent;
};

G_DEFINE_TYPE (GstCufCombine, gst_cuf_combine, GST_TYPE_CUF_MIXER)
GST_ELEMENT_REGISTER_DEFINE (
    cudacombine, "cudacombine", GST_RANK_NONE, gst_cuf_combine_get_type ());

static GST_CUF_DEFINE_ENUM (operation_get_type, "GstCufCombineOperation",
    { CUF_COMBINE_BLEND, "alpha * a + beta * b + offset", "blend" },
    { CUF_COMBINE_ADD, "a + b", "add" }, { CUF_COMBINE_SUBTRACT, "a - b", "subtract" },
    { CUF_COMBINE_ABSDIFF, "|a - b|", "absdiff" },
    { CUF_COMBINE_MULTIPLY, "scale * a * b", "multiply" },
    { CUF_COMBINE_DIVIDE, "scale * a / b, or 0 where b is 0", "divide" },
    { CUF_COMBINE_MIN, "The lesser", "min" }, { CUF_COMBINE_MAX, "The greater", "max" },
    { CUF_COMBINE_AND, "a & b", "and" }, { CUF_COMBINE_OR, "a | b", "or" },
    { CUF_COMBINE_XOR, "a ^ b", "xor" });

static gboolean
plan (gconstpointer settings, const GstCufMixerVideo *videos, CufOp *op, GstCufMixerPlan *plan,
    CufError *error)
{
  const CufCombineParams *params = settings;
  const CufPicture *picture = &videos->picture;
  GstCufNotices *notices = plan->notices;

  plan->ignores_colors = params->operation >= CUF_COMBINE_AND;
  plan->is_masking = params->operation == CUF_COMBINE_AND;
  if (!plan->is_masking)
    plan->shows_more =
        "cudacombine has mixed another picture into it; put cudaredact in front of that";
  if (params->operation != CUF_COMBINE_BLEND &&
      (params->alpha != 0.5 || params->beta != 0.5 || params->offset != 0))
    gst_cuf_notice (notices, "alpha, beta and offset have no effect without operation blend");
  if (params->operation != CUF_COMBINE_MULTIPLY && params->operation != CUF_COMBINE_DIVIDE &&
      params->scale != 1)
    gst_cuf_notice (notices, "scale has no effect without operation multiply or divide");
  gst_cuf_notice_bit_depth (notices, params->bit_depth, picture);
  return cuf_combine_plan (op, params, picture, error);
}

static void
gst_cuf_combine_class_init (GstCufCombineClass *klass)
{
  GstCufMixerClass *mixer_class = GST_CUF_MIXER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA combine",
      "Filter/Editor/Video/Hardware",
      "Blends, adds, subtracts, multiplies or divides two streams, as OpenCV does", GST_CUF_AUTHOR);
  gst_cuf_mixer_class_set_formats (mixer_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  mixer_class->core.op_class = &cuf_combine_class;
  mixer_class->core.schema.size = sizeof (CufCombineParams);
  mixer_class->plan = plan;

  gst_cuf_core_class_add (mixer_class, FIELD (operation),
      g_param_spec_enum ("operation", "Operation",
          "What becomes of the codes a of sink_0 and b of sink_1", operation_get_type (),
          CUF_COMBINE_BLEND, GST_CUF_PARAM));
  gst_cuf_core_class_add (mixer_class, FIELD (alpha),
      g_param_spec_double ("alpha", "Alpha", "The first input's weight in a blend", -MOST, MOST,
          0.5, GST_CUF_PARAM));
  gst_cuf_core_class_add (mixer_class, FIELD (beta),
      g_param_spec_double (
          "beta", "Beta", "The second input's weight in a blend", -MOST, MOST, 0.5, GST_CUF_PARAM));
  gst_cuf_core_class_add (mixer_class, FIELD (offset),
      g_param_spec_double (
          "offset", "Offset", "Added to a blend, in codes", -MOST, MOST, 0, GST_CUF_PARAM));
  gst_cuf_core_class_add (mixer_class, FIELD (scale),
      g_param_spec_double (
          "scale", "Scale", "The factor of a product or a quotient", 0, MOST, 1, GST_CUF_PARAM));
  gst_cuf_core_class_add (mixer_class, FIELD (bit_depth), gst_cuf_bit_depth_param ())->accept =
      gst_cuf_accept_bit_depth;
}

static void
gst_cuf_combine_init (GstCufCombine *self)
{
}
