/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cpu-bench
 *
 * Times the CPU backend on 1080p noise, with one thread and with four, beside GStreamer's own
 * elements on one. Prints Markdown, in microseconds a frame. */
#include <stdio.h>

#include "tests/bench/order.h"
#include "tests/bench/timing.h"

/* A tent that stretches with the reduction, for chroma too, as cudaresize's default is. */
#define CONVERT "videoconvertscale method=bilinear2 chroma-resampler=linear dither=none"
/* For some pairs it takes a shortcut that ignores that filter. A quantization rules shortcuts out,
 * and without a dither does nothing else. */
#define NO_SHORTCUT CONVERT " dither-quantization=2"

enum {
  RUNS = 5,
  FRAMES = 30
};

typedef struct {
  Work work;
  const gchar *ours, *theirs;
} Row;

static const Row rows[] = {
  { { "Mirror NV12", 1920, 1080, 1920, 1080 }, "cudamirror", "videoflip video-direction=horiz" },
  { { "Mirror BGRx", 1920, 1080, 1920, 1080, "BGRx" }, "cudamirror",
      "videoflip video-direction=horiz" },
  { { "Crop NV12", 1920, 1080, 1720, 980 }, "cudaresize crop-left=200 crop-top=100",
      "videocrop left=200 top=100" },
  { { "NV12 to 720p", 1920, 1080, 1280, 720 }, "cudaresize", CONVERT },
  { { "BGRx to 720p", 1920, 1080, 1280, 720, "BGRx" }, "cudaresize", CONVERT },
  { { "NV12 to 360p", 1920, 1080, 640, 360 }, "cudaresize", CONVERT },
  { { "NV12 to BGRx", 1920, 1080, 1920, 1080, "NV12", "BGRx" }, "cudaresize", CONVERT },
  { { "I420 to BGRx", 1920, 1080, 1920, 1080, "I420", "BGRx" }, "cudaresize", CONVERT },
  { { "BGRx to NV12", 1920, 1080, 1920, 1080, "BGRx", "NV12" }, "cudaresize", CONVERT },
  { { "BGRx to I420", 1920, 1080, 1920, 1080, "BGRx", "I420" }, "cudaresize", CONVERT },
  { { "YUY2 to I420", 1920, 1080, 1920, 1080, "YUY2", "I420" }, "cudaresize", CONVERT },
  { { "I420 to BGRx, without GStreamer's shortcut", 1920, 1080, 1920, 1080, "I420", "BGRx" },
      "cudaresize", NO_SHORTCUT },
  { { "YUY2 to I420, without GStreamer's shortcut", 1920, 1080, 1920, 1080, "YUY2", "I420" },
      "cudaresize", NO_SHORTCUT },
};

/* They take turns, since the host's speed drifts, and each gives its median run. */
static void
time_row (const Row *row)
{
  g_autofree gchar *on_one = g_strconcat (row->ours, " backend=cpu", NULL);
  g_autofree gchar *on_four = g_strconcat (on_one, " n-threads=4", NULL);
  const gchar *const filters[] = { on_one, row->theirs, on_four };
  gdouble times[G_N_ELEMENTS (filters)][RUNS];

  for (gint run = 0; run < RUNS; run++) {
    for (guint i = 0; i < G_N_ELEMENTS (filters); i++)
      times[i][run] = time_pipeline (&row->work, "video/x-raw", filters[i], "", TRUE, FRAMES).time;
  }
  printf ("| %s |", row->work.name);
  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    qsort (times[i], RUNS, sizeof (gdouble), compare_doubles);
    printf (" %.0f |", times[i][RUNS / 2]);
  }
  printf ("\n");
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  bench_register_endpoints ();
  setvbuf (stdout, NULL, _IOLBF, 0);
  printf ("%s, %u cores\n\n| Work | Ours | GStreamer's | Ours on four threads |\n| --- | --: | --: "
          "| --: |\n",
      gst_version_string (), g_get_num_processors ());
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    time_row (&rows[i]);
  return 0;
}
