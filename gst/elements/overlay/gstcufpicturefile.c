/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/overlay/gstcufpicturefile.h"

#include "gst/caps/gstcufport.h"
#include "gst/input/gstcuffile.h"

#define PATIENCE (20 * GST_SECOND)

/* Only opens it, so that a pipe or a folder is refused as with any other file. */
static GBytes *
check_size (FILE *file, guint64 size, CufError *error)
{
  return size > 0 || cuf_invalid (error, "it is empty") ? g_bytes_new (NULL, 0) : NULL;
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
  return sample;
}

static GstSample *
decode (const gchar *path, CufError *error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      "filesrc name=source ! decodebin force-sw-decoders=true ! video/x-raw ! fakesink name=sink",
      NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);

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
  g_autoptr (GBytes) opened = gst_cuf_read_file (path, check_size, error);
  CufError cause = { 0 };

  if (!opened)
    return NULL;

  g_autoptr (GstSample) sample = decode (path, &cause);
  if (sample && gst_cuf_port_set_caps (&(GstCufPort){ 0 }, gst_sample_get_caps (sample)))
    return g_bytes_new_with_free_func (
        sample, sizeof (GstMiniObject), (GDestroyNotify) gst_sample_unref, gst_sample_ref (sample));
  cuf_error_set (&cause, CUF_ERROR_INVALID,
      "it is larger than %d pixels a side, or in a rare format; save it as a PNG", CUF_MAX_SIZE);
  (void) cuf_reword (error, cause, "%s: %s", path, cause.message);
  return NULL;
}
