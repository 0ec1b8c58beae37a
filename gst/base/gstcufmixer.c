/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufmixer.h"

#include "gst/base/gstcufmixerpads.h"
#include "gst/base/gstcufstill.h"
#include "gst/core/gstcufaggregator.h"
#include "gst/core/gstcufallocation.h"
#include "gst/core/gstcufmeta.h"
#include "gst/core/gstcufrun.h"

enum {
  FIRST,
  SECOND,
  N_INPUTS
};

/* They are always there, so that neither input starts without the other when a decoder links late.
 */
static const gchar *const pad_names[N_INPUTS] = { "sink_0", "sink_1" };

/* A pad shows one frame, has the next in line, and queues a third. */
enum {
  HELD_BUFFERS = 3
};

typedef struct {
  GstVideoInfo info; /* the pad's, from which the port was made */
  GstCufPort port;
} Input;

typedef struct {
  GstCufBackend backend;
  GstCufSettings settings;
  GstVideoAggregatorPad *pads[N_INPUTS];
  GstCufStill still; /* of the second */

  /* For the streaming thread only. */
  Input inputs[N_INPUTS];
  GstCufPort out;
  CufPicture planned;
  GstCufNotices posted;
  gboolean is_gap;    /* the first input has sent one for the output's time */
  guint quiet_frames; /* since the second input last had none */
} GstCufMixerPrivate;

static void child_proxy_init (GstChildProxyInterface *interface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstCufMixer, gst_cuf_mixer, GST_TYPE_VIDEO_AGGREGATOR,
    G_ADD_PRIVATE (GstCufMixer) G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, child_proxy_init))

#define PARENT GST_AGGREGATOR_CLASS (gst_cuf_mixer_parent_class)

static GstCufMixerPrivate *
private_of (gpointer mixer)
{
  return gst_cuf_mixer_get_instance_private (mixer);
}

static GstClockTime
output_position (GstAggregator *aggregator)
{
  const GstSegment *segment = &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment;

  return GST_CLOCK_TIME_IS_VALID (segment->position) ? segment->position : segment->start;
}

/* NULL if there is no frame for the output's time. */
static GstBuffer *
current_buffer (GstVideoAggregatorPad *pad)
{
  GstBuffer *buffer = gst_video_aggregator_pad_get_current_buffer (pad);

  return buffer && !gst_cuf_is_empty_gap (buffer) ? buffer : NULL;
}

static gboolean
take_frame (GstCufMixerPrivate *priv, guint index, GstCufFrame *frame, CufError *error)
{
  GstVideoAggregatorPad *pad = priv->pads[index];
  Input *input = &priv->inputs[index];
  const CufPicture *out = &priv->out.picture;

  if (!input->port.picture.format || !gst_video_info_is_equal (&input->info, &pad->info)) {
    g_autoptr (GstCaps) caps =
        pad->info.finfo && pad->info.width ? gst_video_info_to_caps (&pad->info) : NULL;

    input->info = pad->info;
    if (!caps || !gst_cuf_port_set_caps (&input->port, caps))
      return cuf_bad_frame (error, "%s has a frame without caps", GST_PAD_NAME (pad));
  }
  if (!gst_cuf_frame_init (frame, &input->port, current_buffer (pad), error))
    return FALSE;
  if (frame->whole.format == out->format && frame->crop.width == out->width &&
      frame->crop.height == out->height)
    return TRUE;
  return cuf_bad_frame (error, "%s has %s %dx%d, but %s %s %dx%d", GST_PAD_NAME (pad),
      frame->whole.format->name, frame->crop.width, frame->crop.height,
      index == SECOND ? "must match the first input's" : "the output is", out->format->name,
      out->width, out->height);
}

static gboolean
accept_any (gpointer data, gconstpointer values, GstCufComplaint *complaint)
{
  return TRUE;
}

static gboolean
ensure_plan (GstCufMixer *self, CufError *error)
{
  GstCufMixerPrivate *priv = private_of (self);
  const GstSegment *segment = &GST_AGGREGATOR_PAD (GST_AGGREGATOR_SRC_PAD (self))->segment;
  const gboolean new_picture =
      !priv->planned.format || !cuf_picture_equal (&priv->planned, &priv->out.picture);
  g_autoptr (GstCufValues) replaced = NULL;
  GstCufNotices notices = { 0 };

  gst_cuf_sync_values (self, segment, output_position (GST_AGGREGATOR (self)));

  const GstCufUpdate update =
      gst_cuf_settings_update (&priv->settings, new_picture, accept_any, NULL, &replaced, error);
  if (update == GST_CUF_SETTINGS_SAME)
    return TRUE;
  priv->planned.format = NULL;
  if (update == GST_CUF_SETTINGS_BAD ||
      !GST_CUF_MIXER_GET_CLASS (self)->plan (
          priv->settings.active->data, &priv->out.picture, priv->backend.op, &notices, error))
    return FALSE;
  priv->planned = priv->out.picture;
  gst_cuf_notices_post (self, &priv->posted, &notices);
  return TRUE;
}

static void
inherit_from_first (GstCufMixerPrivate *priv, const GstCufFrame *first, GstBuffer *output)
{
  const GstCufGeometry geometry = { { .matrix = cuf_matrix_identity () }, first->crop,
    { 0, 0, first->crop.width, first->crop.height } };

  gst_buffer_copy_into (output, first->buffer, GST_BUFFER_COPY_FLAGS, 0, -1);
  GST_BUFFER_OFFSET (output) = GST_BUFFER_OFFSET (first->buffer);
  GST_BUFFER_OFFSET_END (output) = GST_BUFFER_OFFSET_END (first->buffer);
  GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_GAP);
  gst_cuf_copy_metas (first->buffer, output,
      &(GstCufMetaChange){
          &geometry, &first->port->info, &priv->out.info, .changes_colors = TRUE });
}

static GstFlowReturn
mix (GstCufMixer *self, const GstCufFrame *in, guint n_in, GstBuffer **output)
{
  GstCufMixerPrivate *priv = private_of (self);
  g_autoptr (GstBufferPool) pool = gst_aggregator_get_buffer_pool (GST_AGGREGATOR (self));
  g_autoptr (GstBuffer) buffer = NULL;
  const GstFlowReturn flow = gst_cuf_acquire_output (&priv->backend, pool, &priv->out, &buffer);
  CufError error = { 0 };
  GstCufFrame out;

  if (flow != GST_FLOW_OK)
    return flow;
  inherit_from_first (priv, in, buffer);
  if (!ensure_plan (self, &error) || !gst_cuf_frame_init (&out, &priv->out, buffer, &error) ||
      !gst_cuf_run (&priv->backend, in, n_in, &out, &error))
    return gst_cuf_backend_give_up_frame (&priv->backend, &error);

  if (n_in < N_INPUTS)
    cuf_error_set (&error, CUF_ERROR_BAD_FRAME,
        "the second input has no frame, so the first passes unchanged; a still picture needs "
        "sink_1::repeat-after-eos=true");
  gst_cuf_warn_once (self, &priv->quiet_frames, &error);
  gst_cuf_settings_note_frame (&priv->settings);
  gst_cuf_backend_note_good_frame (&priv->backend);
  *output = g_steal_pointer (&buffer);
  return GST_FLOW_OK;
}

/* All the work is done here, since only this function can give no frame. */
static GstFlowReturn
create_output_buffer (GstVideoAggregator *aggregator, GstBuffer **output)
{
  GstCufMixerPrivate *priv = private_of (aggregator);
  GstVideoAggregatorPad *first = priv->pads[FIRST];
  const guint n_in = current_buffer (priv->pads[SECOND]) ? 2 : 1;
  GstCufFrame in[N_INPUTS];
  CufError error = { 0 };

  *output = NULL;
  priv->is_gap = gst_video_aggregator_pad_has_current_buffer (first) && !current_buffer (first);
  if (!current_buffer (first))
    return gst_aggregator_pad_is_eos (GST_AGGREGATOR_PAD (first)) ? GST_FLOW_EOS : GST_FLOW_OK;
  for (guint i = 0; i < n_in; i++) {
    if (!take_frame (priv, i, &in[i], &error))
      return gst_cuf_backend_give_up_frame (&priv->backend, &error);
  }
  return mix (GST_CUF_MIXER (aggregator), in, n_in, output);
}

static GstFlowReturn
aggregate_frames (GstVideoAggregator *aggregator, GstBuffer *output)
{
  return GST_FLOW_OK;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCufMixerPrivate *priv = private_of (aggregator);
  GstVideoAggregatorPad *first = priv->pads[FIRST];
  const GstClockTime start = output_position (aggregator);

  /* Without caps the parent asks for data for ever, even if the first input has ended. */
  if (first->info.width == 0 && gst_aggregator_pad_is_eos (GST_AGGREGATOR_PAD (first)))
    return GST_FLOW_EOS;

  priv->is_gap = FALSE;
  GstFlowReturn flow = PARENT->aggregate (aggregator, timeout);
  /* The parent would keep the first frame with new caps until the next one comes. */
  if (flow == GST_AGGREGATOR_FLOW_NEED_DATA && gst_pad_needs_reconfigure (aggregator->srcpad) &&
      gst_aggregator_negotiate (aggregator))
    flow = PARENT->aggregate (aggregator, timeout);

  const GstClockTime end = output_position (aggregator);
  if (priv->is_gap && end > start)
    gst_cuf_aggregator_push_event (aggregator, &GST_AGGREGATOR_PAD (aggregator->srcpad)->segment,
        gst_event_new_gap (start, end - start));
  return flow;
}

/* If downstream refuses a change, the caps stay, and frames are dropped until they fit again. */
static GstFlowReturn
update_src_caps (GstAggregator *aggregator, GstCaps *downstream, GstCaps **caps)
{
  GstCufMixerPrivate *priv = private_of (aggregator);
  const GstVideoInfo *first = &priv->pads[FIRST]->info;
  CufError error = { 0 };

  if (first->width == 0)
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  *caps = gst_cuf_mixer_choose_caps (
      &priv->backend, GST_CUF_MIXER_GET_CLASS (aggregator)->formats, first, downstream);
  if (!*caps)
    *caps = gst_pad_get_current_caps (aggregator->srcpad);
  if (*caps)
    return GST_FLOW_OK;
  cuf_error_set (&error, CUF_ERROR_BAD_FRAME,
      "downstream does not take the first input's %s %dx%d; put cudaresize in between",
      GST_VIDEO_INFO_NAME (first), first->width, first->height);
  gst_cuf_backend_fail (&priv->backend, &error);
  return GST_FLOW_NOT_NEGOTIATED;
}

/* A second input that is free to choose can then follow a change of the first. */
static gboolean
negotiated_src_caps (GstAggregator *aggregator, GstCaps *caps)
{
  GstCufMixerPrivate *priv = private_of (aggregator);
  const CufPicture before = priv->out.picture;

  if (!gst_cuf_port_set_caps (&priv->out, caps))
    return FALSE;
  if (before.format && !cuf_picture_equal (&before, &priv->out.picture))
    gst_pad_push_event (GST_PAD (priv->pads[SECOND]), gst_event_new_reconfigure ());
  return PARENT->negotiated_src_caps (aggregator, caps);
}

static gboolean
decide_allocation (GstAggregator *aggregator, GstQuery *query)
{
  GstCufMixerPrivate *priv = private_of (aggregator);

  return gst_cuf_decide_pool (&priv->backend, query, priv->out.info.size);
}

/* Our pool does not depend on downstream, so the query need not wait for the other input. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return PARENT->sink_query_pre_queue (aggregator, pad, query);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return gst_cuf_propose_pool (&private_of (aggregator)->backend, query, HELD_BUFFERS);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  const GstCufFormats *formats = GST_CUF_MIXER_GET_CLASS (aggregator)->formats;
  GstCufBackend *backend = &private_of (aggregator)->backend;
  GstVideoAggregatorPad **pads = private_of (aggregator)->pads;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_cuf_mixer_answer_caps (
        backend, formats, GST_PAD (pads[&pads[FIRST]->parent == pad ? SECOND : FIRST]), query);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    gst_cuf_mixer_answer_accept_caps (backend, formats, query);
  else if (!gst_cuf_backend_answer_query (backend, GST_PAD_SINK, query))
    return PARENT->sink_query (aggregator, pad, query);
  return TRUE;
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION || GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return gst_pad_peer_query (GST_PAD (private_of (aggregator)->pads[FIRST]), query);
  return gst_cuf_backend_answer_query (&private_of (aggregator)->backend, GST_PAD_SRC, query) ||
      PARENT->src_query (aggregator, query);
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  return gst_cuf_still_handle_event (
      &private_of (aggregator)->still, PARENT->src_event, aggregator, event);
}

static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  return PARENT->sink_event_pre_queue (aggregator, pad, gst_cuf_mixer_put_segment_in_time (event));
}

/* The parent refuses caps whose interlacing is not the output's, and goes on with the old ones.
 * Samples are combined one by one, whatever their field, so it is shown an output that agrees. */
static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstVideoInfo *output = &GST_VIDEO_AGGREGATOR (aggregator)->info, agreeing;
  GstCaps *caps = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    gst_event_parse_caps (event, &caps);
  if (!caps || !gst_video_info_from_caps (&agreeing, caps))
    return PARENT->sink_event (aggregator, pad, event);

  const GstVideoFormatInfo *format = output->finfo;
  const GstVideoInterlaceMode mode = output->interlace_mode;
  output->finfo = agreeing.finfo;
  output->interlace_mode = agreeing.interlace_mode;

  const gboolean taken = PARENT->sink_event (aggregator, pad, event);
  output->finfo = format;
  output->interlace_mode = mode;
  return taken;
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  g_atomic_int_set (&private_of (aggregator)->backend.failed, FALSE);
  return PARENT->flush (aggregator);
}

static gboolean
stop (GstAggregator *aggregator)
{
  GstCufMixerPrivate *priv = private_of (aggregator);

  gst_cuf_still_forget (&priv->still);
  for (guint i = 0; i < N_INPUTS; i++)
    gst_cuf_port_clear (&priv->inputs[i].port);
  gst_cuf_port_clear (&priv->out);
  gst_cuf_settings_stop (&priv->settings);
  priv->planned.format = NULL;
  priv->posted.count = priv->quiet_frames = 0;
  return PARENT->stop (aggregator);
}

static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  return index < N_INPUTS ? gst_object_ref (G_OBJECT (private_of (proxy)->pads[index])) : NULL;
}

static guint
get_children_count (GstChildProxy *proxy)
{
  return N_INPUTS;
}

static void
child_proxy_init (GstChildProxyInterface *interface)
{
  interface->get_child_by_index = get_child_by_index;
  interface->get_children_count = get_children_count;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  return gst_cuf_backend_change_state (&private_of (element)->backend,
      GST_CUF_MIXER_GET_CLASS (element)->op_class, gst_cuf_mixer_parent_class, transition);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (!gst_cuf_settings_set_property (&private_of (object)->settings, id, value))
    gst_cuf_backend_set_property (&private_of (object)->backend, id, value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (!gst_cuf_settings_get_property (&private_of (object)->settings, id, value))
    gst_cuf_backend_get_property (&private_of (object)->backend, id, value);
}

static void
constructed (GObject *object)
{
  gst_cuf_settings_init (
      &private_of (object)->settings, object, &GST_CUF_MIXER_GET_CLASS (object)->schema);
  for (guint i = 0; i < N_INPUTS; i++) {
    GstPad *pad = gst_pad_new_from_template (
        gst_element_get_pad_template (GST_ELEMENT (object), pad_names[i]), pad_names[i]);

    private_of (object)->pads[i] = GST_VIDEO_AGGREGATOR_PAD (pad);
    gst_element_add_pad (GST_ELEMENT (object), pad);
  }
  gst_cuf_still_init (&private_of (object)->still, GST_PAD (private_of (object)->pads[SECOND]));
  G_OBJECT_CLASS (PARENT)->constructed (object);
  gst_cuf_name_element (GST_ELEMENT (object));
}

static void
finalize (GObject *object)
{
  gst_cuf_settings_clear (&private_of (object)->settings);
  G_OBJECT_CLASS (PARENT)->finalize (object);
}

static void
gst_cuf_mixer_class_init (GstCufMixerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  gst_cuf_backend_install_properties (object_class);

  element_class->change_state = change_state;

  aggregator_class->stop = stop;
  aggregator_class->flush = flush;
  aggregator_class->clip = gst_cuf_mixer_give_time;
  aggregator_class->sink_event_pre_queue = sink_event_pre_queue;
  aggregator_class->sink_event = sink_event;
  aggregator_class->sink_query_pre_queue = sink_query_pre_queue;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_event = src_event;
  aggregator_class->src_query = src_query;
  aggregator_class->update_src_caps = update_src_caps;
  aggregator_class->negotiated_src_caps = negotiated_src_caps;
  aggregator_class->decide_allocation = decide_allocation;
  aggregator_class->aggregate = aggregate;
  klass->parent_class.create_output_buffer = create_output_buffer;
  klass->parent_class.aggregate_frames = aggregate_frames;

  gst_type_mark_as_plugin_api (GST_TYPE_CUF_MIXER, 0);
}

static void
gst_cuf_mixer_init (GstCufMixer *self)
{
  gst_cuf_backend_init (&private_of (self)->backend, GST_ELEMENT (self));
}

void
gst_cuf_mixer_class_set_formats (GstCufMixerClass *klass, const GstCufFormats *formats)
{
  klass->formats = formats;
  for (guint i = 0; i < N_INPUTS; i++)
    gst_cuf_formats_add_template (formats, GST_ELEMENT_CLASS (klass), pad_names[i], GST_PAD_SINK,
        GST_TYPE_VIDEO_AGGREGATOR_PAD);
  gst_cuf_formats_add_template (
      formats, GST_ELEMENT_CLASS (klass), "src", GST_PAD_SRC, GST_TYPE_AGGREGATOR_PAD);
}

GstCufField *
gst_cuf_mixer_class_add (GstCufMixerClass *klass, GstCufFields id, GParamSpec *pspec)
{
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  return gst_cuf_schema_add (&klass->schema, G_OBJECT_CLASS (klass), id, pspec);
}
