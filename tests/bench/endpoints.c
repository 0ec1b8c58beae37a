/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/endpoints.h"

#include <time.h>

#include "tests/support/random.h"

/* CUDAMemory frames rotate through several times the largest L2. */
enum {
  ROTATED_BYTES = 256 << 20,
  MOST_ROTATED = 128,
  OWN_FRAMES = 4,
  FRAME_TIME = GST_SECOND / 30,
  PHOTOS_WIDTH = 3840,
  PHOTOS_HEIGHT = 2160
};

static gchar *photos;

G_DEFINE_TYPE (BenchSrc, bench_src, GST_TYPE_PUSH_SRC)
G_DEFINE_TYPE (BenchSink, bench_sink, GST_TYPE_BASE_SINK)

static gdouble
read_clock (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (gdouble) time.tv_sec * 1e6 + (gdouble) time.tv_nsec / 1e3;
}

gdouble
bench_now (void)
{
  return read_clock (CLOCK_MONOTONIC);
}

gdouble
bench_cpu_time (void)
{
  return read_clock (CLOCK_PROCESS_CPUTIME_ID);
}

static gboolean
decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  BenchSrc *self = BENCH_SRC (base);
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = 0, min = 0;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  gst_video_info_from_caps (&self->info, caps);
  self->cuda_memory =
      gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory");
  if (gst_query_get_n_allocation_pools (query) == 0)
    gst_query_add_allocation_pool (query, NULL, 0, 0, 0);
  if (!self->own_frames)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &min, NULL);
  min = self->cuda_memory ? MIN (ROTATED_BYTES / self->info.size, MOST_ROTATED)
      : self->own_frames  ? OWN_FRAMES
                          : min;
  gst_query_set_nth_allocation_pool (query, 0, pool, MAX (size, self->info.size), min, 0);
  return GST_BASE_SRC_CLASS (bench_src_parent_class)->decide_allocation (base, query);
}

gboolean
bench_show_photos (const gchar *path)
{
  gsize size = 0;

  return g_file_get_contents (path, &photos, &size, NULL) &&
      size == (gsize) PHOTOS_WIDTH * PHOTOS_HEIGHT;
}

/* The photos are grey, so other parts of them give the colours. */
static void
draw_component (GstVideoFrame *frame, gint c)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  const gsize step = GST_VIDEO_FRAME_COMP_PSTRIDE (frame, c);
  /* GStreamer's description of Y210 lacks its shifts and offsets. */
  const gboolean is_y210 = format->format == GST_VIDEO_FORMAT_Y210;
  const guint shift = is_y210 ? 8 : format->depth[c] + format->shift[c] - 8;
  guint8 *first = is_y210 ? (guint8 *) frame->data[0] + MAX (4 * c - 2, 0)
                          : GST_VIDEO_FRAME_COMP_DATA (frame, c);
  const gboolean is_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB (format);

  for (gsize y = 0; y < (gsize) GST_VIDEO_FRAME_COMP_HEIGHT (frame, c); y++) {
    guint8 *row = first + y * GST_VIDEO_FRAME_COMP_STRIDE (frame, c);
    const gchar *lumas = photos + y % PHOTOS_HEIGHT * PHOTOS_WIDTH,
                *tints = photos + (y + 700 * (gsize) c) % PHOTOS_HEIGHT * PHOTOS_WIDTH;

    for (gsize x = 0; x < (gsize) GST_VIDEO_FRAME_COMP_WIDTH (frame, c); x++) {
      const guint luma = (guint8) lumas[x % PHOTOS_WIDTH], tint = (guint8) tints[x % PHOTOS_WIDTH],
                  code = (3 * (is_rgb || c == 0 ? luma : 128) + tint) / 4;

      if (shift == 0)
        row[x * step] = (guint8) code;
      else
        GST_WRITE_UINT16_LE (row + x * step, code << shift);
    }
  }
}

static void
draw_photos (BenchSrc *self, GstBuffer *buffer)
{
  GstVideoFrame frame;

  if (!photos || !gst_video_frame_map (&frame, &self->info, buffer, GST_MAP_READWRITE))
    return;
  for (gint c = 0; c < MIN ((gint) GST_VIDEO_INFO_N_COMPONENTS (&self->info), 3); c++)
    draw_component (&frame, c);
  gst_video_frame_unmap (&frame);
}

static GstFlowReturn
fill (GstPushSrc *base, GstBuffer *buffer)
{
  BenchSrc *self = BENCH_SRC (base);
  GstMiniObject *memory = GST_MINI_OBJECT (gst_buffer_peek_memory (buffer, 0));
  const GQuark drawn = g_quark_from_static_string ("drawn");
  const gboolean is_new = !gst_mini_object_get_qdata (memory, drawn);
  const guint32 opaque =
      GST_VIDEO_INFO_FORMAT (&self->info) == GST_VIDEO_FORMAT_RGBA && !self->is_translucent
      ? 0xff000000
      : 0;
  Random random = { self->frames };
  GstMapInfo map;

  if (self->last > 0 && self->frames > self->last)
    return GST_FLOW_EOS;
  if (is_new || !self->cuda_memory) {
    if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE))
      return GST_FLOW_ERROR;
    for (gsize i = 0; is_new && i < map.size / 4; i++)
      ((guint32 *) map.data)[i] = random_bits (&random) | opaque;
    gst_buffer_unmap (buffer, &map);
    if (is_new)
      draw_photos (self, buffer);
    gst_mini_object_set_qdata (memory, drawn, self, NULL);
  }
  GST_BUFFER_DURATION (buffer) = FRAME_TIME;
  if (self->frames < self->skips_till)
    self->frames = CLAMP (
        gst_element_get_current_running_time (GST_ELEMENT (self)) / GST_BUFFER_DURATION (buffer),
        self->frames, self->skips_till);
  GST_BUFFER_PTS (buffer) = self->frames * GST_BUFFER_DURATION (buffer);
  GST_BUFFER_OFFSET (buffer) = self->frames++;
  GST_BUFFER_OFFSET_END (buffer) = (guint64) (bench_now () * 1000);
  return GST_FLOW_OK;
}

static void
get_times (GstBaseSrc *base, GstBuffer *buffer, GstClockTime *start, GstClockTime *end)
{
  *start = *end = gst_base_src_is_live (base) ? GST_BUFFER_PTS (buffer) : GST_CLOCK_TIME_NONE;
}

static void
add_pad (gpointer klass, const gchar *name, GstPadDirection direction)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string ("video/x-raw; video/x-raw(memory:CUDAMemory)");

  gst_element_class_set_static_metadata (
      klass, name, "Video", "For benchmarks", "The cudafilters developers");
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

static void
bench_src_class_init (BenchSrcClass *klass)
{
  add_pad (klass, "src", GST_PAD_SRC);
  GST_BASE_SRC_CLASS (klass)->decide_allocation = decide_allocation;
  GST_BASE_SRC_CLASS (klass)->get_times = get_times;
  GST_PUSH_SRC_CLASS (klass)->fill = fill;
}

static void
bench_src_init (BenchSrc *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

static GstFlowReturn
render (GstBaseSink *base, GstBuffer *buffer)
{
  BenchSink *self = BENCH_SINK (base);
  const guint64 frame = GST_BUFFER_PTS (buffer) / FRAME_TIME;
  GstMapInfo map;

  /* Mapping a CUDAMemory frame at each end of the timing waits for the GPU. */
  if (!gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), "gst.cuda.memory") ||
      frame == self->warm_up || frame == self->last) {
    if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
      return GST_FLOW_ERROR;
    gst_buffer_unmap (buffer, &map);
  }

  /* The system clock is the monotonic one. */
  const GstClockTime since = self->live ? GST_ELEMENT (self)->base_time + GST_BUFFER_PTS (buffer)
                                        : GST_BUFFER_OFFSET_END (buffer);
  const gdouble now = bench_now (), latency = now - (gdouble) since / GST_USECOND;
  g_atomic_int_inc (&self->frames);
  if (frame == self->warm_up) {
    self->started = now;
    self->started_cpu = bench_cpu_time ();
  }
  if (frame > self->warm_up)
    g_array_append_val (self->latencies, latency);
  if (frame == self->last) {
    self->elapsed = now - self->started;
    self->elapsed_cpu = bench_cpu_time () - self->started_cpu;
  }
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  g_array_unref (BENCH_SINK (object)->latencies);
  G_OBJECT_CLASS (bench_sink_parent_class)->finalize (object);
}

static void
bench_sink_class_init (BenchSinkClass *klass)
{
  add_pad (klass, "sink", GST_PAD_SINK);
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_BASE_SINK_CLASS (klass)->render = render;
}

static void
bench_sink_init (BenchSink *self)
{
  self->latencies = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_object_set (self, "sync", FALSE, "enable-last-sample", FALSE, NULL);
}

void
bench_register_endpoints (void)
{
  gst_element_register (NULL, "benchsrc", GST_RANK_NONE, bench_src_get_type ());
  gst_element_register (NULL, "benchsink", GST_RANK_NONE, bench_sink_get_type ());
}
