/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudahog: each frame's histograms of oriented gradients, as a tensor like cudatensor's. */
#include "gst/element/gstcuforientation.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/frames/gstcufallocation.h"
#include "gst/frames/gstcufhostframe.h"
#include "gst/frames/gstcufprogressive.h"
#include "gst/tensor/gstcufexport.h"
#include "gst/tensor/gstcufstreams.h"
#include "gst/tensor/gstcuftensorpool.h"
#include "kernels/hog/hog.h"

typedef struct {
  gboolean gamma;
  gint bit_depth, direction;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

typedef struct {
  GstElementClass parent_class;
  GstCufCoreClass core;
} GstCufHogClass;

#define GST_CUF_HOG(object) ((GstCufHog *) (object))

typedef struct {
  GstElement parent;
  GstPad *sinkpad, *srcpad;
  GstCufCore core;
  gint is_live; /* as the last latency query found */

  /* For the streaming thread. */
  GstCufPort port;
  GstSegment segment;
  CufTensorShape shape; /* of the output's caps and of the pool */
  GstCufTensorPool *pool;
  GstCufOrientation orientation;
  CufPicture picture;                  /* of the last frame, after its crop */
  GstVideoOrientationMethod direction; /* as planned */
  GstCufProgressive progressive;
} GstCufHog;

GType gst_cuf_hog_get_type (void);
G_DEFINE_TYPE (GstCufHog, gst_cuf_hog, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (cudahog, "cudahog", GST_RANK_NONE, gst_cuf_hog_get_type ());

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
  if (self->pool && memcmp (&shape, &self->shape, sizeof shape) == 0)
    return TRUE;

  g_autoptr (GstCaps) caps = gst_cuf_tensor_caps_new (&shape);
  if (!gst_pad_peer_query_accept_caps (self->srcpad, caps))
    return cuf_bad_frame (error, "downstream does not take the tensor of a frame of %dx%d",
        picture->width, picture->height);
  g_clear_pointer (&self->pool, gst_cuf_tensor_pool_free);
  self->pool = gst_cuf_tensor_pool_new (self->core.backend.device, cuf_slot_bytes (&shape), 1);
  self->shape = shape;
  gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
  return TRUE;
}

static gboolean
plan (GstElement *element, gconstpointer values, GstCufNotices *notices, CufError *error)
{
  GstCufHog *self = GST_CUF_HOG (element);
  const Settings *settings = values;

  self->direction = gst_cuf_direction_settle (settings->direction, self->orientation.direction);
  gst_cuf_notice_bit_depth (notices, settings->bit_depth, &self->picture);
  return follow_size (self, &self->picture, settings->direction, error) &&
      cuf_hog_plan (self->core.backend.op,
          &(CufHogParams){
              settings->gamma, settings->bit_depth, gst_cuf_direction_turn (self->direction) },
          &self->picture, error);
}

/* The slot is the whole picture, so boxes for cudatensorsplit count in its upright pixels. */
static GstCufTensorContents *
describe (GstCufHog *self, const GstCufFrame *frame)
{
  GstCufTensorContents *contents = gst_cuf_tensor_contents_new ();
  const GstCufListedFrame listed = { 0,
    gst_cuf_stream_running_time (self->sinkpad, GST_BUFFER_PTS (frame->buffer)),
    gst_cuf_stream_sample_new (self->sinkpad, gst_buffer_ref (frame->buffer)), 0, 1 };
  const CufRect whole = { 0, 0, frame->crop.width, frame->crop.height };
  const GstCufListedSlot slot = { 0, frame->crop,
    cuf_turn_rect (gst_cuf_direction_turn (self->direction), whole, whole.width, whole.height), -1,
    -1, .direction = self->direction };

  contents->shape = self->shape;
  contents->ends_batch = TRUE;
  contents->is_live = g_atomic_int_get (&self->is_live);
  g_array_append_val (contents->frames, listed);
  g_array_append_val (contents->slots, slot);
  return contents;
}

/* NULL on failure. */
static GstBuffer *
make_tensor (GstCufHog *self, GstBuffer *input, CufError *error)
{
  GstCufFrame frame;

  if (!gst_cuf_frame_init (&frame, &self->port, input, error))
    return NULL;

  const CufPicture picture = cuf_picture_crop (&self->port.picture, frame.crop);
  const gboolean is_new = !cuf_picture_equal (&picture, &self->picture);
  self->picture = picture;
  if (!gst_cuf_core_replan (&self->core, is_new, error))
    return NULL;
  gst_cuf_settings_note_frame (&self->core.settings);

  g_autoptr (GstBuffer) held = gst_cuf_frame_hold (&self->core.backend, &frame, error);
  const GstCufFrame *seen =
      held ? gst_cuf_progressive_of (&self->progressive, &self->core.backend, &frame, error) : NULL;
  if (!seen)
    return NULL;

  g_autoptr (GstCufTensorContents) contents = describe (self, &frame);
  GstBuffer *tensor =
      gst_cuf_tensor_pool_make (self->pool, &self->core.backend, seen, 1, contents, error);
  if (tensor)
    gst_buffer_copy_into (tensor, input, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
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
    return gst_cuf_core_drop_frame (&self->core, &error);
  gst_cuf_core_note_good_frame (&self->core);
  gst_clear_buffer (&input);
  return gst_pad_push (self->srcpad, tensor);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstCufHog *self = GST_CUF_HOG (parent);
  GstCaps *caps;

  const GstVideoOrientationMethod tagged = self->orientation.direction;
  gst_cuf_orientation_follow (&self->orientation, event);
  self->core.needs_plan |=
      self->orientation.direction != tagged || GST_EVENT_TYPE (event) == GST_EVENT_CAPS;
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    gst_event_copy_segment (event, &self->segment);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_cuf_core_flush (&self->core);
    gst_cuf_progressive_reset (&self->progressive);
  }
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, event);

  gst_event_parse_caps (event, &caps);
  const gboolean taken = gst_cuf_port_set_caps (&self->port, caps);
  /* A size that will not do is the fault of each frame that has it. */
  if (taken)
    follow_size (self, &self->port.picture,
        gst_cuf_settings_get_int (&self->core.settings, FIELD (direction)), NULL);
  gst_event_unref (event);
  return taken;
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCufHog *self = GST_CUF_HOG (parent);

  /* No meta is offered, as the frames go on to elements that may not read it. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cuf_propose_pool (&self->core, query, 1);
  return gst_cuf_stream_answer_sink_query (&self->core, formats, self->srcpad, pad, query) ||
      gst_pad_query_default (pad, parent, query);
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstCufHog *self = GST_CUF_HOG (parent);
  gboolean is_live;

  if (!gst_cuf_stream_answer_query (GST_ELEMENT (self), GST_PAD_SINK, query) &&
      !gst_cuf_backend_answer_query (&self->core.backend, GST_PAD_SRC, query) &&
      !gst_pad_query_default (pad, parent, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY) {
    gst_query_parse_latency (query, &is_live, NULL, NULL);
    g_atomic_int_set (&self->is_live, is_live);
  }
  return TRUE;
}

static void
stop (GstElement *element)
{
  GstCufHog *self = GST_CUF_HOG (element);

  g_clear_pointer (&self->pool, gst_cuf_tensor_pool_free);
  gst_cuf_port_clear (&self->port);
  gst_cuf_orientation_clear (&self->orientation);
  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  gst_cuf_progressive_clear (&self->progressive);
}

static void
gst_cuf_hog_class_init (GstCufHogClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) tensors = gst_caps_from_string (GST_CUF_TENSOR_CAPS ", type=(string)float32");

  gst_cuf_core_class_init (&klass->core, klass, G_STRUCT_OFFSET (GstCufHog, core));
  gst_cuf_backend_install_properties (G_OBJECT_CLASS (klass));
  klass->core.schema.size = sizeof (Settings);
  klass->core.op_class = &cuf_hog_class;
  klass->core.plan = plan;
  klass->core.stop = stop;
  gst_cuf_core_class_add (klass, FIELD (gamma),
      g_param_spec_boolean (
          "gamma", "Gamma", "Take the square root of each pixel first", TRUE, GST_CUF_PARAM));
  gst_cuf_core_class_add (klass, FIELD (bit_depth), gst_cuf_bit_depth_param ())->accept =
      gst_cuf_accept_bit_depth;
  gst_cuf_core_class_add (
      klass, FIELD (direction), gst_cuf_direction_param (GST_VIDEO_ORIENTATION_AUTO))
      ->accept = gst_cuf_accept_direction;
  gst_cuf_export_install_signal (element_class);

  gst_element_class_set_static_metadata (element_class, "CUDA HOG",
      "Filter/Converter/Video/Tensor/Hardware",
      "Makes a tensor of histograms of oriented gradients, as OpenCV's HOGDescriptor does",
      GST_CUF_AUTHOR);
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
  self->sinkpad = add_pad (GST_ELEMENT (self), "sink", sink_query);
  self->srcpad = add_pad (GST_ELEMENT (self), "src", src_query);
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_use_fixed_caps (self->srcpad);
}
