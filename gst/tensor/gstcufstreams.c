/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/tensor/gstcufstreams.h"

#include "gst/caps/gstcufpeers.h"
#include "gst/caps/gstcufport.h"

#define EVENT "GstCufStreamEvent"
#define END "GstCufStreamEnd"
#define CAPS_QUERY "GstCufStreamCaps"
#define BRANCHES_QUERY "GstCufStreamBranches"

guint
gst_cuf_stream_of_pad (GstPad *pad)
{
  const gchar *separator = strchr (GST_PAD_NAME (pad), '_');

  return separator ? (guint) g_ascii_strtoull (separator + 1, NULL, 10) : 0;
}

GstPad *
gst_cuf_stream_get_pad (GstElement *element, GstPadDirection direction, guint stream)
{
  gchar name[16];

  g_snprintf (name, sizeof name, direction == GST_PAD_SRC ? "src_%u" : "sink_%u", stream);

  GstPad *pad = gst_element_get_static_pad (element, name);
  return pad || stream > 0 || direction == GST_PAD_SRC
      ? pad
      : gst_element_get_static_pad (element, "sink");
}

GstClockTime
gst_cuf_stream_running_time (GstPad *pad, GstClockTime pts)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment = NULL;

  if (event)
    gst_event_parse_segment (event, &segment);
  return segment && segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (pts)
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, MAX (pts, segment->start))
      : GST_CLOCK_TIME_NONE;
}

static gboolean
append_event (GstPad *pad, GstEvent **event, gpointer list)
{
  GValue entry = G_VALUE_INIT;

  g_value_set_boxed (g_value_init (&entry, GST_TYPE_EVENT), *event);
  gst_value_array_append_and_take_value (list, &entry);
  return TRUE;
}

GstSample *
gst_cuf_stream_sample_new (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstEvent) segment_event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstStructure *info = gst_structure_new_empty ("stream");
  const GstSegment *segment = NULL;
  GValue events = G_VALUE_INIT;

  if (segment_event)
    gst_event_parse_segment (segment_event, &segment);
  gst_pad_sticky_events_foreach (pad, append_event, gst_value_array_init (&events, 4));
  gst_structure_take_value (info, "events", &events);

  GstSample *sample = gst_sample_new (buffer, caps, segment, info);
  gst_clear_buffer (&buffer);
  return sample;
}

GstSample *
gst_cuf_stream_sample_change (GstSample *sample, GstBuffer *buffer, GstEvent *event)
{
  const GValue *before = gst_structure_get_value (gst_sample_get_info (sample), "events");
  const gchar *name = gst_structure_get_name (gst_event_get_structure (event));
  GstStructure *info = gst_structure_new_empty ("stream");
  GstCaps *caps = gst_sample_get_caps (sample);
  GValue events = G_VALUE_INIT;
  gboolean has_replaced = FALSE;

  gst_value_array_init (&events, 4);
  for (guint i = 0; i < gst_value_array_get_size (before); i++) {
    GstEvent *other = g_value_get_boxed (gst_value_array_get_value (before, i));
    const gboolean is_like =
        GST_EVENT_TYPE (other) == GST_EVENT_TYPE (event) && gst_event_has_name (other, name);

    append_event (NULL, is_like ? &event : &other, &events);
    has_replaced |= is_like;
  }
  if (!has_replaced)
    append_event (NULL, &event, &events);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &caps);
  gst_structure_take_value (info, "events", &events);
  return gst_sample_new (buffer, caps, gst_sample_get_segment (sample), info);
}

static gboolean
has_pushed (GstPad *pad, GstEvent *event)
{
  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) pushed = gst_pad_get_sticky_event (pad, GST_EVENT_TYPE (event), i);

    if (!pushed || pushed == event)
      return pushed != NULL;
  }
}

void
gst_cuf_stream_push_events (GstPad *pad, GstSample *sample)
{
  const GstStructure *info = gst_sample_get_info (sample);
  const GValue *events = info ? gst_structure_get_value (info, "events") : NULL;
  const guint count =
      events && GST_VALUE_HOLDS_ARRAY (events) ? gst_value_array_get_size (events) : 0;
  /* A stream that goes on after its end starts anew. */
  const gboolean has_ended = GST_PAD_IS_EOS (pad);

  for (guint i = 0; i < count; i++) {
    const GValue *entry = gst_value_array_get_value (events, i);
    GstEvent *event = G_VALUE_HOLDS (entry, GST_TYPE_EVENT) ? g_value_get_boxed (entry) : NULL;

    if (event && (has_ended || !has_pushed (pad, event)))
      gst_pad_push_event (pad, gst_event_ref (event));
  }
}

GstEvent *
gst_cuf_stream_event_new (GstPad *pad, GstEvent *event)
{
  g_autoptr (GstSample) sample = gst_cuf_stream_sample_new (pad, NULL);

  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new (EVENT, "stream", G_TYPE_UINT, gst_cuf_stream_of_pad (pad), "sample",
          GST_TYPE_SAMPLE, sample, "event", GST_TYPE_EVENT, event, NULL));
}

gboolean
gst_cuf_stream_event_parse (GstEvent *wrapped, guint *stream, GstSample **sample, GstEvent **event)
{
  return gst_event_has_name (wrapped, EVENT) &&
      gst_structure_get (gst_event_get_structure (wrapped), "stream", G_TYPE_UINT, stream, "sample",
          GST_TYPE_SAMPLE, sample, "event", GST_TYPE_EVENT, event, NULL);
}

GstEvent *
gst_cuf_stream_end_new (guint stream)
{
  return gst_event_new_custom (
      GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new (END, "stream", G_TYPE_UINT, stream, NULL));
}

gboolean
gst_cuf_stream_end_parse (GstEvent *event, guint *stream)
{
  return gst_event_has_name (event, END) &&
      gst_structure_get_uint (gst_event_get_structure (event), "stream", stream);
}

GstCaps *
gst_cuf_stream_query_caps (GstPad *link, GstPad *pad, GstCaps *supported)
{
  g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
      gst_structure_new (CAPS_QUERY, "stream", G_TYPE_UINT, gst_cuf_stream_of_pad (pad), NULL));
  g_autoptr (GstCaps) far = NULL;

  if (gst_pad_peer_query (link, query))
    gst_structure_get (gst_query_get_structure (query), "caps", GST_TYPE_CAPS, &far, NULL);
  return far && !gst_caps_is_any (far)
      ? gst_caps_intersect_full (far, supported, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (supported);
}

void
gst_cuf_stream_relay_caps_query (GstPad *link, GstPad *pad, GstCaps *supported, GstQuery *query)
{
  g_autoptr (GstCaps) caps = gst_cuf_stream_query_caps (link, pad, supported);
  GstCaps *filter;

  if (GST_PAD_IS_SINK (pad)) {
    gst_cuf_answer_with_formats (query, caps);
    return;
  }
  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result = filter
      ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (caps);
  gst_query_set_caps_result (query, result);
}

gboolean
gst_cuf_stream_answer_sink_query (
    GstCufCore *core, const GstCufFormats *formats, GstPad *link, GstPad *pad, GstQuery *query)
{
  GstCaps *supported =
      gst_cuf_formats_caps (formats, gst_cuf_backend_may_use_cuda (&core->backend));
  GstCaps *caps;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      gst_cuf_stream_relay_caps_query (link, pad, supported, query);
      break;
    case GST_QUERY_ACCEPT_CAPS:
      gst_query_parse_accept_caps (query, &caps);
      gst_query_set_accept_caps_result (query,
          gst_cuf_port_set_caps (&(GstCufPort){ 0 }, caps) &&
              gst_caps_can_intersect (caps, supported));
      break;
    default:
      return gst_cuf_backend_answer_query (&core->backend, GST_PAD_SINK, query);
  }
  gst_cuf_explain_refusal (core, formats, pad, query);
  return TRUE;
}

gboolean
gst_cuf_stream_answer_query (GstElement *element, GstPadDirection direction, GstQuery *query)
{
  const GstStructure *question = gst_query_get_structure (query);
  guint stream;

  if (!question || !gst_structure_has_name (question, CAPS_QUERY) ||
      !gst_structure_get_uint (question, "stream", &stream))
    return FALSE;

  /* A source that has chosen its caps is not asked to choose again. */
  g_autoptr (GstPad) pad = gst_cuf_stream_get_pad (element, direction, stream);
  g_autoptr (GstCaps) caps =
      pad && direction == GST_PAD_SINK ? gst_pad_get_current_caps (pad) : NULL;
  if (pad && !caps)
    caps = gst_pad_peer_query_caps (pad, NULL);
  if (caps)
    gst_structure_set (gst_query_writable_structure (query), "caps", GST_TYPE_CAPS, caps, NULL);
  return TRUE;
}

GArray *
gst_cuf_stream_query_branches (GstPad *link)
{
  g_autoptr (GstQuery) query =
      gst_query_new_custom (GST_QUERY_CUSTOM, gst_structure_new_empty (BRANCHES_QUERY));
  GArray *streams = NULL;

  if (gst_pad_peer_query (link, query))
    gst_structure_get (gst_query_get_structure (query), "streams", G_TYPE_ARRAY, &streams, NULL);
  return streams;
}

static gboolean
append_stream (GstElement *element, GstPad *pad, gpointer streams)
{
  const guint stream = gst_cuf_stream_of_pad (pad);

  g_array_append_val (streams, stream);
  return TRUE;
}

gboolean
gst_cuf_stream_list_branches (GstElement *element, GstQuery *query)
{
  const GstStructure *question = gst_query_get_structure (query);

  if (!question || !gst_structure_has_name (question, BRANCHES_QUERY))
    return FALSE;

  g_autoptr (GArray) streams = g_array_new (FALSE, FALSE, sizeof (guint));
  gst_element_foreach_src_pad (element, append_stream, streams);
  gst_structure_set (gst_query_writable_structure (query), "streams", G_TYPE_ARRAY, streams, NULL);
  return TRUE;
}
