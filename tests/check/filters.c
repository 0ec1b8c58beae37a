/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of cudablur, cudamorphology, cudathreshold and cudamath. */
#include "tests/check/support.h"

#define GREY RAW "format=GRAY8,width=16,height=8,framerate=25/1"
#define NV12 RAW "format=NV12,width=16,height=8,framerate=25/1"

GST_START_TEST (bad_values_name_their_cause)
{
  static const gchar *const cases[][4] = {
    { "cudablur", "kernel-width", "4", "not odd" },
    { "cudablur method=box", "kernel-height", "129", "at most 127" },
    { "cudablur method=median", "kernel-width", "9", "3, 5 or 7" },
    { "cudablur method=median", "kernel-height", "5", "3x5" },
    { "cudamorphology", "kernel-height", "2", "not odd" },
    { "cudathreshold method=mean", "block-size", "10", "not odd" },
    { "cudathreshold", "bit-depth", "4", "from 8 to 16" },
    { "cudamath value=3", "value", "three", "not a number" },
    { "cudamath value=3", "value", "1,5", "decimal comma" },
    { "cudamath value=3", "value", "1 2 3", "GRAY8 takes 1 number" },
    { "cudamath operation=curve value=\"0 9\"", "value", "7", "at least 2" },
    { "cudamath operation=shift-left value=1", "value", "-1", "whole numbers" },
    { "cudablobs", "connectivity", "6", "neither 4 nor 8" },
    { "cudablobs min-area=9", "max-area", "3", "no area" },
    { "cudamotion", "zones", "0 0 9 9", "" },
  };

  FOR_EACH (c, cases)
  {
    g_autofree gchar *bad = g_strdup_printf ("%s %s=\"%s\"", (*c)[0], (*c)[1], (*c)[2]);
    g_autoptr (GstHarness) at_first = harness_new (bad, GREY, NULL);
    g_autoptr (GstHarness) later = harness_new ((*c)[0], GREY, NULL);
    GstBuffer *before = process (later, noise_frame (GREY, 1));

    fail_if (gst_harness_push (at_first, noise_frame (GREY, 1)) == GST_FLOW_OK);
    assert_one_message (at_first, GST_MESSAGE_ERROR, (*c)[1], (*c)[3]);
    set (later, (*c)[1], (*c)[2]);
    assert_same (process (later, noise_frame (GREY, 1)), before);
    assert_one_message (later, GST_MESSAGE_WARNING, (*c)[1], (*c)[3]);
  }
}
GST_END_TEST

GST_START_TEST (settings_without_effect_warn_once)
{
  static const gchar *const cases[][2] = {
    { "cudablur method=box sigma=3", "sigma" },
    { "cudablur method=median border-mode=wrap", "border-mode" },
    { "cudamorphology shape=ellipse kernel-height=1", "kernel-width" },
    { "cudathreshold method=otsu threshold=9", "threshold" },
    { "cudathreshold threshold=300", "white is 255" },
    { "cudathreshold offset=5", "offset" },
    { "cudathreshold bit-depth=12", "bit-depth" },
    { "cudamath operation=multiply", "without a value" },
    { "cudamath operation=not value=2", "value" },
    { "cudacombine operation=add alpha=1", "alpha" },
    { "cudacombine scale=2", "scale" },
    { "cudamotion ignore=\"90 0 99 0 99 9\"", "outside" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ((*c)[0], GREY, NULL);

    for (guint i = 0; i < 3; i++)
      gst_buffer_unref (process (harness, noise_frame (GREY, 1)));
    assert_one_message (harness, GST_MESSAGE_WARNING, (*c)[1], "");
  }
}
GST_END_TEST

/* Each needs other tables, tiles or memory than the last. */
GST_START_TEST (a_change_applies_to_the_next_frame)
{
  static const gchar *const cases[][6] = {
    { "cudablur", "sigma", "20", "0.5", "7", "0" },
    { "cudablur", "method", "median", "box", "gaussian", "median" },
    { "cudamorphology operation=tophat", "iterations", "40", "2", "64", "1" },
    { "cudathreshold", "method", "otsu", "gaussian", "fixed", "otsu" },
    { "cudamath", "operation", "normalize", "log", "normalize", "not" },
    { "cudacombine", "operation", "multiply", "xor", "divide", "add" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ((*c)[0], NV12, NULL);

    for (guint i = 2; i < G_N_ELEMENTS (*c); i++) {
      g_autofree gchar *fixed = g_strdup_printf ("%s %s=%s", (*c)[0], (*c)[1], (*c)[i]);

      set (harness, (*c)[1], (*c)[i]);
      assert_same (process (harness, noise_frame (NV12, i)),
          process_on_cpu (fixed, NV12, noise_frame (NV12, i)));
    }
  }
}
GST_END_TEST

GST_START_TEST (a_threshold_gives_gray8_where_downstream_asks)
{
  const gchar *caps = RAW "format=P010_10LE,width=16,height=8";
  const GstVideoInfo in = info_of (caps);
  g_autoptr (GstHarness) harness =
      harness_new ("cudathreshold threshold=600", caps, RAW "format=GRAY8");
  g_autoptr (GstBuffer) input = noise_frame (caps, 1);
  g_autoptr (GstBuffer) mask = process (harness, gst_buffer_ref (input));
  const GstVideoInfo out = output_info (harness);

  for (gint x = 0; x < in.width; x++)
    fail_unless_equals_int (
        sample_at (mask, &out, 0, x, 3), sample_at (input, &in, 0, x, 3) >> 6 > 600 ? 255 : 0);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, bad_values_name_their_cause);
  tcase_add_test (tests, settings_without_effect_warn_once);
  tcase_add_test (tests, a_change_applies_to_the_next_frame);
  tcase_add_test (tests, a_threshold_gives_gray8_where_downstream_asks);
}
