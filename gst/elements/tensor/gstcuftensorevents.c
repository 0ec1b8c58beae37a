/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor's events and queries. */
#include "gst/elements/tensor/gstcuftensor.h"

#include "gst/frames/gstcufallocation.h"
#include "gst/tensor/gstcufstreams.h"

#define PARENT GST_CUF_AGGREGATOR_PARENT

/* A pad queues two frames, and a tensor holds one. */
enum {
  HELD_BUFFERS = 3
};

/* The aggregator queues only what it needs to know. Other events ride with the frames. */
static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);

  if (!GST_EVENT_IS_SERIALIZED (event) || type == GST_EVENT_FLUSH_STOP)
    return PARENT->sink_event_pre_queue (aggregator, pad, event);

  const gboolean is_queued =
      type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT || type == GST_EVENT_EOS;
  const GstFlowReturn flow =
      gst_cuf_tensor_pad_receive_event (GST_CUF_TENSOR_PAD (pad), event, is_queued);
  if (is_queued)
    return PARENT->sink_event_pre_queue (aggregator, pad, event);
  gst_event_unref (event);
  return flow;
}

void
gst_cuf_tensor_push_events (GstCufTensor *self, GList *events)
{
  GstAggregator *aggregator = &self->parent;

  for (GList *link = events; link && self->has_splitter; link = link->next) {
    if (gst_pad_has_current_caps (aggregator->srcpad))
      gst_cuf_aggregator_push_event (aggregator, &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment,
          gst_event_ref (link->data));
  }
  g_list_free_full (events, (GDestroyNotify) gst_event_unref);
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    gst_cuf_tensor_push_events (GST_CUF_TENSOR (aggregator),
        gst_cuf_tensor_pad_take_last_events (GST_CUF_TENSOR_PAD (pad)));
    gst_pad_push_event (
        aggregator->srcpad, gst_cuf_stream_end_new (gst_cuf_stream_of_pad (GST_PAD (pad))));
  }
  return PARENT->sink_event (aggregator, pad, event);
}

static gboolean
can_seek (GstElement *element, GstPad *pad, gpointer unused)
{
  return gst_pad_is_linked (pad) && !gst_cuf_input_denies_seeking (pad);
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  GstCufInputState *inputs = &GST_CUF_TENSOR (aggregator)->inputs;

  if (GST_EVENT_TYPE (event) == GST_EVENT_LATENCY) {
    GST_CUF_LOCK_SCOPE (&inputs->lock);

    gst_event_parse_latency (event, &inputs->pace.pipeline_latency);
  }
  /* On a QoS event, a decoder would skip frames that nobody counts. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS ||
      (gst_cuf_is_flushing_seek (event) &&
          !gst_element_foreach_sink_pad (GST_ELEMENT (aggregator), can_seek, NULL))) {
    gst_event_unref (event);
    return FALSE;
  }
  return PARENT->src_event (aggregator, event);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  return gst_cuf_stream_answer_sink_query (&GST_CUF_TENSOR (aggregator)->backend,
             GST_CUF_TENSOR_GET_CLASS (aggregator)->formats, aggregator->srcpad, GST_PAD (pad),
             query) ||
      PARENT->sink_query (aggregator, pad, query);
}

/* In the queue, a serialized query would hold a camera up for as long as the consumer takes. No
 * meta is offered, as the frames go on to elements that may not read it. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cuf_propose_pool (&GST_CUF_TENSOR (aggregator)->backend, query, HELD_BUFFERS);
  return GST_QUERY_IS_SERIALIZED (query) ? GST_QUERY_TYPE (query) == GST_QUERY_DRAIN
                                         : PARENT->sink_query_pre_queue (aggregator, pad, query);
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstElement *element = GST_ELEMENT (aggregator);

  /* The parent class always says no. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING &&
      gst_element_foreach_sink_pad (element, can_seek, NULL))
    return gst_pad_query_default (aggregator->srcpad, GST_OBJECT (element), query);
  return gst_cuf_stream_answer_query (element, GST_PAD_SINK, query) ||
      gst_cuf_backend_answer_query (&GST_CUF_TENSOR (element)->backend, GST_PAD_SRC, query) ||
      PARENT->src_query (aggregator, query);
}

void
gst_cuf_tensor_install_pad_functions (GstAggregatorClass *klass)
{
  klass->sink_event_pre_queue = sink_event_pre_queue;
  klass->sink_event = sink_event;
  klass->src_event = src_event;
  klass->sink_query_pre_queue = sink_query_pre_queue;
  klass->sink_query = sink_query;
  klass->src_query = src_query;
}
