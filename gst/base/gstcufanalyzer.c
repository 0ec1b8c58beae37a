/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufanalyzer.h"

#include "gst/meta/gstcufcustommeta.h"
#include "gst/meta/gstcufexamination.h"

typedef struct {
  GBytes *names;      /* of its regions; borrowed from the element */
  guint quiet_frames; /* since there were too many regions */
} GstCufAnalyzerPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCufAnalyzer, gst_cuf_analyzer, GST_TYPE_CUF_FILTER)

#define POST_MESSAGES GST_CUF_FIELD (GstCufAnalyzerSettings, post_messages)

/* gst-launch cannot print a GValueArray, so this is how its users see the numbers. */
static void
log_table (GstCufAnalyzer *self, guint total, const GstCufColumn *columns, GArray *rows)
{
  const gsize row_size = g_array_get_element_size (rows);

  GST_CAT_DEBUG_OBJECT (gst_cuf_results_debug, self, "found %u of %u", rows->len, total);
  for (gsize row = 0; row < rows->len; row++) {
    g_autoptr (GString) line = g_string_new (NULL);
    gchar number[G_ASCII_DTOSTR_BUF_SIZE];

    for (const GstCufColumn *column = columns; column->name; column++) {
      gconstpointer member = rows->data + row * row_size + column->offset;

      g_string_append_printf (line, "%s%s %s", line->len ? ", " : "", column->name,
          g_ascii_dtostr (number, sizeof number,
              column->type == G_TYPE_INT ? *(const gint *) member : *(const gdouble *) member));
    }
    GST_CAT_DEBUG_OBJECT (gst_cuf_results_debug, self, "%s", line->str);
  }
}

void
gst_cuf_results_set_table (
    GstCufResults *results, guint total, const GstCufColumn *columns, GArray *rows)
{
  const gsize row_size = g_array_get_element_size (rows);

  if (results->analyzer &&
      gst_debug_category_get_threshold (gst_cuf_results_debug) >= GST_LEVEL_DEBUG)
    log_table (results->analyzer, total, columns, rows);
  results->total = total;
  gst_structure_set (results->structure, "total", G_TYPE_UINT, total, NULL);
  for (const GstCufColumn *column = columns; column->name; column++) {
    GValue *cells = gst_cuf_structure_add_list (results->structure, column->name, rows->len);
    GValue cell = G_VALUE_INIT;

    g_value_init (&cell, column->type);
    for (gsize row = 0; row < rows->len; row++) {
      gconstpointer member = rows->data + row * row_size + column->offset;

      cells[row] = cell;
      if (column->type == G_TYPE_INT)
        g_value_set_int (&cells[row], *(const gint *) member);
      else
        g_value_set_double (&cells[row], *(const gdouble *) member);
    }
  }
}

void
gst_cuf_analyzer_post (GstCufAnalyzer *self, GstStructure *structure)
{
  if (gst_cuf_settings_get_int (gst_cuf_filter_get_settings (self), POST_MESSAGES))
    gst_element_post_message (
        GST_ELEMENT (self), gst_message_new_element (GST_OBJECT (self), structure));
  else
    gst_structure_free (structure);
}

static void
add_regions (GstCufAnalyzer *self, GstBuffer *buffer, const GstCufResults *results)
{
  GstCufAnalyzerPrivate *priv = gst_cuf_analyzer_get_instance_private (self);
  const GstVideoInfo *info = gst_cuf_filter_get_output_info (GST_CUF_FILTER (self));
  const GArray *regions = results->regions;
  const guint count = MIN (regions->len, GST_CUF_MAX_REGIONS);
  GstCufExamination examination = { self,
    results->total > count ? "more was found in it than a frame gets regions for" : NULL,
    priv->names };
  CufError fault = { 0 };

  if (regions->len > GST_CUF_MAX_REGIONS)
    cuf_error_set (&fault, CUF_ERROR_INVALID,
        "only the first %d results of a frame become regions; the message and the meta have all",
        GST_CUF_MAX_REGIONS);
  gst_cuf_warn_once (self, &priv->quiet_frames, &fault);
  gst_cuf_examination_set_frame (&examination, buffer, info->width, info->height, NULL);
  gst_cuf_examination_add (&examination, buffer, (const GstCufNewRegion *) regions->data, count);
}

static gboolean
finish_frame (
    GstCufFilter *filter, gconstpointer settings, CufOp *op, GstBuffer *output, CufError *error)
{
  GstCufAnalyzer *self = GST_CUF_ANALYZER (filter);
  const GstCufAnalyzerClass *klass = GST_CUF_ANALYZER_GET_CLASS (self);
  const GstClockTime time = gst_cuf_filter_running_time (filter, output);
  g_autoptr (GstStructure) structure =
      gst_structure_new (klass->results_name, "running-time", G_TYPE_UINT64, time, NULL);
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCufNewRegion));
  GstCufResults results = { self, time, structure, regions, .is_news = TRUE };

  if (!klass->read (self, settings, op, &results, error))
    return FALSE;
  if (klass->region_name)
    add_regions (self, output, &results);
  gst_cuf_custom_meta_replace (output, klass->meta_name, structure);
  if (results.is_news)
    gst_cuf_analyzer_post (self, g_steal_pointer (&structure));
  return TRUE;
}

void
gst_cuf_analyzer_class_set_names (
    GstCufAnalyzerClass *klass, const gchar *results_name, const gchar *meta_name)
{
  klass->results_name = results_name;
  klass->meta_name = meta_name;
  gst_cuf_custom_meta_register (meta_name);
}

static void
constructed (GObject *object)
{
  GstCufAnalyzerPrivate *priv = gst_cuf_analyzer_get_instance_private (GST_CUF_ANALYZER (object));
  const gchar *name = GST_CUF_ANALYZER_GET_CLASS (object)->region_name;
  g_autoptr (GBytes) names = name ? gst_cuf_names_new_single (name) : NULL;

  priv->names = names;
  if (names)
    gst_cuf_detector_set_names (GST_ELEMENT (object), names);
  G_OBJECT_CLASS (gst_cuf_analyzer_parent_class)->constructed (object);
}

static void
gst_cuf_analyzer_class_init (GstCufAnalyzerClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = constructed;
  filter_class->finish_frame = finish_frame;
  gst_cuf_core_class_add (filter_class, POST_MESSAGES,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post the results as element messages too, besides the frame's meta", TRUE,
          GST_CUF_PARAM));
  gst_type_mark_as_plugin_api (GST_TYPE_CUF_ANALYZER, 0);
}

static void
gst_cuf_analyzer_init (GstCufAnalyzer *self)
{
}
