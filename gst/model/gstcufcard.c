/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/model/gstcufcard.h"

#include "gst/input/gstcufnamelist.h"

#define ANY GST_CUF_ANY

void
gst_cuf_card_clear (GstCufCard *self)
{
  gst_clear_structure (&self->properties);
  g_clear_pointer (&self->names, g_bytes_unref);
}

void
gst_cuf_card_prefer (GstCufCard *self, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_auto (GStrv) words = g_strsplit_set (text, " =", -1);
  for (gchar **pair = words; pair[0] && pair[1]; pair += 2)
    gst_structure_set (self->properties, pair[0], G_TYPE_STRING, pair[1], NULL);
}

void
gst_cuf_card_prefer_number (GstCufCard *self, const gchar *name, gdouble value)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  gst_cuf_card_prefer (self, "%s=%s", name, g_ascii_formatd (digits, sizeof digits, "%.9g", value));
}

void
gst_cuf_card_prefer_list (
    GstCufCard *self, const gchar *name, json_t *numbers, gdouble unset, gdouble factor)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize i = 0; i < MAX (json_array_size (numbers), 1); i++) {
    const json_t *number = json_is_array (numbers) ? json_array_get (numbers, i) : numbers;
    const gdouble value = json_is_number (number) ? json_number_value (number) : unset;

    g_string_append_printf (text, "%s%s", i ? "," : "",
        g_ascii_formatd (digits, sizeof digits, "%.9g", value * factor));
  }
  gst_cuf_card_prefer (self, "%s=%s", name, text->str);
}

static void
place_name (GPtrArray *list, guint64 number, const json_t *name)
{
  while (number < GST_CUF_MAX_NAMES && list->len <= number)
    g_ptr_array_add (list, "");
  if (number < list->len && json_is_string (name))
    list->pdata[number] = (gpointer) json_string_value (name);
}

void
gst_cuf_card_set_names (GstCufCard *self, json_t *names)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new ();
  const gchar *key;
  json_t *name;

  for (gsize i = 0; i < json_array_size (names); i++)
    place_name (list, i, json_array_get (names, i));
  json_object_foreach (names, key, name) place_name (list, g_ascii_strtoull (key, NULL, 10), name);
  if (list->len > 0) {
    g_bytes_unref (self->names);
    self->names = gst_cuf_names_new ((const gchar *const *) list->pdata, list->len, TRUE);
  }
}

gboolean
gst_cuf_card_read_queries (
    GstCufCard *self, const GstCufArray *boxes, const GstCufArray *logits, gboolean has_background)
{
  CufDecodeParams *decoding = &self->decoding;

  if (!GST_CUF_ARRAY_IS (boxes, ANY, 4) || !GST_CUF_ARRAY_IS (logits, boxes->dims[1], ANY))
    return FALSE;
  decoding->levels[0] = (CufLevel){ (gint) boxes->dims[1], gst_cuf_array_by_items (boxes, 0),
    gst_cuf_array_by_items (logits, 0), .scale = { (gfloat) self->width, (gfloat) self->height } };
  decoding->box_coding = CUF_BOXES_CENTRE;
  decoding->score_coding = has_background ? CUF_SCORES_SOFTMAX : CUF_SCORES_SIGMOID;
  decoding->has_background = has_background;
  decoding->n_classes = (gint) logits->dims[2] - has_background;
  return decoding->n_classes > 0;
}

gboolean
gst_cuf_card_read_rows (GstCufCard *self, const GstCufArray *rows)
{
  CufDecodeParams *decoding = &self->decoding;

  if (!GST_CUF_ARRAY_IS (rows, ANY, ANY) ||
      rows->dims[2] < 6 + decoding->n_points * decoding->point_fields)
    return FALSE;
  decoding->levels[0] = (CufLevel){ (gint) rows->dims[1], gst_cuf_array_by_items (rows, 0),
    gst_cuf_array_by_items (rows, 4), gst_cuf_array_by_items (rows, 5),
    gst_cuf_array_by_items (rows, 6), .scale = { 1, 1 } };
  decoding->box_coding = CUF_BOXES_CORNERS;
  decoding->score_coding = CUF_SCORES_LABELLED;
  return TRUE;
}

gboolean
gst_cuf_card_read_anchors (GstCufCard *self, const GstCufArray *anchors, gint n_classes)
{
  CufDecodeParams *decoding = &self->decoding;

  if (!GST_CUF_ARRAY_IS (anchors, ANY, ANY) || n_classes < 1 ||
      anchors->dims[1] < 4 + n_classes + decoding->n_points * decoding->point_fields)
    return FALSE;
  decoding->levels[0] = (CufLevel){ (gint) anchors->dims[2], gst_cuf_array_by_fields (anchors, 0),
    gst_cuf_array_by_fields (anchors, 4),
    .points = gst_cuf_array_by_fields (anchors, 4 + n_classes), .scale = { 1, 1 } };
  decoding->box_coding = CUF_BOXES_CENTRE;
  decoding->score_coding = CUF_SCORES_BEST;
  decoding->n_classes = n_classes;
  return TRUE;
}

/* The first output that has one list of numbers for each slot. */
static const GstCufArray *
find_list (const GstCufSession *session)
{
  for (guint i = 0; i < session->outputs->len; i++) {
    const GstCufArray *output = &g_array_index (session->outputs, GstCufArray, i);

    if (GST_CUF_ARRAY_IS (output, ANY) || GST_CUF_ARRAY_IS (output, ANY, 1, 1))
      return output;
  }
  return NULL;
}

static gboolean
find_classes (GstCufCard *self, const GstCufSession *session)
{
  const GstCufArray *scores = find_list (session);
  CufDecodeParams *decoding = &self->decoding;

  if (!scores)
    return FALSE;
  decoding->levels[0] = (CufLevel){ 1, .scores = gst_cuf_array_by_fields (scores, 0) };
  decoding->n_classes = (gint) scores->dims[1];
  decoding->score_coding = self->has_independent_classes || decoding->n_classes == 1
      ? CUF_SCORES_SIGMOID
      : gst_cuf_session_gives_shares (session, scores) ? CUF_SCORES_BEST
                                                       : CUF_SCORES_SOFTMAX;
  return TRUE;
}

static gboolean
is_picture (const GstCufArray *output, gint channels)
{
  return GST_CUF_ARRAY_IS (output, channels, ANY, ANY) ||
      GST_CUF_ARRAY_IS (output, ANY, ANY, channels) ||
      (channels == 1 && GST_CUF_ARRAY_IS (output, ANY, ANY));
}

gboolean
gst_cuf_card_find_outputs (GstCufCard *self, const GstCufSession *session, CufError *error)
{
  static const gchar *const needs[] = {
    [GST_CUF_TASK_DETECT] =
        "task=detect reads slots x boxes x 6, or slots x (4 + classes) x anchors with class-names",
    [GST_CUF_TASK_CLASSIFY] = "task=classify reads slots x classes",
    [GST_CUF_TASK_EMBED] = "task=embed reads slots x numbers",
    [GST_CUF_TASK_MASK] = "task=mask reads a picture of one channel",
    [GST_CUF_TASK_IMAGE] = "task=image reads a picture of one or three channels",
  };
  gboolean found;

  self->decoding.n_levels = 1;
  self->output = self->task == GST_CUF_TASK_EMBED ? find_list (session)
                                                  : gst_cuf_session_first_output (session);
  if (self->task == GST_CUF_TASK_DETECT)
    found = self->kind->find_boxes (self, session);
  else if (self->task == GST_CUF_TASK_CLASSIFY)
    found = find_classes (self, session);
  else if (self->task == GST_CUF_TASK_EMBED)
    found = self->output != NULL;
  else
    found = is_picture (self->output, 1) ||
        (self->task == GST_CUF_TASK_IMAGE && is_picture (self->output, 3));

  g_autofree gchar *outputs = gst_cuf_arrays_describe (session->outputs);
  return found ||
      cuf_invalid (error,
          "for %d slots it gives %.200s, but %s; run any other model through cudatensorsplit",
          session->shape.dims[0], outputs, needs[self->task]);
}
