/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters' life cycle, and the way of a buffer through them. */
#include "gst/base/gstcuffilter-private.h"
#include "gst/base/gstcufmeta.h"

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCufFilter, gst_cuf_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cuf_filter_parent_class)

GstCufFilterPrivate *
gst_cuf_filter_private (gpointer filter)
{
  return gst_cuf_filter_get_instance_private (filter);
}

gboolean
gst_cuf_filter_ensure_plan (GstCufFilter *self)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  CufError error = { 0 };

  if (priv->planned)
    return TRUE;
  if (!priv->video.picture.format || !priv->out.picture.format)
    return FALSE;

  const GstCufVideo out = { priv->out.picture,
    (gdouble) priv->out.info.par_n / priv->out.info.par_d };
  g_bytes_unref (priv->plan.field);
  priv->plan = (GstCufPlan){ .map.matrix = cuf_matrix_identity (),
    .shown = { 0, 0, out.picture.width, out.picture.height } };
  priv->planned = GST_CUF_FILTER_GET_CLASS (self)->plan (
      self, priv->active, &priv->video, &out, priv->backend.op, &priv->plan, &error);
  priv->plan.idle &= cuf_picture_equal (&priv->video.picture, &out.picture);
  if (!priv->planned)
    gst_cuf_backend_fail (&priv->backend, &error);
  return priv->planned;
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
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  CufError error = { 0 };

  if (!priv->in_caps)
    return GST_FLOW_NOT_NEGOTIATED;
  if (gst_cuf_is_empty_gap (buffer))
    return GST_FLOW_OK;
  if (!gst_cuf_frame_init (&priv->frame, &priv->in, buffer, &error))
    return gst_cuf_backend_fail (&priv->backend, &error);

  const CufPicture input = cuf_picture_crop (&priv->in.picture, priv->frame.crop);
  return gst_cuf_filter_take_settings (self, &input) ? GST_FLOW_OK : GST_FLOW_ERROR;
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
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  GST_CUF_LOCK_SCOPE (&priv->lock);

  g_bytes_unref (priv->field);
  priv->field = priv->plan.field ? g_bytes_ref (priv->plan.field) : NULL;
  priv->geometry = (GstCufGeometry){ priv->plan.map, priv->frame.crop, priv->plan.shown };
  /* Caps of the cropped size, as videocrop's, put the origin of clicks at the crop's. */
  const gboolean caps_are_cropped = priv->frame.crop.width == priv->in.info.width &&
      priv->frame.crop.height == priv->in.info.height;
  priv->click_origin =
      caps_are_cropped ? (CufPoint){ priv->frame.crop.x, priv->frame.crop.y } : (CufPoint){ 0, 0 };
  priv->started = TRUE;
}

static gboolean
can_pass_on (const GstCufFilterPrivate *priv)
{
  const GstCufFrame *frame = &priv->frame;
  const GstCufLayout usual = gst_cuf_layout_from_info (&priv->out.info);

  if (!priv->plan.idle || priv->in.cuda_memory != priv->out.cuda_memory ||
      gst_buffer_get_video_crop_meta (frame->buffer))
    return FALSE;
  if (priv->out.cuda_memory || priv->downstream_reads_meta)
    return frame->layout.width == usual.width && frame->layout.height == usual.height;
  return gst_cuf_layout_equal (&frame->layout, &usual) &&
      gst_buffer_get_size (frame->buffer) == priv->out.info.size;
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
    if (!gst_cuf_filter_ensure_plan (self)) {
      gst_clear_buffer (&base->queued_buf);
      return GST_FLOW_ERROR;
    }
    publish_geometry (self);
    if (!can_pass_on (gst_cuf_filter_private (self)))
      return PARENT->generate_output (base, output);
  }
  *output = g_steal_pointer (&base->queued_buf);
  return GST_FLOW_OK;
}

static GstFlowReturn
prepare_output_buffer (GstBaseTransform *base, GstBuffer *input, GstBuffer **output)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (base);
  g_autoptr (GstBufferPool) pool = gst_base_transform_get_buffer_pool (base);
  const GstFlowReturn flow = pool && gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, output, NULL)
      : GST_FLOW_ERROR;

  if (flow == GST_FLOW_ERROR)
    return gst_cuf_backend_fail (
        &priv->backend, &(CufError){ CUF_ERROR_NO_MEMORY, "out of memory for an output frame" });
  if (flow != GST_FLOW_OK)
    return flow;

  gst_buffer_copy_into (*output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_UNSET (*output, GST_BUFFER_FLAG_GAP);
  gst_cuf_copy_metas (input, *output,
      &(GstCufMetaChange){ &priv->geometry, &priv->in.info, &priv->out.info,
          GST_CUF_FILTER_GET_CLASS (base)->changes_colors });
  return GST_FLOW_OK;
}

static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (base);
  CufError error = { 0 };
  GstCufFrame frame;

  if (!gst_cuf_frame_init (&frame, &priv->out, output, &error))
    return gst_cuf_backend_fail (&priv->backend, &error);

  /* The operation writes the size that it planned, whatever crop meta a foreign pool left. */
  frame.crop = (CufRect){ 0, 0, priv->out.info.width, priv->out.info.height };
  return gst_cuf_frames_run (&priv->backend, &priv->frame, &frame, GST_MAP_WRITE, &error)
      ? GST_FLOW_OK
      : gst_cuf_backend_fail (&priv->backend, &error);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    g_atomic_int_set (&gst_cuf_filter_private (base)->backend.failed, FALSE);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!gst_cuf_filter_take_caps (GST_CUF_FILTER (base), caps)) {
      gst_event_unref (event);
      return FALSE;
    }
  }
  return PARENT->sink_event (base, event);
}

static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (base);
  CufPoint point;

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_coordinates (event, &point.x, &point.y)) {
    GST_CUF_LOCK_SCOPE (&priv->lock);

    if (priv->started && gst_cuf_geometry_to_input (&priv->geometry, point, &point)) {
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
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && direction == GST_PAD_SINK &&
      !gst_cuf_filter_refresh_settings (GST_CUF_FILTER (base)))
    return FALSE;
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_cuf_backend_answer_query (&gst_cuf_filter_private (base)->backend, query) ||
        PARENT->query (base, direction, query);
  gst_cuf_filter_answer_caps (GST_CUF_FILTER (base), direction, query);
  return TRUE;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (base);

  g_mutex_lock (&priv->lock);
  priv->started = FALSE;
  gst_clear_caps (&priv->in_caps);
  g_mutex_unlock (&priv->lock);

  gst_cuf_settings_free (gst_cuf_filter_schema (base), g_steal_pointer (&priv->active));
  g_clear_pointer (&priv->field, g_bytes_unref);
  g_clear_pointer (&priv->plan.field, g_bytes_unref);
  gst_cuf_port_clear (&priv->in);
  gst_cuf_port_clear (&priv->out);
  priv->video.picture.format = NULL;
  priv->planned = FALSE;
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  return gst_cuf_backend_change_state (&gst_cuf_filter_private (element)->backend,
      GST_CUF_FILTER_GET_CLASS (element)->op_class, gst_cuf_filter_parent_class, transition);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  gst_cuf_backend_set_property (&gst_cuf_filter_private (object)->backend, id, value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  gst_cuf_backend_get_property (&gst_cuf_filter_private (object)->backend, id, value);
}

/* The element's own class, with its fields, is not known before this. */
static void
constructed (GObject *object)
{
  gst_cuf_filter_private (object)->pending = gst_cuf_settings_new (gst_cuf_filter_schema (object));
  G_OBJECT_CLASS (gst_cuf_filter_parent_class)->constructed (object);
  gst_cuf_name_element (GST_ELEMENT (object));
}

static void
finalize (GObject *object)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (object);

  gst_cuf_settings_free (gst_cuf_filter_schema (object), priv->pending);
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
  gst_cuf_add_pad_template (element_class, "sink", GST_PAD_SINK, GST_TYPE_PAD);
  gst_cuf_add_pad_template (element_class, "src", GST_PAD_SRC, GST_TYPE_PAD);

  transform_class->stop = stop;
  transform_class->query = query;
  transform_class->sink_event = sink_event;
  transform_class->src_event = src_event;
  transform_class->before_transform = before_transform;
  transform_class->submit_input_buffer = submit_input_buffer;
  transform_class->generate_output = generate_output;
  transform_class->prepare_output_buffer = prepare_output_buffer;
  transform_class->transform = transform;
  gst_cuf_filter_install_negotiation (transform_class);
}

static void
gst_cuf_filter_init (GstCufFilter *self)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);

  g_mutex_init (&priv->lock);
  gst_cuf_backend_init (&priv->backend, GST_ELEMENT (self));
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}
