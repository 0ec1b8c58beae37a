/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufmixerpads.h"

#include "gst/core/gstcuffixate.h"
#include "gst/core/gstcufpeers.h"

/* For an input without a frame rate, as GStreamer's own mixers choose. */
enum {
  USUAL_RATE = 25
};

/* What the caps, which it takes, say of the format and the size, in any memory. */
static GstCaps *
pictures_of (GstCaps *caps)
{
  static const gchar *const fields[] = { "format", "width", "height" };
  GstCaps *pictures = gst_caps_is_any (caps) ? gst_caps_new_any () : gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *picture = gst_structure_new_empty ("video/x-raw");

    for (guint field = 0; field < G_N_ELEMENTS (fields); field++) {
      const GValue *value =
          gst_structure_get_value (gst_caps_get_structure (caps, i), fields[field]);

      if (value)
        gst_structure_set_value (picture, fields[field], value);
    }
    pictures = gst_caps_merge_structure_full (pictures, picture, gst_caps_features_new_any ());
  }
  gst_caps_unref (caps);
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
gst_cuf_mixer_answer_caps (
    GstCufBackend *backend, const GstCufFormats *formats, GstPad *other, GstQuery *query)
{
  GstCaps *supported = gst_cuf_formats_caps (formats, gst_cuf_backend_may_use_cuda (backend)),
          *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps = filter
      ? gst_caps_intersect_full (filter, supported, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (supported);
  if (GST_PAD_IS_ACTIVE (other)) {
    GstCaps *current = gst_pad_get_current_caps (other);

    prefer (&caps,
        pictures_of (gst_pad_peer_query_caps (GST_AGGREGATOR_SRC_PAD (backend->element), NULL)));
    prefer (&caps, pictures_of (current ? current : gst_pad_peer_query_caps (other, NULL)));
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
  gst_cuf_explain_refusal (backend, formats, query);
}

GstCaps *
gst_cuf_mixer_choose_caps (GstCufBackend *backend, const GstCufFormats *formats,
    const GstVideoInfo *first, GstCaps *downstream)
{
  const GstCufShape shape = { formats, .natural_width = first->width,
    .natural_height = first->height };
  g_autoptr (GstCaps) input = gst_video_info_to_caps (first);
  GstCufPort port = { 0 };

  if (!gst_cuf_port_set_caps (&port, input))
    return NULL;
  gst_cuf_port_spell_out (&port, gst_caps_get_structure (input, 0));
  gst_structure_remove_field (gst_caps_get_structure (input, 0), "max-framerate");
  gst_caps_set_simple (input, "framerate", GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT, 1, NULL);

  g_autoptr (GstCaps) possible =
      gst_cuf_caps_transform (&shape, GST_PAD_SINK, input, gst_cuf_backend_may_use_cuda (backend));
  g_autoptr (GstCaps) allowed =
      gst_caps_intersect_full (possible, downstream, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (allowed))
    return NULL;
  for (guint i = 0; i < gst_caps_get_size (allowed); i++)
    gst_structure_fixate_field_nearest_fraction (gst_caps_get_structure (allowed, i), "framerate",
        first->fps_n > 0 ? first->fps_n : USUAL_RATE, first->fps_n > 0 ? first->fps_d : 1);
  return gst_cuf_fixate (&shape, &port, allowed, downstream,
      gst_cuf_feeds_gpu_encoder (GST_AGGREGATOR_SRC_PAD (backend->element), downstream));
}

GstEvent *
gst_cuf_mixer_put_segment_in_time (GstEvent *event)
{
  GstSegment segment;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return event;
  gst_event_copy_segment (event, &segment);
  if (segment.format == GST_FORMAT_TIME)
    return event;
  gst_event_unref (event);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  return gst_event_new_segment (&segment);
}

/* Such a frame goes with the next output. */
GstBuffer *
gst_cuf_mixer_give_time (GstAggregator *aggregator, GstAggregatorPad *pad, GstBuffer *buffer)
{
  const GstSegment *output = &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment;

  if (GST_BUFFER_PTS_IS_VALID (buffer))
    return buffer;

  const GstClockTime due = gst_segment_position_from_running_time (&pad->segment, GST_FORMAT_TIME,
      gst_segment_to_running_time (output, GST_FORMAT_TIME, output->position));
  buffer = gst_buffer_make_writable (buffer);
  GST_BUFFER_PTS (buffer) = GST_CLOCK_TIME_IS_VALID (due) ? due : pad->segment.start;
  GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  return buffer;
}
