/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/camera/gstcufcameraoutput.h"

#include "gst/caps/gstcufsilence.h"

#define GAP_PERIOD (200 * G_TIME_SPAN_MILLISECOND)
/* Gaps stay this far behind the frames that are due, since a frame that one covers is lost. */
#define GAP_DELAY (500 * GST_MSECOND)

#define LIKELY_CAPS \
  GST_VIDEO_CAPS_MAKE (GST_VIDEO_FORMATS_ALL) \
  ";" GST_VIDEO_CAPS_MAKE_WITH_FEATURES ("memory:CUDAMemory", GST_VIDEO_FORMATS_ALL)

#define STREAM_LOCK_SCOPE(pad) \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) stream_locker = \
      g_rec_mutex_locker_new (GST_PAD_GET_STREAM_LOCK (pad))

struct _GstCufCameraOutput {
  GstPad parent;
  GThread *thread; /* not the pad's task, which would hold the stream lock while it waits */

  GMutex lock;
  GCond changed;
  gboolean is_started, is_playing;
  GstEvent *eos; /* once the stream is to end */
  GstClockTime latency;

  /* Under the stream lock. All are running times. */
  GstClockTime earliest;     /* that the next frame may have */
  GstClockTime position;     /* where the last frame or gap ends, or none */
  GstClockTime last_arrival; /* of a frame, or none */
};

G_DEFINE_TYPE (GstCufCameraOutput, gst_cuf_camera_output, GST_TYPE_PAD)

static GstElement *
element_of (GstCufCameraOutput *self)
{
  return GST_PAD_PARENT (self);
}

static GstClockTime
get_latency (GstCufCameraOutput *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  return self->latency;
}

static gboolean
is_ending (GstCufCameraOutput *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  return self->eos != NULL;
}

/* With the stream lock held, as are the next two. */
static void
push_caps (GstCufCameraOutput *self, GstCaps *caps)
{
  GstPad *pad = GST_PAD (self);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  GstSegment segment;

  gst_cuf_pad_start_stream (pad);
  if (!current || !gst_caps_is_equal (caps, current))
    gst_pad_push_event (pad, gst_event_new_caps (caps));
  if (!gst_cuf_pad_has_event (pad, GST_EVENT_SEGMENT)) {
    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_pad_push_event (pad, gst_event_new_segment (&segment));
  }
}

/* A gap needs a segment, and that needs caps, even if no camera has answered yet. */
static gboolean
push_likely_caps (GstCufCameraOutput *self)
{
  g_autoptr (GstCaps) likely = gst_caps_from_string (LIKELY_CAPS);
  g_autoptr (GstCaps) caps = gst_cuf_pad_find_likely_caps (GST_PAD (self), likely, "NV12");

  if (caps)
    push_caps (self, caps);
  return caps != NULL;
}

static void
push_gap_if_due (GstCufCameraOutput *self)
{
  const GstClockTime now = gst_element_get_current_running_time (element_of (self));
  const GstClockTime end = now - MIN (now, get_latency (self) + GAP_DELAY);
  const gboolean is_first = !GST_CLOCK_TIME_IS_VALID (self->position);
  const GstClockTime start = is_first ? end : self->position;
  /* Gaps would keep ahead of a camera whose frames are always late. */
  const gboolean has_frames =
      GST_CLOCK_TIME_IS_VALID (self->last_arrival) && now < self->last_arrival + GAP_DELAY;

  /* The first gap is empty, and lets the sinks start. */
  if (!GST_CLOCK_TIME_IS_VALID (now) || has_frames || (!is_first && end <= start))
    return;
  if (!gst_cuf_pad_has_event (GST_PAD (self), GST_EVENT_CAPS) && !push_likely_caps (self))
    return;
  self->earliest = self->position = end;
  gst_pad_push_event (GST_PAD (self), gst_event_new_gap (start, end - start));
}

static gpointer
send_gaps_and_eos (gpointer data)
{
  GstCufCameraOutput *self = data;

  g_mutex_lock (&self->lock);
  while (self->is_started && !self->eos) {
    if (!self->is_playing) {
      g_cond_wait (&self->changed, &self->lock);
      continue;
    }
    g_mutex_unlock (&self->lock);
    GST_PAD_STREAM_LOCK (self);
    push_gap_if_due (self);
    GST_PAD_STREAM_UNLOCK (self);
    g_mutex_lock (&self->lock);
    if (self->is_started && !self->eos)
      g_cond_wait_until (&self->changed, &self->lock, g_get_monotonic_time () + GAP_PERIOD);
  }
  GstEvent *eos = self->is_started ? gst_event_ref (self->eos) : NULL;
  g_mutex_unlock (&self->lock);

  if (eos) {
    STREAM_LOCK_SCOPE (self);

    if (!gst_cuf_pad_has_event (GST_PAD (self), GST_EVENT_CAPS) && !push_likely_caps (self))
      gst_cuf_pad_start_stream (GST_PAD (self));
    gst_pad_push_event (GST_PAD (self), eos);
  }
  return NULL;
}

void
gst_cuf_camera_output_start (GstCufCameraOutput *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  gst_clear_event (&self->eos);
  self->is_started = TRUE;
  self->latency = GST_CUF_CAMERA_LATENCY;
  self->earliest = 0;
  self->position = self->last_arrival = GST_CLOCK_TIME_NONE;
  self->thread = g_thread_new ("camera-gaps", send_gaps_and_eos, self);
}

void
gst_cuf_camera_output_stop (GstCufCameraOutput *self)
{
  g_mutex_lock (&self->lock);
  self->is_started = FALSE;
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&self->thread, g_thread_join);
}

void
gst_cuf_camera_output_set_playing (GstCufCameraOutput *self, gboolean is_playing)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->is_playing = is_playing;
  g_cond_signal (&self->changed);
}

void
gst_cuf_camera_output_raise_latency (GstCufCameraOutput *self, GstClockTime latency)
{
  g_mutex_lock (&self->lock);
  const gboolean rises = GST_CLOCK_TIME_IS_VALID (latency) && latency > self->latency;
  if (rises)
    self->latency = latency;
  g_mutex_unlock (&self->lock);

  if (rises)
    gst_element_post_message (
        element_of (self), gst_message_new_latency (GST_OBJECT (element_of (self))));
}

void
gst_cuf_camera_output_end (GstCufCameraOutput *self, GstEvent *eos)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  gst_event_take (&self->eos, eos);
  g_cond_signal (&self->changed);
}

GstClockTime
gst_cuf_camera_output_next_time (GstCufCameraOutput *self)
{
  STREAM_LOCK_SCOPE (self);
  const GstClockTime now = gst_element_get_current_running_time (element_of (self));

  return GST_CLOCK_TIME_IS_VALID (now) ? MAX (now, self->earliest) : self->earliest;
}

GstFlowReturn
gst_cuf_camera_output_push (GstCufCameraOutput *self, GstBuffer *frame)
{
  STREAM_LOCK_SCOPE (self);
  g_autoptr (GstBuffer) owned = frame;
  const GstClockTime time = GST_BUFFER_PTS (frame);

  if (is_ending (self))
    return GST_FLOW_EOS;
  self->last_arrival = gst_element_get_current_running_time (element_of (self));
  if (time < self->earliest) {
    GST_DEBUG_OBJECT (self, "dropping the frame of %" GST_TIME_FORMAT, GST_TIME_ARGS (time));
    return GST_CUF_FLOW_TOO_LATE;
  }
  self->earliest = time + 1;
  self->position = time + (GST_BUFFER_DURATION_IS_VALID (frame) ? GST_BUFFER_DURATION (frame) : 1);

  const GstFlowReturn flow = gst_pad_push (GST_PAD (self), g_steal_pointer (&owned));
  /* Nothing would restart the camera after a flush that began downstream. */
  if (flow >= GST_FLOW_OK || flow == GST_FLOW_FLUSHING)
    return GST_FLOW_OK;
  if (flow != GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (element_of (self), flow);
  gst_cuf_camera_output_end (self, gst_event_new_eos ());
  return GST_FLOW_EOS;
}

void
gst_cuf_camera_output_push_event (GstCufCameraOutput *self, GstEvent *event)
{
  STREAM_LOCK_SCOPE (self);
  g_autoptr (GstEvent) owned = event;
  GstCaps *caps;

  if (is_ending (self))
    return;
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    push_caps (self, caps);
  } else if (gst_cuf_pad_has_event (GST_PAD (self), GST_EVENT_SEGMENT)) {
    gst_pad_push_event (GST_PAD (self), g_steal_pointer (&owned));
  }
}

gboolean
gst_cuf_camera_output_query_peer (GstCufCameraOutput *self, GstQuery *query)
{
  if (!GST_QUERY_IS_SERIALIZED (query))
    return gst_pad_peer_query (GST_PAD (self), query);

  STREAM_LOCK_SCOPE (self);
  return gst_pad_peer_query (GST_PAD (self), query);
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstFormat format;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_LATENCY:
      gst_query_set_latency (
          query, TRUE, get_latency (GST_CUF_CAMERA_OUTPUT (pad)), GST_CLOCK_TIME_NONE);
      return TRUE;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format, FALSE, -1, -1);
      return TRUE;
    default:
      return gst_pad_query_default (pad, parent, query);
  }
}

/* A request to reconfigure stays in the pad's flags, where the connection finds it. */
static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);

  gst_event_unref (event);
  return type == GST_EVENT_LATENCY || type == GST_EVENT_RECONFIGURE;
}

static void
finalize (GObject *object)
{
  GstCufCameraOutput *self = GST_CUF_CAMERA_OUTPUT (object);

  gst_clear_event (&self->eos);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_cuf_camera_output_parent_class)->finalize (object);
}

static void
gst_cuf_camera_output_class_init (GstCufCameraOutputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_cuf_camera_output_init (GstCufCameraOutput *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->latency = GST_CUF_CAMERA_LATENCY;
  gst_pad_set_query_function (GST_PAD (self), handle_query);
  gst_pad_set_event_function (GST_PAD (self), handle_event);
}
