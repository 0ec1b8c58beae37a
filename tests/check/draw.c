/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudadraw: regions and their text. */
#include <math.h>

#include "tests/check/canvas.h"

#if HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define LINES "cudadraw show-text=false color=0xffffffff"

static GstBuffer *
draw_one (const gchar *description, const gchar *caps, const gchar *name, Box box, gdouble score)
{
  return process_once (description, caps, with_region (blank_frame (caps), name, box, score));
}

static gboolean
has_text (void)
{
  return can_run (HAVE_PANGO, "Pango");
}

GST_START_TEST (lines_lie_inside_what_is_seen_of_the_box)
{
  static const struct {
    gint line_width;
    Box box, seen;
    gint count;
  } cases[] = {
    { 2, { 41, 13, 30, 20 }, { 41, 13, 30, 20 }, 30 * 20 - 26 * 16 },
    { 1, { 0, 0, 3, 3 }, { 0, 0, 3, 3 }, 8 },
    { 64, { 41, 13, 30, 20 }, { 41, 13, 30, 20 }, 30 * 20 },
    { 2, { 199, 99, 1, 1 }, { 199, 99, 1, 1 }, 1 },
    { 2, { -10, 90, 30, 50 }, { 0, 90, 20, 10 }, 20 * 10 - 16 * 6 },
    { 1, { -1000, -1000, G_MAXINT, -1 }, { 0, 0, 200, 100 }, 200 * 100 - 198 * 98 },
  };

  FOR_EACH (c, cases)
  {
    /* Translucent, so that a pixel that is drawn twice shows. */
    g_autofree gchar *description =
        g_strdup_printf (LINES " color=0x80ffffff line-width=%d", c->line_width);
    const Drawn drawn = find_drawn (draw_one (description, GREY, "dog", c->box, 1));

    assert_box (drawn.box, c->seen);
    fail_unless_equals_int (drawn.count, c->count);
    fail_unless (drawn.darkest == 178 && drawn.brightest == 178);
  }
}
GST_END_TEST

GST_START_TEST (a_frame_with_nothing_to_draw_passes_on)
{
  static const Box unseen[] = { { 10, 10, 0, 5 }, { 10, 10, 5, 0 }, { 200, 0, 5, 5 },
    { -5, 0, 5, 5 }, { G_MAXINT, G_MAXINT, G_MAXINT, G_MAXINT }, { G_MININT, 0, G_MAXINT, 9 } };
  g_autoptr (GstHarness) harness = harness_new (LINES " labels=dog,fox", GREY, NULL);
  g_autoptr (GstBuffer) input = with_region (blank_frame (GREY), "cat", middle, 1);

  FOR_EACH (box, unseen)
  with_region (input, "dog", *box, 1);
  for (gint round = 0; round < 2; round++) {
    g_autoptr (GstBuffer) passed = process (harness, gst_buffer_ref (input));

    fail_unless (passed == input);
    assert_box (
        find_drawn (process (harness, with_region (gst_buffer_copy (input), "fox", middle, 1))).box,
        middle);
  }
  set (harness, "labels", "");
  assert_box (find_drawn (process (harness, gst_buffer_ref (input))).box, middle);
  set (harness, "line-width", "0");
  g_autoptr (GstBuffer) passed = process (harness, gst_buffer_ref (input));
  fail_unless (passed == input);
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (the_input_is_never_written_and_regions_ride_on)
{
  GstBuffer *input = with_region (noise_frame (NV12, 1), "dog", middle, 0.5);
  g_autoptr (GstMemory) pixels = gst_buffer_get_memory (input, 0);
  g_autoptr (GstBuffer) output = process_once ("cudadraw", NV12, input);
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (output);
  GstBuffer *after = gst_buffer_new ();

  gst_buffer_append_memory (after, gst_memory_ref (pixels));
  fail_if (have_same_bytes (output, after));
  assert_same (after, noise_frame (NV12, 1));
  fail_unless (region && region->x == 40 && region->h == 20 && region->params);
  assert_same (gst_buffer_ref (output),
      process_on_cpu ("cudadraw", NV12, with_region (noise_frame (NV12, 1), "dog", middle, 0.5)));
}
GST_END_TEST

GST_START_TEST (colors_follow_the_streams_matrix_and_range)
{
  static const struct {
    const gchar *format;
    gint samples[3];
  } cases[] = {
    { "NV12,colorimetry=bt709", { 63, 102, 240 } },
    { "YUY2,colorimetry=bt601", { 81, 90, 240 } },
    { "I420,colorimetry=1:4:0:0", { 76, 85, 255 } },
    { "P010_10LE,colorimetry=bt709", { 250 << 6, 409 << 6, 960 << 6 } },
    { "xBGR", { 255, 0, 0 } },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *caps = g_strconcat (RAW SIZE ",format=", c->format, NULL);
    g_autoptr (GstBuffer) output =
        draw_one (LINES " color=0xffff0000", caps, "dog", (Box){ 0, 0, 20, 20 }, 1);
    const GstVideoInfo info = info_of (caps);

    for (guint component = 0; component < 3; component++)
      fail_unless_equals_int (sample_at (output, &info, component, 0, 0), c->samples[component]);
  }
}
GST_END_TEST

/* Users' eyes learn these, so they must not change. */
GST_START_TEST (each_name_has_its_own_color)
{
  static const struct {
    const gchar *name;
    guint32 color;
  } cases[] = { { "person", 0xff00d8 }, { "car", 0x00c046 }, { "dog", 0xffa460 } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstBuffer) output =
        draw_one ("cudadraw show-text=false", RGB, c->name, (Box){ 0, 0, 9, 9 }, 1);
    guint8 pixel[3];

    gst_buffer_extract (output, 0, pixel, sizeof pixel);
    fail_unless_equals_int_hex (GST_READ_UINT24_BE (pixel), c->color);
  }
}
GST_END_TEST

GST_START_TEST (a_color_without_alpha_gets_a_warning)
{
  g_autoptr (GstHarness) harness = harness_new (LINES " color=0xff0000", GREY, NULL);

  gst_buffer_unref (process (harness, blank_frame (GREY)));
  assert_one_message (harness, GST_MESSAGE_WARNING, "color", "0xAARRGGBB");
}
GST_END_TEST

GST_START_TEST (regions_count_from_the_stored_frame)
{
  const gchar *stored = RAW "format=GRAY8,width=240,height=120,framerate=25/1";
  GstBuffer *input = with_region (blank_frame (stored), "dog", (Box){ 47, 45, 30, 20 }, 1);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (input);

  *crop = (GstVideoCropMeta){ crop->meta, 7, 5, WIDTH, HEIGHT };
  with_region (input, "cut off", (Box){ 0, 0, 7, 50 }, 1);
  assert_box (find_drawn (process_once (LINES, stored, input)).box, middle);
}
GST_END_TEST

GST_START_TEST (detections_are_drawn_like_regions)
{
  if (!can_run (HAVE_ANALYTICS, "GStreamer 1.24"))
    return;
#if HAVE_ANALYTICS
  for (gint both = 0; both < 2; both++) {
    const gchar *description = "cudadraw color=0x80ffffff";
    GstBuffer *input =
        both ? with_region (blank_frame (GREY), "dog", middle, NAN) : blank_frame (GREY);
    GstAnalyticsODMtd detection;

    gst_analytics_relation_meta_add_od_mtd (gst_buffer_add_analytics_relation_meta (input),
        g_quark_from_string ("dog"), middle.x, middle.y, middle.w, middle.h, 0.5F, &detection);
    assert_same (
        process_once (description, GREY, input), draw_one (description, GREY, "dog", middle, 0.5));
  }
#endif
}
GST_END_TEST

GST_START_TEST (of_too_many_regions_the_first_are_drawn)
{
  static const gint counts[] = { 1000, 4096, 4100, 4200 };
  g_autoptr (GstHarness) harness = harness_new (LINES, GREY, NULL);

  FOR_EACH (count, counts)
  {
    GstBuffer *input = blank_frame (GREY);

    for (gint i = 0; i < *count; i++)
      with_region (input, "dot", (Box){ i % 128, i / 128, 1, 1 }, NAN);

    const Drawn drawn = find_drawn (process (harness, input));
    fail_unless_equals_int (drawn.count, MIN (*count, 4096));
    assert_box (drawn.box, (Box){ 0, 0, 128, (drawn.count + 127) / 128 });
    if (*count == 4100)
      assert_one_message (harness, GST_MESSAGE_WARNING, "more than 4096", "first");
    assert_no_message (harness);
  }
}
GST_END_TEST

static Drawn
tag_of (const gchar *name, Box box, gdouble score)
{
  return find_drawn (draw_one ("cudadraw line-width=0 color=0xffffffff", GREY, name, box, score));
}

/* Whether two scores look alike, apart from the first digit. */
static gboolean
have_same_decimals (gdouble one, gdouble other)
{
  const gchar *description = "cudadraw line-width=0 color=0xffffffff";
  g_autoptr (GstBuffer) a = draw_one (description, GREY, NULL, middle, one);
  g_autoptr (GstBuffer) b = draw_one (description, GREY, NULL, middle, other);
  const Box tag = tag_of (NULL, middle, one).box;

  for (gint at = 0; at < WIDTH * HEIGHT; at++) {
    if (at % WIDTH >= tag.x + tag.w * 2 / 5 && byte_at (a, at) != byte_at (b, at))
      return FALSE;
  }
  return TRUE;
}

GST_START_TEST (scores_have_two_rounded_decimals)
{
  if (!has_text ())
    return;
  fail_if (have_same_decimals (0.37, 2.73));
  fail_unless (have_same_decimals (0.366, 2.37) && have_same_decimals (0.004, 2));
  assert_same (draw_one ("cudadraw", GREY, NULL, middle, 0.996),
      draw_one ("cudadraw", GREY, NULL, middle, 1.004));
}
GST_END_TEST

GST_START_TEST (tags_stand_on_their_box_and_stay_in_the_frame)
{
  if (!has_text ())
    return;

  const Box tag = tag_of ("dog", middle, 0.5).box;
  fail_unless (tag.x == middle.x && tag.y + tag.h == middle.y && tag.h >= 12);
  assert_box (tag_of ("dog", (Box){ -5, 3, 30, 30 }, 0.5).box, (Box){ 0, 3, tag.w, tag.h });
  assert_box (
      tag_of ("dog", (Box){ 195, -9, 30, 30 }, 0.5).box, (Box){ WIDTH - tag.w, 0, tag.w, tag.h });

  const gint name = tag_of ("dog", middle, NAN).box.w, score = tag_of (NULL, middle, 0.5).box.w;
  fail_unless (name > 12 && name < tag.w && score > 12 && score < tag.w);
  fail_unless_equals_int (tag_of (NULL, middle, INFINITY).count, 0);
  fail_unless (tag_of (NULL, middle, -G_MAXFLOAT).box.w > score);

  const Box large =
      find_drawn (draw_one ("cudadraw line-width=0 text-size=24", GREY, "dog", middle, 0.5)).box;
  fail_unless (large.h > 1.7 * tag.h && large.w > 1.7 * tag.w);
}
GST_END_TEST

GST_START_TEST (text_stands_out_from_its_tag)
{
  static const gchar *const colors[] = { "0xff000000", "0xffffffff", "0xff0000ff", "0xff00ff00",
    "0xffff0000", "0x20808080", "0" };

  if (!has_text ())
    return;
  FOR_EACH (color, colors)
  {
    g_autofree gchar *description =
        g_strconcat ("cudadraw text-size=24 line-width=0 color=", *color, NULL);
    const Drawn drawn = find_drawn (draw_one (description, GREY, "HH", middle, NAN));

    fail_unless (drawn.brightest - drawn.darkest > 110, "%s", *color);
  }
}
GST_END_TEST

GST_START_TEST (any_name_is_one_short_line_of_plain_text)
{
  static const gchar *const alike[][2] = { { "a\nb\r\tc\u2028d", "a b  c d" },
    { "a\xff", "a\ufffd" }, { "\xe2\x82", "\ufffd\ufffd" } };
  const gchar *small = "cudadraw text-size=4 color=0xffffffff line-width=0";

  if (!has_text ())
    return;
  fail_unless (tag_of ("<b>x</b>", middle, NAN).box.w > 2 * tag_of ("x", middle, NAN).box.w);
  fail_unless (tag_of ("&amp;", middle, NAN).box.w > 2 * tag_of ("&", middle, NAN).box.w);
  FOR_EACH (pair, alike)
  assert_same (
      draw_one (small, GREY, (*pair)[0], middle, 1), draw_one (small, GREY, (*pair)[1], middle, 1));

  g_autofree gchar *endless = g_strnfill (1 << 20, 'W');
  const Box tag = find_drawn (draw_one (small, GREY, endless, middle, NAN)).box;
  fail_unless (tag.w > 16 * 4 && tag.w <= 33 * 4 && tag.h <= 2 * 4, "%dx%d", tag.w, tag.h);

  /* Written from right to left, and so laid out against the right edge. */
  const Drawn hebrew = tag_of ("\u05db\u05dc\u05d1", middle, NAN);
  fail_unless (hebrew.darkest < BACKGROUND && hebrew.box.w < 60);
}
GST_END_TEST

GST_START_TEST (without_pango_boxes_are_drawn_with_one_warning)
{
  if (!can_run (!HAVE_PANGO, "a build without Pango"))
    return;

  g_autoptr (GstHarness) harness = harness_new ("cudadraw color=0xffffffff", GREY, NULL);
  for (gint i = 0; i < 3; i++)
    assert_box (
        find_drawn (process (harness, with_region (blank_frame (GREY), "dog", middle, 1))).box,
        middle);
  assert_one_message (harness, GST_MESSAGE_WARNING, "show-text", "Pango");
}
GST_END_TEST

/* At the largest size, each of these names takes over 1 MiB. Only the last can be seen. */
static GstBuffer *
frame_of_long_names (gint first, gint count)
{
  GstBuffer *frame = blank_frame (GREY);

  for (gint i = first; i < first + count; i++) {
    g_autofree gchar *name = g_strdup_printf ("%-60d|", i);
    with_region (frame, name, middle, NAN);
  }
  return frame;
}

GST_START_TEST (old_names_make_room_for_new_ones)
{
  const gchar *description = "cudadraw text-size=256 color=0xffffffff";

  if (!has_text ())
    return;

  g_autoptr (GstHarness) harness = harness_new (description, GREY, NULL);
  for (gint i = 0; i < 24; i += 6)
    assert_same (process (harness, frame_of_long_names (i, 6)),
        process_on_cpu (description, GREY, frame_of_long_names (i + 5, 1)));
  assert_no_message (harness);
  for (gint i = 0; i < 2; i++)
    gst_buffer_unref (process (harness, frame_of_long_names (0, 20)));
  assert_one_message (harness, GST_MESSAGE_WARNING, "names are left out", "text-size");
  assert_same (process (harness, frame_of_long_names (70, 1)),
      process_on_cpu (description, GREY, frame_of_long_names (70, 1)));
}
GST_END_TEST

static gpointer
draw_names (gpointer harness)
{
  for (gint i = 0; i < 10; i++) {
    g_autofree gchar *name = g_strdup_printf ("dog %d", i);

    g_object_set (filter_of (harness), "text-size", 10 + i / 4, NULL);
    gst_harness_push (harness, with_region (blank_frame (GREY), name, middle, i / 10.0));
  }
  return NULL;
}

GST_START_TEST (elements_write_on_several_threads_at_once)
{
  GstHarness *harnesses[4];
  GThread *threads[G_N_ELEMENTS (harnesses)];

  if (!has_text ())
    return;
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    harnesses[i] = harness_new ("cudadraw", GREY, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, draw_names, harnesses[i]);
  FOR_EACH (thread, threads)
  g_thread_join (*thread);
  for (gint frame = 0; frame < 10; frame++) {
    g_autoptr (GstBuffer) first = gst_harness_pull (harnesses[0]);

    for (guint i = 1; i < G_N_ELEMENTS (harnesses); i++)
      assert_same (gst_harness_pull (harnesses[i]), gst_buffer_ref (first));
  }
  FOR_EACH (harness, harnesses)
  harness_free (*harness);
}
GST_END_TEST

/* The name is in Dives Akuru, for which few systems have a font. */
GST_START_TEST (a_name_that_no_font_covers_gets_one_warning_with_its_script)
{
  if (!has_text ())
    return;

  g_autoptr (GstHarness) harness = harness_new ("cudadraw", GREY, NULL);
  gst_buffer_unref (process (harness, with_region (blank_frame (GREY), "dog", middle, 1)));
  assert_no_message (harness);
  for (gint i = 0; i < 3; i++)
    gst_buffer_unref (process (harness, with_region (blank_frame (GREY), "\U00011900", middle, 1)));
  assert_one_message (harness, GST_MESSAGE_WARNING, "Dives-akuru", "U+11900");
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, lines_lie_inside_what_is_seen_of_the_box);
  tcase_add_test (tests, a_frame_with_nothing_to_draw_passes_on);
  tcase_add_test (tests, the_input_is_never_written_and_regions_ride_on);
  tcase_add_test (tests, colors_follow_the_streams_matrix_and_range);
  tcase_add_test (tests, each_name_has_its_own_color);
  tcase_add_test (tests, a_color_without_alpha_gets_a_warning);
  tcase_add_test (tests, regions_count_from_the_stored_frame);
  tcase_add_test (tests, detections_are_drawn_like_regions);
  tcase_add_test (tests, of_too_many_regions_the_first_are_drawn);
  tcase_add_test (tests, scores_have_two_rounded_decimals);
  tcase_add_test (tests, tags_stand_on_their_box_and_stay_in_the_frame);
  tcase_add_test (tests, text_stands_out_from_its_tag);
  tcase_add_test (tests, any_name_is_one_short_line_of_plain_text);
  tcase_add_test (tests, without_pango_boxes_are_drawn_with_one_warning);
  tcase_add_test (tests, old_names_make_room_for_new_ones);
  tcase_add_test (tests, elements_write_on_several_threads_at_once);
  tcase_add_test (tests, a_name_that_no_font_covers_gets_one_warning_with_its_script);
}
