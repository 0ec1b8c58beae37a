/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters' life cycle, and the way of a buffer through them. */
#include "gst/base/gstcuffilter.h"

#include "gst/base/gstcufnavigation.h"
#include "gst/caps/gstcufpeers.h"
#include "gst/element/gstcufparams.h"
#include "gst/frames/gstcufallocation.h"
#include "gst/frames/gstcufprogressive.h"
#include "gst/frames/gstcufrun.h"
#include "gst/meta/gstcufgeometrymeta.h"
#include "gst/meta/gstcufmeta.h"

typedef struct {
  GstCufCore core;
  GstCufNegotiation negotiation;
  GstCufNavigation navigation;
  GstPadChainFunction parent_chain;

  /* For the streaming thread only. */
  GstCufFrame frame; /* the queued buffer */
  GstCufPlan plan;
  gboolean plan_is_new; /* no frame has used it */
  GstCufGeometryCache geometry_cache;
  gboolean deinterlaces; /* the queued buffer, into the next member */
  GstCufProgressive progressive;
  GstBuffer *retry; /* the input, while downstream may refuse its output's new caps */
  gboolean downstream_reads_meta;
} GstCufFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCufFilter, gst_cuf_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cuf_filter_parent_class)

static GstCufFilterPrivate *
private_of (gpointer filter)
{
  return gst_cuf_filter_get_instance_private (filter);
}

GstCufCore *
gst_cuf_filter_get_core (gpointer filter)
{
  return &private_of (filter)->core;
}

GstCufNegotiation *
gst_cuf_filter_get_negotiation (gpointer filter)
{
  return &private_of (filter)->negotiation;
}

GstCufSettings *
gst_cuf_filter_get_settings (gpointer filter)
{
  return &private_of (filter)->core.settings;
}

const GstVideoInfo *
gst_cuf_filter_get_output_info (GstCufFilter *self)
{
  return &private_of (self)->negotiation.out.info;
}

GstClockTime
gst_cuf_filter_running_time (GstCufFilter *self, GstBuffer *buffer)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;

  return segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
}

static gboolean
find_shape (GstBaseTransform *base, gconstpointer settings, const GstCufVideo *in,
    GstCufShape *shape, GstCufComplaint *complaint)
{
  const GstCufFilterClass *klass = GST_CUF_FILTER_GET_CLASS (base);

  *shape = (GstCufShape){ klass->formats, klass->size_rule, klass->format_rule,
    .takes_overlays = klass->takes_overlays, .natural_width = in ? in->picture.width : 0,
    .natural_height = in ? in->picture.height : 0, .input_formats = klass->input_formats,
    .interlacing.fields = klass->field_rule };

  const gboolean fits =
      !klass->shape || klass->shape (GST_CUF_FILTER (base), settings, in, shape, complaint);
  /* Without fields the two are the same, and a change between them must cost nothing. */
  if (in && !GST_VIDEO_INFO_IS_INTERLACED (in->info) &&
      shape->interlacing.fields == GST_CUF_FIELDS_MIX)
    shape->interlacing.fields = GST_CUF_FIELDS_KEEP;
  return fits;
}

static gboolean
may_deinterlace (const GstCufNegotiation *negotiation)
{
  const GstCufFieldRule rule = negotiation->shape.interlacing.fields;

  return negotiation->input.interlaced &&
      (rule == GST_CUF_FIELDS_KEEP || rule == GST_CUF_FIELDS_MIX);
}

/* Whether the input has to be deinterlaced, whatever the plan. */
static gboolean
loses_fields (const GstCufNegotiation *negotiation)
{
  return may_deinterlace (negotiation) &&
      (negotiation->shape.interlacing.fields == GST_CUF_FIELDS_MIX ||
          !GST_VIDEO_INFO_IS_INTERLACED (&negotiation->out.info));
}

/* False after an error, or while either pad has no caps. */
static gboolean
ensure_plan (GstCufFilter *self)
{
  GstCufFilterPrivate *priv = private_of (self);
  GstCufNegotiation *negotiation = &priv->negotiation;
  const GstCufPort *port = &negotiation->out;

  if (!negotiation->input.picture.format || !port->picture.format)
    return FALSE;
  if (!priv->core.needs_plan)
    return TRUE;

  GstCufVideo in = negotiation->input;
  in.interlaced &= !loses_fields (negotiation);

  const GstCufVideo out = { port->picture, (gdouble) port->info.par_n / port->info.par_d,
    &port->info, in.interlaced };
  CufError error = { 0 };

  g_bytes_unref (priv->plan.field);
  priv->plan = (GstCufPlan){ .map.matrix = cuf_matrix_identity (),
    .shown = { 0, 0, out.picture.width, out.picture.height } };
  if (!GST_CUF_FILTER_GET_CLASS (self)->plan (self, priv->core.settings.active->data, &in, &out,
          priv->core.backend.op, &priv->plan, &error)) {
    gst_cuf_core_fail (&priv->core, &error);
    return FALSE;
  }
  priv->plan.idle &= cuf_picture_equal (&in.picture, &out.picture);
  priv->core.needs_plan = FALSE;
  priv->plan_is_new = TRUE;
  return TRUE;
}

/* Notices wait for a frame, since settings that belong together are often made one by one. */
static void
post_notices (GstCufFilter *self)
{
  GstCufFilterPrivate *priv = private_of (self);

  if (priv->negotiation.in.has_absurd_pixels)
    gst_cuf_caveat (&priv->plan.notices,
        "the input's pixel-aspect-ratio leaves no picture to show; using square pixels");
  gst_cuf_notices_post (self, &priv->core.notices, &priv->plan.notices);
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return gst_cuf_negotiation_transform_caps (
      &private_of (base)->negotiation, direction, caps, filter);
}

static GstCaps *
fixate_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other_caps)
{
  gst_caps_unref (other_caps);
  return gst_cuf_negotiation_fixate_caps (&private_of (base)->negotiation, direction);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  return gst_cuf_negotiation_set_caps (&private_of (base)->negotiation, in_caps, out_caps);
}

static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  GstCufFilterPrivate *priv = private_of (base);

  priv->downstream_reads_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return gst_cuf_decide_pool (&priv->core, query, priv->negotiation.out.info.size);
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
  GstCufFilterPrivate *priv = private_of (base);
  guint held_downstream = 0;

  /* Downstream holds on to upstream's buffers only while they are passed on. */
  if (decide_query && ensure_plan (GST_CUF_FILTER (base)) && priv->plan.idle)
    gst_query_parse_nth_allocation_pool (decide_query, 0, NULL, NULL, &held_downstream, NULL);

  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (!gst_cuf_port_is_alternate (&priv->negotiation.in))
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  if (GST_CUF_FILTER_GET_CLASS (base)->takes_overlays)
    gst_query_add_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  return gst_cuf_propose_pool (&priv->core, query, held_downstream);
}

static void
before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  gst_cuf_sync_values (base, &base->segment, GST_BUFFER_PTS (buffer));
}

static GstFlowReturn
give_up_frame (GstCufFilterPrivate *priv, const CufError *error)
{
  const GstFlowReturn flow = gst_cuf_core_drop_frame (&priv->core, error);

  return flow == GST_FLOW_OK ? GST_BASE_TRANSFORM_FLOW_DROPPED : flow;
}

static GstFlowReturn
take_frame (GstCufFilter *self, GstBuffer *buffer)
{
  GstCufFilterPrivate *priv = private_of (self);
  CufError *error = gst_cuf_core_new_error (&priv->core);

  if (!priv->negotiation.in_caps)
    return GST_FLOW_NOT_NEGOTIATED;
  if (gst_cuf_is_empty_gap (buffer))
    return !gst_cuf_negotiation_find_output (&priv->negotiation) ? GST_BASE_TRANSFORM_FLOW_DROPPED
                                                                 : GST_FLOW_OK;
  if (!gst_cuf_frame_init (&priv->frame, &priv->negotiation.in, buffer, error))
    return give_up_frame (priv, error);

  GstCufNegotiation *negotiation = &priv->negotiation;
  const CufPicture input =
      cuf_picture_crop (&negotiation->in.picture, gst_cuf_frame_shown (&priv->frame));
  if (!gst_cuf_negotiation_take_picture (negotiation, &input, gst_cuf_is_interlaced (&priv->frame)))
    return GST_FLOW_ERROR;
  if (!gst_cuf_negotiation_find_output (negotiation))
    return GST_BASE_TRANSFORM_FLOW_DROPPED;
  if (negotiation->before.values && negotiation->before.frames == 0)
    gst_buffer_replace (&priv->retry, buffer);
  return GST_FLOW_OK;
}

/* The parent renegotiates here, so the settings and the crop that it must follow come first. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean discont, GstBuffer *buffer)
{
  const GstFlowReturn flow = take_frame (GST_CUF_FILTER (base), buffer);

  if (flow == GST_FLOW_OK)
    return PARENT->submit_input_buffer (base, discont, buffer);
  gst_buffer_unref (buffer);
  return flow;
}

static gboolean
can_pass_on (const GstCufFilterPrivate *priv)
{
  const GstCufFrame *frame = &priv->frame;
  const GstCufPort *out = &priv->negotiation.out;

  if (!priv->plan.idle || priv->deinterlaces ||
      priv->negotiation.in.cuda_memory != out->cuda_memory ||
      gst_buffer_get_video_crop_meta (frame->buffer) ||
      (priv->negotiation.shape.takes_overlays &&
          gst_buffer_get_video_overlay_composition_meta (frame->buffer)))
    return FALSE;
  if (out->cuda_memory || priv->downstream_reads_meta)
    return frame->whole.width == out->info.width &&
        frame->whole.height == GST_VIDEO_INFO_FIELD_HEIGHT (&out->info);
  return gst_cuf_layout_equal (&frame->layout, &out->layout) &&
      gst_buffer_get_size (frame->buffer) == out->info.size;
}

static void
describe_geometry (const GstCufFilterPrivate *priv, GstBuffer *output)
{
  CufRect source = priv->plan.source;

  source.x += priv->frame.crop.x - (gint) priv->navigation.origin.x;
  source.y += priv->frame.crop.y - (gint) priv->navigation.origin.y;
  gst_cuf_geometry_meta_add (output, source, priv->plan.shown);
}

static GstFlowReturn
plan_frame (GstCufFilter *self)
{
  const GstCufFilterClass *klass = GST_CUF_FILTER_GET_CLASS (self);
  GstCufFilterPrivate *priv = private_of (self);
  const guint n_notices = priv->plan.notices.count;

  if (!ensure_plan (self))
    return GST_FLOW_ERROR;
  if (!klass->plan_frame)
    return GST_FLOW_OK;

  CufError *error = gst_cuf_core_new_error (&priv->core);
  priv->plan.inputs = NULL;
  if (!klass->plan_frame (self, priv->core.settings.active->data, &priv->frame,
          priv->core.backend.op, &priv->plan, error))
    return give_up_frame (priv, error);
  priv->plan.idle &=
      cuf_picture_equal (&priv->negotiation.input.picture, &priv->negotiation.out.picture);
  priv->plan_is_new |= priv->plan.notices.count != n_notices;
  return GST_FLOW_OK;
}

/* For an interlaced frame. */
static gboolean
needs_deinterlacing (const GstCufFilterPrivate *priv)
{
  const GstCufNegotiation *negotiation = &priv->negotiation;
  /* A crop meta is applied to the frame as a whole, and so has to start on the first field. */
  const gboolean crop_swaps_fields =
      priv->frame.crop.y % (2 << priv->frame.whole.format->sub_y) != 0;

  return loses_fields (negotiation) ||
      (may_deinterlace (negotiation) && (crop_swaps_fields || priv->plan.mixes_fields));
}

/* Makes the progressive copy of the frame, if the operation or its measurement needs one. */
static GstFlowReturn
deinterlace (GstCufFilter *self)
{
  GstCufFilterPrivate *priv = private_of (self);
  CufError *error = gst_cuf_core_new_error (&priv->core);
  const gboolean is_interlaced = priv->negotiation.input.interlaced;

  priv->deinterlaces = is_interlaced && needs_deinterlacing (priv);
  if (!priv->deinterlaces &&
      !(is_interlaced && GST_CUF_FILTER_GET_CLASS (self)->measures_progressive)) {
    gst_cuf_progressive_reset (&priv->progressive);
    return GST_FLOW_OK;
  }
  return gst_cuf_progressive_make (&priv->progressive, &priv->core.backend, &priv->frame, error)
      ? GST_FLOW_OK
      : give_up_frame (priv, error);
}

/* Without an output, the operation only measures. */
static gboolean
run (GstCufFilter *self, const GstCufFrame *out, CufError *error)
{
  const GstCufFilterClass *klass = GST_CUF_FILTER_GET_CLASS (self);
  GstCufFilterPrivate *priv = private_of (self);
  GstCufBackend *backend = &priv->core.backend;
  const GstCufFrame *copy = priv->progressive.frame.buffer ? &priv->progressive.frame : NULL;

  if (klass->run)
    return klass->run (
        self, priv->core.settings.active->data, copy ? copy : &priv->frame, out, error);
  if (priv->plan.inputs)
    return gst_cuf_run (backend, priv->plan.inputs, priv->plan.n_inputs, out, error);
  if (priv->plan.second_input)
    return gst_cuf_run (backend,
        (const GstCufFrame[]){ copy ? *copy : priv->frame, *priv->plan.second_input }, 2, out,
        error);
  if (!copy || priv->deinterlaces)
    return gst_cuf_run (backend, copy ? copy : &priv->frame, 1, out, error);
  return (!out || gst_cuf_run (backend, &priv->frame, 1, out, error)) &&
      gst_cuf_run (backend, copy, 1, NULL, error);
}

static gboolean
finish_frame (GstCufFilter *self, GstBuffer *output, CufError *error)
{
  const GstCufFilterClass *klass = GST_CUF_FILTER_GET_CLASS (self);
  GstCufFilterPrivate *priv = private_of (self);

  return !klass->finish_frame ||
      klass->finish_frame (
          self, priv->core.settings.active->data, priv->core.backend.op, output, error);
}

static GstFlowReturn
pass_on (GstCufFilter *self, GstBuffer **output)
{
  GstCufFilterPrivate *priv = private_of (self);
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&GST_BASE_TRANSFORM (self)->queued_buf);
  CufError *error = gst_cuf_core_new_error (&priv->core);

  if (GST_CUF_FILTER_GET_CLASS (self)->finish_frame) {
    if (!run (self, NULL, error))
      return give_up_frame (priv, error);
    buffer = gst_cuf_make_writable (buffer);
    if (!finish_frame (self, buffer, error))
      return give_up_frame (priv, error);
  }
  gst_cuf_core_note_good_frame (&priv->core);
  *output = g_steal_pointer (&buffer);
  return GST_FLOW_OK;
}

/* Passthrough is decided for each buffer, since its metas and a controller can change the answer.
 */
static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCufFilter *self = GST_CUF_FILTER (base);
  GstCufFilterPrivate *priv = private_of (self);

  if (!base->queued_buf || gst_cuf_is_empty_gap (base->queued_buf)) {
    *output = g_steal_pointer (&base->queued_buf);
    return GST_FLOW_OK;
  }

  GstFlowReturn flow = plan_frame (self);
  if (flow == GST_FLOW_OK &&
      (priv->negotiation.input.interlaced || priv->progressive.window.count > 0 ||
          priv->deinterlaces))
    flow = deinterlace (self);
  if (flow != GST_FLOW_OK || priv->progressive.awaits_second) {
    gst_clear_buffer (&base->queued_buf);
    return flow;
  }
  if (priv->plan_is_new)
    post_notices (self);
  gst_cuf_settings_note_frame (&priv->core.settings);

  const CufRect shown = gst_cuf_frame_shown (&priv->frame);
  if (priv->plan_is_new || GST_CUF_FILTER_GET_CLASS (self)->plan_frame ||
      memcmp (&shown, &priv->navigation.geometry.crop, sizeof (CufRect)) != 0)
    gst_cuf_navigation_set_frame (&priv->navigation,
        &(GstCufGeometry){ priv->plan.map, shown, priv->plan.shown, &priv->geometry_cache },
        priv->plan.field, &priv->negotiation.in.info);
  priv->plan_is_new = FALSE;
  return can_pass_on (priv) ? pass_on (self, output) : PARENT->generate_output (base, output);
}

/* GstBaseTransform has no way to see what downstream says to a frame, so this wraps its function.
 * A frame whose new caps were refused is made again with the old ones. */
static GstFlowReturn
chain (GstPad *pad, GstObject *object, GstBuffer *buffer)
{
  GstCufFilterPrivate *priv = private_of (object);
  GstFlowReturn flow = priv->parent_chain (pad, object, buffer);
  g_autoptr (GstBuffer) retry = g_steal_pointer (&priv->retry);

  if (gst_cuf_negotiation_take_flow (&priv->negotiation, flow)) {
    flow = retry ? priv->parent_chain (pad, object, g_steal_pointer (&retry)) : GST_FLOW_OK;
    gst_clear_buffer (&priv->retry);
  }
  return flow;
}

static GstFlowReturn
prepare_output_buffer (GstBaseTransform *base, GstBuffer *input, GstBuffer **output)
{
  const GstCufFilterClass *klass = GST_CUF_FILTER_GET_CLASS (base);
  GstCufFilterPrivate *priv = private_of (base);
  g_autoptr (GstBufferPool) pool = gst_base_transform_get_buffer_pool (base);
  const GstFlowReturn flow =
      gst_cuf_acquire_output (&priv->core, pool, &priv->negotiation.out, output);

  if (flow != GST_FLOW_OK)
    return flow;

  gst_buffer_copy_into (*output, priv->deinterlaces ? priv->progressive.frame.buffer : input,
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_UNSET (*output, GST_BUFFER_FLAG_GAP);
  if (priv->plan.inputs && !GST_VIDEO_INFO_IS_INTERLACED (&priv->negotiation.out.info))
    gst_cuf_mark_progressive (*output);
  gst_cuf_copy_metas (input, *output,
      &(GstCufMetaChange){ &priv->navigation.geometry, &priv->negotiation.in.info,
          &priv->negotiation.out.info, priv->plan.changes_colors, klass->takes_overlays,
          priv->plan.shows_more, .ends_input = !klass->run && gst_buffer_is_writable (input) });
  return GST_FLOW_OK;
}

static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  GstCufFilterPrivate *priv = private_of (base);
  CufError *error = gst_cuf_core_new_error (&priv->core);
  GstCufFrame frame;

  if (!gst_cuf_frame_init (&frame, &priv->negotiation.out, output, error) ||
      !run (GST_CUF_FILTER (base), &frame, error) ||
      !finish_frame (GST_CUF_FILTER (base), output, error))
    return give_up_frame (priv, error);
  gst_cuf_core_note_good_frame (&priv->core);
  if (priv->plan.source.width > 0)
    describe_geometry (priv, output);
  return GST_FLOW_OK;
}

/* Caps that downstream cannot follow wait on the sink pad, where the parent class finds them once
 * it can. */
static gboolean
caps_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufNegotiation *negotiation = &private_of (base)->negotiation;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  const gboolean taken = gst_cuf_negotiation_take_caps (negotiation, caps);
  gst_base_transform_reconfigure_src (base);
  if (taken && gst_cuf_negotiation_find_output (negotiation))
    return PARENT->sink_event (base, event);
  gst_event_unref (event);
  return taken;
}

static void
forget_fields (GstCufFilterPrivate *priv)
{
  gst_cuf_progressive_reset (&priv->progressive);
  priv->deinterlaces = FALSE;
}

static void
forget_stream (GstCufFilter *self)
{
  if (GST_CUF_FILTER_GET_CLASS (self)->forget)
    GST_CUF_FILTER_GET_CLASS (self)->forget (self, private_of (self)->core.backend.op);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufFilterPrivate *priv = private_of (base);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_CAPS || type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_EOS)
    forget_fields (priv);
  if (type == GST_EVENT_CAPS)
    return caps_event (base, event);
  if (type == GST_EVENT_FLUSH_STOP) {
    gst_cuf_core_flush (&priv->core);
    forget_stream (GST_CUF_FILTER (base));
  }
  return PARENT->sink_event (base, event);
}

static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  return PARENT->src_event (base, gst_cuf_navigation_move (&private_of (base)->navigation, event));
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstCufFilterPrivate *priv = private_of (base);

  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN)
    forget_fields (priv);
  /* The parent class renegotiates for this query, and must do so with the latest settings. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && direction == GST_PAD_SINK &&
      (!gst_cuf_negotiation_refresh (&priv->negotiation) ||
          !gst_cuf_negotiation_find_output (&priv->negotiation)))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_cuf_negotiation_answer_caps (&priv->negotiation, direction, query);
  else if (!gst_cuf_backend_answer_query (&priv->core.backend, direction, query) &&
      !PARENT->query (base, direction, query))
    return FALSE;
  if (direction == GST_PAD_SINK)
    gst_cuf_explain_refusal (
        &priv->core, GST_CUF_FILTER_GET_CLASS (base)->input_formats, base->sinkpad, query);
  return TRUE;
}

static void
stop (GstElement *element)
{
  GstCufFilterPrivate *priv = private_of (element);

  gst_cuf_negotiation_stop (&priv->negotiation);
  gst_cuf_navigation_stop (&priv->navigation);
  g_clear_pointer (&priv->plan.field, g_bytes_unref);
  gst_cuf_geometry_cache_clear (&priv->geometry_cache);
  forget_fields (priv);
  gst_cuf_progressive_clear (&priv->progressive);
  forget_stream (GST_CUF_FILTER (element));
}

static void
clear (GstElement *element)
{
  gst_cuf_negotiation_clear (&private_of (element)->negotiation);
  gst_cuf_navigation_clear (&private_of (element)->navigation);
}

static void
gst_cuf_filter_class_init (GstCufFilterClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_cuf_core_class_init (&klass->core, klass, G_PRIVATE_OFFSET (GstCufFilter, core));
  gst_cuf_backend_install_properties (G_OBJECT_CLASS (klass));
  klass->core.stop = stop;
  klass->core.clear = clear;
  klass->field_rule = GST_CUF_FIELDS_MIX;

  transform_class->query = query;
  transform_class->sink_event = sink_event;
  transform_class->src_event = src_event;
  transform_class->before_transform = before_transform;
  transform_class->submit_input_buffer = submit_input_buffer;
  transform_class->generate_output = generate_output;
  transform_class->prepare_output_buffer = prepare_output_buffer;
  transform_class->transform = transform;
  transform_class->transform_caps = transform_caps;
  transform_class->fixate_caps = fixate_caps;
  transform_class->set_caps = set_caps;
  transform_class->decide_allocation = decide_allocation;
  transform_class->propose_allocation = propose_allocation;

  gst_type_mark_as_plugin_api (GST_TYPE_CUF_FILTER, 0);
}

static void
gst_cuf_filter_init (GstCufFilter *self)
{
  GstCufFilterPrivate *priv = private_of (self);

  gst_cuf_navigation_init (&priv->navigation);
  gst_cuf_negotiation_init (&priv->negotiation, GST_BASE_TRANSFORM (self), &priv->core, find_shape);
  priv->parent_chain = GST_PAD_CHAINFUNC (GST_BASE_TRANSFORM_SINK_PAD (self));
  gst_pad_set_chain_function (GST_BASE_TRANSFORM_SINK_PAD (self), chain);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}

void
gst_cuf_filter_class_set_formats (GstCufFilterClass *klass, const GstCufFormats *formats)
{
  if (!klass->input_formats)
    klass->input_formats = formats;

  GstCaps *frames = gst_cuf_formats_caps (klass->input_formats, TRUE);
  g_autoptr (GstCaps) inputs =
      klass->takes_overlays ? gst_cuf_caps_allow_overlays (frames) : gst_caps_ref (frames);

  klass->formats = formats;
  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, inputs));
  gst_cuf_formats_add_template (
      formats, GST_ELEMENT_CLASS (klass), "src", GST_PAD_SRC, GST_TYPE_PAD);
}

void
gst_cuf_filter_class_add_bit_depth (GstCufFilterClass *klass, GstCufFields id)
{
  gst_cuf_core_class_add (klass, id, gst_cuf_bit_depth_param ())->accept = gst_cuf_accept_bit_depth;
}
