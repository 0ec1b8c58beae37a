/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizes that change while a chain runs, and that some part of it cannot follow. */
#include <gst/app/app.h>

#include "tests/check/support.h"

#define CAPS RAW "format=I420,width=64,height=48,framerate=25/1"
#define TURNED RAW "format=I420,width=48,height=64,framerate=25/1"

/* As the second mirror of `cudamirror ! queue ! cudamirror` sees it when both are turned. */
GST_START_TEST (a_refused_turn_applies_once_its_input_has_come)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, CAPS);

  gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
  set (harness, "video-direction", "90l");
  assert_same (process (harness, noise_frame (CAPS, 1)),
      process_on_cpu ("cudamirror", CAPS, noise_frame (CAPS, 1)));
  assert_one_message (harness, GST_MESSAGE_WARNING, "video-direction", "downstream");

  gst_harness_set_src_caps_str (harness, TURNED);
  assert_same (process (harness, noise_frame (TURNED, 1)),
      process_on_cpu ("cudamirror video-direction=90l", TURNED, noise_frame (TURNED, 1)));
  assert_no_message (harness);
}
GST_END_TEST

GST_START_TEST (two_turns_around_a_full_queue_lose_no_frame)
{
  for (gint delay = 0; delay < 12; delay++) {
    GstElement *pipeline = parse (
        "videotestsrc num-buffers=30 ! " CAPS " ! cudamirror name=a ! queue max-size-buffers=4 ! "
        "cudamirror name=b ! " CAPS " ! appsink name=sink sync=false max-buffers=1");
    gint frames = 0;

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (GstSample *sample; (sample = gst_app_sink_try_pull_sample (
                                 GST_APP_SINK (child (pipeline, "sink")), 10 * GST_SECOND));
         frames++) {
      gst_sample_unref (sample);
      if (frames == 5 + delay % 3)
        gst_util_set_object_arg (G_OBJECT (child (pipeline, "a")), "video-direction", "90r");
      if (frames == 5 + delay / 3)
        gst_util_set_object_arg (G_OBJECT (child (pipeline, "b")), "video-direction", "90l");
    }
    fail_unless_equals_int (frames, 30);
    pipeline_free (pipeline);
  }
}
GST_END_TEST

static GstPadProbeReturn
agree_once (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstCaps) turned = gst_caps_from_string (TURNED);

  if (GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (info)) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_set_caps_result (GST_PAD_PROBE_INFO_QUERY (info), turned);
  gst_pad_remove_probe (pad, GST_PAD_PROBE_INFO_ID (info));
  return GST_PAD_PROBE_HANDLED;
}

/* As the first mirror sees it, if the second refuses its own turn at just that moment. */
GST_START_TEST (a_turn_that_downstream_agrees_to_and_then_refuses_is_taken_back)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, CAPS);

  gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
  gst_pad_add_probe (harness->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, agree_once, NULL, NULL);
  set (harness, "video-direction", "90r");
  assert_same (process (harness, noise_frame (CAPS, 1)),
      process_on_cpu ("cudamirror", CAPS, noise_frame (CAPS, 1)));
  assert_one_message (harness, GST_MESSAGE_WARNING, "video-direction", "downstream");
}
GST_END_TEST

GST_START_TEST (an_input_that_downstream_cannot_take_is_dropped_until_it_can)
{
  g_autoptr (GstHarness) harness =
      harness_new ("cudamirror ! capsfilter name=after caps=" CAPS, CAPS, NULL);

  gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
  for (gint mended_upstream = 1; mended_upstream >= 0; mended_upstream--) {
    const gchar *caps = mended_upstream ? CAPS : TURNED;

    gst_harness_set_src_caps_str (harness, TURNED);
    for (gint i = 0; i < 3; i++)
      fail_unless_equals_int (gst_harness_push (harness, noise_frame (TURNED, 1)), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
    assert_one_message (harness, GST_MESSAGE_WARNING, "48x64", "dropping");

    if (mended_upstream)
      gst_harness_set_src_caps_str (harness, CAPS);
    else
      gst_util_set_object_arg (G_OBJECT (child (harness->element, "after")), "caps", TURNED);
    assert_same (process (harness, noise_frame (caps, 2)),
        process_on_cpu ("cudamirror", caps, noise_frame (caps, 2)));
  }
}
GST_END_TEST

/* A plan starts from the last one's tiles, which fit some of these crops and not others. */
GST_START_TEST (a_crop_that_moves_gives_the_frames_of_still_ones)
{
  static const gchar caps[] = RAW "format=NV12,width=1280,height=360,framerate=25/1",
                     resize[] = "cudaresize width=320 height=120 add-borders=false method=catrom";
  static const gchar *const lefts[] = { "0", "1", "2", "9", "60", "700", "702", "1100", "3" };
  g_autoptr (GstHarness) harness = harness_new (resize, caps, NULL);

  FOR_EACH (left, lefts)
  {
    g_autofree gchar *still = g_strdup_printf ("%s crop-left=%s", resize, *left);

    set (harness, "crop-left", *left);
    assert_same (process (harness, noise_frame (caps, 1)),
        process_on_cpu (still, caps, noise_frame (caps, 1)));
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_refused_turn_applies_once_its_input_has_come);
  tcase_add_test (tests, two_turns_around_a_full_queue_lose_no_frame);
  tcase_add_test (tests, a_turn_that_downstream_agrees_to_and_then_refuses_is_taken_back);
  tcase_add_test (tests, an_input_that_downstream_cannot_take_is_dropped_until_it_can);
  tcase_add_test (tests, a_crop_that_moves_gives_the_frames_of_still_ones);
}
