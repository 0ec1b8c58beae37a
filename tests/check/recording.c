/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes in front of a muxer, which says that it takes any caps and refuses a second set. */
#include "tests/check/support.h"

#define SOURCE "videotestsrc num-buffers=10 ! " RAW "format=I420,width=64,height=48 ! "

typedef struct {
  const gchar *property; /* of the element "ours", set on frames from the fifth on */
  gint value, step;
  gint frames, width; /* that reached the muxer */
  gint warnings;      /* from "ours" */
  gint final_value;
} Recording;

static GstPadProbeReturn
change_property (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Recording *recording = data;
  const gint frame = (gint) GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info)) - 4;

  if (frame == 0)
    g_object_set (GST_PAD_PARENT (pad), "method", 3, NULL);
  if (frame == 0 || (frame > 0 && recording->step))
    g_object_set (GST_PAD_PARENT (pad), recording->property,
        recording->value + frame * recording->step, NULL);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  Recording *recording = data;

  gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &recording->width);
  recording->frames++;
  return GST_PAD_PROBE_OK;
}

static gboolean
can_record (void)
{
  return can_run (gst_registry_check_feature_version (gst_registry_get (), "jpegenc", 1, 0, 0) &&
          gst_registry_check_feature_version (gst_registry_get (), "qtmux", 1, 0, 0),
      "jpegenc and qtmux");
}

/* Plays `chain` into a muxer to the end, and fills in the rest of `recording`. */
static void
record (const gchar *chain, Recording *recording)
{
  GstElement *pipeline =
      parse ("%s ! jpegenc ! qtmux name=mux ! filesink location=/dev/null", chain);
  GstElement *ours = child (pipeline, "ours");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  gint method;

  gst_pad_add_probe (
      ours->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, change_property, recording, NULL);
  gst_pad_add_probe (child (pipeline, "mux")->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_frame, recording, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (GstMessageType type = 0; type != GST_MESSAGE_EOS;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    g_autoptr (GError) warning = NULL;

    type = GST_MESSAGE_TYPE (message);
    fail_if (type == GST_MESSAGE_ERROR, "%s: %s", chain,
        gst_structure_to_string (gst_message_get_structure (message)));
    if (type == GST_MESSAGE_WARNING && GST_MESSAGE_SRC (message) == GST_OBJECT (ours)) {
      gst_message_parse_warning (message, &warning, NULL);
      fail_unless (strstr (warning->message, recording->property), "%s", warning->message);
      recording->warnings++;
    }
  }
  g_object_get (ours, recording->property, &recording->final_value, "method", &method, NULL);
  fail_unless_equals_int (method, 3); /* a change that is not to blame stays */
  pipeline_free (pipeline);
}

GST_START_TEST (a_size_that_a_muxer_refuses_is_one_warning)
{
  static const gchar *const chains[] = { SOURCE "cudaresize name=ours width=32",
    SOURCE "cudaresize name=ours width=32 ! cudacanny" };

  if (!can_record ())
    return;
  FOR_EACH (chain, chains)
  {
    for (gint step = 0; step <= 2; step += 2) {
      Recording recording = { "width", 16, step };

      record (*chain, &recording);
      fail_unless_equals_int (recording.frames, 10);
      fail_unless_equals_int (recording.warnings, 1);
      fail_unless (recording.width == 32 && recording.final_value == 32);
    }
  }
}
GST_END_TEST

GST_START_TEST (a_zoom_keeps_the_shape_of_the_pixels)
{
  Recording recording = { "crop-left", 2, 2 };

  if (!can_record ())
    return;
  record (SOURCE "cudaresize name=ours ! " RAW "width=32,height=24 ! queue", &recording);
  fail_unless (recording.frames == 10 && recording.warnings == 0);
  fail_unless_equals_int (recording.final_value, 12);
}
GST_END_TEST

/* Caps that name no colorimetry mean another one above 576 rows. */
GST_START_TEST (a_larger_input_keeps_the_colorimetry)
{
  Recording recording = { "width", 32 };

  if (!can_record ())
    return;
  record (SOURCE "join. videotestsrc num-buffers=2 ! " RAW
                 "format=I420,width=960,height=720 ! join. "
                 "concat name=join ! cudaresize name=ours width=32 ! queue",
      &recording);
  fail_unless (recording.frames == 12 && recording.warnings == 0);
}
GST_END_TEST

/* cudatensor joins streams too, but takes any change of caps. */
GST_START_TEST (a_format_changes_in_front_of_a_tensor)
{
  GstElement *pipeline = parse (
      SOURCE "join. videotestsrc num-buffers=2 ! " RAW "format=NV12,width=64,height=48 ! join. "
             "concat name=join ! cudaresize name=ours width=32 ! cudatensor ! fakesink");

  fail_if (play (pipeline));
  GstCaps *caps = gst_pad_get_current_caps (child (pipeline, "ours")->srcpads->data);
  fail_unless_equals_string (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), "NV12");
  gst_caps_unref (caps);
  pipeline_free (pipeline);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_size_that_a_muxer_refuses_is_one_warning);
  tcase_add_test (tests, a_zoom_keeps_the_shape_of_the_pixels);
  tcase_add_test (tests, a_larger_input_keeps_the_colorimetry);
  tcase_add_test (tests, a_format_changes_in_front_of_a_tensor);
}
