/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A 12-bit camera, whose codes lie in the low bits of GRAY16. */
#include "tests/check/support.h"

#define CAMERA RAW "format=GRAY16_LE,width=16,height=8,framerate=25/1"

enum {
  WIDTH = 16,
  HEIGHT = 8,
  WHITE = 4095
};

/* Its right half is `code`, and its left black. */
static GstBuffer *
edge_frame (guint16 code)
{
  guint16 codes[HEIGHT][WIDTH];

  for (gint i = 0; i < WIDTH * HEIGHT; i++)
    codes[i / WIDTH][i % WIDTH] = i % WIDTH < WIDTH / 2 ? 0 : code;
  return gst_buffer_new_memdup (codes, sizeof codes);
}

static gint
brightest (GstHarness *harness, GstBuffer *input)
{
  g_autoptr (GstBuffer) output = process (harness, input);
  const GstVideoInfo info = output_info (harness);
  gint most = 0;

  for (gint i = 0; i < info.width * info.height; i++)
    most = MAX (most, sample_at (output, &info, 0, i % info.width, i / info.width));
  return most;
}

GST_START_TEST (white_is_the_depths_largest_code)
{
  static const struct {
    const gchar *description, *out;
    guint16 code;
    gint brightest;
  } cases[] = {
    { "cudaresize bit-depth=12", RAW "format=GRAY8", WHITE, 255 },
    { "cudaresize bit-depth=12", RAW "format=GRAY8", 2048, 128 },
    { "cudaresize bit-depth=12", RAW "format=RGB", 60000, 255 },
    { "cudaresize", RAW "format=GRAY8", WHITE, 16 },
    { "cudaresize bit-depth=12 width=50 method=lanczos", NULL, WHITE, WHITE },
    { "cudaresize bit-depth=12 width=16 height=16 border-color=0xffffffff", NULL, 0, WHITE },
    { "cudawarpaffine bit-depth=12 angle=20 method=catrom", NULL, WHITE, WHITE },
    { "cudawarpaffine bit-depth=12 angle=20 border-color=0xff808080", NULL, 0, 2056 },
    { "cudaredact bit-depth=12 method=fill color=0xffffffff polygons=\"0 0 9 0 0 7\"", NULL, 0,
        WHITE },
    { "cudadraw bit-depth=12 color=0xffffffff show-text=false", NULL, 0, WHITE },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new (c->description, CAMERA, c->out);
    GstBuffer *input = edge_frame (c->code);

    if (g_str_has_prefix (c->description, "cudadraw"))
      gst_buffer_add_video_region_of_interest_meta (input, "thing", 2, 2, 8, 4);
    fail_unless_equals_int (brightest (harness, input), c->brightest);
    assert_no_message (harness);
  }
}
GST_END_TEST

GST_START_TEST (a_conversion_to_gray16_gets_that_depth)
{
  g_autoptr (GstHarness) harness = harness_new ("cudaresize bit-depth=12",
      RAW "format=GRAY8,width=4,height=1,framerate=25/1", RAW "format=GRAY16_LE");

  fail_unless_equals_int (
      brightest (harness, grey_frame (4, 1, (const guint8[]){ 0, 9, 255, 3 })), WHITE);
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (it_is_said_to_have_no_effect_on_other_formats)
{
  static const gchar *const descriptions[] = { "cudaresize width=8 bit-depth=12",
    "cudawarpaffine angle=1 bit-depth=12", "cudaredact bit-depth=12", "cudadraw bit-depth=12" };
  const gchar *caps = RAW "format=P010_10LE,width=16,height=8,framerate=25/1";

  FOR_EACH (description, descriptions)
  {
    g_autoptr (GstHarness) harness = harness_new (*description, caps, NULL);

    gst_buffer_unref (process (harness, noise_frame (caps, 1)));
    assert_one_message (harness, GST_MESSAGE_WARNING, "bit-depth", "P010_10LE");
  }
}
GST_END_TEST

/* Half of the pixels differ by all of white. */
GST_START_TEST (it_sets_the_peak_of_psnr)
{
  g_autoptr (GstHarness) harness = harness_new ("cudacompare bit-depth=12", CAMERA, NULL);
  g_autoptr (GstBus) bus = gst_element_get_bus (harness->element);

  gst_buffer_unref (process (harness, edge_frame (0)));
  gst_buffer_unref (process (harness, edge_frame (WHITE)));

  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);
  fail_unless (message);

  const GValueArray *psnr =
      g_value_get_boxed (gst_structure_get_value (gst_message_get_structure (message), "psnr"));
  fail_unless (ABS (g_value_get_double (&psnr->values[0]) - 3.0103) < 1e-4);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, white_is_the_depths_largest_code);
  tcase_add_test (tests, a_conversion_to_gray16_gets_that_depth);
  tcase_add_test (tests, it_is_said_to_have_no_effect_on_other_formats);
  tcase_add_test (tests, it_sets_the_peak_of_psnr);
}
