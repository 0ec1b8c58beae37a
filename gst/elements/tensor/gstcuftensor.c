/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor: batches of frames or regions, as the input of a neural network. */
#include "gst/elements/tensor/gstcuftensor.h"

#include "gst/elements/gstcufelements.h"
#include "gst/elements/tensor/gstcufselection.h"
#include "gst/tensor/gstcufexport.h"
#include "gst/tensor/gstcufstreams.h"

enum {
  PROP_DROPPED = GST_CUF_BACKEND_N_PROPERTIES + 1
};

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
update_settings (GstCufTensor *self, CufError *error)
{
  g_autoptr (GstCufValues) replaced = NULL;
  const GstCufUpdate update = gst_cuf_settings_update (
      &self->settings, !self->batch.settings, validate, self, &replaced, error);
  GstCufNotices found = { 0 };

  if (update != GST_CUF_SETTINGS_NEW)
    return update == GST_CUF_SETTINGS_SAME;
  gst_cuf_tensor_settings_find_notices (self->settings.active->data, &found);
  gst_cuf_notices_post (self, &self->notices, &found);
  return gst_cuf_batch_plan (&self->batch, self->settings.active->data, error);
}

static GstFlowReturn
configure (GstCufTensor *self)
{
  const GstCufTensorSettings *before = self->batch.settings;
  CufError error = { 0 };

  if (!update_settings (self, &error))
    return GST_PAD_IS_FLUSHING (self->parent.srcpad)
        ? GST_FLOW_FLUSHING
        : gst_cuf_backend_fail (&self->backend, &error);
  if (self->batch.settings != before || !gst_pad_has_current_caps (self->parent.srcpad)) {
    g_autoptr (GstCaps) caps = caps_of (self->settings.active->data);

    if (!self->settings.started && !check_downstream (self, caps, &error))
      return gst_cuf_backend_fail (&self->backend, &error);
    gst_aggregator_set_src_caps (&self->parent, caps);
  }
  gst_cuf_settings_note_frame (&self->settings);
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
  g_autoptr (GstSample) sample = g_steal_pointer (&selected->arrival.sample);
  CufError fault = { 0 };
  GstCufFrame frame;

  if (!sample)
    return GST_FLOW_OK;

  const gboolean good = gst_cuf_tensor_pad_open (selected->pad, sample, &frame, &fault) &&
      gst_cuf_batch_cut (&self->batch, &frame, selected->arrival.direction, &fault);
  gst_cuf_tensor_pad_note_frame (selected->pad, &fault);
  if (!good)
    return GST_FLOW_OK;
  return gst_cuf_batch_add (&self->batch, &frame,
      (GstCufListedFrame){
          gst_cuf_stream_of_pad (GST_PAD (selected->pad)), selected->arrival.frame_time, sample });
}

static GstFlowReturn
push_batch (GstCufTensor *self, GArray *selection, const GstSegment *segment)
{
  GstFlowReturn flow = configure (self);

  for (guint i = 0; flow == GST_FLOW_OK && i < selection->len; i++)
    gst_cuf_tensor_push_events (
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
  self->batch.contents.is_live = is_live;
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

  g_atomic_int_set (&self->backend.failed, FALSE);
  self->batch_time = 0;
  return GST_FLOW_OK;
}

static gboolean
stop_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_cuf_tensor_pad_stop (GST_CUF_TENSOR_PAD (pad));
  return TRUE;
}

static gboolean
stop (GstAggregator *aggregator)
{
  GstCufTensor *self = GST_CUF_TENSOR (aggregator);

  gst_element_foreach_sink_pad (GST_ELEMENT (self), stop_pad, NULL);
  gst_cuf_batch_stop (&self->batch);
  gst_cuf_settings_stop (&self->settings);
  self->output_state = (GstCufOutputState){ 0 };
  self->notices.count = 0;
  self->has_awaited_pads = FALSE;
  self->batch_time = 0;

  GST_CUF_LOCK_SCOPE (&self->inputs.lock);
  self->inputs.pace = GST_CUF_PACE_INIT;
  self->inputs.has_camera = FALSE;
  return TRUE;
}

/* A tensor beyond the limits is refused before any camera has started. */
static gboolean
start (GstAggregator *aggregator)
{
  GstCufTensor *self = GST_CUF_TENSOR (aggregator);
  CufError error = { 0 };

  if (update_settings (self, &error))
    return TRUE;
  gst_cuf_backend_fail (&self->backend, &error);
  stop (aggregator);
  return FALSE;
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

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  return gst_cuf_backend_change_state (&GST_CUF_TENSOR (element)->backend, &cuf_tensor_class,
      gst_cuf_tensor_parent_class, transition);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (!gst_cuf_settings_set_property (&GST_CUF_TENSOR (object)->settings, id, value))
    gst_cuf_backend_set_property (&GST_CUF_TENSOR (object)->backend, id, value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufTensor *self = GST_CUF_TENSOR (object);

  if (id == PROP_DROPPED) {
    GST_CUF_LOCK_SCOPE (&self->inputs.lock);

    g_value_set_uint64 (value, self->inputs.dropped);
  } else if (!gst_cuf_settings_get_property (&self->settings, id, value)) {
    gst_cuf_backend_get_property (&self->backend, id, value);
  }
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_cuf_tensor_parent_class)->constructed (object);
  gst_cuf_name_element (GST_ELEMENT (object));
}

static void
finalize (GObject *object)
{
  GstCufTensor *self = GST_CUF_TENSOR (object);

  gst_cuf_batch_clear (&self->batch);
  gst_cuf_settings_clear (&self->settings);
  g_mutex_clear (&self->inputs.lock);
  G_OBJECT_CLASS (gst_cuf_tensor_parent_class)->finalize (object);
}

static void
gst_cuf_tensor_class_init (GstCufTensorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);
  g_autoptr (GstCaps) tensors = gst_caps_from_string (GST_CUF_TENSOR_CAPS);

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  gst_cuf_backend_install_properties (object_class);
  gst_cuf_tensor_settings_install (&klass->schema, object_class);
  g_object_class_install_property (object_class, PROP_DROPPED, gst_cuf_dropped_param ());
  gst_cuf_export_install_signal (element_class);

  gst_element_class_set_static_metadata (element_class, "CUDA tensor",
      "Filter/Converter/Video/Tensor/Hardware",
      "Crops, scales, converts and normalises video into batches for a neural network",
      GST_CUF_AUTHOR);
  element_class->change_state = change_state;
  element_class->release_pad = release_pad;
  klass->formats = GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype ("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST,
          klass->formats->with_cuda_memory, gst_cuf_tensor_pad_get_type ()));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype (
          "src", GST_PAD_SRC, GST_PAD_ALWAYS, tensors, GST_TYPE_AGGREGATOR_PAD));
  gst_type_mark_as_plugin_api (gst_cuf_tensor_pad_get_type (), 0);

  aggregator_class->start = start;
  aggregator_class->stop = stop;
  aggregator_class->flush = flush;
  aggregator_class->negotiate = negotiate;
  aggregator_class->aggregate = aggregate;
  aggregator_class->get_next_time = get_next_time;
  aggregator_class->peek_next_sample = peek_next_sample;
  aggregator_class->create_new_pad = create_new_pad;
  gst_cuf_tensor_install_pad_functions (aggregator_class);
}

static void
gst_cuf_tensor_init (GstCufTensor *self)
{
  gst_cuf_backend_init (&self->backend, GST_ELEMENT (self));
  gst_cuf_settings_init (&self->settings, self, &GST_CUF_TENSOR_GET_CLASS (self)->schema);
  gst_cuf_batch_init (&self->batch, &self->backend, push_tensor);
  self->inputs = (GstCufInputState){ &self->backend, .pace = GST_CUF_PACE_INIT };
  g_mutex_init (&self->inputs.lock);
}
