/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufmixer.h"

#include "gst/base/gstcufmixercaps.h"
#include "gst/base/gstcufmixerinput.h"
#include "gst/base/gstcufmixersecond.h"
#include "gst/base/gstcufstill.h"
#include "gst/caps/gstcufpeers.h"
#include "gst/element/gstcufaggregator.h"
#include "gst/frames/gstcufallocation.h"
#include "gst/frames/gstcufrun.h"
#include "gst/meta/gstcufmeta.h"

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
  GstCufCore core;
  GstCufMixerInput *pads[N_INPUTS];
  GstCufStill still;     /* of the second */
  gint is_second_unused; /* atomic: nothing is linked to it, and the settings stand in */

  /* For the streaming thread only. */
  GstCufPort out;
  GstEvent *tags[GST_TAG_SCOPE_GLOBAL + 1]; /* of the first input, until they can be sent */
  GstCufMixerSecond second;
  GstCufMixerVideo videos[N_INPUTS]; /* of the last plan */
  GstCufMixerPlan plan;
  guint quiet_frames; /* since the second input last had none */
} GstCufMixerPrivate;

static void child_proxy_init (GstChildProxyInterface *interface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GstCufMixer, gst_cuf_mixer, GST_TYPE_AGGREGATOR,
    G_ADD_PRIVATE (GstCufMixer) G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, child_proxy_init))

#define PARENT GST_AGGREGATOR_CLASS (gst_cuf_mixer_parent_class)

static GstCufMixerPrivate *
private_of (gpointer mixer)
{
  return gst_cuf_mixer_get_instance_private (mixer);
}

static gboolean
check_caps (const GstCufMixerInput *pad, CufError *error)
{
  return pad->port.picture.format ||
      cuf_bad_frame (error, "%s has a frame without caps", GST_PAD_NAME (pad));
}

static gboolean
check_fits (GstCufMixerPrivate *priv, guint index, const GstCufFrame *frame, CufError *error)
{
  const GstCufMixerInput *pad = priv->pads[index];
  const CufPicture *out = &priv->out.picture;

  if (frame->whole.format != out->format || frame->crop.width != out->width ||
      frame->crop.height != out->height)
    return cuf_bad_frame (error, "%s has %s %dx%d, but %s %s %dx%d", GST_PAD_NAME (pad),
        frame->whole.format->name, frame->crop.width, frame->crop.height,
        index == SECOND ? "must match the first input's" : "the output is", out->format->name,
        out->width, out->height);
  return index == FIRST || priv->plan.ignores_colors ||
      gst_cuf_port_check_same_colors (
          &pad->port, GST_PAD_NAME (pad), &priv->pads[FIRST]->port, error);
}

static gboolean
plan (GstElement *element, gconstpointer settings, GstCufNotices *notices, CufError *error)
{
  GstCufMixerPrivate *priv = private_of (element);

  priv->plan = (GstCufMixerPlan){ .notices = notices };
  return GST_CUF_MIXER_GET_CLASS (element)->plan (
      settings, priv->videos, priv->core.backend.op, &priv->plan, error);
}

/* Plans again if the settings or this input's video have changed. */
static gboolean
replan (GstCufMixerPrivate *priv, guint index, const GstCufPort *port, CufPicture picture,
    GstVideoOrientationMethod direction, CufError *error)
{
  const GstCufMixerVideo now = { picture, (gdouble) port->info.par_n / port->info.par_d,
    gst_cuf_direction_turn (direction) },
                         last = priv->videos[index];

  priv->videos[index] = now;
  return gst_cuf_core_replan (&priv->core,
      !cuf_picture_equal (&now.picture, &last.picture) || now.pixel_aspect != last.pixel_aspect ||
          memcmp (&now.picture.light, &last.picture.light, sizeof (CufLight)) != 0 ||
          memcmp (&now.turn, &last.turn, sizeof (CufTurn)) != 0,
      error);
}

static gboolean
open_first (GstCufMixerPrivate *priv, GstCufFrame *frame, CufError *error)
{
  GstCufMixerInput *pad = priv->pads[FIRST];

  return replan (priv, FIRST, &priv->out, priv->out.picture, pad->orientation.direction, error) &&
      check_caps (pad, error) && gst_cuf_frame_init (frame, &pad->port, pad->current, error) &&
      check_fits (priv, FIRST, frame, error);
}

static GstVideoOrientationMethod
direction_of (GstSample *sample)
{
  gint direction = GST_VIDEO_ORIENTATION_IDENTITY;

  gst_structure_get_int (gst_sample_get_info (sample), "direction", &direction);
  return direction;
}

/* From `sample`, or else from the pad. */
static gboolean
open_second (GstCufMixer *self, GstSample *sample, CufError *error)
{
  const GstCufMixerClass *klass = GST_CUF_MIXER_GET_CLASS (self);
  GstCufMixerPrivate *priv = private_of (self);
  GstCufMixerInput *pad = priv->pads[SECOND];
  GstCufMixerSecond *second = &priv->second;
  GstCufBackend *backend = &priv->core.backend;
  const GstCufFrame *frame = &second->frame;

  if (sample ? !gst_cuf_mixer_second_take_sample (second, backend, sample, error)
             : !check_caps (pad, error) ||
              !gst_cuf_mixer_second_take (
                  second, backend, &pad->port, pad->current, klass->takes_any_second, error))
    return FALSE;
  if (!klass->takes_any_second)
    return check_fits (priv, SECOND, frame, error);
  if (second->repeats && klass->repeat_second)
    klass->repeat_second (backend->op);
  return replan (priv, SECOND, frame->port, cuf_picture_crop (&frame->whole, frame->crop),
      sample ? direction_of (sample) : pad->orientation.direction, error);
}

/* The field of the picture that stands in for the second input, or NULL. */
static const GstCufText *
own_second (GstCufMixer *self, const GstCufValues *settings)
{
  const GstCufMixerClass *klass = GST_CUF_MIXER_GET_CLASS (self);

  return klass->own_second ? klass->own_second (settings->data) : NULL;
}

static void
inherit_from_first (GstCufMixerPrivate *priv, const GstCufFrame *first, GstBuffer *output)
{
  const GstCufGeometry geometry = { { .matrix = cuf_matrix_identity () }, first->crop,
    { 0, 0, first->crop.width, first->crop.height } };

  gst_buffer_copy_into (
      output, first->buffer, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_UNSET (output, GST_BUFFER_FLAG_GAP);
  gst_cuf_copy_metas (first->buffer, output,
      &(GstCufMetaChange){ &geometry, &first->port->info, &priv->out.info, .changes_colors = TRUE,
          .shows_more = priv->plan.shows_more });
}

static GstFlowReturn
mix (GstCufMixer *self, const GstCufFrame *in, guint n_in)
{
  GstCufMixerPrivate *priv = private_of (self);
  g_autoptr (GstBufferPool) pool = gst_aggregator_get_buffer_pool (GST_AGGREGATOR (self));
  g_autoptr (GstBuffer) buffer = NULL;
  const GstFlowReturn flow = gst_cuf_acquire_output (&priv->core, pool, &priv->out, &buffer);
  CufError error = { 0 };
  GstCufFrame out;

  if (flow != GST_FLOW_OK)
    return flow;
  inherit_from_first (priv, in, buffer);
  if (!gst_cuf_frame_init (&out, &priv->out, buffer, &error) ||
      !gst_cuf_run (&priv->core.backend, in, n_in, &out, &error))
    return gst_cuf_core_drop_frame (&priv->core, &error);
  gst_cuf_settings_note_frame (&priv->core.settings);
  gst_cuf_core_note_good_frame (&priv->core);
  return gst_aggregator_finish_buffer (GST_AGGREGATOR (self), g_steal_pointer (&buffer));
}

/* Takes the event, which may be NULL. */
static void
push_event (GstCufMixer *self, GstEvent *event)
{
  if (event)
    gst_cuf_aggregator_push_event (
        GST_AGGREGATOR (self), &GST_AGGREGATOR_PAD (GST_AGGREGATOR_SRC_PAD (self))->segment, event);
}

static void
push_gap (GstCufMixer *self, GstBuffer *frame)
{
  if (GST_BUFFER_PTS_IS_VALID (frame))
    push_event (self, gst_event_new_gap (GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame)));
}

/* For the first input's current frame. */
static GstFlowReturn
make_output (GstCufMixer *self)
{
  GstCufMixerPrivate *priv = private_of (self);
  GstCufMixerInput *first = priv->pads[FIRST];
  const gboolean has_second = gst_cuf_mixer_input_use (priv->pads[SECOND], first->start) != NULL;
  GstCufFrame in[N_INPUTS];
  CufError error = { 0 };

  if (!priv->out.picture.format)
    return gst_cuf_is_empty_gap (first->current) ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED;
  for (guint scope = 0; scope < G_N_ELEMENTS (priv->tags); scope++)
    push_event (self, g_steal_pointer (&priv->tags[scope]));
  if (gst_cuf_is_empty_gap (first->current)) {
    push_gap (self, first->current);
    return GST_FLOW_OK;
  }
  gst_cuf_sync_values (self, &first->parent.segment, GST_BUFFER_PTS (first->current));
  if (!open_first (priv, &in[FIRST], &error))
    return gst_cuf_core_drop_frame (&priv->core, &error);

  GstSample *sample =
      (GstSample *) gst_cuf_text_get (own_second (self, priv->core.settings.active));
  const guint n_in = sample || has_second ? 2 : 1;
  if (n_in < N_INPUTS)
    gst_cuf_mixer_second_drop (&priv->second);
  else if (!open_second (self, sample, &error))
    return gst_cuf_core_drop_frame (&priv->core, &error);
  in[SECOND] = priv->second.frame;

  if (n_in < N_INPUTS)
    cuf_error_set (&error, CUF_ERROR_BAD_FRAME, "the second input has no frame, so the first %s",
        priv->plan.is_masking ? "is dropped, since it would show unmasked" : "passes unchanged");
  gst_cuf_warn_once (self, &priv->quiet_frames, &error);
  if (n_in == N_INPUTS || !priv->plan.is_masking)
    return mix (self, in, n_in);
  push_gap (self, first->current);
  return GST_FLOW_OK;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCufMixerPrivate *priv = private_of (aggregator);
  GstCufMixerInput *first = priv->pads[FIRST], *second = priv->pads[SECOND];
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (&first->parent);

  if (!next && gst_aggregator_pad_is_eos (&first->parent))
    return GST_FLOW_EOS;
  /* A first input that stalls must not hold up the second's camera. */
  if (!next && timeout && gst_aggregator_pad_has_buffer (&second->parent))
    gst_cuf_mixer_input_advance (second);
  if (!next)
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  const GstClockTime time = gst_cuf_mixer_input_next_time (first),
                     duration = GST_BUFFER_DURATION_IS_VALID (next) ? GST_BUFFER_DURATION (next)
                                                                    : GST_CUF_USUAL_FRAME_DURATION;
  if (!gst_cuf_mixer_input_catch_up (
          second, time, GST_CLOCK_TIME_IS_VALID (time) ? time + duration : time) &&
      !timeout)
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  gst_aggregator_selected_samples (
      aggregator, GST_BUFFER_PTS (next), GST_BUFFER_DTS (next), GST_BUFFER_DURATION (next), NULL);
  GST_OBJECT_LOCK (aggregator);
  if (GST_BUFFER_PTS_IS_VALID (next))
    GST_AGGREGATOR_PAD (aggregator->srcpad)->segment.position = GST_BUFFER_PTS (next);
  GST_OBJECT_UNLOCK (aggregator);
  gst_cuf_mixer_input_advance (first);

  const GstFlowReturn flow =
      first->current ? make_output (GST_CUF_MIXER (aggregator)) : GST_FLOW_OK;
  gst_clear_buffer (&first->current);
  return flow;
}

/* The aggregator adds the latency. A first frame without a time is due at once. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  GstCufMixerInput **pads = private_of (aggregator)->pads;

  /* The end is due at once, even if the second input never starts. */
  if (gst_aggregator_pad_is_eos (&pads[FIRST]->parent) &&
      !gst_aggregator_pad_has_buffer (&pads[FIRST]->parent))
    return 0;
  if (!gst_aggregator_pad_has_buffer (&pads[FIRST]->parent))
    return gst_cuf_mixer_input_next_time (pads[SECOND]);

  const GstClockTime time = gst_cuf_mixer_input_next_time (pads[FIRST]);
  return GST_CLOCK_TIME_IS_VALID (time) ? time : 0;
}

/* If downstream refuses a change, the caps stay, and frames are dropped until they fit again. */
static GstFlowReturn
update_src_caps (GstAggregator *aggregator, GstCaps *downstream, GstCaps **caps)
{
  GstCufMixerPrivate *priv = private_of (aggregator);
  const GstVideoInfo *first = &priv->pads[FIRST]->port.info;
  CufError error = { 0 };

  if (!gst_cuf_mixer_input_take_caps (priv->pads[FIRST]))
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  *caps = gst_cuf_mixer_choose_caps (&priv->core.backend,
      GST_CUF_MIXER_GET_CLASS (aggregator)->formats, priv->pads[FIRST]->caps, downstream);
  if (!*caps)
    *caps = gst_pad_get_current_caps (aggregator->srcpad);
  if (*caps)
    return GST_FLOW_OK;
  cuf_error_set (&error, CUF_ERROR_BAD_FRAME,
      "downstream does not take the first input's %s %dx%d at %d/%d frames a second; put "
      "cudaresize or videorate in between",
      GST_VIDEO_INFO_NAME (first), first->width, first->height, first->fps_n, first->fps_d);
  gst_cuf_core_fail (&priv->core, &error);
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

  /* Time for the frame of a second camera that is not in step. */
  const GstClockTime period =
      g_atomic_int_get (&priv->is_second_unused) ? 0 : gst_cuf_usual_duration (&priv->out);
  gst_aggregator_set_latency (aggregator, period, period);
  return TRUE;
}

static gboolean
decide_allocation (GstAggregator *aggregator, GstQuery *query)
{
  GstCufMixerPrivate *priv = private_of (aggregator);

  return gst_cuf_decide_pool (&priv->core, query, priv->out.info.size);
}

/* Our pool does not depend on downstream, so the query need not wait for the other input. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return PARENT->sink_query_pre_queue (aggregator, pad, query);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return gst_cuf_propose_pool (&private_of (aggregator)->core, query, HELD_BUFFERS);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  const GstCufFormats *formats = GST_CUF_MIXER_GET_CLASS (aggregator)->formats;
  GstCufBackend *backend = &private_of (aggregator)->core.backend;
  GstCufMixerInput **pads = private_of (aggregator)->pads;
  const gboolean is_first = pad == &pads[FIRST]->parent,
                 is_alike = !GST_CUF_MIXER_GET_CLASS (aggregator)->takes_any_second;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_cuf_mixer_answer_caps (backend, formats,
        is_alike ? GST_PAD (pads[is_first ? SECOND : FIRST]) : NULL, is_alike || is_first, query);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    gst_cuf_mixer_answer_accept_caps (backend, formats, query);
  else if (!gst_cuf_backend_answer_query (backend, GST_PAD_SINK, query))
    return PARENT->sink_query (aggregator, pad, query);
  gst_cuf_explain_refusal (&private_of (aggregator)->core, formats, GST_PAD (pad), query);
  return TRUE;
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION || GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return gst_pad_peer_query (GST_PAD (private_of (aggregator)->pads[FIRST]), query);
  return gst_cuf_backend_answer_query (
             &private_of (aggregator)->core.backend, GST_PAD_SRC, query) ||
      PARENT->src_query (aggregator, query);
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  return gst_cuf_still_handle_event (
      &private_of (aggregator)->still, PARENT->src_event, aggregator, event);
}

/* The aggregator waits for every pad's frames and flushes. So one that the settings stand in for is
 * sent the end of a stream, and the first input's flushes. */
static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCufMixerPrivate *priv = private_of (aggregator);
  GstPad *second = GST_PAD (priv->pads[SECOND]);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (pad != &priv->pads[FIRST]->parent)
    return PARENT->sink_event_pre_queue (aggregator, pad, event);
  if (type == GST_EVENT_STREAM_START && !gst_pad_is_linked (second)) {
    g_autoptr (GstCufValues) settings = gst_cuf_settings_snapshot (&priv->core.settings, NULL);

    if (own_second (GST_CUF_MIXER (aggregator), settings))
      g_atomic_int_set (&priv->is_second_unused, TRUE);
  }

  const gboolean is_unused = g_atomic_int_get (&priv->is_second_unused);
  if (is_unused && (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP))
    gst_pad_send_event (second, gst_event_ref (event));

  const GstFlowReturn flow = PARENT->sink_event_pre_queue (aggregator, pad, event);
  if (is_unused && (type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP))
    gst_pad_send_event (second, gst_event_new_eos ());
  return flow;
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  const gboolean is_first = pad == &private_of (aggregator)->pads[FIRST]->parent;
  const GstSegment *segment;
  GstTagList *tags;
  GstCaps *caps;

  gst_cuf_orientation_follow (&GST_CUF_MIXER_INPUT (pad)->orientation, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_caps_replace (&GST_CUF_MIXER_INPUT (pad)->caps, caps);
    if (is_first)
      gst_pad_mark_reconfigure (aggregator->srcpad);
  } else if (is_first && GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    gst_event_parse_segment (event, &segment);
    if (segment->format == GST_FORMAT_TIME)
      gst_aggregator_update_segment (aggregator, segment);
  } else if (is_first && GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    gst_event_replace (&private_of (aggregator)->tags[gst_tag_list_get_scope (tags)], event);
  }
  return PARENT->sink_event (aggregator, pad, event);
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  gst_cuf_core_flush (&private_of (aggregator)->core);
  return GST_FLOW_OK;
}

static void
stop (GstElement *element)
{
  GstCufMixerPrivate *priv = private_of (element);

  gst_cuf_still_forget (&priv->still);
  for (guint i = 0; i < N_INPUTS; i++)
    gst_cuf_mixer_input_stop (priv->pads[i]);
  for (guint scope = 0; scope < G_N_ELEMENTS (priv->tags); scope++)
    gst_clear_event (&priv->tags[scope]);
  gst_cuf_mixer_second_clear (&priv->second);
  gst_cuf_port_clear (&priv->out);
  memset (priv->videos, 0, sizeof priv->videos);
  g_atomic_int_set (&priv->is_second_unused, FALSE);
  priv->quiet_frames = 0;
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

static void
constructed (GObject *object)
{
  gst_cuf_core_constructed (object);
  for (guint i = 0; i < N_INPUTS; i++) {
    GstPad *pad = gst_pad_new_from_template (
        gst_element_get_pad_template (GST_ELEMENT (object), pad_names[i]), pad_names[i]);

    private_of (object)->pads[i] = GST_CUF_MIXER_INPUT (pad);
    gst_element_add_pad (GST_ELEMENT (object), pad);
  }
  gst_cuf_still_init (&private_of (object)->still, GST_PAD (private_of (object)->pads[SECOND]));
}

static void
gst_cuf_mixer_class_init (GstCufMixerClass *klass)
{
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  gst_cuf_core_class_init (&klass->core, klass, G_PRIVATE_OFFSET (GstCufMixer, core));
  gst_cuf_backend_install_properties (G_OBJECT_CLASS (klass));
  G_OBJECT_CLASS (klass)->constructed = constructed;
  klass->core.plan = plan;
  klass->core.stop = stop;

  aggregator_class->flush = flush;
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
  aggregator_class->get_next_time = get_next_time;

  gst_type_mark_as_plugin_api (GST_TYPE_CUF_MIXER, 0);
}

static void
gst_cuf_mixer_init (GstCufMixer *self)
{
}

void
gst_cuf_mixer_class_set_formats (GstCufMixerClass *klass, const GstCufFormats *formats)
{
  klass->formats = formats;
  for (guint i = 0; i < N_INPUTS; i++)
    gst_cuf_formats_add_template (formats, GST_ELEMENT_CLASS (klass), pad_names[i], GST_PAD_SINK,
        gst_cuf_mixer_input_get_type ());
  gst_cuf_formats_add_template (
      formats, GST_ELEMENT_CLASS (klass), "src", GST_PAD_SRC, GST_TYPE_AGGREGATOR_PAD);
}
