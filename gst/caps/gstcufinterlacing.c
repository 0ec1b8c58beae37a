/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufinterlacing.h"

#define MODE "interlace-mode"

gboolean
gst_cuf_has_interlace_mode (const GstStructure *structure, GstVideoInterlaceMode mode)
{
  return g_strcmp0 (gst_structure_get_string (structure, MODE),
             gst_video_interlace_mode_to_string (mode)) == 0;
}

static gboolean
may_be_progressive (const GstStructure *structure)
{
  const GValue *modes = gst_structure_get_value (structure, MODE);
  g_auto (GValue) progressive = G_VALUE_INIT;

  g_value_set_static_string (g_value_init (&progressive, G_TYPE_STRING), "progressive");
  return !modes || gst_value_intersect (NULL, modes, &progressive);
}

/* Multiplies a fixed rate, and leaves any other open. */
static void
scale_rate (GstStructure *structure, gint numerator, gint denominator)
{
  gint n, d;

  if (!gst_structure_get_fraction (structure, "framerate", &n, &d))
    gst_structure_remove_field (structure, "framerate");
  else if (gst_util_fraction_multiply (n, d, numerator, denominator, &n, &d))
    gst_structure_set (structure, "framerate", GST_TYPE_FRACTION, n, d, NULL);
}

/* Adds the structure with other modes, at each of the rule's rates. */
static void
add (GstCaps **caps, const GstStructure *structure, const gchar *modes, GstCufRateRule rate,
    GstPadDirection direction)
{
  GstStructure *own = gst_structure_copy (structure);
  GValue value = G_VALUE_INIT;

  gst_value_deserialize (
      g_value_init (&value, modes[0] == '{' ? GST_TYPE_LIST : G_TYPE_STRING), modes);
  gst_structure_take_value (own, MODE, &value);
  gst_structure_remove_field (own, "field-order");
  if (rate != GST_CUF_RATE_KEEP) {
    GstStructure *scaled = gst_structure_copy (own);

    scale_rate (scaled, direction == GST_PAD_SINK ? 2 : 1, direction == GST_PAD_SINK ? 1 : 2);
    *caps = gst_caps_merge_structure (*caps, scaled);
  }
  if (rate != GST_CUF_RATE_DOUBLE)
    *caps = gst_caps_merge_structure (*caps, own);
  else
    gst_structure_free (own);
}

static void
keep (GstCaps **caps, const GstStructure *structure)
{
  *caps = gst_caps_merge_structure (*caps, gst_structure_copy (structure));
}

static void
add_outputs (GstCaps **caps, GstCufInterlacing rules, const GstStructure *input, gboolean is_exact)
{
  const gboolean is_progressive = gst_structure_has_field (input, MODE)
      ? gst_cuf_has_interlace_mode (input, GST_VIDEO_INTERLACE_MODE_PROGRESSIVE)
      : is_exact;

  if (rules.fields < GST_CUF_FIELDS_REMOVE ||
      (rules.fields == GST_CUF_FIELDS_REMOVE && is_progressive))
    keep (caps, input);
  else if (rules.fields == GST_CUF_FIELDS_REMOVE && may_be_progressive (input))
    add (caps, input, "progressive", GST_CUF_RATE_KEEP, GST_PAD_SINK);
  if (rules.fields == GST_CUF_FIELDS_REMOVE_ALWAYS ||
      (rules.fields != GST_CUF_FIELDS_IGNORE && !is_progressive))
    add (caps, input, "progressive", rules.rate, GST_PAD_SINK);
}

static void
add_inputs (GstCaps **caps, GstCufInterlacing rules, const GstStructure *output)
{
  const gchar *const any = "{ progressive, interleaved, mixed, alternate }";
  const gboolean removes = rules.fields >= GST_CUF_FIELDS_REMOVE;

  if (!removes &&
      (rules.fields == GST_CUF_FIELDS_IGNORE || !gst_structure_has_field (output, MODE) ||
          !may_be_progressive (output))) {
    keep (caps, output);
  } else if (rules.fields == GST_CUF_FIELDS_REMOVE && may_be_progressive (output)) {
    add (caps, output, "progressive", GST_CUF_RATE_KEEP, GST_PAD_SRC);
    add (caps, output, "{ interleaved, mixed, alternate }", rules.rate, GST_PAD_SRC);
  } else if (may_be_progressive (output)) {
    add (caps, output, any, rules.rate, GST_PAD_SRC);
  }
}

GstCaps *
gst_cuf_interlacing_transform (
    GstCufInterlacing rules, GstPadDirection direction, const GstCaps *caps, gboolean is_exact)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (direction == GST_PAD_SINK)
      add_outputs (&result, rules, gst_caps_get_structure (caps, i), is_exact);
    else
      add_inputs (&result, rules, gst_caps_get_structure (caps, i));
  }
  return result;
}
