/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cameras-bench [WIDTH HEIGHT [TENSOR PROPERTIES]]
 *
 * Sends 64 live cameras of 1080p30 through cudatensor and its splitter. The first stalls after the
 * warm-up. Prints how many frames the others lose, when, and what it all costs. */
#include <stdio.h>

#include "tests/bench/timing.h"

enum {
  CAMERAS = 64,
  RATE = 30,
  WARM_UP = 60,
  FRAMES = 300,
  SENT = WARM_UP + 1 + FRAMES
};

/* By a frame's number, how many of the healthy cameras' came out. */
static gint arrivals[SENT];

/* Not by its time, to which GstBaseSrc adds how long a live source took to start. */
static guint64
number_of (GstPadProbeInfo *frame)
{
  return GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (frame));
}

static GstPadProbeReturn
stall (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return number_of (info) > WARM_UP ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_arrival (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  const guint64 number = number_of (info);

  if (number >= SENT)
    g_error ("a frame came out without its number");
  g_atomic_int_inc (&arrivals[number]);
  return GST_PAD_PROBE_OK;
}

static gint
count_lost (gint first, gint end)
{
  gint lost = 0;

  for (gint number = first; number < MIN (end, SENT); number++)
    lost += CAMERAS - 1 - arrivals[number];
  return lost;
}

static GstElement *
new_pipeline (const gchar *width, const gchar *height, const gchar *properties)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  g_string_printf (text,
      "cudatensor name=t type=float16 latency=%" G_GUINT64_FORMAT " %s ! cudatensorsplit name=s ",
      GST_SECOND / RATE, properties);
  for (gint i = 0; i < CAMERAS; i++)
    g_string_append_printf (text,
        "benchsrc name=camera%d num-buffers=%d ! "
        "video/x-raw,format=NV12,width=%s,height=%s,framerate=%d/1 ! t.sink_%d "
        "s.src_%d ! benchsink name=sink%d ",
        i, SENT, width, height, RATE, i, i, i);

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
    gst_base_src_set_live (member (pipeline, "camera", i), TRUE);
    if (i > 0)
      gst_pad_add_probe (GST_BASE_SINK_PAD (member (pipeline, "sink", i)),
          GST_PAD_PROBE_TYPE_BUFFER, count_arrival, NULL, NULL);
  }
  gst_pad_add_probe (GST_BASE_SRC_PAD (member (pipeline, "camera", 0)), GST_PAD_PROBE_TYPE_BUFFER,
      stall, NULL, NULL);

  const gdouble started = bench_now (), started_cpu = bench_cpu_time ();
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  run_wait (&(Run){ pipeline });
  const gdouble seconds = (bench_now () - started) / 1e6,
                cpu_seconds = (bench_cpu_time () - started_cpu) / 1e6;
  gst_element_set_state (pipeline, GST_STATE_NULL);

  /* Cameras that were held up would lose nothing, but take longer than their frames last. */
  printf ("%d live cameras, one of them stalled: the others lost %d of %d frames; "
          "%.1f s for %.1f s of video; %.2f cores.\n",
      CAMERAS, count_lost (0, SENT), (CAMERAS - 1) * SENT, seconds,
      (WARM_UP + FRAMES) / (gdouble) RATE, cpu_seconds / seconds);
  /* The time of a loss tells a slow start from the stall. */
  for (gint first = 0; first < SENT; first += RATE) {
    const gint lost = count_lost (first, first + RATE);

    if (lost > 0)
      printf ("- %d in second %d, %s the stall\n", lost, first / RATE + 1,
          first < WARM_UP ? "before" : "after");
  }
  return 0;
}
