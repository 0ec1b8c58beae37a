/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufsilence.h"

gboolean
gst_cuf_pad_has_event (GstPad *pad, GstEventType type)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, type, 0);

  return event != NULL;
}

void
gst_cuf_pad_start_stream (GstPad *pad)
{
  if (gst_cuf_pad_has_event (pad, GST_EVENT_STREAM_START))
    return;

  g_autofree gchar *id = g_strdup_printf ("%08x/%s", g_random_int (), GST_PAD_NAME (pad));
  GstEvent *event = gst_event_new_stream_start (id);
  gst_event_set_group_id (event, gst_util_group_id_next ());
  gst_pad_push_event (pad, event);
}

GstCaps *
gst_cuf_pad_find_likely_caps (GstPad *pad, GstCaps *offered, const gchar *format)
{
  g_autoptr (GstCaps) caps = gst_pad_peer_query_caps (pad, offered);

  if (gst_caps_is_empty (caps))
    return NULL;
  caps = gst_caps_make_writable (gst_caps_truncate (caps));

  GstStructure *structure = gst_caps_get_structure (caps, 0);
  if (format)
    gst_structure_fixate_field_string (structure, "format", format);
  gst_structure_fixate_field_nearest_int (structure, "width", 1280);
  gst_structure_fixate_field_nearest_int (structure, "height", 720);
  gst_structure_fixate_field_nearest_fraction (structure, "framerate", 30, 1);
  if (gst_structure_has_field (structure, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (structure, "pixel-aspect-ratio", 1, 1);
  return gst_caps_fixate (g_steal_pointer (&caps));
}
