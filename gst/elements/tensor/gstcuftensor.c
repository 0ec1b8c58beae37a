/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor: batches of frames or regions, as the input of a neural network. */
#include "gst/elements/gstcufelements.h"
#include "gst/elements/tensor/gstcufbatch.h"
#include "gst/elements/tensor/gstcufselection.h"
#include "gst/frames/gstcufallocation.h"
#include "gst/tensor/gstcufexport.h"
#include "gst/tensor/gstcufstreams.h"

enum {
  PROP_DROPPED = GST_CUF_BACKEND_N_PROPERTIES + 1,
  HELD_BUFFERS = 3 /* A pad queues two frames, and a tensor holds one. */
};

#define PARENT GST_CUF_AGGREGATOR_PARENT

typedef struct {
  GstAggregatorClass parent_class;
  const GstCufFormats *formats;
  GstCufCoreClass core;
} GstCufTensorClass;

#define GST_CUF_TENSOR(object) ((GstCufTensor *) (object))
#define GST_CUF_TENSOR_GET_CLASS(object) ((GstCufTensorClass *) G_OBJECT_GET_CLASS (object))

typedef struct {
  GstAggregator parent;
  GstCufCore core;
  GstCufInputState inputs;

  /* For the aggregator's thread. */
  GstCufBatch batch;
  GstCufOutputState output_state;
  gboolean has_splitter, has_awaited_pads;
  GstClockTime batch_time; /* the running time of the last batch that had one */
  GstClockTime pts;        /* of the current batch */
} GstCufTensor;

GType gst_cuf_tensor_get_type (void);
G_DEFINE_TYPE (GstCufTensor, gst_cuf_tensor, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (cudatensor, "cudatensor", GST_RANK_NONE, gst_cuf_tensor_get_type ());

static GstCaps *
caps_of (const GstCufTensorSettings *settings)
{
  const CufTensorParams params = gst_cuf_tensor_settings_params (settings);
  const CufTensorShape shape = cuf_tensor_shape (&params, settings->batch_size);

  return gst_cuf_tensor_caps_new (&shape);
}

static gboolean
check_downstream (GstCufTensor *self, GstCaps *caps, CufError *error)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->parent.srcpad);

  if ((current && gst_caps_is_equal (current, caps)) ||
      gst_pad_peer_query_accept_caps (self->parent.srcpad, caps))
    return TRUE;

  g_autofree gchar *text = gst_caps_to_string (caps);
  return cuf_invalid (error, "downstream does not take %s", text);
}

static gboolean
validate (gpointer data, gconstpointer values, GstCufComplaint *complaint)
{
  if (!gst_cuf_tensor_settings_check (values, complaint))
    return FALSE;

  g_autoptr (GstCaps) caps = caps_of (values);
  return check_downstream (data, caps, &complaint->error);
}

static gboolean
plan (GstElement *element, gconstpointer settings, GstCufNotices *notices, CufError *error)
{
  gst_cuf_tensor_settings_find_notices (settings, notices);
  return gst_cuf_batch_plan (&GST_CUF_TENSOR (element)->batch, settings, error);
}

static GstFlowReturn
configure (GstCufTensor *self)
{
  const GstCufTensorSettings *before = self->batch.settings;
  CufError error = { 0 };

  if (!gst_cuf_core_replan (&self->core, FALSE, &error))
    return GST_PAD_IS_FLUSHING (self->parent.srcpad) ? GST_FLOW_FLUSHING
                                                     : gst_cuf_core_fail (&self->core, &error);
  if (self->batch.settings != before || !gst_pad_has_current_caps (self->parent.srcpad)) {
    g_autoptr (GstCaps) caps = caps_of (self->core.settings.active->data);

    if (!self->core.settings.started && !check_downstream (self, caps, &error))
      return gst_cuf_core_fail (&self->core, &error);
    gst_aggregator_set_src_caps (&self->parent, caps);
  }
  gst_cuf_settings_note_frame (&self->core.settings);
  return GST_FLOW_OK;
}

/* The aggregator adds the latency. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  return gst_cuf_selection_earliest (GST_ELEMENT (aggregator)).wait_start;
}

/* A batch has the time of its oldest frame, unless a late one would turn the time back. Returns the
 * output's segment. */
static GstSegment
set_batch_time (GstCufTensor *self, GstClockTime running_time)
{
  GstSegment *output = &GST_AGGREGATOR_PAD (self->parent.srcpad)->segment;

  GST_OBJECT_LOCK (self);
  self->pts = GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID (running_time)) {
    self->batch_time = MAX (self->batch_time, running_time);
    self->pts = gst_segment_position_from_running_time (output, GST_FORMAT_TIME, self->batch_time);
  }
  if (GST_CLOCK_TIME_IS_VALID (self->pts))
    output->position = self->pts;
  const GstSegment segment = *output;
  GST_OBJECT_UNLOCK (self);
  return segment;
}

static GstFlowReturn
push_tensor (GstElement *element, GstBuffer *tensor)
{
  GstCufTensor *self = GST_CUF_TENSOR (element);

  GST_BUFFER_PTS (tensor) = self->pts;
  return gst_cuf_output_push (&self->output_state, &self->parent, tensor);
}

static GstFlowReturn
add_selected (GstCufTensor *self, GstCufSelected *selected)
{
  GstCufArrival *arrival = &selected->arrival;
  CufError fault = { 0 };

  if (!arrival->sample)
    return GST_FLOW_OK;

  const GstCufFrame *frame = gst_cuf_tensor_pad_open (selected->pad, arrival);
  g_autoptr (GstSample) sample = g_steal_pointer (&arrival->sample);
  const gboolean good = gst_cuf_batch_cut (&self->batch, frame, arrival->direction, &fault);
  gst_cuf_tensor_pad_note_frame (selected->pad, &fault);
  if (!good)
    return GST_FLOW_OK;

  const gboolean is_skipped =
      gst_cuf_tensor_pad_skips (selected->pad, frame, self->batch.settings->interval);
  frame = gst_cuf_tensor_pad_deinterlace (selected->pad, frame, &fault);
  if (!frame)
    return gst_cuf_core_fail (&self->core, &fault);
  return gst_cuf_batch_add (&self->batch, frame,
      (GstCufListedFrame){ gst_cuf_stream_of_pad (GST_PAD (selected->pad)), arrival->frame_time,
          sample, .is_skipped = is_skipped });
}

/* Takes the list of a stream's events, which only a splitter has a use for. */
static void
push_events (GstCufTensor *self, GList *events)
{
  GstAggregator *aggregator = &self->parent;

  for (GList *link = events; link && self->has_splitter; link = link->next) {
    if (gst_pad_has_current_caps (aggregator->srcpad))
      gst_cuf_aggregator_push_event (aggregator, &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment,
          gst_event_ref (link->data));
  }
  g_list_free_full (events, (GDestroyNotify) gst_event_unref);
}

static GstFlowReturn
push_batch (GstCufTensor *self, GArray *selection, const GstSegment *segment)
{
  GstFlowReturn flow = configure (self);

  for (guint i = 0; flow == GST_FLOW_OK && i < selection->len; i++)
    push_events (
        self, g_steal_pointer (&g_array_index (selection, GstCufSelected, i).arrival.events));
  for (guint i = 0; flow == GST_FLOW_OK && i < selection->len; i++)
    flow = add_selected (self, &g_array_index (selection, GstCufSelected, i));
  if (flow != GST_FLOW_OK)
    return flow;
  if (gst_cuf_batch_has_frames (&self->batch))
    return gst_cuf_batch_finish (&self->batch);
  if (GST_CLOCK_TIME_IS_VALID (self->pts))
    gst_cuf_aggregator_push_event (
        &self->parent, segment, gst_event_new_gap (self->pts, GST_CLOCK_TIME_NONE));
  return GST_FLOW_OK;
}

static void
note_batch_start (GstCufTensor *self, GstClockTime latency, GstClockTime now)
{
  GST_CUF_LOCK_SCOPE (&self->inputs.lock);

  self->inputs.pace.latency = latency;
  self->inputs.pace.has_splitter = self->has_splitter;
  self->inputs.pace.batch_start = now;
}

static void
note_batch_end (GstCufTensor *self)
{
  const GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (self));
  GstCufPace *pace = &self->inputs.pace;
  GST_CUF_LOCK_SCOPE (&self->inputs.lock);

  if (GST_CLOCK_TIME_IS_VALID (now))
    pace->mean_batch = gst_cuf_pace_average (pace->mean_batch, now - MIN (now, pace->batch_start));
  pace->batch_start = GST_CLOCK_TIME_NONE;
}

static gboolean
has_ended (GstElement *element, GstPad *pad, gpointer unused)
{
  return gst_aggregator_pad_is_eos (GST_AGGREGATOR_PAD (pad));
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCufTensor *self = GST_CUF_TENSOR (aggregator);
  const GstClockTime latency = gst_aggregator_get_latency (aggregator),
                     now = gst_element_get_current_running_time (GST_ELEMENT (self));
  const gboolean is_live = GST_CLOCK_TIME_IS_VALID (latency);

  if (!self->has_awaited_pads) {
    self->has_awaited_pads = TRUE;
    if (!is_live) {
      gst_cuf_selection_await_pads (&self->parent);
      return GST_AGGREGATOR_FLOW_NEED_DATA;
    }
  }

  const GstCufArrival earliest = gst_cuf_selection_earliest (GST_ELEMENT (self));
  const GstSegment segment = set_batch_time (self, earliest.running_time);
  gst_aggregator_selected_samples (
      aggregator, self->pts, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, NULL);

  /* A camera's frame never waits for those of a camera that lags. */
  const GstClockTime horizon =
      MAX (earliest.end_time, is_live && GST_CLOCK_TIME_IS_VALID (now) ? now + 1 : 0);
  g_autoptr (GArray) selection =
      gst_cuf_selection_take (GST_ELEMENT (self), horizon, self->has_splitter);
  if (selection->len == 0)
    return gst_element_foreach_sink_pad (GST_ELEMENT (self), has_ended, NULL)
        ? GST_FLOW_EOS
        : GST_AGGREGATOR_FLOW_NEED_DATA;

  gst_cuf_sync_values (self, &segment, self->pts);
  note_batch_start (self, latency, now);
  self->batch.is_live = is_live;
  self->batch.has_backlog = is_live && GST_CLOCK_TIME_IS_VALID (now) &&
      gst_cuf_selection_earliest (GST_ELEMENT (self)).wait_start <= now;
  const GstFlowReturn flow = push_batch (self, selection, &segment);
  note_batch_end (self);
  return flow;
}

static GstSample *
peek_next_sample (GstAggregator *aggregator, GstAggregatorPad *pad)
{
  GstCufArrival arrival = { 0 };

  gst_cuf_tensor_pad_peek (GST_CUF_TENSOR_PAD (pad), &arrival);
  return arrival.sample;
}

/* The settings alone give the output's caps, and it needs no pool. */
static gboolean
negotiate (GstAggregator *aggregator)
{
  g_autoptr (GArray) branches = gst_cuf_stream_query_branches (aggregator->srcpad);

  GST_CUF_TENSOR (aggregator)->has_splitter = branches != NULL;
  return TRUE;
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  GstCufTensor *self = GST_CUF_TENSOR (aggregator);

  gst_cuf_core_flush (&self->core);
  self->batch_time = 0;
  return GST_FLOW_OK;
}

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

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    push_events (GST_CUF_TENSOR (aggregator),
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
  return gst_cuf_stream_answer_sink_query (&GST_CUF_TENSOR (aggregator)->core,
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
    return gst_cuf_propose_pool (&GST_CUF_TENSOR (aggregator)->core, query, HELD_BUFFERS);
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
      gst_cuf_backend_answer_query (&GST_CUF_TENSOR (element)->core.backend, GST_PAD_SRC, query) ||
      PARENT->src_query (aggregator, query);
}

static gboolean
stop_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_cuf_tensor_pad_stop (GST_CUF_TENSOR_PAD (pad));
  return TRUE;
}

static void
stop (GstElement *element)
{
  GstCufTensor *self = GST_CUF_TENSOR (element);

  gst_element_foreach_sink_pad (GST_ELEMENT (self), stop_pad, NULL);
  gst_cuf_batch_stop (&self->batch);
  self->output_state = (GstCufOutputState){ 0 };
  self->has_awaited_pads = FALSE;
  self->batch_time = 0;

  GST_CUF_LOCK_SCOPE (&self->inputs.lock);
  self->inputs.pace = GST_CUF_PACE_INIT;
  self->inputs.has_camera = FALSE;
}

/* A tensor beyond the limits is refused before any camera has started. */
static gboolean
start (GstElement *element, CufError *error)
{
  return gst_cuf_core_replan (&GST_CUF_TENSOR (element)->core, FALSE, error);
}

static GstAggregatorPad *
create_new_pad (
    GstAggregator *aggregator, GstPadTemplate *templ, const gchar *name, const GstCaps *caps)
{
  g_autoptr (GstPad) taken =
      name ? gst_element_get_static_pad (GST_ELEMENT (aggregator), name) : NULL;
  GstAggregatorPad *pad =
      taken ? NULL : GST_CUF_AGGREGATOR_PARENT->create_new_pad (aggregator, templ, name, caps);

  if (pad)
    gst_cuf_tensor_pad_attach (GST_CUF_TENSOR_PAD (pad), &GST_CUF_TENSOR (aggregator)->inputs);
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  gst_cuf_tensor_pad_detach (GST_CUF_TENSOR_PAD (pad));
  GST_ELEMENT_CLASS (gst_cuf_tensor_parent_class)->release_pad (element, pad);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufTensor *self = GST_CUF_TENSOR (object);

  if (id == PROP_DROPPED) {
    GST_CUF_LOCK_SCOPE (&self->inputs.lock);

    g_value_set_uint64 (value, self->inputs.dropped);
  } else {
    gst_cuf_core_get_property (object, id, value, pspec);
  }
}

static void
clear (GstElement *element)
{
  gst_cuf_batch_clear (&GST_CUF_TENSOR (element)->batch);
  g_mutex_clear (&GST_CUF_TENSOR (element)->inputs.lock);
}

static void
gst_cuf_tensor_class_init (GstCufTensorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);
  g_autoptr (GstCaps) tensors = gst_caps_from_string (GST_CUF_TENSOR_CAPS);

  gst_cuf_core_class_init (&klass->core, klass, G_STRUCT_OFFSET (GstCufTensor, core));
  klass->core.op_class = &cuf_tensor_class;
  klass->core.validate = validate;
  klass->core.plan = plan;
  klass->core.start = start;
  klass->core.stop = stop;
  klass->core.clear = clear;
  object_class->get_property = get_property;
  gst_cuf_backend_install_properties (object_class);
  gst_cuf_tensor_settings_install (&klass->core.schema, object_class);
  g_object_class_install_property (object_class, PROP_DROPPED, gst_cuf_dropped_param ());
  gst_cuf_export_install_signal (element_class);

  gst_element_class_set_static_metadata (element_class, "CUDA tensor",
      "Filter/Converter/Video/Tensor/Hardware",
      "Crops, scales, converts and normalises video into batches for a neural network",
      GST_CUF_AUTHOR);
  element_class->release_pad = release_pad;
  klass->formats = GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype ("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST,
          klass->formats->with_cuda_memory, gst_cuf_tensor_pad_get_type ()));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype (
          "src", GST_PAD_SRC, GST_PAD_ALWAYS, tensors, GST_TYPE_AGGREGATOR_PAD));
  gst_type_mark_as_plugin_api (gst_cuf_tensor_pad_get_type (), 0);

  aggregator_class->flush = flush;
  aggregator_class->negotiate = negotiate;
  aggregator_class->aggregate = aggregate;
  aggregator_class->get_next_time = get_next_time;
  aggregator_class->peek_next_sample = peek_next_sample;
  aggregator_class->create_new_pad = create_new_pad;
  aggregator_class->sink_event_pre_queue = sink_event_pre_queue;
  aggregator_class->sink_event = sink_event;
  aggregator_class->src_event = src_event;
  aggregator_class->sink_query_pre_queue = sink_query_pre_queue;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_query = src_query;
}

static void
gst_cuf_tensor_init (GstCufTensor *self)
{
  gst_cuf_batch_init (&self->batch, &self->core, push_tensor);
  self->inputs = (GstCufInputState){ &self->core.backend, .pace = GST_CUF_PACE_INIT };
  g_mutex_init (&self->inputs.lock);
}
