/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How cudacompare pairs frames, and what it posts. */
#include <gst/base/gstaggregator.h>
#include <math.h>

#include "tests/check/transcript.h"

GST_START_TEST (frames_pair_with_the_nearest_within_half_a_frame)
{
  static const gint stream[][2] = { { 0, 100 }, { 40, 100 }, { 80, 100 }, { 120, 100 },
    { 160, 100 }, { 200, 100 }, { 0, 0 } };
  static const gint reference[][2] = { { 15, 101 }, { 50, 102 }, { 101, 103 }, { 175, 104 },
    { 0, 0 } };

  assert_transcript (two_inputs (), stream, reference, "0:1 40:2 120:3 160:4 (4, 2, 39.38) eos");
}
GST_END_TEST

GST_START_TEST (a_faster_reference_gives_its_nearest_frame)
{
  static const gint stream[][2] = { { 0, 100 }, { 40, 100 }, { 0, 0 } };
  static const gint reference[][2] = { { 0, 101 }, { 10, 102 }, { 20, 103 }, { 30, 104 },
    { 41, 105 }, { 50, 106 }, { 0, 0 } };

  assert_transcript (two_inputs (), stream, reference, "0:1 40:5 (2, 0, 36.99) eos");
}
GST_END_TEST

GST_START_TEST (frames_without_times_pair_in_order)
{
  static const gint stream[][2] = { { -1, 100 }, { -1, 100 }, { -1, 100 }, { 0, 0 } },
                    reference[][2] = { { -1, 101 }, { -1, 102 }, { 0, 0 } };

  assert_transcript (two_inputs (), stream, reference, "-1:1 -1:2 (2, 1, 44.15) eos");
}
GST_END_TEST

GST_START_TEST (alone_it_compares_with_the_frame_before)
{
  static const gint stream[][2] = { { 0, 100 }, { 40, 110 }, { 80, 110 }, { 0, 0 } };

  assert_transcript (parse (SOURCE ("stream") " ! cudacompare ! fakesink"), stream, NULL,
      "40:10 80:0 (2, 1, 31.14) eos");
}
GST_END_TEST

GST_START_TEST (a_tee_needs_no_queues)
{
  assert_transcript (
      parse ("videotestsrc num-buffers=3 ! " CAPS
             " ! tee name=t ! c.sink t. ! c.reference cudacompare name=c ! fakesink"),
      NULL, NULL, "0:0 40:0 80:0 (3, 0, inf) eos");
}
GST_END_TEST

static GstPadProbeReturn
renegotiate (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_BUFFER_OFFSET (info->data) % 7 == 6)
    gst_pad_mark_reconfigure (pad);
  return GST_PAD_PROBE_OK;
}

#define SLOWER "videorate drop-only=true ! " RAW "framerate=5/2"

GST_START_TEST (a_sparse_branch_does_not_stall_a_tee)
{
  static const gchar *const cases[][3] = {
    { "identity", "identity", "(30, 0, inf) eos" },
    { "identity", SLOWER, "(3, 27, inf) eos" },
    { SLOWER, "identity", "(3, 0, inf) eos" },
    { "identity", GAPS, "(0, 30, 0.00) eos" },
    { GAPS, "identity", "(0, 0, 0.00) eos" },
  };

  FOR_EACH (c, cases)
  {
    GstElement *pipeline = parse ("videotestsrc name=source num-buffers=30 ! " CAPS
                                  " ! tee name=t ! " SHORT_QUEUE " ! %s ! c.sink t. ! " SHORT_QUEUE
                                  " ! %s ! c.reference cudacompare name=c ! fakesink",
        (*c)[0], (*c)[1]);
    g_autoptr (GstPad) source = pad_of (pipeline, "source", "src");

    gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, renegotiate, NULL, NULL);
    assert_summary (pipeline, (*c)[2]);
  }
}
GST_END_TEST

GST_START_TEST (a_stalled_stream_does_not_hold_a_live_reference_up)
{
  assert_summary (
      parse ("videotestsrc is-live=true num-buffers=12 ! " CAPS " ! tee name=t ! " SHORT_QUEUE
             " ! valve drop=true drop-mode=forward-sticky-events ! c.sink t. ! " SHORT_QUEUE
             " ! c.reference cudacompare name=c ! fakesink async=false"),
      "(0, 0, 0.00) eos");
}
GST_END_TEST

GST_START_TEST (jitter_does_not_hide_the_nearest_frame)
{
  static const gint stream[][2] = { { 18, 100 }, { 58, 100 }, { 0, 0 } },
                    reference[][2] = { { 0, 101 }, { 34, 102 }, { 76, 103 }, { 0, 0 } };

  assert_transcript (two_inputs (), stream, reference, "18:2 58:3 (2, 0, 40.00) eos");
}
GST_END_TEST

static GstPadProbeReturn
send_gap_first (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  gst_pad_push_event (pad, gst_event_new_gap (5 * GST_MSECOND, 5 * GST_MSECOND));
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (a_near_frame_may_follow_a_short_gap)
{
  static const gint stream[][2] = { { 0, 100 }, { 0, 0 } },
                    reference[][2] = { { 10, 101 }, { 0, 0 } };
  GstElement *pipeline = two_inputs ();
  g_autoptr (GstPad) pad = pad_of (pipeline, "reference", "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, send_gap_first, NULL, NULL);
  assert_transcript (pipeline, stream, reference, "0:1 (1, 0, 48.13) eos");
}
GST_END_TEST

GST_START_TEST (frames_before_the_segment_use_up_no_reference)
{
  static const gint stream[][2] = { { 0, 50 }, { 40, 60 }, { 80, 100 }, { 120, 110 }, { 0, 0 } },
                    reference[][2] = { { 0, 100 }, { 40, 110 }, { 0, 0 } };
  GstElement *pipeline = two_inputs ();
  g_autoptr (GstPad) pad = pad_of (pipeline, "stream", "src");

  gst_pad_set_offset (pad, -80 * GST_MSECOND);
  assert_transcript (pipeline, stream, reference, "0:0 40:0 (2, 2, inf) eos");
}
GST_END_TEST

GST_START_TEST (the_reference_may_be_unlinked_for_a_while)
{
  g_autoptr (GstElement) element = parse ("cudacompare");
  g_autoptr (GstBus) bus = gst_bus_new ();
  GstHarness *stream = gst_harness_new_with_element (element, "sink", "src");
  GstHarness *reference = gst_harness_new_with_element (element, "reference", NULL);
  g_autoptr (GstPad) pad = gst_pad_get_peer (reference->srcpad);

  gst_element_set_bus (element, bus);
  gst_harness_set_live (stream, FALSE);
  gst_harness_set_live (reference, FALSE);
  gst_harness_set_src_caps_str (stream, CAPS);
  gst_harness_set_src_caps_str (reference, CAPS);
  for (guint i = 0; i < 6; i++) {
    if (i == 2)
      gst_pad_unlink (reference->srcpad, pad);
    if (i == 4)
      gst_pad_link (reference->srcpad, pad);
    gst_harness_push (stream, flat_frame (i * FRAME, 10 * i));
    gst_harness_push (reference, flat_frame (i * FRAME, 10 * i));
    gst_buffer_unref (gst_harness_pull (stream));
  }
  gst_harness_push_event (stream, gst_event_new_eos ());
  gst_harness_push_event (reference, gst_event_new_eos ());
  fail_unless (gst_harness_pull_until_eos (stream, &(GstBuffer *){ NULL }));
  gst_bus_post (bus, gst_message_new_eos (NULL));

  g_autofree gchar *text = transcript (element);
  fail_unless_equals_string (text, "0:0 40:0 120:10 160:0 200:0 (4, 2, inf) eos");
  gst_element_set_bus (element, NULL);
  gst_harness_teardown (reference);
  gst_harness_teardown (stream);
}
GST_END_TEST

GST_START_TEST (no_pair_is_lost_to_a_change_of_caps)
{
  static const gchar *const names[] = { "stream", "reference" };
  GstElement *pipeline = two_inputs ();
  g_autoptr (GstCaps) wider =
      gst_caps_from_string (RAW "format=GRAY8,width=8,height=1,framerate=25/1");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  FOR_EACH (name, names)
  {
    g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), *name);

    for (guint i = 0; i < 4; i++) {
      GstBuffer *frame = flat_frame (i * FRAME, 10 * i);

      GST_BUFFER_PTS (frame) += name == names ? 15 * GST_MSECOND : 0;
      if (i == 2)
        gst_app_src_set_caps (GST_APP_SRC (source), wider);
      gst_app_src_push_buffer (GST_APP_SRC (source), frame);
    }
    gst_app_src_end_of_stream (GST_APP_SRC (source));
  }
  assert_summary (pipeline, "(4, 0, inf) eos");
}
GST_END_TEST

GST_START_TEST (a_seekable_stream_stays_seekable)
{
  GstElement *pipeline = parse ("videotestsrc ! " CAPS " ! cudacompare ! fakesink");
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = FALSE;

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  fail_unless (gst_element_query (pipeline, query));
  gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  fail_unless (seekable);
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (a_stalled_reference_does_not_hold_a_camera_up)
{
  assert_transcript (parse ("videotestsrc is-live=true num-buffers=4 ! " CAPS " ! c.sink " SOURCE (
                         "reference") " is-live=true min-latency=0 max-latency=1000000000 ! "
                                      "c.reference cudacompare name=c ! fakesink"),
      NULL, NULL, "(0, 4, 0.00) eos");
}
GST_END_TEST

GST_START_TEST (a_late_reference_never_mixes_with_the_streams_own_frames)
{
  static const gint stream[][2] = { { 0, 100 }, { 40, 200 }, { 0, 0 } },
                    reference[][2] = { { 0, 101 }, { 40, 201 }, { 0, 0 } };
  GstElement *pipeline =
      parse (SOURCE ("stream") " ! cudacompare name=c wait-for-reference=true ! fakesink");
  GstElement *late = parse (SOURCE ("reference"));
  g_autoptr (GstElement) compare = gst_bin_get_by_name (GST_BIN (pipeline), "c");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  feed (pipeline, "stream", stream);
  g_autoptr (GstPad) sink = gst_element_get_static_pad (compare, "sink");
  while (!gst_aggregator_pad_has_buffer (GST_AGGREGATOR_PAD (sink)))
    g_thread_yield ();
  gst_bin_add (GST_BIN (pipeline), late);
  fail_unless (gst_element_link_pads (late, "src", compare, "reference") &&
      gst_element_sync_state_with_parent (late));
  gst_object_unref (late);
  assert_transcript (pipeline, NULL, reference, "0:1 40:1 (2, 0, 48.13) eos");
}
GST_END_TEST

GST_START_TEST (another_size_is_an_error)
{
  GstElement *pipeline =
      parse ("videotestsrc ! " CAPS " ! c.sink videotestsrc ! " RAW
             "format=GRAY8,width=8,height=8 ! c.reference cudacompare name=c ! fakesink");
  g_autofree gchar *error = play (pipeline);

  fail_unless_equals_string (error, "cannot compare GRAY8 4x2 with a reference of GRAY8 8x8");
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (frames_and_tags_pass_untouched)
{
  g_autoptr (GstElement) element = parse ("cudacompare");
  GstHarness *harness = gst_harness_new_with_element (element, "sink", "src");

  gst_harness_set_src_caps_str (harness, CAPS);
  gst_harness_push_event (
      harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "clip", NULL)));
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) input = noise_frame (CAPS, i);
    g_autoptr (GstBuffer) output = process (harness, gst_buffer_ref (input));
    fail_unless (output == input);
  }
  g_autoptr (GstEvent) tags = gst_pad_get_sticky_event (harness->sinkpad, GST_EVENT_TAG, 0);
  fail_unless (tags);

  gst_harness_push_event (harness, gst_event_new_gap (0, FRAME));
  for (GstEventType type = GST_EVENT_UNKNOWN; type != GST_EVENT_GAP;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);
    type = GST_EVENT_TYPE (event);
  }
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
  gst_pad_check_reconfigure (harness->srcpad);
  gst_harness_push_upstream_event (harness, gst_event_new_reconfigure ());
  fail_unless (gst_pad_check_reconfigure (harness->srcpad));
  gst_harness_teardown (harness);
}
GST_END_TEST

GST_START_TEST (tags_ahead_of_the_segment_follow_it)
{
  g_autoptr (GstElement) element = parse ("cudacompare");
  GstHarness *harness = gst_harness_new_with_element (element, "sink", "src");
  const GstEventType wanted[] = { GST_EVENT_STREAM_START, GST_EVENT_CAPS, GST_EVENT_SEGMENT,
    GST_EVENT_TAG };

  gst_harness_push_event (
      harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "clip", NULL)));
  gst_harness_set_src_caps_str (harness, CAPS);
  gst_buffer_unref (process (harness, noise_frame (CAPS, 0)));
  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);
    fail_unless_equals_int (GST_EVENT_TYPE (event), wanted[i]);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, frames_pair_with_the_nearest_within_half_a_frame);
  tcase_add_test (tests, a_faster_reference_gives_its_nearest_frame);
  tcase_add_test (tests, frames_without_times_pair_in_order);
  tcase_add_test (tests, alone_it_compares_with_the_frame_before);
  tcase_add_test (tests, a_tee_needs_no_queues);
  tcase_add_test (tests, a_sparse_branch_does_not_stall_a_tee);
  tcase_add_test (tests, a_stalled_stream_does_not_hold_a_live_reference_up);
  tcase_add_test (tests, jitter_does_not_hide_the_nearest_frame);
  tcase_add_test (tests, a_near_frame_may_follow_a_short_gap);
  tcase_add_test (tests, frames_before_the_segment_use_up_no_reference);
  tcase_add_test (tests, the_reference_may_be_unlinked_for_a_while);
  tcase_add_test (tests, no_pair_is_lost_to_a_change_of_caps);
  tcase_add_test (tests, a_seekable_stream_stays_seekable);
  tcase_add_test (tests, a_stalled_reference_does_not_hold_a_camera_up);
  tcase_add_test (tests, a_late_reference_never_mixes_with_the_streams_own_frames);
  tcase_add_test (tests, another_size_is_an_error);
  tcase_add_test (tests, frames_and_tags_pass_untouched);
  tcase_add_test (tests, tags_ahead_of_the_segment_follow_it);
}
