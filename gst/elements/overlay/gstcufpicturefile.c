/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/overlay/gstcufpicturefile.h"

#include <gst/base/base.h>

#include "gst/caps/gstcufport.h"
#include "gst/input/gstcuffile.h"

#define PATIENCE (20 * GST_SECOND)

enum {
  HEAD_BYTES = 4096
};

static GBytes *
read_head (FILE *file, guint64 size, CufError *error)
{
  guint8 head[HEAD_BYTES];
  const gsize count = fread (head, 1, sizeof head, file);

  return count > 0 || cuf_invalid (error, "it is empty") ? g_bytes_new (head, count) : NULL;
}

/* decodebin's own choice loses a JPEG's orientation, and misreads a PNG of 16 bits or with a
 * transparent colour. So these come first, where they are installed. */
static const gchar *
choose_decoder (GBytes *head)
{
  static const gchar *const better[][2] = { { "jpegparse", "jpegparse ! jpegdec" },
    { "gdkpixbufdec", "typefind ! gdkpixbufdec" } };
  g_autoptr (GstCaps) type = gst_type_find_helper_for_data (
      NULL, g_bytes_get_data (head, NULL), g_bytes_get_size (head), NULL);

  for (gsize i = 0; type && i < G_N_ELEMENTS (better); i++) {
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (better[i][0]);

    if (factory && gst_element_factory_can_sink_any_caps (factory, type))
      return better[i][1];
  }
  return "decodebin force-sw-decoders=true";
}

/* Takes the sample. */
static GstSample *
with_direction (GstSample *sample, GstElement *sink)
{
  g_autoptr (GstSample) plain = sample;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;

  for (guint i = 0; i <= GST_TAG_SCOPE_GLOBAL; i++) {
    g_autoptr (GstEvent) event =
        gst_pad_get_sticky_event (GST_BASE_SINK_PAD (sink), GST_EVENT_TAG, i);
    GstTagList *tags;

    if (event) {
      gst_event_parse_tag (event, &tags);
      gst_video_orientation_from_tag (tags, &direction);
    }
  }
  return gst_sample_new (gst_sample_get_buffer (plain), gst_sample_get_caps (plain), NULL,
      gst_structure_new ("picture", "direction", G_TYPE_INT, direction, NULL));
}

static GstSample *
preroll (GstElement *pipeline, CufError *error)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GError) cause = NULL;
  GstSample *sample = NULL;

  gst_element_set_state (pipeline, GST_STATE_PAUSED);

  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), PATIENCE, GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR);
  if (end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, &cause, NULL);
  else
    g_object_get (sink, "last-sample", &sample, NULL);
  if (!sample)
    cuf_error_set (error, CUF_ERROR_INVALID,
        "it is damaged, or no picture that GStreamer has a decoder for (%s)",
        cause ? cause->message : "nothing was decoded");
  return sample ? with_direction (sample, sink) : NULL;
}

static GstSample *
decode (const gchar *path, const gchar *decoder, CufError *error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *description =
      g_strdup_printf ("filesrc name=source ! %s ! video/x-raw ! fakesink name=sink", decoder);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);

  if (!pipeline) {
    cuf_error_set (error, CUF_ERROR_INVALID, "%s", cause->message);
    return NULL;
  }
  gst_child_proxy_set (
      GST_CHILD_PROXY (gst_object_ref_sink (pipeline)), "source::location", path, NULL);

  GstSample *sample = preroll (pipeline, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), TRUE);
  return sample;
}

GBytes *
gst_cuf_parse_picture_file (const gchar *path, CufError *error)
{
  g_autoptr (GBytes) head = gst_cuf_read_file (path, read_head, error);
  CufError cause = { 0 };

  if (!head)
    return NULL;

  g_autoptr (GstSample) sample = decode (path, choose_decoder (head), &cause);
  if (sample && gst_cuf_port_set_caps (&(GstCufPort){ 0 }, gst_sample_get_caps (sample)))
    return g_bytes_new_with_free_func (
        sample, sizeof (GstMiniObject), (GDestroyNotify) gst_sample_unref, gst_sample_ref (sample));
  cuf_error_set (&cause, CUF_ERROR_INVALID,
      "it is larger than %d pixels a side, or in a rare format; save it as a PNG", CUF_MAX_SIZE);
  (void) cuf_reword (error, cause, "%s: %s", path, cause.message);
  return NULL;
}
