/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transfer functions, primaries, tone mapping and dither. */
#include <math.h>

#include "tests/check/patch.h"
#include "tests/check/rig.h"

#define SIZE RAW "width=32,height=16,framerate=25/1,"
#define PQ SIZE "format=P010_10LE,colorimetry=bt2100-pq"
#define HLG SIZE "format=P010_10LE,colorimetry=bt2100-hlg"
#define SDR SIZE "format=NV12,colorimetry=bt709"
#define BT2020 SIZE "format=RGBA64_LE,colorimetry=1:1:13:7"
#define MASTERED(nits) \
  ",mastering-display-info=(string)34000:16000:13250:34500:7500:3000:15635:16450:" #nits "0000:1"
#define MAX_CLL(nits) ",content-light-level=(string)" #nits ":400"

typedef struct {
  const gchar *filter, *in, *out;
  gint codes[4];
  gdouble wanted[3];
} Conversion;

/* The mean of a component in the middle of the frame, over a whole pattern of the dither. */
static gdouble
mean_code (GstBuffer *frame, const GstVideoInfo *info, guint component)
{
  gdouble sum = 0;

  for (gint i = 0; i < 16; i++)
    sum += code_at (frame, info, component,
        GST_VIDEO_INFO_COMP_WIDTH (info, component) / 2 - 2 + i % 4,
        GST_VIDEO_INFO_COMP_HEIGHT (info, component) / 2 - 2 + i / 4);
  return sum / 16;
}

static void
check_conversion (const Conversion *c, const gchar *more, gdouble tolerance)
{
  g_autofree gchar *filter = g_strconcat (c->filter, " ", more, NULL);
  g_autoptr (GstHarness) harness = harness_new (filter, c->in, c->out);
  g_autoptr (GstBuffer) output = process (harness, color_frame (c->in, c->codes));
  const GstVideoInfo info = output_info (harness);

  for (guint i = 0; i < MIN (GST_VIDEO_INFO_N_COMPONENTS (&info), 3); i++)
    fail_unless (fabs (mean_code (output, &info, i) - c->wanted[i]) <= tolerance,
        "component %u of %d in %s is %g, not %g", i, c->codes[0], c->in,
        mean_code (output, &info, i), c->wanted[i]);
  assert_no_message (harness);
}

/* clang-format off */
#define GREY(in, from, to) { "cudaresize", in, RAW "format=NV12", { from, 512, 512 }, { to, 128, 128 } }
static const Conversion tone_mappings[] = {
  GREY (PQ, 64, 16), GREY (PQ, 195, 39.9), GREY (PQ, 327, 78.6), GREY (PQ, 509, 169.6),
  GREY (PQ, 573, 200.5), GREY (PQ, 723, 235), GREY (PQ, 940, 235),
  GREY (HLG, 397, 109.4), GREY (HLG, 502, 138.1), GREY (HLG, 721, 200.4), GREY (HLG, 940, 235),
  { "cudaresize", PQ, RAW "format=NV12", { 450, 480, 540 }, { 132.8, 108.9, 156.8 } },
  { "cudaresize", PQ, RAW "format=I420", { 400, 600, 470 }, { 91.6, 189.4, 78.9 } },
  { "cudaresize", HLG, RAW "format=Y444", { 550, 450, 560 }, { 146.5, 111.1, 151.5 } },
  GREY (PQ MAX_CLL (4000), 573, 173.9), GREY (PQ MASTERED (4000), 573, 173.9),
  GREY (PQ MASTERED (4000) MAX_CLL (1000), 573, 200.5), GREY (PQ MASTERED (4000) MAX_CLL (0), 573, 173.9),
  GREY (PQ MAX_CLL (1), 573, 200.5), GREY (PQ ",content-light-level=(string)bright", 573, 200.5),
  { "cudaresize peak=4000", PQ MAX_CLL (1000), RAW "format=NV12", { 573, 512, 512 }, { 173.9, 128, 128 } },
};
/* clang-format on */

GST_START_TEST (hdr_is_tone_mapped_at_any_size)
{
  static const gchar *const sizes[] = { "", "width=16", "width=64", "width=64 height=64",
    "crop-left=1 crop-top=1" };

  FOR_EACH (c, tone_mappings)
  {
    FOR_EACH (size, sizes)
    check_conversion (c, *size, 0.3);
    check_conversion (c, "dither=false", 0.6);
  }
}
GST_END_TEST

GST_START_TEST (the_mode_says_what_is_converted)
{
  /* clang-format off */
  static const Conversion cases[] = {
    { "cudaresize", SDR, PQ, { 235, 128, 128 }, { 573, 512, 512 } },
    { "cudaresize", SDR, HLG, { 235, 128, 128 }, { 721, 512, 512 } },
    { "cudaresize", HLG, PQ, { 721, 512, 512 }, { 573, 512, 512 } },
    { "cudaresize", PQ, HLG, { 573, 512, 512 }, { 721, 512, 512 } },
    { "cudaresize", PQ, RAW "format=GRAY8", { 573, 512, 512 }, { 215 } },
    /* a wide gamut */
    { "cudaresize", BT2020, RAW "format=RGB", { 45000, 30000, 20000, 65535 }, { 203.1, 106.4, 68.1 } },
    { "cudaresize color-mode=none", PQ, SDR, { 572, 512, 512 }, { 143, 128, 128 } },
    { "cudaresize", SIZE "format=RGB,colorimetry=sRGB", SDR, { 50, 50, 50 }, { 59, 128, 128 } },
    { "cudaresize color-mode=exact", SIZE "format=RGB,colorimetry=sRGB", SDR, { 50, 50, 50 }, { 68, 128, 128 } },
    /* linear light */
    { "cudaresize", SIZE "format=RGB,colorimetry=1:1:1:1", RAW "format=RGB,colorimetry=sRGB", { 46, 46, 46 }, { 125, 125, 125 } },
    /* PAL's gamma of 2.8 */
    { "cudaresize", SIZE "format=NV12,colorimetry=2:4:8:3", SDR, { 100, 128, 128 }, { 100, 128, 128 } },
    /* Display P3 */
    { "cudaresize", SIZE "format=RGB,colorimetry=1:1:7:11", RAW "format=RGB,colorimetry=sRGB", { 215, 126, 50 }, { 229.2, 120.3, 16.2 } },
  };
  /* clang-format on */

  FOR_EACH (c, cases)
  check_conversion (c, "", 1);
}
GST_END_TEST

GST_START_TEST (the_caps_say_what_the_output_is)
{
  static const struct {
    const gchar *filter, *in, *out, *fields;
    gboolean is_mastered, has_level;
  } cases[] = {
    /* clang-format off */
    { "cudaresize width=16", PQ MASTERED (1000) MAX_CLL (900), NULL, "colorimetry=bt2100-pq" MAX_CLL (900), TRUE, TRUE },
    { "cudaresize", PQ MASTERED (1000) MAX_CLL (900), RAW "format=I420_10LE", "colorimetry=bt2100-pq" MASTERED (1000), TRUE, TRUE },
    { "cudaresize", PQ MASTERED (1000) MAX_CLL (900), RAW "format=NV12", "colorimetry=bt709" },
    { "cudaresize", PQ MASTERED (1000), RAW "format=BGRx", "colorimetry=sRGB" },
    { "cudaresize", PQ MASTERED (1000), RAW "colorimetry=bt2100-hlg", "format=P010_10LE" },
    { "cudaresize", PQ, RAW "format=NV12,colorimetry={bt2100-pq,bt601,bt709}", "colorimetry=bt709" },
    { "cudaresize color-mode=none", PQ MASTERED (1000), RAW "format=NV12", "colorimetry=bt2100-pq", TRUE },
    { "cudaresize", SDR, RAW "format=P010_10LE,colorimetry=bt2100-pq", "content-light-level=(string)203:0", FALSE, TRUE },
    { "cudaresize", HLG, RAW "colorimetry=bt2100-pq", "content-light-level=(string)1000:0", FALSE, TRUE },
    { "cudaresize", SIZE "format=I420,colorimetry=bt2020", RAW "format=NV12", "colorimetry=bt2020" },
    { "cudaresize", SIZE "format=I420,colorimetry=bt2020", RAW "format=RGB", "colorimetry=sRGB" },
    { "cudaresize", SIZE "format=NV12", RAW "width=3840,height=2160", "colorimetry=bt601" },
    /* clang-format on */
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->filter, c->in, c->out);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);

    g_autofree gchar *fields = g_strconcat (RAW, c->fields, NULL);

    assert_output_caps (harness, fields);
    fail_unless_equals_int (
        gst_structure_has_field (gst_caps_get_structure (caps, 0), "mastering-display-info"),
        c->is_mastered);
    fail_unless_equals_int (
        gst_structure_has_field (gst_caps_get_structure (caps, 0), "content-light-level"),
        c->has_level);
  }
}
GST_END_TEST

GST_START_TEST (sdr_survives_a_trip_through_pq)
{
  static const gint codes[] = { 150, 90, 170 };
  g_autoptr (GstHarness) harness = harness_new ("cudaresize ! " PQ " ! cudaresize", SDR, SDR);
  g_autoptr (GstBuffer) output = process (harness, color_frame (SDR, codes));
  const GstVideoInfo info = output_info (harness);

  for (guint c = 0; c < 3; c++)
    fail_unless (fabs (mean_code (output, &info, c) - codes[c]) <= 1);
}
GST_END_TEST

GST_START_TEST (a_mask_of_hdr_is_not_hdr)
{
  g_autoptr (GstHarness) harness = harness_new ("cudathreshold", PQ, RAW "format=GRAY8");

  fail_unless_equals_int (output_info (harness).colorimetry.transfer, GST_VIDEO_TRANSFER_BT709);
}
GST_END_TEST

GST_START_TEST (dither_keeps_the_mean_of_deep_colour)
{
  /* clang-format off */
  static const Conversion cases[] = {
    { "cudaresize", SIZE "format=P010_10LE", RAW "format=NV12", { 401, 514, 512 }, { 100.25, 128.5, 128 } },
    { "cudaresize width=20", SIZE "format=I420_10LE", RAW "format=YUY2", { 401, 514, 512 }, { 100.25, 128.5, 128 } },
    { "cudaresize", SIZE "format=Y444_12LE", RAW "format=NV12", { 1601, 2048, 2063 }, { 100.0625, 128, 128.9375 } },
    { "cudaresize", SIZE "format=P010_10LE", RAW "format=RGB", { 940, 512, 512 }, { 255, 255, 255 } },
    { "cudaresize dither=false", SIZE "format=P010_10LE", RAW "format=NV12", { 401, 515, 512 }, { 100, 129, 128 } },
    { "cudaresize", SIZE "format=P010_10LE", RAW "format=GRAY8", { 401, 512, 512 }, { 98 } },
    { "cudaresize", SIZE "format=GRAY16_LE", RAW "format=RGB", { 25760 }, { 100, 100, 100 } },
  };
  /* clang-format on */

  FOR_EACH (c, cases)
  check_conversion (c, "", 0.01);
}
GST_END_TEST

GST_START_TEST (painted_white_is_203_nits)
{
  static const gchar *const painters[] = {
    "cudaresize width=32 height=64 border-color=0xffffffff",
    "cudawarpaffine translate-x=8 border-color=0xffffffff",
    "cudaredact method=fill color=0xffffffff polygons=\"0 0 9 0 9 9 0 9\"",
    "cudadraw color=0xffffffff line-width=4 show-text=false",
  };
  static const struct {
    const gchar *caps;
    gint white;
  } streams[] = { { PQ, 573 }, { HLG, 721 },
    { SIZE "format=P010_10LE,colorimetry=bt2020-10", 940 } };

  FOR_EACH (painter, painters)
  {
    FOR_EACH (stream, streams)
    {
      g_autoptr (GstHarness) harness = harness_new (*painter, stream->caps, NULL);
      GstBuffer *input = color_frame (stream->caps, (const gint[]){ 64, 512, 512 });

      add_region (input, "thing", 0, 0, 0, 16, 16);
      g_autoptr (GstBuffer) output = process (harness, input);
      const GstVideoInfo info = output_info (harness);
      fail_unless_equals_int (code_at (output, &info, 0, 1, 1), stream->white);
      fail_unless_equals_int (code_at (output, &info, 1, 0, 0), 512);
    }
  }
}
GST_END_TEST

GST_START_TEST (a_model_sees_sdr)
{
  static const Conversion cases[] = {
    { "", PQ, NULL, { 573, 512, 512 }, { 215, 215, 215 } },
    { "peak=4000", PQ, NULL, { 573, 512, 512 }, { 184, 184, 184 } },
    { "color-mode=none", PQ, NULL, { 573, 512, 512 }, { 148, 148, 148 } },
    { "", HLG, NULL, { 721, 512, 512 }, { 215, 215, 215 } },
    { "", BT2020, NULL, { 45000, 30000, 20000, 65535 }, { 203.1, 106.4, 68.1 } },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *properties =
        g_strconcat ("width=8 height=4 type=uint8 layout=nhwc ", c->filter, NULL);
    g_autoptr (GstBuffer) tensor = tensor_of (properties, c->in, color_frame (c->in, c->codes));

    for (gint i = 0; i < 3; i++)
      fail_unless (fabs (byte_at (tensor, i) - c->wanted[i]) <= 1, "channel %d is %d", i,
          byte_at (tensor, i));
  }
}
GST_END_TEST

GST_START_TEST (jpeg_gets_full_range_bt601)
{
  static const struct {
    const gchar *rest;
    gboolean is_full;
  } cases[] = { { "jpegenc ! fakesink", TRUE }, { "queue ! cudadraw ! jpegenc ! fakesink", TRUE },
    { "tee name=t ! queue ! jpegenc ! fakesink t. ! queue ! fakesink", TRUE },
    { "tee name=t ! queue ! jpegenc ! fakesink t. ! queue ! videoconvert ! pngenc ! fakesink",
        FALSE } };

  if (!can_run (can_build ("jpegenc ! pngenc"), "jpegenc and pngenc"))
    return;
  FOR_EACH (c, cases)
  {
    GstElement *pipeline =
        parse ("videotestsrc num-buffers=1 ! " SDR " ! cudaresize name=r ! %s", c->rest);
    g_autoptr (GstPad) pad = gst_element_get_static_pad (child (pipeline, "r"), "src");
    GstVideoInfo info;

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    fail_unless_equals_int (gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
        GST_STATE_CHANGE_SUCCESS);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
    fail_unless (gst_video_info_from_caps (&info, caps));
    fail_unless_equals_int (info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255, c->is_full);
    fail_unless_equals_int (info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT601, c->is_full);
    pipeline_free (pipeline);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, hdr_is_tone_mapped_at_any_size);
  tcase_add_test (tests, the_mode_says_what_is_converted);
  tcase_add_test (tests, the_caps_say_what_the_output_is);
  tcase_add_test (tests, sdr_survives_a_trip_through_pq);
  tcase_add_test (tests, a_mask_of_hdr_is_not_hdr);
  tcase_add_test (tests, dither_keeps_the_mean_of_deep_colour);
  tcase_add_test (tests, painted_white_is_203_nits);
  tcase_add_test (tests, a_model_sees_sdr);
  tcase_add_test (tests, jpeg_gets_full_range_bt601);
}
