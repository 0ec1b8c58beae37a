/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudademosaic as an element. The kernel harness and the photos hold its arithmetic. */
#include "tests/check/support.h"

#define BAYER "video/x-bayer,width=30,height=12,framerate=25/1,format="

enum {
  WIDTH = 30,
  HEIGHT = 12,
  ROW = 32 /* samples, with the padding */
};

/* A flat colour, as the sensor of that format sees it. Rows are `row` samples apart. */
static GstBuffer *
mosaic (const gchar *format, const gint rgb[3], gint row)
{
  const gint bytes = strlen (format) > 4 ? 2 : 1, swapped = g_str_has_suffix (format, "be");
  const gsize size = (gsize) row * HEIGHT * bytes;
  guint8 *data = g_malloc0 (size);

  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    const gint x = i % WIDTH, y = i / WIDTH,
               code = rgb[strcspn ("rgb", (gchar[]){ format[y % 2 * 2 + x % 2], 0 })];

    for (gint byte = 0; byte < bytes; byte++)
      data[(y * row + x) * bytes + (byte ^ swapped)] = (guint8) (code >> 8 * byte);
  }
  return gst_buffer_new_wrapped (data, size);
}

static void
assert_flat (GstHarness *harness, GstBuffer *input, const gint rgb[3])
{
  g_autoptr (GstBuffer) output = process (harness, input);
  const GstVideoInfo info = output_info (harness);

  for (gint i = 0; i < 3 * info.width * info.height; i++)
    fail_unless_equals_int (
        sample_at (output, &info, i % 3, i / 3 % info.width, i / 3 / info.width), rgb[i % 3]);
}

static const gint orange[] = { 230, 120, 20 };

GST_START_TEST (each_order_and_depth_gives_the_color)
{
  static const struct {
    const gchar *format, *out, *chosen;
    gint codes[3], result[3];
  } cases[] = {
    { "rggb", NULL, "RGBx", { 230, 120, 20 }, { 230, 120, 20 } },
    { "bggr", RAW "format=BGR", "BGR", { 230, 120, 20 }, { 230, 120, 20 } },
    { "grbg10le", RAW "format=ARGB", "ARGB", { 1023, 512, 0 }, { 255, 128, 0 } },
    { "gbrg12le", NULL, "RGBA64_LE", { 4095, 2048, 1 }, { 65535, 32776, 16 } },
    { "rggb14be", RAW "format=RGB", "RGB", { 16383, 8192, 64 }, { 255, 128, 1 } },
    { "bggr16le", NULL, "RGBA64_LE", { 65535, 258, 1 }, { 65535, 258, 1 } },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *caps = g_strconcat (BAYER, c->format, NULL);
    g_autoptr (GstHarness) harness = harness_new ("cudademosaic", caps, c->out);

    assert_flat (harness, mosaic (c->format, c->codes, ROW), c->result);
    fail_unless_equals_string (output_info (harness).finfo->name, c->chosen);
    assert_output_caps (harness, RAW "colorimetry=sRGB");
    assert_no_message (harness);
  }
}
GST_END_TEST

GST_START_TEST (levels_change_while_playing)
{
  g_autoptr (GstHarness) harness = harness_new ("cudademosaic", BAYER "rggb", NULL);

  assert_flat (harness, mosaic ("rggb", orange, ROW), orange);
  set (harness, "black-level", "55");
  assert_flat (harness, mosaic ("rggb", orange, ROW), (const gint[]){ 223, 83, 0 });
  set (harness, "gains", "2 0.5 1");
  assert_flat (harness, mosaic ("rggb", orange, ROW), (const gint[]){ 255, 41, 0 });
  set (harness, "gamma", "2");
  assert_flat (harness, mosaic ("rggb", orange, ROW), (const gint[]){ 255, 103, 0 });
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (a_bad_value_leaves_the_last_good_one)
{
  static const gchar *const cases[][3] = { { "black-level", "255", "8 bits" },
    { "gains", "1 2", "3" }, { "gains", "1 -1 1", "negative" } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudademosaic", BAYER "rggb", NULL);

    assert_flat (harness, mosaic ("rggb", orange, ROW), orange);
    set (harness, (*c)[0], (*c)[1]);
    assert_flat (harness, mosaic ("rggb", orange, ROW), orange);
    assert_one_message (harness, GST_MESSAGE_WARNING, (*c)[0], (*c)[2]);
  }
}
GST_END_TEST

/* v4l2src fills its meta from a GstVideoInfo of the format ENCODED, which has no planes. */
GST_START_TEST (the_meta_of_v4l2src_is_no_layout)
{
  g_autoptr (GstHarness) harness = harness_new ("cudademosaic", BAYER "grbg", NULL);
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_ENCODED, WIDTH, HEIGHT);
  for (guint i = 0; i < 3; i++) {
    GstBuffer *input = mosaic ("grbg", orange, ROW);

    gst_buffer_add_video_meta_full (input, 0, GST_VIDEO_INFO_FORMAT (&info), WIDTH, HEIGHT,
        GST_VIDEO_INFO_N_PLANES (&info), info.offset, info.stride);
    assert_flat (harness, input, orange);
  }
  assert_no_message (harness);
}
GST_END_TEST

/* Sources have no one name for a mosaic's format. */
GST_START_TEST (a_video_meta_gives_the_stride_whatever_its_format)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_ENCODED, GST_VIDEO_FORMAT_GRAY8 };
  g_autoptr (GstHarness) harness = harness_new ("cudademosaic", BAYER "grbg", NULL);

  FOR_EACH (format, formats)
  {
    GstBuffer *input = mosaic ("grbg", orange, 41);

    gst_buffer_add_video_meta_full (
        input, 0, *format, WIDTH, HEIGHT, 1, (gsize[4]){ 0 }, (gint[4]){ 41 });
    assert_flat (harness, input, orange);
  }
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (a_crop_at_an_odd_pixel_keeps_the_colors)
{
  g_autoptr (GstHarness) harness = harness_new ("cudademosaic", BAYER "rggb", NULL);

  for (guint i = 0; i < 4; i++) {
    GstBuffer *input = mosaic ("rggb", orange, ROW);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (input);

    *crop = (GstVideoCropMeta){ crop->meta, i % 2, i / 2, 24, 9 };
    assert_flat (harness, input, orange);
    assert_output_caps (harness, RAW "width=24,height=9");
  }
}
GST_END_TEST

GST_START_TEST (a_short_frame_is_dropped)
{
  g_autoptr (GstHarness) harness = harness_new ("cudademosaic", BAYER "rggb12le", RAW "format=RGB");
  const gint white[] = { 4095, 4095, 4095 }, result[] = { 255, 255, 255 };

  assert_flat (harness, mosaic ("rggb12le", white, ROW), result);
  fail_unless_equals_int (
      gst_harness_push (harness, mosaic ("rggb12le", white, WIDTH)), GST_FLOW_OK);
  assert_one_message (harness, GST_MESSAGE_WARNING, "too short", "rggb12le");
  assert_flat (harness, mosaic ("rggb12le", white, ROW), result);
}
GST_END_TEST

GST_START_TEST (a_source_may_use_the_offered_pool)
{
  g_autoptr (GstHarness) harness = harness_new (
      "cudademosaic", BAYER "gbrg10le", on_cuda () ? CUDA "format=RGBA" : RAW "format=RGBA");
  g_autoptr (GstBuffer) drawn = mosaic ("gbrg10le", (const gint[]){ 1023, 512, 0 }, ROW);
  GstBuffer *input = offered_frame (harness);
  GstMapInfo map;

  fail_unless_equals_int (gst_buffer_get_size (input), gst_buffer_get_size (drawn));
  fail_unless (gst_buffer_map (input, &map, GST_MAP_WRITE));
  gst_buffer_extract (drawn, 0, map.data, map.size);
  gst_buffer_unmap (input, &map);
  assert_flat (harness, input, (const gint[]){ 255, 128, 0 });
}
GST_END_TEST

GST_START_TEST (the_wrong_kind_of_video_gets_its_cause)
{
  static const gchar *const cases[][3] = {
    { "cudaresize", BAYER "rggb", "cudademosaic" },
    { "cudademosaic", RAW "format=GRAY8,width=8,height=8,framerate=25/1", "capssetter" },
    { "cudademosaic", BAYER "rggb10p", "rggb10p" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ((*c)[0], NULL, NULL);
    g_autoptr (GstCaps) caps = gst_caps_from_string ((*c)[1]);

    fail_if (gst_pad_peer_query_accept_caps (harness->srcpad, caps));
    assert_one_message (harness, GST_MESSAGE_WARNING, (*c)[2], (*c)[2]);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, each_order_and_depth_gives_the_color);
  tcase_add_test (tests, levels_change_while_playing);
  tcase_add_test (tests, a_bad_value_leaves_the_last_good_one);
  tcase_add_test (tests, the_meta_of_v4l2src_is_no_layout);
  tcase_add_test (tests, a_video_meta_gives_the_stride_whatever_its_format);
  tcase_add_test (tests, a_crop_at_an_odd_pixel_keeps_the_colors);
  tcase_add_test (tests, a_short_frame_is_dropped);
  tcase_add_test (tests, a_source_may_use_the_offered_pool);
  tcase_add_test (tests, the_wrong_kind_of_video_gets_its_cause);
}
