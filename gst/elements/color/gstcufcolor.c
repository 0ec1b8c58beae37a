/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacolor: balance, white balance, LUTs and false colour, in one pass. */
#include <math.h>

#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/color/gstcufbalance.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/gstcufcube.h"
#include "gst/input/gstcufnumbers.h"
#include "kernels/color/color.h"

#define WHITE_TIME GST_SECOND /* in which the white balance goes two thirds of its way */
#define MOST_FACTOR 1e6       /* which keeps all arithmetic within float32 */

typedef struct {
  gdouble brightness, contrast, saturation, hue, gamma;
  GstCufText *gains, *matrix, *lut;
  gint colormap, finds_white, bit_depth;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufColor, gst_cuf_color, GST_CUF, COLOR, GstCufFilter)

struct _GstCufColor {
  GstCufFilter parent;
  gboolean knows_white;
};

G_DEFINE_TYPE_WITH_CODE (GstCufColor, gst_cuf_color, GST_TYPE_CUF_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_COLOR_BALANCE, gst_cuf_balance_init))
GST_ELEMENT_REGISTER_DEFINE (cudacolor, "cudacolor", GST_RANK_NONE, gst_cuf_color_get_type ());

static GST_CUF_DEFINE_ENUM (colormap_get_type, "GstCufColormap",
    { CUF_COLORMAP_NONE, "The picture's own colours", "none" },
    { CUF_COLORMAP_INFERNO, "From black through red to pale yellow", "inferno" },
    { CUF_COLORMAP_TURBO, "From blue through green to red", "turbo" },
    { CUF_COLORMAP_VIRIDIS, "From purple through green to yellow", "viridis" });
static GST_CUF_DEFINE_ENUM (white_balance_get_type, "GstCufWhiteBalance",
    { FALSE, "By gains alone", "manual" }, { TRUE, "Follow the light", "auto" });

/* What grey becomes in false colour. */
static const GstCufFormats *false_color_formats;

static GBytes *
parse_factors (const gchar *text, const gint *counts, CufError *error)
{
  GstCufNumbers numbers;
  gboolean is_good = gst_cuf_numbers_parse (text, counts, &numbers, error);

  for (gint i = 0; is_good && i < numbers.count; i++)
    is_good = fabs (numbers.values[i]) <= MOST_FACTOR ||
        cuf_invalid (error, "%g is beyond a million", numbers.values[i]);
  return is_good ? g_bytes_new (&numbers, sizeof numbers) : NULL;
}

static GBytes *
parse_gains (const gchar *text, CufError *error)
{
  return parse_factors (text, (const gint[]){ 3, 0 }, error);
}

static GBytes *
parse_matrix (const gchar *text, CufError *error)
{
  return parse_factors (text, (const gint[]){ 9, 12, 0 }, error);
}

static GBytes *
parse_lut (const gchar *path, CufError *error)
{
  return gst_cuf_read_file (path, gst_cuf_cube_read, error);
}

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  if (((const Settings *) settings)->colormap == CUF_COLORMAP_NONE)
    return TRUE;
  shape->format_rule = GST_CUF_FORMAT_CONVERT;
  shape->color.mode = CUF_COLOR_NONE;
  if (in && in->picture.format->family == CUF_FAMILY_GRAY)
    shape->formats = false_color_formats;
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const GstCufNumbers *gains = gst_cuf_text_get (settings->gains),
                      *matrix = gst_cuf_text_get (settings->matrix);
  CufGradeParams params = { settings->finds_white, { 1, 1, 1 }, { { 1 }, { 0, 1 }, { 0, 0, 1 } },
    settings->brightness, settings->contrast, settings->saturation, settings->hue, settings->gamma,
    gst_cuf_text_get (settings->lut), settings->colormap, settings->bit_depth, in->interlaced };

  if (gains)
    memcpy (params.gains, gains->values, sizeof params.gains);
  for (gint i = 0; matrix && i < matrix->count; i++)
    params.matrix[i / (matrix->count / 3)][i % (matrix->count / 3)] = matrix->values[i];
  GST_CUF_COLOR (filter)->knows_white &= params.finds_white;
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->idle = !params.finds_white && !gains && !matrix && params.brightness == 0 &&
      params.contrast == 1 && params.saturation == 1 && params.hue == 0 && params.gamma == 1 &&
      !params.lut && params.colormap == CUF_COLORMAP_NONE;
  plan->changes_colors = !plan->idle;
  return cuf_color_plan (op, &params, &in->picture, &out->picture, error);
}

static gboolean
plan_frame (GstCufFilter *filter, gconstpointer settings, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  GstCufColor *self = GST_CUF_COLOR (filter);

  if (((const Settings *) settings)->finds_white) {
    const gdouble steps = (gdouble) gst_cuf_frame_duration (frame) / WHITE_TIME;

    cuf_color_set_white_rate (op, self->knows_white ? steps / (1 + steps) : 1);
    self->knows_white = TRUE;
  }
  return TRUE;
}

static void
forget (GstCufFilter *filter, CufOp *op)
{
  GST_CUF_COLOR (filter)->knows_white = FALSE;
}

static void
gst_cuf_color_class_init (GstCufColorClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA colour",
      "Filter/Effect/Video/Hardware", "Balances and grades colours, by hand, by itself or by a LUT",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  false_color_formats = GST_CUF_FORMATS (
      "RGBx", "BGRx", "RGBA", "BGRA", "RGB", "BGR", "I420", "NV12", "YUY2", "UYVY", "Y444");
  filter_class->core.op_class = &cuf_color_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->shape = shape;
  filter_class->plan = plan;
  filter_class->plan_frame = plan_frame;
  filter_class->forget = forget;

  gst_cuf_add_number (klass, FIELD (brightness), "brightness", "Brightness",
      "Added to luma, as in videobalance", -1, 1, 0);
  gst_cuf_add_number (
      klass, FIELD (contrast), "contrast", "Contrast", "The factor of luma above black", 0, 2, 1);
  gst_cuf_add_number (
      klass, FIELD (saturation), "saturation", "Saturation", "The factor of chroma", 0, 2, 1);
  gst_cuf_add_number (
      klass, FIELD (hue), "hue", "Hue", "The turn of chroma, in half turns", -1, 1, 0);
  gst_cuf_add_number (
      klass, FIELD (gamma), "gamma", "Gamma", "Above 1 brightens the middle tones", 0.1, 10, 1);
  gst_cuf_add_text (
      klass, FIELD (gains), "gains", "Gains", "The factors of red, green and blue", parse_gains);
  gst_cuf_add_text (klass, FIELD (matrix), "matrix", "Matrix",
      "3x3 or 3x4, row by row, on RGB from 0 to 1", parse_matrix);
  gst_cuf_add_text (klass, FIELD (lut), "lut-file", "LUT file", "A .cube file", parse_lut);
  gst_cuf_core_class_add (klass, FIELD (colormap),
      g_param_spec_enum ("colormap", "Colour map", "False colours for the luma",
          colormap_get_type (), CUF_COLORMAP_NONE, GST_CUF_PARAM));
  gst_cuf_core_class_add (klass, FIELD (finds_white),
      g_param_spec_enum ("white-balance", "White balance", "How a cast is taken out",
          white_balance_get_type (), FALSE, GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_color_init (GstCufColor *self)
{
}
