/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacustom's kernels. They compile anywhere that has NVRTC, and run only on a real GPU. */
#include "tests/check/driver.h"
#include "tests/check/support.h"

#define PIXEL "float4 pixel (Frame frame, int x, int y) "
#define RGBA RAW "format=RGBA,width=70,height=47,framerate=25/1"

static gboolean
can_compile (void)
{
  return can_run (CUF_HAVE_CUDA, "the CUDA Toolkit");
}

static gboolean
can_launch (void)
{
  return can_run (on_cuda () && !is_simulated (), "a GPU");
}

static GstHarness *
harness_with (const gchar *kernel, const gchar *in, const gchar *out)
{
  GstHarness *harness = harness_new ("cudacustom", NULL, out);

  set (harness, "kernel", kernel);
  gst_harness_set_src_caps_str (harness, in);
  return harness;
}

GST_START_TEST (a_bad_kernel_is_quoted)
{
  static const gchar *const cases[][3] = {
    { PIXEL "\n{\n  return frame.at (x, why);\r\n}", "line 3: ", "return frame.at (x, why);" },
    { "#include <stdio.h>\n" PIXEL "{ return {}; }", "line 1: ", "#include <stdio.h>" },
    { "float4 shade (int x) { return {}; }", "pixel", "must define float4 pixel (" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases) && can_compile (); i++) {
    g_autoptr (GstHarness) at_first = harness_with (cases[i][0], RGBA, NULL),
                           later = harness_new ("cudacustom", RGBA, NULL);

    fail_if (gst_harness_push (at_first, noise_frame (RGBA, 1)) == GST_FLOW_OK);
    assert_one_message (at_first, GST_MESSAGE_ERROR, cases[i][1], cases[i][2]);
    gst_buffer_unref (process (later, noise_frame (RGBA, 1)));
    set (later, "kernel", cases[i][0]);
    assert_one_message (later, GST_MESSAGE_WARNING, cases[i][1], "keeping the last good value");
  }
}
GST_END_TEST

GST_START_TEST (a_kernel_needs_a_gpu)
{
  if (!can_compile ())
    return;

  g_autoptr (GstHarness) harness =
      harness_new ("cudacustom backend=cpu kernel=\"" PIXEL "{ return {}; }\"", RGBA, NULL);
  fail_if (gst_harness_push (harness, noise_frame (RGBA, 1)) == GST_FLOW_OK);
  assert_one_message (harness, GST_MESSAGE_ERROR, "kernel", "need a GPU");
}
GST_END_TEST

GST_START_TEST (uniforms_are_checked)
{
  static const gchar *const cases[][2] = { { "yaw", "name=number" }, { "yaw=1,5", "name=number" },
    { "yaw=left", "left" }, { " yaw = 1,pitch=2 ", "which no kernel reads" } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ("cudacustom uniforms=pitch=1", RGBA, NULL);

    gst_buffer_unref (process (harness, noise_frame (RGBA, 1)));
    assert_one_message (harness, GST_MESSAGE_WARNING, "pitch", "no kernel reads");
    set (harness, "uniforms", (*c)[0]);
    gst_buffer_unref (process (harness, noise_frame (RGBA, 1)));
    assert_one_message (harness, GST_MESSAGE_WARNING, "uniforms", (*c)[1]);
  }
}
GST_END_TEST

/* Noise in YUV is mostly beyond the gamut, which a kernel's colours are held to. */
static GstBuffer *
pale_noise (const gchar *caps)
{
  const gchar *opaque = RAW "format=RGB,width=70,height=47,framerate=25/1";
  g_autoptr (GstHarness) harness = harness_new (
      "cudamath operation=max value=90 backend=cpu ! "
      "cudamath operation=min value=160 backend=cpu ! cudaresize add-borders=false backend=cpu",
      opaque, caps);

  return process (harness, noise_frame (opaque, 1));
}

static void
assert_codes_within (GstBuffer *a, GstBuffer *b, const gchar *caps, gint tolerance)
{
  const GstVideoInfo info = info_of (caps);

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    const gint width = GST_VIDEO_INFO_COMP_WIDTH (&info, c);

    for (gint i = 0; i < width * GST_VIDEO_INFO_COMP_HEIGHT (&info, c); i++)
      fail_unless (ABS (code_at (a, &info, c, i % width, i / width) -
                       code_at (b, &info, c, i % width, i / width)) <= tolerance,
          "%s: component %u at %d,%d", caps, c, i % width, i / width);
  }
  gst_buffer_unref (a);
  gst_buffer_unref (b);
}

GST_START_TEST (a_kernel_reads_and_writes_any_format)
{
  static const gchar *const formats[] = { "NV12", "YV12", "P010_10LE", "UYVY", "A420", "Y444_16LE",
    "ARGB", "BGR", "GBR_10LE", "GRAY8", "GRAY16_LE", "RGBA64_LE" };

  for (guint i = 0; i < G_N_ELEMENTS (formats) && can_launch (); i++) {
    g_autofree gchar *caps =
        g_strdup_printf (RAW "format=%s,width=70,height=46,framerate=25/1", formats[i]);
    g_autoptr (GstHarness)
        same = harness_with (PIXEL "{ return frame.at (x, y); }", caps, NULL),
        turned = harness_with (
            PIXEL "{ return frame.at (frame.width - 1 - x, frame.height - 1 - y); }", caps, NULL);

    note_description (caps);
    assert_codes_within (process (same, pale_noise (caps)), pale_noise (caps), caps, 0);
    assert_codes_within (process (turned, pale_noise (caps)),
        process_on_cpu ("cudamirror video-direction=180", caps, pale_noise (caps)), caps, 0);
  }
}
GST_END_TEST

GST_START_TEST (a_kernel_samples_into_another_size_and_format)
{
  const gchar *in = RAW "format=NV12,width=64,height=48,framerate=25/1",
              *out = RAW "format=BGRx,width=131,height=97,pixel-aspect-ratio=1/1";

  if (!can_launch ())
    return;

  g_autoptr (GstHarness) ours = harness_with (PIXEL
      "{ return frame.sample ((x + 0.5f) * frame.input_width / frame.width - 0.5f,"
      "(y + 0.5f) * frame.input_height / frame.height - 0.5f); }",
      in, out);
  g_autoptr (GstHarness) resize = harness_new ("cudaresize add-borders=false", in, out);
  assert_codes_within (process (ours, pale_noise (in)), process (resize, pale_noise (in)), out, 1);
}
GST_END_TEST

GST_START_TEST (uniforms_the_time_and_the_last_good_kernel_hold_while_playing)
{
  if (!can_launch ())
    return;

  g_autoptr (GstHarness) harness = harness_with (
      PIXEL "{ return { frame.uniforms.red / 255, frame.time / 5, 0, 1 }; }", RGBA, NULL);
  for (guint second = 1; second <= 3; second++) {
    g_autofree gchar *uniforms = g_strdup_printf ("red=%u", 10 * second);
    GstBuffer *frame = noise_frame (RGBA, 1);

    set (harness, "uniforms", uniforms);
    GST_BUFFER_PTS (frame) = second * GST_SECOND;
    assert_codes_within (process (harness, frame),
        color_frame (RGBA, (gint[]){ 10 * (gint) second, 51 * (gint) second, 0, 255 }), RGBA, 0);
    set (harness, "kernel", "half an edit");
  }
  assert_one_message (harness, GST_MESSAGE_WARNING, "line 1", "half an edit");
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_bad_kernel_is_quoted);
  tcase_add_test (tests, a_kernel_needs_a_gpu);
  tcase_add_test (tests, uniforms_are_checked);
  tcase_add_test (tests, a_kernel_reads_and_writes_any_format);
  tcase_add_test (tests, a_kernel_samples_into_another_size_and_format);
  tcase_add_test (tests, uniforms_the_time_and_the_last_good_kernel_hold_while_playing);
}
