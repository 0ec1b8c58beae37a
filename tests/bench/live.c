/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/live.h"

#include <stdio.h>

#include "tests/bench/order.h"
#include "tests/bench/timing.h"
#include "tests/support/device.h"

#define ALL_FOUR "cudamirror ! cudaresize width=1280 ! cudawarpaffine angle=10 ! cudacanny"
#define PERIOD (GST_SECOND / 30)

enum {
  WARM_UP = 240, /* hundreds of pipelines take seconds to negotiate and allocate */
  FRAMES = 150,
  STARTS_A_SECOND = 10
};

typedef struct {
  gint cameras;
  gboolean own_frames, restless_neighbours;
} Scene;

static gint scene_is_over;

static gdouble
free_mebibytes (CufGpu *gpu)
{
  int (*get_info) (size_t *, size_t *) = device_symbol ("cuMemGetInfo_v2");
  size_t available = 0, total;
  CufError error = { 0 };

  require (CUF_GPU_CHECK (gpu, &error, "cuMemGetInfo", get_info (&available, &total)), &error);
  return (gdouble) available / (1 << 20);
}

/* Returns how many pipelines it ran in a second. */
static gpointer
start_and_stop (gpointer unused)
{
  const Work work = { "", 3840, 2160, 1280, 720 };
  const gdouble began = bench_now ();
  gint starts = 0;

  for (; !g_atomic_int_get (&scene_is_over); starts++) {
    const Run run = run_new (&work, "video/x-raw", ALL_FOUR, "", 0, 2);

    g_usleep ((gulong) MAX (began + starts * 1e6 / STARTS_A_SECOND - bench_now (), 0));
    gst_element_set_state (run.pipeline, GST_STATE_PLAYING);
    run_wait (&run);
    run_free (&run);
  }
  return GINT_TO_POINTER (starts * 1e6 / (bench_now () - began) + 0.5);
}

/* All count from one moment, so that they are timed together. Each one's first frame sets its phase
 * in the period. */
static void
start_cameras (const Scene *scene, Run *runs)
{
  const Work work = { "", 1920, 1080, 1280, 720 };
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();

  for (gint i = 0; i < scene->cameras; i++) {
    runs[i] = run_new (&work, "video/x-raw", ALL_FOUR, "", WARM_UP, FRAMES);
    runs[i].source->own_frames = scene->own_frames;
    runs[i].source->skips_till = WARM_UP;
    runs[i].sink->live = TRUE;
    gst_base_src_set_live (GST_BASE_SRC (runs[i].source), TRUE);
    gst_element_set_start_time (runs[i].pipeline, GST_CLOCK_TIME_NONE);
    gst_element_set_state (runs[i].pipeline, GST_STATE_PAUSED);
  }

  const GstClockTime now = gst_clock_get_time (clock);
  for (gint i = 0; i < scene->cameras; i++) {
    gst_element_set_base_time (runs[i].pipeline, now);
    gst_element_set_state (runs[i].pipeline, GST_STATE_PLAYING);
  }
}

static void
time_scene (const Scene *scene, CufGpu *gpu)
{
  const gdouble memory_before = free_mebibytes (gpu);
  g_autofree Run *runs = g_new (Run, scene->cameras);
  g_autoptr (GArray) latencies = g_array_new (FALSE, FALSE, sizeof (gdouble));
  gint late = 0;

  g_atomic_int_set (&scene_is_over, FALSE);
  start_cameras (scene, runs);
  GThread *neighbours =
      scene->restless_neighbours ? g_thread_new ("neighbours", start_and_stop, NULL) : NULL;
  for (const Run *run = runs; run < runs + scene->cameras; run++) {
    run_wait (run);
    g_array_append_vals (latencies, run->sink->latencies->data, run->sink->latencies->len);
  }
  g_atomic_int_set (&scene_is_over, TRUE);
  const gint starts = neighbours ? GPOINTER_TO_INT (g_thread_join (neighbours)) : 0;

  g_array_sort (latencies, compare_doubles);
  const gdouble *sorted = &g_array_index (latencies, gdouble, 0);
  for (guint i = 0; i < latencies->len; i++)
    late += (GstClockTime) (sorted[i] * GST_USECOND) > PERIOD;
  printf ("| %d | %s | %d | %d of %u | %.2f | %.0f | %.0f | %.1f |\n", scene->cameras,
      scene->own_frames ? "malloc'd ring" : "offered pool", starts, late, latencies->len,
      runs->sink->elapsed_cpu / runs->sink->elapsed, sorted[latencies->len / 2],
      sorted[latencies->len * 99 / 100], (memory_before - free_mebibytes (gpu)) / scene->cameras);
  for (const Run *run = runs; run < runs + scene->cameras; run++)
    run_free (run);
}

void
time_live_cameras (CufGpu *gpu)
{
  static const Scene scenes[] = { { 256 }, { 256, TRUE }, { 128, TRUE }, { 128, TRUE, TRUE } };

  printf ("\n| 1080p30 chains | Frames | 4K starts a second | A period late | Cores | Median "
          "latency | 99th percentile | GPU MiB each |\n"
          "| --: | --- | --: | --: | --: | --: | --: | --: |\n");
  for (guint i = 0; i < G_N_ELEMENTS (scenes); i++)
    time_scene (&scenes[i], gpu);
}
