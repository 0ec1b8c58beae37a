/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudamorphology: dilation, erosion and what is made of them, with OpenCV's results. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/morphology/morphology.h"

#define FIELD(name) GST_CUF_FIELD (CufMorphologyParams, name)

G_DECLARE_FINAL_TYPE (GstCufMorphology, gst_cuf_morphology, GST_CUF, MORPHOLOGY, GstCufFilter)

struct _GstCufMorphology {
  GstCufFilter parent;
};

G_DEFINE_TYPE (GstCufMorphology, gst_cuf_morphology, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudamorphology, "cudamorphology", GST_RANK_NONE, gst_cuf_morphology_get_type ());

static GST_CUF_DEFINE_ENUM (operation_get_type, "GstCufMorphologyOperation",
    { CUF_MORPH_DILATE, "The greatest within the shape", "dilate" },
    { CUF_MORPH_ERODE, "The least within the shape", "erode" },
    { CUF_MORPH_OPEN, "Erode, then dilate", "open" },
    { CUF_MORPH_CLOSE, "Dilate, then erode", "close" },
    { CUF_MORPH_GRADIENT, "The dilation less the erosion", "gradient" },
    { CUF_MORPH_TOPHAT, "The picture less its opening", "tophat" },
    { CUF_MORPH_BLACKHAT, "The closing less the picture", "blackhat" });

static GST_CUF_DEFINE_ENUM (shape_get_type, "GstCufMorphologyShape",
    { CUF_MORPH_RECT, "A rectangle", "rect" }, { CUF_MORPH_ELLIPSE, "An ellipse", "ellipse" },
    { CUF_MORPH_CROSS, "The middle row and column", "cross" });

static gboolean
has_one_row (const CufMorphologyParams *params)
{
  return (params->height > 0 ? params->height : params->width) == 1;
}

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  if (has_one_row (settings))
    shape->interlacing.fields = GST_CUF_FIELDS_KEEP;
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const CufMorphologyParams *params = settings;

  plan->idle = has_one_row (params) && params->width == 1 && params->operation < CUF_MORPH_GRADIENT;
  if (params->shape == CUF_MORPH_ELLIPSE && params->height == 1 && params->width > 1)
    gst_cuf_notice (&plan->notices,
        "kernel-width has no effect on an ellipse of one row, as in OpenCV; use shape rect");
  plan->changes_colors = !plan->idle;
  return cuf_morphology_plan (op, params, &in->picture, error);
}

static void
gst_cuf_morphology_class_init (GstCufMorphologyClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA morphology",
      "Filter/Effect/Video/Hardware",
      "Dilates, erodes, opens and closes, sample for sample as OpenCV does", GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_morphology_class;
  filter_class->core.schema.size = sizeof (CufMorphologyParams);
  filter_class->shape = shape;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (operation),
      g_param_spec_enum ("operation", "Operation", "What to do", operation_get_type (),
          CUF_MORPH_DILATE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (shape),
      g_param_spec_enum ("shape", "Shape", "The kernel's shape", shape_get_type (), CUF_MORPH_RECT,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (width),
      g_param_spec_int (
          "kernel-width", "Kernel width", "Odd", 1, CUF_MAX_MORPHOLOGY_SIZE, 3, GST_CUF_PARAM))
      ->accept = gst_cuf_accept_odd;
  gst_cuf_core_class_add (filter_class, FIELD (height),
      g_param_spec_int ("kernel-height", "Kernel height", "Odd (0 = as the width)", 0,
          CUF_MAX_MORPHOLOGY_SIZE, 0, GST_CUF_PARAM))
      ->accept = gst_cuf_accept_odd;
  gst_cuf_core_class_add (filter_class, FIELD (iterations),
      g_param_spec_int ("iterations", "Iterations",
          "How often each dilation and erosion is applied", 1, CUF_MAX_MORPHOLOGY_ITERATIONS, 1,
          GST_CUF_PARAM));
}

static void
gst_cuf_morphology_init (GstCufMorphology *self)
{
}
