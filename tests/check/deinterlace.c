/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudadeinterlace, and through it the base class for earlier and later frames. The kernels' harness
 * and the pipelines' tests hold its pixels to bwdif. */
#include "tests/check/support.h"

#define SIZE "format=GRAY8,width=16,height=24,framerate=25/1"
#define INTERLEAVED RAW SIZE ",interlace-mode=interleaved"
#define MIXED RAW SIZE ",interlace-mode=mixed"
#define ALTERNATE "video/x-raw(format:Interlaced)," SIZE ",interlace-mode=alternate"
#define TFF GST_VIDEO_BUFFER_FLAG_TFF
#define FIELD_FLAGS \
  (GST_VIDEO_BUFFER_FLAG_INTERLACED | TFF | GST_VIDEO_BUFFER_FLAG_RFF | \
      GST_VIDEO_BUFFER_FLAG_ONEFIELD)

enum {
  WIDTH = 16,
  HEIGHT = 24
};

static GstBuffer *
timed (GstBuffer *buffer, GstClockTime pts, GstClockTime duration, guint flags)
{
  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DURATION (buffer) = duration;
  GST_BUFFER_FLAGS (buffer) |= flags;
  return buffer;
}

/* The top field of frame n is all 10 n + 100, and its bottom field one more. */
static void
push (GstHarness *harness, guint number, guint flags)
{
  GstBuffer *frame = filled_frame (INTERLEAVED, 100 + 10 * number);

  for (gsize y = 1; y < HEIGHT; y += 2)
    gst_buffer_memset (frame, y * WIDTH, 101 + 10 * number, WIDTH);
  fail_unless_equals_int (
      gst_harness_push (harness, timed (frame, number * FRAME, FRAME, flags)), GST_FLOW_OK);
}

/* Each output that is waiting as field@start+duration, in milliseconds. The rows of a field that a
 * frame is made from stay as they are, and the others then lean towards them. */
static void
assert_outputs (GstHarness *harness, const gchar *expected)
{
  g_autoptr (GString) found = g_string_new (NULL);

  for (GstBuffer *frame; (frame = gst_harness_try_pull (harness)); gst_buffer_unref (frame)) {
    const gint top = byte_at (frame, 10 * WIDTH), bottom = byte_at (frame, 11 * WIDTH);

    g_string_append_printf (found, "%s%d%s@%d+%d", found->len ? " " : "", top / 10 % 10,
        top != bottom  ? ""
            : top % 10 ? "b"
                       : "t",
        (gint) (GST_BUFFER_PTS (frame) / GST_MSECOND),
        (gint) (GST_BUFFER_DURATION (frame) / GST_MSECOND));
    fail_if (top == bottom && (GST_BUFFER_FLAGS (frame) & FIELD_FLAGS));
  }
  fail_unless_equals_string (found->str, expected);
}

static void
send (GstHarness *harness, GstEvent *event)
{
  fail_unless (gst_harness_push_event (harness, event));
}

GST_START_TEST (the_properties_and_flags_choose_the_fields)
{
  static const struct {
    const gchar *properties, *caps;
    guint flags;
    const gchar *outputs, *rate;
  } cases[] = {
    { "", INTERLEAVED, TFF, "1t@40+20 1b@60+20", "50" },
    { "", INTERLEAVED, 0, "1b@40+20 1t@60+20", "50" },
    { "", INTERLEAVED ",field-order=top-field-first", 0, "1t@40+20 1b@60+20", "50" },
    { "tff=bff", INTERLEAVED, TFF, "1b@40+20 1t@60+20", "50" },
    { "tff=tff", INTERLEAVED, 0, "1t@40+20 1b@60+20", "50" },
    { "fields=top", INTERLEAVED, 0, "1t@40+40", "25" },
    { "fields=bottom", INTERLEAVED, TFF, "1b@40+40", "25" },
    { "fields=auto", INTERLEAVED, TFF, "1t@40+20 1b@60+20", "50" },
    { "fields=auto ! video/x-raw,framerate=25/1 ! identity", INTERLEAVED, 0, "1b@40+40", "25" },
    { "", MIXED, GST_VIDEO_BUFFER_FLAG_INTERLACED | TFF, "1t@40+20 1b@60+20", "50" },
    { "", MIXED, 0, "1@40+40", "50" },
    { "", INTERLEAVED, TFF | GST_VIDEO_BUFFER_FLAG_RFF, "1t@40+13 1b@53+13 1t@66+13", "50" },
    { "", INTERLEAVED, GST_VIDEO_BUFFER_FLAG_ONEFIELD, "1b@40+40", "50" },
    { "", RAW SIZE, 0, "1@40+40", "25" },
    { "mode=interlaced", RAW SIZE, 0, "1t@40+20 1b@60+20", "50" },
    { "mode=disabled", INTERLEAVED, TFF, "1@40+40", "25" },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *description =
        g_strconcat ("cudadeinterlace method=linear ", c->properties, NULL);
    g_autofree gchar *rate = g_strdup_printf (RAW "framerate=%s/1", c->rate);
    g_autoptr (GstHarness) harness = harness_new (description, c->caps, NULL);
    const gboolean is_disabled = strstr (c->properties, "disabled") != NULL;

    push (harness, 1, c->flags);
    assert_outputs (harness, c->outputs);
    assert_output_caps (harness, rate);
    fail_unless_equals_int (output_info (harness).interlace_mode,
        is_disabled ? GST_VIDEO_INTERLACE_MODE_INTERLEAVED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE);
    assert_no_message (harness);
  }
}
GST_END_TEST

static void
assert_times (GstHarness *harness, guint from, guint count)
{
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), count);
  for (guint i = from; i < from + count; i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (harness);

    fail_unless_equals_uint64 (GST_BUFFER_PTS (output), i * FRAME / 2);
  }
}

static void
push_damaged (GstHarness *harness)
{
  gst_harness_push (harness, gst_buffer_new_and_alloc (3));
}

GST_START_TEST (every_break_gives_out_the_last_frame)
{
  for (gint kind = 0; kind < 8; kind++) {
    g_autoptr (GstHarness) harness = harness_new ("cudadeinterlace", INTERLEAVED, NULL);
    g_autoptr (GstQuery) drain = gst_query_new_drain ();
    GstSegment segment;

    gst_segment_init (&segment, GST_FORMAT_TIME);
    push (harness, 0, TFF);
    assert_times (harness, 0, 0);
    push (harness, 1, TFF);
    assert_times (harness, 0, 2);
    /* clang-format off */
    switch (kind) {
      case 0: send (harness, gst_event_new_eos ()); break;
      case 1: send (harness, gst_event_new_gap (2 * FRAME, FRAME)); break;
      case 2: send (harness, gst_event_new_segment (&segment)); break;
      case 3: gst_harness_set_src_caps_str (harness, RAW "format=NV12,width=8,height=8"); break;
      case 4: push (harness, 5, TFF | GST_BUFFER_FLAG_DISCONT); break;
      case 5: gst_pad_peer_query (harness->srcpad, drain); break;
      case 6: push_damaged (harness); break;
      default: send (harness, gst_event_new_segment_done (GST_FORMAT_TIME, 2 * FRAME));
    }
    /* clang-format on */
    assert_times (harness, 2, 2);
  }
}
GST_END_TEST

GST_START_TEST (a_flush_forgets_the_frames)
{
  g_autoptr (GstHarness) harness = harness_new ("cudadeinterlace", INTERLEAVED, NULL);
  g_autoptr (GstHarness) fresh = harness_new ("cudadeinterlace", INTERLEAVED, NULL);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  push (harness, 7, TFF);
  send (harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "kept", NULL)));
  send (harness, gst_event_new_flush_start ());
  send (harness, gst_event_new_flush_stop (TRUE));
  send (harness, gst_event_new_segment (&segment));
  for (guint i = 0; i < 2; i++) {
    push (harness, i, TFF);
    push (fresh, i, TFF);
  }
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 2);
  for (guint i = 0; i < 2; i++)
    assert_same (gst_harness_pull (harness), gst_harness_pull (fresh));

  g_autoptr (GstEvent) tag = gst_pad_get_sticky_event (harness->sinkpad, GST_EVENT_TAG, 0);
  fail_unless (tag);
}
GST_END_TEST

static GstPadProbeReturn
note_place (GstPad *pad, GstPadProbeInfo *info, gpointer order)
{
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    g_string_append_c (order, 'f');
  else if (GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info)) == GST_EVENT_CUSTOM_DOWNSTREAM)
    g_string_append_c (order, 'e');
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (events_stay_between_their_frames)
{
  g_autoptr (GString) order = g_string_new (NULL);
  g_autoptr (GstHarness) harness = harness_new ("cudadeinterlace fields=top", INTERLEAVED, NULL);

  gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, note_place, order, NULL);
  for (guint i = 0; i < 4; i++) {
    if (i != 2)
      send (harness,
          gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("e")));
    push (harness, i, TFF);
  }
  send (harness, gst_event_new_eos ());
  fail_unless_equals_string (order->str, "efeffef");
}
GST_END_TEST

GST_START_TEST (the_latency_is_the_wait_for_the_next_frame)
{
  static const struct {
    const gchar *description, *caps;
    GstClockTime latency;
  } cases[] = { { "cudadeinterlace", INTERLEAVED, FRAME }, { "cudadeinterlace", ALTERNATE, FRAME },
    { "cudadeinterlace", RAW SIZE, 0 }, { "cudadeinterlace method=linear", INTERLEAVED, 0 } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->description, c->caps, NULL);
    g_autoptr (GstBus) bus = gst_element_get_bus (harness->element);
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_LATENCY);

    fail_unless_equals_uint64 (gst_harness_query_latency (harness), c->latency);
    fail_unless_equals_int (message != NULL, c->latency > 0);
  }
}
GST_END_TEST

static GstBuffer *
field_buffer (GstBuffer *frame, guint number, gboolean is_bottom)
{
  GstBuffer *field = gst_buffer_new_and_alloc (WIDTH * HEIGHT / 2);

  for (gsize y = 0; y < HEIGHT / 2; y++) {
    guint8 row[WIDTH];

    gst_buffer_extract (frame, (2 * y + is_bottom) * WIDTH, row, WIDTH);
    gst_buffer_fill (field, y * WIDTH, row, WIDTH);
  }
  return timed (field, number * FRAME + is_bottom * FRAME / 2, FRAME / 2,
      GST_VIDEO_BUFFER_FLAG_INTERLACED |
          (is_bottom ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD : GST_VIDEO_BUFFER_FLAG_TOP_FIELD));
}

GST_START_TEST (single_fields_give_what_woven_ones_do)
{
  static const gchar *const descriptions[] = { "cudadeinterlace", "cudadeinterlace fields=top",
    "cudadeinterlace method=linear", "cudaresize width=8 height=12",
    "cudaresize width=8 height=16 add-borders=false crop-top=2 ! cudadeinterlace" };

  FOR_EACH (description, descriptions)
  {
    const gchar *out = RAW "interlace-mode=progressive";
    g_autoptr (GstHarness) woven = harness_new (*description, INTERLEAVED, out);
    g_autoptr (GstHarness) single = harness_new (*description, ALTERNATE, out);

    for (guint i = 0; i < 4; i++) {
      GstBuffer *frame = noise_frame (INTERLEAVED, i);

      for (gint field = 0; field < 2; field++)
        fail_unless_equals_int (
            gst_harness_push (single, field_buffer (frame, i, field)), GST_FLOW_OK);
      gst_harness_push (woven, timed (frame, i * FRAME, FRAME, TFF));
    }
    send (woven, gst_event_new_eos ());
    send (single, gst_event_new_eos ());
    fail_unless (gst_harness_buffers_in_queue (woven) >= 4);
    fail_unless_equals_int (
        gst_harness_buffers_in_queue (single), gst_harness_buffers_in_queue (woven));
    for (GstBuffer *wanted; (wanted = gst_harness_try_pull (woven));) {
      GstBuffer *got = gst_harness_pull (single);

      fail_unless_equals_uint64 (GST_BUFFER_PTS (got), GST_BUFFER_PTS (wanted));
      fail_unless_equals_uint64 (GST_BUFFER_DURATION (got), GST_BUFFER_DURATION (wanted));
      fail_if (GST_BUFFER_FLAGS (got) & FIELD_FLAGS);
      assert_same (got, wanted);
    }
    assert_no_message (single);
  }
}
GST_END_TEST

GST_START_TEST (backwards_the_second_field_comes_first)
{
  g_autoptr (GstHarness) harness = harness_new ("cudadeinterlace method=linear", INTERLEAVED, NULL);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.rate = -1;
  segment.stop = GST_SECOND;
  send (harness, gst_event_new_segment (&segment));
  push (harness, 2, TFF);
  push (harness, 1, TFF);
  assert_outputs (harness, "2b@100+20 2t@80+20 1b@60+20 1t@40+20");
}
GST_END_TEST

GST_START_TEST (frames_without_a_duration_last_until_the_next)
{
  const gchar *caps =
      RAW "format=GRAY8,width=16,height=24,framerate=0/1,interlace-mode=interleaved";
  g_autoptr (GstHarness) harness = harness_new ("cudadeinterlace", caps, NULL);

  for (guint i = 0; i < 3; i++)
    gst_harness_push (harness, timed (noise_frame (caps, i), i * FRAME, GST_CLOCK_TIME_NONE, TFF));
  send (harness, gst_event_new_eos ());
  assert_times (harness, 0, 6);
}
GST_END_TEST

GST_START_TEST (the_properties_may_change_between_frames)
{
  g_autoptr (GstHarness) harness = harness_new ("cudadeinterlace", INTERLEAVED, NULL);

  push (harness, 0, TFF);
  set (harness, "method", "linear");
  push (harness, 1, TFF);
  assert_outputs (harness, "0t@0+20 0b@20+20 1t@40+20 1b@60+20");
  set (harness, "fields", "top");
  push (harness, 2, TFF);
  assert_outputs (harness, "2t@80+40");
  assert_output_caps (harness, RAW "framerate=25/1");
  set (harness, "mode", "disabled");
  push (harness, 3, TFF);
  assert_outputs (harness, "3@120+40");
  assert_output_caps (harness, RAW "interlace-mode=interleaved");
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (a_rate_that_downstream_wants_is_halved_upstream)
{
  GstElement *pipeline =
      parse ("videotestsrc num-buffers=3 ! video/x-raw,interlace-mode=interleaved ! "
             "cudadeinterlace ! video/x-raw,framerate=50/1 ! fakesink");

  fail_unless_equals_string (play (pipeline), NULL);
  pipeline_free (pipeline);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_properties_and_flags_choose_the_fields);
  tcase_add_test (tests, every_break_gives_out_the_last_frame);
  tcase_add_test (tests, a_flush_forgets_the_frames);
  tcase_add_test (tests, events_stay_between_their_frames);
  tcase_add_test (tests, the_latency_is_the_wait_for_the_next_frame);
  tcase_add_test (tests, single_fields_give_what_woven_ones_do);
  tcase_add_test (tests, backwards_the_second_field_comes_first);
  tcase_add_test (tests, frames_without_a_duration_last_until_the_next);
  tcase_add_test (tests, the_properties_may_change_between_frames);
  tcase_add_test (tests, a_rate_that_downstream_wants_is_halved_upstream);
}
