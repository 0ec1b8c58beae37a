/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which context the elements take, and what is left of it when they are gone. */
#include <gst/app/app.h>

#include "tests/check/cuda-library.h"

static GstElement *
ready_pipeline (const gchar *description, GstCudaContext *context)
{
  GstElement *pipeline = parse ("%s", description);

  if (context) {
    g_autoptr (GstContext) wrapped = gst_context_new_cuda_context (context);
    gst_element_set_context (pipeline, wrapped);
  }
  fail_unless_equals_int (
      gst_element_set_state (pipeline, GST_STATE_READY), GST_STATE_CHANGE_SUCCESS);
  return pipeline;
}

static GstCudaContext *
context_in (GstElement *pipeline, const gchar *name)
{
  return context_of (child (pipeline, name)->sinkpads->data);
}

GST_START_TEST (contexts_are_shared)
{
  const gchar *description = "fakesrc ! cudamirror name=a ! queue ! cudacompare name=b ! fakesink";
  GstCudaContext *own = gst_cuda_context_new (0);
  GstElement *pipelines[] = { ready_pipeline (description, NULL),
    ready_pipeline (description, NULL), ready_pipeline (description, own) };
  g_autoptr (GstContext) announced = gst_element_get_context (pipelines[0], GST_CUDA_CONTEXT_TYPE);

  fail_unless (announced);
  fail_unless (context_in (pipelines[0], "a") == context_in (pipelines[0], "b") &&
      context_in (pipelines[0], "a") == context_in (pipelines[1], "b"));
  fail_unless (context_in (pipelines[2], "a") == own && context_in (pipelines[2], "b") == own &&
      own != context_in (pipelines[0], "a"));
  FOR_EACH (pipeline, pipelines)
  pipeline_free (*pipeline);
  gst_object_unref (own);
}
GST_END_TEST

static gboolean
is_primary (GstCudaContext *context)
{
  gpointer primary = NULL;

  fail_unless (CUF_DRIVER_CALL (NULL, cuDevicePrimaryCtxRetain, &primary, 0));
  cuf_driver.cuDevicePrimaryCtxRelease (0);
  return gst_cuda_context_get_handle (context) == primary;
}

/* Asks as nvh264enc does, which opens while the elements before it are still in NULL. */
GST_START_TEST (the_primary_context_is_offered_before_ready)
{
  const gchar *description = "fakesrc ! cudamirror name=a ! cudacompare name=b ! fakesink";
  GstCudaContext *own = gst_cuda_context_new (0);

  fail_unless (cuf_driver_load (&(gint){ 0 }, NULL));
  for (gint given = 0; given < 2; given++) {
    GstElement *pipeline = parse ("%s", description);

    if (given) {
      g_autoptr (GstContext) wrapped = gst_context_new_cuda_context (own);
      gst_element_set_context (pipeline, wrapped);
    }
    GstCudaContext *offered = context_of (child (pipeline, "b")->srcpads->data);
    fail_unless (given ? offered == own : is_primary (offered));
    gst_element_set_state (pipeline, GST_STATE_READY);
    fail_unless (context_in (pipeline, "a") == offered && context_in (pipeline, "b") == offered);
    pipeline_free (pipeline);
  }
  gst_object_unref (own);

  g_autoptr (GstElement) on_cpu = parse ("cudamirror backend=cpu");
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  fail_if (gst_pad_query (on_cpu->srcpads->data, query));
}
GST_END_TEST

GST_START_TEST (frames_outlive_their_pipeline_and_enter_another_context)
{
  static const gchar *const all_caps[] = { CAPS, CUDA FRAME_CAPS };

  FOR_EACH (caps, all_caps)
  {
    g_autofree gchar *description = g_strdup_printf (
        "videotestsrc num-buffers=1 pattern=white ! " CAPS " ! cudamirror ! %s ! appsink name=sink",
        *caps);
    GstCudaContext *other = gst_cuda_context_new (0);
    GstElement *pipeline = ready_pipeline (description, other);

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    g_autoptr (GstSample) sample =
        gst_app_sink_pull_sample (GST_APP_SINK (child (pipeline, "sink")));
    gst_object_unref (other);
    pipeline_free (pipeline);

    assert_flat (
        process_once ("cudamirror", *caps, gst_buffer_ref (gst_sample_get_buffer (sample))), 255);
    assert_flat (gst_buffer_ref (gst_sample_get_buffer (sample)), 255);
  }
}
GST_END_TEST

static guint
count_threads (void)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (tasks))
    count++;
  return count;
}

static size_t
free_device_memory (GstCudaContext *context)
{
  CUresult (*get_info) (size_t *, size_t *) = device_symbol ("cuMemGetInfo_v2");
  size_t available = 0, total;

  gst_cuda_context_push (context);
  get_info (&available, &total);
  gst_cuda_context_pop (NULL);
  return available;
}

GST_START_TEST (a_hundred_lives_leak_nothing)
{
  /* Spares grow until each size has had its busiest moment, which would look like a leak. */
  release_context ();
  g_setenv ("CUDAFILTERS_SPARE_MIB", "0", TRUE);
  g_autoptr (GstHarness) keeper = harness_new ("cudamirror", NULL, NULL);
  GstCudaContext *context = context_of (filter_of (keeper)->srcpads->data);
  size_t memory = 0;
  guint threads = 0;

  for (gint life = 0; life < 105; life++) {
    GstElement *pipeline = parse (
        "videotestsrc num-buffers=3 ! " RAW
        "format=NV12,width=256,height=256 ! cudamirror ! queue ! cudaresize width=200 ! " CUDA
        "format=NV12 ! cudawarpaffine angle=10 ! cudacanny ! cudacompare ! filesink "
        "location=/dev/null");

    fail_if (play (pipeline));
    pipeline_free (pipeline);
    memory = life < 5 ? free_device_memory (context) : memory;
    threads = life < 5 ? MAX (threads, count_threads ()) : threads;
  }
  fail_unless (free_device_memory (context) >= memory);
  fail_unless (count_threads () <= threads + 2); /* GLib keeps up to two idle ones. */
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, contexts_are_shared);
  tcase_add_test (tests, the_primary_context_is_offered_before_ready);
  tcase_add_test (tests, frames_outlive_their_pipeline_and_enter_another_context);
  tcase_add_test (tests, a_hundred_lives_leak_nothing);
}
