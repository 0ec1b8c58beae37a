/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps on each of our elements, once a pipeline has played. */
#include "tests/interface/interface.h"

static void
append_caps (GString *text, GstElement *element, const gchar *pad_name)
{
  static const gchar *const details[] = { "pixel-aspect-ratio", "colorimetry", "chroma-site" };
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  fail_unless (caps && gst_video_info_from_caps (&info, caps));
  if (gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory"))
    g_string_append (text, "CUDAMemory ");
  g_string_append_printf (text, "%s %dx%d", GST_VIDEO_INFO_NAME (&info), info.width, info.height);

  /* An input's are upstream's choice. */
  if (GST_PAD_IS_SINK (pad))
    return;
  FOR_EACH (field, details)
  {
    const GValue *value = gst_structure_get_value (gst_caps_get_structure (caps, 0), *field);
    g_autofree gchar *word = !value    ? g_strdup ("-")
        : G_VALUE_HOLDS_STRING (value) ? g_value_dup_string (value)
                                       : gst_value_serialize (value);

    g_string_append_printf (text, " %s", word);
  }
}

static void
prepend_element (const GValue *item, gpointer answer)
{
  GstElement *element = g_value_get_object (item);
  GstPluginFeature *factory = GST_PLUGIN_FEATURE (gst_element_get_factory (element));
  g_autoptr (GString) text = g_string_new (NULL);

  if (g_strcmp0 (gst_plugin_feature_get_plugin_name (factory), "cudafilters") != 0)
    return;
  append_caps (text, element, "sink");
  g_string_append (text, " to ");
  append_caps (text, element, "src");
  g_string_append (text, ((GString *) answer)->len ? "; " : "");
  g_string_prepend (answer, text->str);
}

gchar *
negotiated_caps (const gchar *description)
{
  g_autoptr (GString) short_run = g_string_new (description);

  g_string_replace (short_run, "videotestsrc", "videotestsrc num-buffers=1 pattern=black", 0);
  GstElement *pipeline = parse ("%s", short_run->str);
  g_autofree gchar *error = play (pipeline);
  GString *answer = g_string_new (error);

  if (!error) {
    g_autoptr (GstIterator) from_the_sink = gst_bin_iterate_sorted (GST_BIN (pipeline));
    gst_iterator_foreach (from_the_sink, prepend_element, answer);
  }
  pipeline_free (pipeline);
  return g_string_free (answer, FALSE);
}
