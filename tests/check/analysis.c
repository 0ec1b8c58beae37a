/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudablobs and cudamotion: their messages, metas and regions. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include "tests/check/results.h"

#define CAPS RAW "format=GRAY8,width=200,height=100,framerate=25/1"

enum {
  WIDTH = 200,
  HEIGHT = 100
};

typedef GstVideoRectangle Box;

static GstBuffer *
scene (guint index, gint background, const Box *boxes, guint count)
{
  guint8 pixels[HEIGHT][WIDTH];

  memset (pixels, background, sizeof pixels);
  for (guint i = 0; i < count; i++) {
    const Box *box = &boxes[i];

    for (gint y = box->y; y < box->y + box->h; y++)
      memset (&pixels[y][box->x], 250, box->w);
  }

  GstBuffer *frame = grey_frame (WIDTH, HEIGHT, &pixels[0][0]);
  GST_BUFFER_PTS (frame) = index * FRAME;
  return frame;
}

static guint
count_regions (GstBuffer *frame)
{
  return gst_buffer_get_n_meta (frame, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

static const Box parts[] = { { 150, 2, 4, 3 }, { 10, 5, 100, 40 }, { 20, 80, 1, 1 },
  { 60, 90, 9, 10 } };

GST_START_TEST (blobs_come_as_message_meta_and_regions)
{
  g_autoptr (GstHarness) harness = harness_new ("cudablobs max-count=3", CAPS, NULL);
  GstBuffer *input = scene (3, 0, parts, G_N_ELEMENTS (parts));
  g_autoptr (GstBuffer) output = process (harness, input);
  g_autoptr (GstStructure) message = pop_results (harness);
  const GstStructure *both[] = { message, meta_of (output, "CudaBlobsMeta") };
  const GstVideoRegionOfInterestMeta *second =
      gst_buffer_get_video_region_of_interest_meta_id (output, 2);

  fail_unless (output == input && gst_structure_has_name (message, "cudablobs"));
  FOR_EACH (results, both)
  {
    GstClockTime time;
    guint total;

    fail_unless (gst_structure_get (
        *results, "running-time", G_TYPE_UINT64, &time, "total", G_TYPE_UINT, &total, NULL));
    fail_unless (time == 3 * FRAME && total == 4);
    assert_column (*results, "x", "150 10 60");
    assert_column (*results, "y", "2 5 90");
    assert_column (*results, "width", "4 100 9");
    assert_column (*results, "height", "3 40 10");
    assert_column (*results, "area", "12 4000 90");
    assert_column (*results, "center-x", "151.5 59.5 64");
    assert_column (*results, "center-y", "3 24.5 94.5");
  }
  fail_unless (count_regions (output) == 3 && second->roi_type == g_quark_from_string ("blob") &&
      second->x == 10 && second->y == 5 && second->w == 100 && second->h == 40);
}
GST_END_TEST

GST_START_TEST (the_meta_lasts_while_no_pixel_moves)
{
  static const struct {
    const gchar *description, *areas;
  } cases[] = {
    { "cudablobs post-messages=false ! cudablur", "12 4000 1 90" },
    { "cudablobs post-messages=false ! cudablobs post-messages=false min-area=50", "4000 90" },
    { "cudablobs post-messages=false ! cudamirror", NULL },
    { "cudablobs post-messages=false ! cudaresize width=100", NULL },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->description, CAPS, NULL);
    g_autoptr (GstBuffer) output = process (harness, scene (0, 0, parts, G_N_ELEMENTS (parts)));

    fail_if (pop_results (harness));
    if (c->areas)
      assert_column (meta_of (output, "CudaBlobsMeta"), "area", c->areas);
    else
      fail_if (gst_buffer_get_custom_meta (output, "CudaBlobsMeta"));
  }
}
GST_END_TEST

GST_START_TEST (labels_can_be_switched_on_and_off)
{
  g_autoptr (GstHarness) harness = harness_new ("cudablobs min-area=2", CAPS, NULL);

  for (gint i = 0; i < 4; i++) {
    set (harness, "output", i % 2 ? "labels" : "frame");
    g_autoptr (GstBuffer) output = process (harness, scene (i, 0, parts, G_N_ELEMENTS (parts)));
    const GstVideoInfo info = output_info (harness);

    fail_unless_equals_int (sample_at (output, &info, 0, 60, 90), i % 2 ? 3 : 250);
    fail_unless_equals_int (sample_at (output, &info, 0, 20, 80), i % 2 ? 0 : 250);
    fail_unless_equals_int (count_regions (output), 3);
  }
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (too_many_blobs_for_regions_stay_in_the_meta)
{
  g_autoptr (GstHarness) harness =
      harness_new ("cudablobs connectivity=4 max-count=65535 post-messages=false", CAPS, NULL);
  guint8 pixels[WIDTH * HEIGHT];

  for (gint i = 0; i < WIDTH * HEIGHT; i++)
    pixels[i] = (i + i / WIDTH) % 2 * 255;

  g_autoptr (GstBuffer) output = process (harness, grey_frame (WIDTH, HEIGHT, pixels));
  const GValueArray *areas =
      g_value_get_boxed (gst_structure_get_value (meta_of (output, "CudaBlobsMeta"), "area"));
  fail_unless_equals_int (areas->n_values, WIDTH * HEIGHT / 2);
  fail_unless_equals_int (count_regions (output), 4096);
  assert_one_message (harness, GST_MESSAGE_WARNING, "4096", "regions");
}
GST_END_TEST

static const Box walker = { 40, 20, 16, 40 };

static guint
regions_of (GstHarness *harness, guint index, gint background, gboolean with_walker)
{
  g_autoptr (GstBuffer) output = process (harness, scene (index, background, &walker, with_walker));

  return count_regions (output);
}

static void
assert_change (GstHarness *harness, gboolean moving, guint index)
{
  g_autoptr (GstStructure) message = pop_results (harness);
  GstClockTime time;
  gboolean is_moving;

  fail_unless (message && gst_structure_has_name (message, "cudamotion") &&
      gst_structure_get (message, "running-time", G_TYPE_UINT64, &time, "moving", G_TYPE_BOOLEAN,
          &is_moving, NULL));
  fail_unless_equals_int (is_moving, moving);
  fail_unless_equals_uint64 (time, index * FRAME);
}

GST_START_TEST (motion_tells_each_start_and_stop)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamotion hold-time=200000000", CAPS, NULL);

  for (guint i = 0; i < 20; i++) {
    const gboolean is_there = i == 2 || i == 5 || i == 18;

    fail_unless_equals_int (regions_of (harness, i, 100, is_there), is_there);
  }
  gst_harness_push_event (harness, gst_event_new_eos ());
  assert_change (harness, TRUE, 2);
  assert_change (harness, FALSE, 10);
  assert_change (harness, TRUE, 18);
  assert_change (harness, FALSE, 19);
  fail_if (pop_results (harness));
}
GST_END_TEST

GST_START_TEST (motion_is_told_in_pixels_of_the_frame)
{
  g_autoptr (GstHarness) harness =
      harness_new ("cudamotion analysis-width=100 threshold=75", CAPS, NULL);

  regions_of (harness, 0, 100, FALSE);
  g_autoptr (GstBuffer) output = process (harness, scene (1, 100, &walker, 1));
  const GstStructure *results = meta_of (output, "CudaMotionMeta");

  /* Joining grows it by two pixels of the reduction. */
  assert_column (results, "x", "36");
  assert_column (results, "y", "16");
  assert_column (results, "width", "24");
  assert_column (results, "height", "48");
  assert_column (results, "center-x", "47.5");
  assert_column (results, "center-y", "39.5");
}
GST_END_TEST

GST_START_TEST (motion_counts_only_where_it_is_watched)
{
  static const struct {
    const gchar *description;
    guint regions;
  } cases[] = {
    { "cudamotion analysis-width=50 zones=\"100 0 199 0 199 99\"", 0 },
    { "cudamotion analysis-width=50 zones=\"100 0 199 0 199 99 | 0 0 70 0 70 99 0 99\"", 1 },
    { "cudamotion analysis-width=50 ignore=\"30 10 70 10 70 70 30 70\"", 0 },
    { "cudamotion min-area=0.1", 0 },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->description, CAPS, NULL);

    regions_of (harness, 0, 100, FALSE);
    fail_unless_equals_int (regions_of (harness, 1, 100, TRUE), c->regions);
  }
}
GST_END_TEST

GST_START_TEST (an_ignored_screen_is_no_change_of_the_scene)
{
  static const Box boxes[] = { { 20, 20, 16, 40 }, { 70, 0, 130, 100 } };
  g_autoptr (GstHarness) harness =
      harness_new ("cudamotion ignore=\"65 0 199 0 199 99 65 99\"", CAPS, NULL);

  regions_of (harness, 0, 100, FALSE);
  g_autoptr (GstBuffer) output = process (harness, scene (1, 100, boxes, G_N_ELEMENTS (boxes)));
  fail_unless_equals_int (count_regions (output), 1);
  fail_unless_equals_int (regions_of (harness, 2, 200, FALSE), 0);
}
GST_END_TEST

GST_START_TEST (motion_starts_afresh_only_when_it_must)
{
  const gchar *other = RAW "format=GRAY8,width=8,height=4,framerate=25/1";
  g_autoptr (GstHarness) harness = harness_new ("cudamotion", CAPS, NULL);

  regions_of (harness, 0, 50, FALSE);
  fail_unless_equals_int (regions_of (harness, 1, 150, FALSE), 0);
  fail_unless_equals_int (regions_of (harness, 2, 150, FALSE), 0);
  set (harness, "threshold", "30");
  fail_unless_equals_int (regions_of (harness, 3, 150, TRUE), 1);
  flush (harness);
  fail_unless_equals_int (regions_of (harness, 0, 150, TRUE), 0);

  gst_harness_set_src_caps_str (harness, other);
  gst_buffer_unref (process (harness, noise_frame (other, 1)));
  gst_harness_set_src_caps_str (harness, CAPS);
  fail_unless_equals_int (regions_of (harness, 2, 150, FALSE), 0);
  assert_change (harness, TRUE, 3);
  assert_change (harness, FALSE, 3);
  fail_if (pop_results (harness));
}
GST_END_TEST

GST_START_TEST (motion_shows_its_mask_and_its_background)
{
  static const struct {
    const gchar *description;
    gint inside, outside, when_lit;
  } cases[] = {
    { "cudamotion analysis-width=100 output=mask", 255, 0, 0 },
    { "cudamotion analysis-width=100 output=background learning-rate=0.5", 175, 100, 0 },
  };
  const GstVideoInfo info = info_of (CAPS);

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->description, CAPS, NULL);

    regions_of (harness, 0, 100, FALSE);
    g_autoptr (GstBuffer) output = process (harness, scene (1, 100, &walker, 1));
    g_autoptr (GstBuffer) changed = process (harness, scene (2, 0, NULL, 0));
    fail_unless_equals_int (sample_at (output, &info, 0, 48, 40), c->inside);
    fail_unless_equals_int (sample_at (output, &info, 0, 150, 40), c->outside);
    fail_unless_equals_int (sample_at (changed, &info, 0, 150, 40), c->when_lit);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, blobs_come_as_message_meta_and_regions);
  tcase_add_test (tests, the_meta_lasts_while_no_pixel_moves);
  tcase_add_test (tests, labels_can_be_switched_on_and_off);
  tcase_add_test (tests, too_many_blobs_for_regions_stay_in_the_meta);
  tcase_add_test (tests, motion_tells_each_start_and_stop);
  tcase_add_test (tests, motion_is_told_in_pixels_of_the_frame);
  tcase_add_test (tests, motion_counts_only_where_it_is_watched);
  tcase_add_test (tests, an_ignored_screen_is_no_change_of_the_scene);
  tcase_add_test (tests, motion_starts_afresh_only_when_it_must);
  tcase_add_test (tests, motion_shows_its_mask_and_its_background);
}
