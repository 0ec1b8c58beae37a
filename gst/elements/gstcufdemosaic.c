/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudademosaic: from a sensor's Bayer mosaic to RGB. */
#include "gst/base/gstcuffilter.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/gstcufnumbers.h"
#include "kernels/demosaic/demosaic.h"

typedef struct {
  GstCufText *gains;
  gdouble gamma;
  gint method, black_level;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufDemosaic, gst_cuf_demosaic, GST_CUF, DEMOSAIC, GstCufFilter)

struct _GstCufDemosaic {
  GstCufFilter parent;
};

G_DEFINE_TYPE (GstCufDemosaic, gst_cuf_demosaic, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudademosaic, "cudademosaic", GST_RANK_NONE, gst_cuf_demosaic_get_type ());

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufDemosaicMethod",
    { CUF_DEMOSAIC_MALVAR, "Malvar, He and Cutler's 5x5 filters", "malvar" },
    { CUF_DEMOSAIC_BILINEAR, "The mean of the nearest samples, as in OpenCV", "bilinear" });

static GBytes *
parse_gains (const gchar *text, CufError *error)
{
  GstCufNumbers gains;

  if (!gst_cuf_numbers_parse (text, (const gint[]){ 1, 3, 0 }, &gains, error))
    return NULL;
  for (gint i = 0; i < gains.count; i++) {
    if (gains.values[i] < 0) {
      cuf_error_set (error, CUF_ERROR_INVALID, "number %d is negative", i + 1);
      return NULL;
    }
  }
  return g_bytes_new (&gains, sizeof gains);
}

static gboolean
shape (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;

  return !in || settings->black_level < cuf_bits_max (cuf_picture_bits (&in->picture)) ||
      gst_cuf_complain (complaint, FIELD (black_level), "black-level %d leaves nothing of %d bits",
          settings->black_level, in->picture.format->depth);
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const GstCufNumbers *gains = gst_cuf_text_get (settings->gains);
  CufDemosaicParams params = { settings->method, settings->black_level, .gamma = settings->gamma };

  for (gint i = 0; i < 3; i++)
    params.gains[i] = gains ? gains->values[i % gains->count] : 1;
  plan->changes_colors = TRUE;
  return cuf_demosaic_plan (op, &params, &in->picture, &out->picture, error);
}

static void
gst_cuf_demosaic_class_init (GstCufDemosaicClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA demosaic",
      "Filter/Converter/Video/Hardware", "Makes RGB from a Bayer mosaic of 8 to 16 bits",
      GST_CUF_AUTHOR);
  filter_class->input_formats = gst_cuf_formats_new_bayer ();
  gst_cuf_filter_class_set_formats (filter_class,
      GST_CUF_FORMATS ("RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR", "RGB", "BGR",
          "RGBA64_LE"));
  filter_class->core.op_class = &cuf_demosaic_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->format_rule = GST_CUF_FORMAT_DEMOSAIC;
  filter_class->shape = shape;
  filter_class->field_rule = GST_CUF_FIELDS_IGNORE;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "How the missing colours are found",
          method_get_type (), CUF_DEMOSAIC_MALVAR, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (black_level),
      g_param_spec_int ("black-level", "Black level", "The input's code for black", 0,
          G_MAXUINT16 - 1, 0, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (gains),
      g_param_spec_string ("gains", "Gains", "The factors of red, green and blue, or one for all",
          "1 1 1", GST_CUF_PARAM_TEXT))
      ->parse = parse_gains;
  gst_cuf_core_class_add (filter_class, FIELD (gamma),
      g_param_spec_double ("gamma", "Gamma",
          "Each share of white is raised to 1 / gamma; 2.2 suits a screen", 0.01, 10, 1,
          GST_CUF_PARAM));
}

static void
gst_cuf_demosaic_init (GstCufDemosaic *self)
{
}
