/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Alpha that weighs colour. */
#include "tests/check/rig.h"

#define SIZE RAW "width=64,height=48,framerate=25/1,"
#define RGBA SIZE "format=RGBA"

static const gchar *const movers[] = {
  "cudaresize width=40", "cudaresize width=150", "cudaresize width=24 method=lanczos",
  "cudaresize width=40 antialias=false", "cudawarpaffine angle=10 border-color=0",
  "cudawarpaffine angle=10 method=catrom border-color=0",
  "cudawarpaffine scale-x=0.3 scale-y=0.3 antialias=true border-color=0",
  "cudawarpperspective matrix=\"1 0.1 0 0 1.1 0 0 0.002 1\" border-color=0",
  "cudaundistort camera-matrix=\"50 0 30 0 50 20 0 0 1\" dist-coeffs=\"0.1 0 0 0\" border-color=0"
};

/* A white disc, on green that is wholly transparent. */
static GstBuffer *
logo (const gchar *caps)
{
  GstBuffer *rgba = color_frame (RGBA, (const gint[]){ 0, 255, 0, 0 });
  g_autoptr (GstHarness) harness =
      harness_new ("cudaresize alpha-mode=channel backend=cpu", RGBA, caps);

  for (gint i = 0; i < 64 * 48; i++) {
    if ((i % 64 - 30) * (i % 64 - 30) + (i / 64 - 22) * (i / 64 - 22) < 300)
      gst_buffer_memset (rgba, 4 * (gsize) i, 255, 4);
  }
  return process (harness, rgba);
}

/* The most that a pixel which can be seen lacks of white, as far as it is seen. */
static gint
darkest_outline (const gchar *filter, const gchar *caps)
{
  g_autofree gchar *description = g_strconcat (filter, " ! cudaresize", NULL);
  g_autoptr (GstHarness) harness = harness_new (description, caps, RAW "format=RGBA");
  g_autoptr (GstBuffer) output = process (harness, logo (caps));
  gint darkest = 0, seen = 0;

  for (gsize at = 0; at < gst_buffer_get_size (output); at += 4) {
    darkest = MAX (darkest, (255 - byte_at (output, at)) * byte_at (output, at + 3) / 255);
    seen += byte_at (output, at + 3) > 0;
  }
  fail_unless (seen > 50);
  return darkest;
}

GST_START_TEST (a_white_logo_has_no_outline)
{
  static const gchar *const all_caps[] = { RGBA, SIZE "format=ABGR", SIZE "format=GBRA",
    SIZE "format=AYUV", SIZE "format=RGBA64_LE" };

  FOR_EACH (filter, movers)
  {
    g_autofree gchar *unweighed = g_strconcat (*filter, " alpha-mode=channel", NULL);

    FOR_EACH (caps, all_caps)
    {
      fail_unless (darkest_outline (*filter, *caps) <= 2, "%s", *caps);
      fail_unless (darkest_outline (unweighed, *caps) > 30, "%s", *caps);
    }
  }
}
GST_END_TEST

static GstBuffer *
opaque_noise (const gchar *caps)
{
  const GstVideoInfo info = info_of (caps);
  GstBuffer *buffer = noise_frame (caps, 1);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  for (gint i = 0; i < info.width * info.height; i++)
    *sample_address (&frame, 3, i % info.width, i / info.width) = 255;
  gst_video_frame_unmap (&frame);
  return buffer;
}

GST_START_TEST (opaque_frames_are_not_changed_by_it)
{
  static const gchar *const all_caps[] = { RGBA, SIZE "format=A420" };
  static const gchar *const cases[][2] = { { "cudaresize width=40", NULL },
    { "cudaresize width=128", RAW "format=NV12" }, { "cudaresize", RAW "format=RGB" },
    { "cudaresize width=32 method=catrom", RAW "format=BGRA" },
    { "cudawarpaffine angle=10", NULL } };

  FOR_EACH (caps, all_caps)
  {
    FOR_EACH (c, cases)
    {
      g_autofree gchar *unweighed = g_strconcat ((*c)[0], " alpha-mode=channel", NULL);
      g_autoptr (GstHarness) harness = harness_new ((*c)[0], *caps, (*c)[1]);
      g_autoptr (GstHarness) reference = harness_new (unweighed, *caps, (*c)[1]);

      assert_same (
          process (harness, opaque_noise (*caps)), process (reference, opaque_noise (*caps)));
    }
  }
}
GST_END_TEST

GST_START_TEST (pixels_that_only_move_keep_their_colours)
{
  assert_same (process_once ("cudawarpaffine angle=180", RGBA, noise_frame (RGBA, 1)),
      process_once ("cudamirror video-direction=180", RGBA, noise_frame (RGBA, 1)));
  assert_same (process_once ("cudaresize crop-top=2", RGBA, noise_frame (RGBA, 1)),
      process_once ("cudaresize crop-top=2 alpha-mode=channel", RGBA, noise_frame (RGBA, 1)));
}
GST_END_TEST

GST_START_TEST (without_alpha_the_picture_lies_on_the_border_colour)
{
  static const gchar *const all_caps[] = { RGBA, SIZE "format=A420", SIZE "format=RGBA64_LE" };
  static const gint behind[] = { 0x20, 0x40, 0xc0 };

  FOR_EACH (caps, all_caps)
  {
    g_autoptr (GstHarness) harness =
        harness_new ("cudaresize border-color=0xff2040c0", *caps, RAW "format=RGB");
    g_autoptr (GstBuffer) frame = process (harness, logo (*caps));
    g_autoptr (GstBuffer) tensor = tensor_of (
        "width=64 height=48 type=uint8 layout=nhwc border-color=0xff2040c0", *caps, logo (*caps));

    for (gint c = 0; c < 3; c++) {
      const gsize middle = 3 * (22 * 64 + 30) + c;

      fail_unless (
          ABS (byte_at (frame, c) - behind[c]) <= 2 && ABS (byte_at (tensor, c) - behind[c]) <= 2);
      fail_unless (byte_at (frame, middle) == 255 && byte_at (tensor, middle) == 255);
    }
    assert_no_message (harness);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_white_logo_has_no_outline);
  tcase_add_test (tests, opaque_frames_are_not_changed_by_it);
  tcase_add_test (tests, pixels_that_only_move_keep_their_colours);
  tcase_add_test (tests, without_alpha_the_picture_lies_on_the_border_colour);
}
