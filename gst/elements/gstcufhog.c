/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudahog: each frame's histograms of oriented gradients, as a tensor like cudatensor's. */
#include "gst/element/gstcuforientation.h"
#include "gst/element/gstcufparams.h"
#include "gst/element/gstcufsettings.h"
#include "gst/elements/gstcufelements.h"
#include "gst/frames/gstcufallocation.h"
#include "gst/frames/gstcufhostframe.h"
#include "gst/frames/gstcufrun.h"
#include "gst/tensor/gstcufexport.h"
#include "gst/tensor/gstcufstreams.h"
#include "gst/tensor/gstcuftensormeta.h"
#include "gst/tensor/gstcuftensorpool.h"
#include "kernels/hog/hog.h"

typedef struct {
  gboolean gamma;
  gint bit_depth, direction;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufHog, gst_cuf_hog, GST_CUF, HOG, GstElement)

struct _GstCufHog {
  GstElement parent;
  GstPad *sinkpad, *srcpad;
  GstCufBackend backend;
  GstCufSettings settings;
  gint is_live; /* as the last latency query found */

  /* For the streaming thread. */
  GstCufPort port;
  GstSegment segment;
  GstCufTensorContents contents; /* its shape is that of the output's caps and of the pool */
  GstCufTensorPool *pool;
  GstCufOrientation orientation;
  CufPicture planned;
  GstVideoOrientationMethod direction; /* as planned */
  GstCufNotices notices, caveats;
};

G_DEFINE_TYPE (GstCufHog, gst_cuf_hog, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (cudahog, "cudahog", GST_RANK_NONE, gst_cuf_hog_get_type ());

static GstCufSchema schema = { sizeof (Settings) };
static const GstCufFormats *formats;

/* Gives the output the shape that the picture needs. */
static gboolean
follow_size (GstCufHog *self, const CufPicture *picture, gint direction, CufError *error)
{
  if (MIN (picture->width, picture->height) < CUF_HOG_MIN_SIZE)
    return cuf_bad_frame (error, "a frame of %dx%d holds no block of %dx%d pixels", picture->width,
        picture->height, CUF_HOG_MIN_SIZE, CUF_HOG_MIN_SIZE);

  const CufTensorShape shape = cuf_hog_shape (picture,
      gst_cuf_direction_turn (gst_cuf_direction_settle (direction, self->orientation.direction)));
  if (self->pool && memcmp (&shape, &self->contents.shape, sizeof shape) == 0)
    return TRUE;

  g_autoptr (GstCaps) caps = gst_cuf_tensor_caps_new (&shape);
  if (!gst_pad_peer_query_accept_caps (self->srcpad, caps))
    return cuf_bad_frame (error, "downstream does not take the tensor of a frame of %dx%d",
        picture->width, picture->height);
  g_clear_pointer (&self->pool, gst_cuf_tensor_pool_free);
  self->pool = gst_cuf_tensor_pool_new (self->backend.device, cuf_slot_bytes (&shape), 1);
  self->contents.shape = shape;
  gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
  return TRUE;
}

static gboolean
plan (GstCufHog *self, const CufPicture *picture, CufError *error)
{
  const gboolean is_new = !cuf_picture_equal (picture, &self->planned);
  g_autoptr (GstCufValues) replaced = NULL;
  const GstCufUpdate update = gst_cuf_settings_update (
      &self->settings, is_new, gst_cuf_accept_any_values, NULL, &replaced, error);
  GstCufNotices found = { 0 };

  if (update == GST_CUF_SETTINGS_BAD)
    return FALSE;
  gst_cuf_settings_note_frame (&self->settings);

  const Settings *settings = self->settings.active->data;
  const GstVideoOrientationMethod direction =
      gst_cuf_direction_settle (settings->direction, self->orientation.direction);
  if (!follow_size (self, picture, settings->direction, error))
    return FALSE;
  if (update == GST_CUF_SETTINGS_SAME && !is_new && direction == self->direction)
    return TRUE;

  const CufHogParams params = { settings->gamma, settings->bit_depth,
    gst_cuf_direction_turn (direction) };
  gst_cuf_notice_bit_depth (&found, params.bit_depth, picture);
  gst_cuf_notices_post (self, &self->notices, &found);
  self->planned = (CufPicture){ 0 };
  self->direction = direction;
  if (!cuf_hog_plan (self->backend.op, &params, picture, error))
    return FALSE;
  self->planned = *picture;
  return TRUE;
}

/* The slot is the whole picture, so boxes for cudatensorsplit count in its upright pixels. */
static void
add_meta (GstCufHog *self, GstBuffer *tensor, const GstCufFrame *frame)
{
  const GstCufListedFrame listed = { 0,
    gst_cuf_stream_running_time (self->sinkpad, GST_BUFFER_PTS (tensor)),
    gst_cuf_stream_sample_new (self->sinkpad, gst_buffer_ref (frame->buffer)), 0, 1 };
  const CufRect whole = { 0, 0, frame->crop.width, frame->crop.height };
  const GstCufListedSlot slot = { 0, frame->crop,
    cuf_turn_rect (gst_cuf_direction_turn (self->direction), whole, whole.width, whole.height), -1,
    -1, .direction = self->direction };

  self->contents.is_live = g_atomic_int_get (&self->is_live);
  g_array_append_val (self->contents.frames, listed);
  g_array_append_val (self->contents.slots, slot);
  gst_cuf_tensor_meta_add (tensor, &self->contents, GST_OBJECT_NAME (self));
  gst_cuf_tensor_contents_empty (&self->contents);
}

/* NULL on failure. */
static GstBuffer *
make_tensor (GstCufHog *self, GstBuffer *input, CufError *error)
{
  GstCufFrame frame;

  if (!gst_cuf_frame_init (&frame, &self->port, input, error))
    return NULL;

  const CufPicture picture = cuf_picture_crop (&self->port.picture, frame.crop);
  if (!plan (self, &picture, error))
    return NULL;

  g_autoptr (GstBuffer) held = gst_cuf_frame_hold (&self->backend, &frame, error);
  g_autoptr (GstMemory) memory = held ? gst_cuf_tensor_pool_take (self->pool, 1, error) : NULL;
  if (!memory || !gst_cuf_frame_init (&frame, &self->port, held, error) ||
      !gst_cuf_run_to_tensor (&self->backend, &frame, 1, memory, error))
    return NULL;

  GstBuffer *tensor = gst_buffer_new ();
  gst_buffer_append_memory (tensor, g_steal_pointer (&memory));
  gst_buffer_copy_into (tensor, input, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  add_meta (self, tensor, &frame);
  return tensor;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstCufHog *self = GST_CUF_HOG (parent);
  const GstClockTime pts = GST_BUFFER_PTS (buffer), duration = GST_BUFFER_DURATION (buffer);
  g_autoptr (GstBuffer) input = buffer;
  CufError error = { 0 };

  if (!self->port.picture.format)
    return GST_FLOW_NOT_NEGOTIATED;
  if (gst_cuf_is_empty_gap (input)) {
    if (GST_CLOCK_TIME_IS_VALID (pts))
      gst_pad_push_event (self->srcpad, gst_event_new_gap (pts, duration));
    return GST_FLOW_OK;
  }
  gst_cuf_sync_values (parent, &self->segment, pts);

  GstBuffer *tensor = make_tensor (self, input, &error);
  if (!tensor)
    return gst_cuf_backend_give_up_frame (&self->backend, &error);
  gst_cuf_backend_note_good_frame (&self->backend);
  gst_clear_buffer (&input);
  return gst_pad_push (self->srcpad, tensor);
}

static void
post_caveats (GstCufHog *self)
{
  GstCufNotices found = { 0 };

  if (GST_VIDEO_INFO_IS_INTERLACED (&self->port.info))
    gst_cuf_caveat (
        &found, "the video is interlaced, and this mixes its fields; put deinterlace in front");
  gst_cuf_notices_post (self, &self->caveats, &found);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCufHog *self = GST_CUF_HOG (parent);
  GstCaps *caps;

  gst_cuf_orientation_follow (&self->orientation, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &self->segment);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    g_atomic_int_set (&self->backend.failed, FALSE);
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, event);

  gst_event_parse_caps (event, &caps);
  const gboolean taken = gst_cuf_port_set_caps (&self->port, caps);
  /* A size that will not do is the fault of each frame that has it. */
  if (taken) {
    follow_size (self, &self->port.picture,
        gst_cuf_settings_get_int (&self->settings, FIELD (direction)), NULL);
    post_caveats (self);
  }
  gst_event_unref (event);
  return taken;
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCufHog *self = GST_CUF_HOG (parent);

  /* No meta is offered, as the frames go on to elements that may not read it. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cuf_propose_pool (&self->backend, query, 1);
  return gst_cuf_stream_answer_sink_query (&self->backend, formats, self->srcpad, pad, query) ||
      gst_pad_query_default (pad, parent, query);
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCufHog *self = GST_CUF_HOG (parent);
  gboolean is_live;

  if (!gst_cuf_stream_answer_query (GST_ELEMENT (self), GST_PAD_SINK, query) &&
      !gst_cuf_backend_answer_query (&self->backend, GST_PAD_SRC, query) &&
      !gst_pad_query_default (pad, parent, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY) {
    gst_query_parse_latency (query, &is_live, NULL, NULL);
    g_atomic_int_set (&self->is_live, is_live);
  }
  return TRUE;
}

static void
stop (GstCufHog *self)
{
  g_clear_pointer (&self->pool, gst_cuf_tensor_pool_free);
  gst_cuf_port_clear (&self->port);
  gst_cuf_orientation_clear (&self->orientation);
  gst_cuf_settings_stop (&self->settings);
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->planned = (CufPicture){ 0 };
  self->notices.count = self->caveats.count = 0;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstCufHog *self = GST_CUF_HOG (element);
  const GstStateChangeReturn result = gst_cuf_backend_change_state (
      &self->backend, &cuf_hog_class, gst_cuf_hog_parent_class, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    stop (self);
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (!gst_cuf_settings_set_property (&GST_CUF_HOG (object)->settings, id, value))
    gst_cuf_backend_set_property (&GST_CUF_HOG (object)->backend, id, value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (!gst_cuf_settings_get_property (&GST_CUF_HOG (object)->settings, id, value))
    gst_cuf_backend_get_property (&GST_CUF_HOG (object)->backend, id, value);
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_cuf_hog_parent_class)->constructed (object);
  gst_cuf_name_element (GST_ELEMENT (object));
}

static void
finalize (GObject *object)
{
  gst_cuf_tensor_contents_clear (&GST_CUF_HOG (object)->contents);
  gst_cuf_settings_clear (&GST_CUF_HOG (object)->settings);
  G_OBJECT_CLASS (gst_cuf_hog_parent_class)->finalize (object);
}

static void
gst_cuf_hog_class_init (GstCufHogClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) tensors = gst_caps_from_string (GST_CUF_TENSOR_CAPS ", type=(string)float32");

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  gst_cuf_backend_install_properties (object_class);
  gst_cuf_schema_add (&schema, object_class, FIELD (gamma),
      g_param_spec_boolean (
          "gamma", "Gamma", "Take the square root of each pixel first", TRUE, GST_CUF_PARAM));
  gst_cuf_schema_add (&schema, object_class, FIELD (bit_depth), gst_cuf_bit_depth_param ())
      ->accept = gst_cuf_accept_bit_depth;
  gst_cuf_schema_add (&schema, object_class, FIELD (direction),
      gst_cuf_direction_param (GST_VIDEO_ORIENTATION_AUTO))
      ->accept = gst_cuf_accept_direction;
  gst_cuf_export_install_signal (element_class);

  gst_element_class_set_static_metadata (element_class, "CUDA HOG",
      "Filter/Converter/Video/Tensor/Hardware",
      "Makes a tensor of histograms of oriented gradients, as OpenCV's HOGDescriptor does",
      GST_CUF_AUTHOR);
  element_class->change_state = change_state;
  formats = GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS);
  gst_cuf_formats_add_template (formats, element_class, "sink", GST_PAD_SINK, GST_TYPE_PAD);
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, tensors));
}

static GstPad *
add_pad (GstElement *element, const gchar *name, GstPadQueryFunction query)
{
  GstPad *pad = gst_pad_new_from_template (gst_element_get_pad_template (element, name), name);

  gst_pad_set_query_function (pad, query);
  gst_element_add_pad (element, pad);
  return pad;
}

static void
gst_cuf_hog_init (GstCufHog *self)
{
  gst_cuf_backend_init (&self->backend, GST_ELEMENT (self));
  gst_cuf_settings_init (&self->settings, self, &schema);
  gst_cuf_tensor_contents_init (&self->contents);
  self->contents.ends_batch = TRUE;
  self->sinkpad = add_pad (GST_ELEMENT (self), "sink", sink_query);
  self->srcpad = add_pad (GST_ELEMENT (self), "src", src_query);
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_use_fixed_caps (self->srcpad);
}
