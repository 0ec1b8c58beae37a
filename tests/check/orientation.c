/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Elements that heed a stream's orientation tag. cudamirror shows what upright is. */
#include "tests/check/rig.h"

#define STORED RAW "format=GRAY8,width=96,height=64,framerate=25/1"
#define UPRIGHT "cudamirror video-direction=auto"

static const gchar *const orientations[] = { "rotate-0", "rotate-90", "rotate-180", "rotate-270",
  "flip-rotate-0", "flip-rotate-90", "flip-rotate-180", "flip-rotate-270" };

static GstEvent *
tag_event (const gchar *orientation)
{
  return gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL));
}

static GstBuffer *
frame_with_region (void)
{
  GstBuffer *frame = noise_frame (STORED, 1);

  add_region (frame, "Fig", 7, 30, 20, 16, 24);
  return frame;
}

static GstBuffer *
process_tagged (const gchar *description, const gchar *orientation)
{
  g_autoptr (GstHarness) harness = harness_new (description, STORED, NULL);

  gst_harness_push_event (harness, tag_event (orientation));
  return process (harness, frame_with_region ());
}

static GstBuffer *
make_tensor (const gchar *properties, const gchar *caps, const gchar *orientation, GstBuffer *frame)
{
  g_autoptr (Rig) rig = rig_new (properties, NULL, FALSE);

  rig_add_camera (rig, 0, caps);
  rig_send (rig, 0, tag_event (orientation));
  rig_push (rig, 0, 0, frame);
  return rig_pull (rig, &rig->tensors);
}

GST_START_TEST (a_slot_is_upright)
{
  /* Whole factors, so that the order of the two passes changes no rounding. */
  static const gchar *const fits[] = { "width=96 height=96 type=uint8",
    "width=96 height=96 fit=top-left", "width=32 height=32 fit=crop antialias=false layout=nhwc",
    "width=48 height=48 source=regions fit=top-left method=nearest-neighbour" };

  FOR_EACH (orientation, orientations)
  {
    g_autoptr (GstHarness) harness = harness_new (UPRIGHT, STORED, NULL);

    gst_harness_push_event (harness, tag_event (*orientation));

    g_autoptr (GstBuffer) upright = process (harness, frame_with_region ());
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
    g_autofree gchar *text = gst_caps_to_string (caps);
    FOR_EACH (fit, fits)
    assert_same (make_tensor (*fit, STORED, *orientation, frame_with_region ()),
        make_tensor (*fit, text, "rotate-0", gst_buffer_ref (upright)));
  }
}
GST_END_TEST

GST_START_TEST (the_property_overrides_the_tag)
{
  assert_same (make_tensor ("video-direction=identity", STORED, "rotate-90", frame_with_region ()),
      make_tensor ("", STORED, "rotate-0", frame_with_region ()));
  assert_same (make_tensor ("video-direction=90r", STORED, "rotate-180", frame_with_region ()),
      make_tensor ("", STORED, "rotate-90", frame_with_region ()));
}
GST_END_TEST

static GBytes *
find_corner (GstElement *split, GstSample *sample)
{
  return g_bytes_new ((const gfloat[]){ 0, 2, 4, 10, 20, 1, 0 }, 7 * sizeof (gfloat));
}

GST_START_TEST (boxes_go_back_to_the_stored_frame)
{
  static const gchar *const makers[] = { "cudatensor width=96 height=96 fit=top-left", "cudahog" };

  FOR_EACH (orientation, orientations)
  {
    FOR_EACH (maker, makers)
    {
      GstElement *pipeline = parse ("videotestsrc name=source num-buffers=1 ! " STORED " ! %s ! "
                                    "cudatensorsplit name=s ! " UPRIGHT " ! fakesink name=sink",
          *maker);
      g_autoptr (GstSample) sample = NULL;

      g_signal_connect (child (pipeline, "s"), "annotate", G_CALLBACK (find_corner), NULL);
      gst_element_send_event (child (pipeline, "source"), tag_event (*orientation));
      fail_if (play (pipeline));
      g_object_get (child (pipeline, "sink"), "last-sample", &sample, NULL);

      const GstVideoRegionOfInterestMeta *box =
          gst_buffer_get_video_region_of_interest_meta_id (gst_sample_get_buffer (sample), 1);
      fail_unless (box->x == 2 && box->y == 4 && box->w == 8 && box->h == 16, "%s, %s: %u,%u %ux%u",
          *maker, *orientation, box->x, box->y, box->w, box->h);
      pipeline_free (pipeline);
    }
  }
}
GST_END_TEST

GST_START_TEST (histograms_and_text_are_upright)
{
  FOR_EACH (orientation, orientations)
  {
    assert_same (process_tagged ("cudahog", *orientation),
        process_tagged (UPRIGHT " ! cudahog", *orientation));
    assert_same (process_tagged ("cudadraw ! " UPRIGHT, *orientation),
        process_tagged (UPRIGHT " ! cudadraw", *orientation));
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_slot_is_upright);
  tcase_add_test (tests, the_property_overrides_the_tag);
  tcase_add_test (tests, boxes_go_back_to_the_stored_frame);
  tcase_add_test (tests, histograms_and_text_are_upright);
}
