/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a pipeline makes of two seeded frames. Nothing here depends on a frame's layout. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include <gst/app/app.h>
#include <math.h>

#include "tests/interface/interface.h"

enum {
  FRAMES = 2,
  PROBES = 6 /* for each component */
};

/* A gradient, blocks and noise, so that there are strong edges, weak ones and clipped samples. */
static guint
picture_at (gint x, gint y, guint component, guint index, Random *random)
{
  const gint shift = (gint) (3 * component + 2 * index);
  const gint block = ((x + shift) / 9 + (y + shift) / 7) % 3;
  const gint level = (311 * x + 523 * y) % 24000 + 24000 * block + random_int (random, -5000, 5000);

  return CLAMP (level, 0, G_MAXUINT16);
}

static GstBuffer *
input_frame (const GstVideoInfo *info, guint index)
{
  GstBuffer *buffer = gst_buffer_new_and_alloc (info->size);
  Random random = { index };
  GstVideoFrame frame;

  gst_buffer_memset (buffer, 0, 0x5a, info->size);
  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_WRITE));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    const guint depth = GST_VIDEO_INFO_COMP_DEPTH (info, c);

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (info, c); x++) {
        const guint16 sample = picture_at (x, y, c, index, &random) >> (16 - depth)
                << info->finfo->shift[c];
        memcpy (sample_address (&frame, c, x, y), &sample, (depth + 7) / 8);
      }
    }
  }
  gst_video_frame_unmap (&frame);
  GST_BUFFER_PTS (buffer) = index * FRAME;
  GST_BUFFER_DURATION (buffer) = FRAME;
  return buffer;
}

/* They overlap, and one reaches beyond any frame. */
static GstBuffer *
with_regions (GstBuffer *buffer, guint index)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, "person", 3 + index, 2, 19, 16);
  gst_buffer_add_video_region_of_interest_meta (buffer, "car", 14, 9 + index, 1000, 1000);
  return buffer;
}

/* The mean of the values, and some of them at seeded places. */
static void
append_probes (GString *text, const gdouble *values, gint count, guint seed, gint n_probes)
{
  Random random = { seed };
  gdouble sum = 0;

  for (gint i = 0; i < count; i++)
    sum += values[i];
  g_string_append_printf (text, " | %ld", lrint (sum / count));
  for (gint i = 0; i < n_probes; i++)
    g_string_append_printf (text, " %ld", lrint (values[random_int (&random, 0, count - 1)]));
}

/* In codes of 8 bits, times 2 to the power of `gain`. */
static void
append_frame (GString *text, GstSample *sample, gint gain)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  g_string_append_printf (text, "%s %dx%d", GST_VIDEO_INFO_NAME (&info), info.width, info.height);
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    const gint width = GST_VIDEO_INFO_COMP_WIDTH (&info, c),
               count = width * GST_VIDEO_INFO_COMP_HEIGHT (&info, c);
    g_autofree gdouble *values = g_new0 (gdouble, count);

    for (gint i = 0; i < count; i++)
      values[i] = ldexp (sample_at (gst_sample_get_buffer (sample), &info, c, i % width, i / width),
          gain + 8 - (gint) (GST_VIDEO_INFO_COMP_DEPTH (&info, c) + info.finfo->shift[c]));
    append_probes (text, values, count, c, PROBES);
  }
}

static gdouble
from_half (guint16 bits)
{
  const gint exponent = bits >> 10 & 31, fraction = bits & 1023;

  return (bits >> 15 ? -1 : 1) * ldexp (fraction + (exponent ? 1024 : 0), MAX (exponent, 1) - 25);
}

/* `code` is how far a float moves for a code of its picture. */
static void
append_tensor (GString *text, GstSample *sample, gdouble code)
{
  const GstStructure *caps = gst_caps_get_structure (gst_sample_get_caps (sample), 0);
  const gchar *type = gst_structure_get_string (caps, "type");
  const gint size = g_str_equal (type, "uint8") ? 1 : g_str_equal (type, "float16") ? 2 : 4;
  const GValue *dims = gst_structure_get_value (caps, "dims");
  g_autofree gpointer data = NULL;
  gsize bytes;

  gst_buffer_extract_dup (gst_sample_get_buffer (sample), 0, G_MAXSIZE, &data, &bytes);
  const gint count = (gint) (bytes / size);
  g_autofree gdouble *values = g_new0 (gdouble, count);
  for (gint i = 0; i < count; i++)
    values[i] = size == 1
        ? (gdouble) ((guint8 *) data)[i]
        : (size == 2 ? from_half (((guint16 *) data)[i]) : ((gfloat *) data)[i]) / code;
  g_string_append (text, type);
  for (guint i = 0; i < gst_value_array_get_size (dims); i++)
    g_string_append_printf (
        text, "%c%d", i ? 'x' : ' ', g_value_get_int (gst_value_array_get_value (dims, i)));
  append_probes (text, values, count, 0, 3 * PROBES);
}

/* The last frame, or the first tensor. */
static void
append_output (GString *text, GstAppSink *sink, const gchar *description)
{
  const gdouble least_std = strstr (description, "std=") ? 0.2 : 1;
  /* Labels are exact, so one apart must be beyond the tolerance. */
  const gboolean are_labels = strstr (description, "output=labels") != NULL;

  for (gint i = 1; i <= FRAMES; i++) {
    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);

    fail_unless (sample);
    if (gst_buffer_get_custom_meta (gst_sample_get_buffer (sample), "CudaTensorMeta")) {
      append_tensor (text, sample, 1 / (255 * least_std));
      return;
    }
    if (i == FRAMES)
      append_frame (text, sample, are_labels ? 10 : 0);
  }
}

static void
append_number (GString *text, const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    g_string_append_printf (text, "%.6f", g_value_get_double (value));
  else
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, g_value_get_uint64 (value));
}

/* Fields go by name, so that a message may gain others. */
static void
append_message (GString *text, const GstStructure *message)
{
  static const gchar *const fields[] = { "running-time", "frames", "unpaired", "dot", "l1", "sse",
    "linf", "psnr" };

  g_string_append_printf (text, " ; %s", gst_structure_get_name (message));
  FOR_EACH (field, fields)
  {
    const GValue *value = gst_structure_get_value (message, *field);
    if (!value)
      continue;

    const GValueArray *array =
        G_VALUE_HOLDS (value, g_value_array_get_type ()) ? g_value_get_boxed (value) : NULL;
    g_string_append_printf (text, " %s=", *field);
    for (guint i = 0; i < (array ? array->n_values : 1); i++)
      append_number (g_string_append (text, i ? "," : ""), array ? &array->values[i] : value);
  }
}

/* Waits for the end. After an error or a warning, the text is that alone. */
static gboolean
append_messages (GString *text, GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE,
        GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    g_autoptr (GError) error = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return TRUE;
    if (gst_structure_get (
            gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, NULL)) {
      g_string_assign (text, error->message);
      return FALSE;
    }
    append_message (text, gst_message_get_structure (message));
  }
}

gchar *
describe_output (const gchar *input_and_description)
{
  g_auto (GStrv) parts = g_strsplit (input_and_description, " ! ", 2);
  g_auto (GStrv) input = g_strsplit (parts[0], " ", 3);
  fail_unless (parts[1] && input[1] && strchr (input[1], 'x'), "bad input: %s", parts[0]);
  g_auto (GStrv) size = g_strsplit (input[1], "x", 2);
  g_autofree gchar *caps = g_strdup_printf (RAW "format=%s,width=%s,height=%s,framerate=25/1%s%s",
      input[0], size[0], size[1], input[2] ? "," : "", input[2] ? input[2] : "");
  const GstVideoInfo info = info_of (caps);
  GstElement *pipeline = parse ("appsrc name=source format=time caps=\"%s\" ! %s ! "
                                "appsink name=sink sync=false wait-on-eos=false",
      caps, parts[1]);
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GString) messages = g_string_new (NULL);
  GString *answer = g_string_new (NULL);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < FRAMES; i++) {
    GstBuffer *frame = input_frame (&info, i);

    gst_app_src_push_buffer (
        GST_APP_SRC (source), strstr (parts[1], "labels=") ? with_regions (frame, i) : frame);
  }
  gst_app_src_end_of_stream (GST_APP_SRC (source));
  if (append_messages (messages, pipeline))
    append_output (answer, GST_APP_SINK (sink), parts[1]);
  pipeline_free (pipeline);
  return g_string_free (g_string_append (answer, messages->str), FALSE);
}
