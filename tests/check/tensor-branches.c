/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the streams behind cudatensorsplit flow, each by itself and in step with the others. */
#include "tests/check/rig.h"

#define SLOT "width=32 height=32 "

GST_START_TEST (a_stream_that_is_left_out_gets_a_gap)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", TRUE);

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, RAW "format=I420,width=24,height=10");
  rig_add_camera (rig, 2, NULL);
  for (guint number = 0; number < 3; number++) {
    rig_push_noise (rig, 0, number);
    if (number == 1)
      rig_push_noise (rig, 1, number);
    rig_set_time (rig, (number + 1) * FRAME);
    rig_expect_noise (rig, 0, number);
    if (number == 1)
      rig_expect_noise (rig, 1, number);
    else
      fail_unless_equals_uint64 (rig_pull_gap (rig, &rig->streams[1]), number * FRAME);
    fail_unless_equals_uint64 (rig_pull_gap (rig, &rig->streams[2]), number * FRAME);

    g_autoptr (GstCaps) known = gst_pad_get_current_caps (rig->streams[1].pad);
    g_autoptr (GstCaps) guessed = gst_pad_get_current_caps (rig->streams[2].pad);
    assert_fields (gst_caps_get_structure (known, 0), "format=I420,width=24");
    assert_fields (gst_caps_get_structure (guessed, 0), "width=1280,height=720");
  }
}
GST_END_TEST

GST_START_TEST (a_stream_ends_by_itself_and_can_start_again)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  rig_send (rig, 1, gst_event_new_eos ());
  rig_pull_end (rig, &rig->streams[1]);
  rig_push_noise (rig, 0, 0);
  rig_expect_noise (rig, 0, 0);

  rig_remove_camera (rig, 1);
  rig_add_camera (rig, 1, SMALL);
  for (guint i = 0; i < 2; i++)
    rig_push_noise (rig, i, 1);
  for (guint i = 0; i < 2; i++) {
    rig_expect_noise (rig, i, 1);
    rig_send (rig, i, gst_event_new_eos ());
    rig_pull_end (rig, &rig->streams[i]);
  }
}
GST_END_TEST

GST_START_TEST (one_branch_that_fails_to_flow_stops_no_other)
{
  static const GstFlowReturn flows[] = { GST_FLOW_EOS, GST_FLOW_FLUSHING, GST_FLOW_NOT_LINKED,
    GST_FLOW_NOT_NEGOTIATED };

  FOR_EACH (flow, flows)
  {
    g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

    rig_add_camera (rig, 0, SMALL);
    rig_add_camera (rig, 1, SMALL);
    for (guint number = 0; number < 4; number++) {
      rig_push_noise (rig, 0, number);
      rig_push_noise (rig, 1, number);
      rig_expect_noise (rig, 1, number);
      if (number == 0)
        rig_expect_noise (rig, 0, 0);
      g_atomic_int_set (&rig->streams[0].flow, *flow);
    }
    if (*flow == GST_FLOW_NOT_NEGOTIATED)
      rig_expect (rig, GST_MESSAGE_WARNING, "on src_0: downstream does not take its new caps");
  }
}
GST_END_TEST

GST_START_TEST (a_camera_negotiates_with_its_own_branch)
{
  GstElement *pipeline = parse ("cudatensor name=t " SLOT "! queue ! cudatensorsplit name=s "
                                "videotestsrc num-buffers=2 ! t.sink_0 "
                                "videotestsrc num-buffers=3 ! t.sink_1 "
                                "s.src_0 ! queue ! " RAW "format=GRAY8,width=10 ! fakesink "
                                "s.src_1 ! queue ! " RAW "format=YUY2,width=12 ! fakesink");

  fail_if (play (pipeline));
  pipeline_free (pipeline);
}
GST_END_TEST

static GstClockTime
first_time (GstElement *pipeline, const gchar *sink)
{
  g_autoptr (GstSample) sample = NULL;

  g_signal_emit_by_name (child (pipeline, sink), "pull-preroll", &sample);
  return GST_BUFFER_PTS (gst_sample_get_buffer (sample));
}

GST_START_TEST (a_seek_reaches_every_file_through_two_models)
{
  GstElement *pipeline = parse ("cudatensor name=t " SLOT "! cudatensorsplit name=s "
                                "cudatensor name=u source=regions ! cudatensorsplit name=v "
                                "videotestsrc num-buffers=60 ! " SMALL " ! t.sink_0 "
                                "videotestsrc num-buffers=50 ! " SMALL " ! t.sink_1 "
                                "s.src_0 ! u.sink_0 s.src_1 ! u.sink_1 "
                                "v.src_0 ! queue ! appsink name=a sync=false wait-on-eos=false "
                                "v.src_1 ! queue ! appsink name=b sync=false wait-on-eos=false");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  fail_unless_equals_uint64 (first_time (pipeline, "a") + first_time (pipeline, "b"), 0);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  fail_unless (
      gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND));
  fail_unless_equals_uint64 (first_time (pipeline, "a"), GST_SECOND);
  fail_unless_equals_uint64 (first_time (pipeline, "b"), GST_SECOND);
  fail_if (play (pipeline));
  pipeline_free (pipeline);
}
GST_END_TEST

/* As a sink does while another prerolls. Were a push to block, the test would never end. */
GST_START_TEST (a_blocked_live_branch_loses_its_oldest_frames_and_holds_up_no_other)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", TRUE);

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  g_mutex_lock (&rig->streams[0].busy);
  for (guint number = 0; number < 40; number++) {
    rig_push_noise (rig, 0, number);
    rig_push_noise (rig, 1, number);
    rig_expect_noise (rig, 1, number);
    if (number == 0)
      rig_expect_noise (rig, 0, 0);
  }
  g_mutex_unlock (&rig->streams[0].busy);
  for (guint number = 8; number < 40; number++)
    rig_expect_noise (rig, 0, number);
  rig_expect (rig, GST_MESSAGE_WARNING, "on src_0: downstream is 32 frames behind");
}
GST_END_TEST

static GstPadProbeReturn
count_slowly (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_usleep (1000);
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (files_of_different_rates_reach_one_slow_muxer_whole)
{
  GstElement *pipeline =
      parse ("cudatensor name=t " SLOT "! cudatensorsplit name=s "
             "cudatensor name=u source=regions ! cudatensorsplit name=v "
             "videotestsrc num-buffers=90 ! " RAW
             "format=UYVY,width=16,height=16,framerate=30/1 ! t.sink_0 "
             "videotestsrc num-buffers=30 ! " RAW
             "format=UYVY,width=16,height=16,framerate=10/1 ! t.sink_1 "
             "s.src_0 ! u.sink_0 s.src_1 ! u.sink_1 qtmux name=m ! filesink location=/dev/null "
             "v.src_0 ! queue ! m. v.src_1 ! queue ! m.");
  gint counts[2] = { 0 };

  for (guint i = 0; i < 2; i++)
    gst_pad_add_probe (g_list_nth_data (child (pipeline, "v")->srcpads, i),
        GST_PAD_PROBE_TYPE_BUFFER, count_slowly, &counts[i], NULL);
  fail_if (play (pipeline));
  pipeline_free (pipeline);
  fail_unless_equals_int (counts[0] + counts[1], 120);
}
GST_END_TEST

static void
push_long_frame (Rig *rig, guint stream, guint number, guint length)
{
  GstBuffer *frame = rig_noise (rig, stream, number);

  GST_BUFFER_PTS (frame) = number * FRAME;
  GST_BUFFER_DURATION (frame) = length * FRAME;
  fail_unless_equals_int (gst_pad_push (rig->cameras[stream], frame), GST_FLOW_OK);
}

/* The first joins at once, though it is ahead too. */
GST_START_TEST (a_frame_that_is_ahead_waits_and_no_gap_cuts_the_last_one_short)
{
  for (gboolean live = FALSE; live <= TRUE; live++) {
    g_autoptr (Rig) rig = rig_new (SLOT, "", live);

    rig_add_camera (rig, 0, SMALL);
    rig_add_camera (rig, 1, SMALL);
    push_long_frame (rig, 1, 1, 2);
    for (guint number = 0; number < 4; number++) {
      if (number == 1)
        push_long_frame (rig, 1, 3, 2);
      rig_push_noise (rig, 0, number);
      rig_expect_noise (rig, 0, number);
      if (number % 3 == 0)
        rig_expect_noise (rig, 1, MAX (number, 1));
      else
        fail_unless_equals_uint64 (rig_pull_gap (rig, &rig->streams[1]), 3 * FRAME);
    }
  }
}
GST_END_TEST

GST_START_TEST (a_camera_does_not_wait_for_one_that_lags)
{
  g_autoptr (Rig) rig = rig_new (SLOT "latency=1000000000", "", TRUE);

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  for (guint number = 0; number < 3; number++) {
    rig_set_time (rig, (number + 10) * FRAME);
    rig_push_noise (rig, 0, number);
    rig_push_noise (rig, 1, number + 10);
    rig_expect_noise (rig, 0, number);
    rig_expect_noise (rig, 1, number + 10);
  }
}
GST_END_TEST

GST_START_TEST (files_wait_for_a_branch_whose_decoder_is_not_linked_yet)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

  rig_add_branch (rig, 1);
  rig_add_camera (rig, 0, SMALL);
  rig_push_noise (rig, 0, 0);
  fail_if (g_async_queue_timeout_pop (rig->streams[0].items, 50 * G_TIME_SPAN_MILLISECOND));
  rig_add_camera (rig, 1, SMALL);
  rig_push_noise (rig, 1, 0);
  rig_expect_noise (rig, 0, 0);
  rig_expect_noise (rig, 1, 0);
}
GST_END_TEST

GST_START_TEST (a_branch_that_never_gets_a_stream_is_named)
{
  if (!can_run (!on_cuda (), "five seconds, which one backend is enough for"))
    return;

  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);
  rig_add_branch (rig, 7);
  rig_add_camera (rig, 0, SMALL);
  rig_push_noise (rig, 0, 0);
  rig_expect (rig, GST_MESSAGE_WARNING, "has src_7, but nothing is linked to sink_7");
  rig_expect_noise (rig, 0, 0);
}
GST_END_TEST

GST_START_TEST (caps_that_a_branch_refuses_from_the_start_are_an_error)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

  rig_add_camera (rig, 0, SMALL);
  g_atomic_int_set (&rig->streams[0].flow, GST_FLOW_NOT_NEGOTIATED);
  rig_push_noise (rig, 0, 0);
  rig_expect (rig, GST_MESSAGE_ERROR, "downstream of src_0 does not take video/x-raw");
}
GST_END_TEST

static GstPadProbeReturn
release_own_pad (GstPad *pad, GstPadProbeInfo *info, gpointer rig)
{
  gst_element_release_request_pad (((Rig *) rig)->split, pad);
  g_async_queue_push (((Rig *) rig)->streams[0].items, gst_event_new_eos ());
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (a_branch_can_be_released_from_its_own_probe)
{
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  gst_pad_add_probe (
      GST_PAD_PEER (rig->streams[0].pad), GST_PAD_PROBE_TYPE_BUFFER, release_own_pad, rig, NULL);
  for (guint number = 0; number < 8; number++) {
    rig_push_noise (rig, 0, number);
    rig_push_noise (rig, 1, number);
    rig_expect_noise (rig, 1, number);
  }
  rig_pull_end (rig, &rig->streams[0]);
}
GST_END_TEST

typedef struct {
  Rig *rig;
  GstClockTime takes;
} Model;

static GBytes *
pass_time (GstElement *split, GstSample *sample, const Model *model)
{
  gst_test_clock_advance_time (model->rig->clock, (GstClockTimeDiff) model->takes);
  return NULL;
}

GST_START_TEST (the_latency_follows_the_models_time_but_not_its_warm_up)
{
  static const struct {
    guint batches, model_ms, latency_ms;
    gboolean is_announced;
  } steps[] = {
    { 2, 3000, 0, FALSE },
    { 32, 4, 0, FALSE },
    { 3, 100, 250, TRUE },
    { 32, 120, 250, FALSE },
    { 32, 40, 250, FALSE },
    { 32, 20, 50, TRUE },
  };
  g_autoptr (Rig) rig = rig_new (SLOT, "", TRUE);
  Model model = { rig };
  guint number = 0;

  g_signal_connect (rig->split, "annotate", G_CALLBACK (pass_time), &model);
  rig_add_camera (rig, 0, SMALL);
  FOR_EACH (step, steps)
  {
    g_autoptr (GstQuery) query = gst_query_new_latency ();
    gboolean is_announced = FALSE;
    GstClockTime latency;

    model.takes = step->model_ms * GST_MSECOND;
    for (guint i = 0; i < step->batches; i++, number++) {
      rig_push_noise (rig, 0, number);
      rig_expect_noise (rig, 0, number);
    }
    fail_unless (gst_pad_peer_query (rig->streams[0].pad, query));
    gst_query_parse_latency (query, NULL, &latency, NULL);
    fail_unless_equals_uint64 (latency, FRAME + step->latency_ms * GST_MSECOND);
    for (GstMessage *message;
         (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (rig->pipeline), GST_MESSAGE_LATENCY));
         gst_message_unref (message))
      is_announced |= message->src == GST_OBJECT (rig->split);
    fail_unless_equals_int (is_announced, step->is_announced);
  }
}
GST_END_TEST

static GstPadProbeReturn
note_item (GstPad *pad, GstPadProbeInfo *info, gpointer order)
{
  const GstStructure *fields =
      GST_IS_EVENT (info->data) ? gst_event_get_structure (info->data) : NULL;

  if (GST_IS_BUFFER (info->data))
    g_string_append (order, "frame ");
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS)
    g_string_append (order, "caps ");
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CUSTOM_DOWNSTREAM)
    g_string_append_printf (order, "%s ", gst_structure_get_name (fields));
  return GST_PAD_PROBE_OK;
}

static void
send_custom (Rig *rig, guint stream, const gchar *name)
{
  rig_send (rig, stream,
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty (name)));
}

GST_START_TEST (events_leave_on_their_own_branch_and_in_their_place)
{
  g_autoptr (GString) one = g_string_new (NULL);
  g_autoptr (GString) other = g_string_new (NULL);
  g_autoptr (Rig) rig = rig_new (SLOT, "", FALSE);

  for (guint i = 0; i < 2; i++) {
    rig_add_camera (rig, i, SMALL);
    gst_pad_add_probe (
        rig->streams[i].pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, note_item, i ? other : one, NULL);
  }
  send_custom (rig, 0, "begin");
  for (guint number = 0; number < 2; number++) {
    if (number == 1)
      rig_send (
          rig, 0, gst_video_event_new_downstream_force_key_unit (FRAME, FRAME, FRAME, TRUE, 1));
    rig_push_noise (rig, 0, number);
    rig_push_noise (rig, 1, number);
    rig_expect_noise (rig, 0, number);
    rig_expect_noise (rig, 1, number);
  }
  send_custom (rig, 1, "end");
  for (guint i = 0; i < 2; i++)
    rig_send (rig, i, gst_event_new_eos ());
  for (guint i = 0; i < 2; i++)
    rig_pull_end (rig, &rig->streams[i]);
  fail_unless_equals_string (one->str, "caps begin frame GstForceKeyUnit frame ");
  fail_unless_equals_string (other->str, "caps frame frame end ");
}
GST_END_TEST

GST_START_TEST (a_frame_stamped_an_hour_ahead_stops_no_camera)
{
  static const guint hour = 3600 * 25;
  g_autoptr (Rig) rig = rig_new (SLOT, "", TRUE);

  rig_add_camera (rig, 0, SMALL);
  rig_add_camera (rig, 1, SMALL);
  for (guint number = 0; number < 10; number++) {
    /* One stray time, and then a clock that has been set. */
    const guint stamp = number == 2 || number >= 6 ? hour + number : number;

    rig_set_time (rig, number * FRAME);
    rig_push_noise (rig, 0, number);
    rig_push_noise (rig, 1, stamp);
    rig_expect_noise (rig, 0, number);

    g_autoptr (GstBuffer) frame = rig_pull (rig, &rig->streams[1]);
    if (number == 2 || number == 6)
      fail_unless (GST_BUFFER_PTS (frame) > (number - 1) * FRAME &&
          GST_BUFFER_PTS (frame) <= number * FRAME);
    else
      fail_unless_equals_uint64 (GST_BUFFER_PTS (frame), stamp * FRAME);
  }
}
GST_END_TEST

static GstPadProbeReturn
count_latency_traffic (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  const gboolean is_latency = info->type & GST_PAD_PROBE_TYPE_EVENT_UPSTREAM
      ? GST_EVENT_TYPE (info->data) == GST_EVENT_LATENCY
      : GST_QUERY_TYPE (info->data) == GST_QUERY_LATENCY;

  g_atomic_int_add ((gint *) count, is_latency);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_camera_is_not_asked_for_its_latency_by_each_branch)
{
  enum {
    STREAMS = 24
  };
  g_autoptr (GString) streams = g_string_new (NULL);
  gint count = 0;

  for (gint i = 0; i < STREAMS; i++)
    g_string_append_printf (streams,
        " videotestsrc name=camera%d ! " RAW
        "format=NV12,width=8,height=8 ! t.sink_%d s.src_%d ! fakesink sync=true",
        i, i, i);

  GstElement *pipeline =
      parse ("cudatensor name=t width=8 height=8 ! cudatensorsplit name=s %s", streams->str);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  fail_unless (gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE) ==
      GST_STATE_CHANGE_SUCCESS);
  gst_pad_add_probe (child (pipeline, "camera0")->srcpads->data,
      GST_PAD_PROBE_TYPE_EVENT_UPSTREAM | GST_PAD_PROBE_TYPE_QUERY_UPSTREAM |
          GST_PAD_PROBE_TYPE_PUSH,
      count_latency_traffic, &count, NULL);
  fail_unless (gst_bin_recalculate_latency (GST_BIN (pipeline)));
  pipeline_free (pipeline);
  fail_unless (count >= 2 && count < STREAMS / 2, "%d queries and events", count);
}
GST_END_TEST

GST_START_TEST (a_branch_that_fails_leaves_the_others_their_frames)
{
  GstElement *pipeline =
      parse ("cudatensor name=t width=8 height=8 ! cudatensorsplit name=s "
             "videotestsrc num-buffers=40 ! t.sink_0 s.src_0 ! identity error-after=3 ! fakesink "
             "async=false "
             "videotestsrc num-buffers=40 ! t.sink_1 s.src_1 ! fakesink name=sink");
  g_autoptr (GstStructure) stats = NULL;
  guint64 frames = 0;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR));
  /* The error has made the pipeline give up, if it was still prerolling. */
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS));
  g_object_get (child (pipeline, "sink"), "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, "rendered", &frames);
  fail_unless_equals_int (frames, 40);
  pipeline_free (pipeline);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_stream_that_is_left_out_gets_a_gap);
  tcase_add_test (tests, a_stream_ends_by_itself_and_can_start_again);
  tcase_add_test (tests, one_branch_that_fails_to_flow_stops_no_other);
  tcase_add_test (tests, a_camera_negotiates_with_its_own_branch);
  tcase_add_test (tests, a_seek_reaches_every_file_through_two_models);
  tcase_add_test (tests, a_blocked_live_branch_loses_its_oldest_frames_and_holds_up_no_other);
  tcase_add_test (tests, files_of_different_rates_reach_one_slow_muxer_whole);
  tcase_add_test (tests, a_frame_that_is_ahead_waits_and_no_gap_cuts_the_last_one_short);
  tcase_add_test (tests, a_camera_does_not_wait_for_one_that_lags);
  tcase_add_test (tests, files_wait_for_a_branch_whose_decoder_is_not_linked_yet);
  tcase_add_test (tests, a_branch_that_never_gets_a_stream_is_named);
  tcase_add_test (tests, caps_that_a_branch_refuses_from_the_start_are_an_error);
  tcase_add_test (tests, a_branch_can_be_released_from_its_own_probe);
  tcase_add_test (tests, the_latency_follows_the_models_time_but_not_its_warm_up);
  tcase_add_test (tests, events_leave_on_their_own_branch_and_in_their_place);
  tcase_add_test (tests, a_frame_stamped_an_hour_ahead_stops_no_camera);
  tcase_add_test (tests, a_camera_is_not_asked_for_its_latency_by_each_branch);
  tcase_add_test (tests, a_branch_that_fails_leaves_the_others_their_frames);
}
