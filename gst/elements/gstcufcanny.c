/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacanny: Canny's edge detector, with OpenCV's results. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/canny/canny.h"

#define FIELD(name) GST_CUF_FIELD (CufCannyParams, name)

G_DECLARE_FINAL_TYPE (GstCufCanny, gst_cuf_canny, GST_CUF, CANNY, GstCufFilter)

struct _GstCufCanny {
  GstCufFilter parent;
};

G_DEFINE_TYPE (GstCufCanny, gst_cuf_canny, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudacanny, "cudacanny", GST_RANK_NONE, gst_cuf_canny_get_type ());

static GST_CUF_DEFINE_ENUM (gradient_get_type, "GstCufCannyGradient",
    { CUF_GRADIENT_SOBEL, "Sobel", "sobel" }, { CUF_GRADIENT_SCHARR, "Scharr, 3x3", "scharr" });

static GST_CUF_DEFINE_ENUM (norm_get_type, "GstCufCannyNorm", { CUF_NORM_L1, "|dx| + |dy|", "l1" },
    { CUF_NORM_L2, "sqrt(dx^2 + dy^2)", "l2" }, { CUF_NORM_INF, "max(|dx|, |dy|)", "inf" });

static GST_CUF_DEFINE_ENUM (output_get_type, "GstCufCannyOutput",
    { CUF_CANNY_EDGES, "The edge colour on black", "edges" },
    { CUF_CANNY_OVERLAY, "The edge colour on the picture", "overlay" },
    { CUF_CANNY_MASKED, "The picture on the edges, black elsewhere", "masked" });

static gboolean
accept_aperture (gint aperture, CufError *error)
{
  return aperture % 2 == 1 || cuf_invalid (error, "%d is not 3, 5 or 7", aperture);
}

static gboolean
draws_color (const CufCannyParams *params)
{
  return params->output != CUF_CANNY_EDGES || (params->edge_color & 0xffffff) != 0xffffff;
}

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  shape->draws_color = draws_color (settings);
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const CufCannyParams params = *(const CufCannyParams *) settings;
  const CufFormat *format = in->picture.format;

  if (params.gradient == CUF_GRADIENT_SCHARR && params.aperture != 3)
    gst_cuf_notice (&plan->notices, "aperture has no effect with gradient scharr");
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  if (params.output == CUF_CANNY_MASKED && params.edge_color != 0xffffffff)
    gst_cuf_notice (&plan->notices, "edge-color has no effect with output masked");
  if (format != out->picture.format && draws_color (&params))
    gst_cuf_notice (&plan->notices,
        "output and edge-color have no effect, since downstream takes only the GRAY8 mask");
  plan->changes_colors = TRUE;
  return cuf_canny_plan (op, &params, &in->picture, &out->picture, error);
}

static void
gst_cuf_canny_class_init (GstCufCannyClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA Canny",
      "Filter/Effect/Video/Hardware", "Finds edges, pixel for pixel as OpenCV's Canny does",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_canny_class;
  filter_class->core.schema.size = sizeof (CufCannyParams);
  filter_class->format_rule = GST_CUF_FORMAT_KEEP_OR_GRAY8;
  filter_class->shape = shape;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (low_threshold),
      g_param_spec_double ("low-threshold", "Low threshold",
          "The gradient above which a pixel continues an edge", 0, G_MAXINT, 50, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (high_threshold),
      g_param_spec_double ("high-threshold", "High threshold",
          "The gradient above which a pixel starts an edge", 0, G_MAXINT, 150, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (gradient),
      g_param_spec_enum ("gradient", "Gradient", "The gradient filter", gradient_get_type (),
          CUF_GRADIENT_SOBEL, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (aperture),
      g_param_spec_int ("aperture", "Aperture", "The size of the Sobel filter: 3, 5 or 7", 3, 7, 3,
          GST_CUF_PARAM))
      ->accept = accept_aperture;
  gst_cuf_core_class_add (filter_class, FIELD (norm),
      g_param_spec_enum ("norm", "Norm", "How a gradient's strength is measured", norm_get_type (),
          CUF_NORM_L1, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (blur_sigma),
      g_param_spec_double ("blur-sigma", "Blur sigma",
          "The Gaussian blur of the grey picture, in pixels (0 = none)", 0, CUF_MAX_CANNY_SIGMA, 0,
          GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
  gst_cuf_core_class_add (filter_class, FIELD (output),
      g_param_spec_enum (
          "output", "Output", "What to draw", output_get_type (), CUF_CANNY_EDGES, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (edge_color),
      g_param_spec_uint ("edge-color", "Edge colour", "The colour of the edges, as 0xAARRGGBB", 0,
          G_MAXUINT32, 0xffffffff, GST_CUF_PARAM));
}

static void
gst_cuf_canny_init (GstCufCanny *self)
{
}
