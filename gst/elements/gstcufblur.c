/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudablur: Gaussian, box and median blurs, with OpenCV's results, and the unsharp mask. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/blur/blur.h"

#define SIGMA 1.2
#define FIELD(name) GST_CUF_FIELD (CufBlurParams, name)

G_DECLARE_FINAL_TYPE (GstCufBlur, gst_cuf_blur, GST_CUF, BLUR, GstCufFilter)

struct _GstCufBlur {
  GstCufFilter parent;
};

G_DEFINE_TYPE (GstCufBlur, gst_cuf_blur, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudablur, "cudablur", GST_RANK_NONE, gst_cuf_blur_get_type ());

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufBlurMethod",
    { CUF_BLUR_GAUSSIAN, "Gaussian", "gaussian" }, { CUF_BLUR_BOX, "The mean of a box", "box" },
    { CUF_BLUR_MEDIAN, "The median of a square", "median" },
    { CUF_BLUR_UNSHARP, "Sharpen luma by its difference from the Gaussian", "unsharp" });

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const CufBlurParams *params = settings;
  const gint width = params->width > 0 ? params->width : 3, larger = MAX (width, params->height);
  const GstCufFields fields = FIELD (method) | FIELD (width) | FIELD (height);

  if (params->method == CUF_BLUR_BOX && larger > CUF_MAX_BOX_SIZE)
    return gst_cuf_complain (complaint, fields,
        "kernel-width and kernel-height of a box are at most %d, not %d", CUF_MAX_BOX_SIZE, larger);
  if (params->method == CUF_BLUR_MEDIAN &&
      (width > CUF_MAX_MEDIAN_SIZE || (params->height > 0 && params->height != width)))
    return gst_cuf_complain (complaint, fields,
        "kernel-width and kernel-height of a median are both 3, 5 or 7, not %dx%d", width,
        params->height > 0 ? params->height : width);
  if (in && cuf_blur_size (params, &in->picture, CUF_Y) == 1)
    shape->interlacing.fields = GST_CUF_FIELDS_KEEP;
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const CufBlurParams *params = settings;

  if (!cuf_blur_is_gaussian (params->method) && params->sigma != SIGMA && params->sigma != 0)
    gst_cuf_notice (
        &plan->notices, "sigma has no effect without method gaussian; set kernel-width");
  if (params->method == CUF_BLUR_MEDIAN && params->border != CUF_BORDER_REFLECT_101 &&
      params->border != CUF_BORDER_REPLICATE)
    gst_cuf_notice (&plan->notices, "border-mode has no effect on a median, which replicates");
  if (params->method != CUF_BLUR_UNSHARP && params->amount != 1)
    gst_cuf_notice (&plan->notices, "amount has no effect without method unsharp");
  plan->idle = cuf_blur_size (params, &in->picture, CUF_Y) == 1 &&
      cuf_blur_size (params, &in->picture, CUF_X) == 1;
  return cuf_blur_plan (op, params, &in->picture, error);
}

static void
gst_cuf_blur_class_init (GstCufBlurClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA blur",
      "Filter/Effect/Video/Hardware",
      "Gaussian, box and median blurs, sample for sample as OpenCV's", GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_blur_class;
  filter_class->core.schema.size = sizeof (CufBlurParams);
  filter_class->shape = shape;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "The kind of blur", method_get_type (),
          CUF_BLUR_GAUSSIAN, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (sigma),
      g_param_spec_double ("sigma", "Sigma",
          "The Gaussian's, in pixels (0 = from the kernel's size)", 0, CUF_MAX_SIGMA, SIGMA,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (width),
      g_param_spec_int ("kernel-width", "Kernel width",
          "Odd; a box to 127, a median 3, 5 or 7 (0 = from sigma, or else 3)", 0,
          CUF_MAX_GAUSSIAN_SIZE, 0, GST_CUF_PARAM))
      ->accept = gst_cuf_accept_odd;
  gst_cuf_core_class_add (filter_class, FIELD (height),
      g_param_spec_int ("kernel-height", "Kernel height", "Odd (0 = as the width)", 0,
          CUF_MAX_GAUSSIAN_SIZE, 0, GST_CUF_PARAM))
      ->accept = gst_cuf_accept_odd;
  gst_cuf_core_class_add (filter_class, FIELD (border),
      g_param_spec_enum ("border-mode", "Border mode",
          "What lies outside the picture, as in OpenCV", gst_cuf_border_mode_get_type (),
          CUF_BORDER_REFLECT_101, GST_CUF_PARAM));
  gst_cuf_add_number (klass, FIELD (amount), "amount", "Amount",
      "How much of that difference unsharp adds", 0, 100, 1);
}

static void
gst_cuf_blur_init (GstCufBlur *self)
{
}
