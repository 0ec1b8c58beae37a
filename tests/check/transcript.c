/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include "tests/check/transcript.h"

GstBuffer *
flat_frame (GstClockTime time, guint8 value)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (8);

  gst_buffer_memset (buffer, 0, value, -1);
  GST_BUFFER_PTS (buffer) = time;
  return buffer;
}

void
feed (GstElement *pipeline, const gchar *name, const gint (*frames)[2])
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), name);

  for (; (*frames)[1]; frames++) {
    const GstClockTime time =
        (*frames)[0] < 0 ? GST_CLOCK_TIME_NONE : (GstClockTime) (*frames)[0] * GST_MSECOND;

    gst_app_src_push_buffer (GST_APP_SRC (source), flat_frame (time, (*frames)[1]));
  }
  gst_app_src_end_of_stream (GST_APP_SRC (source));
}

const GValue *
first_of (const GstStructure *structure, const gchar *field)
{
  return g_value_array_get_nth (g_value_get_boxed (gst_structure_get_value (structure, field)), 0);
}

gboolean
is_ours (GstMessage *message)
{
  return g_str_equal (GST_MESSAGE_SRC_NAME (message), "c");
}

gchar *
transcript (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  GString *text = g_string_new (NULL);

  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, PATIENCE,
        GST_MESSAGE_ELEMENT | GST_MESSAGE_WARNING | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    guint64 time, frames, unpaired;

    fail_unless (message, "it stalled after \"%s\"", text->str);
    if (GST_MESSAGE_TYPE (message) & (GST_MESSAGE_EOS | GST_MESSAGE_ERROR))
      return g_string_free (g_string_append (text, GST_MESSAGE_TYPE_NAME (message)), FALSE);

    const GstStructure *s = gst_message_get_structure (message);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
      g_string_append (text, is_ours (message) ? "warning " : "");
    else if (gst_structure_has_name (s, "cudacompare") &&
        gst_structure_get_uint64 (s, "running-time", &time))
      g_string_append_printf (text, "%d:%d ",
          GST_CLOCK_TIME_IS_VALID (time) ? (gint) (time / GST_MSECOND) : -1,
          (gint) g_value_get_uint64 (first_of (s, "linf")));
    else if (gst_structure_get (
                 s, "frames", G_TYPE_UINT64, &frames, "unpaired", G_TYPE_UINT64, &unpaired, NULL))
      g_string_append_printf (text, "(%d, %d, %.2f) ", (gint) frames, (gint) unpaired,
          frames ? g_value_get_double (first_of (s, "psnr")) : 0);
  }
}

void
assert_transcript (
    GstElement *pipeline, const gint (*stream)[2], const gint (*reference)[2], const gchar *wanted)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  if (stream)
    feed (pipeline, "stream", stream);
  if (reference)
    feed (pipeline, "reference", reference);
  g_autofree gchar *text = transcript (pipeline);
  fail_unless_equals_string (text, wanted);
  pipeline_free (pipeline);
}

GstElement *
two_inputs (void)
{
  return parse (SOURCE ("stream") " ! c.sink " SOURCE (
      "reference") " ! c.reference cudacompare name=c ! fakesink");
}

void
assert_summary (GstElement *pipeline, const gchar *wanted)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autofree gchar *text = transcript (pipeline);
  fail_unless (g_str_has_suffix (text, wanted), "%s does not end in %s", text, wanted);
  pipeline_free (pipeline);
}

GstPad *
pad_of (GstElement *pipeline, const gchar *element, const gchar *name)
{
  g_autoptr (GstElement) found = gst_bin_get_by_name (GST_BIN (pipeline), element);

  return gst_element_get_static_pad (found, name);
}
