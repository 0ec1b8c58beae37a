/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Twin memory and CUDAMemory, on a GPU or the simulated one. The simulated one runs work as late or
 * as early as it may, so a missing wait gives wrong pixels here. */
#include "tests/check/cuda-library.h"

#define ODD RAW "format=I420,width=37,height=21,framerate=25/1"

enum {
  FRAMES = 12,
  FRAME_BYTES = 128 * 4 * 48
};

static void
assert_mirrors (GstBuffer *output, const gchar *caps, guint seed)
{
  assert_same (output, process_on_cpu ("cudamirror", caps, noise_frame (caps, seed)));
}

GST_START_TEST (a_producer_may_redraw_its_frame_at_once)
{
  static const gchar *const all_caps[] = { CAPS, ODD };

  FOR_EACH (caps, all_caps)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", *caps, NULL);
    g_autoptr (GstBuffer) frame = offered_frame (harness);

    for (guint i = 0; i < FRAMES; i++) {
      draw_noise (frame, i);
      gst_harness_push (harness, gst_buffer_ref (frame));
    }
    for (guint i = 0; i < FRAMES; i++)
      assert_mirrors (gst_harness_pull (harness), *caps, i);
  }
}
GST_END_TEST

/* Several threads copy these. The second has padded rows. */
GST_START_TEST (a_large_foreign_frame_is_free_again_on_return)
{
  static const gchar *const all_caps[] = { RAW "format=NV12,width=3840,height=2160,framerate=25/1",
    RAW "format=I420_10LE,width=16383,height=87,framerate=25/1" };

  FOR_EACH (caps, all_caps)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", *caps, NULL);
    g_autoptr (GstBuffer) frame = noise_frame (*caps, 0);

    for (guint i = 0; i < 2; i++) {
      gst_harness_push (harness, gst_buffer_ref (frame));
      draw_noise (frame, i + 1);
    }
    for (guint i = 0; i < 2; i++)
      assert_mirrors (gst_harness_pull (harness), *caps, i);
  }
}
GST_END_TEST

GST_START_TEST (a_producer_may_keep_its_frame_mapped)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstBuffer) frame = offered_frame (harness);
  GstMapInfo map;

  fail_unless (gst_buffer_map (frame, &map, GST_MAP_READWRITE));
  for (guint i = 0; i < FRAMES; i++) {
    g_autoptr (GstBuffer) noise = noise_frame (CAPS, i);
    gst_buffer_extract (noise, 0, map.data, map.size);
    gst_harness_push (harness, gst_buffer_ref (frame));
  }
  gst_buffer_unmap (frame, &map);
  for (guint i = 0; i < FRAMES; i++)
    assert_mirrors (gst_harness_pull (harness), CAPS, i);
}
GST_END_TEST

GST_START_TEST (a_frame_is_not_reused_before_all_its_readers_are_done)
{
  g_autoptr (GstHarness) writer = harness_new ("cudamirror", CAPS, NULL);
  GstHarness *readers[] = { harness_new ("cudamirror", CAPS, NULL),
    harness_new ("cudamirror", CAPS, NULL) };

  for (guint i = 0; i < FRAMES; i++) {
    GstBuffer *frame = process (writer, noise_frame (CAPS, i));

    FOR_EACH (reader, readers)
    gst_harness_push (*reader, gst_buffer_ref (frame));
    assert_mirrors (frame, CAPS, i);
  }
  FOR_EACH (reader, readers)
  {
    for (guint i = 0; i < FRAMES; i++)
      assert_same (gst_harness_pull (*reader), noise_frame (CAPS, i));
    harness_free (*reader);
  }
}
GST_END_TEST

GST_START_TEST (the_cpu_may_edit_share_and_copy_between_filters)
{
  g_autoptr (GstHarness) first = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstHarness) second = harness_new ("cudamirror", CAPS, NULL);
  GstBuffer *frame = process (first, noise_frame (CAPS, 1)), *wanted = noise_frame (CAPS, 1);

  gst_buffer_memset (frame, 0, 7, 4);
  gst_buffer_memset (wanted, 127 * 4, 7, 4);
  assert_same (process (second, frame), wanted);

  g_autoptr (GstBuffer) whole = process (first, noise_frame (CAPS, 2));
  GstBuffer *halves =
      gst_buffer_append (gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 0, 100),
          gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 100, -1));
  GstBuffer *copy = gst_buffer_copy_deep (whole);
  fail_unless (gst_memory_is_type (gst_buffer_peek_memory (copy, 0), GST_ALLOCATOR_SYSMEM));
  assert_mirrors (halves, CAPS, 2);
  assert_mirrors (copy, CAPS, 2);
}
GST_END_TEST

GST_START_TEST (every_format_crosses_cuda_memory)
{
  g_autoptr (GstElement) element = parse ("cudamirror");
  g_autoptr (GstCaps) all =
      gst_caps_normalize (gst_pad_get_pad_template_caps (element->srcpads->data));
  guint tested = 0;

  for (guint i = 0; i < gst_caps_get_size (all); i++) {
    const gchar *format = gst_structure_get_string (gst_caps_get_structure (all, i), "format");
    if (!gst_caps_features_contains (
            gst_caps_get_features (all, i), GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY))
      continue;

    g_autofree gchar *caps = g_strdup_printf (
        RAW "format=%s,width=37,height=%d", format, g_str_equal (format, "NV21") ? 22 : 21);
    assert_same (process_once ("cudamirror ! " CUDA "width=37 ! cudawarpaffine angle=5 ! " CUDA
                               "width=37 ! cudaresize",
                     caps, noise_frame (caps, i)),
        process_on_cpu ("cudamirror ! cudawarpaffine angle=5", caps, noise_frame (caps, i)));
    tested++;
  }
  fail_unless_equals_int (
      tested, 26 + 6 * GST_CHECK_VERSION (1, 24, 0) + GST_CHECK_VERSION (1, 26, 0));
}
GST_END_TEST

GST_START_TEST (every_element_reads_both_kinds_of_memory)
{
  static const gchar *const all_caps[] = { CAPS, CUDA FRAME_CAPS };

  FOR_EACH_ELEMENT (element)
  {
    FOR_EACH (caps, all_caps)
    {
      g_autoptr (GstHarness) maker = harness_new ("cudamirror", CAPS, *caps);
      g_autoptr (GstHarness) harness = harness_new (element->busy, *caps, NULL);

      assert_same (result_of (element, harness, CAPS, process (maker, noise_frame (CAPS, 1))),
          result_on_cpu (
              element, CAPS, process_on_cpu ("cudamirror", CAPS, noise_frame (CAPS, 1))));
    }
  }
}
GST_END_TEST

/* Copies the picture between any two layouts, on the CPU. Takes `from`, and returns `to`. */
static GstBuffer *
copy_picture (GstBuffer *to, GstBuffer *from, const gchar *caps)
{
  const GstVideoInfo info = info_of (caps);
  GstVideoFrame source, target;

  fail_unless (gst_video_frame_map (&source, &info, from, GST_MAP_READ) &&
      gst_video_frame_map (&target, &info, to, GST_MAP_WRITE));
  /* gst_video_frame_copy() leaves out the last V of an odd YUY2 row, and may take padding along. */
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (&info, c); x++)
        memcpy (sample_address (&target, c, x, y), sample_address (&source, c, x, y),
            GST_VIDEO_INFO_COMP_DEPTH (&info, c) > 8 ? 2 : 1);
    }
  }
  gst_video_frame_unmap (&target);
  gst_video_frame_unmap (&source);
  gst_buffer_unref (from);
  return to;
}

static void
assert_shows_mirrored (GstBuffer *output, const gchar *caps, guint seed)
{
  GstBuffer *wanted = copy_picture (
      noise_frame (caps, 0), process_on_cpu ("cudamirror", caps, noise_frame (caps, seed)), caps);

  note_description (caps);
  assert_same (copy_picture (noise_frame (caps, 0), output, caps), wanted);
}

GST_START_TEST (a_producer_may_redraw_its_cuda_memory_at_once)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CUDA FRAME_CAPS, NULL);
  g_autoptr (GstBuffer) frame = offered_frame (harness);

  for (guint i = 0; i < FRAMES; i++)
    gst_harness_push (harness, gst_buffer_ref (copy_picture (frame, noise_frame (CAPS, i), CAPS)));
  for (guint i = 0; i < FRAMES; i++)
    assert_mirrors (gst_harness_pull (harness), CAPS, i);
}
GST_END_TEST

GST_START_TEST (the_cpu_may_write_and_read_cuda_memory_of_any_format_and_size)
{
  static const gint sizes[][2] = { { 640, 361 }, { 640, 360 }, { 37, 22 }, { 37, 21 }, { 1, 1 } };
  g_autoptr (GstElement) element = parse ("cudamirror");
  g_autoptr (GstCaps) all =
      gst_caps_normalize (gst_pad_get_pad_template_caps (element->srcpads->data));

  for (guint i = 0; i < gst_caps_get_size (all); i++) {
    const gchar *format = gst_structure_get_string (gst_caps_get_structure (all, i), "format");
    if (!gst_caps_features_contains (
            gst_caps_get_features (all, i), GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY))
      continue;

    FOR_EACH (size, sizes)
    {
      g_autofree gchar *fields = g_strdup_printf (
          "format=%s,width=%d,height=%d,framerate=25/1", format, (*size)[0], (*size)[1]);
      g_autofree gchar *plain = g_strconcat (RAW, fields, NULL);
      g_autofree gchar *cuda = g_strconcat (CUDA, fields, NULL);
      if (GST_CHECK_VERSION (1, 24, 0) && g_str_equal (format, "NV21") && (*size)[1] % 2)
        continue;

      g_autoptr (GstHarness) harness = harness_new ("cudamirror", cuda, cuda);
      GstBuffer *input = copy_picture (offered_frame (harness), noise_frame (plain, i), plain);
      assert_shows_mirrored (process (harness, input), plain, i);
    }
  }
}
GST_END_TEST

static GstBuffer *
frame_of_gstreamers_pool (GstCudaContext *context, const gchar *text)
{
  g_autoptr (GstBufferPool) pool = gst_cuda_buffer_pool_new (context);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstBuffer *frame = NULL;

  gst_buffer_pool_config_set_params (config, caps, info_of (text).size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  fail_unless (gst_buffer_pool_set_config (pool, config) &&
      gst_buffer_pool_set_active (pool, TRUE) &&
      gst_buffer_pool_acquire_buffer (pool, &frame, NULL) == GST_FLOW_OK);
  gst_buffer_pool_set_active (pool, FALSE);
  return frame;
}

/* Leaves what the CPU drew on the device alone, as if a decoder had written it there. */
static void
move_to_device (GstBuffer *frame, GstCudaContext *context)
{
  CufGpu *gpu = cuf_gpu_new (gst_cuda_context_get_handle (context), NULL);
  const gsize size = gst_buffer_get_size (frame);
  g_autofree guint8 *bytes = g_malloc (size);
  GstMapInfo map;

  gst_buffer_extract (frame, 0, bytes, size);
  gst_buffer_memset (frame, 0, 0, size);
  fail_unless (gst_buffer_map (frame, &map, GST_MAP_WRITE | GST_MAP_CUDA) &&
      cuf_stream_transfer (&(CufStream){ gpu }, CUF_UPLOAD,
          &(CufTransfer){ bytes, map.data, .row_bytes = size, .rows = 1 }, NULL) &&
      cuf_stream_drain (&(CufStream){ gpu }, NULL));
  gst_buffer_unmap (frame, &map);
  cuf_gpu_free (gpu);
}

/* GStreamer's own transfers lose part of V at one of these heights, on some versions. */
GST_START_TEST (i420_of_other_pools_and_contexts_comes_whole)
{
  GstCudaContext *other = gst_cuda_context_new (0);

  for (gint height = 360; height <= 361; height++) {
    g_autofree gchar *fields = g_strdup_printf ("format=I420,width=640,height=%d", height);
    g_autofree gchar *plain = g_strconcat (RAW, fields, NULL);
    g_autofree gchar *cuda = g_strconcat (CUDA, fields, NULL);
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", cuda, NULL);
    GstCudaContext *contexts[] = { context_of (filter_of (harness)->srcpads->data), other };

    FOR_EACH (context, contexts)
    {
      for (gint on_device = 0; on_device < 2; on_device++) {
        GstBuffer *frame =
            copy_picture (frame_of_gstreamers_pool (*context, cuda), noise_frame (plain, 1), plain);

        if (on_device)
          move_to_device (frame, *context);
        assert_shows_mirrored (process (harness, frame), plain, 1);
      }
    }
  }
  gst_object_unref (other);
}
GST_END_TEST

/* A neighbour with frames and, from 1.24 on, a stream of its own. */
typedef struct {
  GstBufferPool *pool;
  CufStream stream;
} Neighbour;

static Neighbour
neighbour_new (GstCudaContext *context)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (CUDA FRAME_CAPS);
  Neighbour self = { gst_cuda_buffer_pool_new (context),
    { cuf_gpu_new (gst_cuda_context_get_handle (context), NULL) } };
  GstStructure *config = gst_buffer_pool_get_config (self.pool);

#if GST_CHECK_VERSION(1, 24, 0)
  GstCudaStream *stream = gst_cuda_stream_new (context);
  gst_buffer_pool_config_set_cuda_stream (config, stream);
  self.stream.handle = gst_cuda_stream_get_handle (stream);
  gst_cuda_stream_unref (stream);
#endif
  gst_buffer_pool_config_set_params (config, caps, FRAME_BYTES, 0, 0);
  fail_unless (gst_buffer_pool_set_config (self.pool, config) &&
      gst_buffer_pool_set_active (self.pool, TRUE));
  return self;
}

static void
neighbour_free (Neighbour *self)
{
  gst_buffer_pool_set_active (self->pool, FALSE);
  cuf_gpu_free (self->stream.gpu);
  gst_object_unref (self->pool);
}

/* Queues a flat frame behind enough work to delay it. */
static void
queue_flat (const Neighbour *self, GstBuffer *frame, guint8 value)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (frame, &map, GST_MAP_WRITE | GST_MAP_CUDA));
  for (gint i = 200; i >= 0; i--)
    fail_unless (CUF_GPU_CALL (self->stream.gpu, NULL, cuMemsetD8Async, map.data, i ? 0xee : value,
        map.size, self->stream.handle));
  gst_buffer_unmap (frame, &map);
}

static GstPadProbeReturn
offer_pool (GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
  if (GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (info)) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (GST_PAD_PROBE_INFO_QUERY (info), pool, FRAME_BYTES, 0, 0);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (neighbours_with_their_own_streams_see_no_stale_pixels)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", NULL, CUDA FRAME_CAPS);
  GstCudaContext *context = context_of (filter_of (harness)->srcpads->data);
  Neighbour producer = neighbour_new (context), consumer = neighbour_new (context);
  GstBuffer *frame = NULL;

  gst_pad_add_probe (harness->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, offer_pool, consumer.pool,
      NULL);
  gst_harness_set_src_caps_str (harness, CUDA FRAME_CAPS);
  gst_buffer_pool_acquire_buffer (producer.pool, &frame, NULL);
  for (gint i = 1; i <= FRAMES; i++) {
    queue_flat (&producer, frame, i);
    GstBuffer *output = process (harness, gst_buffer_ref (frame));
#if GST_CHECK_VERSION(1, 24, 0)
    fail_unless (gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (
                     gst_buffer_peek_memory (output, 0)))) == consumer.stream.handle);
#endif
    if (i % 2) {
      queue_flat (&producer, frame, 0);
      cuf_stream_drain (&producer.stream, NULL);
    }
    assert_flat (output, i);
  }
  gst_buffer_unref (frame);
  neighbour_free (&producer);
  neighbour_free (&consumer);
}
GST_END_TEST

/* A neighbour's stream need not be ordered with the default one, which is all that 1.22 has. */
GST_START_TEST (cuda_memory_is_ready_for_any_stream_once_synced)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, CUDA FRAME_CAPS);
  g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, 1));
  CufGpu *gpu = cuf_gpu_new (
      gst_cuda_context_get_handle (context_of (filter_of (harness)->srcpads->data)), NULL);
  guint8 *pixels = g_malloc (FRAME_BYTES);
  CufStream stream;
  GstMapInfo map;

#if GST_CHECK_VERSION(1, 24, 0)
  gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (output, 0)));
#endif
  fail_unless (cuf_stream_open (&stream, gpu, CUF_STREAM_URGENT, NULL) &&
      gst_buffer_map (output, &map, GST_MAP_READ | GST_MAP_CUDA));
  fail_unless (cuf_stream_transfer (&stream, CUF_DOWNLOAD,
      &(CufTransfer){
          pixels, map.data, 512, gst_buffer_get_video_meta (output)->stride[0], 512, 48 },
      NULL));
  cuf_stream_close (&stream);
  cuf_gpu_free (gpu);
  gst_buffer_unmap (output, &map);
  assert_mirrors (gst_buffer_new_wrapped (pixels, FRAME_BYTES), CAPS, 1);
}
GST_END_TEST

/* Each kind of memory takes another stream, and the second frame needs the first one's tables. */
GST_START_TEST (frames_may_change_their_memory_from_one_to_the_next)
{
  const gchar *filter = "cudaresize width=50 method=lanczos";
  g_autoptr (GstHarness) maker = harness_new ("cudamirror", CAPS, CUDA FRAME_CAPS);
  g_autoptr (GstHarness) harness = harness_new (filter, CAPS, NULL);
  g_autofree gchar *both = g_strconcat ("cudamirror ! ", filter, NULL);

  for (guint i = 0; i < FRAMES; i++)
    gst_harness_push (
        harness, i % 2 ? noise_frame (CAPS, i) : process (maker, noise_frame (CAPS, i)));
  for (guint i = 0; i < FRAMES; i++)
    assert_same (gst_harness_pull (harness),
        process_on_cpu (i % 2 ? filter : both, CAPS, noise_frame (CAPS, i)));
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_producer_may_redraw_its_frame_at_once);
  tcase_add_test (tests, a_large_foreign_frame_is_free_again_on_return);
  tcase_add_test (tests, a_producer_may_keep_its_frame_mapped);
  tcase_add_test (tests, a_frame_is_not_reused_before_all_its_readers_are_done);
  tcase_add_test (tests, the_cpu_may_edit_share_and_copy_between_filters);
  tcase_add_test (tests, every_format_crosses_cuda_memory);
  tcase_add_test (tests, every_element_reads_both_kinds_of_memory);
  tcase_add_test (tests, a_producer_may_redraw_its_cuda_memory_at_once);
  tcase_add_test (tests, the_cpu_may_write_and_read_cuda_memory_of_any_format_and_size);
  tcase_add_test (tests, i420_of_other_pools_and_contexts_comes_whole);
  tcase_add_test (tests, neighbours_with_their_own_streams_see_no_stale_pixels);
  tcase_add_test (tests, cuda_memory_is_ready_for_any_stream_once_synced);
  tcase_add_test (tests, frames_may_change_their_memory_from_one_to_the_next);
}
