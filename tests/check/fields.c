/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interlaced video. */
#include "tests/check/patch.h"
#include "tests/check/rig.h"

#define INTERLEAVED ",interlace-mode=interleaved"
#define DEINTERLACER "cudaresize ! capsfilter caps=video/x-raw,interlace-mode=progressive"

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
  g_autoptr (GstHarness) flip =
      harness_new ("cudamirror video-direction=vert ! cudamirror video-direction=vert", caps, NULL);

  for (gint i = 0; i < 6; i++) {
    GstBuffer *frame = combed_frame (caps);

    GST_BUFFER_FLAGS (frame) |= i % 2 ? GST_VIDEO_BUFFER_FLAG_INTERLACED : 0;
    fail_unless_equals_int (is_combed (flip, process (flip, gst_buffer_ref (frame))), i % 2 == 0);
    fail_unless_equals_int (is_combed (resize, process (resize, frame)), i % 2);
  }
  assert_no_message (resize);
}
GST_END_TEST

/* One that mixes must give what it does behind a deinterlacer, at once and at the same rate. */
GST_START_TEST (an_element_keeps_fields_apart_or_deinterlaces)
{
  const gchar *caps = RAW "format=GRAY8,width=64,height=48,framerate=25/1" INTERLEAVED;
  g_autoptr (GPtrArray) filters = g_ptr_array_new ();
  guint mixers = 0;

  FOR_EACH_ELEMENT (element)
  {
    if (element->maps_levels)
      assert_same (process_on_cpu (element->busy, caps, combed_frame (caps)),
          process_on_cpu (element->busy, RAW "format=GRAY8,width=64,height=48,framerate=25/1",
              combed_frame (caps)));
    else if (!g_str_equal (element->name, "cudadeinterlace"))
      g_ptr_array_add (filters, (gpointer) element->busy);
  }
  g_ptr_array_add (filters, "cudamirror video-direction=vert");
  g_ptr_array_add (filters, "cudamirror video-direction=90r");
  g_ptr_array_add (filters, "cudawarpaffine translate-x=3");
  g_ptr_array_add (filters, "cudawarpaffine translate-y=1");
  g_ptr_array_add (filters, "cudawarpaffine translate-y=2 border-mode=reflect");
  g_ptr_array_add (filters, "cudawarpaffine translate-y=-2 height=40");
  g_ptr_array_add (filters, "cudawarpaffine height=56 border-mode=replicate");

  for (guint i = 0; i < filters->len; i++) {
    g_autoptr (GstHarness) harness = harness_new (filters->pdata[i], caps, NULL);

    gst_buffer_unref (process (harness, combed_frame (caps)));
    g_autoptr (GstBuffer) output = process (harness, combed_frame (caps));
    assert_no_message (harness);
    assert_output_caps (harness, RAW "framerate=25/1");
    if (output_info (harness).interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED) {
      fail_unless (is_combed (harness, g_steal_pointer (&output)));
      continue;
    }

    g_autofree gchar *chain = g_strconcat (DEINTERLACER " ! ", filters->pdata[i], NULL);
    g_autoptr (GstHarness) reference = harness_new (chain, caps, NULL);
    gst_buffer_unref (process (reference, combed_frame (caps)));
    gst_buffer_unref (process (reference, combed_frame (caps)));
    for (guint frame = 0; frame < 2; frame++) {
      /* cudastabilize follows corners before the frame is deinterlaced, so its path differs. */
      if (g_str_has_prefix (filters->pdata[i], "cudastabilize")) {
        flush (harness);
        flush (reference);
      }
      assert_same (process (harness, noise_frame (caps, frame)),
          process (reference, noise_frame (caps, frame)));
    }
    mixers++;
  }
  fail_unless_equals_int (mixers, 14);
}
GST_END_TEST

/* With a still next frame, bwdif has nothing to learn from it. */
GST_START_TEST (deinterlacing_without_delay_is_bwdif)
{
  g_autofree gchar *caps = caps_of ("NV12", 32, 24, INTERLEAVED ",field-order=top-field-first");
  g_autoptr (GstHarness) prompt = harness_new (DEINTERLACER, caps, NULL);
  g_autoptr (GstHarness) delayed = harness_new ("cudadeinterlace fields=top", caps, NULL);

  for (guint i = 0; i < 3; i++) {
    gst_harness_push (prompt, noise_frame (caps, MIN (i, 1)));
    gst_harness_push (delayed, noise_frame (caps, MIN (i, 1)));
  }
  for (guint i = 0; i < 2; i++)
    assert_same (gst_harness_pull (prompt), gst_harness_pull (delayed));
}
GST_END_TEST

GST_START_TEST (a_value_that_passes_through_zero_keeps_the_caps)
{
  g_autofree gchar *caps = caps_of ("GRAY8", 32, 24, INTERLEAVED);
  g_autoptr (GstHarness) harness = harness_new ("cudawarpaffine angle=1", caps, NULL);

  gst_buffer_unref (process (harness, combed_frame (caps)));
  set (harness, "angle", "0");
  fail_if (is_combed (harness, process (harness, noise_frame (caps, 1))));
  assert_output_caps (harness, RAW "interlace-mode=progressive");
}
GST_END_TEST

GST_START_TEST (what_cannot_be_labelled_progressive_is_still_not_mixed)
{
  static const gchar *const filters[] = { "cudablur", "cudaresize height=1" };
  g_autofree gchar *caps = caps_of ("GRAY8", 32, 24, INTERLEAVED);

  FOR_EACH (filter, filters)
  {
    g_autoptr (GstHarness) harness = harness_new (*filter, caps, "video/x-raw" INTERLEAVED);
    g_autoptr (GstBuffer) output = process (harness, combed_frame (caps));

    fail_unless_equals_int (byte_at (output, 0), 40);
  }
}
GST_END_TEST

GST_START_TEST (models_and_corners_see_one_field)
{
  g_autofree gchar *caps = caps_of ("GRAY8", 32, 24, INTERLEAVED);
  g_autoptr (GstHarness) corners = harness_new ("cudacorners", caps, NULL);
  g_autoptr (GstHarness) reference = harness_new (DEINTERLACER " ! cudacorners", caps, NULL);
  g_autoptr (GstBuffer) tensor =
      tensor_of ("width=8 height=6 type=uint8", caps, combed_frame (caps));
  GstBuffer *measured = process (corners, noise_frame (caps, 1));
  g_autoptr (GstBuffer) wanted = process (reference, noise_frame (caps, 1));
  g_autofree gchar *found = gst_structure_to_string (meta_of (measured, "CudaCornersMeta"));
  g_autofree gchar *right = gst_structure_to_string (meta_of (wanted, "CudaCornersMeta"));

  fail_unless_equals_int (byte_at (tensor, 20), 40);
  fail_unless_equals_string (found, right);
  assert_same (measured, noise_frame (caps, 1));
}
GST_END_TEST

GST_START_TEST (encoders_without_fields_get_progressive_video)
{
  static const struct {
    const gchar *rest;
    gboolean is_progressive;
  } cases[] = { { "jpegenc", TRUE }, { "queue ! videoconvert ! pngenc", TRUE },
    { "identity", FALSE }, { "cudadeinterlace ! jpegenc", FALSE } };

  if (!can_run (can_build ("jpegenc ! pngenc"), "jpegenc and pngenc"))
    return;
  FOR_EACH (c, cases)
  {
    GstElement *pipeline = parse ("videotestsrc num-buffers=2 ! " RAW "format=I420" INTERLEAVED
                                  " ! cudaresize name=r width=64 ! %s ! fakesink",
        c->rest);
    g_autoptr (GstPad) pad = gst_element_get_static_pad (child (pipeline, "r"), "src");
    GstVideoInfo info;

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    fail_unless_equals_int (gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
        GST_STATE_CHANGE_SUCCESS);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
    fail_unless (gst_video_info_from_caps (&info, caps));
    fail_unless_equals_int (!GST_VIDEO_INFO_IS_INTERLACED (&info), c->is_progressive);
    pipeline_free (pipeline);
  }
}
GST_END_TEST

GST_START_TEST (single_fields_are_resized_as_pictures)
{
  const gchar *caps = "video/x-raw(format:Interlaced),format=NV12,width=64,height=48,"
                      "framerate=25/1,interlace-mode=alternate",
              *picture = RAW "format=NV12,width=64,height=24";
  g_autoptr (GstHarness) harness = harness_new ("cudaresize width=32 height=24", caps, NULL);

  for (guint i = 0; i < 4; i++) {
    const guint flags =
        i % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD : GST_VIDEO_BUFFER_FLAG_TOP_FIELD;
    GstBuffer *field = i < 2 ? noise_frame (picture, i) : offered_frame (harness);

    draw_noise (field, i);
    GST_BUFFER_FLAGS (field) |= flags;
    field = process (harness, field);
    fail_unless_equals_int (GST_BUFFER_FLAGS (field) & GST_VIDEO_BUFFER_FLAG_TOP_FIELD, flags);
    assert_same (
        field, process_on_cpu ("cudaresize width=32 height=12", picture, noise_frame (picture, i)));
  }
  fail_unless_equals_int (output_info (harness).interlace_mode, GST_VIDEO_INTERLACE_MODE_ALTERNATE);
  assert_no_message (harness);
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
  tcase_add_test (tests, an_element_keeps_fields_apart_or_deinterlaces);
  tcase_add_test (tests, deinterlacing_without_delay_is_bwdif);
  tcase_add_test (tests, a_value_that_passes_through_zero_keeps_the_caps);
  tcase_add_test (tests, what_cannot_be_labelled_progressive_is_still_not_mixed);
  tcase_add_test (tests, models_and_corners_see_one_field);
  tcase_add_test (tests, encoders_without_fields_get_progressive_video);
  tcase_add_test (tests, single_fields_are_resized_as_pictures);
}
