/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudahog as an element: its caps, its meta, and streams that change or go wrong. The suites of all
 * elements need video on both sides, so their main cases stand here again. */
#include <gst/app/app.h>

#include "tests/check/rig.h"

#define SIZE(width, height) RAW "format=NV12,framerate=25/1,width=" #width ",height=" #height

static GstBuffer *
push_noise (GstHarness *harness, const gchar *caps)
{
  gst_harness_set_src_caps_str (harness, caps);
  fail_unless_equals_int (gst_harness_push (harness, noise_frame (caps, 1)), GST_FLOW_OK);
  return gst_harness_try_pull (harness);
}

GST_START_TEST (the_tensor_has_cudatensors_caps_and_meta)
{
  g_autoptr (GstHarness) harness = harness_new ("cudahog", SIZE (70, 40), NULL);
  GstBuffer *frame = noise_frame (SIZE (70, 40), 1);
  GstSample *sample;

  GST_BUFFER_PTS (frame) = 3 * FRAME;
  g_autoptr (GstBuffer) tensor = process (harness, frame);
  assert_output_caps (harness, "tensor/strided,type=float32,dims=(int)<1,4,7,36>");
  assert_fields (tensor_meta (tensor), "dims=(int)<1,4,7,36>,ends-batch=true");
  assert_fields (listed (tensor, "slots", 0),
      "source-rectangle=(int)<0,0,70,40>,content-rectangle=(int)<0,0,70,40>");
  assert_frames (tensor, "0:3");
  fail_unless (GST_BUFFER_PTS (tensor) == 3 * FRAME &&
      gst_buffer_get_size (tensor) == sizeof (gfloat[4][7][36]));
  fail_unless (
      gst_structure_get (listed (tensor, "frames", 0), "sample", GST_TYPE_SAMPLE, &sample, NULL));
  assert_same (
      process_on_cpu ("cudahog", SIZE (70, 40), gst_buffer_ref (gst_sample_get_buffer (sample))),
      gst_buffer_ref (tensor));
  gst_sample_unref (sample);
}
GST_END_TEST

/* All tensors are held to the end, so none may be written again. */
GST_START_TEST (every_format_gives_the_cpus_numbers)
{
  g_autoptr (GstHarness) harness = harness_new ("cudahog", SIZE (16, 16), NULL);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (filter_of (harness), "sink");
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);
  const GValue *formats = gst_structure_get_value (gst_caps_get_structure (all, 0), "format");
  g_autoptr (GQueue) pairs = g_queue_new ();

  for (guint i = 0; i < gst_value_list_get_size (formats); i++) {
    g_autofree gchar *caps = g_strdup_printf (RAW "format=%s,width=%u,height=37,framerate=25/1",
        g_value_get_string (gst_value_list_get_value (formats, i)), 16 + i / 4 * 19);

    g_queue_push_tail (pairs, push_noise (harness, caps));
    g_queue_push_tail (pairs, process_on_cpu ("cudahog", caps, noise_frame (caps, 1)));
  }
  fail_unless (pairs->length >= 2 * 28);
  while (pairs->length > 0)
    assert_same (g_queue_pop_head (pairs), g_queue_pop_head (pairs));
}
GST_END_TEST

GST_START_TEST (gamma_can_change_while_playing)
{
  g_autoptr (GstHarness) harness = harness_new ("cudahog", SIZE (32, 32), NULL);
  g_autoptr (GstBuffer) before = push_noise (harness, SIZE (32, 32));

  set (harness, "gamma", "false");
  GstBuffer *after = push_noise (harness, SIZE (32, 32));
  fail_if (have_same_bytes (before, after));
  assert_same (
      after, process_on_cpu ("cudahog gamma=false", SIZE (32, 32), noise_frame (SIZE (32, 32), 1)));
}
GST_END_TEST

GST_START_TEST (a_crop_meta_is_applied)
{
  GstBuffer *frames[] = { noise_frame (SIZE (64, 48), 1), noise_frame (SIZE (64, 48), 1) };

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (frames[i]);

    *crop = (GstVideoCropMeta){ crop->meta, 6, 4, 40, 24 };
  }
  assert_same (process_once ("cudahog", SIZE (64, 48), frames[0]),
      process_once ("cudahog", SIZE (40, 24),
          process_on_cpu ("cudamirror video-direction=identity", SIZE (64, 48), frames[1])));
}
GST_END_TEST

GST_START_TEST (bad_frames_are_dropped_and_the_stream_goes_on)
{
  static const gchar *const cases[][2] = { { SIZE (64, 15), "holds no block" },
    { SIZE (64, 64), "downstream does not take" }, { NULL, "bytes" } };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness =
        harness_new ("cudahog", SIZE (32, 32), "tensor/strided,dims=(int)<1,3,3,36>");
    GstBuffer *before = push_noise (harness, SIZE (32, 32));

    if ((*c)[0])
      fail_if (push_noise (harness, (*c)[0]));
    else
      fail_unless_equals_int (
          gst_harness_push (harness, gst_buffer_new_and_alloc (9)), GST_FLOW_OK);
    assert_one_message (harness, GST_MESSAGE_WARNING, (*c)[1], "dropping");
    assert_same (before, push_noise (harness, SIZE (32, 32)));
  }
}
GST_END_TEST

GST_START_TEST (interlaced_video_is_deinterlaced_first)
{
  const gchar *caps = SIZE (32, 32) ",interlace-mode=interleaved";
  g_autoptr (GstHarness) harness = harness_new ("cudahog", caps, NULL);
  g_autoptr (GstHarness) reference =
      harness_new ("cudaresize ! video/x-raw,interlace-mode=progressive ! cudahog", caps, NULL);

  assert_same (push_noise (harness, caps), push_noise (reference, caps));
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (a_first_frame_without_a_block_is_an_error)
{
  GstElement *pipeline = parse ("videotestsrc ! " SIZE (8, 100) " ! cudahog ! fakesink");
  g_autofree gchar *error = play (pipeline);

  fail_unless (error && strstr (error, "8x100 holds no block"), "%s", error);
  pipeline_free (pipeline);
}
GST_END_TEST

static GBytes *
find_a_box (GstElement *split, GstSample *sample)
{
  const gfloat row[] = { 0, 8, 16, 72, 144, 1, 0 };

  return g_bytes_new (row, sizeof row);
}

GST_START_TEST (a_splitter_gives_the_frames_back_with_boxes)
{
  GstElement *pipeline =
      parse ("videotestsrc num-buffers=3 ! cudahog ! cudatensorsplit name=split  split.src_0 ! " RAW
             "format=BGR,width=100,height=200 ! appsink name=sink");

  g_signal_connect (child (pipeline, "split"), "annotate", G_CALLBACK (find_a_box), NULL);
  for (gint round = 0; round < 2; round++) {
    gint count = 0;

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (GstSample *sample; (sample = gst_app_sink_try_pull_sample (
                                 GST_APP_SINK (child (pipeline, "sink")), 10 * GST_SECOND));
         count++) {
      const GstVideoRegionOfInterestMeta *box =
          gst_buffer_get_video_region_of_interest_meta_id (gst_sample_get_buffer (sample), 1);

      fail_unless (box && box->x == 8 && box->y == 16 && box->w == 64 && box->h == 128);
      gst_sample_unref (sample);
    }
    fail_unless_equals_int (count, 3);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  pipeline_free (pipeline);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_tensor_has_cudatensors_caps_and_meta);
  tcase_add_test (tests, every_format_gives_the_cpus_numbers);
  tcase_add_test (tests, gamma_can_change_while_playing);
  tcase_add_test (tests, a_crop_meta_is_applied);
  tcase_add_test (tests, bad_frames_are_dropped_and_the_stream_goes_on);
  tcase_add_test (tests, interlaced_video_is_deinterlaced_first);
  tcase_add_test (tests, a_first_frame_without_a_block_is_an_error);
  tcase_add_test (tests, a_splitter_gives_the_frames_back_with_boxes);
}
