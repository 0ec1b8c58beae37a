/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudainfer while it plays. The finder sees each red cell of its 8x8 as a person, and the wide one
 * each of 16x16. */
#include <dlfcn.h>
#include <malloc.h>

#include "tests/check/support.h"

#define FINDER "cudainfer name=infer model=$MODELS/finder.onnx "
#define SQUARE "video/x-raw,format=RGBx,width=64,height=64,framerate=100/1"
#define RED "videotestsrc pattern=red "
#define SINK "fakesink sync=false signal-handoffs=true "

enum {
  CELLS = 64,
  WIDE_CELLS = 256
};

/* What has reached a sink. */
typedef struct {
  GMutex lock;
  GCond changed;
  GArray *counts; /* of each frame's regions */
} Seen;

static void
count_regions (GstElement *sink, GstBuffer *frame, GstPad *pad, Seen *seen)
{
  const guint count = gst_buffer_get_n_meta (frame, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);

  g_mutex_lock (&seen->lock);
  g_array_append_val (seen->counts, count);
  g_cond_signal (&seen->changed);
  g_mutex_unlock (&seen->lock);
}

static Seen *
watch (GstElement *sink)
{
  Seen *seen = g_new0 (Seen, 1);

  seen->counts = g_array_new (FALSE, FALSE, sizeof (guint));
  g_signal_connect (sink, "handoff", G_CALLBACK (count_regions), seen);
  return seen;
}

static void
seen_free (Seen *seen)
{
  g_array_unref (seen->counts);
  g_free (seen);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Seen, seen_free)

/* Waits for a further frame that has so many regions. */
static void
await_count (Seen *seen, guint count)
{
  const gint64 deadline = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND;
  gboolean has_come = FALSE;

  g_mutex_lock (&seen->lock);
  for (guint next = seen->counts->len; !has_come && g_get_monotonic_time () < deadline;) {
    g_cond_wait_until (&seen->changed, &seen->lock, deadline);
    for (; next < seen->counts->len; next++)
      has_come |= g_array_index (seen->counts, guint, next) == count;
  }
  g_mutex_unlock (&seen->lock);
  fail_unless (has_come, "no frame had %u regions", count);
}

static void
set_model (GstElement *pipeline, const gchar *path)
{
  g_autofree gchar *expanded = expand_files (path);

  g_object_set (child (pipeline, "infer"), "model", expanded, NULL);
}

static gint
get_int (GstElement *pipeline, const gchar *name)
{
  gint value;

  g_object_get (child (pipeline, "infer"), name, &value, NULL);
  return value;
}

/* Those about a setting or a frame. Without CUDA in the runtime, there is one about that too. */
static guint
count_warnings (GstElement *pipeline, const gchar *text)
{
  guint count = 0;

  for (GstMessage *message; (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline),
                                 GST_MESSAGE_WARNING | GST_MESSAGE_ERROR));
       gst_message_unref (message)) {
    g_autoptr (GError) error = NULL;

    fail_unless (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING);
    gst_message_parse_warning (message, &error, NULL);
    if (!strstr (error->message, "the model runs on the CPU")) {
      fail_unless (text && strstr (error->message, text), "%s", error->message);
      count++;
    }
  }
  return count;
}

GST_START_TEST (a_new_model_leaves_no_frame_unexamined)
{
  if (!can_infer ())
    return;
  for (gint is_live = 0; is_live < 2; is_live++) {
    GstElement *pipeline = parse (RED "is-live=%d ! " SQUARE " ! " FINDER
                                      "! cudaredact labels=person ! " SINK "name=sink",
        is_live);
    g_autoptr (Seen) seen = watch (child (pipeline, "sink"));

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (gint round = 0; round < 3; round++) {
      await_count (seen, CELLS);
      set_model (pipeline, "$MODELS/wide-finder.onnx");
      fail_unless_equals_int (get_int (pipeline, "width"), 128);
      await_count (seen, WIDE_CELLS);
      set_model (pipeline, "$MODELS/finder.onnx");
    }
    count_warnings (pipeline, "frames behind");
    pipeline_free (pipeline);
    for (guint i = 0; i < seen->counts->len; i++)
      fail_unless (g_array_index (seen->counts, guint, i) % (WIDE_CELLS - CELLS) == CELLS);
  }
}
GST_END_TEST

/* Each queue gets an item for each of its events. A run waits for its permit. */
typedef struct {
  GAsyncQueue *batches, *runs, *permits;
} Steps;

static void
note_batch (GAsyncQueue *batches)
{
  g_async_queue_push (batches, batches);
}

static void
await_step (GAsyncQueue *steps)
{
  fail_unless (g_async_queue_timeout_pop (steps, 30 * G_TIME_SPAN_SECOND) != NULL);
}

static GstPadProbeReturn
hold_run (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Steps *steps = data;

  g_async_queue_push (steps->runs, steps->runs);
  await_step (steps->permits);
  return GST_PAD_PROBE_OK;
}

static void
push_numbered (GstHarness *harness, gint number)
{
  GstBuffer *frame = gst_harness_create_buffer (harness, (gsize) 64 * 64 * 4);

  gst_buffer_memset (frame, 0, 0, gst_buffer_get_size (frame));
  GST_BUFFER_DURATION (frame) = 10 * GST_MSECOND;
  GST_BUFFER_PTS (frame) = number * GST_BUFFER_DURATION (frame);
  fail_unless_equals_int (gst_harness_push (harness, frame), GST_FLOW_OK);
}

/* The harness is live, and on its clock a run takes no time. */
GST_START_TEST (only_a_backlog_is_batched_during_a_run)
{
  if (!can_infer ())
    return;

  g_autoptr (GAsyncQueue) batches = g_async_queue_new (), runs = g_async_queue_new (),
                          permits = g_async_queue_new ();
  Steps steps = { batches, runs, permits };
  g_autoptr (GstHarness) harness = harness_new ("identity ! " FINDER "! identity", SQUARE, NULL);

  g_signal_connect_swapped (
      child (harness->element, "tensor"), "samples-selected", G_CALLBACK (note_batch), batches);
  gst_pad_add_probe (child (harness->element, "split")->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      hold_run, &steps, NULL);
  gst_harness_set_time (harness, 100 * GST_MSECOND);

  g_async_queue_push (permits, permits);
  for (gint number = 0; number < 2; number++) {
    push_numbered (harness, number);
    await_step (batches);
    await_step (runs);
  }
  /* Frame 1 had none behind it, so these wait for its run. */
  for (gint number = 2; number < 5; number++)
    push_numbered (harness, number);
  fail_if (g_async_queue_timeout_pop (batches, 20 * G_TIME_SPAN_MILLISECOND));

  /* Frame 2 has, so more are batched while its run is held. */
  g_async_queue_push (permits, permits);
  for (gint number = 2; number < 5; number++)
    await_step (batches);
  for (gint number = 2; number < 5; number++)
    g_async_queue_push (permits, permits);
  for (gint number = 0; number < 5; number++) {
    g_autoptr (GstBuffer) frame = gst_harness_pull (harness);

    fail_unless_equals_uint64 (GST_BUFFER_PTS (frame), number * GST_BUFFER_DURATION (frame));
  }
}
GST_END_TEST

GST_START_TEST (a_bad_change_leaves_the_last_good_model)
{
  static const struct {
    const gchar *property, *value, *cause;
  } changes[] = {
    { "model", "/nowhere.onnx", "No such file" },
    { "model", "$FILES/camera.yaml", "cannot load it" },
    { "model", "$MODELS/classifier.onnx", "the task cannot change" },
    { "classes", "bus", "does not give" },
    { "width", "96", "does not fit" },
    { "height", "640", "does not fit" },
  };

  if (!can_infer ())
    return;

  GstElement *pipeline = parse (RED "! " SQUARE " ! " FINDER "! " SINK "name=sink");
  g_autoptr (Seen) seen = watch (child (pipeline, "sink"));
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  FOR_EACH (change, changes)
  {
    g_autofree gchar *value = expand_files (change->value);

    note_description (change->value);
    gst_util_set_object_arg (G_OBJECT (child (pipeline, "infer")), change->property, value);
    fail_unless_equals_int (count_warnings (pipeline, change->cause), 1);
    fail_unless_equals_int (get_int (pipeline, "width"), 64);
    await_count (seen, CELLS);
  }
  g_object_set (child (pipeline, "infer"), "max-count", 5, NULL);
  await_count (seen, 5);
  count_warnings (pipeline, NULL);
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (each_stream_gets_its_own_frames_and_regions)
{
  if (!can_infer ())
    return;

  /* The model takes two slots at a time. */
  GstElement *pipeline = parse (
      "cudainfer name=infer model=$MODELS/wide-finder.onnx classes=person " RED
      "num-buffers=5 ! " SQUARE " ! infer.sink_0 videotestsrc pattern=blue num-buffers=9 ! " SQUARE
      " ! infer.sink_3 " RED
      "num-buffers=7 ! video/x-raw,width=64,height=32,framerate=100/1 ! infer.sink_7 "
      "infer.src_0 ! " SINK "name=a infer.src_3 ! " SINK "name=b infer.src_7 ! " SINK "name=c");
  Seen *seen[] = { watch (child (pipeline, "a")), watch (child (pipeline, "b")),
    watch (child (pipeline, "c")) };
  const guint frames[] = { 5, 9, 7 }, regions[] = { WIDE_CELLS, 0, WIDE_CELLS / 2 };

  fail_unless (play (pipeline) == NULL);
  pipeline_free (pipeline);
  for (gsize i = 0; i < G_N_ELEMENTS (seen); i++) {
    fail_unless_equals_int (seen[i]->counts->len, frames[i]);
    for (guint j = 0; j < frames[i]; j++)
      fail_unless_equals_int (g_array_index (seen[i]->counts, guint, j), regions[i]);
    seen_free (seen[i]);
  }
}
GST_END_TEST

GST_START_TEST (cameras_come_and_go_under_every_task)
{
  static const struct {
    const gchar *properties;
    guint regions;
  } tasks[] = {
    { "", CELLS },
    { "model=$MODELS/classifier.onnx", 0 },
    { "model=$MODELS/classifier.onnx task=embed", 0 },
    { "model=$MODELS/masker.onnx task=mask mean=0 std=1", 0 },
    { "model=$MODELS/enlarger.onnx task=image width=32 height=32 mean=0 std=1", 0 },
  };

  if (!can_infer ())
    return;
  FOR_EACH (task, tasks)
  {
    GstElement *pipeline = parse (
        RED "is-live=true ! " SQUARE " ! " FINDER "%s ! " SINK "name=sink", task->properties);
    GstElement *infer = child (pipeline, "infer");
    g_autoptr (GstElement) camera = parse (RED "is-live=true"), sink = parse (SINK "async=false");
    g_autoptr (Seen) first = watch (child (pipeline, "sink")), second = watch (sink);

    note_description (task->properties);
    gst_util_set_object_arg (G_OBJECT (infer), "fit", "stretch");
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    await_count (first, task->regions);
    /* Until then, the pipeline would start the camera before it is linked. */
    gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    gst_bin_add_many (GST_BIN (pipeline), camera, sink, NULL);
    gst_element_sync_state_with_parent (sink);
    fail_unless (gst_element_link_pads (infer, "src_1", sink, "sink") &&
        gst_element_link_pads (camera, "src", infer, "sink_1"));
    gst_element_sync_state_with_parent (camera);
    await_count (second, task->regions);

    gst_element_set_state (camera, GST_STATE_NULL);
    for (gint i = 0; i < 2; i++) {
      g_autoptr (GstPad) pad = gst_element_get_static_pad (infer, i ? "src_1" : "sink_1");

      gst_element_release_request_pad (infer, pad);
    }
    await_count (first, task->regions);
    pipeline_free (pipeline);
  }
}
GST_END_TEST

GST_START_TEST (a_tracker_fills_the_frames_that_interval_skips)
{
  if (!can_infer ())
    return;

  GstElement *pipeline =
      parse (RED "num-buffers=9 ! " SQUARE " ! " FINDER
                 "interval=3 ! cudatrack ! cudaredact labels=person ! " SINK "name=sink");
  g_autoptr (Seen) seen = watch (child (pipeline, "sink"));

  fail_unless (play (pipeline) == NULL);
  pipeline_free (pipeline);
  fail_unless_equals_int (seen->counts->len, 9);
  for (guint i = 0; i < seen->counts->len; i++)
    fail_unless_equals_int (g_array_index (seen->counts, guint, i), CELLS);
}
GST_END_TEST

/* Before 9.29, cuDNN loads a module for each handle and never unloads it. */
static gboolean
has_leaking_cudnn (void)
{
  gpointer library = dlopen ("libcudnn.so.9", RTLD_LAZY | RTLD_NOLOAD);
  size_t (*get_version) (void) = library ? dlsym (library, "cudnnGetVersion") : NULL;

  return get_version && get_version () < 92900;
}

/* Returns the bytes of the heap that are then in use. */
static gssize
play_again (GstElement *pipeline, gint times)
{
  for (gint i = 0; i < times; i++) {
    fail_unless (play (pipeline) == NULL);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  return (gssize) mallinfo2 ().uordblks;
}

GST_START_TEST (loading_a_model_again_leaves_no_memory_behind)
{
  /* The slack is for caches that fill slowly. */
  const gint times = 40, slack_each = 20000;

  if (!can_infer () || !can_run (mallinfo2 ().uordblks > 0, "the C library's malloc"))
    return;

  GstElement *pipeline = parse (
      RED "num-buffers=1 ! " SQUARE " ! cudainfer model=$MODELS/masker.onnx task=mask mean=0 std=1 "
          "! fakesink");
  const gssize before = play_again (pipeline, 10);
  if (can_run (!has_leaking_cudnn (), "cuDNN 9.29")) {
    const gssize growth = (play_again (pipeline, times) - before) / times;

    fail_unless (growth < slack_each, "each load left %zd bytes", growth);
  }
  pipeline_free (pipeline);
}
GST_END_TEST

#if HAVE_ANALYTICS
static void
check_classes (GstElement *sink, GstBuffer *frame, GstPad *pad, guint *count)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (frame);
  GstAnalyticsODMtd detection;
  GstAnalyticsClsMtd class;

  for (gpointer state = NULL; gst_analytics_relation_meta_iterate (
           meta, &state, gst_analytics_od_mtd_get_mtd_type (), &detection);)
    *count +=
        gst_analytics_relation_meta_get_direct_related (meta, detection.id,
            GST_ANALYTICS_REL_TYPE_ANY, gst_analytics_cls_mtd_get_mtd_type (), NULL, &class) &&
        gst_analytics_cls_mtd_get_quark (&class, 0) == g_quark_from_string ("red");
}

GST_START_TEST (a_class_is_an_analytics_entry_too)
{
  guint count = 0;

  if (!can_infer ())
    return;

  GstElement *pipeline =
      parse (RED "num-buffers=1 ! " SQUARE " ! " FINDER
                 "! cudainfer model=$MODELS/classifier.onnx source=regions ! " SINK "name=sink");
  g_signal_connect (child (pipeline, "sink"), "handoff", G_CALLBACK (check_classes), &count);
  fail_unless (play (pipeline) == NULL);
  pipeline_free (pipeline);
  fail_unless_equals_int (count, CELLS);
}
GST_END_TEST
#endif

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_new_model_leaves_no_frame_unexamined);
  tcase_add_test (tests, only_a_backlog_is_batched_during_a_run);
  tcase_add_test (tests, a_bad_change_leaves_the_last_good_model);
  tcase_add_test (tests, each_stream_gets_its_own_frames_and_regions);
  tcase_add_test (tests, cameras_come_and_go_under_every_task);
  tcase_add_test (tests, a_tracker_fills_the_frames_that_interval_skips);
  tcase_add_test (tests, loading_a_model_again_leaves_no_memory_behind);
#if HAVE_ANALYTICS
  tcase_add_test (tests, a_class_is_an_analytics_entry_too);
#endif
}
