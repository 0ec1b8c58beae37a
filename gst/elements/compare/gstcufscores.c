/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GValueArray is deprecated, but it is what `level` posts and what bindings read. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include "gst/elements/compare/gstcufscores.h"

#include <math.h>

/* `values` has a guint64 or a gdouble for each component. */
static void
set_array (
    GstStructure *structure, const gchar *name, GType type, gconstpointer values, guint count)
{
  GValueArray *array = g_value_array_new (count);
  GValue value = G_VALUE_INIT, field = G_VALUE_INIT;

  g_value_init (&value, type);
  for (guint i = 0; i < count; i++) {
    if (type == G_TYPE_DOUBLE)
      g_value_set_double (&value, ((const gdouble *) values)[i]);
    else
      g_value_set_uint64 (&value, ((const guint64 *) values)[i]);
    g_value_array_append (array, &value);
  }
  g_value_take_boxed (g_value_init (&field, G_TYPE_VALUE_ARRAY), array);
  gst_structure_take_value (structure, name, &field);
}

static void
set_psnr (GstStructure *structure, const GstCufScores *scores)
{
  gdouble psnr[CUF_MAX_CHANNELS];

  for (guint c = 0; c < scores->components; c++)
    psnr[c] = scores->squared_error[c] > 0
        ? 10 * log10 (scores->samples[c] / scores->squared_error[c])
        : INFINITY;
  set_array (structure, "psnr", G_TYPE_DOUBLE, psnr, scores->components);
}

GstStructure *
gst_cuf_scores_add (GstCufScores *scores, const CufComparison *comparison,
    const GstVideoFormatInfo *format, const CufPicture *picture, GstClockTime running_time)
{
  static const gchar *const names[CUF_N_SUMS] = { "dot", "l1", "sse", "linf" };
  GstStructure *structure =
      gst_structure_new ("cudacompare", "running-time", G_TYPE_UINT64, running_time, NULL);
  GstCufScores pair = { .components = format->n_components };

  for (gint sum = 0; sum < CUF_N_SUMS; sum++) {
    guint64 values[CUF_MAX_CHANNELS];
    for (guint c = 0; c < pair.components; c++)
      values[c] = comparison->sums[c][sum];
    set_array (structure, names[sum], G_TYPE_UINT64, values, pair.components);
  }

  for (guint c = 0; c < pair.components; c++) {
    const gdouble peak = cuf_bits_white (cuf_picture_bits (picture));

    pair.squared_error[c] = (gdouble) comparison->sums[c][CUF_SUM_SSE] / (peak * peak);
    pair.samples[c] = (gdouble) GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (format, c, picture->width) *
        GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (format, c, picture->height);
    scores->squared_error[c] += pair.squared_error[c];
    scores->samples[c] += pair.samples[c];
  }
  scores->components = MAX (scores->components, pair.components);
  scores->frames++;
  set_psnr (structure, &pair);
  return structure;
}

GstStructure *
gst_cuf_scores_summary (const GstCufScores *scores)
{
  GstStructure *structure = gst_structure_new ("cudacompare-summary", "frames", G_TYPE_UINT64,
      scores->frames, "unpaired", G_TYPE_UINT64, scores->unpaired, NULL);

  set_psnr (structure, scores);
  return structure;
}
