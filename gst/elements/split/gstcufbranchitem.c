/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufbranchitem.h"

#include "gst/caps/gstcufsilence.h"
#include "gst/meta/gstcufdetails.h"
#include "gst/meta/gstcufmeta.h"
#include "gst/tensor/gstcufstreams.h"

void
gst_cuf_branch_item_free (GstCufBranchItem *self)
{
  g_clear_pointer (&self->frame, gst_sample_unref);
  g_clear_pointer (&self->sightings, g_array_unref);
  g_clear_pointer (&self->attributes, g_array_unref);
  gst_cuf_examination_clear (&self->examination);
  gst_clear_event (&self->event);
  g_clear_pointer (&self->before_event, gst_sample_unref);
  g_free (self);
}

static void
add_attributes (const GstCufBranchItem *self, GstPad *pad, GstBuffer *frame)
{
  static const gchar warned[] = "cuf-warned-of-attributes";
  CufError left_out = { 0 };

  if (!gst_cuf_attributes_add (frame, self->attributes, &left_out) &&
      g_object_replace_data (G_OBJECT (pad), warned, NULL, pad, NULL, NULL))
    gst_cuf_post (pad, GST_MESSAGE_WARNING, &left_out);
}

/* The sample goes first, so that the frame can be annotated in place. */
static GstFlowReturn
push_frame (GstCufBranchItem *self, GstPad *pad)
{
  GstBuffer *buffer = gst_buffer_ref (gst_sample_get_buffer (self->frame));

  gst_cuf_stream_push_events (pad, self->frame);
  g_clear_pointer (&self->frame, gst_sample_unref);
  buffer = gst_cuf_make_writable (buffer);
  if (self->attributes)
    add_attributes (self, pad, buffer);
  if (self->examination.detector)
    gst_cuf_sightings_add (self->sightings, &self->examination, buffer);
  return gst_pad_push (pad, buffer);
}

/* A gap needs caps before it. These are the camera's as far as it has said what they will be. */
static gboolean
push_likely_caps (GstPad *pad, GstPad *link)
{
  g_autoptr (GstCaps) supported = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) offered = gst_cuf_stream_query_caps (link, pad, supported);
  g_autoptr (GstCaps) caps = gst_cuf_pad_find_likely_caps (pad, offered, NULL);

  return caps && gst_pad_push_event (pad, gst_event_new_caps (caps));
}

static void
push_gap (GstPad *pad, GstClockTime running_time)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  g_autoptr (GstPad) link = element ? gst_element_get_static_pad (element, "sink") : NULL;
  g_autoptr (GstEvent) shared = link ? gst_pad_get_sticky_event (link, GST_EVENT_SEGMENT, 0) : NULL;
  const GstSegment *segment;

  if (!shared)
    return;
  gst_cuf_pad_start_stream (pad);
  if (!gst_cuf_pad_has_event (pad, GST_EVENT_CAPS) && !push_likely_caps (pad, link))
    return;
  if (!gst_cuf_pad_has_event (pad, GST_EVENT_SEGMENT))
    gst_pad_push_event (pad, gst_event_ref (shared));

  g_autoptr (GstEvent) own = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  gst_event_parse_segment (own ? own : shared, &segment);

  const GstClockTime position = segment->format == GST_FORMAT_TIME
      ? gst_segment_position_from_running_time (segment, GST_FORMAT_TIME, running_time)
      : GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID (position))
    gst_pad_push_event (pad, gst_event_new_gap (position, GST_CLOCK_TIME_NONE));
}

GstFlowReturn
gst_cuf_branch_item_push (GstCufBranchItem *self, GstPad *pad)
{
  if (self->frame)
    return push_frame (self, pad);
  if (self->before_event)
    gst_cuf_stream_push_events (pad, self->before_event);
  if (gst_cuf_pad_has_event (pad, GST_EVENT_EOS))
    return GST_FLOW_OK;
  if (self->event) {
    if (GST_EVENT_TYPE (self->event) == GST_EVENT_EOS)
      gst_cuf_pad_start_stream (pad);
    gst_pad_push_event (pad, g_steal_pointer (&self->event));
  } else {
    push_gap (pad, self->gap_time);
  }
  return GST_FLOW_OK;
}
