/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* npp PIPELINE: swaps red and blue with NPP, in a cudacustom named "custom" that gets RGBA. */
#include <gst/video/video.h>
#include <nppi_data_exchange_and_initialization.h>

static gboolean
process (GstElement *custom, GstVideoFrame *in, GstVideoFrame *out, gpointer stream, gpointer data)
{
  const NppiSize size = { GST_VIDEO_FRAME_WIDTH (in), GST_VIDEO_FRAME_HEIGHT (in) };

  return stream && GST_VIDEO_FRAME_FORMAT (in) == GST_VIDEO_FORMAT_RGBA &&
      nppiSwapChannels_8u_C4R_Ctx (in->data[0], in->info.stride[0], out->data[0],
          out->info.stride[0], size, (int[]){ 2, 1, 0, 3 }, (NppStreamContext){ stream }) == 0;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  g_autoptr (GstElement) pipeline = gst_parse_launchv ((const gchar **) argv + 1, NULL);
  g_autoptr (GstElement) custom = gst_bin_get_by_name (GST_BIN (pipeline), "custom");

  g_signal_connect (custom, "process", G_CALLBACK (process), NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR;
}
