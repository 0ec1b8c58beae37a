/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudadraw: overlay compositions. */
#include "tests/check/canvas.h"
#include "tests/check/driver.h"

#define OVERLAY_FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION

/* Of one colour, given in the order of the format's bytes. */
static GstVideoOverlayRectangle *
plain_rectangle (GstVideoFormat format, guint32 bytes, Box place, GstVideoOverlayFormatFlags flags)
{
  const guint32 pixel = GUINT32_TO_BE (bytes), four[] = { pixel, pixel, pixel, pixel };
  g_autoptr (GstBuffer) pixels = gst_buffer_new_memdup (four, sizeof four);

  gst_buffer_add_video_meta (pixels, 0, format, 2, 2);
  return gst_video_overlay_rectangle_new_raw (pixels, place.x, place.y, place.w, place.h, flags);
}

static GstVideoOverlayRectangle *
white_rectangle (Box place)
{
  return plain_rectangle (GST_VIDEO_FORMAT_BGRA, 0xffffffff, place, 0);
}

/* Takes the rectangle, and gives it a composition of its own. */
static GstBuffer *
with_overlay (GstBuffer *buffer, GstVideoOverlayRectangle *rectangle)
{
  g_autoptr (GstVideoOverlayComposition) composition =
      gst_video_overlay_composition_new (rectangle);

  gst_video_overlay_rectangle_unref (rectangle);
  gst_buffer_add_video_overlay_composition_meta (buffer, composition);
  return buffer;
}

GST_START_TEST (overlays_blend_by_every_kind_of_alpha)
{
  enum {
    PREMULTIPLIED = GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA
  };
  static const struct {
    GstVideoFormat format;
    guint32 bytes;
    guint flags;
    gfloat global_alpha;
    guint32 rgb;
  } cases[] = {
    { GST_VIDEO_FORMAT_BGRA, 0x0a141eff, 0, 1, 0x1e140a },
    { GST_VIDEO_FORMAT_BGRA, 0x0000ff33, 0, 1, 0x835050 },
    { GST_VIDEO_FORMAT_BGRA, 0x00003333, PREMULTIPLIED, 1, 0x835050 },
    { GST_VIDEO_FORMAT_BGRA, 0x0000ffff, 0, 0.2F, 0x835050 },
    { GST_VIDEO_FORMAT_BGRA, 0x00005555, PREMULTIPLIED, 0.6F, 0x835050 },
    { GST_VIDEO_FORMAT_BGRA, 0xffffff00, 0, 1, 0x646464 },
    { GST_VIDEO_FORMAT_AYUV, 0x333f66f0, 0, 1, 0x835050 },
    { GST_VIDEO_FORMAT_AYUV, 0xff3f66f0, PREMULTIPLIED, 0.2F, 0x835050 },
  };
  g_autoptr (GstHarness) harness = harness_new ("cudadraw", RGB, NULL);

  FOR_EACH (c, cases)
  {
    GstVideoOverlayRectangle *rectangle =
        plain_rectangle (c->format, c->bytes, (Box){ 0, 0, 2, 2 }, c->flags);
    guint8 pixel[3];

    gst_video_overlay_rectangle_set_global_alpha (rectangle, c->global_alpha);
    g_autoptr (GstBuffer) output = process (harness, with_overlay (blank_frame (RGB), rectangle));
    gst_buffer_extract (output, 0, pixel, sizeof pixel);
    fail_unless_equals_int_hex (GST_READ_UINT24_BE (pixel), c->rgb);
    fail_if (gst_buffer_get_video_overlay_composition_meta (output));
  }
}
GST_END_TEST

GST_START_TEST (overlays_lie_on_regions_and_on_earlier_overlays)
{
  GstBuffer *input = with_region (blank_frame (GREY), "dog", middle, 1);

  with_overlay (input, white_rectangle ((Box){ 0, 0, WIDTH, HEIGHT }));
  with_overlay (
      input, plain_rectangle (GST_VIDEO_FORMAT_BGRA, 0x646464ff, (Box){ 0, 0, WIDTH, 70 }, 0));
  assert_box (find_drawn (process_once ("cudadraw", GREY, input)).box, (Box){ 0, 70, WIDTH, 30 });
}
GST_END_TEST

GST_START_TEST (overlays_are_scaled_and_cut_to_the_frame)
{
  static const Box places[][2] = {
    { { 11, 7, 33, 1 }, { 11, 7, 33, 1 } },
    { { -10, 90, 30, 50 }, { 0, 90, 20, 10 } },
    { { -100000, -100000, 200000, 100003 }, { 0, 0, 200, 3 } },
  };
  g_autoptr (GstHarness) harness = harness_new ("cudadraw", GREY, NULL);

  FOR_EACH (place, places)
  {
    const Drawn drawn = find_drawn (
        process (harness, with_overlay (blank_frame (GREY), white_rectangle ((*place)[0]))));

    assert_box (drawn.box, (*place)[1]);
    fail_unless (drawn.count == drawn.box.w * drawn.box.h && drawn.darkest == 255);
  }

  GstBuffer *output = process (
      harness, with_overlay (blank_frame (GREY), white_rectangle ((Box){ G_MAXINT, 0, 9, 9 })));
  fail_if (gst_buffer_get_video_overlay_composition_meta (output));
  assert_same (output, blank_frame (GREY));
  assert_no_message (harness);
}
GST_END_TEST

/* Its pixels are never read. */
static GstVideoOverlayRectangle *
huge_rectangle (void)
{
  const gsize side = 6000;
  g_autoptr (GstBuffer) pixels = gst_buffer_new_and_alloc (4 * side * side);

  gst_buffer_add_video_meta (pixels, 0, GST_VIDEO_FORMAT_BGRA, side, side);
  return gst_video_overlay_rectangle_new_raw (pixels, 0, 0, 9, 9, 0);
}

GST_START_TEST (a_bad_overlay_is_left_out_with_one_warning)
{
  static const gchar *const causes[] = { "scaled to more", "does not fit", "more than 1024",
    "more than 128 MiB" };

  for (guint fault = 0; fault < G_N_ELEMENTS (causes); fault++) {
    g_autoptr (GstHarness) harness = harness_new ("cudadraw", GREY, NULL);

    for (gint frame = 0; frame < 2; frame++) {
      GstBuffer *input = with_overlay (blank_frame (GREY), white_rectangle (middle));
      GstVideoOverlayRectangle *bad = fault == 3
          ? huge_rectangle ()
          : white_rectangle ((Box){ 0, 0, fault == 0 ? G_MAXINT : 9, 9 });

      if (fault == 1)
        gst_buffer_get_video_meta (gst_video_overlay_rectangle_get_pixels_unscaled_raw (bad, 0))
            ->stride[0] = 9;
      for (gint i = 1; fault == 2 && i < 1024; i++)
        with_overlay (input, white_rectangle ((Box){ middle.x, middle.y, 1, 1 }));
      assert_box (find_drawn (process (harness, with_overlay (input, bad))).box, middle);
    }
    assert_one_message (harness, GST_MESSAGE_WARNING, "overlay", causes[fault]);
  }
}
GST_END_TEST

static GstBuffer *
busy_frame (GstBuffer *frame, GstVideoOverlayRectangle *logo, gint number)
{
  with_overlay (frame, gst_video_overlay_rectangle_ref (logo));
  with_overlay (frame,
      plain_rectangle (GST_VIDEO_FORMAT_BGRA, number * 0x01020400 + 200, (Box){ 9, 9, 50, 9 }, 0));
  return with_region (frame, number % 3 ? "dog" : "fox", middle, number / 20.0);
}

/* On the lazy driver, all of these are queued before the first runs. */
GST_START_TEST (each_frame_gets_its_own_marks_also_after_a_restart)
{
  g_autoptr (GstVideoOverlayRectangle) logo = white_rectangle ((Box){ 0, 0, 20, 20 });
  g_autoptr (GstHarness) harness = harness_new ("cudadraw", NULL, NULL);

  for (gint round = 0; round < 2; round++) {
    gst_element_set_state (harness->element, GST_STATE_NULL);
    gst_element_set_state (harness->element, GST_STATE_PLAYING);
    gst_harness_push_event (harness, gst_event_new_stream_start (round ? "second" : "first"));
    gst_harness_set_src_caps_str (harness, NV12);
    for (gint i = 0; i < 4; i++)
      fail_unless_equals_int (
          gst_harness_push (harness, busy_frame (noise_frame (NV12, i), logo, i)), GST_FLOW_OK);
    for (gint i = 0; i < 4; i++)
      assert_same (gst_harness_pull (harness),
          process_on_cpu ("cudadraw", NV12, busy_frame (noise_frame (NV12, i), logo, i)));
  }
}
GST_END_TEST

GST_START_TEST (new_scores_upload_only_the_marks_and_allocate_nothing)
{
  if (!can_run (g_getenv ("CUDA_SIM_MODE") != NULL, "the simulated driver"))
    return;

  g_autoptr (GstVideoOverlayRectangle) logo = white_rectangle ((Box){ 0, 0, 20, 20 });
  g_autoptr (GstHarness) harness = harness_new ("cudadraw", NV12, NULL);
  g_autoptr (GstBuffer) frame = offered_frame (harness);
  SimCounts before = { 0 };

  for (gint i = 0; i < 30; i++) {
    GstBuffer *input =
        with_overlay (gst_buffer_copy (frame), gst_video_overlay_rectangle_ref (logo));

    before = i == 10 ? counts () : before;
    gst_buffer_unref (
        process (harness, with_region (input, "dog", (Box){ i, i, 20, 20 }, i * i / 900.0)));
  }
  fail_unless_equals_int (counts ().uploads - before.uploads, 20);
  fail_unless_equals_int (counts ().allocations, before.allocations);
}
GST_END_TEST

GST_START_TEST (upstream_is_asked_for_overlays_and_downstream_gets_none)
{
  const gchar *caps = "video/x-raw(memory:SystemMemory," OVERLAY_FEATURE "),format=GRAY8," SIZE;
  g_autoptr (GstHarness) harness = harness_new ("cudadraw", caps, "video/x-raw(ANY)");
  g_autoptr (GstHarness) other = harness_new ("cudamirror", NULL, NULL);
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  g_autoptr (GstQuery) query = gst_query_new_allocation (parsed, FALSE);

  fail_unless (gst_pad_peer_query (harness->srcpad, query) &&
      gst_query_find_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL));
  gst_buffer_unref (process (harness, blank_frame (GREY)));
  assert_output_caps (harness, GREY);
  fail_if (gst_pad_peer_query_accept_caps (other->srcpad, parsed));
}
GST_END_TEST

static gboolean
has_textoverlay (void)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("textoverlay");

  return can_run (factory != NULL, "GStreamer's pango plugin");
}

GST_START_TEST (text_overlays_look_as_if_they_had_blended_themselves)
{
  static const gchar *const overlays[] = {
    "textoverlay text=Hello font-desc=\"Sans 60\" color=0xc0ff8000",
    "textoverlay text=Hello font-desc=\"Sans 60\" deltax=-90 deltay=30",
    "textoverlay text=one font-desc=\"Sans 60\" color=0x80ffffff ! textoverlay text=two deltay=-50",
  };
  const gchar *caps = RAW "format=BGRx," SIZE;
  const GstVideoInfo info = info_of (caps);

  if (!has_textoverlay ())
    return;
  FOR_EACH (overlay, overlays)
  {
    GstBuffer *outputs[2];
    gint changed = 0;

    for (gint ours = 0; ours < 2; ours++) {
      GstElement *pipeline =
          parse ("videotestsrc num-buffers=1 pattern=solid-color "
                 "foreground-color=0xff646464 ! %s ! %s ! %s ! fakesink name=sink",
              caps, *overlay, ours ? "cudadraw" : "video/x-raw");
      g_autoptr (GstSample) sample = NULL;

      fail_if (play (pipeline));
      g_object_get (child (pipeline, "sink"), "last-sample", &sample, NULL);
      outputs[ours] = gst_buffer_copy_deep (gst_sample_get_buffer (sample));
      pipeline_free (pipeline);
    }
    for (gint i = 0; i < 3 * WIDTH * HEIGHT; i++) {
      const gint x = i / 3 % WIDTH, y = i / 3 / WIDTH;
      const gint theirs = sample_at (outputs[0], &info, i % 3, x, y);

      fail_unless (
          ABS (sample_at (outputs[1], &info, i % 3, x, y) - theirs) <= 1, "at %d,%d", x, y);
      changed += theirs != BACKGROUND;
    }
    fail_unless (changed > 300);
    gst_buffer_unref (outputs[0]);
    gst_buffer_unref (outputs[1]);
  }
}
GST_END_TEST

static GstPadProbeReturn
count_overlays (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(gint *) count += gst_buffer_get_video_overlay_composition_meta (info->data) != NULL;
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_clock_in_front_leaves_the_frames_on_the_gpu)
{
  static const gchar *const memories[] = { "video/x-raw", "video/x-raw(memory:CUDAMemory)" };
  const gboolean simulated = g_getenv ("CUDA_SIM_MODE") != NULL;

  if (!has_textoverlay ())
    return;
  for (gint i = 0; i < (on_cuda () ? 2 : 1); i++) {
    GstElement *pipeline =
        parse ("videotestsrc num-buffers=3 ! " NV12 " ! cudamirror ! %s ! clockoverlay ! queue ! "
               "cudadraw name=draw ! %s ! fakesink",
            memories[i], memories[i]);
    g_autoptr (GstPad) pad = gst_element_get_static_pad (child (pipeline, "draw"), "sink");
    const gint downloads = simulated ? counts ().downloads : 0;
    gint overlays = 0;

    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_overlays, &overlays, NULL);
    fail_if (play (pipeline));
    pipeline_free (pipeline);
    fail_unless_equals_int (overlays, 3);
    if (simulated)
      fail_unless_equals_int (counts ().downloads, downloads);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, overlays_blend_by_every_kind_of_alpha);
  tcase_add_test (tests, overlays_lie_on_regions_and_on_earlier_overlays);
  tcase_add_test (tests, overlays_are_scaled_and_cut_to_the_frame);
  tcase_add_test (tests, a_bad_overlay_is_left_out_with_one_warning);
  tcase_add_test (tests, each_frame_gets_its_own_marks_also_after_a_restart);
  tcase_add_test (tests, new_scores_upload_only_the_marks_and_allocate_nothing);
  tcase_add_test (tests, upstream_is_asked_for_overlays_and_downstream_gets_none);
  tcase_add_test (tests, text_overlays_look_as_if_they_had_blended_themselves);
  tcase_add_test (tests, a_clock_in_front_leaves_the_frames_on_the_gpu);
}
