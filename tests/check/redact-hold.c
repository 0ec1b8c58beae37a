/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaredact: how long it goes on hiding a region that is no longer found. */
#include "tests/check/hiding.h"

#define HOLD FILL " hold-time=80000000" /* two frames */

static GstBuffer *
white_at (gint frame)
{
  return white_frame (CAPS, frame * FRAME);
}

GST_START_TEST (a_lost_region_is_held_whatever_the_timestamps)
{
  static const GstClockTime times[][4] = {
    { 0, FRAME, 2 * FRAME, 2 * FRAME + 1 },
    { GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE },
    { GST_SECOND, GST_CLOCK_TIME_NONE, 9 * GST_SECOND, 9 * GST_SECOND + 1 },
    { GST_SECOND, GST_SECOND, 0, 0 },
    { 9 * GST_SECOND, GST_SECOND, 9 * GST_SECOND + FRAME, 9 * GST_SECOND + 3 * FRAME },
  };

  FOR_EACH (time, times)
  {
    g_autoptr (GstHarness) harness = harness_new (HOLD, CAPS, NULL);

    assert_hides (harness, with_region (white_frame (CAPS, (*time)[0]), face), face);
    for (gint i = 1; i < 4; i++)
      assert_hides (harness, white_frame (CAPS, (*time)[i]), i < 3 ? face : nothing);
  }
}
GST_END_TEST

GST_START_TEST (hold_time_has_64_bits)
{
  g_autoptr (GstHarness) harness = harness_new (FILL " hold-time=1000000000", CAPS, NULL);
  const guint64 longer = GST_SECOND + (G_GUINT64_CONSTANT (1) << 32);
  guint64 read;

  assert_hides (harness, with_region (white_at (0), face), face);
  g_object_set (filter_of (harness), "hold-time", longer, NULL);
  g_object_get (filter_of (harness), "hold-time", &read, NULL);
  fail_unless_equals_uint64 (read, longer);
  assert_hides (harness, white_frame (CAPS, longer), face);
  assert_hides (harness, white_frame (CAPS, longer + 1), nothing);
}
GST_END_TEST

GST_START_TEST (a_region_that_is_found_again_leaves_no_trail)
{
  const Box moved = { 10, 8, 16, 16 }, beside = { 13, 8, 16, 16 };
  g_autoptr (GstHarness) harness = harness_new (HOLD, CAPS, NULL);

  assert_hides (harness, with_region (white_at (0), face), face);
  assert_changes (
      harness, with_region (with_region (white_at (1), moved), beside), 0, moved, beside);
  /* One of the two is lost, although the other covers most of it. */
  assert_changes (harness, with_region (white_at (2), moved), 0, moved, beside);
}
GST_END_TEST

GST_START_TEST (held_regions_follow_a_new_size_and_end_with_a_flush)
{
  g_autoptr (GstHarness) harness = harness_new (HOLD, CAPS, NULL);
  GstSegment segment;

  assert_hides (harness, with_region (white_at (0), face), face);
  gst_harness_set_src_caps_str (harness, GREY (128, 16));
  assert_hides (harness, white_frame (GREY (128, 16), FRAME), (Box){ 16, 2, 32, 6 });

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  assert_hides (harness, white_frame (GREY (128, 16), 0), nothing);
}
GST_END_TEST

GST_START_TEST (held_regions_stay_in_place_when_a_crop_changes)
{
  g_autoptr (GstHarness) harness = harness_new (HOLD, CAPS, NULL);
  GstBuffer *cropped = white_at (1);

  assert_hides (harness, with_region (white_at (0), face), face);
  gst_harness_set_src_caps_str (harness, GREY (32, 48));
  gst_buffer_add_video_meta (cropped, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 64, 48);

  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (cropped);
  *crop = (GstVideoCropMeta){ crop->meta, 4, 0, 32, 48 };
  assert_hides (harness, cropped, (Box){ 4, 8, 16, 16 });
}
GST_END_TEST

GST_START_TEST (a_negative_margin_uncovers_nothing_after_too_many_regions)
{
  g_autoptr (GstHarness) harness = harness_new (HOLD " margin=-0.5", CAPS, NULL);

  assert_hides (harness, white (), nothing);
  assert_drops (harness, crowded (white (), MAX_REGIONS + 1), GST_FLOW_OK);
  assert_one_message (harness, GST_MESSAGE_WARNING, "4096", "dropping");
  assert_hides (harness, white (), (Box){ 0, 0, 64, 48 });
}
GST_END_TEST

GST_START_TEST (the_regions_of_a_late_frame_are_held)
{
  g_autoptr (GstHarness) harness = harness_new (HOLD, CAPS, NULL);

  assert_hides (harness, white_at (0), nothing);
  gst_harness_push_upstream_event (
      harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1, FRAME / 2, FRAME));
  assert_drops (harness, with_region (white_at (1), face), GST_FLOW_OK);
  assert_hides (harness, white_at (3), face);
}
GST_END_TEST

GST_START_TEST (too_many_lost_regions_are_held_as_one)
{
  g_autoptr (GstHarness) harness = harness_new (FILL " hold-time=1000000000", CAPS, NULL);

  gst_buffer_unref (process (harness,
      with_region (with_region (white_at (0), (Box){ 0, 40, 2, 2 }), (Box){ 8, 44, 2, 2 })));
  gst_buffer_unref (process (harness, crowded (white_at (1), MAX_REGIONS - 1)));
  assert_changes (harness, white_at (2), 0, (Box){ 0, 0, 64, 16 }, (Box){ 0, 40, 10, 6 });
  assert_hides (harness, white_at (26), (Box){ 0, 0, 64, 16 });
  assert_hides (harness, white_at (27), nothing);
}
GST_END_TEST

static gint
count_showing (GstBuffer *frame, const GstVideoInfo *info, Box box)
{
  gint count = 0;

  for (gint i = 0; i < box.w * box.h; i++)
    count += sample_at (frame, info, 0, box.x + i % box.w, box.y + i / box.w) == WHITE;
  return count;
}

GST_START_TEST (by_default_a_face_that_is_missed_stays_hidden_as_it_moves)
{
  static const Box steps[] = { { 4, 0 }, { -4, 3 }, { 0, -7 }, { 14, 0 }, { 2, 2, 2, 2 } };
  const GstVideoInfo info = info_of (GREY (400, 300));

  FOR_EACH (step, steps)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudaredact method=fill", GREY (400, 300), NULL);
    Box box = { 100, 120, 30, 30 };

    for (gint i = 0; i < 10; i++) {
      GstBuffer *input = white_frame (GREY (400, 300), i * FRAME);
      g_autoptr (GstBuffer) output =
          process (harness, i < 2 || i > 6 ? with_region (input, box) : input);

      fail_unless_equals_int (count_showing (output, &info, box), 0);
      fail_unless_equals_int (count_showing (output, &info, (Box){ 0, 0, 40, 40 }), 1600);
      box = (Box){ box.x + step->x, box.y + step->y, box.w + step->w, box.h + step->h };
    }
    assert_hides (harness, white_frame (GREY (400, 300), 9 * FRAME + GST_SECOND / 2 + 1), nothing);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_lost_region_is_held_whatever_the_timestamps);
  tcase_add_test (tests, hold_time_has_64_bits);
  tcase_add_test (tests, a_region_that_is_found_again_leaves_no_trail);
  tcase_add_test (tests, held_regions_follow_a_new_size_and_end_with_a_flush);
  tcase_add_test (tests, held_regions_stay_in_place_when_a_crop_changes);
  tcase_add_test (tests, a_negative_margin_uncovers_nothing_after_too_many_regions);
  tcase_add_test (tests, the_regions_of_a_late_frame_are_held);
  tcase_add_test (tests, too_many_lost_regions_are_held_as_one);
  tcase_add_test (tests, by_default_a_face_that_is_missed_stays_hidden_as_it_moves);
}
