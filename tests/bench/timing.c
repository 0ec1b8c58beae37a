/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/timing.h"

#include "tests/bench/order.h"

Run
run_new (const Work *work, const gchar *memory, const gchar *filters, const gchar *before_sink,
    gint warm_up, gint frames)
{
  const gchar *format = work->format ? work->format : "NV12";
  g_autofree gchar *description = g_strdup_printf (
      "benchsrc name=source ! "
      "%s,format=%s,width=%d,height=%d,framerate=30/1%s ! %s ! "
      "%s,format=%s,width=%d,height=%d ! %s benchsink name=sink",
      memory, format, work->width, work->height, work->fields ? work->fields : "", filters, memory,
      work->out_format ? work->out_format : format, work->out_width, work->out_height, before_sink);
  Run run = { .pipeline =
                  gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL) };

  if (run.pipeline) {
    run.source = BENCH_SRC (gst_bin_get_by_name (GST_BIN (run.pipeline), "source"));
    run.sink = BENCH_SINK (gst_bin_get_by_name (GST_BIN (run.pipeline), "sink"));
    run.source->is_translucent = work->is_translucent;
    run.sink->warm_up = warm_up;
    run.source->last = run.sink->last = warm_up + frames;
  }
  return run;
}

void
run_wait (const Run *run)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (run->pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    g_error ("%s", gst_structure_to_string (gst_message_get_structure (message)));
}

void
run_free (const Run *run)
{
  gst_element_set_state (run->pipeline, GST_STATE_NULL);
  gst_object_unref (run->source);
  gst_object_unref (run->sink);
  gst_object_unref (run->pipeline);
}

Timing
time_run (const Run *run)
{
  const gdouble frames = (gdouble) (run->sink->last - run->sink->warm_up);

  gst_element_set_state (run->pipeline, GST_STATE_PLAYING);
  run_wait (run);

  GArray *latencies = run->sink->latencies;
  g_array_sort (latencies, compare_doubles);
  const Timing timing = { run->sink->elapsed / frames, run->sink->elapsed_cpu / frames,
    g_array_index (latencies, gdouble, latencies->len / 2),
    g_array_index (latencies, gdouble, latencies->len * 99 / 100) };
  run_free (run);
  return timing;
}

Timing
time_pipeline (const Work *work, const gchar *memory, const gchar *filters,
    const gchar *before_sink, gboolean own_frames, gint frames)
{
  const Run run = run_new (work, memory, filters, before_sink, MAX (frames / 10, 5), frames);

  if (!run.pipeline)
    return (Timing){ 0 };
  run.source->own_frames = own_frames;
  return time_run (&run);
}
