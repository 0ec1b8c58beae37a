/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/tensor/gstcuftensorpad.h"

#include "gst/element/gstcuforientation.h"
#include "gst/frames/gstcufhostframe.h"
#include "gst/frames/gstcufprogressive.h"
#include "gst/meta/gstcufmeta.h"
#include "gst/tensor/gstcufstreams.h"

enum {
  PROP_DROPPED = 1
};

/* A camera's frame is not waited for if its time lies further ahead than this. */
#define MAX_LEAD GST_SECOND

/* One thread's view of the stream. The two threads may be at different caps. */
typedef struct {
  GstCaps *caps;
  GstCufPort port;
  guint quiet; /* for gst_cuf_warn_once() */
} Side;

struct _GstCufTensorPad {
  GstAggregatorPad parent;
  GstCufInputState *inputs;
  GstPadChainFunction queue_buffer; /* the aggregator's own */
  Side arriving, leaving;
  gint since_picked; /* frames from the last that got slots, or 0 before the first */
  CufRect picked_crop;
  GstCufProgressive progressive; /* for the aggregator's thread */

  /* For the streaming thread. */
  GstCufNotices caveats;
  GstCufOrientation orientation;
  GstClockTime last_time;   /* the last frame's running time, or else its time of arrival */
  GstClockTime mean_period; /* by those times, since caps may promise more frames than come */

  gint is_camera; /* atomic: its source has said that it is live */

  /* Held to take from the queue, which both threads do. */
  GMutex lock;
  GstBuffer *last_carrier; /* in the queue, with nothing behind it; or NULL */
  GQueue events;           /* that wait for the next arrival */
  gboolean is_detached, has_started;
  gboolean is_overrun; /* each frame replaces the last, until one is taken */
  guint64 dropped;
};

G_DEFINE_TYPE (GstCufTensorPad, gst_cuf_tensor_pad, GST_TYPE_AGGREGATOR_PAD)

static G_DEFINE_QUARK (GstCufArrivals, arrivals);

static void
free_events (GList *events)
{
  g_list_free_full (events, (GDestroyNotify) gst_event_unref);
}

void
gst_cuf_arrival_clear (GstCufArrival *arrival)
{
  g_clear_pointer (&arrival->sample, gst_sample_unref);
  g_clear_pointer (&arrival->events, free_events);
}

/* A GArray of GstCufArrival, the oldest first. It is never empty while the carrier is queued. */
static GArray *
arrivals_of (GstBuffer *carrier)
{
  return gst_mini_object_get_qdata (GST_MINI_OBJECT (carrier), arrivals_quark ());
}

static GstBuffer *
carrier_new (const GstCufArrival *arrival, GstClockTime pts, GstClockTime duration)
{
  GstBuffer *carrier = gst_buffer_new ();
  GArray *arrivals = g_array_sized_new (FALSE, FALSE, sizeof *arrival, 1);

  g_array_set_clear_func (arrivals, (GDestroyNotify) gst_cuf_arrival_clear);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (carrier), arrivals_quark (),
      g_array_append_vals (arrivals, arrival, 1), (GDestroyNotify) g_array_unref);
  GST_BUFFER_PTS (carrier) = pts;
  GST_BUFFER_DURATION (carrier) = duration;
  return carrier;
}

/* With the lock held, as is the next. The result is borrowed, and lasts while `carrier` does. */
static GstCufArrival *
find_oldest (GstCufTensorPad *self, GstBuffer **carrier)
{
  *carrier = self->is_detached ? NULL : gst_aggregator_pad_peek_buffer (&self->parent);
  return *carrier && arrivals_of (*carrier)->len > 0
      ? &g_array_index (arrivals_of (*carrier), GstCufArrival, 0)
      : NULL;
}

static void
remove_oldest (GstCufTensorPad *self, GstBuffer *carrier)
{
  if (g_array_remove_index (arrivals_of (carrier), 0)->len > 0)
    return;
  if (carrier == self->last_carrier)
    gst_clear_buffer (&self->last_carrier);
  gst_aggregator_pad_drop_buffer (&self->parent);
}

gboolean
gst_cuf_tensor_pad_peek (GstCufTensorPad *self, GstCufArrival *arrival)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  g_autoptr (GstBuffer) carrier = NULL;
  const GstCufArrival *oldest = find_oldest (self, &carrier);

  if (!oldest)
    return FALSE;
  *arrival = *oldest;
  arrival->events = NULL;
  if (arrival->sample)
    gst_sample_ref (arrival->sample);
  return TRUE;
}

gboolean
gst_cuf_tensor_pad_take (GstCufTensorPad *self, GstCufArrival *arrival)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  g_autoptr (GstBuffer) carrier = NULL;
  GstCufArrival *oldest = find_oldest (self, &carrier);

  self->is_overrun = FALSE;
  if (!oldest)
    return FALSE;
  *arrival = *oldest;
  *oldest = (GstCufArrival){ 0 };
  remove_oldest (self, carrier);
  if (!self->has_started) {
    gst_cuf_progressive_reset (&self->progressive);
    self->since_picked = 0;
  }
  self->has_started |= arrival->sample != NULL;
  return TRUE;
}

GList *
gst_cuf_tensor_pad_take_last_events (GstCufTensorPad *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  GList *events = self->events.head;

  g_queue_init (&self->events);
  return events;
}

gboolean
gst_cuf_tensor_pad_skips (GstCufTensorPad *self, const GstCufFrame *frame, gint interval)
{
  const gboolean skips = self->since_picked > 0 && self->since_picked < interval &&
      memcmp (&frame->crop, &self->picked_crop, sizeof frame->crop) == 0;

  self->since_picked = skips ? self->since_picked + 1 : 1;
  self->picked_crop = frame->crop;
  return skips;
}

gboolean
gst_cuf_tensor_pad_has_started (GstCufTensorPad *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  return self->has_started;
}

/* With the lock held. */
static void
count_dropped (GstCufTensorPad *self)
{
  GST_CUF_LOCK_SCOPE (&self->inputs->lock);

  self->inputs->dropped++;
  self->dropped++;
}

static void
side_clear (Side *side)
{
  gst_clear_caps (&side->caps);
  gst_cuf_port_clear (&side->port);
  side->quiet = 0;
}

/* False without usable caps. */
static gboolean
side_take_caps (Side *side, GstCaps *caps)
{
  if (gst_caps_replace (&side->caps, caps) && caps)
    gst_cuf_port_set_caps (&side->port, caps);
  return caps && side->port.picture.format;
}

/* One camera's bad frames must not end the others, so they are never an error. */
static void
side_note (GstCufTensorPad *self, Side *side, const CufError *fault)
{
  CufError warning = { 0 };

  if (fault->kind != CUF_ERROR_NONE) {
    GST_CUF_LOCK_SCOPE (&self->lock);

    count_dropped (self);
    (void) cuf_reword (
        &warning, *fault, "on %s, %s; dropping such frames", GST_PAD_NAME (self), fault->message);
  }
  gst_cuf_warn_once (self, &side->quiet, &warning);
}

const GstCufFrame *
gst_cuf_tensor_pad_open (GstCufTensorPad *self, GstCufArrival *arrival)
{
  side_take_caps (&self->leaving, gst_sample_get_caps (arrival->sample));
  /* This thread may be the one in which GStreamer frees the frame. */
  if (self->leaving.port.cuda_memory)
    cuf_driver_ignore_captures_for_good ();
  arrival->frame.port = &self->leaving.port;
  return &arrival->frame;
}

const GstCufFrame *
gst_cuf_tensor_pad_deinterlace (GstCufTensorPad *self, const GstCufFrame *frame, CufError *error)
{
  return gst_cuf_progressive_of (&self->progressive, self->inputs->backend, frame, error);
}

void
gst_cuf_tensor_pad_note_frame (GstCufTensorPad *self, const CufError *fault)
{
  side_note (self, &self->leaving, fault);
}

/* With the lock held. In a live pipeline, drops what an arrival makes needless, and gives it their
 * events. False if that is the arrival itself. */
static gboolean
make_way (GstCufTensorPad *self, GstCufArrival *arrival, const GstCufPace *pace, GstClockTime now)
{
  for (;;) {
    g_autoptr (GstBuffer) carrier = NULL;
    GstCufArrival *oldest = find_oldest (self, &carrier);

    if (!oldest || !arrival->sample)
      return !oldest;
    if (oldest->sample) {
      self->is_overrun |=
          gst_cuf_pace_is_too_slow (pace, now, oldest->wait_start, self->mean_period);
      /* A file beside the cameras could replace frames as fast as it decodes them. */
      if (!self->is_overrun || arrival->wait_start > now)
        return TRUE;
      GST_INFO_OBJECT (self, "the consumer is slow; dropping the frame of %" GST_TIME_FORMAT,
          GST_TIME_ARGS (oldest->frame_time));
      count_dropped (self);
    } else if (oldest->events && !self->is_overrun) {
      return TRUE;
    }
    arrival->events = g_list_concat (arrival->events, g_steal_pointer (&oldest->events));
    remove_oldest (self, carrier);
  }
}

/* Takes the arrival. Returns the carrier that is to be queued for it, or NULL if none is. */
static GstBuffer *
place (GstCufTensorPad *self, GstCufArrival arrival, GstClockTime now, GstClockTime pts,
    GstClockTime duration)
{
  g_mutex_lock (&self->inputs->lock);
  const GstCufPace pace = self->inputs->pace;
  g_mutex_unlock (&self->inputs->lock);

  const gboolean is_live = GST_CLOCK_TIME_IS_VALID (pace.latency) && GST_CLOCK_TIME_IS_VALID (now);
  GST_CUF_LOCK_SCOPE (&self->lock);

  if (is_live && !make_way (self, &arrival, &pace, now))
    return NULL;
  arrival.events = g_list_concat (arrival.events, self->events.head);
  g_queue_init (&self->events);

  /* After an error the aggregator has emptied its queue, and a new carrier brings back the cause.
   */
  if (is_live && arrival.wait_start <= now && self->last_carrier &&
      arrivals_of (self->last_carrier)->len < GST_CUF_PACE_FRAMES &&
      gst_aggregator_pad_has_buffer (&self->parent)) {
    g_array_append_val (arrivals_of (self->last_carrier), arrival);
    return NULL;
  }
  gst_clear_buffer (&self->last_carrier);
  self->last_carrier = carrier_new (&arrival, pts, duration);
  return gst_buffer_ref (self->last_carrier);
}

static GstClockTime
end_of (GstCufTensorPad *self, GstClockTime running_time, GstClockTime pts, GstClockTime duration)
{
  if (!GST_CLOCK_TIME_IS_VALID (running_time))
    return GST_CLOCK_TIME_NONE;

  const GstClockTime end = GST_CLOCK_TIME_IS_VALID (duration)
      ? gst_cuf_stream_running_time (GST_PAD (self), pts + duration)
      : GST_CLOCK_TIME_NONE;
  return GST_CLOCK_TIME_IS_VALID (end) && end > running_time
      ? end
      : running_time + GST_CUF_USUAL_FRAME_DURATION;
}

static gboolean
is_far_ahead (GstCufTensorPad *self, GstClockTime running_time, GstClockTime now)
{
  return g_atomic_int_get (&self->is_camera) && GST_CLOCK_TIME_IS_VALID (running_time) &&
      GST_CLOCK_TIME_IS_VALID (now) && running_time > now + MAX_LEAD;
}

static gboolean
has_other_pads (GstElement *element)
{
  GST_OBJECT_LOCK (element);
  const gboolean has = element->numsinkpads > 1;
  GST_OBJECT_UNLOCK (element);

  return has;
}

/* A sink would wait for a frame whose time has leapt ahead, with all later ones behind it. If those
 * follow the leap, they keep their times. Takes the frame. */
static GstBuffer *
take_time (GstCufTensorPad *self, GstBuffer *frame, GstClockTime now)
{
  const GstClockTime own = gst_cuf_stream_running_time (GST_PAD (self), GST_BUFFER_PTS (frame)),
                     time = GST_CLOCK_TIME_IS_VALID (own) ? own : now, last = self->last_time;

  self->last_time = time;
  if (!GST_CLOCK_TIME_IS_VALID (last) || !GST_CLOCK_TIME_IS_VALID (time)) {
    if (GST_BUFFER_DURATION_IS_VALID (frame) && GST_BUFFER_DURATION (frame) > 0)
      self->mean_period = GST_BUFFER_DURATION (frame);
    return frame;
  }
  self->mean_period = gst_cuf_pace_average (self->mean_period, time - MIN (time, last));
  if (!is_far_ahead (self, own, now) || own < last + MAX (MAX_LEAD, 4 * self->mean_period))
    return frame;

  frame = gst_cuf_make_writable (frame);
  GST_BUFFER_PTS (frame) -= MIN (own - (last + 1), GST_BUFFER_PTS (frame));
  GST_BUFFER_DTS (frame) = GST_CLOCK_TIME_NONE;
  return frame;
}

/* Takes the buffer of the frame, which is NULL for a gap. */
static GstFlowReturn
enqueue (GstCufTensorPad *self, GstCufFrame *frame, GstClockTime pts, GstClockTime duration)
{
  GstElement *element = self->inputs->backend->element;
  const GstClockTime now = gst_element_get_current_running_time (element);

  if (frame) {
    GstBuffer *timed = take_time (self, frame->buffer, now);

    if (timed != frame->buffer)
      gst_cuf_frame_init (frame, frame->port, timed, NULL);
    pts = GST_BUFFER_PTS (timed);
  }

  const GstClockTime own = gst_cuf_stream_running_time (GST_PAD (self), pts);
  GstCufArrival arrival = { frame ? gst_cuf_stream_sample_new (GST_PAD (self), frame->buffer)
                                  : NULL,
    own, GST_CLOCK_TIME_IS_VALID (own) ? own : now, end_of (self, own, pts, duration), own,
    self->orientation.direction };
  if (frame)
    arrival.frame = *frame;
  if (is_far_ahead (self, own, now) && has_other_pads (element)) {
    arrival.running_time = arrival.wait_start = now;
    arrival.end_time -= own - now;
  }

  GstBuffer *carrier = place (self, arrival, now, pts, duration);
  return carrier ? self->queue_buffer (GST_PAD (self), GST_OBJECT (element), carrier) : GST_FLOW_OK;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstCufTensorPad *self = GST_CUF_TENSOR_PAD (pad);
  const GstClockTime pts = GST_BUFFER_PTS (buffer), duration = GST_BUFFER_DURATION (buffer);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstBuffer *held = NULL;
  CufError fault = { 0 };
  GstCufFrame frame;

  if (!gst_cuf_is_empty_gap (buffer)) {
    if (!side_take_caps (&self->arriving, caps))
      cuf_error_set (
          &fault, CUF_ERROR_BAD_FRAME, "a frame came without caps, as when a decoder is missing");
    else if (gst_cuf_frame_init (&frame, &self->arriving.port, buffer, &fault))
      held = gst_cuf_frame_hold (self->inputs->backend, &frame, &fault);
    side_note (self, &self->arriving, &fault);
  }
  gst_buffer_unref (buffer);
  /* A frame that is dropped becomes a gap, so that the streams of files stay in step. */
  return enqueue (self, held ? &frame : NULL, pts, duration);
}

/* The aggregator takes a query that fails for one of a pipeline that is not live, and then waits
 * for every pad. So a source that has no answer is left out once there is a camera. The sources'
 * limits are left out too, since frames wait here: one below another's latency fails the query. */
static GstPadProbeReturn
query_latency (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstCufTensorPad *self = GST_CUF_TENSOR_PAD (pad);
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstPad) peer =
      GST_QUERY_TYPE (query) == GST_QUERY_LATENCY ? gst_pad_get_peer (pad) : NULL;
  gboolean is_live = FALSE;
  GstClockTime least = 0;

  if (!peer)
    return GST_PAD_PROBE_OK;

  const gboolean has_answer = gst_pad_query (peer, query);
  if (has_answer)
    gst_query_parse_latency (query, &is_live, &least, NULL);
  gst_query_set_latency (
      query, is_live, GST_CLOCK_TIME_IS_VALID (least) ? least : 0, GST_CLOCK_TIME_NONE);
  g_atomic_int_set (&self->is_camera, is_live);

  GST_CUF_LOCK_SCOPE (&self->inputs->lock);
  self->inputs->has_camera |= is_live;
  return has_answer || self->inputs->has_camera ? GST_PAD_PROBE_HANDLED : GST_PAD_PROBE_DROP;
}

static void
post_caveats (GstCufTensorPad *self, const GstCaps *caps)
{
  const gchar *name = GST_PAD_NAME (self);
  GstCufNotices found = { 0 };
  GstCufPort port = { 0 };

  if (!gst_cuf_port_set_caps (&port, caps))
    return;
  if (port.has_absurd_pixels)
    gst_cuf_caveat (&found,
        "the pixel-aspect-ratio on %s leaves no picture to show; using square pixels", name);
  gst_cuf_notices_post (self, &self->caveats, &found);
}

GstFlowReturn
gst_cuf_tensor_pad_receive_event (GstCufTensorPad *self, GstEvent *event, gboolean is_queued)
{
  GstClockTime pts, duration;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    post_caveats (self, caps);
  }
  gst_cuf_orientation_follow (&self->orientation, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    gst_event_parse_gap (event, &pts, &duration);
    return enqueue (self, NULL, pts, duration);
  }

  GstEvent *wrapped =
      GST_EVENT_IS_STICKY (event) ? NULL : gst_cuf_stream_event_new (GST_PAD (self), event);
  GST_CUF_LOCK_SCOPE (&self->lock);
  if (wrapped)
    g_queue_push_tail (&self->events, wrapped);
  if (is_queued)
    gst_clear_buffer (&self->last_carrier);
  return GST_FLOW_OK;
}

void
gst_cuf_tensor_pad_attach (GstCufTensorPad *self, GstCufInputState *inputs)
{
  self->inputs = inputs;
  self->queue_buffer = GST_PAD_CHAINFUNC (self);
  gst_pad_set_chain_function (GST_PAD (self), chain);
  gst_pad_add_probe (GST_PAD (self), GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      query_latency, NULL, NULL);
}

/* With the lock held. */
static void
forget_stream (GstCufTensorPad *self)
{
  gst_clear_buffer (&self->last_carrier);
  g_queue_clear_full (&self->events, (GDestroyNotify) gst_event_unref);
  self->has_started = FALSE;
}

void
gst_cuf_tensor_pad_stop (GstCufTensorPad *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  side_clear (&self->arriving);
  side_clear (&self->leaving);
  gst_cuf_progressive_clear (&self->progressive);
  self->caveats.count = 0;
  self->last_time = GST_CLOCK_TIME_NONE;
  self->mean_period = GST_CUF_USUAL_FRAME_DURATION;
  self->is_overrun = FALSE;
  gst_cuf_orientation_clear (&self->orientation);
  forget_stream (self);
}

/* GStreamer 1.22 empties the queue of a released pad without its lock. */
void
gst_cuf_tensor_pad_detach (GstCufTensorPad *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->is_detached = TRUE;
}

GParamSpec *
gst_cuf_dropped_param (void)
{
  return g_param_spec_uint64 ("dropped", "Dropped",
      "Frames that were dropped, as damaged or for a slow consumer", 0, G_MAXUINT64, 0,
      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
}

static GstFlowReturn
flush (GstAggregatorPad *pad, GstAggregator *aggregator)
{
  GST_CUF_LOCK_SCOPE (&GST_CUF_TENSOR_PAD (pad)->lock);

  forget_stream (GST_CUF_TENSOR_PAD (pad));
  return GST_FLOW_OK;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_CUF_LOCK_SCOPE (&GST_CUF_TENSOR_PAD (object)->lock);

  g_value_set_uint64 (value, GST_CUF_TENSOR_PAD (object)->dropped);
}

static void
finalize (GObject *object)
{
  gst_cuf_tensor_pad_stop (GST_CUF_TENSOR_PAD (object));
  g_mutex_clear (&GST_CUF_TENSOR_PAD (object)->lock);
  G_OBJECT_CLASS (gst_cuf_tensor_pad_parent_class)->finalize (object);
}

static void
gst_cuf_tensor_pad_class_init (GstCufTensorPadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = get_property;
  object_class->finalize = finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = flush;
  g_object_class_install_property (object_class, PROP_DROPPED, gst_cuf_dropped_param ());
}

static void
gst_cuf_tensor_pad_init (GstCufTensorPad *self)
{
  g_mutex_init (&self->lock);
  gst_cuf_tensor_pad_stop (self);
}
