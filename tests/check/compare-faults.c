/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare in a chain whose inputs stall, seek, end or go bad. */
#include <gst/check/gsttestclock.h>

#include "tests/check/transcript.h"

static void
push (GstElement *pipeline, const gchar *source, GstBuffer *buffer)
{
  gst_app_src_push_buffer (GST_APP_SRC (child (pipeline, source)), buffer);
}

static void
end (GstElement *pipeline, const gchar *source)
{
  gst_app_src_end_of_stream (GST_APP_SRC (child (pipeline, source)));
}

/* Fails unless the frame of this time reaches an appsink while the clock, if any, stands still. */
static void
await_frame (GstElement *pipeline, const gchar *sink, GstClockTime time, GstClock *clock)
{
  for (GstClockTime waited = 0; waited < PATIENCE; waited += GST_MSECOND) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (child (pipeline, sink)), GST_MSECOND);

    if (sample && GST_BUFFER_PTS (gst_sample_get_buffer (sample)) == time)
      return;
    GstClockID due = clock ? gst_test_clock_process_next_clock_id (GST_TEST_CLOCK (clock)) : NULL;
    g_clear_pointer (&due, gst_clock_id_unref);
  }
  fail ("%s did not get frame %d in time", sink, (gint) (time / FRAME));
}

#define APPSINK(name) "appsink sync=false async=false wait-on-eos=false name=" name

/* Of 60 frames, those from 5 to 49 do not reach one pad. */
static void
check_closed_valve (const gchar *queue, const gchar *first, const gchar *second, const gchar *shut)
{
  GstElement *pipeline =
      parse (LIVE_SOURCE ("camera") " ! tee name=t "
                                    "t. ! valve name=%s ! %s ! c.%s t. ! valve name=%s ! %s ! c.%s "
                                    "t. ! %s ! " APPSINK (
                                        "display") " cudacompare name=c ! " APPSINK ("out"),
          first, queue, first, second, queue, second, queue);
  g_autoptr (GstClock) clock = gst_test_clock_new ();

  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 60; i++) {
    const gboolean closed = i >= 5 && i < 50;

    g_object_set (child (pipeline, shut), "drop", closed, NULL);
    gst_test_clock_set_time (GST_TEST_CLOCK (clock), i * FRAME);
    push (pipeline, "camera", flat_frame (i * FRAME, i));
    await_frame (pipeline, "display", i * FRAME, clock);
    if (closed)
      gst_test_clock_wait_for_next_pending_id (GST_TEST_CLOCK (clock), NULL);
    else
      await_frame (pipeline, "out", i * FRAME, clock);
  }
  end (pipeline, "camera");
  assert_summary (pipeline, g_str_equal (shut, "sink") ? "(15, 0, inf) eos" : "(15, 45, inf) eos");
}

GST_START_TEST (a_display_never_notices_a_closed_valve)
{
  static const gchar *const queues[] = { SHORT_QUEUE, "identity" },
                            *const pads[] = { "sink", "reference" };

  FOR_EACH (queue, queues)
  {
    FOR_EACH (shut, pads)
    {
      check_closed_valve (*queue, "sink", "reference", *shut);
      check_closed_valve (*queue, "reference", "sink", *shut);
    }
  }
}
GST_END_TEST

GST_START_TEST (a_late_frame_waits_a_little_for_its_twin)
{
  GstElement *pipeline = parse (LIVE_SOURCE ("stream") " ! c.sink " LIVE_SOURCE (
      "reference") " ! c.reference cudacompare name=c ! " APPSINK ("out"));
  g_autoptr (GstClock) clock = gst_test_clock_new ();
  const GstClockTime late = 10 * FRAME;

  gst_pipeline_use_clock (GST_PIPELINE (pipeline), clock);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  push (pipeline, "stream", flat_frame (0, 100));
  gst_test_clock_wait_for_next_pending_id (GST_TEST_CLOCK (clock), NULL);
  push (pipeline, "reference", flat_frame (0, 100));
  await_frame (pipeline, "out", 0, clock);

  gst_test_clock_set_time (GST_TEST_CLOCK (clock), late);
  push (pipeline, "stream", flat_frame (FRAME, 100));
  gst_test_clock_wait_for_next_pending_id (GST_TEST_CLOCK (clock), NULL);
  fail_if (gst_test_clock_process_next_clock_id (GST_TEST_CLOCK (clock)));
  gst_test_clock_set_time (GST_TEST_CLOCK (clock), late + FRAME / 4);
  await_frame (pipeline, "out", FRAME, clock);
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (a_longer_reference_is_told_of_the_end)
{
  GstElement *pipeline =
      parse ("videotestsrc num-buffers=3 ! " CAPS " ! c.sink videotestsrc ! " CAPS
             " ! tee name=t ! c.reference t. ! queue ! fakesink async=false cudacompare name=c ! "
             "fakesink");

  assert_transcript (pipeline, NULL, NULL, "0:0 40:0 80:0 (3, 0, inf) eos");
}
GST_END_TEST

static GstElement *
two_live_inputs (void)
{
  GstElement *pipeline = parse (LIVE_SOURCE ("stream") " ! c.sink " LIVE_SOURCE (
      "reference") " ! c.reference cudacompare name=c ! fakesink async=false");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

GST_START_TEST (an_overdue_stream_finds_its_partners_and_the_camera_its_buffers)
{
  static const gint stream[][2] = { { 0, 100 }, { 40, 100 }, { 120, 100 }, { 0, 0 } };
  GstElement *pipeline = two_live_inputs ();
  g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, NULL, 8, 3, 3);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  for (guint i = 0; i < 10; i++) {
    GstBuffer *buffer;

    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
    gst_buffer_memset (buffer, 0, 101 + i, -1);
    GST_BUFFER_PTS (buffer) = i * FRAME;
    push (pipeline, "reference", buffer);
  }
  assert_transcript (pipeline, stream, NULL, "0:1 40:2 120:4 (3, 0, 39.68) eos");
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST

GST_START_TEST (a_live_reference_outlasts_the_stream)
{
  GstElement *pipeline = parse (LIVE_SOURCE ("stream") " ! c.sink " LIVE_SOURCE (
      "camera") " ! tee name=t ! c.reference t. ! " APPSINK ("display") " cudacompare name=c ! "
                                                                        "fakesink async=false");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  end (pipeline, "stream");
  for (guint i = 0; i < 10; i++) {
    push (pipeline, "camera", flat_frame (i * FRAME, i));
    await_frame (pipeline, "display", i * FRAME, NULL);
  }
  end (pipeline, "camera");
  assert_summary (pipeline, "(0, 0, 0.00) eos");
}
GST_END_TEST

static void
await_preroll (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  fail_unless_equals_int (
      gst_element_get_state (pipeline, NULL, NULL, PATIENCE), GST_STATE_CHANGE_SUCCESS);
}

static void
check_seek (const gchar *first, const gchar *second, gint fps, gdouble rate, gint start)
{
  GstElement *pipeline =
      parse ("videotestsrc pattern=ball ! " RAW
             "format=GRAY8,width=16,height=16,framerate=%d/1 ! tee name=t ! c.%s t. ! c.%s "
             "cudacompare name=c ! fakesink",
          fps, first, second);

  await_preroll (pipeline);
  fail_unless (gst_element_seek (pipeline, rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, start * GST_MSECOND, GST_SEEK_TYPE_SET, (start + 495) * GST_MSECOND));
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  /* Only a frame at an end of the segment may lie outside it. */
  g_autofree gchar *text = transcript (pipeline);
  fail_unless (g_regex_match_simple ("\\([1-9]\\d*, [0-2], inf\\) eos$", text, 0, 0),
      "from %d ms at a rate of %g: %s", start, rate, text);
  pipeline_free (pipeline);
}

GST_START_TEST (a_tee_needs_no_queues_after_a_seek)
{
  static const gint frame_rates[] = { 7, 30 }, starts[] = { 0, 500, 510, 533 };
  static const gdouble rates[] = { 1, 0.5, 3, -1, -2 };

  FOR_EACH (fps, frame_rates)
  {
    FOR_EACH (start, starts)
    {
      FOR_EACH (rate, rates)
      {
        check_seek ("reference", "sink", *fps, *rate, *start);
        check_seek ("sink", "reference", *fps, *rate, *start);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST (a_seek_that_an_input_cannot_follow_is_refused)
{
  static const gint frames[][2] = { { 0, 100 }, { 40, 100 }, { 0, 0 } };
  static const gchar *const cases[][2] = {
    { SOURCE ("fixed") " ! c.sink", "(1, 1, inf) eos" },
    { SOURCE ("fixed") " ! c.sink videotestsrc pattern=black ! " CAPS " ! c.reference",
        "(2, 0, 9.65) eos" },
    { SOURCE ("fixed") " ! c.reference videotestsrc pattern=black num-buffers=3 ! " CAPS
                       " ! c.sink",
        "(2, 1, 9.65) eos" },
  };

  FOR_EACH (c, cases)
  {
    GstElement *pipeline = parse ("%s cudacompare name=c ! fakesink", (*c)[0]);
    g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
    gboolean seekable = TRUE;

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    feed (pipeline, "fixed", frames);
    await_preroll (pipeline);
    fail_unless (gst_element_query (pipeline, query));
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
    fail_if (seekable);
    fail_if (gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, FRAME));
    assert_summary (pipeline, (*c)[1]);
  }
}
GST_END_TEST

GST_START_TEST (a_seek_does_not_wait_for_a_reference_to_be_linked)
{
  static const gint reference[][2] = { { 0, 100 }, { 0, 0 } };
  GstElement *pipeline = parse ("videotestsrc pattern=black ! " CAPS
                                " ! cudacompare name=c wait-for-reference=true ! fakesink");
  GstElement *late = parse (SOURCE ("reference"));

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  fail_unless (gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, FRAME - 1));
  gst_bin_add (GST_BIN (pipeline), late);
  fail_unless (gst_element_link_pads (late, "src", child (pipeline, "c"), "reference") &&
      gst_element_sync_state_with_parent (late));
  gst_object_unref (late);
  assert_transcript (pipeline, NULL, reference, "0:84 (1, 0, 9.65) eos");
}
GST_END_TEST

typedef enum {
  EMPTY,
  SHORT,
  BAD_VIDEO_META,
  BAD_CROP_META,
  N_DAMAGES
} Damage;

typedef struct {
  Damage damage;
  guint frames; /* a bit for each that is still to come, set for those to spoil */
} Spoiler;

static GstPadProbeReturn
spoil (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Spoiler *spoiler = data;
  const gboolean chosen = spoiler->frames % 2 == 1;

  spoiler->frames >>= 1;
  if (!chosen)
    return GST_PAD_PROBE_OK;

  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);
  if (spoiler->damage == BAD_VIDEO_META)
    gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_GRAY8, 4, 2)->stride[0] = 100;
  else if (spoiler->damage == BAD_CROP_META)
    gst_buffer_add_video_crop_meta (buffer)->x = 4;
  else
    gst_buffer_set_size (buffer, spoiler->damage == SHORT ? 7 : 0);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(guint *) count += 1;
  return GST_PAD_PROBE_OK;
}

#define SINK_FIRST "tee name=t ! c.sink t. ! c.reference"
#define REFERENCE_FIRST "tee name=t ! c.reference t. ! c.sink"

GST_START_TEST (bad_frames_are_left_out_with_one_warning)
{
  static const gint timed[][2] = { { 0, 10 }, { 40, 20 }, { 80, 30 }, { 120, 40 }, { 0, 0 } },
                    untimed[][2] = { { -1, 10 }, { -1, 20 }, { -1, 30 }, { -1, 40 }, { 0, 0 } };
  static const struct {
    const gchar *links, *pad;
    const gint (*frames)[2];
    guint spoilt, passed;
    const gchar *wanted;
  } cases[] = {
    { "c.sink", "sink", timed, 0x6, 2, "warning 120:30 (1, 3, 18.59) eos" },
    { "c.sink", "sink", timed, 0x1, 0, "error" },
    { SINK_FIRST, "sink", timed, 0x1, 0, "error" },
    { SINK_FIRST, "sink", timed, 0x6, 2, "0:0 warning 120:0 (2, 2, inf) eos" },
    { REFERENCE_FIRST, "sink", timed, 0x6, 2, "0:0 warning 120:0 (2, 2, inf) eos" },
    { REFERENCE_FIRST, "sink", untimed, 0x6, 2, "-1:0 warning -1:0 (2, 2, inf) eos" },
    { SINK_FIRST, "reference", timed, 0x6, 4, "0:0 warning 120:0 (2, 2, inf) eos" },
    { REFERENCE_FIRST, "reference", timed, 0x9, 4, "warning 40:0 80:0 (2, 2, inf) eos" },
    { SINK_FIRST, "reference", untimed, 0x6, 4, "-1:0 warning -1:0 (2, 2, inf) eos" },
    /* These have no partner. */
    { "tee name=t ! queue ! c.sink t. ! queue ! " GAPS " ! c.reference", "sink", timed, 0x2, 3,
        "warning (0, 4, 0.00) eos" },
    { "tee name=t ! queue ! c.reference t. ! queue ! " GAPS " ! c.sink", "reference", timed, 0x2, 0,
        "warning (0, 0, 0.00) eos" },
  };

  FOR_EACH (c, cases)
  {
    for (Damage damage = 0; damage < N_DAMAGES; damage++) {
      GstElement *pipeline =
          parse (SOURCE ("stream") " ! %s cudacompare name=c ! fakesink", c->links);
      g_autoptr (GstPad) input = pad_of (pipeline, "c", c->pad);
      g_autoptr (GstPad) output = pad_of (pipeline, "c", "src");
      Spoiler spoiler = { damage, c->spoilt };
      guint passed = 0;

      gst_pad_add_probe (input, GST_PAD_PROBE_TYPE_BUFFER, spoil, &spoiler, NULL);
      gst_pad_add_probe (output, GST_PAD_PROBE_TYPE_BUFFER, count_frame, &passed, NULL);
      assert_transcript (pipeline, c->frames, NULL, c->wanted);
      fail_unless_equals_int (passed, c->passed);
    }
  }
}
GST_END_TEST

GST_START_TEST (caps_need_no_frame_rate)
{
  static const gint stream[][2] = { { 0, 100 }, { 40, 110 }, { 0, 0 } };

  assert_transcript (parse ("appsrc format=time name=stream caps=" RAW
                            "format=GRAY8,width=4,height=2 ! " SINK_FIRST
                            " cudacompare name=c ! videoconvert ! fakesink"),
      stream, NULL, "0:0 40:0 (2, 0, inf) eos");
}
GST_END_TEST

GST_START_TEST (separate_fields_are_refused)
{
  g_autoptr (GstElement) element = parse ("cudacompare");
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS ",interlace-mode=fields");

  for (const GList *pad = element->sinkpads; pad; pad = pad->next)
    fail_if (gst_pad_query_accept_caps (pad->data, caps));
}
GST_END_TEST

/* Each letter is a frame of the reference: `g` is good, and any other has the odd caps. */
static void
check_odd_reference (const gchar *odd_caps, const gchar *frames, const gchar *wanted)
{
  GstElement *pipeline = two_inputs ();

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; frames[i]; i++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (frames[i] == 'g' ? CAPS : odd_caps);

    push (pipeline, "stream", flat_frame (i * FRAME, 100));
    gst_app_src_set_caps (GST_APP_SRC (child (pipeline, "reference")), caps);
    if (frames[i] != '-')
      push (pipeline, "reference", flat_frame (i * FRAME, 100));
  }
  end (pipeline, "stream");
  end (pipeline, "reference");
  assert_transcript (pipeline, NULL, NULL, wanted);
}

GST_START_TEST (a_reference_that_turns_odd_is_a_warning)
{
  const gchar *wider = RAW "format=GRAY8,width=8,height=1,framerate=25/1";

  check_odd_reference (wider, "gogog", "0:0 warning 80:0 160:0 (3, 2, inf) eos");
  check_odd_reference (wider, "-og", "warning 80:0 (1, 2, inf) eos");
  check_odd_reference (RAW "format=RGB16,width=2,height=2,framerate=25/1", "goog",
      "0:0 warning 120:0 (2, 2, inf) eos");
  check_odd_reference (CAPS ",interlace-mode=fields", "goog", "0:0 warning 120:0 (2, 2, inf) eos");
}
GST_END_TEST

static GstPadProbeReturn
flush_before_third_frame (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_BUFFER_PTS (info->data) != 2 * FRAME)
    return GST_PAD_PROBE_OK;

  GstEvent *segment = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  gst_pad_push_event (pad, gst_event_new_flush_start ());
  gst_pad_push_event (pad, gst_event_new_flush_stop (FALSE));
  gst_pad_push_event (pad, segment);
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (pairs_resume_after_a_flush_of_the_reference_alone)
{
  static const gint frames[][2] = { { 0, 10 }, { 40, 20 }, { 80, 30 }, { 120, 40 }, { 0, 0 } };
  GstElement *pipeline = two_inputs ();
  g_autoptr (GstPad) pad = pad_of (pipeline, "reference", "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, flush_before_third_frame, NULL, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  feed (pipeline, "stream", frames);
  feed (pipeline, "reference", frames);

  /* The flush may take the frame before it. */
  g_autofree gchar *text = transcript (pipeline);
  fail_unless (strstr (text, "80:0 120:0 (") && g_str_has_suffix (text, "inf) eos"), "%s", text);
  pipeline_free (pipeline);
}
GST_END_TEST

static GstPadProbeReturn
unlink_for_two_frames (GstPad *pad, GstPadProbeInfo *info, gpointer peer)
{
  if (GST_BUFFER_PTS (info->data) == FRAME)
    gst_pad_unlink (pad, peer);
  if (GST_BUFFER_PTS (info->data) == 3 * FRAME)
    gst_pad_link (pad, peer);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (the_output_may_be_unlinked_for_a_while)
{
  GstElement *pipeline = parse ("videotestsrc num-buffers=5 ! " CAPS " ! " SINK_FIRST
                                " cudacompare name=c ! fakesink name=out");
  g_autoptr (GstPad) pad = pad_of (pipeline, "c", "src");
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, unlink_for_two_frames, peer, NULL);
  assert_transcript (pipeline, NULL, NULL, "0:0 40:0 warning 80:0 120:0 160:0 (5, 0, inf) eos");
}
GST_END_TEST

GST_START_TEST (only_the_latest_tags_of_each_scope_wait)
{
  g_autoptr (GstHarness) harness = harness_new ("cudacompare", NULL, NULL);
  g_autoptr (GString) numbers = g_string_new (NULL);

  for (guint i = 0; i < 6; i++) {
    GstTagList *tags = gst_tag_list_new (GST_TAG_TRACK_NUMBER, i + 1, NULL);

    gst_tag_list_set_scope (tags, i % 2 ? GST_TAG_SCOPE_GLOBAL : GST_TAG_SCOPE_STREAM);
    gst_harness_push_event (harness, gst_event_new_tag (tags));
  }
  gst_harness_set_src_caps_str (harness, CAPS);
  gst_buffer_unref (process (harness, noise_frame (CAPS, 0)));
  while (gst_harness_events_in_queue (harness) > 0) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);
    GstTagList *tags;
    guint number;

    if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
      continue;
    gst_event_parse_tag (event, &tags);
    fail_unless (gst_tag_list_get_uint (tags, GST_TAG_TRACK_NUMBER, &number));
    g_string_append_printf (numbers, "%u", number);
  }
  fail_unless_equals_string (numbers->str, "56");
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_display_never_notices_a_closed_valve);
  tcase_add_test (tests, a_late_frame_waits_a_little_for_its_twin);
  tcase_add_test (tests, a_longer_reference_is_told_of_the_end);
  tcase_add_test (tests, an_overdue_stream_finds_its_partners_and_the_camera_its_buffers);
  tcase_add_test (tests, a_live_reference_outlasts_the_stream);
  tcase_add_test (tests, a_tee_needs_no_queues_after_a_seek);
  tcase_add_test (tests, a_seek_that_an_input_cannot_follow_is_refused);
  tcase_add_test (tests, a_seek_does_not_wait_for_a_reference_to_be_linked);
  tcase_add_test (tests, bad_frames_are_left_out_with_one_warning);
  tcase_add_test (tests, caps_need_no_frame_rate);
  tcase_add_test (tests, separate_fields_are_refused);
  tcase_add_test (tests, a_reference_that_turns_odd_is_a_warning);
  tcase_add_test (tests, pairs_resume_after_a_flush_of_the_reference_alone);
  tcase_add_test (tests, the_output_may_be_unlinked_for_a_while);
  tcase_add_test (tests, only_the_latest_tags_of_each_scope_wait);
}
