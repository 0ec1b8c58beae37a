/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudadenoise: takes noise out over time and space. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/denoise/denoise.h"

#define FIELD(name) GST_CUF_FIELD (CufDenoiseParams, name)

G_DECLARE_FINAL_TYPE (GstCufDenoise, gst_cuf_denoise, GST_CUF, DENOISE, GstCufFilter)

struct _GstCufDenoise {
  GstCufFilter parent;
};

G_DEFINE_TYPE (GstCufDenoise, gst_cuf_denoise, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudadenoise, "cudadenoise", GST_RANK_NONE, gst_cuf_denoise_get_type ());

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  if (((const CufDenoiseParams *) settings)->strength == 0)
    shape->interlacing.fields = GST_CUF_FIELDS_KEEP;
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const CufDenoiseParams *params = settings;

  gst_cuf_notice_bit_depth (&plan->notices, params->bit_depth, &in->picture);
  plan->idle = params->strength == 0;
  if (plan->idle)
    cuf_denoise_restart (op);
  return cuf_denoise_plan (op, params, &in->picture, error);
}

static void
forget (GstCufFilter *filter, CufOp *op)
{
  cuf_denoise_restart (op);
}

static void
gst_cuf_denoise_class_init (GstCufDenoiseClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA denoise",
      "Filter/Effect/Video/Hardware", "Takes noise out over time and space, with no delay",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_denoise_class;
  filter_class->core.schema.size = sizeof (CufDenoiseParams);
  filter_class->shape = shape;
  filter_class->plan = plan;
  filter_class->forget = forget;

  gst_cuf_add_number (klass, FIELD (sigma), "sigma", "Sigma",
      "The noise's standard deviation, in 8-bit codes (0 = measured from the video)", 0, 100, 0);
  gst_cuf_add_number (
      klass, FIELD (strength), "strength", "Strength", "A factor on that (0 = off)", 0, 10, 1);
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_denoise_init (GstCufDenoise *self)
{
}
