/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pipeline-bench MOSAIC [elements] [transfers] [conversions] [pictures] [custom] [live]
 *
 * Times whole pipelines beside GStreamer's own CUDA and CPU elements and the bare bus, then runs
 * hundreds of live ones at once. Arguments pick parts of that; without a GPU there are only
 * elements and pictures. Prints Markdown, in microseconds a frame. */
#include <stdio.h>

#include "tests/bench/live.h"
#include "tests/bench/order.h"
#include "tests/bench/timing.h"
#include "tests/support/device.h"

#define PLAIN "video/x-raw"
#define CUDA "video/x-raw(memory:CUDAMemory)"

enum {
  CUDA_MEMORY_RUNS = 5
};

static CufStream stream;
static CufError error;

static void
print_timing (const gchar *work, const gchar *path, Timing timing)
{
  if (timing.time == 0)
    printf ("| %s | %s | not installed | | | |\n", work, path);
  else if (timing.cpu == 0)
    printf ("| %s | %s | %.1f | | | |\n", work, path, timing.time);
  else
    printf ("| %s | %s | %.1f | %.0f | %.0f | %.0f |\n", work, path, timing.time, timing.cpu,
        timing.median, timing.worst);
}

static Timing
time_bus (const Work *work, gboolean overlapped)
{
  const gint frames = 500;
  CufTransfer transfers[] = { { .row_bytes = work->width * work->height * 3 / 2, .rows = 1 },
    { .row_bytes = work->out_width * work->out_height * 3 / 2, .rows = 1 } };
  CufStream second = { 0 };
  gdouble started = 0;

  require (cuf_stream_open (&second, stream.gpu, CUF_STREAM_URGENT, &error), &error);
  for (gint i = 0; i < 2; i++)
    require (cuf_gpu_alloc (stream.gpu, transfers[i].row_bytes, &transfers[i].device, &error) &&
            cuf_gpu_alloc_pinned (stream.gpu, transfers[i].row_bytes, &transfers[i].host, &error),
        &error);
  for (gint frame = -20; frame < frames; frame++) {
    started = frame == 0 ? bench_now () : started;
    require (cuf_stream_transfer (&stream, CUF_UPLOAD, &transfers[0], &error) &&
            cuf_stream_transfer (
                overlapped ? &second : &stream, CUF_DOWNLOAD, &transfers[1], &error),
        &error);
    if (!overlapped || frame == -1 || frame == frames - 1)
      require (cuf_stream_drain (&stream, &error) && cuf_stream_drain (&second, &error), &error);
  }

  const Timing timing = { .time = (bench_now () - started) / frames };
  for (gint i = 0; i < 2; i++) {
    cuf_gpu_release (stream.gpu, transfers[i].device);
    cuf_gpu_release_pinned (stream.gpu, transfers[i].host);
  }
  cuf_stream_close (&second);
  return timing;
}

static gint
compare_timings (gconstpointer a, gconstpointer b)
{
  return compare_doubles (&((const Timing *) a)->time, &((const Timing *) b)->time);
}

static Timing
median_of (Timing *runs)
{
  qsort (runs, CUDA_MEMORY_RUNS, sizeof (Timing), compare_timings);
  return runs[CUDA_MEMORY_RUNS / 2];
}

static Timing
time_median (const Work *work, const gchar *filters, gint frames)
{
  Timing timings[CUDA_MEMORY_RUNS];

  for (gint run = 0; run < CUDA_MEMORY_RUNS; run++)
    timings[run] = time_pipeline (work, CUDA, filters, "", FALSE, frames);
  return median_of (timings);
}

/* The host bounds both, and its speed drifts. So they take turns, and each gives its median run. */
static void
time_cuda_memory (const Work *work, const gchar *ours, const gchar *theirs, gint frames)
{
  const gchar *const filters[] = { ours, theirs },
                     *const paths[] = { "CUDAMemory: ours", "CUDAMemory: cudaconvertscale" };
  Timing timings[2][CUDA_MEMORY_RUNS];

  for (gint i = 0; i < 2 * CUDA_MEMORY_RUNS; i++)
    timings[i % 2][i / 2] = time_pipeline (work, CUDA, filters[i % 2], "", FALSE, frames);
  for (gint i = 0; i < 2; i++)
    print_timing (work->name, paths[i], median_of (timings[i]));
}

static void
time_work (const Work *work)
{
  const gboolean mirrors = work->width == work->out_width;
  const gchar *ours = mirrors ? "cudamirror backend=cuda" : "cudaresize backend=cuda";
  const gchar *theirs = mirrors ? "cudaconvertscale video-direction=horiz" : "cudaconvertscale";
  g_autofree gchar *chain = g_strconcat ("cudaupload ! ", theirs, " ! cudadownload", NULL);
  g_autofree gchar *aliased = g_strconcat (ours, mirrors ? "" : " antialias=false", NULL);
  const gint frames = work->width > 1920 ? 500 : 2000, few = frames / 20;

  print_timing (work->name, "Bare upload, download and wait", time_bus (work, FALSE));
  print_timing (
      work->name, "Offered pool: ours", time_pipeline (work, PLAIN, ours, "", FALSE, frames));
  print_timing (work->name, "Offered pool: GStreamer's chain",
      time_pipeline (work, PLAIN, chain, "", FALSE, few));
  print_timing (work->name, "Bare transfers, overlapped", time_bus (work, TRUE));
  print_timing (work->name, "Offered pool and a queue: ours",
      time_pipeline (work, PLAIN, ours, "queue !", FALSE, frames));
  print_timing (work->name, "malloc'd: ours", time_pipeline (work, PLAIN, ours, "", TRUE, frames));
  print_timing (
      work->name, "malloc'd: GStreamer's chain", time_pipeline (work, PLAIN, chain, "", TRUE, few));
  print_timing (work->name, mirrors ? "malloc'd: videoflip" : "malloc'd: videoscale",
      time_pipeline (
          work, PLAIN, mirrors ? "videoflip video-direction=horiz" : "videoscale", "", TRUE, few));
  time_cuda_memory (work, aliased, theirs, 10000);
}

/* An empty kernel, as fast as the host can queue it. */
static void
time_bare_launch (void)
{
  static const gchar ptx[] =
      ".version 6.3 .target sm_75 .address_size 64 .entry idle (.param .u32 job) { ret; }";
  const gint launches = 10000;
  CufLaunch launch = { .blocks = 1, .threads = 32, .job = &launches };
  Timing timings[CUDA_MEMORY_RUNS];

  require (cuf_gpu_kernel (stream.gpu, ptx, "idle", &launch.kernel, &error) &&
          cuf_gpu_hold (stream.gpu, &error),
      &error);
  for (gint run = 0; run < CUDA_MEMORY_RUNS; run++) {
    const gdouble started = bench_now ();

    for (gint i = 0; i < launches; i++)
      require (cuf_stream_launch (&stream, &launch, &error), &error);
    require (cuf_stream_drain (&stream, &error), &error);
    timings[run] = (Timing){ .time = (bench_now () - started) / launches };
  }
  cuf_gpu_let_go ();
  print_timing ("Nothing", "A bare launch", median_of (timings));
}

static void
time_transfers (void)
{
  static const Work works[] = {
    { "Mirror 1080p", 1920, 1080, 1920, 1080 },
    { "Mirror 4K", 3840, 2160, 3840, 2160 },
    { "1080p to 720p", 1920, 1080, 1280, 720 },
    { "4K to 1080p", 3840, 2160, 1920, 1080 },
  };

  time_bare_launch ();
  /* What every CUDAMemory row includes. The filter only offers a pool, and passes frames on. */
  print_timing (
      "Nothing", "CUDAMemory: an idle element", time_median (&works[0], "cudaresize", 10000));
  print_timing ("Mirror, resize to 720p, warp and Canny", "CUDAMemory",
      time_median (&works[2],
          "cudamirror ! cudaresize width=1280 ! cudawarpaffine angle=10 ! cudacanny", 5000));
  for (guint i = 0; i < G_N_ELEMENTS (works); i++)
    time_work (&works[i]);
}

static void
time_conversions (void)
{
  static const Work works[] = {
    { "4K NV12 to RGBA", 3840, 2160, 3840, 2160, "NV12", "RGBA" },
    { "4K BGRx to NV12", 3840, 2160, 3840, 2160, "BGRx", "NV12" },
    { "1080p NV12 to 4K RGBA", 1920, 1080, 3840, 2160, "NV12", "RGBA" },
    { "4K NV12 to 1080p RGBA", 3840, 2160, 1920, 1080, "NV12", "RGBA" },
    { "1080p RGBA to 4K NV12", 1920, 1080, 3840, 2160, "RGBA", "NV12" },
    { "4K RGBA to 1080p NV12", 3840, 2160, 1920, 1080, "RGBA", "NV12" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (works); i++)
    time_cuda_memory (&works[i], "cudaresize antialias=false", "cudaconvertscale", 2000);
}

/* HDR, alpha and fields. The CPU has those of 1080p. */
static void
time_pictures (gboolean on_gpu)
{
#define PQ ",colorimetry=bt2100-pq"
#define HLG ",colorimetry=bt2100-hlg"
#define FIELDS ",interlace-mode=interleaved"
  static const struct {
    const gchar *filter;
    Work work;
    gint outputs; /* of each frame, if more than one */
  } rows[] = {
    { "cudaresize", { "4K PQ to NV12", 3840, 2160, 3840, 2160, "P010_10LE", "NV12", PQ } },
    { "cudaresize", { "4K HLG to NV12", 3840, 2160, 3840, 2160, "P010_10LE", "NV12", HLG } },
    { "cudaresize", { "4K PQ to 1080p NV12", 3840, 2160, 1920, 1080, "P010_10LE", "NV12", PQ } },
    { "cudaresize", { "4K HLG to 1080p NV12", 3840, 2160, 1920, 1080, "P010_10LE", "NV12", HLG } },
    { "cudaresize", { "4K PQ to RGBA", 3840, 2160, 3840, 2160, "P010_10LE", "RGBA", PQ } },
    { "cudaresize", { "1080p PQ to NV12", 1920, 1080, 1920, 1080, "P010_10LE", "NV12", PQ } },
    { "cudaresize", { "4K SDR P010 to NV12", 3840, 2160, 3840, 2160, "P010_10LE", "NV12" } },
    { "cudadeinterlace", { "4K, each field", 3840, 2160, 3840, 2160, .fields = FIELDS }, 2 },
    { "cudadeinterlace", { "1080i, each field", 1920, 1080, 1920, 1080, .fields = FIELDS }, 2 },
    { "cudadeinterlace",
        { "1080i UYVY, each field", 1920, 1080, 1920, 1080, "UYVY", .fields = FIELDS }, 2 },
    { "cudablur", { "1080i, deinterlaced first", 1920, 1080, 1920, 1080, .fields = FIELDS } },
    { "cudaresize", { "Opaque 4K RGBA to 1080p", 3840, 2160, 1920, 1080, "RGBA" } },
    { "cudaresize antialias=false", { "Opaque 4K RGBA to 1080p", 3840, 2160, 1920, 1080, "RGBA" } },
    { "cudaresize", { "Opaque 4K RGBA to 360p", 3840, 2160, 640, 360, "RGBA" } },
    { "cudaresize", { "Opaque 1080p RGBA to 4K", 1920, 1080, 3840, 2160, "RGBA" } },
    { "cudaresize method=lanczos", { "Opaque 1080p RGBA to 4K", 1920, 1080, 3840, 2160, "RGBA" } },
    { "cudaresize", { "Opaque 4K RGBA to NV12", 3840, 2160, 3840, 2160, "RGBA", "NV12" } },
    { "cudaresize", { "Opaque 4K RGBA to 1080p NV12", 3840, 2160, 1920, 1080, "RGBA", "NV12" } },
    { "cudawarpaffine angle=10", { "Opaque 4K RGBA", 3840, 2160, 3840, 2160, "RGBA" } },
    { "cudawarpaffine angle=45 method=catrom",
        { "Opaque 4K RGBA", 3840, 2160, 3840, 2160, "RGBA" } },
    { "cudawarpaffine scale-x=0.3333 scale-y=0.3333",
        { "Opaque 4K RGBA", 3840, 2160, 3840, 2160, "RGBA" } },
    { "cudawarpaffine angle=10 scale-x=0.3333 scale-y=0.3333 antialias=true",
        { "Opaque 4K RGBA", 3840, 2160, 3840, 2160, "RGBA" } },
    { "cudawarpperspective matrix=\"1 0.1 0 0 1.1 0 0 0.00005 1\"",
        { "Opaque 4K RGBA", 3840, 2160, 3840, 2160, "RGBA" } },
    { "cudaresize",
        { "Translucent 4K RGBA to 1080p", 3840, 2160, 1920, 1080, "RGBA",
            .is_translucent = TRUE } },
    { "cudawarpaffine angle=10",
        { "Translucent 4K RGBA", 3840, 2160, 3840, 2160, "RGBA", .is_translucent = TRUE } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    const Work *work = &rows[i].work;
    const gint outputs = MAX (rows[i].outputs, 1);
    g_autofree gchar *on_cpu = g_strconcat (rows[i].filter, " backend=cpu", NULL);

    if (on_gpu)
      print_timing (rows[i].filter, work->name,
          (Timing){ time_pipeline (work, CUDA, rows[i].filter, "", FALSE, 2000).time / outputs });
    if (work->width == 1920 && work->out_width == 1920)
      print_timing (on_cpu, work->name,
          (Timing){ time_pipeline (work, PLAIN, on_cpu, "", TRUE, 20).time / outputs });
  }
}

static gboolean
do_nothing (GstElement *element, gpointer input, gpointer output, gpointer own_stream)
{
  return TRUE;
}

static void
time_custom (void)
{
#define INVERT \
  "cudacustom kernel=\"float4 pixel (Frame f, int x, int y) " \
  "{ const float4 c = f.at (x, y); return { 1 - c.x, 1 - c.y, 1 - c.z, c.w }; }\""
  static const Work works[] = { { "4K NV12", 3840, 2160, 3840, 2160 },
    { "4K RGBA", 3840, 2160, 3840, 2160, "RGBA" }, { "1080p NV12", 1920, 1080, 1920, 1080 } };

  for (guint i = 0; i < G_N_ELEMENTS (works); i++) {
    const Run run = run_new (&works[i], CUDA, "cudacustom name=custom", "", 500, 5000);
    g_autoptr (GstElement) custom = gst_bin_get_by_name (GST_BIN (run.pipeline), "custom");

    print_timing ("A copy, by cudamirror", works[i].name,
        time_median (&works[i], "cudamirror video-direction=vert", 2000));
    print_timing ("A kernel that inverts", works[i].name, time_median (&works[i], INVERT, 2000));
    g_signal_connect (custom, "process", G_CALLBACK (do_nothing), NULL);
    print_timing ("An empty callback in C", works[i].name, time_run (&run));
  }
}

/* On the GPU at two sizes, and on the CPU at the smaller. */
static void
time_elements (gboolean on_gpu)
{
  static const gchar *const filters[] = { "cudamirror", "cudawarpaffine angle=10",
    "cudawarpaffine angle=10 scale-x=0.3333 scale-y=0.3333 antialias=true",
    "cudaundistort camera-matrix=\"1500 0 960 0 1500 540 0 0 1\" dist-coeffs=\"-0.05 0 0 0\"",
    "cudablur", "cudamorphology", "cudathreshold", "cudamath value=1", "cudacanny",
    "cudacanny blur-sigma=1.4", "cudacorners", "cudalines", "cudablobs", "cudamotion",
    "cudacolor contrast=1.1 hue=0.1", "cudaequalize", "cudadenoise", "cudastabilize" };
  static const Work works[] = { { "1080p", 1920, 1080, 1920, 1080 },
    { "4K", 3840, 2160, 3840, 2160 } };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autofree gchar *on_cpu = g_strconcat (filters[i], " backend=cpu", NULL);

    for (guint size = 0; on_gpu && size < G_N_ELEMENTS (works); size++)
      print_timing (filters[i], works[size].name, time_median (&works[size], filters[i], 1000));
    print_timing (
        filters[i], "1080p on the CPU", time_pipeline (&works[0], PLAIN, on_cpu, "", TRUE, 20));
  }
}

static gboolean
is_wanted (char **argv, const gchar *part)
{
  return !argv[2] || g_strv_contains ((const gchar *const *) argv + 2, part);
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  if (argc < 2 || !bench_show_photos (argv[1])) {
    g_printerr (
        "usage: %s MOSAIC [PARTS], where tests/bench/mosaic.py has written MOSAIC\n", argv[0]);
    return 2;
  }
  bench_register_endpoints ();
  setvbuf (stdout, NULL, _IOLBF, 0);
  const gboolean on_gpu = device_open (&stream, NULL);
  printf ("%s, %s\n\n| Work | Path | Time | CPU time | Median latency | 99th percentile |\n| --- | "
          "--- | --: | --: | --: | --: |\n",
      gst_version_string (), on_gpu ? cuf_gpu_name (stream.gpu) : "no GPU");
  if (!on_gpu) {
    if (is_wanted (argv, "pictures"))
      time_pictures (FALSE);
    if (is_wanted (argv, "elements"))
      time_elements (FALSE);
    return 0;
  }

  /* Keeps the process's context alive from one pipeline to the next. */
  GstElement *keeper = gst_element_factory_make_full ("cudamirror", "backend", 1, NULL);
  gst_element_set_state (keeper, GST_STATE_READY);
  if (is_wanted (argv, "transfers"))
    time_transfers ();
  if (is_wanted (argv, "conversions"))
    time_conversions ();
  if (is_wanted (argv, "pictures"))
    time_pictures (TRUE);
  if (is_wanted (argv, "elements"))
    time_elements (TRUE);
  if (is_wanted (argv, "custom"))
    time_custom ();
  if (is_wanted (argv, "live"))
    time_live_cameras (stream.gpu);
  gst_element_set_state (keeper, GST_STATE_NULL);
  gst_object_unref (keeper);
  return 0;
}
