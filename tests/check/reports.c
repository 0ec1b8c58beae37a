/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the plugin tells programs and people: its messages, its log and its description. */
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
  tcase_add_test (tests, enums_and_base_classes_are_plugin_api);
}
