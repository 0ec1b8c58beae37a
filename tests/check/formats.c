/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rarer formats, through every element. GStreamer's own unpacking says what their samples are.
 */
#include "tests/check/support.h"

#define SIZE "width=38,height=22,framerate=25/1"

static const gchar *const rarer[] = { "YVYU", "NV61", "NV24", "A420", "AYUV", "VUYA", "GBRA",
  "I422_10LE", "Y444_10LE", "A444_10LE", "I420_12LE", "I422_12LE", "Y444_12LE", "P012_LE", "Y210",
  "GBR_10LE", "GBR_12LE", "RGBA64_LE", "ARGB64", "GRAY16_BE" };
static const gchar *const for_resizing[] = { "v210", "RGB10A2_LE" };

enum {
  MOST_WIDTH = 48
};

/* Alpha and then three components, in 16 bits each. */
typedef struct {
  guint16 of[4];
} Pixel;

static Pixel
pixel_at (GstBuffer *buffer, const GstVideoInfo *info, gint x, gint y)
{
  const gboolean deep =
      GST_VIDEO_FORMAT_INFO_DEPTH (gst_video_format_get_info (info->finfo->unpack_format), 0) > 8;
  guint16 line[4 * MOST_WIDTH];
  GstVideoFrame frame;
  Pixel pixel;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READ));
  info->finfo->unpack_func (info->finfo, 0, line, frame.data, frame.info.stride, 0, y, info->width);
  gst_video_frame_unmap (&frame);
  for (gint c = 0; c < 4; c++)
    pixel.of[c] = deep ? line[4 * x + c] : ((guint8 *) line)[4 * x + c] * 257;
  return pixel;
}

static void
check_mirror (const gchar *format)
{
  g_autofree gchar *caps = g_strconcat (RAW SIZE ",format=", format, NULL);
  const GstVideoInfo info = info_of (caps);
  g_autoptr (GstBuffer) input = noise_frame (caps, 1);
  g_autoptr (GstBuffer) output =
      process_once ("cudamirror video-direction=180", caps, gst_buffer_ref (input));

  note_description (caps);
  for (gint i = 0; i < info.width * info.height; i++) {
    const gint x = i % info.width, y = i / info.width;
    const Pixel was = pixel_at (input, &info, info.width - 1 - x, info.height - 1 - y),
                is = pixel_at (output, &info, x, y);

    /* GStreamer's unpacking lets the unused bits through. */
    for (gint c = 0; c < 4; c++)
      fail_unless_equals_int (is.of[c] >> 8, was.of[c] >> 8);
  }
}

GST_START_TEST (a_half_turn_moves_every_sample)
{
  FOR_EACH (format, rarer)
  check_mirror (*format);
}
GST_END_TEST

/* A translucent orange, from RGBA and back, and as GStreamer reads it in between. */
static void
check_color (const gchar *format)
{
  static const guint8 orange[] = { 230, 120, 20, 170 }, as_yuv[] = { 138, 68, 183 };
  g_autofree gchar *caps = g_strconcat (RAW SIZE ",format=", format, NULL);
  g_autoptr (GstHarness) there =
      harness_new ("cudaresize alpha-mode=channel", RAW SIZE ",format=RGBA", caps);
  GstBuffer *input = noise_frame (RAW SIZE ",format=RGBA", 1);

  note_description (caps);
  for (gsize at = 0; at < gst_buffer_get_size (input); at += sizeof orange)
    gst_buffer_fill (input, at, orange, sizeof orange);

  GstBuffer *between = process (there, input);
  const GstVideoInfo info = output_info (there);
  const Pixel pixel = pixel_at (between, &info, info.width - 1, info.height - 1);
  const gboolean is_grey = GST_VIDEO_INFO_IS_GRAY (&info),
                 has_alpha = GST_VIDEO_INFO_HAS_ALPHA (&info);
  const gint alpha = has_alpha ? orange[3] : 255, grey = 141;

  fail_unless_equals_int (pixel.of[0] >> 14, alpha >> 6); /* RGB10A2_LE has no more */
  for (gint c = 0; c < (is_grey ? 1 : 3); c++)
    fail_unless (ABS ((pixel.of[c + 1] >> 8) -
                     (is_grey                                ? grey
                             : GST_VIDEO_INFO_IS_RGB (&info) ? orange[c]
                                                             : as_yuv[c])) <= 1,
        "component %d is %d", c, pixel.of[c + 1] >> 8);

  g_autoptr (GstCaps) negotiated = gst_pad_get_current_caps (there->sinkpad);
  g_autofree gchar *text = gst_caps_to_string (negotiated);
  g_autoptr (GstHarness) back = harness_new ("cudaresize", text, RAW SIZE ",format=RGBA");
  g_autoptr (GstBuffer) output = process (back, between);
  const GstVideoInfo rgba = output_info (back);

  for (gint c = 0; c < 4; c++)
    fail_unless (ABS (sample_at (output, &rgba, c, 37, 21) -
                     (c == 3           ? alpha
                             : is_grey ? grey
                                       : orange[c])) <= 2);
}

GST_START_TEST (a_color_survives_each_format)
{
  FOR_EACH (format, rarer)
  check_color (*format);
  FOR_EACH (format, for_resizing)
  check_color (*format);
}
GST_END_TEST

GST_START_TEST (every_element_takes_them)
{
  FOR_EACH_ELEMENT (element)
  {
    FOR_EACH (format, rarer)
    {
      g_autofree gchar *caps = g_strconcat (RAW SIZE ",format=", *format, NULL);
      g_autoptr (GstHarness) harness = harness_new (element->busy, caps, NULL);

      assert_same (result_of (element, harness, caps, noise_frame (caps, 1)),
          result_on_cpu (element, caps, noise_frame (caps, 1)));
      fail_unless_equals_string (output_info (harness).finfo->name, *format);
    }
  }
}
GST_END_TEST

GST_START_TEST (a_conversion_loses_as_little_as_it_can)
{
  static const gchar *const cases[][3] = {
    { "A420", "{NV12,I420,BGRA}", "BGRA" },
    { "AYUV", "{Y444,BGRA,A420}", "A420" },
    { "v210", "{NV12,P010_10LE,I422_10LE}", "I422_10LE" },
    { "I422_10LE", "{NV12,P010_10LE,Y444}", "P010_10LE" },
    { "YVYU", "{NV12,Y42B}", "NV12" },
    { "RGBA", "{Y444,I420}", "I420" },
    { "Y444_16LE", "{RGB,RGBA64_LE}", "RGBA64_LE" },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *in = g_strconcat (RAW SIZE ",format=", (*c)[0], NULL);
    g_autofree gchar *out = g_strconcat (RAW "format=", (*c)[1], NULL);
    g_autoptr (GstHarness) harness = harness_new ("cudaresize", in, out);

    gst_buffer_unref (process (harness, noise_frame (in, 1)));
    fail_unless_equals_string (output_info (harness).finfo->name, (*c)[2]);
  }
}
GST_END_TEST

GST_START_TEST (they_pass_between_our_own_elements)
{
  GstElement *pipeline = parse (
      "videotestsrc num-buffers=2 ! " RAW "format=Y210 ! cudamirror ! cudacompare ! " RAW
      "width=64 ! cudatensor name=t  t. ! cudatensorsplit name=s  s.src_0 ! cudablur ! fakesink");

  fail_if (play (pipeline));
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (those_that_gstreamer_allocates_go_through_cuda_memory)
{
  g_autoptr (GstHarness) probe = harness_new ("cudaresize", NULL, NULL);
  guint taken = 0;

  if (!can_run (on_cuda (), "a GPU"))
    return;
  FOR_EACH (format, rarer)
  {
    g_autofree gchar *caps =
        g_strconcat (RAW "width=37,height=21,framerate=25/1,format=", *format, NULL);
    g_autofree gchar *on_device =
        g_strconcat (CUDA "width=37,height=21,framerate=25/1,format=", *format, NULL);
    g_autofree gchar *chain = g_strconcat ("cudamirror ! ", on_device, " ! cudablur", NULL);
    g_autoptr (GstCaps) wanted = gst_caps_from_string (on_device);

    if (!gst_pad_peer_query_accept_caps (probe->srcpad, wanted))
      continue;
    assert_same (process_once (chain, caps, noise_frame (caps, 1)),
        process_on_cpu ("cudamirror backend=cpu ! cudablur", caps, noise_frame (caps, 1)));
    taken++;
  }
  fail_unless (taken >= 3);
}
GST_END_TEST

GST_START_TEST (a_free_source_gives_a_fast_format_and_a_converter_passes_any_on)
{
  static const gchar *const cases[][2] = {
    { "", "NV12" },
    { "! " RAW SIZE " ! queue", "NV12" },
    { "! " RAW "format={ARGB64,Y210,BGRx}", "BGRx" },
    { "! " RAW "format=Y210 ! videoconvert", "Y210" },
    { "! " RAW "format=A420 ! videoconvert ! queue", "A420" },
    { "! " RAW "format=GRAY16_BE ! videoconvert", "GRAY16_BE" },
  };
  static const gchar *const elements[] = { "cudamirror", "cudaresize", "cudacompare",
    "cudatensor" };

  FOR_EACH (c, cases)
  {
    FOR_EACH (element, elements)
    {
      GstElement *pipeline =
          parse ("videotestsrc num-buffers=1 %s ! %s name=ours ! fakesink", (*c)[0], *element);

      fail_if (play (pipeline));
      g_autoptr (GstCaps) caps =
          gst_pad_get_current_caps (child (pipeline, "ours")->sinkpads->data);
      fail_unless_equals_string (
          gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), (*c)[1]);
      pipeline_free (pipeline);
    }
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_half_turn_moves_every_sample);
  tcase_add_test (tests, a_color_survives_each_format);
  tcase_add_test (tests, every_element_takes_them);
  tcase_add_test (tests, a_conversion_loses_as_little_as_it_can);
  tcase_add_test (tests, they_pass_between_our_own_elements);
  tcase_add_test (tests, those_that_gstreamer_allocates_go_through_cuda_memory);
  tcase_add_test (tests, a_free_source_gives_a_fast_format_and_a_converter_passes_any_on);
}
