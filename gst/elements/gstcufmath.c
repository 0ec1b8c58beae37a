/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudamath: arithmetic between each sample and a constant. */
#include <math.h>

#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/gstcufnumbers.h"
#include "kernels/math/math.h"

typedef struct {
  GstCufText *value;
  gint operation, bit_depth;
} Settings;

enum {
  MAX_CURVE_POINTS = 4096
};

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufMath, gst_cuf_math, GST_CUF, MATH, GstCufFilter)

struct _GstCufMath {
  GstCufFilter parent;
};

G_DEFINE_TYPE (GstCufMath, gst_cuf_math, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudamath, "cudamath", GST_RANK_NONE, gst_cuf_math_get_type ());

static GST_CUF_DEFINE_ENUM (operation_get_type, "GstCufMathOperation",
    { CUF_MATH_ADD, "v + value", "add" }, { CUF_MATH_SUBTRACT, "v - value", "subtract" },
    { CUF_MATH_SUBTRACT_FROM, "value - v", "subtract-from" },
    { CUF_MATH_MULTIPLY, "v * value", "multiply" }, { CUF_MATH_DIVIDE, "v / value", "divide" },
    { CUF_MATH_ABSDIFF, "|v - value|", "absdiff" },
    { CUF_MATH_MIN, "The lesser of v and value", "min" },
    { CUF_MATH_MAX, "The greater of v and value", "max" }, { CUF_MATH_AND, "v & value", "and" },
    { CUF_MATH_OR, "v | value", "or" }, { CUF_MATH_XOR, "v ^ value", "xor" },
    { CUF_MATH_NOT, "M - v, where M is white", "not" },
    { CUF_MATH_SHIFT_LEFT, "v << value", "shift-left" },
    { CUF_MATH_SHIFT_RIGHT, "v >> value", "shift-right" },
    { CUF_MATH_POWER, "M * (v / M)^value", "power" },
    { CUF_MATH_LOG, "M * ln(1 + v) / ln(1 + M)", "log" },
    { CUF_MATH_EXP, "The inverse of log", "exp" },
    { CUF_MATH_CURVE, "Straight lines between evenly spaced outputs", "curve" },
    { CUF_MATH_NORMALIZE, "Stretch each frame's range to black and white", "normalize" });

static GBytes *
parse_value (const gchar *text, CufError *error)
{
  return gst_cuf_parse_list (text, MAX_CURVE_POINTS, error);
}

static CufMathParams
params_of (const Settings *settings)
{
  const gdouble *values = gst_cuf_text_get (settings->value);

  return (CufMathParams){ settings->operation, values,
    values ? (gint) (g_bytes_get_size (settings->value->parsed) / sizeof *values) : 0,
    settings->bit_depth };
}

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const CufMathParams params = params_of (settings);
  const GstCufFields fields = FIELD (operation) | FIELD (value);
  const gboolean is_shift =
      params.operation == CUF_MATH_SHIFT_LEFT || params.operation == CUF_MATH_SHIFT_RIGHT;

  if (params.operation == CUF_MATH_CURVE)
    return params.n_values != 1 ||
        gst_cuf_complain (complaint, fields, "the value of a curve needs at least 2 numbers");
  for (gint i = 0; is_shift && i < params.n_values; i++) {
    if (params.values[i] < 0 || params.values[i] != rint (params.values[i]))
      return gst_cuf_complain (
          complaint, fields, "the value of a shift needs whole numbers from 0 up");
  }
  if (!in || params.n_values <= 1 || !cuf_math_takes_values (params.operation))
    return TRUE;

  const CufFormat *format = in->picture.format;
  const gboolean has_fourth = format->has_alpha || format->grids[0].channels == 4;
  if (format->family != CUF_FAMILY_GRAY &&
      (params.n_values == 3 || (params.n_values == 4 && has_fourth)))
    return TRUE;
  return gst_cuf_complain (complaint, fields, "value: %s takes %s, not %d%s", format->name,
      format->family == CUF_FAMILY_GRAY ? "1 number"
          : has_fourth                  ? "1, 3 or 4 numbers"
                                        : "1 or 3 numbers",
      params.n_values,
      strchr (((const Settings *) settings)->value->text, ',')
          ? " (a decimal comma splits a number in two)"
          : "");
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const CufMathParams params = params_of (settings);
  const gboolean takes_values = cuf_math_takes_values (params.operation);

  plan->idle = takes_values && params.n_values == 0;
  if (plan->idle && params.operation != CUF_MATH_ADD)
    gst_cuf_notice (&plan->notices, "this operation has no effect without a value");
  if (!takes_values && params.n_values > 0)
    gst_cuf_notice (&plan->notices, "value has no effect with this operation");
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->changes_colors = !plan->idle;
  return cuf_math_plan (op, &params, &in->picture, error);
}

static void
gst_cuf_math_class_init (GstCufMathClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA math",
      "Filter/Effect/Video/Hardware", "Adds, multiplies, inverts, stretches or applies a curve",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_math_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->shape = shape;
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (operation),
      g_param_spec_enum ("operation", "Operation", "What becomes of each code v",
          operation_get_type (), CUF_MATH_ADD, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (value),
      g_param_spec_string ("value", "Value",
          "One number, or one for each component, or a curve's outputs", NULL, GST_CUF_PARAM_TEXT))
      ->parse = parse_value;
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_math_init (GstCufMath *self)
{
}
