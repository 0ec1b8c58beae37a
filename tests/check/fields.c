/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interlaced video. */
#include "tests/check/support.h"

#define INTERLEAVED ",interlace-mode=interleaved"

static gchar *
caps_of (const gchar *format, gint width, gint height, const gchar *more)
{
  return g_strdup_printf (RAW
      "format=%s,width=%d,height=%d,framerate=25/1,pixel-aspect-ratio=1/1%s",
      format, width, height, more);
}

/* A frame in which every sample of the first field is 200, and of the second 40. */
static GstBuffer *
combed_frame (const gchar *caps)
{
  const GstVideoInfo info = info_of (caps);
  GstBuffer *buffer = gst_buffer_new_and_alloc (info.size);

  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (&info); plane++) {
    for (gsize y = 0; info.offset[plane] + y * info.stride[plane] < info.size; y++)
      gst_buffer_memset (buffer, info.offset[plane] + y * info.stride[plane], y % 2 ? 40 : 200,
          info.stride[plane]);
  }
  return buffer;
}

static gboolean
is_combed (GstHarness *harness, GstBuffer *frame)
{
  const GstVideoInfo info = output_info (harness);
  gboolean combed = TRUE;

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, c); y++)
      combed &= sample_at (frame, &info, c, GST_VIDEO_INFO_COMP_WIDTH (&info, c) - 1, y) ==
          (y % 2 ? 40 : 200);
  }
  gst_buffer_unref (frame);
  return combed;
}

GST_START_TEST (a_resize_keeps_the_fields_apart)
{
  static const gchar *const formats[][2] = { { "GRAY8", "GRAY8" }, { "RGB", "BGRx" },
    { "NV12", "NV12" }, { "I420", "I420" }, { "YUY2", "YUY2" }, { "UYVY", "I420" },
    { "NV12", "Y444" } };
  static const gint heights[][2] = { { 16, 8 }, { 16, 16 }, { 18, 38 }, { 54, 18 }, { 17, 7 },
    { 19, 41 }, { 486, 270 } };
  static const gchar *const filters[] = { "cudaresize", "cudaresize method=lanczos crop-top=1",
    "cudaresize antialias=false crop-top=2 crop-bottom=3",
    "cudaresize method=nearest-neighbour crop-left=1" };

  FOR_EACH (format, formats)
  {
    for (guint i = 0; i < G_N_ELEMENTS (heights) * G_N_ELEMENTS (filters); i++) {
      const gint *height = heights[i / G_N_ELEMENTS (filters)];
      g_autofree gchar *in = caps_of ((*format)[0], 40, height[0], INTERLEAVED);
      g_autofree gchar *out = caps_of ((*format)[1], 24, height[1], INTERLEAVED);
      g_autofree gchar *filter =
          g_strconcat (filters[i % G_N_ELEMENTS (filters)], " add-borders=false", NULL);
      g_autofree gchar *on_cpu = g_strconcat (filter, " backend=cpu", NULL);
      g_autoptr (GstHarness) harness = harness_new (filter, in, out);
      g_autoptr (GstHarness) reference = harness_new (on_cpu, in, out);

      fail_unless (is_combed (harness, process (harness, combed_frame (in))), "%s to %s", in, out);
      assert_same (
          process (harness, noise_frame (in, i)), process (reference, noise_frame (in, i)));
      assert_no_message (harness);
    }
  }
}
GST_END_TEST

static GstBuffer *
field_of (GstBuffer *frame, gsize width, gint field)
{
  GstBuffer *rows = gst_buffer_new_and_alloc (gst_buffer_get_size (frame) / 2);
  guint8 row[64];

  for (gsize y = 0; y < gst_buffer_get_size (rows) / width; y++) {
    gst_buffer_extract (frame, (2 * y + field) * width, row, width);
    gst_buffer_fill (rows, y * width, row, width);
  }
  return rows;
}

GST_START_TEST (each_field_is_resized_as_a_picture)
{
  const gchar *caps = RAW "format=NV12,width=64,height=48" INTERLEAVED;
  g_autoptr (GstBuffer) input = noise_frame (caps, 1);
  g_autoptr (GstBuffer) output =
      process_once ("cudaresize width=32 height=40", caps, gst_buffer_ref (input));

  for (gint field = 0; field < 2; field++)
    assert_same (field_of (output, 32, field),
        process_on_cpu ("cudaresize width=32 height=20", RAW "format=NV12,width=64,height=24",
            field_of (input, 64, field)));
}
GST_END_TEST

GST_START_TEST (mixed_streams_go_by_each_frames_flag)
{
  const gchar *caps = RAW "format=GRAY8,width=16,height=16,interlace-mode=mixed";
  g_autoptr (GstHarness) resize = harness_new ("cudaresize height=8", caps, NULL);
  g_autoptr (GstHarness) canny = harness_new ("cudacanny", caps, NULL);

  for (gint i = 0; i < 6; i++) {
    GstBuffer *frame = combed_frame (caps);

    GST_BUFFER_FLAGS (frame) |= i % 2 ? GST_VIDEO_BUFFER_FLAG_INTERLACED : 0;
    gst_buffer_unref (process (canny, gst_buffer_ref (frame)));
    fail_unless_equals_int (is_combed (resize, process (resize, frame)), i % 2);
    if (i == 1)
      assert_one_message (canny, GST_MESSAGE_WARNING, "interlaced", "deinterlace");
    assert_no_message (canny);
  }
  assert_no_message (resize);
}
GST_END_TEST

GST_START_TEST (an_element_keeps_fields_apart_or_warns_once)
{
  const gchar *caps = RAW "format=GRAY8,width=64,height=48,framerate=25/1" INTERLEAVED;
  g_autoptr (GPtrArray) filters = g_ptr_array_new ();

  FOR_EACH_ELEMENT (element)
  g_ptr_array_add (filters, (gpointer) element->busy);
  g_ptr_array_add (filters, "cudamirror video-direction=vert");
  g_ptr_array_add (filters, "cudamirror video-direction=90r");
  g_ptr_array_add (filters, "cudawarpaffine translate-x=3");
  g_ptr_array_add (filters, "cudawarpaffine translate-y=1");
  g_ptr_array_add (filters, "cudawarpaffine translate-y=2 border-mode=reflect");
  g_ptr_array_add (filters, "cudawarpaffine translate-y=-2 height=40");
  g_ptr_array_add (filters, "cudawarpaffine height=56 border-mode=replicate");
  g_ptr_array_add (filters, "cudaresize height=1");

  for (guint i = 0; i < filters->len; i++) {
    g_autoptr (GstHarness) harness = harness_new (filters->pdata[i], caps, NULL);

    gst_buffer_unref (process (harness, combed_frame (caps)));
    /* Canny finds no edge in a comb, and so draws nothing on it. */
    if (!is_combed (harness, process (harness, combed_frame (caps))) ||
        strstr (filters->pdata[i], "cudacanny"))
      assert_one_message (harness, GST_MESSAGE_WARNING, "interlaced", "deinterlace");
    assert_no_message (harness);
  }
}
GST_END_TEST

/* With 4n + 2 rows, videoconvert reads a row of chroma that a progressive frame lacks. */
GST_START_TEST (the_last_row_of_420_has_its_colour)
{
  static const gchar *const filters[] = { "cudamirror",
    "cudaresize width=32 height=10 add-borders=false",
    "cudawarpaffine translate-x=2 border-mode=wrap" };
  static const gchar *const all_caps[] = { RAW "format=I420,width=10,height=6" INTERLEAVED,
    RAW "format=NV12,width=64,height=22" INTERLEAVED,
    RAW "format=YV12,width=64,height=2" INTERLEAVED };

  FOR_EACH (filter, filters)
  {
    FOR_EACH (caps, all_caps)
    {
      g_autoptr (GstHarness) harness = harness_new (*filter, *caps, NULL);
      g_autoptr (GstBuffer) output = process (harness, filled_frame (*caps, 128));
      const GstVideoInfo info = output_info (harness);
      fail_unless_equals_int (sample_at (output, &info, 1, 0, info.height / 2), 128);
      fail_unless_equals_int (sample_at (output, &info, 2, 0, info.height / 2), 128);
    }
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_last_row_of_420_has_its_colour);
  tcase_add_test (tests, a_resize_keeps_the_fields_apart);
  tcase_add_test (tests, each_field_is_resized_as_a_picture);
  tcase_add_test (tests, mixed_streams_go_by_each_frames_flag);
  tcase_add_test (tests, an_element_keeps_fields_apart_or_warns_once);
}
