/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaredact: what it hides, and when it drops a frame instead. The kernel harness
 * checks the samples of every format. */
#include "tests/check/driver.h"
#include "tests/check/hiding.h"

#if HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define NV12 RAW "format=NV12,width=64,height=48,framerate=25/1"
#define SQUARE "10 10 19 10 19 19 10 19"

enum {
  MAX_POINTS = 1024
};

static const Box square = { 10, 10, 10, 10 };

GST_START_TEST (by_default_eight_cells_cross_a_region_and_its_margin)
{
  const GstVideoInfo info = info_of (CAPS);
  /* With its margin it is 48x24, so cells are 3x3. */
  g_autoptr (GstBuffer) input = with_region (noise_frame (CAPS, 1), (Box){ 7, 8, 40, 20 });
  g_autoptr (GstBuffer) output = process_once ("cudaredact", CAPS, gst_buffer_ref (input));

  for (gint y = 0; y < info.height; y++) {
    for (gint x = 0; x < info.width; x++) {
      const gboolean hidden = holds ((Box){ 3, 6, 48, 24 }, x, y);
      gint sum = 0;

      for (gint i = 0; i < 9 && hidden; i++)
        sum += sample_at (input, &info, 0, x / 3 * 3 + i % 3, y / 3 * 3 + i / 3);
      fail_unless_equals_int (sample_at (output, &info, 0, x, y),
          hidden ? (sum + 4) / 9 : sample_at (input, &info, 0, x, y));
    }
  }
  assert_same (gst_buffer_ref (input), noise_frame (CAPS, 1));
}
GST_END_TEST

/* Noise with each 16x16 cell turned upside down has the same means. */
static GstBuffer *
noise_in_cells (gboolean turned)
{
  guint8 pixels[48][64];
  Random random = { 1 };

  for (gint i = 0; i < 64 * 48; i++)
    pixels[i / 64 ^ (turned ? 15 : 0)][i % 64 ^ (turned ? 15 : 0)] = (guint8) random_bits (&random);
  return grey_frame (64, 48, &pixels[0][0]);
}

GST_START_TEST (small_regions_show_no_detail_of_a_large_one)
{
  static const gchar *const filters[] = { "cudaredact margin=0 cells=3",
    "cudaredact margin=0 cells=3 method=blur" };

  FOR_EACH (filter, filters)
  {
    GstBuffer *outputs[2];

    for (gint turned = 0; turned < 2; turned++) {
      GstBuffer *input = noise_in_cells (turned);

      for (gint i = 0; i < 1000; i++)
        with_region (
            input, i == 300 * turned ? (Box){ 0, 0, 64, 48 } : (Box){ i % 57, i % 41, 8, 8 });
      outputs[turned] = process_once (*filter, CAPS, input);
    }
    assert_same (outputs[0], outputs[1]);
  }
}
GST_END_TEST

GST_START_TEST (the_edge_of_the_frame_makes_no_cell_finer)
{
  const GstVideoInfo info = info_of (CAPS);
  g_autoptr (GstBuffer) output = process_once ("cudaredact margin=0", CAPS,
      with_region (noise_frame (CAPS, 1), (Box){ -112, -112, 128, 128 }));

  for (gint i = 0; i < 16 * 16; i++)
    fail_unless_equals_int (
        sample_at (output, &info, 0, i % 16, i / 16), sample_at (output, &info, 0, 0, 0));
}
GST_END_TEST

GST_START_TEST (regions_may_be_empty_huge_or_off_the_frame)
{
  static const Box cases[][2] = {
    { { 5, 5, 0, 9 } },
    { { 80, 5, 9, 9 } },
    { { -20, -20, 10, 10 } },
    { { G_MAXINT, G_MAXINT, G_MAXINT, G_MAXINT } },
    { { 60, 40, 10, 10 }, { 59, 39, 5, 9 } },
    { { -5, -5, 10, 10 }, { 0, 0, 6, 6 } },
    { { 9, 9, -1, -1 }, { 0, 0, 64, 48 } },
    { { -1000000000, -1000000000, G_MAXINT, G_MAXINT }, { 0, 0, 64, 48 } },
  };
  g_autoptr (GstHarness) harness = harness_new ("cudaredact method=fill hold-time=0", CAPS, NULL);

  FOR_EACH (c, cases)
  assert_hides (harness, with_region (white (), (*c)[0]), (*c)[1]);
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (a_flat_frame_of_any_size_stays_flat)
{
  static const gchar *const sizes[] = { "width=1,height=1", "width=16384,height=5",
    "width=2,height=16384", "width=400,height=400" };

  FOR_EACH (size, sizes)
  {
    g_autofree gchar *caps = g_strconcat (RAW "format=GRAY16_LE,", *size, NULL);
    g_autoptr (GstBuffer) output = process_once ("cudaredact method=blur cells=1", caps,
        with_region (white_frame (caps, 0), (Box){ 0, 0, 16384, 16384 }));
    const GstVideoInfo info = info_of (caps);

    fail_unless_equals_int (sample_at (output, &info, 0, 0, 0), G_MAXUINT16);
    fail_unless_equals_int (
        sample_at (output, &info, 0, info.width - 1, info.height - 1), G_MAXUINT16);
  }
}
GST_END_TEST

GST_START_TEST (labels_pick_regions_and_all_ride_on)
{
  const Box plate = { 30, 30, 9, 4 }, dog = { 40, 2, 8, 8 };
  g_autoptr (GstHarness) harness = harness_new (FILL " labels=\"face, plate\"", CAPS, NULL);
  g_autoptr (GstBuffer) all =
      with_named (with_named (with_region (white (), face), "plate", plate), "dog", dog);
  g_autoptr (GstBuffer) output = process (harness, gst_buffer_ref (all));

  fail_unless_equals_int (
      gst_buffer_get_n_meta (output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 3);
  assert_changes (harness, gst_buffer_ref (all), 0, face, plate);

  g_autoptr (GstBuffer) harmless = with_named (white (), "dog", dog);
  g_autoptr (GstBuffer) passed = process (harness, gst_buffer_ref (harmless));
  fail_unless (passed == harmless);
}
GST_END_TEST

#if HAVE_ANALYTICS
static GstBuffer *
with_detection (GstBuffer *buffer, const gchar *label, Box box)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;

  fail_unless (gst_analytics_relation_meta_add_od_mtd (
      meta, g_quark_from_string (label), box.x, box.y, box.w, box.h, 0.5F, &detection));
  return buffer;
}
#endif

GST_START_TEST (detections_are_regions_too)
{
  if (!can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    return;
#if HAVE_ANALYTICS
  const Box other = { 30, 30, 9, 4 };
  g_autoptr (GstHarness) harness = harness_new (FILL " labels=face", CAPS, NULL);

  assert_hides (harness, with_detection (white (), "dog", other), nothing);
  assert_changes (
      harness, with_detection (with_region (white (), face), "face", other), 0, face, other);

  assert_hides (harness,
      with_detection (with_region (white (), face), "face", (Box){ 9, 8, 17, 16 }),
      (Box){ 8, 8, 18, 16 });

  /* An object that is noted in both ways counts once towards the limit. */
  assert_hides (harness,
      with_detection (crowded (white (), MAX_REGIONS), "face", (Box){ 5, 5, 1, 1 }),
      (Box){ 0, 0, 64, 16 });
  assert_no_message (harness);
  assert_drops (
      harness, with_detection (crowded (white (), MAX_REGIONS), "face", other), GST_FLOW_OK);
#endif
}
GST_END_TEST

GST_START_TEST (chroma_is_hidden_wherever_a_hidden_pixel_uses_it)
{
  const gchar *interlaced = NV12 ",interlace-mode=interleaved";
  g_autoptr (GstHarness) harness = harness_new (FILL, NV12, NULL);

  assert_changes (harness, with_region (white_frame (NV12, 0), (Box){ 5, 9, 2, 2 }), 1,
      (Box){ 2, 4, 2, 2 }, nothing);

  /* Row 9 takes chroma row 5, the third of its field. */
  gst_harness_set_src_caps_str (harness, interlaced);
  assert_changes (harness, with_region (white_frame (NV12, 0), (Box){ 4, 9, 2, 1 }), 1,
      (Box){ 2, 4, 1, 2 }, nothing);
  assert_no_message (harness);
}
GST_END_TEST

static GstBuffer *
cropped (GstBuffer *buffer)
{
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  crop->x = 7;
  crop->y = 3;
  crop->width = crop->height = 40;
  return buffer;
}

GST_START_TEST (regions_move_with_a_crop_and_polygons_follow_it)
{
  g_autoptr (GstHarness) harness = harness_new (FILL, CAPS, NULL);

  assert_hides (harness, cropped (white ()), nothing);
  set (harness, "polygons", SQUARE);
  assert_changes (harness, cropped (with_region (white (), (Box){ 5, 30, 6, 6 })), 0,
      (Box){ 0, 27, 4, 6 }, square);
}
GST_END_TEST

GST_START_TEST (polygons_have_many_spellings)
{
  static const gchar *const spellings[] = {
    "10 10 19 10 19 19 10 19 | 30 5 39 5 39 8 30 8",
    "10,10 19,10 19,19 10,19|30,5 39,5 39,8 30,8|",
    "9.5 9.5, 19.5 9.5, 19.5 19.5, 9.5 19.5, 9.5 9.5\n|\n3e1 5; 39 5; 39 8; 30 8",
    "[[10 10]\n [19 10]\n [19 19]\n [10 19]] | [[30.  5.]\n [39.  5.]\n [39.  8.]\n [30.  8.]]",
    "[[[10 10]\n  [19 10]\n  [19 19]\n  [10 19]]\n\n [[30  5]\n  [39  5]\n  [39  8]\n  [30  8]]]",
    "[[(10, 10), (19, 10), (19, 19), (10, 19)], [30, 5, 39, 5, 39, 8, 30, 8]]",
    ("(array([[[10, 10]],\n\n [[10, 19]],\n\n [[19, 19]],\n\n [[19, 10]]], dtype=int32), "
     "array([[[30,  5]],\n\n [[30,  8]],\n\n [[39,  8]],\n\n [[39,  5]]], dtype=int32))"),
    ("np.array([[10, 10], [19, 10], [19, 19], [10, 19]], np.int32) | "
     "tensor([[30.,  5.], [39.,  5.], [39.,  8.], [30.,  8.]], dtype=torch.float64)"),
    "[(np.int64(10), np.int64(10)), (19, 10), (19, 19), (10, 19) | (30, 5), 39 5 39 8 30 8]",
  };
  g_autoptr (GstHarness) harness = harness_new ("cudaredact method=fill hold-time=0", CAPS, NULL);

  FOR_EACH (spelling, spellings)
  {
    note_description (*spelling);
    set (harness, "polygons", *spelling);
    assert_changes (harness, white (), 0, square, (Box){ 30, 5, 10, 4 });
    set (harness, "polygons", "[]");
    assert_hides (harness, white (), nothing);
  }
  assert_no_message (harness);
}
GST_END_TEST

static gchar *
square_of (gint points)
{
  GString *text = g_string_new (SQUARE);

  for (gint i = 4; i < points; i++)
    g_string_append (text, " 10 10");
  return g_string_free (text, FALSE);
}

static void
check_bad_value (const gchar *property, const gchar *value, const gchar *cause)
{
  const Box plate = { 30, 30, 9, 4 };
  g_autoptr (GstHarness) fresh = harness_new (FILL, CAPS, NULL);
  g_autoptr (GstHarness) playing =
      harness_new (FILL " labels=plate polygons=\"" SQUARE "\"", CAPS, NULL);

  note_description (cause);
  g_object_set (filter_of (fresh), property, value, NULL);
  assert_drops (fresh, white (), GST_FLOW_ERROR);
  assert_one_message (fresh, GST_MESSAGE_ERROR, property, cause);

  assert_hides (playing, white (), square);
  g_object_set (filter_of (playing), property, value, NULL);
  assert_changes (
      playing, with_named (with_region (white (), face), "plate", plate), 0, square, plate);
  assert_one_message (playing, GST_MESSAGE_WARNING, property, cause);
}

GST_START_TEST (a_bad_value_uncovers_nothing)
{
  g_autoptr (GstHarness) harness = harness_new (FILL, CAPS, NULL);
  g_autofree gchar *most = square_of (MAX_POINTS), *too_many = square_of (MAX_POINTS + 1);

  check_bad_value ("labels", "face,\xff", "UTF-8");
  check_bad_value ("polygons", "0 0 9 0 9 9 5", "has 7 numbers");
  check_bad_value ("polygons", SQUARE "| 1 1 9 9", "polygon 2 needs three");
  check_bad_value ("polygons", "[[0 9 9 0] [0 0 9 9]]", "neither a point nor a polygon");
  check_bad_value ("polygons", "[[0 0] [9 0] ... [9 9]]", "\"...\" is not a number");
  check_bad_value ("polygons", "[[[5 5]], [[0 0] [9 0] [9 9]]]", "polygon 1 needs three");
  check_bad_value ("polygons", "0 0 nan 0 9 9", "not a number");
  check_bad_value ("polygons", "0 0 1e7 0 9 9", "more than 1000000 pixels");
  check_bad_value ("polygons", "[[[[[[[[[[[[[[[[[", "deep");
  check_bad_value ("polygons", too_many, "more than 1024 points");
  set (harness, "polygons", most);
  assert_hides (harness, white (), square);
}
GST_END_TEST

GST_START_TEST (polygons_stay_on_the_scene_when_the_size_changes)
{
  g_autoptr (GstHarness) harness =
      harness_new (FILL " polygons=\"10 10 19 10 19 19 10 19\"", GREY (640, 480), NULL);

  /* Caps that no frame follows, as those of a camera that has yet to start, do not count. */
  gst_harness_set_src_caps_str (harness, CAPS);
  assert_hides (harness, white (), (Box){ 10, 10, 10, 10 });
  gst_harness_set_src_caps_str (harness, GREY (192, 96));
  assert_hides (harness, white_frame (GREY (192, 96), 0), (Box){ 30, 20, 30, 20 });
  gst_harness_set_src_caps_str (harness, GREY (32, 24));
  assert_hides (harness, white_frame (GREY (32, 24), 0), (Box){ 5, 5, 5, 5 });

  set (harness, "polygons", "2 2 5 2 5 5 2 5");
  assert_hides (harness, white_frame (GREY (32, 24), 0), (Box){ 2, 2, 4, 4 });
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (polygons_may_be_shares_of_the_frame)
{
  g_autoptr (GstHarness) harness =
      harness_new (FILL " polygons=\"0.25 0.5 1 0.5 1 1 0.25 1\"", CAPS, NULL);

  assert_hides (harness, white (), (Box){ 16, 24, 48, 24 });
  gst_harness_set_src_caps_str (harness, GREY (192, 96));
  assert_hides (harness, white_frame (GREY (192, 96), 0), (Box){ 48, 48, 144, 48 });
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (lines_that_could_each_be_a_polygon_are_refused)
{
  static const gchar *const doubtful[] = { "0 0 9 0 9 9\n20 20 29 20 29 29",
    "0 0 9 0 9 9; 20 20 29 20 29 29", "(0,0),(9,0),(9,9)\r\n(20,20),(29,20),(29,29)\r\n" };
  static const gchar *const plain[] = { "2 2\n5 2\n5 5\n2 5\n", "[2 2 4 2 5 2\n 5 5 4 5 2 5]",
    "2 2 5 2 5 5 |\n2 2 5 5 2 5\n", "[2 2 5 2 5 5]\n[2 2 5 5 2 5]" };

  FOR_EACH (text, doubtful)
  {
    g_autoptr (GstHarness) harness = harness_new (FILL, CAPS, NULL);

    assert_hides (harness, white (), nothing);
    set (harness, "polygons", *text);
    assert_one_message (harness, GST_MESSAGE_WARNING, "polygons", "put | between");
  }
  FOR_EACH (text, plain)
  {
    g_autoptr (GstHarness) harness = harness_new (FILL, CAPS, NULL);

    set (harness, "polygons", *text);
    assert_hides (harness, white (), (Box){ 2, 2, 4, 4 });
  }
}
GST_END_TEST

GST_START_TEST (labels_match_whatever_their_case_and_spaces)
{
  static const gchar *const cases[][2] = { { "person", "Person" },
    { "traffic light", "TrafficLight " }, { "tabby cat", "tabby, tabby cat" },
    { "STRASSE", "Stra\u00dfe" }, { "caf\u00e9", "cafe\u0301" }, { "['dog', 'person']", "person" },
    { "dog;person", "person" } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (FILL, CAPS, NULL);

    set (harness, "labels", (*c)[0]);
    assert_hides (harness,
        with_named (with_named (white (), "tab", (Box){ 40, 0, 4, 4 }), (*c)[1], face), face);
  }
}
GST_END_TEST

GST_START_TEST (settings_that_hide_less_than_they_seem_to_are_warnings)
{
  static const gchar *const cases[][3] = {
    { "polygons", SQUARE "| 70 0 90 0 90 9", "polygon 2 hides nothing" },
    { "color", "0xffff0000", "no effect" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudaredact", CAPS, NULL);

    set (harness, (*c)[0], (*c)[1]);
    for (gint i = 0; i < 2; i++)
      gst_buffer_unref (process (harness, white ()));
    assert_one_message (harness, GST_MESSAGE_WARNING, (*c)[2], "");
  }
}
GST_END_TEST

GST_START_TEST (a_frame_with_too_many_regions_is_dropped)
{
  g_autoptr (GstHarness) fresh = harness_new (FILL, CAPS, NULL);
  g_autoptr (GstHarness) harness = harness_new (FILL, CAPS, NULL);

  assert_drops (fresh, crowded (white (), MAX_REGIONS + 1), GST_FLOW_ERROR);
  assert_one_message (fresh, GST_MESSAGE_ERROR, "4096", "regions");

  assert_hides (harness, crowded (white (), MAX_REGIONS), (Box){ 0, 0, 64, 16 });
  assert_drops (harness, crowded (white (), MAX_REGIONS + 1), GST_FLOW_OK);
  assert_one_message (harness, GST_MESSAGE_WARNING, "4096", "dropping");
  assert_hides (harness, white (), nothing);

  /* Nobody knows what the regions beyond the limit covered. */
  set (harness, "hold-time", "40000000");
  assert_drops (harness, crowded (white (), MAX_REGIONS + 1), GST_FLOW_OK);
  assert_hides (harness, white (), (Box){ 0, 0, 64, 48 });
  assert_hides (harness, white (), nothing);
}
GST_END_TEST

GST_START_TEST (a_polygon_that_only_its_box_brings_into_the_frame_gets_a_warning)
{
  g_autoptr (GstHarness) harness =
      harness_new (FILL " polygons=\"-500 100 100 -500 -500 -500\"", CAPS, NULL);

  assert_hides (harness, white (), nothing);
  assert_one_message (harness, GST_MESSAGE_WARNING, "polygon 1", "outside");
}
GST_END_TEST

static GstBuffer *
busy_frame (guint index)
{
  GstBuffer *buffer = noise_frame (NV12, index);
  Random random = { index };

  for (gint i = random_int (&random, 1, 100); i > 0; i--) {
    const gint x = random_int (&random, 0, 63), y = random_int (&random, 0, 47);

    with_region (buffer, (Box){ x, y, 4, 4 });
  }
  return buffer;
}

/* All are queued before any is read. */
GST_START_TEST (each_frame_keeps_its_own_regions)
{
  g_autoptr (GstHarness) harness = harness_new ("cudaredact method=blur hold-time=0", NV12, NULL);
  GstBuffer *outputs[12];

  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++)
    outputs[i] = process (harness, busy_frame (i));
  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++)
    assert_same (
        outputs[i], process_on_cpu ("cudaredact method=blur hold-time=0", NV12, busy_frame (i)));
}
GST_END_TEST

GST_START_TEST (changing_regions_allocate_nothing)
{
  if (!can_run (g_getenv ("CUDA_SIM_MODE") != NULL, "the simulated driver"))
    return;

  g_autoptr (GstHarness) harness = harness_new ("cudaredact", NV12, NULL);
  gint allocations = 0;

  for (guint i = 0; i < 60; i++) {
    g_autoptr (GstBuffer) output = process (harness, busy_frame (i));
    g_autoptr (GstBuffer) input = noise_frame (NV12, i);

    fail_if (have_same_bytes (output, input));
    allocations = i < 20 ? counts ().allocations : allocations;
  }
  fail_unless_equals_int (counts ().allocations, allocations);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, by_default_eight_cells_cross_a_region_and_its_margin);
  tcase_add_test (tests, small_regions_show_no_detail_of_a_large_one);
  tcase_add_test (tests, the_edge_of_the_frame_makes_no_cell_finer);
  tcase_add_test (tests, regions_may_be_empty_huge_or_off_the_frame);
  tcase_add_test (tests, a_flat_frame_of_any_size_stays_flat);
  tcase_add_test (tests, labels_pick_regions_and_all_ride_on);
  tcase_add_test (tests, detections_are_regions_too);
  tcase_add_test (tests, chroma_is_hidden_wherever_a_hidden_pixel_uses_it);
  tcase_add_test (tests, regions_move_with_a_crop_and_polygons_follow_it);
  tcase_add_test (tests, polygons_have_many_spellings);
  tcase_add_test (tests, a_bad_value_uncovers_nothing);
  tcase_add_test (tests, polygons_stay_on_the_scene_when_the_size_changes);
  tcase_add_test (tests, polygons_may_be_shares_of_the_frame);
  tcase_add_test (tests, lines_that_could_each_be_a_polygon_are_refused);
  tcase_add_test (tests, labels_match_whatever_their_case_and_spaces);
  tcase_add_test (tests, settings_that_hide_less_than_they_seem_to_are_warnings);
  tcase_add_test (tests, a_frame_with_too_many_regions_is_dropped);
  tcase_add_test (tests, a_polygon_that_only_its_box_brings_into_the_frame_gets_a_warning);
  tcase_add_test (tests, each_frame_keeps_its_own_regions);
  tcase_add_test (tests, changing_regions_allocate_nothing);
}
