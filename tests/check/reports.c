/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the plugin tells programs and people: its messages, its log and its description. */
#include <gst/controller/controller.h>

#include "tests/check/support.h"

#define CAPS RAW "format=NV12,width=64,height=48,framerate=25/1"

static void
assert_report (
    GstHarness *harness, GstMessageType type, GQuark domain, gint code, const gchar *file)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (harness->element);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, type);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;

  fail_unless (message);
  gst_structure_get (gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, "debug",
      G_TYPE_STRING, &debug, NULL);
  fail_unless (g_error_matches (error, domain, code) && strstr (debug, file), "%s, %d, from %s",
      g_quark_to_string (error->domain), error->code, debug);
}

GST_START_TEST (a_report_has_its_domain_and_its_own_line)
{
  g_autoptr (GstHarness) harness = harness_new ("cudaresize", CAPS, NULL);
  g_autoptr (GstHarness) unreadable = harness_new ("cudaremap", CAPS, NULL);

  gst_harness_push (harness, gst_buffer_new_and_alloc (10));
  assert_report (
      harness, GST_MESSAGE_ERROR, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "gstcufframe.c");

  gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
  set (harness, "crop-left", "64");
  gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
  assert_report (harness, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "gstcufresize.c");

  set (unreadable, "map-x", "$FILES/camera.yaml");
  gst_harness_push (unreadable, noise_frame (CAPS, 1));
  assert_report (unreadable, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "gstcufnpy.c");
}
GST_END_TEST

GST_START_TEST (a_setting_without_effect_is_one_warning)
{
  static const gchar *const cases[][3] = {
    { "cudawarpaffine src-points=\"0 0 9 0 0 9\"", "src-points", "without dst-points" },
    { "cudawarpaffine dst-points=\"0 0 9 0 0 9\"", "dst-points", "without src-points" },
    { "cudawarpaffine angle=5 inverse=true", "inverse", "without a matrix" },
    { "cudawarpaffine expand=true translate-x=5", "translate-x", "expand" },
    { "cudawarpaffine angle=5 antialias=true method=nearest-neighbour", "antialias", "nearest" },
    { "cudawarpperspective dst-points=\"0 0 9 0 9 9 0 9\"", "dst-points", "without src-points" },
    { "cudawarpperspective src-points=\"0 0 9 0 9 9 0 9\" matrix=\"2 0 0 0 2 0 0 0 1\"", "matrix",
        "points" },
    { "cudacanny gradient=scharr aperture=5", "aperture", "scharr" },
    { "cudacanny bit-depth=12", "bit-depth", "NV12" },
    { "cudacanny output=overlay ! capsfilter caps=" RAW "format=GRAY8", "output", "GRAY8" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (GstHarness) harness = harness_new ((*c)[0], CAPS, NULL);

    gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
    gst_harness_set_src_caps_str (harness, CAPS ",interlace-mode=progressive");
    gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
    assert_one_message (harness, GST_MESSAGE_WARNING, (*c)[1], (*c)[2]);
  }

  g_autoptr (GstHarness) harness = harness_new ("cudamirror", CAPS, NULL);
  set (harness, "cuda-device-id", "1");
  assert_one_message (harness, GST_MESSAGE_WARNING, "cuda-device-id", "NULL");
}
GST_END_TEST

/* The controller ramps through bad values, and the probe sets the same one again and again. */
GST_START_TEST (a_bad_value_on_every_frame_is_one_warning)
{
  for (gint controlled = 0; controlled < 2; controlled++) {
    g_autoptr (GstHarness) harness = harness_new ("cudaresize width=16 height=16", CAPS, NULL);
    g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
    GstObject *filter = GST_OBJECT (filter_of (harness));

    gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
    g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 100);
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 300 * FRAME, 400);
    if (controlled)
      gst_object_add_control_binding (
          filter, gst_direct_control_binding_new_absolute (filter, "crop-left", source));
    for (gint i = 0; i < 300; i++) {
      GstBuffer *frame = noise_frame (CAPS, 1);

      GST_BUFFER_PTS (frame) = i * FRAME;
      set (harness, "crop-top", i % 2 ? "2" : "4");
      if (!controlled)
        set (harness, "crop-left", "100");
      gst_buffer_unref (process (harness, frame));
    }
    assert_one_message (harness, GST_MESSAGE_WARNING, "crop-left", "leave nothing");
  }
}
GST_END_TEST

GST_START_TEST (refused_caps_get_their_cause)
{
  static const gchar *const cases[][3] = {
    { RAW "format=Y41B,width=48,height=16,framerate=25/1", "Y41B", "videoconvert" },
    { RAW "format=NV12,width=20000,height=16,framerate=25/1", "20000x16", "16384" },
    { "video/x-raw(format:Interlaced),format=NV12,width=16,height=16,framerate=25/"
      "1,interlace-mode=alternate",
        "fields", "cudadeinterlace" },
    { RAW "format=NV12,width=16,height=16,framerate=25/1,interlace-mode=alternate", "fields",
        "format:Interlaced" },
  };

  FOR_EACH_ELEMENT (element)
  {
    FOR_EACH (c, cases)
    {
      g_autoptr (GstHarness) harness = harness_new (element->busy, NULL, NULL);
      g_autoptr (GstCaps) caps = gst_caps_from_string ((*c)[0]);

      if (element->takes_alternate && strstr ((*c)[0], "format:Interlaced"))
        continue;
      for (gint i = 0; i < 2; i++)
        gst_harness_push_event (harness, gst_event_new_caps (caps));
      assert_one_message (harness, GST_MESSAGE_WARNING, (*c)[1], (*c)[2]);
    }
  }
}
GST_END_TEST

GST_START_TEST (absurd_pixels_count_as_square)
{
  static const gchar *const filters[] = { "cudaresize width=32 height=32", "cudaresize width=32",
    "cudawarpaffine angle=10", "cudamirror video-direction=90r" };
  static const gchar *const all_caps[] = { CAPS ",pixel-aspect-ratio=1/2147483647",
    CAPS ",pixel-aspect-ratio=2147483647/1" };

  FOR_EACH (filter, filters)
  {
    FOR_EACH (caps, all_caps)
    {
      g_autoptr (GstHarness) harness = harness_new (*filter, *caps, NULL);

      assert_same (process (harness, noise_frame (CAPS, 1)),
          process_on_cpu (*filter, CAPS, noise_frame (CAPS, 1)));
      assert_output_caps (harness, RAW "pixel-aspect-ratio=1/1");
      assert_one_message (harness, GST_MESSAGE_WARNING, "pixel-aspect-ratio", "square");
    }
  }
}
GST_END_TEST

GST_START_TEST (a_colour_that_is_never_drawn_is_one_warning)
{
  static const gchar *const filters[] = { "cudacanny output=masked edge-color=0xffff0000",
    "cudaresize width=20 add-borders=false border-color=0xffff0000" };

  FOR_EACH (filter, filters)
  {
    g_autoptr (GstHarness) harness = harness_new (*filter, CAPS, NULL);

    for (gint i = 0; i < 2; i++)
      gst_buffer_unref (process (harness, noise_frame (CAPS, 1)));
    assert_one_message (harness, GST_MESSAGE_WARNING, "-color", "no effect");
  }
}
GST_END_TEST

static void
assert_marked (GType type)
{
  fail_unless (
      !g_str_has_prefix (g_type_name (type), "GstCuf") || gst_type_is_plugin_api (type, NULL),
      "%s is not marked as plugin API", g_type_name (type));
}

/* GStreamer's documentation tools leave out any type that is not. */
GST_START_TEST (enums_and_base_classes_are_plugin_api)
{
  FOR_EACH_ELEMENT (entry)
  {
    g_autoptr (GstElement) element = parse ("%s", entry->name);
    guint count;
    g_autofree GParamSpec **pspecs =
        g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

    for (GType type = g_type_parent (G_OBJECT_TYPE (element)); type; type = g_type_parent (type))
      assert_marked (type);
    for (guint i = 0; i < count; i++)
      assert_marked (pspecs[i]->value_type);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, a_report_has_its_domain_and_its_own_line);
  tcase_add_test (tests, a_setting_without_effect_is_one_warning);
  tcase_add_test (tests, a_bad_value_on_every_frame_is_one_warning);
  tcase_add_test (tests, refused_caps_get_their_cause);
  tcase_add_test (tests, absurd_pixels_count_as_square);
  tcase_add_test (tests, a_colour_that_is_never_drawn_is_one_warning);
  tcase_add_test (tests, enums_and_base_classes_are_plugin_api);
}
