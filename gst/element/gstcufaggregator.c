/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufaggregator.h"

GstFlowReturn
gst_cuf_output_push (GstCufOutputState *output_state, GstAggregator *aggregator, GstBuffer *buffer)
{
  const GstFlowReturn flow = gst_aggregator_finish_buffer (aggregator, buffer);
  const gboolean lost_link = flow == GST_FLOW_NOT_LINKED && output_state->has_flowed;

  if (lost_link && !output_state->is_unlinked)
    GST_ELEMENT_WARNING (
        aggregator, CORE, PAD, ("the output is no longer linked, and is dropped"), (NULL));
  output_state->is_unlinked = lost_link;
  output_state->has_flowed |= flow == GST_FLOW_OK;
  return lost_link ? GST_FLOW_OK : flow;
}

void
gst_cuf_aggregator_push_event (
    GstAggregator *aggregator, const GstSegment *segment, GstEvent *event)
{
  GstPad *pad = GST_AGGREGATOR_SRC_PAD (aggregator);
  g_autoptr (GstEvent) sent = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

  if (!sent)
    gst_pad_push_event (pad, gst_event_new_segment (segment));
  gst_pad_push_event (pad, event);
}

gboolean
gst_cuf_input_denies_seeking (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = TRUE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return !seekable;
}

gboolean
gst_cuf_is_flushing_seek (GstEvent *event)
{
  GstSeekFlags flags = 0;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    gst_event_parse_seek (event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  return (flags & GST_SEEK_FLAG_FLUSH) != 0;
}
