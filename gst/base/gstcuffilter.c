/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters' life cycle, and the way of a buffer through them. */
#include "gst/base/gstcuffilter.h"

#include "gst/core/gstcufallocation.h"
#include "gst/core/gstcufmeta.h"
#include "gst/core/gstcufrun.h"

typedef struct {
  GstCufBackend backend;
  GstCufSettings settings;
  GstCufNegotiation negotiation;

  /* For the streaming thread only. */
  GstCufFrame frame; /* the queued buffer */
  GstCufPlan plan;
  GstCufNotices posted;
  GstCufGeometryCache geometry_cache;
  gboolean downstream_reads_meta;

  /* Of the last frame, for navigation events. The streaming thread reads these without the lock. */
  GMutex lock;
  gboolean has_geometry;
  GstCufGeometry geometry;
  GBytes *field;         /* what its map points into */
  CufPoint click_origin; /* in that frame's input */
} GstCufFilterPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCufFilter, gst_cuf_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cuf_filter_parent_class)

static GstCufFilterPrivate *
private_of (gpointer filter)
{
  return gst_cuf_filter_get_instance_private (filter);
}

GstCufSettings *
gst_cuf_filter_get_settings (gpointer filter)
{
  return &private_of (filter)->settings;
}

static gboolean
find_shape (GstBaseTransform *base, gconstpointer settings, const GstCufVideo *in,
    GstCufShape *shape, GstCufComplaint *complaint)
{
  const GstCufFilterClass *klass = GST_CUF_FILTER_GET_CLASS (base);

  *shape = (GstCufShape){ klass->formats, klass->size_rule, klass->format_rule,
    .natural_width = in ? in->picture.width : 0, .natural_height = in ? in->picture.height : 0 };
  return !klass->shape || klass->shape (GST_CUF_FILTER (base), settings, in, shape, complaint);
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
  if (!negotiation->changed)
    return TRUE;

  const GstCufVideo *in = &negotiation->input,
                    out = { port->picture, (gdouble) port->info.par_n / port->info.par_d };
  CufError error = { 0 };

  g_bytes_unref (priv->plan.field);
  priv->plan = (GstCufPlan){ .map.matrix = cuf_matrix_identity (),
    .shown = { 0, 0, out.picture.width, out.picture.height } };
  if (!GST_CUF_FILTER_GET_CLASS (self)->plan (
          self, priv->settings.active->data, in, &out, priv->backend.op, &priv->plan, &error)) {
    gst_cuf_backend_fail (&priv->backend, &error);
    return FALSE;
  }
  priv->plan.idle &= cuf_picture_equal (&in->picture, &out.picture);
  negotiation->changed = FALSE;
  gst_cuf_notices_post (self, &priv->posted, &priv->plan.notices);
  return TRUE;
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
  return gst_cuf_decide_pool (&priv->backend, query, priv->negotiation.out.info.size);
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
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return gst_cuf_propose_pool (&priv->backend, query, held_downstream);
}

static void
before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  const GstClockTime time = base->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (&base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (base), time);
}

static GstFlowReturn
take_frame (GstCufFilter *self, GstBuffer *buffer)
{
  GstCufFilterPrivate *priv = private_of (self);
  CufError error = { 0 };

  if (!priv->negotiation.in_caps)
    return GST_FLOW_NOT_NEGOTIATED;
  if (gst_cuf_is_empty_gap (buffer))
    return GST_FLOW_OK;
  if (!gst_cuf_frame_init (&priv->frame, &priv->negotiation.in, buffer, &error)) {
    return gst_cuf_backend_note_bad_frame (&priv->backend, &error) == GST_FLOW_OK
        ? GST_BASE_TRANSFORM_FLOW_DROPPED
        : GST_FLOW_ERROR;
  }
  gst_cuf_backend_note_good_frame (&priv->backend);

  const CufPicture input = cuf_picture_crop (&priv->negotiation.in.picture, priv->frame.crop);
  return gst_cuf_negotiation_take_picture (&priv->negotiation, &input) ? GST_FLOW_OK
                                                                       : GST_FLOW_ERROR;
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

/* Keeps the frame's geometry for navigation events, which come from other threads. */
static void
publish_geometry (GstCufFilter *self)
{
  GstCufFilterPrivate *priv = private_of (self);
  GST_CUF_LOCK_SCOPE (&priv->lock);

  g_bytes_unref (priv->field);
  priv->field = priv->plan.field ? g_bytes_ref (priv->plan.field) : NULL;
  priv->geometry =
      (GstCufGeometry){ priv->plan.map, priv->frame.crop, priv->plan.shown, &priv->geometry_cache };
  /* Caps of the cropped size, as videocrop's, put the origin of clicks at the crop's. */
  const gboolean caps_are_cropped = priv->frame.crop.width == priv->negotiation.in.info.width &&
      priv->frame.crop.height == priv->negotiation.in.info.height;
  priv->click_origin =
      caps_are_cropped ? (CufPoint){ priv->frame.crop.x, priv->frame.crop.y } : (CufPoint){ 0, 0 };
  priv->has_geometry = TRUE;
}

static gboolean
can_pass_on (const GstCufFilterPrivate *priv)
{
  const GstCufFrame *frame = &priv->frame;
  const GstCufPort *out = &priv->negotiation.out;

  if (!priv->plan.idle || priv->negotiation.in.cuda_memory != out->cuda_memory ||
      gst_buffer_get_video_crop_meta (frame->buffer))
    return FALSE;
  if (out->cuda_memory || priv->downstream_reads_meta)
    return frame->whole.width == out->info.width && frame->whole.height == out->info.height;

  const GstCufLayout usual = gst_cuf_layout_from_info (&out->info);
  return gst_cuf_layout_equal (&frame->layout, &usual) &&
      gst_buffer_get_size (frame->buffer) == out->info.size;
}

/* Passthrough is decided for each buffer, since its metas and a controller can change the answer.
 */
static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCufFilter *self = GST_CUF_FILTER (base);

  if (!base->queued_buf)
    return GST_FLOW_OK;
  if (!gst_cuf_is_empty_gap (base->queued_buf)) {
    if (!ensure_plan (self)) {
      gst_clear_buffer (&base->queued_buf);
      return GST_FLOW_ERROR;
    }
    gst_cuf_settings_start (gst_cuf_filter_get_settings (self));
    publish_geometry (self);
    if (!can_pass_on (private_of (self)))
      return PARENT->generate_output (base, output);
  }
  *output = g_steal_pointer (&base->queued_buf);
  return GST_FLOW_OK;
}

static GstFlowReturn
prepare_output_buffer (GstBaseTransform *base, GstBuffer *input, GstBuffer **output)
{
  GstCufFilterPrivate *priv = private_of (base);
  g_autoptr (GstBufferPool) pool = gst_base_transform_get_buffer_pool (base);
  const GstFlowReturn flow = pool && gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, output, NULL)
      : GST_FLOW_ERROR;

  if (flow == GST_FLOW_ERROR)
    return gst_cuf_backend_fail (&priv->backend,
        &(CufError){ CUF_ERROR_NO_MEMORY, "out of memory for an output frame", CUF_HERE });
  if (flow != GST_FLOW_OK)
    return flow;

  gst_buffer_copy_into (*output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_UNSET (*output, GST_BUFFER_FLAG_GAP);
  gst_cuf_copy_metas (input, *output,
      &(GstCufMetaChange){ &priv->geometry, &priv->negotiation.in.info, &priv->negotiation.out.info,
          GST_CUF_FILTER_GET_CLASS (base)->changes_colors });
  return GST_FLOW_OK;
}

static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  GstCufFilterPrivate *priv = private_of (base);
  CufError error = { 0 };
  GstCufFrame frame;

  if (!gst_cuf_frame_init (&frame, &priv->negotiation.out, output, &error))
    return gst_cuf_backend_fail (&priv->backend, &error);

  /* The operation writes the size that it planned, whatever crop meta a foreign pool left. */
  frame.crop =
      (CufRect){ 0, 0, priv->negotiation.out.info.width, priv->negotiation.out.info.height };
  return gst_cuf_run (&priv->backend, &priv->frame, 1, &frame, &error)
      ? GST_FLOW_OK
      : gst_cuf_backend_fail (&priv->backend, &error);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    g_atomic_int_set (&private_of (base)->backend.failed, FALSE);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!gst_cuf_negotiation_take_caps (&private_of (base)->negotiation, caps)) {
      gst_event_unref (event);
      return FALSE;
    }
  }
  return PARENT->sink_event (base, event);
}

static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufFilterPrivate *priv = private_of (base);
  CufPoint point;

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_coordinates (event, &point.x, &point.y)) {
    GST_CUF_LOCK_SCOPE (&priv->lock);

    if (priv->has_geometry && gst_cuf_geometry_to_input (&priv->geometry, point, &point)) {
      event = gst_event_make_writable (event);
      gst_navigation_event_set_coordinates (
          event, point.x - priv->click_origin.x, point.y - priv->click_origin.y);
    }
  }
  return PARENT->src_event (base, event);
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
  GstCufFilterPrivate *priv = private_of (base);

  /* The parent class renegotiates for this query, and must do so with the latest settings. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && direction == GST_PAD_SINK &&
      !gst_cuf_negotiation_refresh (&priv->negotiation))
    return FALSE;
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_cuf_backend_answer_query (&priv->backend, direction, query) ||
        PARENT->query (base, direction, query);
  gst_cuf_negotiation_answer_caps (&priv->negotiation, direction, query);
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCufFilterPrivate *priv = private_of (base);

  gst_cuf_settings_stop (&priv->settings);
  gst_cuf_negotiation_stop (&priv->negotiation);
  g_clear_pointer (&priv->plan.field, g_bytes_unref);
  priv->posted.count = 0;
  gst_cuf_geometry_cache_clear (&priv->geometry_cache);

  GST_CUF_LOCK_SCOPE (&priv->lock);
  priv->has_geometry = FALSE;
  g_clear_pointer (&priv->field, g_bytes_unref);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  return gst_cuf_backend_change_state (&private_of (element)->backend,
      GST_CUF_FILTER_GET_CLASS (element)->op_class, gst_cuf_filter_parent_class, transition);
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

/* The element's own class, with its fields, is not known before this. */
static void
constructed (GObject *object)
{
  gst_cuf_settings_init (
      &private_of (object)->settings, object, &GST_CUF_FILTER_GET_CLASS (object)->schema);
  G_OBJECT_CLASS (gst_cuf_filter_parent_class)->constructed (object);
  gst_cuf_name_element (GST_ELEMENT (object));
}

static void
finalize (GObject *object)
{
  GstCufFilterPrivate *priv = private_of (object);

  gst_cuf_settings_clear (&priv->settings);
  gst_cuf_negotiation_clear (&priv->negotiation);
  g_mutex_clear (&priv->lock);
  G_OBJECT_CLASS (gst_cuf_filter_parent_class)->finalize (object);
}

static void
gst_cuf_filter_class_init (GstCufFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  gst_cuf_backend_install_properties (object_class);

  element_class->change_state = change_state;

  transform_class->stop = stop;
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

  g_mutex_init (&priv->lock);
  gst_cuf_backend_init (&priv->backend, GST_ELEMENT (self));
  gst_cuf_negotiation_init (
      &priv->negotiation, GST_BASE_TRANSFORM (self), &priv->backend, &priv->settings, find_shape);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}

void
gst_cuf_filter_class_set_formats (GstCufFilterClass *klass, const GstCufFormats *formats)
{
  klass->formats = formats;
  gst_cuf_formats_add_template (
      formats, GST_ELEMENT_CLASS (klass), "sink", GST_PAD_SINK, GST_TYPE_PAD);
  gst_cuf_formats_add_template (
      formats, GST_ELEMENT_CLASS (klass), "src", GST_PAD_SRC, GST_TYPE_PAD);
}

GstCufField *
gst_cuf_filter_class_add (GstCufFilterClass *klass, GstCufFields id, GParamSpec *pspec)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  /* GObject calls those of the class that installed a property, and no class inherits them. */
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  return gst_cuf_schema_add (&klass->schema, object_class, id, pspec);
}
