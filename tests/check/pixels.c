/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small pictures with known results, each of which some video filter has got wrong. */
#include <math.h>

#include "tests/check/support.h"
#include "tests/support/patterns.h"

/* Returns the output's rows without their padding. */
static guint8 *
process_grey (const gchar *filter, gint width, gint height, const guint8 *pixels)
{
  g_autofree gchar *caps = g_strdup_printf (RAW "format=GRAY8,width=%d,height=%d", width, height);
  g_autoptr (GstHarness) harness = harness_new (filter, caps, NULL);
  g_autoptr (GstBuffer) output = process (harness, grey_frame (width, height, pixels));
  const GstVideoInfo info = output_info (harness);
  guint8 *rows = g_malloc0_n (info.width, info.height);

  for (gsize y = 0; y < (gsize) info.height; y++)
    gst_buffer_extract (output, y * info.stride[0], rows + y * info.width, info.width);
  return rows;
}

static void
assert_row (const gchar *filter, const guint8 in[4], const guint8 *wanted, gsize count)
{
  g_autofree guint8 *out = process_grey (filter, 4, 1, in);

  for (gsize x = 0; x < count; x++)
    fail_unless_equals_int (out[x], wanted[x]);
}

GST_START_TEST (no_half_pixel_shift)
{
  assert_row ("cudaresize width=2 height=1 antialias=false add-borders=false",
      (guint8[]){ 0, 100, 200, 240 }, (guint8[]){ 50, 220 }, 2);
}
GST_END_TEST

GST_START_TEST (positions_are_finer_than_a_32nd)
{
  assert_row ("cudawarpaffine translate-x=-0.01", (guint8[]){ 0, 0, 255, 255 },
      (guint8[]){ 0, 3, 255, 252 }, 4);
  assert_row ("cudawarpperspective matrix=\"1 0 0.01 0 1 0 0 0 1\" inverse=true",
      (guint8[]){ 0, 0, 255, 255 }, (guint8[]){ 0, 3, 255, 252 }, 4);
}
GST_END_TEST

GST_START_TEST (nearest_picks_the_exact_pixel)
{
  guint8 row[500];

  for (gint x = 0; x < 500; x++)
    row[x] = (guint8) x;
  g_autofree guint8 *out =
      process_grey ("cudaresize width=480 height=1 method=nearest-neighbour", 500, 1, row);
  for (gint x = 0; x < 480; x++)
    fail_unless_equals_int (out[x], row[(2 * x + 1) * 500 / 960]);
}
GST_END_TEST

GST_START_TEST (large_ratios_follow_the_definition)
{
  static const gint widths[] = { 255, 100, 1 };
  Random random = { 1 };
  guint8 row[1024];

  for (gint x = 0; x < 1024; x++)
    row[x] = (guint8) random_bits (&random);
  FOR_EACH (width, widths)
  {
    g_autofree gchar *filter =
        g_strdup_printf ("cudaresize width=%d height=1 add-borders=false", *width);
    g_autofree guint8 *out = process_grey (filter, 1024, 1, row);

    for (gint x = 0; x < *width; x++) {
      gdouble sum = 0, total = 0;
      for (gint i = 0; i < 1024; i++) {
        const gdouble weight = fmax (1 - fabs ((i + 0.5) * *width / 1024 - (x + 0.5)), 0);
        sum += weight * row[i];
        total += weight;
      }
      fail_unless (fabs (out[x] - round (sum / total)) <= 1);
    }
  }
}
GST_END_TEST

GST_START_TEST (reduction_does_not_alias)
{
  guint8 row[48];

  for (gint x = 0; x < 48; x++)
    row[x] = x % 3 == 1 ? 255 : 0;
  g_autofree guint8 *out =
      process_grey ("cudaresize width=16 height=1 add-borders=false", 48, 1, row);
  for (gint x = 1; x < 15; x++)
    fail_unless_equals_int (out[x], 85);
}
GST_END_TEST

GST_START_TEST (chroma_keeps_its_sites)
{
  static const struct {
    const gchar *site;
    gint offset;
  } sites[] = { { "mpeg2", 3 }, { "jpeg", 6 } };

  FOR_EACH (site, sites)
  {
    g_autofree gchar *caps =
        g_strconcat (RAW "format=NV12,width=128,height=8,chroma-site=", site->site, NULL);
    g_autoptr (GstHarness) harness = harness_new ("cudaresize width=32", caps, NULL);
    GstBuffer *input = noise_frame (caps, 1);

    for (gint i = 0; i < 4 * 64; i++)
      gst_buffer_memset (input, 128 * 8 + 2 * i, i % 64 * 4, 1);
    g_autoptr (GstBuffer) output = process (harness, input);
    const GstVideoInfo info = output_info (harness);
    for (gint j = 1; j < 15; j++)
      fail_unless_equals_int (sample_at (output, &info, 1, j, 0), 16 * j + site->offset);
  }
}
GST_END_TEST

GST_START_TEST (borders_have_their_color)
{
  static const gchar *const filters[] = { "cudawarpaffine angle=45",
    "cudaresize width=64 height=256", "cudawarpaffine scale-x=0" };
  static const struct {
    const gchar *format, *color;
    gint samples[3];
  } cases[] = {
    { "NV12", "0xff000000", { 16, 128, 128 } },
    { "P010_10LE", "0xff000000", { 4096, 32768, 32768 } },
    { "I420,colorimetry=1:4:0:0", "0xff000000", { 0, 128, 128 } },
    { "YUY2,colorimetry=bt709", "0xffff0000", { 63, 102, 240 } },
    { "NV21,colorimetry=bt601", "0xffff0000", { 81, 90, 240 } },
    { "xBGR", "0xff102030", { 16, 32, 48 } },
    { "GBR", "0xff102030", { 16, 32, 48 } },
  };

  FOR_EACH (filter, filters)
  {
    FOR_EACH (c, cases)
    {
      g_autofree gchar *caps = g_strconcat (RAW "width=64,height=64,format=", c->format, NULL);
      g_autofree gchar *description = g_strconcat (*filter, " border-color=", c->color, NULL);
      g_autoptr (GstHarness) harness = harness_new (description, caps, NULL);
      g_autoptr (GstBuffer) output = process (harness, noise_frame (caps, 1));
      const GstVideoInfo info = output_info (harness);

      for (guint component = 0; component < 3; component++)
        fail_unless_equals_int (sample_at (output, &info, component, 0, 0), c->samples[component]);
    }
  }
}
GST_END_TEST

GST_START_TEST (whole_steps_are_exact)
{
  static const gchar *const pairs[][2] = {
    { "cudawarpaffine angle=90 method=catrom", "cudamirror video-direction=90l" },
    { "cudawarpaffine angle=-180", "cudamirror video-direction=180" },
    { "cudawarpaffine scale-x=-1", "cudamirror" },
    { "cudawarpaffine src-points=\"0 0, 63 0, 0 63\" dst-points=\"0 0, 0 63, 63 0\"",
        "cudamirror video-direction=ul-lr" },
    { "cudawarpperspective src-points=\"63 0, 0 0, 0 63, 63 63\"", "cudamirror" },
    { "cudawarpaffine matrix=\"1 0 8 0 1 0\" inverse=true width=56",
        "cudaresize crop-left=8 method=spline" },
    { "cudawarpaffine pivot-x=0 scale-x=-1 translate-x=64", "cudamirror" },
  };
  const gchar *caps = RAW "format=Y444_16LE,width=64,height=64";

  FOR_EACH (pair, pairs)
  assert_same (process_once ((*pair)[0], caps, noise_frame (caps, 1)),
      process_once ((*pair)[1], caps, noise_frame (caps, 1)));
}
GST_END_TEST

GST_START_TEST (turns_allow_for_the_shape_of_pixels)
{
  const gchar *caps = RAW "format=GRAY8,width=32,height=64,pixel-aspect-ratio=2/1";
  GstBuffer *white = filled_frame (caps, 255);

  /* It is displayed square, so it covers itself. */
  assert_same (process_once ("cudawarpaffine angle=90 method=nearest-neighbour", caps,
                   gst_buffer_ref (white)),
      white);
}
GST_END_TEST

/* Copies a frame into poisoned memory, `top` rows and `left` pixels in, with metas that say so. */
static GstBuffer *
embed (GstBuffer *frame, const GstVideoInfo *info, gint extra_stride, gint left, gint top)
{
  const gint rows = info->height + top + 8;
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };
  GstBuffer *buffer =
      gst_buffer_new_and_alloc ((gsize) 3 * rows * (info->stride[0] + 4 * left + 64) + 1);
  gsize offset = 1;

  gst_buffer_memset (buffer, 0, 0xee, -1);
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (info); plane++) {
    const gint pixel = GST_VIDEO_INFO_COMP_PSTRIDE (info, plane),
               bytes = GST_VIDEO_INFO_COMP_WIDTH (info, plane) * pixel;
    const gint skip = GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (info->finfo, plane, left) * pixel;

    offsets[plane] = offset;
    strides[plane] = skip + bytes + extra_stride;
    for (gsize y = 0; y < (gsize) GST_VIDEO_INFO_COMP_HEIGHT (info, plane); y++) {
      guint8 row[512];
      gst_buffer_extract (frame, info->offset[plane] + y * info->stride[plane], row, bytes);
      gst_buffer_fill (buffer,
          offset +
              (y + GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (info->finfo, plane, top)) * strides[plane] +
              skip,
          row, bytes);
    }
    offset += (gsize) rows * strides[plane];
  }
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (info), info->width + left, rows,
      GST_VIDEO_INFO_N_PLANES (info), offsets, strides);
  if (left || top) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
    *crop = (GstVideoCropMeta){ crop->meta, left, top, info->width, info->height };
  }
  return buffer;
}

GST_START_TEST (strides_padding_and_crops_change_nothing)
{
  static const gchar *const frames[] = { RAW "format=GRAY8,width=7,height=9,framerate=25/1",
    RAW "format=NV12,width=5,height=3,framerate=25/1",
    RAW "format=I420_10LE,width=34,height=18,framerate=25/1",
    RAW "format=RGB,width=33,height=17,framerate=25/1" };
  static const gint layouts[][3] = { { 0, 0, 0 }, { 1, 0, 0 }, { 57, 0, 0 }, { 3, 6, 4 } };

  FOR_EACH_ELEMENT (element)
  {
    FOR_EACH (caps, frames)
    {
      g_autoptr (GstHarness) harness = harness_new (element->busy, *caps, NULL);
      g_autoptr (GstBuffer) frame = noise_frame (*caps, 1);
      const GstVideoInfo info = info_of (*caps);

      FOR_EACH (layout, layouts)
      assert_same (result_of (element, harness, *caps,
                       embed (frame, &info, (*layout)[0], (*layout)[1], (*layout)[2])),
          result_on_cpu (element, *caps, gst_buffer_ref (frame)));
    }
  }
}
GST_END_TEST

static void
check_crop_meta (const gchar *description)
{
  const gchar *cropped = RAW "format=NV12,width=32,height=16";
  /* Caps may give the size of the crop, or of the whole frame. */
  const gchar *const all_caps[] = { cropped, RAW "format=NV12,width=38,height=28" };
  const GstVideoInfo info = info_of (cropped);
  g_autoptr (GstBuffer) frame = noise_frame (cropped, 1);
  g_autoptr (GstHarness) plain = harness_new (description, cropped, NULL);
  g_autoptr (GstBuffer) wanted = process (plain, gst_buffer_ref (frame));

  FOR_EACH (caps, all_caps)
  {
    g_autoptr (GstHarness) harness = harness_new (description, *caps, NULL);
    GstBuffer *output = process (harness, embed (frame, &info, 0, 6, 4));

    fail_unless_equals_int (output_info (harness).width, output_info (plain).width);
    fail_unless_equals_int (output_info (harness).height, output_info (plain).height);
    fail_if (gst_buffer_get_video_crop_meta (output));
    assert_same (output, gst_buffer_ref (wanted));
  }
}

GST_START_TEST (crop_meta_is_applied_exactly_once)
{
  FOR_EACH_ELEMENT (element)
  {
    if (!element->measures && !element->mixes)
      check_crop_meta (element->busy);
    if (element->idle)
      check_crop_meta (element->idle);
  }
  check_crop_meta ("cudaresize ! cudawarpperspective ! cudaundistort");
}
GST_END_TEST

GST_START_TEST (edges_reach_the_border)
{
  guint8 pixels[64];

  for (gint i = 0; i < 64; i++)
    pixels[i] = i % 8 >= 4 ? 255 : 0;
  g_autofree guint8 *out =
      process_grey ("cudacanny low-threshold=50 high-threshold=100", 8, 8, pixels);
  for (gint i = 0; i < 64; i++)
    fail_unless_equals_int (out[i], i % 8 == 3 ? 255 : 0);
}
GST_END_TEST

static gint
count_spiral_edges (const gchar *filter, bool strong)
{
  enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    PIXELS = WIDTH * HEIGHT
  };
  g_autofree guint8 *pixels = g_malloc (PIXELS);
  gint count = 0;

  for (gint i = 0; i < PIXELS; i++)
    pixels[i] =
        (guint8) pattern_pixel (PATTERN_SPIRAL, strong, i % WIDTH, i / WIDTH, WIDTH, HEIGHT, NULL);
  g_autofree guint8 *out = process_grey (filter, WIDTH, HEIGHT, pixels);
  for (gint i = 0; i < PIXELS; i++)
    count += out[i] != 0;
  return count;
}

GST_START_TEST (hysteresis_runs_to_its_end)
{
  const gint candidates = count_spiral_edges ("cudacanny high-threshold=50", true);

  fail_unless (candidates > 400000);
  fail_unless_equals_int (count_spiral_edges ("cudacanny", true), candidates);
  fail_unless_equals_int (count_spiral_edges ("cudacanny", false), 0);
}
GST_END_TEST

GST_START_TEST (runs_repeat)
{
  const gchar *caps = RAW "format=GRAY8,width=320,height=240",
              *filter = "cudacanny high-threshold=1000";
  g_autoptr (GstHarness) harness = harness_new (filter, caps, NULL);
  g_autoptr (GstBuffer) frame = noise_frame (caps, 1);
  g_autoptr (GstBuffer) wanted = process_on_cpu (filter, caps, gst_buffer_ref (frame));

  for (gint i = 0; i < 200; i++)
    assert_same (process (harness, gst_buffer_ref (frame)), gst_buffer_ref (wanted));
}
GST_END_TEST

/* Their number changes while playing, and can be more than a frame has rows. */
GST_START_TEST (threads_change_no_byte)
{
  static const gchar *const all_caps[] = { RAW "format=NV12,width=290,height=75,framerate=25/1",
    RAW "format=YUY2,width=58,height=3,framerate=25/1" };
  static const gchar *const counts[] = { "4", "7", "0" };

  FOR_EACH_ELEMENT (element)
  {
    FOR_EACH (caps, all_caps)
    {
      g_autofree gchar *description = g_strconcat (element->busy, " backend=cpu", NULL);
      g_autoptr (GstHarness) harness = harness_new (description, *caps, NULL);
      g_autoptr (GstBuffer) alone = result_on_cpu (element, *caps, noise_frame (*caps, 1));

      FOR_EACH (count, counts)
      {
        set (harness, "n-threads", *count);
        assert_same (
            result_of (element, harness, *caps, noise_frame (*caps, 1)), gst_buffer_ref (alone));
      }
    }
  }
}
GST_END_TEST

GST_START_TEST (twelve_bit_cameras_have_edges)
{
  const gchar *shallow = RAW "format=GRAY8,width=64,height=48",
              *deep = RAW "format=GRAY16_LE,width=64,height=48";
  g_autoptr (GstHarness) harness = harness_new ("cudacanny bit-depth=12", deep, RAW "format=GRAY8");
  GstBuffer *bytes = noise_frame (shallow, 1), *words = noise_frame (deep, 2);

  for (gsize i = 0; i < gst_buffer_get_size (bytes); i++) {
    guint16 sample = 0;
    gst_buffer_extract (bytes, i, &sample, 1);
    gst_buffer_fill (words, 2 * i, &(guint16){ sample << 4 | i % 16 }, 2);
  }
  assert_same (process (harness, words), process_on_cpu ("cudacanny", shallow, bytes));
}
GST_END_TEST

GST_START_TEST (a_centred_anchor_pans_and_zooms)
{
  static const gchar *const pairs[][2] = {
    /* The pivot is (15.5, 35.5), and the canvas's centre (31.5, 23.5) or (19.5, 9.5). */
    { "scale-x=2 scale-y=2", "matrix=2,0,0.5,0,2,-47.5" },
    { "scale-x=2 scale-y=4 translate-x=3", "matrix=2,0,3.5,0,4,-118.5" },
    { "width=40 height=20", "matrix=1,0,4,0,1,-26 width=40 height=20" },
  };
  const gchar *caps = RAW "format=NV12,width=64,height=48";

  FOR_EACH (pair, pairs)
  {
    g_autofree gchar *anchored =
        g_strconcat ("cudawarpaffine anchor=center pivot-x=0.25 pivot-y=0.75 ", (*pair)[0], NULL);
    g_autofree gchar *by_matrix = g_strconcat ("cudawarpaffine ", (*pair)[1], NULL);

    assert_same (process_once (anchored, caps, noise_frame (caps, 1)),
        process_on_cpu (by_matrix, caps, noise_frame (caps, 1)));
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_centred_anchor_pans_and_zooms);
  tcase_add_test (tests, no_half_pixel_shift);
  tcase_add_test (tests, positions_are_finer_than_a_32nd);
  tcase_add_test (tests, nearest_picks_the_exact_pixel);
  tcase_add_test (tests, large_ratios_follow_the_definition);
  tcase_add_test (tests, reduction_does_not_alias);
  tcase_add_test (tests, chroma_keeps_its_sites);
  tcase_add_test (tests, borders_have_their_color);
  tcase_add_test (tests, whole_steps_are_exact);
  tcase_add_test (tests, turns_allow_for_the_shape_of_pixels);
  tcase_add_test (tests, strides_padding_and_crops_change_nothing);
  tcase_add_test (tests, crop_meta_is_applied_exactly_once);
  tcase_add_test (tests, edges_reach_the_border);
  tcase_add_test (tests, hysteresis_runs_to_its_end);
  tcase_add_test (tests, runs_repeat);
  tcase_add_test (tests, threads_change_no_byte);
  tcase_add_test (tests, twelve_bit_cameras_have_edges);
}
