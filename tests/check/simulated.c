/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What only the simulated driver can tell: how many transfers, waits and allocations a frame
 * costs, and what happens when any one call fails. */
#include "gst/element/gstcufbackend.h"
#undef GST_CAT_DEFAULT
#include "tests/check/driver.h"
#include "tests/check/support.h"

#define CAPS RAW "format=NV12,width=64,height=48,framerate=25/1"
#define SOURCE "videotestsrc num-buffers=20 ! " CAPS
#define FILE_SINK "filesink location=/dev/null"
#define ALL_FOUR "cudamirror ! cudaresize width=96 ! cudawarpaffine angle=10 ! cudacanny"

GST_START_TEST (a_frame_crosses_the_bus_once)
{
  static const struct {
    const gchar *description;
    gint uploads, downloads;
  } cases[] = {
    { SOURCE " ! " ALL_FOUR " ! " FILE_SINK, 20, 20 },
    { SOURCE " ! " ALL_FOUR " ! fakesink", 20, 0 },
    { SOURCE " ! cudamirror ! queue ! " RAW "format=NV12 ! identity ! cudacanny ! " RAW
             "format=GRAY8 ! queue ! cudamirror ! " FILE_SINK,
        20, 20 },
    { SOURCE " ! cudamirror ! tee name=t ! queue ! cudacanny ! " FILE_SINK
             " t. ! queue ! cudamirror ! fakesink",
        20, 20 },
    { SOURCE " ! cudamirror ! tee name=t ! queue ! " FILE_SINK " t. ! queue ! " FILE_SINK, 20, 20 },
    { SOURCE " ! cudamirror ! " CUDA
             "format=NV12 ! cudamirror method=none ! queue ! cudacanny ! " FILE_SINK,
        20, 20 },
    { SOURCE " ! cudamirror ! videocrop left=2 ! cudacanny ! " FILE_SINK, 20, 20 },
    { SOURCE " ! cudamirror method=none ! cudawarpaffine ! " FILE_SINK, 0, 0 },
  };

  FOR_EACH (c, cases)
  {
    GstElement *pipeline = parse ("%s", c->description);
    const SimCounts before = counts ();

    fail_if (play (pipeline));
    pipeline_free (pipeline);
    fail_unless (counts ().uploads - before.uploads == c->uploads &&
            counts ().downloads - before.downloads == c->downloads,
        "%s: %d uploads, %d downloads", c->description, counts ().uploads - before.uploads,
        counts ().downloads - before.downloads);
  }
}
GST_END_TEST

static void
read_frame (GstBuffer *frame)
{
  guint8 byte;

  fail_unless_equals_int (gst_buffer_extract (frame, 0, &byte, 1), 1);
}

GST_START_TEST (downloads_start_early_only_while_frames_are_read)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);

  for (guint i = 0; i < 40; i++) {
    const gint before = counts ().downloads;
    g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, i));

    if (i <= 10 || i >= 30)
      fail_unless_equals_int (counts ().downloads - before, i > 0 && i <= 10);
    if (i < 10)
      read_frame (output);
  }
}
GST_END_TEST

GST_START_TEST (running_allocates_nothing)
{
  static const gchar *const steered[][2] = {
    { "cudaresize width=48 height=48 ! cudamirror", "crop-left" },
    { "cudawarpaffine ! " CUDA "format=NV12 ! cudacanny", "angle" },
    { "cudacanny blur-sigma=1", "low-threshold" },
    { "cudaundistort camera-matrix=\"50 0 30 0 50 20 0 0 1\"", "zoom" },
  };

  FOR_EACH (filter, steered)
  {
    g_autoptr (GstHarness) harness = harness_new ((*filter)[0], CAPS, NULL);
    g_autoptr (GstBuffer) held = NULL;
    gint allocations = 0;

    for (guint i = 0; i < 60; i++) {
      set (harness, (*filter)[1], (gchar[]){ (gchar) ('1' + i % 9), 0 });
      g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, i));

      /* A shallow copy, as appsink's last sample, makes some pools drop the memory. */
      read_frame (output);
      gst_clear_buffer (&held);
      held = gst_buffer_copy (output);
      allocations = i < 20 ? counts ().allocations : allocations;
    }
    fail_unless_equals_int (counts ().allocations, allocations);
  }
}
GST_END_TEST

static const gchar *const both_memories[] = { RAW "format=NV12", CUDA "format=NV12" };

/* Each frame is read, so that it has both its sides. A shallow copy holds only the memory. */
static void
hold_frames (GstHarness *harness, GQueue *held, guint count, gboolean as_copies)
{
  for (guint i = 0; i < count; i++) {
    g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, i));

    read_frame (output);
    g_queue_push_tail (held, as_copies ? gst_buffer_copy (output) : gst_buffer_ref (output));
  }
}

static void
let_go (GQueue *held, guint left)
{
  while (held->length > left)
    gst_buffer_unref (g_queue_pop_head (held));
}

GST_START_TEST (idle_frames_are_freed)
{
  FOR_EACH (caps, both_memories)
  {
    for (gint as_copies = 0; as_copies < 2; as_copies++) {
      const gint before = counts ().memories;
      GstHarness *harness = harness_new ("cudamirror", CAPS, *caps);
      GQueue held = G_QUEUE_INIT;

      for (gint round = 0; round < 2; round++) {
        hold_frames (harness, &held, 300, as_copies);
        fail_unless (counts ().memories - before >= 2 * 300);
        let_go (&held, 1);
        fail_unless (counts ().memories - before <= 2 * 16, "%d", counts ().memories - before);
      }
      hold_frames (harness, &held, 20, as_copies);
      harness_free (harness);
      let_go (&held, 1);
      fail_unless_equals_int (counts ().memories - before, 2);
      let_go (&held, 0);
    }
  }
}
GST_END_TEST

/* A full queue gives a frame back for each that it takes. A model takes and frees whole batches. */
GST_START_TEST (queues_and_batches_allocate_nothing)
{
  static const struct {
    guint queued, batch;
  } consumers[] = { { 200, 1 }, { 0, 32 } };

  FOR_EACH (caps, both_memories)
  {
    FOR_EACH (consumer, consumers)
    {
      for (gint as_copies = 0; as_copies < 2; as_copies++) {
        g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, *caps);
        GQueue held = G_QUEUE_INIT;
        gint allocations = 0;

        hold_frames (harness, &held, consumer->queued, as_copies);
        for (guint round = 0; round < 3 + 320 / consumer->batch; round++) {
          hold_frames (harness, &held, consumer->batch, as_copies);
          let_go (&held, consumer->queued);
          allocations = round < 3 ? counts ().allocations : allocations;
        }
        fail_unless_equals_int (counts ().allocations, allocations);
        let_go (&held, 0);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST (the_reserve_for_batches_ends_with_them)
{
  const gint before = counts ().memories;
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  GQueue held = G_QUEUE_INIT;

  for (gint round = 0; round < 300; round++) {
    hold_frames (harness, &held, round < 3 ? 50 : 1, FALSE);
    let_go (&held, 0);
  }
  fail_unless (counts ().memories - before <= 2 * 16, "%d", counts ().memories - before);
}
GST_END_TEST

static gboolean
is_lazy (void)
{
  return can_run (g_strcmp0 (g_getenv ("CUDA_SIM_MODE"), "eager") != 0, "the lazy schedule");
}

GST_START_TEST (the_host_waits_only_to_bound_the_work_in_flight)
{
  g_autoptr (GstHarness) harness = harness_new (ALL_FOUR, CAPS, NULL);
  g_autoptr (GstBuffer) frame = offered_frame (harness);
  const gint before = counts ().host_waits;

  if (!is_lazy ())
    return;
  for (gint i = 0; i < GST_CUF_FRAMES_IN_FLIGHT; i++)
    gst_buffer_unref (process (harness, gst_buffer_ref (frame)));
  fail_unless_equals_int (counts ().host_waits, before);
  gst_buffer_unref (process (harness, gst_buffer_ref (frame)));
  fail_unless (counts ().host_waits > before);
}
GST_END_TEST

/* As a model does, which keeps the default stream of the primary context busy. */
GST_START_TEST (only_cuda_memory_waits_for_the_default_stream)
{
  CufStream stream;
  guint8 *memory;

  if (!is_lazy ())
    return;
  fail_unless (device_open (&stream, NULL) && cuf_gpu_alloc (stream.gpu, 16, &memory, NULL));
  FOR_EACH (caps, both_memories)
  {
    g_autoptr (GstHarness) harness = harness_new (ALL_FOUR, CAPS, *caps);

    gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
    fail_unless (cuf_stream_zero (&(CufStream){ stream.gpu }, memory, 16, NULL));
    const gint before = counts ().default_waits;
    g_autoptr (GstBuffer) output = process (harness, noise_frame (CAPS, 1));
    read_frame (output);
    fail_unless_equals_int (counts ().default_waits > before, caps == &both_memories[1]);
  }
  cuf_gpu_release (stream.gpu, memory);
  device_close (&stream);
}
GST_END_TEST

/* Reading results back enters it once more. */
GST_START_TEST (a_run_enters_the_context_once_and_allocates_nothing)
{
  FOR_EACH_ELEMENT (element)
  {
    g_autoptr (GstHarness) harness = harness_new (element->busy, CAPS, NULL);
    g_autoptr (GstBuffer) frame = offered_frame (harness);

    for (gint i = 0; i < 3; i++)
      gst_buffer_unref (process (harness, gst_buffer_ref (frame)));
    const SimCounts before = counts ();
    gst_buffer_unref (process (harness, gst_buffer_ref (frame)));
    fail_unless_equals_int (counts ().allocations, before.allocations);
    if (!element->aggregates)
      fail_unless_equals_int (counts ().context_pushes - before.context_pushes,
          1 + element->measures + element->more_steps);
  }
}
GST_END_TEST

/* A frame and the one before it both belong to the mirror's stream. */
GST_START_TEST (frames_of_one_stream_share_their_hand_overs)
{
  gint waits[2];

  if (!can_run (GST_CHECK_VERSION (1, 24, 0), "GStreamer 1.24"))
    return;
  for (gint i = 0; i < 2; i++) {
    GstElement *pipeline = parse ("videotestsrc num-buffers=%d ! " CAPS " ! cudamirror ! " CUDA
                                  "format=NV12 ! cudacompare ! fakesink",
        10 + 10 * i);
    const gint before = counts ().hand_overs;

    fail_if (play (pipeline));
    pipeline_free (pipeline);
    waits[i] = counts ().hand_overs - before;
  }
  fail_unless (waits[1] - waits[0] <= 2 * 10, "%d hand-overs for 10 frames", waits[1] - waits[0]);
}
GST_END_TEST

GST_START_TEST (queued_frames_keep_their_own_tables)
{
  g_autoptr (GstHarness) harness = harness_new ("cudaresize width=32 height=32", CAPS, NULL);
  g_autoptr (GstBuffer) frame = offered_frame (harness);

  draw_noise (frame, 1);
  for (gint i = 0; i < GST_CUF_FRAMES_IN_FLIGHT; i++) {
    g_object_set (filter_of (harness), "crop-left", i, NULL);
    gst_harness_push (harness, gst_buffer_ref (frame));
  }
  for (gint i = 0; i < GST_CUF_FRAMES_IN_FLIGHT; i++) {
    g_autofree gchar *filter = g_strdup_printf ("cudaresize width=32 height=32 crop-left=%d", i);
    assert_same (gst_harness_pull (harness), process_on_cpu (filter, CAPS, noise_frame (CAPS, 1)));
  }
}
GST_END_TEST

GST_START_TEST (no_kernel_outlasts_a_stop)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  g_autoptr (GstBuffer) frame = offered_frame (harness);

  fail_unless_equals_int (gst_harness_push (harness, gst_buffer_ref (frame)), GST_FLOW_OK);
  gst_element_set_state (harness->element, GST_STATE_READY);
  fail_unless_equals_int (counts ().queued_kernels, 0);
  gst_element_set_state (harness->element, GST_STATE_PLAYING);
}
GST_END_TEST

GST_START_TEST (no_kernel_outlasts_an_error)
{
  for (gint call = 1;; call++) {
    g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
    g_autoptr (GstBuffer) first = process (harness, noise_frame (CAPS, 1));

    read_frame (first);
    const gint before = counts ().calls;
    set_faults ((SimFaults){ .nth_call = call });
    const GstFlowReturn flow = gst_harness_push (harness, noise_frame (CAPS, 2));
    set_faults ((SimFaults){ 0 });
    fail_if (flow != GST_FLOW_OK && counts ().queued_kernels > 0, "call %d", call);
    if (counts ().calls - before < call)
      break;
  }
}
GST_END_TEST

GST_START_TEST (pageable_memory_stands_in_for_pinned)
{
  set_faults ((SimFaults){ .no_pinning = TRUE });
  assert_same (process_once (ALL_FOUR, CAPS, noise_frame (CAPS, 1)),
      process_on_cpu (ALL_FOUR, CAPS, noise_frame (CAPS, 1)));
  set_faults ((SimFaults){ 0 });
}
GST_END_TEST

/* Its size is one that no spare has. */
GST_START_TEST (a_frame_is_pinned_by_its_reader_and_not_by_its_source)
{
  const gchar *caps = RAW "format=NV12,width=322,height=202,framerate=25/1";
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", caps, NULL);
  g_autoptr (GstBuffer) early = offered_frame (harness);
  g_autoptr (GstBuffer) late = offered_frame (harness);
  const gint calls = counts ().calls;

  draw_noise (early, 1);
  draw_noise (late, 2);
  fail_unless_equals_int (counts ().calls, calls);

  gst_buffer_unref (process (harness, gst_buffer_ref (early)));
  const gint allocations = counts ().allocations;
  GstBuffer *result = process (harness, gst_buffer_ref (late));
  fail_unless_equals_int (counts ().allocations - allocations, 2); /* both of its sides */
  assert_same (result, process_on_cpu ("cudamirror", caps, gst_buffer_copy_deep (late)));
}
GST_END_TEST

GST_START_TEST (a_full_gpu_is_one_clear_error)
{
  FOR_EACH (output, both_memories)
  {
    for (gsize room = 1; room < 6000; room += 5000) {
      set_faults ((SimFaults){ .device_bytes = room });
      g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, *output);

      for (gint i = 0; i < 2; i++)
        fail_unless (gst_harness_push (harness, noise_frame (CAPS, 1)) <= GST_FLOW_NOT_NEGOTIATED);
      assert_one_message (harness, GST_MESSAGE_ERROR,
          strstr (*output, "CUDA") ? "out of memory" : "OUT_OF_MEMORY", "");
    }
  }
  set_faults ((SimFaults){ 0 });
}
GST_END_TEST

GST_START_TEST (any_call_may_fail)
{
  static const gchar *const descriptions[] = {
    "videotestsrc num-buffers=3 ! " RAW
    "format=I420,width=37,height=21 ! cudaresize width=32 ! cudacanny ! cudacompare ! fakesink",
    "videotestsrc num-buffers=3 ! " CAPS " ! identity drop-allocation=true ! cudamirror ! " CUDA
    "format=NV12 ! cudamirror ! fakesink",
    "videotestsrc num-buffers=3 ! " CAPS " ! cudaredact polygons=\"0 0 12 0 0 9\" ! fakesink",
    "videotestsrc num-buffers=2 ! " RAW "format=YUY2,width=37,height=21 ! cudamotion output=mask ! "
    "cudathreshold method=otsu ! tee name=t ! queue ! c.  t. ! queue ! cudacombine name=c ! "
    "fakesink",
    "videotestsrc num-buffers=1 ! " CAPS
    " ! cudainfer model=$MODELS/finder.onnx classes=car ! fakesink",
    "videotestsrc num-buffers=1 ! " CAPS
    " ! cudainfer model=$MODELS/masker.onnx task=mask mean=0 std=1 ! fakesink",
  };

  release_context ();
  FOR_EACH (description, descriptions)
  {
    gint errors = 0;

    if (strstr (*description, "cudainfer") && !can_infer ())
      continue;
    for (gint call = 1;; call++) {
      GstElement *pipeline = parse ("%s", *description);
      const gint before = counts ().calls;

      set_faults ((SimFaults){ .nth_call = call });
      g_autofree gchar *error = play (pipeline);
      pipeline_free (pipeline);
      /* One of GStreamer's threads may drop the pipeline's last reference. */
      for (gint i = 0; i < 5000 && counts ().contexts > 0; i++)
        g_usleep (1000);
      fail_unless (counts ().objects == 0 && counts ().contexts == 0, "call %d leaks", call);
      fail_if (error && strstr (error, "Internal data"), "call %d gives no error of its own", call);
      errors += error != NULL;
      if (counts ().calls - before < call) {
        fail_if (error, "%s", error);
        break;
      }
    }
    fail_unless (errors > 30);
  }
  set_faults ((SimFaults){ 0 });
}
GST_END_TEST

static void
run_camera (gint width)
{
  GstElement *pipeline = parse ("videotestsrc num-buffers=3 ! " RAW
                                "format=NV12,width=%d,height=240 ! " ALL_FOUR " ! " FILE_SINK,
      width);

  fail_if (play (pipeline));
  pipeline_free (pipeline);
}

GST_START_TEST (a_camera_starts_on_the_memory_that_another_left)
{
  release_context ();
  g_setenv ("CUDAFILTERS_SPARE_MIB", "1", TRUE);
  G_GNUC_UNUSED g_autoptr (GstHarness) neighbour = harness_new ("cudamirror", CAPS, NULL);
  g_setenv ("CUDAFILTERS_SPARE_MIB", "0", TRUE);

  run_camera (320);
  const SimCounts warm = counts ();
  run_camera (320);
  fail_unless_equals_int (counts ().allocations, warm.allocations);

  for (gint width = 328; width < 480; width += 8)
    run_camera (width);
  fail_unless (counts ().device_bytes <= 1 << 20 && counts ().device_bytes > warm.device_bytes);

  /* Spares give way to a frame that finds no room. */
  set_faults ((SimFaults){ .device_bytes = counts ().device_bytes });
  run_camera (312);
  set_faults ((SimFaults){ 0 });
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  /* Spares would hide what the pools allocate and free. */
  g_setenv ("CUDAFILTERS_SPARE_MIB", "0", TRUE);
  tcase_add_test (tests, a_frame_crosses_the_bus_once);
  tcase_add_test (tests, downloads_start_early_only_while_frames_are_read);
  tcase_add_test (tests, running_allocates_nothing);
  tcase_add_test (tests, idle_frames_are_freed);
  tcase_add_test (tests, queues_and_batches_allocate_nothing);
  tcase_add_test (tests, the_reserve_for_batches_ends_with_them);
  tcase_add_test (tests, the_host_waits_only_to_bound_the_work_in_flight);
  tcase_add_test (tests, only_cuda_memory_waits_for_the_default_stream);
  tcase_add_test (tests, a_run_enters_the_context_once_and_allocates_nothing);
  tcase_add_test (tests, frames_of_one_stream_share_their_hand_overs);
  tcase_add_test (tests, queued_frames_keep_their_own_tables);
  tcase_add_test (tests, no_kernel_outlasts_a_stop);
  tcase_add_test (tests, no_kernel_outlasts_an_error);
  tcase_add_test (tests, pageable_memory_stands_in_for_pinned);
  tcase_add_test (tests, a_frame_is_pinned_by_its_reader_and_not_by_its_source);
  tcase_add_test (tests, a_full_gpu_is_one_clear_error);
  tcase_add_test (tests, any_call_may_fail);
  tcase_add_test (tests, a_camera_starts_on_the_memory_that_another_left);
}
