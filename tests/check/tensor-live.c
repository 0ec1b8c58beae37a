/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor with live cameras, on a clock that moves only when a test says so. */
#include "tests/check/rig.h"

#define TINY "width=8 height=8 "

static void
expect_batch (Rig *rig, const gchar *frames)
{
  g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);

  assert_frames (tensor, frames);
}

static Rig *
live_rig (const gchar *properties, guint n_cameras)
{
  Rig *rig = rig_new (properties, NULL, TRUE);

  for (guint i = 0; i < n_cameras; i++)
    rig_add_camera (rig, i, SMALL);
  return rig;
}

GST_START_TEST (a_batch_leaves_once_every_camera_has_a_frame)
{
  g_autoptr (Rig) rig = live_rig (TINY "latency=1000000000", 2);

  rig_push_noise (rig, 1, 0);
  rig_await_deadline (rig, FRAME + GST_SECOND);
  rig_push_noise (rig, 0, 1);
  expect_batch (rig, "0:1 1:0");
}
GST_END_TEST

GST_START_TEST (a_stalled_camera_is_left_out_until_it_is_back)
{
  g_autoptr (Rig) rig = live_rig (TINY "latency=10000000", 3);

  for (guint i = 0; i < 5; i++) {
    const GstClockTime deadline = (i + 1) * FRAME + 10 * GST_MSECOND;
    g_autofree gchar *frames = g_strdup_printf ("0:%u 2:%u", i, i);

    rig_push_noise (rig, 0, i);
    rig_push_noise (rig, 2, i);
    rig_await_deadline (rig, deadline);
    rig_set_time (rig, deadline);
    expect_batch (rig, frames);
  }

  /* Its first frame is an old one, which must not turn the tensors' time back. */
  rig_push_noise (rig, 1, 0);
  g_autoptr (GstBuffer) late = rig_pull (rig, &rig->tensors);
  assert_frames (late, "1:0");
  fail_unless_equals_uint64 (GST_BUFFER_PTS (late), 4 * FRAME);

  for (guint i = 0; i < 3; i++)
    rig_push_noise (rig, i, 6);
  expect_batch (rig, "0:6 1:6 2:6");
  fail_unless_equals_uint64 (dropped_by (rig->tensor), 0);
}
GST_END_TEST

GST_START_TEST (of_64_cameras_one_stalls_and_the_others_lose_no_frame)
{
  g_autoptr (Rig) rig = live_rig (TINY "max-batch-size=64", RIG_STREAMS);

  for (guint number = 0; number < 10; number++) {
    for (guint i = 1; i < RIG_STREAMS; i++)
      rig_push_noise (rig, i, number);
    rig_set_time (rig, (number + 1) * FRAME);

    g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
    fail_unless_equals_int (count_listed (tensor, "slots"), RIG_STREAMS - 1);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (tensor), number * FRAME);
  }
  fail_unless_equals_uint64 (dropped_by (rig->tensor), 0);
}
GST_END_TEST

GST_START_TEST (frames_without_times_wait_from_their_arrival)
{
  g_autoptr (Rig) rig = live_rig (TINY, 2);

  rig_set_time (rig, 7 * GST_SECOND);
  fail_unless_equals_int (gst_pad_push (rig->cameras[0], rig_noise (rig, 0, 0)), GST_FLOW_OK);
  rig_await_deadline (rig, 7 * GST_SECOND + FRAME);
  rig_set_time (rig, 7 * GST_SECOND + FRAME);

  g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
  fail_unless_equals_int (count_listed (tensor, "frames"), 1);
  fail_if (GST_BUFFER_PTS_IS_VALID (tensor));
}
GST_END_TEST

GST_START_TEST (cameras_join_change_end_and_go_and_the_caps_stay)
{
  g_autoptr (Rig) rig = live_rig (TINY, 1);

  rig_push_noise (rig, 0, 0);
  expect_batch (rig, "0:0");
  g_autoptr (GstEvent) first_caps = gst_pad_get_sticky_event (rig->tensors.pad, GST_EVENT_CAPS, 0);

  rig_add_camera (rig, 5, RAW "format=BGRx,width=20,height=40");
  rig_push_noise (rig, 5, 1);
  rig_push_noise (rig, 0, 1);
  expect_batch (rig, "0:1 5:1");

  /* The frame of the old size still waits when the new caps come. */
  rig_push_noise (rig, 0, 2);
  rig_set_caps (rig, 0, RAW "format=I420,width=32,height=8");
  rig_push_noise (rig, 0, 3);
  for (guint i = 2; i < 4; i++) {
    rig_push_noise (rig, 5, i);

    g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
    assert_fields (
        listed (tensor, "slots", 0), "source-rectangle=<0,0,%s>", i == 2 ? "64,48" : "32,8");
  }

  rig_send (rig, 0, gst_event_new_eos ());
  rig_push_noise (rig, 5, 4);
  expect_batch (rig, "5:4");

  rig_add_camera (rig, 1, SMALL);
  rig_push_noise (rig, 1, 5);
  rig_await_deadline (rig, 6 * FRAME);
  rig_remove_camera (rig, 5);
  expect_batch (rig, "1:5");

  g_autoptr (GstEvent) last_caps = gst_pad_get_sticky_event (rig->tensors.pad, GST_EVENT_CAPS, 0);
  fail_unless (last_caps == first_caps);
  rig_send (rig, 1, gst_event_new_eos ());
  rig_pull_end (rig, &rig->tensors);
}
GST_END_TEST

/* Were a push to block, the test would never end: nothing lets the consumer go meanwhile. */
GST_START_TEST (a_slow_consumer_gets_the_newest_frame_and_holds_up_no_camera)
{
  static const gchar *const latencies[] = { TINY, TINY "latency=30000000",
    TINY "latency=200000000" };

  FOR_EACH (latency, latencies)
  {
    g_autoptr (Rig) rig = live_rig (*latency, 2);

    g_mutex_lock (&rig->tensors.busy);
    for (guint number = 0; number <= 20; number++) {
      rig_set_time (rig, number * FRAME);
      rig_push_noise (rig, 0, number);
      rig_push_noise (rig, 1, number);
      if (number == 0)
        expect_batch (rig, "0:0 1:0");
    }
    g_mutex_unlock (&rig->tensors.busy);
    expect_batch (rig, "0:20 1:20");
    fail_unless_equals_uint64 (dropped_by (GST_PAD_PEER (rig->cameras[1])), 19);
    fail_unless_equals_uint64 (dropped_by (rig->tensor), 38);
  }
}
GST_END_TEST

GST_START_TEST (a_late_burst_loses_nothing_to_a_fast_consumer)
{
  g_autoptr (Rig) rig = live_rig (TINY, 1);

  rig_set_time (rig, 10 * GST_SECOND);
  for (guint number = 0; number < 20; number++)
    rig_push_noise (rig, 0, number);
  for (guint number = 0; number < 20; number++) {
    g_autofree gchar *frames = g_strdup_printf ("0:%u", number);

    expect_batch (rig, frames);
  }
}
GST_END_TEST

GST_START_TEST (a_sink_that_waits_out_the_latency_is_no_slow_consumer)
{
  g_autoptr (Rig) rig = live_rig (TINY, 1);

  gst_pad_push_event (rig->tensors.pad, gst_event_new_latency (GST_SECOND));
  g_mutex_lock (&rig->tensors.busy);
  rig_push_noise (rig, 0, 0);
  expect_batch (rig, "0:0");
  rig_set_time (rig, 10 * FRAME);
  rig_push_noise (rig, 0, 1);
  rig_push_noise (rig, 0, 2);
  g_mutex_unlock (&rig->tensors.busy);
  expect_batch (rig, "0:1");
  expect_batch (rig, "0:2");
}
GST_END_TEST

GST_START_TEST (a_file_beside_the_cameras_loses_no_frame_to_one_that_is_not_due)
{
  g_autoptr (Rig) rig = live_rig (TINY, 1);

  g_mutex_lock (&rig->tensors.busy);
  rig_push_noise (rig, 0, 0);
  expect_batch (rig, "0:0");
  rig_set_time (rig, 20 * FRAME);
  for (guint number = 1; number <= 21; number++)
    rig_push_noise (rig, 0, number);
  g_mutex_unlock (&rig->tensors.busy);
  expect_batch (rig, "0:20");
  expect_batch (rig, "0:21");
}
GST_END_TEST

GST_START_TEST (gaps_neither_pile_up_nor_replace_a_frame)
{
  g_autoptr (Rig) rig = live_rig (TINY, 1);

  g_mutex_lock (&rig->tensors.busy);
  rig_push_noise (rig, 0, 0);
  expect_batch (rig, "0:0");
  for (guint number = 1; number < 20; number++) {
    if (number == 10)
      rig_push_noise (rig, 0, number);
    else
      rig_send (rig, 0, gst_event_new_gap (number * FRAME, FRAME));
  }
  g_mutex_unlock (&rig->tensors.busy);
  expect_batch (rig, "0:10");
  fail_unless_equals_uint64 (dropped_by (rig->tensor), 0);
}
GST_END_TEST

GST_START_TEST (one_camera_flushes_and_the_others_go_on)
{
  g_autoptr (Rig) rig = live_rig (TINY, 2);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  rig_send (rig, 1, gst_event_new_flush_start ());
  rig_push_noise (rig, 0, 0);
  rig_set_time (rig, FRAME);
  expect_batch (rig, "0:0");

  rig_send (rig, 1, gst_event_new_flush_stop (FALSE));
  rig_send (rig, 1, gst_event_new_segment (&segment));
  rig_push_noise (rig, 0, 1);
  rig_push_noise (rig, 1, 1);
  expect_batch (rig, "0:1 1:1");
}
GST_END_TEST

/* The consumer keeps one batch while `count` more frames come, `interval` apart. */
static void
push_while_busy (Rig *rig, GstClockTime time, guint count, GstClockTime interval)
{
  g_mutex_lock (&rig->tensors.busy);
  for (guint i = 0; i <= count; i++, time += interval) {
    GstBuffer *frame = rig_noise (rig, 0, 0);

    rig_set_time (rig, time);
    GST_BUFFER_PTS (frame) = time;
    fail_unless_equals_int (gst_pad_push (rig->cameras[0], frame), GST_FLOW_OK);
    if (i == 0)
      gst_buffer_unref (rig_pull (rig, &rig->tensors));
  }
  g_mutex_unlock (&rig->tensors.busy);
}

GST_START_TEST (a_consumer_that_keeps_up_on_average_loses_nothing)
{
  static const struct {
    guint count;
    GstClockTime interval, round;
  } cases[] = {
    { 5, GST_MSECOND, 6 * FRAME }, /* bursts that are stamped on arrival */
    { 3, FRAME, 5 * FRAME },       /* a model that works on every fifth frame */
    { 10, FRAME, 12 * FRAME },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = live_rig (TINY, 1);

    for (guint round = 0; round < 12; round++) {
      push_while_busy (rig, round * c->round, c->count, c->interval);
      for (guint i = 0; i < c->count; i++)
        gst_buffer_unref (rig_pull (rig, &rig->tensors));
      /* A gap leaves only after the last batch, which the clock's next step must not prolong. */
      rig_send (rig, 0, gst_event_new_gap (round * c->round, 1));
      rig_pull_gap (rig, &rig->tensors);
    }
    fail_unless_equals_uint64 (dropped_by (rig->tensor), 0);
  }
}
GST_END_TEST

static GstPadProbeReturn
answer_like_appsrc (GstPad *pad, GstPadProbeInfo *info, gpointer has_answer)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency (info->data, TRUE, 0, 0);
  return has_answer ? GST_PAD_PROBE_HANDLED : GST_PAD_PROBE_DROP;
}

GST_START_TEST (a_stalled_source_without_a_useful_latency_stops_no_camera)
{
  for (gint has_answer = 0; has_answer < 2; has_answer++) {
    g_autoptr (Rig) rig = live_rig (TINY, 2);

    gst_pad_add_probe (rig->cameras[0], GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
        answer_like_appsrc, GINT_TO_POINTER (has_answer), NULL);
    rig_push_noise (rig, 0, 0);
    rig_push_noise (rig, 1, 0);
    expect_batch (rig, "0:0 1:0");
    rig_push_noise (rig, 1, 1);
    rig_set_time (rig, 2 * FRAME);
    expect_batch (rig, "1:1");
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_batch_leaves_once_every_camera_has_a_frame);
  tcase_add_test (tests, a_stalled_camera_is_left_out_until_it_is_back);
  tcase_add_test (tests, of_64_cameras_one_stalls_and_the_others_lose_no_frame);
  tcase_add_test (tests, frames_without_times_wait_from_their_arrival);
  tcase_add_test (tests, cameras_join_change_end_and_go_and_the_caps_stay);
  tcase_add_test (tests, a_slow_consumer_gets_the_newest_frame_and_holds_up_no_camera);
  tcase_add_test (tests, a_late_burst_loses_nothing_to_a_fast_consumer);
  tcase_add_test (tests, a_sink_that_waits_out_the_latency_is_no_slow_consumer);
  tcase_add_test (tests, a_file_beside_the_cameras_loses_no_frame_to_one_that_is_not_due);
  tcase_add_test (tests, gaps_neither_pile_up_nor_replace_a_frame);
  tcase_add_test (tests, one_camera_flushes_and_the_others_go_on);
  tcase_add_test (tests, a_consumer_that_keeps_up_on_average_loses_nothing);
  tcase_add_test (tests, a_stalled_source_without_a_useful_latency_stops_no_camera);
}
