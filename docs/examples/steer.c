/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* steer [SINK]
 *
 * Embeds the filters in an application and steers them while they play: a controller turns the
 * picture, a probe gives each frame its own crop, and the main thread flips it once a second.
 *
 *   cc steer.c -o steer $(pkg-config --cflags --libs gstreamer-controller-1.0) */
#include <gst/controller/controller.h>
#include <gst/gst.h>

/* Runs on the streaming thread. What it sets applies to this very buffer. */
static GstPadProbeReturn
zoom_in (GstPad *pad, GstPadProbeInfo *info, gpointer resize)
{
  const gint margin = (gint) GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info));

  g_object_set (resize, "crop-left", 2 * margin, "crop-right", 2 * margin, "crop-top", margin,
      "crop-bottom", margin, NULL);
  return GST_PAD_PROBE_OK;
}

static void
turn_over_time (GstElement *warp)
{
  g_autoptr (GstControlSource) angle = gst_interpolation_control_source_new ();

  g_object_set (angle, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (angle), 0, 0);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (angle), 3 * GST_SECOND, 90);
  gst_object_add_control_binding (GST_OBJECT (warp),
      gst_direct_control_binding_new_absolute (GST_OBJECT (warp), "angle", angle));
}

/* Returns the message that ended the stream. */
static GstMessage *
flip_until_the_end (GstElement *pipeline, GstElement *mirror)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  GstMessage *message;

  for (gint second = 0; !(message = gst_bus_timed_pop_filtered (
                              bus, GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
       second++)
    gst_util_set_object_arg (G_OBJECT (mirror), "video-direction", second % 2 ? "horiz" : "vert");
  return message;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  g_autofree gchar *description = g_strconcat ("videotestsrc is-live=true num-buffers=90 ! "
                                               "video/x-raw,width=640,height=360,framerate=30/1 ! "
                                               "cudamirror name=mirror ! cudaresize name=resize "
                                               "width=640 height=360 ! cudawarpaffine name=warp ! ",
      argc > 1 ? argv[1] : "cudaresize ! autovideosink", NULL);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  g_autoptr (GstElement) mirror = gst_bin_get_by_name (GST_BIN (pipeline), "mirror");
  g_autoptr (GstElement) resize = gst_bin_get_by_name (GST_BIN (pipeline), "resize");
  g_autoptr (GstElement) warp = gst_bin_get_by_name (GST_BIN (pipeline), "warp");
  g_autoptr (GstPad) resize_pad = gst_element_get_static_pad (resize, "sink");
  gst_pad_add_probe (resize_pad, GST_PAD_PROBE_TYPE_BUFFER, zoom_in, resize, NULL);
  turn_over_time (warp);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message = flip_until_the_end (pipeline, mirror);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("%s\n", error->message);
    return 1;
  }

  gdouble angle;
  gint crop;
  g_object_get (warp, "angle", &angle, NULL);
  g_object_get (resize, "crop-top", &crop, NULL);
  g_print ("ended at %.0f degrees, with %d rows cropped at the top\n", angle, crop);
  return 0;
}
