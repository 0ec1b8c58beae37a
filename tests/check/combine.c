/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacombine with two streams that differ: in length, rate, size, or in having times at all. */
#include <gst/app/app.h>

#include "tests/check/support.h"

#define SIZE(width) RAW "format=GRAY8,width=" #width ",height=4"

typedef struct {
  GstElement *pipeline;
  GstAppSrc *inputs[2];
} Rig;

/* GStreamer 1.22's parser leaks a child whose property it sets, so descriptions leave that out. */
static Rig
rig_new (gboolean repeats, const gchar *first, const gchar *second)
{
  GstElement *pipeline = parse (
      "cudacombine name=c operation=subtract ! appsink name=sink sync=false wait-on-eos=false "
      "appsrc name=first %s ! c.sink_0  appsrc name=second %s ! c.sink_1",
      first, second);

  gst_child_proxy_set (
      GST_CHILD_PROXY (child (pipeline, "c")), "sink_1::repeat-after-eos", repeats, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return (Rig){ pipeline,
    { GST_APP_SRC (child (pipeline, "first")), GST_APP_SRC (child (pipeline, "second")) } };
}

/* A flat frame that lasts for `frames` periods from the `start`th, or has no time if that is 0. */
static void
push (const Rig *rig, gint input, gint width, gint value, guint64 start, guint64 frames)
{
  GstBuffer *frame = gst_buffer_new_and_alloc (4 * (gsize) width);

  gst_buffer_memset (frame, 0, value, -1);
  GST_BUFFER_PTS (frame) = frames > 0 ? start * FRAME : GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION (frame) = frames > 0 ? frames * FRAME : GST_CLOCK_TIME_NONE;
  gst_app_src_push_buffer (rig->inputs[input], frame);
}

static void
resize (const Rig *rig, gint input, gint width)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (SIZE (8) ",framerate=25/1");

  gst_caps_set_simple (caps, "width", G_TYPE_INT, width, NULL);
  gst_app_src_set_caps (rig->inputs[input], caps);
}

/* Ends the inputs, and holds the first value of each output frame, and all that was said. */
static void
assert_outcome (const Rig *rig, const gchar *values, const gchar *complaint)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (rig->pipeline);
  g_autoptr (GString) got = g_string_new (NULL);
  g_autoptr (GString) said = g_string_new (NULL);
  GstMessageType type = GST_MESSAGE_WARNING;

  for (gint i = 0; i < 2; i++)
    gst_app_src_end_of_stream (rig->inputs[i]);
  while (type == GST_MESSAGE_WARNING) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
    g_autoptr (GError) error = NULL;

    type = GST_MESSAGE_TYPE (message);
    if (type != GST_MESSAGE_EOS &&
        gst_structure_get (
            gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, NULL))
      g_string_append_printf (said, "%s: %s\n", GST_MESSAGE_TYPE_NAME (message), error->message);
  }
  for (GstSample *sample;
       (sample = gst_app_sink_try_pull_sample (GST_APP_SINK (child (rig->pipeline, "sink")), 0));
       gst_sample_unref (sample)) {
    guint8 value;

    gst_buffer_extract (gst_sample_get_buffer (sample), 0, &value, 1);
    g_string_append_printf (got, "%s%d", got->len ? " " : "", value);
  }
  pipeline_free (rig->pipeline);
  fail_unless (complaint
          ? g_str_has_prefix (said->str, complaint) && strchr (said->str, '\n')[1] == 0
          : said->len == 0,
      "%s", said->str);
  fail_unless_equals_string (got->str, values);
}

#define TIMED(width) "format=time caps=" SIZE (width) ",framerate=25/1"

GST_START_TEST (frames_meet_by_their_times)
{
  const Rig rig = rig_new (FALSE, TIMED (8), "format=time caps=" SIZE (8) ",framerate=25/2");

  for (gint i = 0; i < 4; i++)
    push (&rig, 0, 8, 100 + i, i, 1);
  for (gint i = 0; i < 5; i++)
    push (&rig, 1, 8, 10 * (i + 1), 2 * i, 2);
  assert_outcome (&rig, "90 91 82 83", NULL);
}
GST_END_TEST

GST_START_TEST (a_still_picture_serves_to_the_end)
{
  for (gint has_time = 0; has_time < 2; has_time++) {
    const Rig rig =
        rig_new (FALSE, TIMED (8), has_time ? TIMED (8) : "format=bytes caps=" SIZE (8));

    push (&rig, 1, 8, 10, 0, has_time);
    for (gint frame = 0; frame < 3; frame++)
      push (&rig, 0, 8, 100 + frame, frame, 1);
    assert_outcome (&rig, "90 91 92", NULL);
  }
}
GST_END_TEST

GST_START_TEST (a_longer_second_input_ends_unless_it_repeats)
{
  static const struct {
    gboolean repeats;
    const gchar *operation, *values, *complaint;
  } cases[] = {
    { TRUE, "subtract", "90 91 92 93", NULL },
    { FALSE, "subtract", "90 91 102 103", "warning: the second input has no frame" },
    { FALSE, "and", "0 0", "warning: the second input has no frame, so the first is dropped" },
  };

  FOR_EACH (c, cases)
  {
    const Rig rig = rig_new (c->repeats, TIMED (8), TIMED (8));

    gst_util_set_object_arg (G_OBJECT (child (rig.pipeline, "c")), "operation", c->operation);
    for (gint frame = 0; frame < 4; frame++) {
      push (&rig, 0, 8, 100 + frame, frame, 1);
      if (frame < 2)
        push (&rig, 1, 8, 10, frame, 1);
    }
    assert_outcome (&rig, c->values, c->complaint);
  }
}
GST_END_TEST

GST_START_TEST (each_frame_of_a_variable_rate_comes_out_with_its_time)
{
  static const guint times_ms[] = { 0, 5, 5, 12, 100, 101, 400, 433 };
  GstElement *pipeline = parse ("appsrc name=first format=time caps=" SIZE (
      8) ",framerate=0/1 ! tee name=t ! queue ! c.sink_0 "
         "t. ! queue ! cudamath operation=divide value=2 ! c.sink_1 cudacombine name=c "
         "operation=subtract ! appsink name=sink sync=false");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < G_N_ELEMENTS (times_ms); i++) {
    GstBuffer *frame = filled_frame (SIZE (8), 20 * (i + 1));

    GST_BUFFER_PTS (frame) = times_ms[i] * GST_MSECOND;
    GST_BUFFER_DURATION (frame) = FRAME;
    gst_app_src_push_buffer (GST_APP_SRC (child (pipeline, "first")), frame);
  }
  for (guint i = 0; i < G_N_ELEMENTS (times_ms); i++) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (child (pipeline, "sink")), 10 * GST_SECOND);

    fail_unless (sample &&
        gst_buffer_memcmp (gst_sample_get_buffer (sample), 0, &(guint8){ 10 * (i + 1) }, 1) == 0);
    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (gst_sample_get_buffer (sample)), times_ms[i] * GST_MSECOND);
  }
  pipeline_free (pipeline);
}
GST_END_TEST

GST_START_TEST (inputs_of_different_colours_are_refused)
{
  static const gchar *const joints[][3] = { { "cudacombine", "sink_0", "sink_1" },
    { "cudacompare", "sink", "reference" } };

  FOR_EACH (joint, joints)
  {
    for (gint converts = 0; converts < 2; converts++) {
      GstElement *pipeline =
          parse ("%s name=c ! fakesink  videotestsrc num-buffers=2 ! " RAW
                 "format=I420,colorimetry=bt709 ! c.%s  "
                 "videotestsrc num-buffers=2 ! " RAW "format=I420,colorimetry=1:4:0:0 ! %s ! c.%s",
              (*joint)[0], (*joint)[1],
              converts ? "cudaresize ! " RAW "colorimetry=bt709" : "identity", (*joint)[2]);
      g_autofree gchar *error = play (pipeline);

      fail_unless (
          converts ? !error : error && strstr (error, "cudaresize ! video/x-raw,colorimetry=bt709"),
          "%s", error);
      pipeline_free (pipeline);
    }
  }
}
GST_END_TEST

GST_START_TEST (an_input_without_any_frame_ends_in_order)
{
  for (gint fed = 0; fed < 2; fed++) {
    const Rig rig = rig_new (FALSE, fed == 0 ? TIMED (8) : "", fed == 1 ? TIMED (8) : "");

    push (&rig, fed, 8, 100, 0, 1);
    assert_outcome (
        &rig, fed == 0 ? "100" : "", fed == 0 ? "warning: the second input has no frame" : NULL);
  }
}
GST_END_TEST

GST_START_TEST (inputs_that_differ_at_first_are_an_error)
{
  const Rig rig = rig_new (FALSE, TIMED (8), TIMED (12));

  push (&rig, 0, 8, 100, 0, 1);
  push (&rig, 1, 12, 10, 0, 1);
  assert_outcome (
      &rig, "", "error: sink_1 has GRAY8 12x4, but must match the first input's GRAY8 8x4");
}
GST_END_TEST

GST_START_TEST (frames_are_dropped_until_both_have_a_new_size)
{
  const Rig rig = rig_new (FALSE, TIMED (8), TIMED (8));

  for (gint i = 0; i < 6; i++) {
    for (gint input = 0; input < 2; input++) {
      const gint width = i < 2 + 2 * input ? 8 : 16;

      resize (&rig, input, width);
      push (&rig, input, width, input ? 10 : 100 + i, i, 1);
    }
  }
  assert_outcome (&rig, "90 91 94 95", "warning: sink_1 has GRAY8 8x4");
}
GST_END_TEST

/* Each frame is taken before the next is given, so none may wait for its successor. */
GST_START_TEST (interlacing_may_differ_and_change)
{
  static const gchar *const modes[] = { "interleaved", "progressive", "mixed" };
  const Rig rig = rig_new (FALSE, TIMED (8), TIMED (8));

  for (guint i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (SIZE (8) ",framerate=25/1");

    gst_caps_set_simple (caps, "interlace-mode", G_TYPE_STRING, modes[i], NULL);
    gst_app_src_set_caps (rig.inputs[0], caps);
    push (&rig, 0, 8, 100, i, 1);
    push (&rig, 1, 8, 10, i, 1);

    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (child (rig.pipeline, "sink")), 10 * GST_SECOND);
    fail_unless (sample && gst_buffer_memcmp (gst_sample_get_buffer (sample), 0, "\x5a", 1) == 0);
    fail_unless (gst_caps_is_subset (gst_sample_get_caps (sample), caps));
  }
  assert_outcome (&rig, "", NULL);
}
GST_END_TEST

GST_START_TEST (a_free_input_follows_the_other)
{
  static const gchar *const pads[][2] = { { "sink_0", "sink_1" }, { "sink_1", "sink_0" } };

  FOR_EACH (pad, pads)
  {
    GstElement *pipeline =
        parse ("cudacombine name=c ! fakesink  videotestsrc num-buffers=2 ! " RAW
               "format=BGR,width=33,height=17 ! c.%s  videotestsrc num-buffers=2 ! c.%s",
            (*pad)[0], (*pad)[1]);
    g_autofree gchar *error = play (pipeline);

    fail_if (error, "%s", error);
    pipeline_free (pipeline);
  }
}
GST_END_TEST

GST_START_TEST (a_mismatch_that_caps_foretell_still_gets_its_message)
{
  static const gchar *const cases[][3] = { { "video/x-raw", SIZE (12), "must match" },
    { RAW "format=RGB", SIZE (8), "downstream does not take" } };

  FOR_EACH (c, cases)
  {
    GstElement *pipeline =
        parse ("videotestsrc ! " SIZE (8) " ! c.sink_0  cudacombine name=c ! identity ! %s ! "
                                          "fakesink  videotestsrc ! %s ! c.sink_1",
            (*c)[0], (*c)[1]);
    g_autofree gchar *error = play (pipeline);

    fail_unless (error && strstr (error, (*c)[2]), "%s", error);
    pipeline_free (pipeline);
  }
}
GST_END_TEST

GST_START_TEST (a_free_input_follows_a_change)
{
  GstElement *pipeline =
      parse ("videotestsrc ! capsfilter name=size caps-change-mode=delayed caps=" SIZE (
          8) " ! c.sink_0  videotestsrc ! c.sink_1  cudacombine name=c ! appsink name=sink "
             "sync=false max-buffers=1");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gsize size = 0; size != 64;) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (child (pipeline, "sink")), 10 * GST_SECOND);

    fail_unless (sample);
    if (size == 0)
      gst_util_set_object_arg (G_OBJECT (child (pipeline, "size")), "caps", SIZE (16));
    size = gst_buffer_get_size (gst_sample_get_buffer (sample));
  }
  pipeline_free (pipeline);
}
GST_END_TEST

static gboolean
has_ended (GstPad *pad)
{
  g_autoptr (GstEvent) end = gst_pad_get_sticky_event (pad, GST_EVENT_EOS, 0);

  return end != NULL;
}

GST_START_TEST (a_still_picture_survives_seeks)
{
  GstElement *pipeline =
      parse ("videotestsrc pattern=white ! %s ! c.sink_0  appsrc name=still %s ! c.sink_1  "
             "cudacombine name=c operation=subtract ! appsink name=sink",
          SIZE (8) ",framerate=25/1", TIMED (8));
  const Rig rig = { pipeline, { NULL, GST_APP_SRC (child (pipeline, "still")) } };
  g_autoptr (GstPad) pad = gst_element_get_static_pad (child (pipeline, "c"), "sink_1");
  guint8 values[3];

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  push (&rig, 1, 8, 10, 0, 1);
  gst_app_src_end_of_stream (rig.inputs[1]);
  while (!has_ended (pad))
    g_usleep (1000);
  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    fail_unless (i == 0 ||
        gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, i * GST_SECOND));
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_preroll (GST_APP_SINK (child (pipeline, "sink")), 10 * GST_SECOND);

    fail_unless (sample);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), i * GST_SECOND);
    gst_buffer_extract (gst_sample_get_buffer (sample), 0, &values[i], 1);
    fail_unless_equals_int (values[i], values[0]);
  }
  pipeline_free (pipeline);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, frames_meet_by_their_times);
  tcase_add_test (tests, a_still_picture_serves_to_the_end);
  tcase_add_test (tests, a_longer_second_input_ends_unless_it_repeats);
  tcase_add_test (tests, each_frame_of_a_variable_rate_comes_out_with_its_time);
  tcase_add_test (tests, inputs_of_different_colours_are_refused);
  tcase_add_test (tests, an_input_without_any_frame_ends_in_order);
  tcase_add_test (tests, inputs_that_differ_at_first_are_an_error);
  tcase_add_test (tests, frames_are_dropped_until_both_have_a_new_size);
  tcase_add_test (tests, interlacing_may_differ_and_change);
  tcase_add_test (tests, a_free_input_follows_the_other);
  tcase_add_test (tests, a_mismatch_that_caps_foretell_still_gets_its_message);
  tcase_add_test (tests, a_free_input_follows_a_change);
  tcase_add_test (tests, a_still_picture_survives_seeks);
}
