/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* States, events, timestamps, passthrough, live sources and damaged buffers. */
#include <gst/app/app.h>

#include "tests/check/support.h"

#define CAPS RAW "format=NV12,width=64,height=48,framerate=25/1"
#define ALL_FOUR "cudamirror ! cudaresize width=96 ! cudawarpaffine angle=10 ! cudacanny"

static GstBuffer *
timed_frame (guint index)
{
  GstBuffer *buffer = noise_frame (CAPS, index);

  GST_BUFFER_PTS (buffer) = index * FRAME;
  GST_BUFFER_DURATION (buffer) = FRAME;
  return buffer;
}

GST_START_TEST (timestamps_and_flags_pass)
{
  FOR_EACH_ELEMENT (element)
  {
    g_autoptr (GstHarness) harness = harness_new (element->busy, CAPS, NULL);
    GstBuffer *input = timed_frame (7);

    GST_BUFFER_DTS (input) = 5;
    GST_BUFFER_OFFSET (input) = 9;
    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_DISCONT | GST_VIDEO_BUFFER_FLAG_TFF);
    g_autoptr (GstBuffer) output = process (harness, input);
    fail_unless (GST_BUFFER_PTS (output) == 7 * FRAME && GST_BUFFER_DURATION (output) == FRAME);
    fail_unless (GST_BUFFER_DTS (output) == 5 && GST_BUFFER_OFFSET (output) == 9);
    fail_unless (GST_BUFFER_IS_DISCONT (output) &&
        GST_BUFFER_FLAG_IS_SET (output, GST_VIDEO_BUFFER_FLAG_TFF) !=
            g_str_equal (element->name, "cudadeinterlace"));
    fail_unless_equals_uint64 (gst_harness_query_latency (harness), element->mixes ? FRAME : 0);
  }
}
GST_END_TEST

GST_START_TEST (idle_filters_pass_the_same_buffer_on)
{
  FOR_EACH_ELEMENT (element)
  {
    if (!element->idle)
      continue;

    g_autoptr (GstHarness) harness = harness_new (element->idle, CAPS, NULL);
    g_autoptr (GstBuffer) input = noise_frame (CAPS, 1);
    g_autoptr (GstBuffer) passed = process (harness, gst_buffer_ref (input));

    fail_unless (passed == input);
    set (harness, element->wakes.property, element->wakes.value);
    g_autoptr (GstBuffer) changed = process (harness, gst_buffer_ref (input));
    fail_if (changed == input);
  }
  /* A size that is asked for, but is the input's. */
  g_autoptr (GstBuffer) input = noise_frame (CAPS, 1);
  g_autoptr (GstBuffer) passed =
      process_once ("cudaresize width=64 method=spline", CAPS, gst_buffer_ref (input));
  fail_unless (passed == input);
}
GST_END_TEST

GST_START_TEST (padded_frames_pass_only_to_those_who_read_metas)
{
  FOR_EACH_ELEMENT (element)
  {
    for (gint reads_meta = 0; element->idle && reads_meta < 2; reads_meta++) {
      g_autoptr (GstHarness) harness = harness_new (element->idle, NULL, NULL);
      g_autoptr (GstBuffer) input = noise_frame (RAW "format=GRAY8,width=16,height=4", 1);

      if (reads_meta)
        gst_harness_add_propose_allocation_meta (harness, GST_VIDEO_META_API_TYPE, NULL);
      gst_harness_set_src_caps_str (harness, RAW "format=GRAY8,width=8,height=4");
      gst_buffer_add_video_meta_full (
          input, 0, GST_VIDEO_FORMAT_GRAY8, 8, 4, 1, (gsize[4]){ 0 }, (gint[4]){ 16 });
      g_autoptr (GstBuffer) output = process (harness, gst_buffer_ref (input));
      fail_unless_equals_int (output == input, reads_meta);
      fail_unless_equals_int (gst_buffer_get_size (output), reads_meta ? 64 : 32);
    }
  }
}
GST_END_TEST

static void
await_gap_event (GstHarness *harness)
{
  for (GstEventType type = GST_EVENT_UNKNOWN; type != GST_EVENT_GAP;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);

    fail_unless (event);
    type = GST_EVENT_TYPE (event);
  }
}

static void
flush_with_a_frame (GstHarness *harness)
{
  GstEvent *start = gst_event_new_flush_start (), *stop = gst_event_new_flush_stop (TRUE);
  GstSegment segment;

  gst_event_set_seqnum (stop, gst_event_get_seqnum (start));
  gst_harness_push_event (harness, start);
  fail_unless_equals_int (gst_harness_push (harness, timed_frame (9)), GST_FLOW_FLUSHING);
  gst_harness_push_event (harness, stop);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
}

static void
assert_still_works (const Element *element, GstHarness *harness)
{
  assert_same (result_of (element, harness, CAPS, timed_frame (1)),
      result_on_cpu (element, CAPS, timed_frame (1)));
  assert_no_message (harness);
}

GST_START_TEST (flushes_gaps_and_late_frames)
{
  FOR_EACH_ELEMENT (element)
  {
    g_autoptr (GstHarness) harness = harness_new (element->busy, CAPS, NULL);
    GstBuffer *gap = gst_buffer_new ();

    gst_buffer_unref (process (harness, timed_frame (0)));
    gst_harness_push_upstream_event (
        harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, FRAME, FRAME));
    fail_unless_equals_int (gst_harness_push (harness, timed_frame (1)), GST_FLOW_OK);
    fail_unless (gst_harness_push_event (harness, gst_event_new_gap (2 * FRAME, FRAME)));
    await_gap_event (harness);
    g_autoptr (GstBuffer) late = gst_harness_try_pull (harness);
    fail_unless_equals_int (late != NULL, element->aggregates);

    GST_BUFFER_FLAG_SET (gap, GST_BUFFER_FLAG_GAP);
    if (element->aggregates) {
      GST_BUFFER_PTS (gap) = 3 * FRAME;
      fail_unless_equals_int (gst_harness_push (harness, gap), GST_FLOW_OK);
      await_gap_event (harness);
    } else {
      g_autoptr (GstBuffer) passed = process (harness, gap);
      fail_unless (gst_buffer_get_size (passed) == 0 &&
          GST_BUFFER_FLAG_IS_SET (passed, GST_BUFFER_FLAG_GAP));
    }

    flush_with_a_frame (harness);
    assert_still_works (element, harness);
  }
}
GST_END_TEST

static GstBuffer *
pull_preroll (GstElement *pipeline)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstSample) sample = gst_app_sink_pull_preroll (GST_APP_SINK (sink));

  return gst_buffer_ref (gst_sample_get_buffer (sample));
}

static void
check_seeks_and_states (const gchar *description)
{
  static const GstState states[] = { GST_STATE_PAUSED, GST_STATE_READY, GST_STATE_NULL };
  GstElement *pipeline =
      parse ("videotestsrc pattern=ball ! " CAPS " ! queue ! %s ! appsink name=sink", description);
  g_autoptr (GstBuffer) earliest = NULL;

  FOR_EACH (state, states)
  {
    gst_element_set_state (pipeline, *state);
    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    fail_unless_equals_int (gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
        GST_STATE_CHANGE_SUCCESS);
    fail_unless (
        gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 10 * FRAME));

    GstBuffer *frame = pull_preroll (pipeline);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (frame), 10 * FRAME);
    earliest = earliest ? earliest : gst_buffer_copy_deep (frame);
    assert_same (frame, gst_buffer_ref (earliest));
  }
  pipeline_free (pipeline);
}

GST_START_TEST (seeks_and_states_keep_the_picture)
{
  FOR_EACH_ELEMENT (element)
  {
    g_autofree gchar *twice = g_strconcat (
        "tee name=t ! queue ! c.sink_1  t. ! queue ! c.sink_0 ", element->busy, " name=c", NULL);

    check_seeks_and_states (element->mixes ? twice : element->busy);
  }
  check_seeks_and_states (ALL_FOUR " ! cudacompare");
}
GST_END_TEST

GST_START_TEST (turns_and_caps_change_together)
{
  static const gchar *const sizes[] = { RAW "format=NV12,width=640,height=480",
    RAW "format=YUY2,width=1280,height=720", RAW "format=I420,width=321,height=241" };
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", NULL, NULL);

  for (gint i = 0; i < 12; i++) {
    const gchar *caps = sizes[i / 3 % 3], *direction = i % 2 ? "90r" : "horiz";
    g_autofree gchar *filter = g_strconcat ("cudamirror video-direction=", direction, NULL);

    set (harness, "video-direction", direction);
    if (i % 3 == 0)
      gst_harness_set_src_caps_str (harness, caps);
    GstBuffer *output = process (harness, noise_frame (caps, i));
    fail_unless_equals_int (
        output_info (harness).width, i % 2 ? info_of (caps).height : info_of (caps).width);
    fail_unless_equals_uint64 (gst_buffer_get_size (output), output_info (harness).size);
    assert_same (output, process_on_cpu (filter, caps, noise_frame (caps, i)));
  }
}
GST_END_TEST

static void
check_small_fixed_pool (const gchar *description)
{
  g_autoptr (GstHarness) harness = harness_new (description, CAPS, NULL);
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, NULL, info_of (CAPS).size, 1, 1);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  for (guint i = 0; i < 10; i++) {
    GstBuffer *buffer = NULL;
    fail_unless_equals_int (
        gst_buffer_pool_acquire_buffer (pool, &buffer,
            &(GstBufferPoolAcquireParams){ .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT }),
        GST_FLOW_OK);
    draw_noise (buffer, i);
    fail_unless_equals_int (gst_harness_push (harness, buffer), GST_FLOW_OK);
  }
  g_autoptr (GstHarness) reference = harness_on_cpu (description, CAPS);
  for (guint i = 0; i < 10; i++)
    assert_same (gst_harness_pull (harness), process (reference, noise_frame (CAPS, i)));
  gst_buffer_pool_set_active (pool, FALSE);
}

/* As v4l2src, which stalls for good if its few buffers are held. */
GST_START_TEST (a_small_fixed_pool_never_runs_dry)
{
  FOR_EACH_ELEMENT (element)
  {
    if (!element->measures && !element->mixes)
      check_small_fixed_pool (element->busy);
  }
  check_small_fixed_pool (ALL_FOUR);
}
GST_END_TEST

GST_START_TEST (a_live_source_changes_size)
{
  GstElement *pipeline =
      parse ("videotestsrc is-live=true ! capsfilter name=size caps-change-mode=delayed caps=" CAPS
             " ! " ALL_FOUR " ! appsink name=sink sync=false max-buffers=1");
  g_autoptr (GstElement) size = gst_bin_get_by_name (GST_BIN (pipeline), "size");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstVideoInfo info = { 0 };

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gint i = 0; info.height != 96; i++) {
    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (GST_APP_SINK (sink));

    fail_unless (
        sample && i < 100 && gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
    fail_unless_equals_uint64 (gst_buffer_get_size (gst_sample_get_buffer (sample)), info.size);
    if (i == 2)
      gst_util_set_object_arg (
          G_OBJECT (size), "caps", RAW "format=BGRx,width=50,height=50,framerate=25/1");
  }
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (branches_do_not_disturb_each_other)
{
  g_autoptr (GString) description =
      g_string_new ("appsrc name=source caps=" CAPS " ! tee name=tee");
  const gchar *chain =
      "cudawarpaffine angle=%d ! cudaresize width=%d method=%d ! cudacanny high-threshold=%d";

  for (gint i = 0; i < 8; i++) {
    g_string_append (description, " tee. ! queue ! ");
    g_string_append_printf (description, chain, 5 * i, 40 + i, i, 100 + 20 * i);
    g_string_append_printf (description, " ! appsink name=%d sync=false", i);
  }
  GstElement *pipeline = parse ("%s", description->str);
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "source");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint frame = 0; frame < 6; frame++)
    gst_app_src_push_buffer (GST_APP_SRC (source), noise_frame (CAPS, frame));
  for (gint i = 0; i < 8 * 6; i++) {
    const gint branch = i % 8;
    g_autoptr (GstElement) sink =
        gst_bin_get_by_name (GST_BIN (pipeline), (gchar[]){ (gchar) ('0' + branch), 0 });
    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (GST_APP_SINK (sink));
    g_autofree gchar *solo =
        g_strdup_printf (chain, 5 * branch, 40 + branch, branch, 100 + 20 * branch);

    assert_same (gst_buffer_ref (gst_sample_get_buffer (sample)),
        process_on_cpu (solo, CAPS, noise_frame (CAPS, i / 8)));
  }
  pipeline_free (pipeline);
}
GST_END_TEST

static GstBuffer *
damaged_frame (gint damage)
{
  if (damage > 7)
    return damage == 8 ? gst_buffer_new () : gst_buffer_new_wrapped (g_malloc0 (100), 100);

  GstBuffer *buffer = noise_frame (CAPS, 1);
  GstVideoMeta *meta =
      damage > 0 ? gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_NV12, 64, 48) : NULL;

  switch (damage) {
    case 0:
    case 1:
      gst_buffer_resize (buffer, 0, 64 * 72 - 1);
      break;
    case 2:
      meta->offset[1] = G_MAXSIZE - 10;
      break;
    case 3:
      meta->stride[0] = -64;
      break;
    case 4:
      meta->stride[1] = 10;
      break;
    case 5:
      meta->height = 24;
      break;
    default: {
      GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

      *crop = (GstVideoCropMeta){ crop->meta, damage == 6 ? 33 : G_MAXUINT - 9, 0, 32, 48 };
    }
  }
  return buffer;
}

static void
check_damage_at_first (
    const Element *element, const gchar *description, gint damage, const gchar *cause)
{
  g_autoptr (GstHarness) harness = harness_new (description, CAPS, NULL);
  GstFlowReturn flow = GST_FLOW_OK;

  /* An aggregator queues frames, so only a later push returns the error. */
  for (gint i = 0; element->aggregates ? flow == GST_FLOW_OK && i < 5000 : i < 2; i++) {
    flow = gst_harness_push (harness, damaged_frame (damage));
    g_usleep (i > 1 ? 1000 : 0);
  }
  fail_unless_equals_int (flow, GST_FLOW_ERROR);
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
  assert_one_message (harness, GST_MESSAGE_ERROR, cause, "");

  if (element->aggregates)
    flush_with_a_frame (harness);
  if (description == element->busy)
    assert_still_works (element, harness);
  else
    assert_same (process (harness, noise_frame (CAPS, 1)), noise_frame (CAPS, 1));
}

static void
check_damage_later (
    const Element *element, const gchar *description, gint damage, const gchar *cause)
{
  g_autoptr (GstHarness) harness = harness_new (description, CAPS, NULL);

  for (guint i = 0; i < 10; i++) {
    if (i == 5 || i == 7) {
      fail_unless_equals_int (gst_harness_push (harness, damaged_frame (damage)), GST_FLOW_OK);
    } else {
      g_autoptr (GstBuffer) output = process (harness, timed_frame (i));
      fail_unless_equals_uint64 (GST_BUFFER_PTS (output), i * FRAME);
    }
  }
  assert_one_message (harness, GST_MESSAGE_WARNING, cause, "dropping");
}

static void
check_every_damage (void (*check) (const Element *, const gchar *, gint, const gchar *))
{
  static const gchar *const causes[] = { "too short for its caps", "too short for its video meta",
    "too short", "too short", "stride of 10", "contradicts", "crop meta", "outside", "has 0 bytes",
    "has 100 bytes" };

  FOR_EACH_ELEMENT (element)
  {
    for (gint damage = 0; damage < (gint) G_N_ELEMENTS (causes); damage++) {
      check (element, element->busy, damage, causes[damage]);
      if (element->idle)
        check (element, element->idle, damage, causes[damage]);
    }
  }
}

GST_START_TEST (a_damaged_first_buffer_is_one_clear_error)
{
  check_every_damage (check_damage_at_first);
}
GST_END_TEST

GST_START_TEST (later_damaged_buffers_are_dropped_with_one_warning)
{
  check_every_damage (check_damage_later);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, timestamps_and_flags_pass);
  tcase_add_test (tests, idle_filters_pass_the_same_buffer_on);
  tcase_add_test (tests, padded_frames_pass_only_to_those_who_read_metas);
  tcase_add_test (tests, flushes_gaps_and_late_frames);
  tcase_add_test (tests, seeks_and_states_keep_the_picture);
  tcase_add_test (tests, turns_and_caps_change_together);
  tcase_add_test (tests, a_small_fixed_pool_never_runs_dry);
  tcase_add_test (tests, a_live_source_changes_size);
  tcase_add_test (tests, branches_do_not_disturb_each_other);
  tcase_add_test (tests, a_damaged_first_buffer_is_one_clear_error);
  tcase_add_test (tests, later_damaged_buffers_are_dropped_with_one_warning);
}
