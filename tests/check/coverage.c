/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of elements is complete and true, so that no element escapes the other suites. */
#include "tests/check/support.h"

#define CAPS RAW "format=NV12,width=64,height=48,framerate=25/1"

/* They need a model or code, have something other than video on one side, or touch no pixel. Each
 * has a suite of its own. */
static const gchar *const other_elements[] = { "cudacamerasrc", "cudacustom", "cudademosaic",
  "cudahog", "cudainfer", "cudajsonenc", "cudatensor", "cudatensorsplit", "cudatrack",
  "cudazones" };

static gboolean
describes (const gchar *description, const gchar *name)
{
  g_autoptr (GstElement) element = parse ("%s", description);

  return g_str_equal (GST_OBJECT_NAME (gst_element_get_factory (element)), name);
}

GST_START_TEST (the_table_has_every_element_and_no_other)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "cudafilters");
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);

  FOR_EACH_ELEMENT (element)
  {
    fail_unless (g_hash_table_add (listed, (gpointer) element->name), "%s twice", element->name);
    fail_unless (describes (element->busy, element->name));
    fail_unless (!element->idle || describes (element->idle, element->name));
  }
  FOR_EACH (name, other_elements)
  g_hash_table_add (listed, (gpointer) *name);
  for (const GList *feature = features; feature; feature = feature->next)
    fail_unless (g_hash_table_remove (listed, GST_OBJECT_NAME (feature->data)),
        "tests/check/table.c lacks %s", GST_OBJECT_NAME (feature->data));
  FOR_EACH_ELEMENT (element)
  fail_if (g_hash_table_contains (listed, element->name), "the plugin lacks %s", element->name);
  gst_plugin_feature_list_free (features);
}
GST_END_TEST

/* A wrong entry would excuse an element from tests, or make them empty. */
GST_START_TEST (the_table_tells_what_each_element_does)
{
  FOR_EACH_ELEMENT (element)
  {
    g_autoptr (GstHarness) harness = harness_new (element->busy, CAPS, NULL);
    g_autoptr (GstBuffer) input = noise_frame (CAPS, 1);
    g_autoptr (GstBuffer) output = process (harness, gst_buffer_ref (input));
    g_autoptr (GstBuffer) one = result_of (element, harness, CAPS, noise_frame (CAPS, 1));
    g_autoptr (GstBuffer) other = result_of (element, harness, CAPS, noise_frame (CAPS, 2));

    fail_unless_equals_int (
        gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0), element->measures);
    fail_if (have_same_bytes (one, input) || have_same_bytes (one, other));
    fail_unless_equals_int (
        g_type_is_a (G_OBJECT_TYPE (filter_of (harness)), g_type_from_name ("GstAggregator")),
        element->aggregates);
  }
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, the_table_has_every_element_and_no_other);
  tcase_add_test (tests, the_table_tells_what_each_element_does);
}
