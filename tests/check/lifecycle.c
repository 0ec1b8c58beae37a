/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every element of the plugin must do, whatever its pads. The pipelines are made from the pad
 * templates, so a new element needs no entry here. */
#include "tests/check/support.h"

enum {
  FRAMES = 6,
  DAMAGED_FRAME = 2
};

typedef struct {
  GstElement *pipeline;
  guint n_sources;
  GChecksum *bytes; /* of all that reached the sink */
  guint buffers;
} Trial;

static gboolean
takes_frames (GstStaticPadTemplate *templ)
{
  g_autoptr (GstCaps) caps = gst_static_pad_template_get_caps (templ);

  return g_str_has_prefix (gst_structure_get_name (gst_caps_get_structure (caps, 0)), "video/");
}

/* A template of numbered sink pads gets two of them. A source pad gets a sink. */
static void
describe_pads (GString *text, GstStaticPadTemplate *templ, guint *n_sources)
{
  const gchar *number = strstr (templ->name_template, "%u");
  const gboolean is_sink = templ->direction == GST_PAD_SINK;

  for (gint i = 0; i < (number && is_sink ? 2 : 1); i++) {
    g_autofree gchar *pad = number
        ? g_strdup_printf (
              "%.*s%d", (gint) (number - templ->name_template), templ->name_template, i)
        : g_strdup (templ->name_template);

    if (is_sink)
      g_string_append_printf (text, " videotestsrc pattern=ball name=source%u ! %s tested.%s",
          (*n_sources)++, takes_frames (templ) ? "" : "cudatensor width=32 height=32 !", pad);
    else
      g_string_append_printf (text, " tested.%s ! %s fakesink name=sink signal-handoffs=true", pad,
          takes_frames (templ) ? "video/x-raw !" : "");
  }
}

static void
take_output (GstElement *sink, GstBuffer *buffer, GstPad *pad, Trial *trial)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  g_checksum_update (trial->bytes, map.data, (gssize) map.size);
  gst_buffer_unmap (buffer, &map);
  trial->buffers++;
}

static gboolean
needs_model (GstElementFactory *factory)
{
  return g_str_equal (GST_OBJECT_NAME (factory), "cudainfer");
}

static void
trial_init (Trial *trial, GstElementFactory *factory)
{
  g_autoptr (GString) text = g_string_new (GST_OBJECT_NAME (factory));

  *trial = (Trial){ .bytes = g_checksum_new (G_CHECKSUM_MD5) };
  g_string_append (text, " name=tested");
  if (needs_model (factory))
    g_string_append (text, " model=$MODELS/finder.onnx");
  for (const GList *templ = gst_element_factory_get_static_pad_templates (factory); templ;
       templ = templ->next)
    describe_pads (text, templ->data, &trial->n_sources);
  note_description (text->str);
  trial->pipeline = parse ("%s", text->str);
  /* An element that would leave out frames with nothing in them must give something to compare. */
  if (g_object_class_find_property (
          G_OBJECT_GET_CLASS (child (trial->pipeline, "tested")), "empty"))
    g_object_set (child (trial->pipeline, "tested"), "empty", TRUE, NULL);
  g_signal_connect (child (trial->pipeline, "sink"), "handoff", G_CALLBACK (take_output), trial);
}

/* Plays the first frames, after a flushing seek. Returns the checksum of the output. */
static gchar *
trial_play (Trial *trial)
{
  GstElement *pipeline = trial->pipeline;

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  fail_unless (
      gst_element_get_state (pipeline, NULL, NULL, 60 * GST_SECOND) == GST_STATE_CHANGE_SUCCESS);
  fail_unless (gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, FRAMES * GST_SECOND / 30 - GST_MSECOND));
  g_checksum_reset (trial->bytes);
  trial->buffers = 0;
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), 60 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  fail_unless (end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS);
  return g_strdup (g_checksum_get_string (trial->bytes));
}

static void
report_death (gpointer deaths, GObject *element)
{
  g_async_queue_push (deaths, element);
  g_async_queue_unref (deaths);
}

/* Fails unless the element goes with its pipeline. GStreamer's thread that finished the last change
 * of state may hold that a little longer. */
static void
trial_clear (Trial *trial)
{
  g_autoptr (GAsyncQueue) deaths = g_async_queue_new ();

  g_object_weak_ref (
      G_OBJECT (child (trial->pipeline, "tested")), report_death, g_async_queue_ref (deaths));
  pipeline_free (trial->pipeline);
  fail_unless (g_async_queue_timeout_pop (deaths, 60 * G_TIME_SPAN_SECOND) != NULL);
  g_checksum_free (trial->bytes);
}

static void
for_each_factory (void (*check) (GstElementFactory *factory))
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "cudafilters");

  fail_if (features == NULL);
  for (const GList *feature = features; feature; feature = feature->next) {
    if (!needs_model (feature->data) || can_infer ())
      check (feature->data);
  }
  gst_plugin_feature_list_free (features);
}

/* A live source can neither seek nor repeat itself, and has a suite of its own. */
static gboolean
is_source (GstElementFactory *factory)
{
  return gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_SRC);
}

static void
check_replays (GstElementFactory *factory)
{
  static const GstState states[] = { GST_STATE_PAUSED, GST_STATE_READY, GST_STATE_NULL };
  Trial trial;

  if (is_source (factory))
    return;
  trial_init (&trial, factory);
  g_autofree gchar *expected = trial_play (&trial);
  fail_unless (trial.buffers >= FRAMES);
  FOR_EACH (state, states)
  {
    gst_element_set_state (trial.pipeline, *state);
    g_autofree gchar *again = trial_play (&trial);
    assert_equals_string (again, expected);
  }
  trial_clear (&trial);
}

GST_START_TEST (a_seek_or_a_restart_gives_the_same_output)
{
  for_each_factory (check_replays);
}
GST_END_TEST

static void
check_backends (GstElementFactory *factory)
{
  Trial trials[2];

  if (is_source (factory))
    return;
  trial_init (&trials[0], factory);
  trial_init (&trials[1], factory);
  GObject *element = G_OBJECT (child (trials[1].pipeline, "tested"));
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "backend"))
    gst_util_set_object_arg (element, "backend", "cpu");

  g_autofree gchar *on_gpu = trial_play (&trials[0]), *on_cpu = trial_play (&trials[1]);
  assert_equals_string (on_gpu, on_cpu);
  trial_clear (&trials[0]);
  trial_clear (&trials[1]);
}

GST_START_TEST (both_backends_give_the_same_bytes)
{
  if (can_run (on_cuda (), "the CUDA backend"))
    for_each_factory (check_backends);
}
GST_END_TEST

static GstPadProbeReturn
damage (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (info);

  if (GST_BUFFER_OFFSET (frame) == DAMAGED_FRAME) {
    info->data = gst_buffer_new_allocate (NULL, 16, NULL);
    gst_buffer_copy_into (info->data, frame, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    gst_buffer_unref (frame);
  }
  return GST_PAD_PROBE_OK;
}

static void
check_damage (GstElementFactory *factory)
{
  Trial trial;

  if (is_source (factory))
    return;
  trial_init (&trial, factory);
  for (guint i = 0; i < trial.n_sources; i++) {
    g_autofree gchar *name = g_strdup_printf ("source%u", i);
    GstPad *pad = child (trial.pipeline, name)->srcpads->data;
    const gulong probe = gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, damage, NULL, NULL);

    g_free (trial_play (&trial));
    fail_unless (trial.buffers >= FRAMES - 1);
    gst_element_set_state (trial.pipeline, GST_STATE_READY);
    gst_pad_remove_probe (pad, probe);
  }
  trial_clear (&trial);
}

GST_START_TEST (a_damaged_frame_on_any_pad_costs_at_most_itself)
{
  for_each_factory (check_damage);
}
GST_END_TEST

static gboolean
ask_after_stop (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstQuery) allocation = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  fail_unless (gst_pad_set_active (pad, FALSE));
  fail_if (gst_pad_query (pad, allocation), "%s:%s", GST_DEBUG_PAD_NAME (pad));
  fail_if (gst_pad_query (pad, drain), "%s:%s", GST_DEBUG_PAD_NAME (pad));
  return TRUE;
}

static void
check_late_queries (GstElementFactory *factory)
{
  Trial trial;

  if (is_source (factory))
    return;
  trial_init (&trial, factory);
  g_free (trial_play (&trial));
  fail_unless (
      gst_element_foreach_sink_pad (child (trial.pipeline, "tested"), ask_after_stop, NULL));
  trial_clear (&trial);
}

/* Upstream stops later, and an answer would use what the element is freeing. */
GST_START_TEST (a_stopped_pad_answers_no_query_of_the_stream)
{
  for_each_factory (check_late_queries);
}
GST_END_TEST

static void
check_name (GstElementFactory *factory)
{
  g_autoptr (GstElement) element = gst_object_ref_sink (gst_element_factory_create (factory, NULL));

  fail_unless (g_str_has_prefix (GST_OBJECT_NAME (element), GST_OBJECT_NAME (factory)), "%s",
      GST_OBJECT_NAME (element));
}

GST_START_TEST (default_names_are_those_that_users_type)
{
  for_each_factory (check_name);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_seek_or_a_restart_gives_the_same_output);
  tcase_add_test (tests, both_backends_give_the_same_bytes);
  tcase_add_test (tests, a_damaged_frame_on_any_pad_costs_at_most_itself);
  tcase_add_test (tests, a_stopped_pad_answers_no_query_of_the_stream);
  tcase_add_test (tests, default_names_are_those_that_users_type);
}
