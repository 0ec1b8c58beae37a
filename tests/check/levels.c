/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ranges, depths and alpha under default settings, each held to the value that a viewer expects. */
#include "tests/check/rig.h"

#define SIZE ",width=256,height=4,framerate=25/1"
#define LIMITED RAW "format=Y444,colorimetry=bt709" SIZE
#define DEEP RAW "format=GRAY16_LE" SIZE

/* Each row has first + x * step, with x counted in runs of `run` pixels that repeat after `count`.
 */
static GstBuffer *
ramp (const gchar *caps, gint first, gint step, gint run, gint count)
{
  const GstVideoInfo info = info_of (caps);
  GstBuffer *buffer = filled_frame (caps, 128);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  for (gint i = 0; i < info.width * info.height; i++)
    memcpy (sample_address (&frame, 0, i % info.width, i / info.width),
        &(guint16){ first + i % info.width / run % count * step }, info.finfo->bits / 8);
  gst_video_frame_unmap (&frame);
  return buffer;
}

GST_START_TEST (arithmetic_goes_from_the_streams_black_to_its_white)
{
  static const struct {
    const gchar *operation;
    gint black, middle, white; /* for 16, 125 and 235 */
  } cases[] = {
    { "power value=0.6", 16, 160, 235 },
    { "multiply value=0.5", 16, 70, 126 },
    { "divide value=0.25", 16, 235, 235 },
    { "not", 235, 126, 16 },
    { "log", 16, 207, 235 },
    { "exp", 16, 30, 235 },
    { "curve value=\"0 255 0\"", 16, 234, 16 },
    { "normalize", 16, 125, 235 },
    { "add value=10", 26, 135, 245 },
  };
  const GstVideoInfo info = info_of (LIMITED);

  FOR_EACH (c, cases)
  {
    g_autofree gchar *description = g_strconcat ("cudamath operation=", c->operation, NULL);
    g_autoptr (GstBuffer) output =
        process_once (description, LIMITED, ramp (LIMITED, 16, 1, 1, 220));

    fail_unless_equals_int (sample_at (output, &info, 0, 0, 0), c->black);
    fail_unless_equals_int (sample_at (output, &info, 0, 109, 0), c->middle);
    fail_unless_equals_int (sample_at (output, &info, 0, 219, 0), c->white);
  }
}
GST_END_TEST

GST_START_TEST (differences_of_opaque_pictures_are_opaque)
{
  static const gchar *const filters[] = { "cudacombine operation=subtract",
    "cudacombine operation=absdiff", "cudacombine operation=xor", "cudacombine operation=divide",
    "cudacombine alpha=1 beta=-1", "cudamorphology operation=gradient",
    "cudamorphology operation=tophat", "cudamorphology operation=blackhat" };
  static const gchar *const formats[] = { "RGBA", "ARGB", "GBRA", "RGBA64_LE", "AYUV" };

  FOR_EACH (filter, filters)
  {
    FOR_EACH (format, formats)
    {
      g_autofree gchar *caps = g_strdup_printf (RAW "format=%s" SIZE, *format);
      g_autoptr (GstBuffer) output = process_once (*filter, caps, filled_frame (caps, 255));
      const GstVideoInfo info = info_of (caps);

      fail_unless_equals_int (sample_at (output, &info, 3, 5, 1), (1 << info.finfo->bits) - 1);
      fail_unless (sample_at (output, &info, 0, 5, 1) <= 1);
    }
  }
}
GST_END_TEST

GST_START_TEST (thresholds_see_the_full_depth)
{
  static const struct {
    const gchar *filter;
    gint first, step, run, count, on;
  } cases[] = {
    { "cudathreshold", 0, 257, 1, 256, 128 },
    { "cudathreshold bit-depth=12", 0, 16, 1, 256, 128 },
    { "cudathreshold threshold=127", 0, 257, 1, 256, 255 },
    { "cudathreshold method=otsu", 29200, 200, 4, 2, 128 },
    { "cudathreshold method=mean offset=0.1", 29200, 200, 2, 2, 128 },
    { "cudathreshold method=gaussian offset=0", 29200, 200, 2, 2, 128 },
  };
  const GstVideoInfo info = info_of (DEEP);

  FOR_EACH (c, cases)
  {
    g_autoptr (GstBuffer) output =
        process_once (c->filter, DEEP, ramp (DEEP, c->first, c->step, c->run, c->count));
    gint on = 0;

    for (gint x = 0; x < info.width; x++)
      on += sample_at (output, &info, 0, x, 0) > 0;
    fail_unless_equals_int (on, c->on);
  }
}
GST_END_TEST

GST_START_TEST (a_float_tensor_tells_deep_samples_apart)
{
  g_autoptr (Rig) rig = rig_new ("width=256 height=4 channels=gray", NULL, FALSE);
  gfloat row[256];

  rig_add_camera (rig, 0, DEEP);
  rig_push (rig, 0, 0, ramp (DEEP, 7700, 1, 1, 256));

  g_autoptr (GstBuffer) tensor = rig_pull (rig, &rig->tensors);
  gst_buffer_extract (tensor, 0, row, sizeof row);
  for (gint x = 0; x < 256; x++)
    fail_unless (ABS (row[x] * 65535.0 - (7700 + x)) < 0.01, "%g at %d", row[x] * 65535.0, x);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, arithmetic_goes_from_the_streams_black_to_its_white);
  tcase_add_test (tests, differences_of_opaque_pictures_are_opaque);
  tcase_add_test (tests, thresholds_see_the_full_depth);
  tcase_add_test (tests, a_float_tensor_tells_deep_samples_apart);
}
