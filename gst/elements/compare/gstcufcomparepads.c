/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare's events and queries. */
#include "gst/elements/compare/gstcufcomparepads.h"

#include "gst/caps/gstcufpeers.h"
#include "gst/element/gstcufreport.h"
#include "gst/frames/gstcufallocation.h"

#define PARENT GST_CUF_AGGREGATOR_PARENT

/* A pad queues a frame, one is being compared, and one is kept for the next. */
enum {
  HELD_BUFFERS = 3
};

/* A decoder can send tags ahead of the caps and the segment, which must leave first. */
static void
push_waiting_tags (GstCufCompare *self)
{
  if (!self->stream.port.picture.format || self->stream.pad->segment.format == GST_FORMAT_UNDEFINED)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (self->waiting_tags); i++) {
    if (self->waiting_tags[i])
      gst_cuf_aggregator_push_event (GST_AGGREGATOR (self), &self->stream.pad->segment,
          g_steal_pointer (&self->waiting_tags[i]));
  }
}

/* As on a pad, tags replace those of their scope. */
static void
hold_tags (GstCufCompare *self, GstEvent *event)
{
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  gst_event_replace (&self->waiting_tags[gst_tag_list_get_scope (tags)], event);
}

void
gst_cuf_compare_drop_waiting_tags (GstCufCompare *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->waiting_tags); i++)
    gst_clear_event (&self->waiting_tags[i]);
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

/* A tee stops all of its branches when one ends, so a live reference outlasts the stream. */
static GstFlowReturn
flow_for_reference (GstCufCompare *self, GstFlowReturn flow)
{
  return flow == GST_FLOW_EOS && g_atomic_int_get (&self->is_live) ? GST_FLOW_OK : flow;
}

static GstFlowReturn
chain_reference (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstCufCompare *self = GST_CUF_COMPARE (parent);

  if (!g_atomic_int_get (&self->has_ended))
    return flow_for_reference (self, self->queue_buffer (pad, parent, buffer));
  gst_buffer_unref (buffer);
  return flow_for_reference (self, GST_FLOW_EOS);
}

/* The reference's other events would pile up behind a waiting frame, and then go downstream. */
static gboolean
steers_pairing (GstCufCompare *self, GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_STREAM_START:
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_EOS:
      return TRUE;
    case GST_EVENT_GAP:
      return !g_atomic_int_get (&self->has_ended);
    default:
      return FALSE;
  }
}

/* An aggregator waits for data and for flushes on every pad, so an unlinked reference plays an
 * empty stream that follows the other's flushes. */
static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const GstEventType type = GST_EVENT_TYPE (event);
  const gboolean flushes = type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP;

  if (pad == self->reference.pad) {
    /* When both inputs start again, this one may be the first. A live one goes on by itself. */
    if ((flushes || type == GST_EVENT_STREAM_START) && !g_atomic_int_get (&self->is_live))
      g_atomic_int_set (&self->has_ended, FALSE);
    if (steers_pairing (self, event))
      return flow_for_reference (self, PARENT->sink_event_pre_queue (aggregator, pad, event));
    gst_event_unref (event);
    return GST_FLOW_OK;
  }
  if (flushes && !g_atomic_int_get (&self->linked))
    PARENT->sink_event_pre_queue (aggregator, self->reference.pad, gst_event_ref (event));
  if ((type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP) &&
      gst_cuf_compare_is_alone (self))
    end_reference (self);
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
is_readable (const GstCaps *caps)
{
  return gst_cuf_port_set_caps (&(GstCufPort){ 0 }, caps);
}

/* Most elements insist on a frame rate, and 0/1 says that there is none. */
static GstCaps *
output_caps (const GstCaps *input)
{
  GstCaps *caps = gst_caps_copy (input);

  if (gst_caps_is_fixed (caps) &&
      !gst_structure_has_field (gst_caps_get_structure (caps, 0), "framerate"))
    gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  return caps;
}

static void
set_stream_caps (GstCufCompare *self, const GstCaps *caps)
{
  g_autoptr (GstCaps) output = output_caps (caps);

  gst_cuf_input_set_caps (&self->stream, caps);
  gst_cuf_compare_update_latency (self);
  gst_aggregator_set_src_caps (GST_AGGREGATOR (self), output);
  if (g_atomic_int_compare_and_exchange (&self->answered_early, TRUE, FALSE))
    gst_pad_push_event (GST_PAD (self->stream.pad), gst_event_new_reconfigure ());
}

static void
set_reference_caps (GstCufCompare *self, GstCaps *caps)
{
  if (!is_readable (caps)) {
    g_autofree gchar *text = gst_caps_to_string (caps);
    CufError error = { 0 };

    cuf_error_set (&error, CUF_ERROR_BAD_FRAME,
        "frames pass unpaired, as the reference's new caps cannot be read: %s", text);
    gst_cuf_post (self, GST_MESSAGE_WARNING, &error);
  }
  if (self->reference.frame)
    gst_caps_replace (&self->reference.next_caps, caps);
  else
    gst_cuf_input_set_caps (&self->reference, caps);
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const GstEventType type = GST_EVENT_TYPE (event);
  const gboolean is_stream = pad == self->stream.pad;
  const GstSegment *segment;
  GstCaps *caps;

  if (type == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (is_stream)
      set_stream_caps (self, caps);
    else
      set_reference_caps (self, caps);
    gst_event_unref (event);
    return TRUE;
  }
  if (is_stream && type == GST_EVENT_SEGMENT) {
    gst_event_parse_segment (event, &segment);
    gst_aggregator_update_segment (aggregator, segment);
  } else if (is_stream && type == GST_EVENT_TAG) {
    hold_tags (self, event);
  } else if (is_stream && type == GST_EVENT_STREAM_START) {
    g_atomic_int_set (&self->has_ended, FALSE);
  }

  const gboolean handled = PARENT->sink_event (aggregator, pad, event);
  if (is_stream && (type == GST_EVENT_TAG || type == GST_EVENT_SEGMENT))
    push_waiting_tags (self);
  return handled;
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_NAVIGATION || type == GST_EVENT_RECONFIGURE)
    return gst_pad_push_event (GST_PAD (self->stream.pad), event);
  if (gst_cuf_is_flushing_seek (event) &&
      (gst_cuf_input_denies_seeking (GST_PAD (self->stream.pad)) ||
          gst_cuf_input_denies_seeking (GST_PAD (self->reference.pad)))) {
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT->src_event (aggregator, event);
}

static GstCaps *
supported_caps (GstCufCompare *self)
{
  return gst_cuf_formats_caps (GST_CUF_COMPARE_GET_CLASS (self)->formats,
      gst_cuf_backend_may_use_cuda (&self->core.backend));
}

static gboolean
accepts_caps (GstCufCompare *self, GstAggregatorPad *pad, const GstCaps *caps)
{
  const gboolean usable =
      is_readable (caps) && gst_caps_can_intersect (caps, supported_caps (self));

  /* To refuse a running reference would stop its source, and all else that it feeds. */
  if (pad == self->reference.pad)
    return usable || (!is_readable (caps) && gst_pad_has_current_caps (GST_PAD (pad)));

  g_autoptr (GstCaps) output = output_caps (caps);
  return usable && gst_pad_peer_query_accept_caps (GST_AGGREGATOR_SRC_PAD (self), output);
}

static void
answer_caps (GstCufCompare *self, GstAggregatorPad *pad, GstQuery *query)
{
  GstCaps *supported = supported_caps (self);
  g_autoptr (GstCaps) taken = pad == self->stream.pad
      ? gst_pad_peer_query_caps (GST_AGGREGATOR_SRC_PAD (self), NULL)
      : gst_caps_ref (supported);
  g_autoptr (GstCaps) caps = gst_caps_intersect_full (supported, taken, GST_CAPS_INTERSECT_FIRST);

  gst_cuf_answer_with_formats (query, caps);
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
  g_autoptr (GstCaps) output = caps ? output_caps (caps) : NULL;
  if (current && output && !gst_caps_is_equal (output, current))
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
  return gst_cuf_propose_pool (&self->core, query, held_downstream + HELD_BUFFERS);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  GstCaps *caps;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_ALLOCATION:
      return answer_allocation (self, pad, query, TRUE);
    case GST_QUERY_CAPS:
      answer_caps (self, pad, query);
      break;
    case GST_QUERY_ACCEPT_CAPS:
      gst_query_parse_accept_caps (query, &caps);
      gst_query_set_accept_caps_result (query, accepts_caps (self, pad, caps));
      break;
    default:
      return gst_cuf_backend_answer_query (&self->core.backend, GST_PAD_SINK, query) ||
          PARENT->sink_query (aggregator, pad, query);
  }
  gst_cuf_explain_refusal (
      &self->core, GST_CUF_COMPARE_GET_CLASS (self)->formats, GST_PAD (pad), query);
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
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING &&
      !gst_cuf_input_denies_seeking (GST_PAD (self->reference.pad)))
    return gst_pad_peer_query (GST_PAD (self->stream.pad), query);
  return gst_cuf_backend_answer_query (&self->core.backend, GST_PAD_SRC, query) ||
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
  self->queue_buffer = GST_PAD_CHAINFUNC (self->reference.pad);
  gst_pad_set_chain_function (GST_PAD (self->reference.pad), chain_reference);
  g_signal_connect_swapped (self->reference.pad, "linked", G_CALLBACK (reference_linked), self);
  g_signal_connect_swapped (self->reference.pad, "unlinked", G_CALLBACK (reference_unlinked), self);
}
