/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a pipeline makes of two seeded frames. Nothing here depends on a frame's layout. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include <gst/app/app.h>

#include "tests/interface/interface.h"

enum {
  FRAMES = 2,
  CHECKSUM_DIGITS = 12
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

/* The unused byte of RGBx and its like counts too, as some readers take it for alpha. */
static void
add_samples (GChecksum *checksum, GstBuffer *buffer, const GstVideoInfo *info)
{
  const gboolean whole_pixels = GST_VIDEO_INFO_IS_RGB (info) && info->finfo->n_planes == 1;
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READ));
  for (guint c = 0; c < (whole_pixels ? 1 : GST_VIDEO_INFO_N_COMPONENTS (info)); c++) {
    const guint skipped = whole_pixels ? GST_VIDEO_INFO_COMP_POFFSET (info, c) : 0;
    const gssize size = whole_pixels ? GST_VIDEO_INFO_COMP_PSTRIDE (info, c)
                                     : (gint) (GST_VIDEO_INFO_COMP_DEPTH (info, c) + 7) / 8;

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (info, c); x++)
        g_checksum_update (checksum, sample_address (&frame, c, x, y) - skipped, size);
    }
  }
  gst_video_frame_unmap (&frame);
}

static void
append_tensor (GString *text, GstSample *sample)
{
  GstBuffer *tensor = gst_sample_get_buffer (sample);
  g_autofree gchar *caps = gst_caps_to_string (gst_sample_get_caps (sample));
  GstMapInfo map;

  fail_unless (gst_buffer_map (tensor, &map, GST_MAP_READ));
  g_autofree gchar *checksum = g_compute_checksum_for_data (G_CHECKSUM_SHA256, map.data, map.size);
  g_string_append_printf (text, "%s %.*s", caps, CHECKSUM_DIGITS, checksum);
  gst_buffer_unmap (tensor, &map);
}

/* Or the first tensor. */
static void
append_frames (GString *text, GstAppSink *sink)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  GstVideoInfo info;

  for (gint i = 0; i < FRAMES; i++) {
    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);

    if (sample && gst_buffer_get_custom_meta (gst_sample_get_buffer (sample), "CudaTensorMeta")) {
      append_tensor (text, sample);
      return;
    }
    fail_unless (sample && gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
    add_samples (checksum, gst_sample_get_buffer (sample), &info);
  }
  g_string_append_printf (text, "%s %dx%d %.*s", GST_VIDEO_INFO_NAME (&info), info.width,
      info.height, CHECKSUM_DIGITS, g_checksum_get_string (checksum));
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

  g_string_append_printf (text, "; %s", gst_structure_get_name (message));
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
output_checksum (const gchar *input_and_description)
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
    append_frames (answer, GST_APP_SINK (sink));
  pipeline_free (pipeline);
  return g_string_free (g_string_append (answer, messages->str), FALSE);
}
