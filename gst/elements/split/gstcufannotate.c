/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufannotate.h"

#include "common/driver.h"
#include "gst/tensor/gstcufstreams.h"

/* An element has one while it emits `annotate`. The object lock guards it, since a handler may use
 * the actions from any thread. */
typedef struct {
  const GstCufTensorContents *contents;
  GstCufFindings *findings;
} Emission;

static G_DEFINE_QUARK (GstCufEmission, emission);
static guint annotate_signal, collect_signal;

static const Emission *
emission_of (GstElement *element)
{
  return g_object_get_qdata (G_OBJECT (element), emission_quark ());
}

static void
set_emission (GstElement *element, Emission *emission)
{
  GST_CUF_LOCK_SCOPE (GST_OBJECT_GET_LOCK (element));

  g_object_set_qdata (G_OBJECT (element), emission_quark (), emission);
}

/* The class's own handler comes last, and only the first handler is called. */
static GBytes *
annotate_nothing (GstElement *element, GstSample *sample)
{
  GST_CUF_LOCK_SCOPE (GST_OBJECT_GET_LOCK (element));
  const Emission *emission = emission_of (element);

  if (emission)
    emission->findings->fault = "it has no callback, or handler of annotate";
  return NULL;
}

static gboolean
is_attribute_text (const gchar *text)
{
  return text && strlen (text) <= GST_CUF_MAX_ATTRIBUTE_BYTES && g_utf8_validate (text, -1, NULL);
}

static gboolean
set_attribute (GstElement *element, guint slot, const gchar *name, const gchar *text, gdouble score)
{
  GST_CUF_LOCK_SCOPE (GST_OBJECT_GET_LOCK (element));
  const Emission *emission = emission_of (element);

  if (!emission || slot >= emission->contents->slots->len || !is_attribute_text (name) ||
      !is_attribute_text (text))
    return FALSE;
  gst_cuf_findings_add_note (emission->findings, emission->contents, slot,
      (GstCufSlotNote){ .attribute = { .name = g_strdup (name), g_strdup (text), score } });
  return TRUE;
}

static gboolean
add_frame_rows (GstElement *element, GBytes *rows)
{
  GST_CUF_LOCK_SCOPE (GST_OBJECT_GET_LOCK (element));
  const Emission *emission = emission_of (element);

  if (!emission || !rows)
    return FALSE;
  emission->findings->frame_rows =
      g_slist_append (emission->findings->frame_rows, g_bytes_ref (rows));
  return TRUE;
}

static gboolean
defer_rows (GstElement *element)
{
  GST_CUF_LOCK_SCOPE (GST_OBJECT_GET_LOCK (element));
  const Emission *emission = emission_of (element);

  if (emission)
    emission->findings->awaits_rows = TRUE;
  return emission != NULL;
}

void
gst_cuf_annotate (GstPad *sinkpad, GstBuffer *tensor, const GstCufTensorContents *contents,
    GBytes *names, GstCufFindings *findings)
{
  GstElement *element = GST_PAD_PARENT (sinkpad);
  g_autoptr (GstSample) sample = gst_cuf_stream_sample_new (sinkpad, gst_buffer_ref (tensor));

  *findings = (GstCufFindings){ TRUE, .author = "annotate", names ? g_bytes_ref (names) : NULL,
    names ? g_bytes_ref (names) : NULL };
  set_emission (element, &(Emission){ contents, findings });
  g_signal_emit (element, annotate_signal, 0, sample, &findings->rows);
  set_emission (element, NULL);
}

void
gst_cuf_annotate_collect (GstElement *element, GstCufFindings *findings)
{
  /* The handler may wait for the GPU while the next `annotate` captures a graph. */
  cuf_driver_ignore_captures_for_good ();
  g_signal_emit (element, collect_signal, 0, &findings->late_rows);
  if (!findings->late_rows)
    findings->fault = "collect-rows gave nothing for it";
}

void
gst_cuf_annotate_install_signals (GstElementClass *klass)
{
  annotate_signal = g_signal_new_class_handler ("annotate", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST, G_CALLBACK (annotate_nothing), g_signal_accumulator_first_wins, NULL, NULL,
      G_TYPE_BYTES, 1, GST_TYPE_SAMPLE);
  collect_signal = g_signal_new ("collect-rows", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
      g_signal_accumulator_first_wins, NULL, NULL, G_TYPE_BYTES, 0);
  g_signal_new_class_handler ("defer-rows", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (defer_rows), NULL, NULL, NULL,
      G_TYPE_BOOLEAN, 0);
  g_signal_new_class_handler ("set-attribute", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (set_attribute), NULL, NULL, NULL,
      G_TYPE_BOOLEAN, 4, G_TYPE_UINT, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_DOUBLE);
  g_signal_new_class_handler ("add-frame-rows", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (add_frame_rows), NULL, NULL, NULL,
      G_TYPE_BOOLEAN, 1, G_TYPE_BYTES);
}
