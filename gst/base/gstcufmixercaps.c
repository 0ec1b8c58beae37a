/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufmixercaps.h"

#include "gst/caps/gstcuffixate.h"
#include "gst/caps/gstcufpeers.h"

/* What the caps say of these fields, in any memory. */
static GstCaps *
fields_of (const GstCaps *caps, const gchar *const *fields)
{
  GstCaps *pictures = gst_caps_is_any (caps) ? gst_caps_new_any () : gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *picture = gst_structure_new_empty ("video/x-raw");

    for (guint field = 0; fields[field]; field++) {
      const GValue *value =
          gst_structure_get_value (gst_caps_get_structure (caps, i), fields[field]);

      if (value)
        gst_structure_set_value (picture, fields[field], value);
    }
    pictures = gst_caps_merge_structure_full (pictures, picture, gst_caps_features_new_any ());
  }
  return pictures;
}

/* Takes `wanted`, and narrows the caps to it unless nothing would be left. */
static void
prefer (GstCaps **caps, GstCaps *wanted)
{
  g_autoptr (GstCaps) narrowed = gst_caps_intersect_full (*caps, wanted, GST_CAPS_INTERSECT_FIRST);

  if (!gst_caps_is_empty (narrowed))
    gst_caps_replace (caps, narrowed);
  gst_caps_unref (wanted);
}

void
gst_cuf_mixer_answer_caps (GstCufBackend *backend, const GstCufFormats *formats, GstPad *other,
    gboolean is_like_output, GstQuery *query)
{
  GstCaps *supported = gst_cuf_formats_caps (formats, gst_cuf_backend_may_use_cuda (backend)),
          *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps = filter
      ? gst_caps_intersect_full (filter, supported, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (supported);
  static const gchar *const picture[] = { "format", "width", "height", NULL },
                            *const colors[] = { "colorimetry", NULL },
                            *const rate[] = { "framerate", NULL };
  GstPad *srcpad = GST_AGGREGATOR_SRC_PAD (backend->element);

  if (is_like_output && GST_PAD_IS_ACTIVE (srcpad)) {
    g_autoptr (GstCaps) downstream = gst_pad_peer_query_caps (srcpad, NULL);

    prefer (&caps, fields_of (downstream, picture));
    prefer (&caps, fields_of (downstream, rate));
  }
  if (other && GST_PAD_IS_ACTIVE (other)) {
    g_autoptr (GstCaps) current = gst_pad_get_current_caps (other);
    GstCufPort port = { 0 };

    if (current && gst_cuf_port_set_caps (&port, current)) {
      current = gst_caps_make_writable (current);
      gst_cuf_port_spell_out (&port, gst_caps_get_structure (current, 0));
    }
    current = current ? current : gst_pad_peer_query_caps (other, NULL);
    prefer (&caps, fields_of (current, picture));
    if (gst_caps_is_fixed (current))
      prefer (&caps, fields_of (current, colors));
  }
  gst_cuf_answer_with_formats (query, caps);
}

void
gst_cuf_mixer_answer_accept_caps (
    GstCufBackend *backend, const GstCufFormats *formats, GstQuery *query)
{
  GstCaps *supported = gst_cuf_formats_caps (formats, gst_cuf_backend_may_use_cuda (backend)),
          *caps;

  gst_query_parse_accept_caps (query, &caps);
  gst_query_set_accept_caps_result (query,
      gst_caps_can_intersect (caps, supported) && gst_cuf_port_set_caps (&(GstCufPort){ 0 }, caps));
}

GstCaps *
gst_cuf_mixer_choose_caps (
    GstCufBackend *backend, const GstCufFormats *formats, const GstCaps *first, GstCaps *downstream)
{
  g_autoptr (GstCaps) input = gst_caps_copy (first);
  GstCufPort port = { 0 };

  if (!gst_cuf_port_set_caps (&port, input))
    return NULL;
  gst_cuf_port_spell_out (&port, gst_caps_get_structure (input, 0));

  const GstCufShape shape = { formats, .natural_width = port.info.width,
    .natural_height = port.info.height };
  g_autoptr (GstCaps) possible =
      gst_cuf_caps_transform (&shape, GST_PAD_SINK, input, gst_cuf_backend_may_use_cuda (backend));
  g_autoptr (GstCaps) allowed =
      gst_caps_intersect_full (possible, downstream, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (allowed))
    return NULL;
  return gst_cuf_fixate (&shape, &port, input, allowed, downstream,
      gst_cuf_find_wishes (GST_AGGREGATOR_SRC_PAD (backend->element), downstream));
}
