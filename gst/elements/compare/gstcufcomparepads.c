/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare's events and queries. */
#include "gst/elements/compare/gstcufcompare.h"

#include "gst/core/gstcufallocation.h"

#define PARENT GST_AGGREGATOR_CLASS (g_type_class_peek_static (GST_TYPE_AGGREGATOR))

/* A pad queues a frame, one is being compared, and one is kept for the next. */
enum {
  HELD_BUFFERS = 3
};

/* The aggregator would drop these, and send the segment only with the next frame. */
void
gst_cuf_compare_push_stream_event (GstCufCompare *self, GstEvent *event)
{
  GstPad *pad = GST_AGGREGATOR_SRC_PAD (self);
  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

  if (!segment)
    gst_pad_push_event (pad, gst_event_new_segment (&self->stream.pad->segment));
  gst_pad_push_event (pad, event);
}

/* A decoder can send tags ahead of the caps and the segment, which must leave first. */
static void
push_waiting_tags (GstCufCompare *self)
{
  if (!self->stream.port.picture.format || self->stream.pad->segment.format == GST_FORMAT_UNDEFINED)
    return;
  while (!g_queue_is_empty (&self->waiting_tags))
    gst_cuf_compare_push_stream_event (self, g_queue_pop_head (&self->waiting_tags));
}

void
gst_cuf_compare_update_latency (GstCufCompare *self)
{
  const GstClockTime wait =
      gst_cuf_compare_is_alone (self) ? 0 : gst_cuf_input_duration (&self->stream, NULL);

  gst_aggregator_set_latency (GST_AGGREGATOR (self), wait, wait);
}

static void
end_reference (GstCufCompare *self)
{
  g_atomic_int_set (&self->ended_reference, TRUE);
  PARENT->sink_event_pre_queue (GST_AGGREGATOR (self), self->reference.pad, gst_event_new_eos ());
}

/* An aggregator waits for data and for flushes on every pad, so an unlinked reference plays an
 * empty stream that follows the other's flushes. */
static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const GstEventType type = GST_EVENT_TYPE (event);
  const gboolean flushes = type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP;

  if (pad == self->stream.pad && gst_cuf_compare_is_alone (self)) {
    if (flushes)
      PARENT->sink_event_pre_queue (aggregator, self->reference.pad, gst_event_ref (event));
    if (type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP)
      end_reference (self);
  }
  return PARENT->sink_event_pre_queue (aggregator, pad, event);
}

static void
reference_linked (GstCufCompare *self)
{
  g_atomic_int_set (&self->linked, TRUE);
  /* A source that is linked again does not repeat its own. */
  if (g_atomic_int_compare_and_exchange (&self->ended_reference, TRUE, FALSE) &&
      GST_PAD_IS_ACTIVE (self->reference.pad))
    PARENT->sink_event_pre_queue (
        GST_AGGREGATOR (self), self->reference.pad, gst_event_new_stream_start ("reference"));
}

static void
reference_unlinked (GstCufCompare *self)
{
  g_atomic_int_set (&self->linked, FALSE);
  if (gst_cuf_compare_is_alone (self) && GST_PAD_IS_ACTIVE (self->reference.pad))
    end_reference (self);
}

static gboolean
set_caps (GstCufCompare *self, GstCufInput *input, GstCaps *caps)
{
  GstCufPort port = { 0 };

  if (!gst_cuf_port_set_caps (&port, caps))
    return FALSE;
  if (input == &self->reference && input->frame) {
    gst_caps_replace (&input->next_caps, caps);
    return TRUE;
  }

  gst_clear_buffer (&input->frame);
  gst_clear_caps (&input->next_caps);
  gst_cuf_port_clear (&input->port);
  input->port = port;
  if (input == &self->stream) {
    gst_cuf_compare_update_latency (self);
    gst_aggregator_set_src_caps (GST_AGGREGATOR (self), caps);
    if (g_atomic_int_compare_and_exchange (&self->answered_early, TRUE, FALSE))
      gst_pad_push_event (GST_PAD (input->pad), gst_event_new_reconfigure ());
  }
  return TRUE;
}

/* The parent class would send the reference's other events downstream. */
static gboolean
steers_aggregator (GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_GAP:
    case GST_EVENT_EOS:
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  GstCufInput *input = pad == self->stream.pad ? &self->stream : &self->reference;
  const GstSegment *segment;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    const gboolean taken = set_caps (self, input, caps);
    gst_event_unref (event);
    return taken;
  }
  if (input == &self->stream && GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    gst_event_parse_segment (event, &segment);
    gst_aggregator_update_segment (aggregator, segment);
  } else if (input == &self->stream && GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    g_queue_push_tail (&self->waiting_tags, gst_event_ref (event));
  } else if (input == &self->reference && !steers_aggregator (event)) {
    gst_event_unref (event);
    return TRUE;
  }

  const gboolean may_release_tags = input == &self->stream &&
      (GST_EVENT_TYPE (event) == GST_EVENT_TAG || GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT);
  const gboolean handled = PARENT->sink_event (aggregator, pad, event);
  if (may_release_tags)
    push_waiting_tags (self);
  return handled;
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION ||
      GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    return gst_pad_push_event (GST_PAD (GST_CUF_COMPARE (aggregator)->stream.pad), event);
  return PARENT->src_event (aggregator, event);
}

static void
answer_caps (GstCufCompare *self, GstAggregatorPad *pad, GstQuery *query)
{
  GstCaps *supported = gst_cuf_formats_caps (
      GST_CUF_COMPARE_GET_CLASS (self)->formats, gst_cuf_backend_may_use_cuda (&self->backend));
  g_autoptr (GstCaps) caps = pad == self->stream.pad
      ? gst_pad_peer_query_caps (GST_AGGREGATOR_SRC_PAD (self), supported)
      : gst_caps_ref (supported);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (filter ? filter : supported, caps, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, result);
}

/* Downstream cannot answer for caps that are still in the pad's queue. Upstream is then told to ask
 * again once they have left. */
static gboolean
downstream_has_caps (GstCufCompare *self, GstQuery *allocation)
{
  GstCaps *caps;

  g_atomic_int_set (&self->answered_early, TRUE);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (GST_AGGREGATOR_SRC_PAD (self));
  gst_query_parse_allocation (allocation, &caps, NULL);
  if (current && caps && !gst_caps_is_equal (caps, current))
    return FALSE;
  g_atomic_int_set (&self->answered_early, FALSE);
  return TRUE;
}

/* The stream's frames pass on, so they may have only the metas that downstream reads. */
static gboolean
answer_allocation (GstCufCompare *self, GstAggregatorPad *pad, GstQuery *query, gboolean in_order)
{
  guint held_downstream = 0;

  if (pad == self->reference.pad) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  } else if ((in_order || downstream_has_caps (self, query)) &&
      gst_pad_peer_query (GST_AGGREGATOR_SRC_PAD (self), query) &&
      gst_query_get_n_allocation_pools (query) > 0) {
    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &held_downstream, NULL);
  }
  return gst_cuf_propose_pool (&self->backend, query, held_downstream + HELD_BUFFERS);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return answer_allocation (self, pad, query, TRUE);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_cuf_backend_answer_query (&self->backend, GST_PAD_SINK, query) ||
        PARENT->sink_query (aggregator, pad, query);
  answer_caps (self, pad, query);
  return TRUE;
}

/* A serialized query would wait behind a frame that waits for the other input, which a tee cannot
 * feed until the query is answered. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const gboolean is_stream = pad == self->stream.pad;

  if (!GST_QUERY_IS_SERIALIZED (query) ||
      (is_stream &&
          (gst_cuf_compare_is_alone (self) || !gst_pad_has_current_caps (aggregator->srcpad))))
    return PARENT->sink_query_pre_queue (aggregator, pad, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return answer_allocation (self, pad, query, FALSE);
  return is_stream ? gst_pad_peer_query (aggregator->srcpad, query)
                   : GST_QUERY_TYPE (query) == GST_QUERY_DRAIN;
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);

  /* The parent class always says no. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return gst_pad_peer_query (GST_PAD (self->stream.pad), query);
  return gst_cuf_backend_answer_query (&self->backend, GST_PAD_SRC, query) ||
      PARENT->src_query (aggregator, query);
}

void
gst_cuf_compare_install_pad_functions (GstAggregatorClass *klass)
{
  klass->sink_event_pre_queue = sink_event_pre_queue;
  klass->sink_event = sink_event;
  klass->src_event = src_event;
  klass->sink_query_pre_queue = sink_query_pre_queue;
  klass->sink_query = sink_query;
  klass->src_query = src_query;
}

void
gst_cuf_compare_watch_reference (GstCufCompare *self)
{
  g_signal_connect_swapped (self->reference.pad, "linked", G_CALLBACK (reference_linked), self);
  g_signal_connect_swapped (self->reference.pad, "unlinked", G_CALLBACK (reference_unlinked), self);
}
