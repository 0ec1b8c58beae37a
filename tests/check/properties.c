/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The backend, number lists, bad values, and changes while playing. */
#include <gst/controller/controller.h>
#include <locale.h>

#include "tests/check/support.h"

#define CAPS RAW "format=NV12,width=64,height=48,framerate=25/1"

static gchar *
get (GstElement *element, const gchar *property)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), property, &value);
  if (G_VALUE_HOLDS_ENUM (&value))
    return g_strdup (
        g_enum_get_value (g_type_class_peek (G_VALUE_TYPE (&value)), g_value_get_enum (&value))
            ->value_nick);
  return G_VALUE_HOLDS_STRING (&value)
      ? g_strdup (g_value_get_string (&value) ? g_value_get_string (&value) : "")
      : gst_value_serialize (&value);
}

GST_START_TEST (the_backend_is_settled_in_ready)
{
  FOR_EACH_ELEMENT (element)
  {
    g_autoptr (GstHarness) harness = harness_new (element->busy, CAPS, NULL);
    g_autofree gchar *active = get (filter_of (harness), "active-backend");

    fail_unless_equals_string (active, g_getenv ("CUDAFILTERS_BACKEND"));
    assert_no_message (harness);
  }
}
GST_END_TEST

GST_START_TEST (method_and_video_direction_are_one_setting)
{
  g_autoptr (GstElement) mirror = parse ("cudamirror method=clockwise");
  g_autofree gchar *direction = get (mirror, "video-direction");

  fail_unless_equals_string (direction, "90r");
}
GST_END_TEST

static void
assert_gives (GstHarness *harness, const gchar *filter)
{
  assert_same (process (harness, noise_frame (CAPS, 1)),
      process_on_cpu (filter, CAPS, noise_frame (CAPS, 1)));
}

static void
check_spellings (void)
{
  static const gchar *const spellings[] = {
    "0.5 0 3 0 1 -2",
    "0.5,0,3,0,1,-2",
    "0.5, 0, 3; 0, 1, -2;",
    " <.5, 0, +3e0, 0, 1., -2> ",
    "((0.5, 0, 3), (0, 1, -2), (0, 0, 1),)",
    "[[ 0.5  0.   3. ]\r\n [-0.   1.  -2. ]]",
    "[5.0e-01,\t0, 3;\n 0, 1, -2]",
    "array([[ 0.5,  0. ,  3. ],\n [ 0. ,  1. , -2. ]], dtype=float32)",
    "np.array([[0.5, 0, 3], [0, 1, -2]], dtype=np.float64)",
    "np.array([[0.5, 0, 3], [0, 1, -2]], np.float32)",
    "[np.float64(0.5), np.float64(0.0), np.int64(3), 0, 1, np.float32(-2.0)]",
  };
  g_autoptr (GstHarness) harness = harness_new ("cudawarpaffine", CAPS, NULL);

  FOR_EACH (spelling, spellings)
  {
    set (harness, "matrix", *spelling);
    assert_gives (harness, "cudawarpaffine matrix=\"5e-1 0 3 0 1 -2\"");
    set (harness, "matrix", "");
    assert_gives (harness, "cudamirror method=none");
  }
  assert_no_message (harness);
}

GST_START_TEST (number_lists_have_many_spellings)
{
  check_spellings ();
}
GST_END_TEST

GST_START_TEST (number_lists_ignore_the_locale)
{
  if (can_run (setlocale (LC_NUMERIC, "de_DE.UTF-8") != NULL, "the de_DE.UTF-8 locale"))
    check_spellings ();
  setlocale (LC_NUMERIC, "C");
}
GST_END_TEST

static const struct {
  const gchar *filter, *property, *value, *cause;
} bad_values[] = {
  { "cudawarpaffine matrix=\"1 0 3 0 1 0\"", "matrix", "1 0 0 0 1", "6 or 9 numbers, and has 5" },
  { "cudawarpaffine angle=5", "matrix", "1 0 0 0 one 0", "\"one\" is not a number" },
  { "cudawarpaffine angle=5", "matrix", "1 0 nan 0 1 0", "not a number" },
  { "cudawarpaffine angle=5", "matrix", "1 0 0x10 0 1 0", "not a number" },
  { "cudawarpaffine angle=5", "matrix", "1 0 1e999 0 1 0", "infinite" },
  { "cudawarpaffine angle=5", "matrix", "1,0,,0,0,1,0", "missing" },
  { "cudawarpaffine angle=5", "matrix", "1 2 0 2 4 0", "no inverse" },
  { "cudawarpaffine angle=5", "matrix", "1 0 0 0 1 0 0 0.1 1", "0 0 1" },
  { "cudawarpaffine angle=5", "matrix", "0,5 0 0 0 0,5 0", "decimal comma" },
  { "cudawarpaffine angle=5", "matrix", "1,5; 0; 2,5; 1,0; 0; 1", "decimal comma" },
  { "cudawarpaffine angle=5", "src-points", "0,0 1,1 2,2", "on a line" },
  { "cudawarpaffine scale-x=1000", "expand", "true", "the most is 16384" },
  { "cudawarpperspective", "src-points", "0 0 9 0 9 9 5 5", "on a line" },
  { "cudaresize crop-left=4", "crop-right", "60", "leave nothing" },
  { "cudaresize crop-top=4", "crop-top", "48", "leave nothing" },
  { "cudacanny aperture=5", "aperture", "4", "3, 5 or 7" },
  { "cudacanny", "bit-depth", "4", "8 to 16" },
  { "cudamirror", "video-direction", "custom", "not supported" },
  { "cudaundistort", "dist-coeffs", "0,1 0,2 0,3 0,4", "decimal comma" },
  { "cudaundistort", "dist-coeffs", "0.1 0 0 0", "needs a camera-matrix" },
  { "cudaundistort", "camera-matrix", "50 0 0 0 50 0 32 24 1", "transposed" },
  { "cudaundistort camera-matrix=\"50 0 30 0 50 20 0 0 1\" dist-coeffs=\"0.1 0 0 0 0\"", "model",
      "fisheye", "4 numbers" },
  { "cudaundistort", "calibration-file", "/no/such.yaml", "/no/such.yaml: No such file" },
  { "cudaremap", "map-x", "/", "not a regular file" },
};

GST_START_TEST (a_bad_value_before_the_first_frame_is_an_error)
{
  FOR_EACH (bad, bad_values)
  {
    g_autoptr (GstHarness) harness = harness_new (bad->filter, CAPS, NULL);

    set (harness, bad->property, bad->value);
    for (gint i = 0; i < 2; i++)
      fail_unless_equals_int (gst_harness_push (harness, noise_frame (CAPS, 1)), GST_FLOW_ERROR);
    assert_one_message (harness, GST_MESSAGE_ERROR, bad->property, bad->cause);
  }
}
GST_END_TEST

GST_START_TEST (a_bad_value_later_is_a_warning)
{
  FOR_EACH (bad, bad_values)
  {
    g_autoptr (GstHarness) harness = harness_new (bad->filter, CAPS, NULL);
    g_autofree gchar *before = get (filter_of (harness), bad->property);

    assert_gives (harness, bad->filter);
    set (harness, bad->property, bad->value);
    assert_gives (harness, bad->filter);
    assert_gives (harness, bad->filter);
    assert_one_message (harness, GST_MESSAGE_WARNING, "last good value", bad->cause);
    g_autofree gchar *after = get (filter_of (harness), bad->property);
    fail_unless_equals_string (after, before);
  }
}
GST_END_TEST

GST_START_TEST (a_size_that_downstream_refuses_is_a_warning)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, CAPS);

  assert_gives (harness, "cudamirror");
  set (harness, "video-direction", "90r");
  assert_gives (harness, "cudamirror");
  assert_one_message (harness, GST_MESSAGE_WARNING, "video-direction:", "downstream");

  /* Also if upstream renegotiates before the next frame. */
  set (harness, "video-direction", "90r");
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (harness->srcpad, NULL);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (harness->srcpad);
  fail_unless (gst_caps_can_intersect (wanted, current));
  gst_harness_set_src_caps_str (harness, CAPS ",interlace-mode=progressive");
  assert_gives (harness, "cudamirror");
  assert_one_message (harness, GST_MESSAGE_WARNING, "video-direction:", "downstream");
}
GST_END_TEST

GST_START_TEST (a_refused_size_takes_no_other_value_with_it)
{
  g_autoptr (GstHarness) harness = harness_new ("cudawarpaffine", CAPS, CAPS);

  assert_gives (harness, "cudawarpaffine");
  set (harness, "width", "7");
  set (harness, "angle", "45");
  assert_gives (harness, "cudawarpaffine angle=45");
  assert_one_message (harness, GST_MESSAGE_WARNING, "bad width:", "downstream");
}
GST_END_TEST

GST_START_TEST (a_tag_that_downstream_refuses_is_a_warning)
{
  g_autoptr (GstHarness) harness = harness_new ("cudamirror video-direction=auto", CAPS, CAPS);

  assert_gives (harness, "cudamirror method=none");
  gst_harness_push_event (
      harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, "rotate-90", NULL)));
  assert_gives (harness, "cudamirror method=none");
  assert_one_message (harness, GST_MESSAGE_WARNING, "image-orientation:", "downstream");
}
GST_END_TEST

GST_START_TEST (a_size_may_change_together_with_downstream)
{
  static const gchar *const cases[][5] = {
    { "cudaresize width=32", RAW "width=32", "width", "16", RAW "width=16" },
    { "cudamirror", RAW "width=64", "video-direction", "90r", RAW "height=64" },
  };
  const gchar *caps = RAW "format=NV12,width=64,height=48";

  FOR_EACH (c, cases)
  {
    g_autofree gchar *description = g_strdup_printf (
        "videoconvert ! %s name=ours ! capsfilter name=after caps=%s", (*c)[0], (*c)[1]);
    g_autoptr (GstHarness) harness = harness_new (description, caps, NULL);
    g_autoptr (GstElement) ours = gst_bin_get_by_name (GST_BIN (harness->element), "ours");
    g_autoptr (GstElement) after = gst_bin_get_by_name (GST_BIN (harness->element), "after");

    gst_buffer_unref (process (harness, noise_frame (caps, 1)));
    gst_util_set_object_arg (G_OBJECT (ours), (*c)[2], (*c)[3]);
    gst_util_set_object_arg (G_OBJECT (after), "caps", (*c)[4]);
    gst_buffer_unref (process (harness, noise_frame (caps, 1)));
    assert_output_caps (harness, (*c)[4]);
    assert_no_message (harness);
  }
}
GST_END_TEST

GST_START_TEST (an_input_too_small_for_the_crop_is_a_warning)
{
  const gchar *small = RAW "format=NV12,width=16,height=16";
  g_autoptr (GstHarness) harness = harness_new ("cudaresize crop-left=40", CAPS, NULL);

  gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
  gst_harness_set_src_caps_str (harness, small);
  assert_same (process (harness, noise_frame (small, 1)), noise_frame (small, 1));
  assert_one_message (harness, GST_MESSAGE_WARNING, "crop-left", "default");
  gst_harness_set_src_caps_str (harness, CAPS);
  assert_gives (harness, "cudaresize crop-left=40");
}
GST_END_TEST

static GstPadProbeReturn
steer (GstPad *pad, GstPadProbeInfo *info, gpointer filter)
{
  const gint index = (gint) GST_BUFFER_OFFSET (GST_PAD_PROBE_INFO_BUFFER (info));

  g_object_set (filter, "angle", 10.0 * index, "width", 20 + index, NULL);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (values_from_a_probe_apply_to_its_buffer)
{
  g_autoptr (GstHarness) harness = harness_new ("cudawarpaffine", CAPS, NULL);

  gst_pad_add_probe (filter_of (harness)->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, steer,
      filter_of (harness), NULL);
  for (gint i = 0; i < 6; i++) {
    g_autofree gchar *filter = g_strdup_printf ("cudawarpaffine angle=%d width=%d", 10 * i, 20 + i);
    GstBuffer *input = noise_frame (CAPS, 1);

    GST_BUFFER_OFFSET (input) = i;
    assert_same (process (harness, input), process_on_cpu (filter, CAPS, noise_frame (CAPS, 1)));
  }
}
GST_END_TEST

GST_START_TEST (a_controller_drives_numbers)
{
  g_autoptr (GstHarness) harness = harness_new ("cudaresize width=32 height=32", CAPS, NULL);
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
  GstBuffer *outputs[12];

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 0);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 16 * FRAME, 32);
  gst_object_add_control_binding (GST_OBJECT (filter_of (harness)),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (filter_of (harness)), "crop-left", source));

  /* All are queued before any is read, so each must keep its own tables. */
  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++) {
    GstBuffer *input = noise_frame (CAPS, i);
    GST_BUFFER_PTS (input) = i * FRAME;
    outputs[i] = process (harness, input);
  }
  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++) {
    g_autofree gchar *filter =
        g_strdup_printf ("cudaresize width=32 height=32 crop-left=%u", 2 * i);
    assert_same (outputs[i], process_on_cpu (filter, CAPS, noise_frame (CAPS, i)));
  }
}
GST_END_TEST

static gint stop_toggling;

static gpointer
toggle (gpointer filter)
{
  for (gint i = 0; !g_atomic_int_get (&stop_toggling); i++) {
    g_object_set (filter, "matrix", i % 2 ? "1 0 4 0 1 2" : "0.5 0 0 0 2 0", NULL);
    g_usleep (50);
  }
  return NULL;
}

GST_START_TEST (a_frame_sees_each_value_whole)
{
  g_autoptr (GstHarness) harness =
      harness_new ("cudawarpaffine matrix=\"1 0 4 0 1 2\"", CAPS, NULL);
  g_autoptr (GstBuffer) shifted =
      process_on_cpu ("cudawarpaffine matrix=\"1 0 4 0 1 2\"", CAPS, noise_frame (CAPS, 1));
  g_autoptr (GstBuffer) scaled =
      process_on_cpu ("cudawarpaffine matrix=\"0.5 0 0 0 2 0\"", CAPS, noise_frame (CAPS, 1));
  const GstVideoInfo info = info_of (CAPS);
  GThread *thread = g_thread_new ("toggle", toggle, filter_of (harness));

  for (gint i = 0; i < 300; i++) {
    GstBuffer *output = process (harness, noise_frame (CAPS, 1));
    assert_same (output,
        gst_buffer_ref (sample_at (output, &info, 0, 0, 0) == sample_at (shifted, &info, 0, 0, 0)
                ? shifted
                : scaled));
  }
  g_atomic_int_set (&stop_toggling, TRUE);
  g_thread_join (thread);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_backend_is_settled_in_ready);
  tcase_add_test (tests, method_and_video_direction_are_one_setting);
  tcase_add_test (tests, number_lists_have_many_spellings);
  tcase_add_test (tests, number_lists_ignore_the_locale);
  tcase_add_test (tests, a_bad_value_before_the_first_frame_is_an_error);
  tcase_add_test (tests, a_bad_value_later_is_a_warning);
  tcase_add_test (tests, a_size_that_downstream_refuses_is_a_warning);
  tcase_add_test (tests, a_refused_size_takes_no_other_value_with_it);
  tcase_add_test (tests, a_tag_that_downstream_refuses_is_a_warning);
  tcase_add_test (tests, a_size_may_change_together_with_downstream);
  tcase_add_test (tests, an_input_too_small_for_the_crop_is_a_warning);
  tcase_add_test (tests, values_from_a_probe_apply_to_its_buffer);
  tcase_add_test (tests, a_controller_drives_numbers);
  tcase_add_test (tests, a_frame_sees_each_value_whole);
}
