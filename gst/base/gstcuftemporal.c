/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcuftemporal.h"

#include "gst/meta/gstcufmeta.h"

typedef struct {
  GstPadChainFunction parent_chain;
  GstClockTime latency; /* under the object lock */

  /* For the streaming thread only. */
  GstCufWindow window;
  guint n_due; /* the latest frames of the window, whose outputs have not been made */
  /* The events that came behind those frames, with a NULL in the place of each frame. */
  GQueue waiting;
  GstCufMoment moment; /* has a window only while an output is being made */
} GstCufTemporalPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCufTemporal, gst_cuf_temporal, GST_TYPE_CUF_FILTER)

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cuf_temporal_parent_class)

static GstCufTemporalPrivate *
private_of (gpointer temporal)
{
  return gst_cuf_temporal_get_instance_private (temporal);
}

/* With the latest settings. Also keeps the latency up to date. */
static gboolean
find_reach (GstCufTemporal *self, GstCufReach *reach)
{
  GstCufTemporalPrivate *priv = private_of (self);
  GstCufNegotiation *negotiation = gst_cuf_filter_get_negotiation (self);
  const gboolean needs_window = negotiation->input.picture.format &&
      gst_cuf_negotiation_refresh (negotiation) &&
      GST_CUF_TEMPORAL_GET_CLASS (self)->find_reach (
          gst_cuf_filter_get_settings (self)->active->data, &negotiation->in, reach);
  const GstClockTime latency =
      needs_window ? reach->after * gst_cuf_usual_duration (&negotiation->in) : 0;

  if (latency != priv->latency) {
    GST_OBJECT_LOCK (self);
    priv->latency = latency;
    GST_OBJECT_UNLOCK (self);
    gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
  }
  return needs_window;
}

/* A buffer that does not say lasts until the next, or else as long as the one before it did. */
static GstClockTime
duration_of (const GstCufWindow *window, guint index)
{
  GstBuffer *own = window->frames[index].buffer;
  const guint later = MIN (index + 1, window->count - 1);
  const GstClockTime end = GST_BUFFER_PTS (window->frames[later].buffer),
                     start = later > 0 ? GST_BUFFER_PTS (window->frames[later - 1].buffer) : end;

  if (GST_BUFFER_DURATION_IS_VALID (own))
    return GST_BUFFER_DURATION (own);
  return GST_CLOCK_TIME_IS_VALID (end) && start < end
      ? end - start
      : gst_cuf_usual_duration (window->frames[index].port);
}

/* The frame's buffer with the times of one of its outputs. */
static GstBuffer *
buffer_for (GstCufTemporal *self, const GstCufMoment *moment, guint buffers)
{
  GstBuffer *buffer = gst_buffer_ref (moment->window->frames[moment->frame].buffer);

  if (moment->count == 1 && buffers == 1)
    return buffer;

  const GstClockTime all = buffers * duration_of (moment->window, moment->frame);
  const guint place = GST_BASE_TRANSFORM (self)->segment.rate < 0
      ? moment->count - 1 - moment->index
      : moment->index;
  const GstClockTime start = all * place / moment->count;

  buffer = gst_cuf_make_writable (buffer);
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    GST_BUFFER_PTS (buffer) += start;
  GST_BUFFER_DURATION (buffer) = all * (place + 1) / moment->count - start;
  GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET (buffer) = GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET_NONE;
  if (moment->index > 0)
    GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
  return buffer;
}

/* Makes the outputs of the oldest frame that is due, and sends the events that came behind it. */
static GstFlowReturn
finish_oldest (GstCufTemporal *self)
{
  GstCufTemporalPrivate *priv = private_of (self);
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  const guint frame = priv->window.count - priv->n_due--;
  const GstCufOutputs outputs = GST_CUF_TEMPORAL_GET_CLASS (self)->count_outputs (
      self, gst_cuf_filter_get_settings (self)->active->data, &priv->window.frames[frame]);
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; i < outputs.count && flow == GST_FLOW_OK; i++) {
    priv->moment = (GstCufMoment){ &priv->window, frame, i, outputs.count };
    flow = priv->parent_chain (
        base->sinkpad, GST_OBJECT (self), buffer_for (self, &priv->moment, outputs.buffers));
  }
  priv->moment.window = NULL;

  g_queue_pop_head (&priv->waiting);
  while (g_queue_peek_head (&priv->waiting))
    PARENT->sink_event (base, g_queue_pop_head (&priv->waiting));
  return flow;
}

/* Until no more than so many frames are due. Returns the first flow that is not OK. */
static GstFlowReturn
finish_until (GstCufTemporal *self, guint n_due)
{
  GstFlowReturn flow = GST_FLOW_OK;

  while (private_of (self)->n_due > n_due) {
    const GstFlowReturn own = finish_oldest (self);

    flow = flow == GST_FLOW_OK ? own : flow;
  }
  return flow;
}

static GstFlowReturn
drain (GstCufTemporal *self)
{
  const GstFlowReturn flow = finish_until (self, 0);

  gst_cuf_window_keep (&private_of (self)->window, 0);
  return flow;
}

/* The frame is held first, so that it is uploaded only once. */
static gboolean
enter (GstCufTemporal *self, const GstCufFrame *frame, CufError *error)
{
  const GstCufTemporalClass *klass = GST_CUF_TEMPORAL_GET_CLASS (self);
  GstCufCore *core = gst_cuf_filter_get_core (self);
  GstCufWindow *window = &private_of (self)->window;

  if (!gst_cuf_window_add (window, &core->backend, frame, error))
    return FALSE;

  const GstCufFrame *held = &window->frames[window->count - 1];
  if (!klass->enter || klass->enter (self, core->settings.active->data, held, error))
    return TRUE;
  gst_buffer_unref (held->buffer);
  window->count--;
  return FALSE;
}

/* GstCufFilter deals with whatever is no good frame. */
static GstFlowReturn
chain (GstPad *pad, GstObject *object, GstBuffer *input)
{
  GstCufTemporal *self = GST_CUF_TEMPORAL (object);
  GstCufTemporalPrivate *priv = private_of (self);
  GstCufCore *core = gst_cuf_filter_get_core (self);
  g_autoptr (GstBuffer) buffer = input;
  GstFlowReturn flow = GST_FLOW_OK;
  GstCufReach reach;
  GstCufFrame frame;

  const gboolean enters = find_reach (self, &reach) && !gst_cuf_is_empty_gap (buffer) &&
      gst_cuf_frame_init (&frame, &gst_cuf_filter_get_negotiation (self)->in, buffer, NULL);
  if (!enters || !gst_cuf_window_is_continued_by (&priv->window, &frame))
    flow = drain (self);
  if (flow != GST_FLOW_OK)
    return flow;
  if (!enters)
    return priv->parent_chain (pad, object, g_steal_pointer (&buffer));

  CufError *error = gst_cuf_core_new_error (core);
  if (!enter (self, &frame, error))
    return gst_cuf_core_drop_frame (core, error);
  priv->n_due++;
  g_queue_push_tail (&priv->waiting, NULL);
  flow = finish_until (self, reach.after);
  gst_cuf_window_keep (&priv->window, reach.before + priv->n_due);
  return flow;
}

static gboolean
plan_frame (GstCufFilter *filter, gconstpointer settings, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  const GstCufMoment *moment = &private_of (filter)->moment;

  if (!moment->window)
    return TRUE;
  plan->inputs = moment->window->frames;
  plan->n_inputs = moment->window->count;
  return GST_CUF_TEMPORAL_GET_CLASS (filter)->plan_output (
      GST_CUF_TEMPORAL (filter), settings, moment, op, plan, error);
}

/* Drops the frames. Returns the events that waited behind them, and the NULLs between those. */
static GList *
forget (GstCufTemporalPrivate *priv)
{
  GList *events = priv->waiting.head;

  g_queue_init (&priv->waiting);
  gst_cuf_window_keep (&priv->window, 0);
  priv->n_due = 0;
  return events;
}

/* Sticky events outlast a flush, as they would have on a pad. */
static gboolean
flush (GstBaseTransform *base, GstEvent *flush_stop)
{
  g_autoptr (GList) events = forget (private_of (base));
  const gboolean flushed = PARENT->sink_event (base, flush_stop);

  for (GList *link = events; link; link = link->next) {
    if (link->data && GST_EVENT_IS_STICKY (link->data))
      gst_pad_store_sticky_event (base->srcpad, link->data);
    gst_clear_event ((GstEvent **) &link->data);
  }
  return flushed;
}

static gboolean
is_break (GstBaseTransform *base, GstEvent *event)
{
  const GstCaps *current = gst_cuf_filter_get_negotiation (base)->in_caps;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      return !current || !gst_caps_is_equal (caps, current);
    case GST_EVENT_STREAM_START:
    case GST_EVENT_STREAM_GROUP_DONE:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_GAP:
    case GST_EVENT_EOS:
      return TRUE;
    default:
      return gst_video_event_parse_still_frame (event, NULL);
  }
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufTemporal *self = GST_CUF_TEMPORAL (base);
  const gboolean is_caps = GST_EVENT_TYPE (event) == GST_EVENT_CAPS;

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    return flush (base, event);
  if (!GST_EVENT_IS_SERIALIZED (event))
    return PARENT->sink_event (base, event);

  /* No chain function will return this flow, so upstream cannot report it. */
  if (is_break (base, event) && drain (self) == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, GST_FLOW_NOT_NEGOTIATED);
  if (private_of (self)->n_due > 0 && !is_caps) {
    g_queue_push_tail (&private_of (self)->waiting, event);
    return TRUE;
  }

  const gboolean sent = PARENT->sink_event (base, event);
  if (is_caps)
    find_reach (self, &(GstCufReach){ 0 });
  return sent;
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstClockTime least, most;
  gboolean is_live;

  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN)
    drain (GST_CUF_TEMPORAL (base));
  if (!PARENT->query (base, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC) {
    GST_OBJECT_LOCK (base);
    const GstClockTime own = private_of (base)->latency;
    GST_OBJECT_UNLOCK (base);

    gst_query_parse_latency (query, &is_live, &least, &most);
    gst_query_set_latency (
        query, is_live, least + own, GST_CLOCK_TIME_IS_VALID (most) ? most + own : most);
  }
  return TRUE;
}

/* A source with a fixed number of buffers must allow for those that the window holds. */
static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint size, least, most;
  GstCufReach reach;

  if (!PARENT->propose_allocation (base, decide_query, query))
    return FALSE;
  if (find_reach (GST_CUF_TEMPORAL (base), &reach)) {
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &least, &most);
    gst_query_set_nth_allocation_pool (
        query, 0, pool, size, least + reach.before + reach.after, most);
  }
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCufTemporalPrivate *priv = private_of (base);
  g_autoptr (GList) events = forget (priv);

  for (GList *link = events; link; link = link->next)
    gst_clear_event ((GstEvent **) &link->data);
  GST_OBJECT_LOCK (base);
  priv->latency = 0;
  GST_OBJECT_UNLOCK (base);
  return TRUE;
}

static void
gst_cuf_temporal_class_init (GstCufTemporalClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  GST_CUF_FILTER_CLASS (klass)->plan_frame = plan_frame;
  transform_class->sink_event = sink_event;
  transform_class->query = query;
  transform_class->propose_allocation = propose_allocation;
  transform_class->stop = stop;
  gst_type_mark_as_plugin_api (GST_TYPE_CUF_TEMPORAL, 0);
}

static void
gst_cuf_temporal_init (GstCufTemporal *self)
{
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (self);

  private_of (self)->parent_chain = GST_PAD_CHAINFUNC (sinkpad);
  gst_pad_set_chain_function (sinkpad, chain);
}
