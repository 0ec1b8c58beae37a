/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cameras-bench [WIDTH HEIGHT [TENSOR PROPERTIES]]
 *
 * Sends 64 live cameras of 1080p30 through cudatensor and its splitter. The first stalls after the
 * warm-up. Prints how many frames the others lose in all, and what it all costs. */
#include <stdio.h>

#include "tests/bench/timing.h"

enum {
  CAMERAS = 64,
  WARM_UP = 60,
  FRAMES = 300
};

static GstPadProbeReturn
stall (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info)) > WARM_UP ? GST_PAD_PROBE_DROP
                                                                        : GST_PAD_PROBE_OK;
}

static GstElement *
new_pipeline (const gchar *width, const gchar *height, const gchar *properties)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  g_string_printf (text,
      "cudatensor name=t type=float16 latency=%" G_GUINT64_FORMAT " %s ! cudatensorsplit name=s ",
      GST_SECOND / 30, properties);
  for (gint i = 0; i < CAMERAS; i++)
    g_string_append_printf (text,
        "benchsrc name=camera%d num-buffers=%d ! "
        "video/x-raw,format=NV12,width=%s,height=%s,framerate=30/1 ! t.sink_%d "
        "s.src_%d ! benchsink name=sink%d ",
        i, WARM_UP + FRAMES + 1, width, height, i, i, i);

  GstElement *pipeline = gst_parse_launch (text->str, &error);
  if (error)
    g_error ("%s", error->message);
  return pipeline;
}

/* The pipeline keeps it alive. */
static gpointer
member (GstElement *pipeline, const gchar *prefix, gint number)
{
  g_autofree gchar *name = g_strdup_printf ("%s%d", prefix, number);
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);

  return element;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  bench_register_endpoints ();

  g_autoptr (GstElement) pipeline = new_pipeline (
      argc > 2 ? argv[1] : "1920", argc > 2 ? argv[2] : "1080", argc > 3 ? argv[3] : "");
  for (gint i = 0; i < CAMERAS; i++) {
    BenchSink *sink = member (pipeline, "sink", i);

    gst_base_src_set_live (member (pipeline, "camera", i), TRUE);
    sink->warm_up = WARM_UP;
    sink->last = WARM_UP + FRAMES;
  }
  gst_pad_add_probe (GST_BASE_SRC_PAD (member (pipeline, "camera", 0)), GST_PAD_PROBE_TYPE_BUFFER,
      stall, NULL, NULL);

  const gdouble started = bench_now (), started_cpu = bench_cpu_time ();
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  run_wait (&(Run){ pipeline });
  const gdouble seconds = (bench_now () - started) / 1e6,
                cpu_seconds = (bench_cpu_time () - started_cpu) / 1e6;
  gst_element_set_state (pipeline, GST_STATE_NULL);

  const gint sent = (CAMERAS - 1) * (WARM_UP + 1 + FRAMES);
  gint lost = sent;
  for (gint i = 1; i < CAMERAS; i++)
    lost -= ((const BenchSink *) member (pipeline, "sink", i))->frames;
  /* Cameras that were held up would lose nothing, but take longer than their frames last. */
  printf ("%d live cameras, one of them stalled: the others lost %d of %d frames; "
          "%.1f s for %.1f s of video; %.2f cores.\n",
      CAMERAS, lost, sent, seconds, (WARM_UP + FRAMES) / 30.0, cpu_seconds / seconds);
  return 0;
}
