/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare: exact sums between a stream and a reference, or between its own frames. */
#include <gst/base/gstaggregator.h>

#include "gst/base/gstcufcaps.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/gstcufscores.h"

/* For streams that name neither durations nor a frame rate. */
#define DEFAULT_DURATION (GST_SECOND / 25)

/* A pad queues a frame, one is being compared, and one is kept for the next. */
enum {
  HELD_BUFFERS = 3
};

enum {
  PROP_WAIT_FOR_REFERENCE = GST_CUF_BACKEND_N_PROPERTIES + 1
};

typedef struct {
  GstAggregatorPad *pad;
  GstCufPort port;
  GstBuffer *last; /* the frame most recently taken from the pad */
  GstClockTime last_time;
} Input;

G_DECLARE_FINAL_TYPE (GstCufCompare, gst_cuf_compare, GST_CUF, COMPARE, GstAggregator)

struct _GstCufCompare {
  GstAggregator parent;
  GstCufBackend backend;
  Input stream, reference;
  gint linked, waits_for_link; /* of the reference pad */
  gboolean was_alone;          /* for the last frame */
  GstCufScores scores;
  GQueue waiting_tags; /* events */
  gboolean warned;
};

G_DEFINE_TYPE (GstCufCompare, gst_cuf_compare, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (
    cudacompare, "cudacompare", GST_RANK_NONE, gst_cuf_compare_get_type ());

#define PARENT GST_AGGREGATOR_CLASS (gst_cuf_compare_parent_class)

static gboolean
is_alone (GstCufCompare *self)
{
  return !g_atomic_int_get (&self->linked) && !g_atomic_int_get (&self->waits_for_link);
}

static GstClockTime
running_time (const Input *input, GstBuffer *buffer)
{
  const GstSegment *segment = &input->pad->segment;

  return segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
}

static GstClockTime
duration (const Input *input, GstBuffer *buffer)
{
  const GstVideoInfo *info = &input->port.info;

  if (buffer && GST_BUFFER_DURATION_IS_VALID (buffer))
    return GST_BUFFER_DURATION (buffer);
  return info->fps_n > 0 ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n)
                         : DEFAULT_DURATION;
}

static GstClockTime
distance (GstClockTime a, GstClockTime b)
{
  return a > b ? a - b : b - a;
}

static void
take_frame (Input *input)
{
  gst_clear_buffer (&input->last);
  input->last = gst_aggregator_pad_pop_buffer (input->pad);
  input->last_time = input->last ? running_time (input, input->last) : GST_CLOCK_TIME_NONE;
}

/* Moves the reference on towards a time. True once its last frame is the nearest there will be. */
static gboolean
advance_reference (Input *reference, GstClockTime time, gboolean timeout)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (reference->pad);

  if (!next)
    return timeout || gst_aggregator_pad_is_eos (reference->pad);
  if (gst_buffer_get_size (next) == 0) {
    gst_aggregator_pad_drop_buffer (reference->pad);
    return FALSE;
  }

  /* Frames without times pair in order. */
  const GstClockTime next_time = running_time (reference, next);
  if (!GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (next_time)) {
    take_frame (reference);
    return !GST_CLOCK_TIME_IS_VALID (time) || !GST_BUFFER_PTS_IS_VALID (next);
  }

  /* Waiting for one more frame would stall a tee, so one that is near enough settles it. */
  if (next_time <= time) {
    const GstClockTime interval = reference->last
        ? MIN (distance (next_time, reference->last_time), duration (reference, next))
        : duration (reference, next);
    take_frame (reference);
    return time - next_time <= interval / 2;
  }
  if (!reference->last ||
      (reference->last_time <= time && next_time - time < time - reference->last_time))
    take_frame (reference);
  return TRUE;
}

static gboolean
is_near (const Input *reference, GstClockTime time, GstClockTime frame_duration)
{
  return reference->last &&
      (!GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (reference->last_time) ||
          distance (time, reference->last_time) <= frame_duration / 2);
}

/* Streams that never matched are a mistake. Those that did may be changing their caps in turn. */
static GstFlowReturn
refuse_pair (GstCufCompare *self, const GstCufFrame *frame, const GstCufFrame *other)
{
  CufError error = { 0 };

  self->scores.unpaired++;
  if (other->port == frame->port || self->warned)
    return GST_FLOW_OK;
  cuf_error_set (&error, CUF_ERROR_INVALID, "cannot compare %s %dx%d with a reference of %s %dx%d",
      frame->layout.format->name, frame->crop.width, frame->crop.height, other->layout.format->name,
      other->crop.width, other->crop.height);
  if (self->scores.frames == 0)
    return gst_cuf_backend_fail (&self->backend, &error);
  GST_ELEMENT_WARNING (self, STREAM, FORMAT, ("%s", error.message), (NULL));
  self->warned = TRUE;
  return GST_FLOW_OK;
}

static GstFlowReturn
compare (GstCufCompare *self, GstBuffer *buffer, GstClockTime time, Input *partner)
{
  CufError error = { 0 };
  CufComparison comparison;
  GstCufFrame frame, other;

  if (!gst_cuf_frame_init (&frame, &self->stream.port, buffer, &error) ||
      !gst_cuf_frame_init (&other, &partner->port, partner->last, &error))
    return gst_cuf_backend_fail (&self->backend, &error);
  if (frame.layout.format != other.layout.format || frame.crop.width != other.crop.width ||
      frame.crop.height != other.crop.height)
    return refuse_pair (self, &frame, &other);
  if (!gst_cuf_frames_run (&self->backend, &frame, &other, GST_MAP_READ, &error) ||
      !cuf_compare_read (self->backend.op, &comparison, &error))
    return gst_cuf_backend_fail (&self->backend, &error);

  self->warned = FALSE;
  gst_element_post_message (GST_ELEMENT (self),
      gst_message_new_element (GST_OBJECT (self),
          gst_cuf_scores_add (&self->scores, &comparison, self->stream.port.info.finfo,
              frame.crop.width, frame.crop.height, time)));
  return GST_FLOW_OK;
}

/* The aggregator would drop these, and send the segment only with the next frame. */
static void
push_stream_event (GstCufCompare *self, GstEvent *event)
{
  GstPad *pad = GST_AGGREGATOR_SRC_PAD (self);
  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

  if (!segment)
    gst_pad_push_event (pad, gst_event_new_segment (&self->stream.pad->segment));
  gst_pad_push_event (pad, event);
}

/* A decoder can send tags ahead of the caps and the segment, which must leave first. */
static void
push_waiting_tags (GstCufCompare *self)
{
  if (!self->stream.port.picture.format || self->stream.pad->segment.format == GST_FORMAT_UNDEFINED)
    return;
  while (!g_queue_is_empty (&self->waiting_tags))
    push_stream_event (self, g_queue_pop_head (&self->waiting_tags));
}

/* Differences between a stream's own frames do not belong in the score against a reference. */
static void
note_partner (GstCufCompare *self, gboolean alone)
{
  if (self->was_alone && !alone) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("the reference was linked after the first frames had passed; set wait-for-reference to "
         "compare them too"),
        (NULL));
    self->scores = (GstCufScores){ .unpaired = self->scores.frames + self->scores.unpaired };
  }
  self->was_alone = alone;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (self->stream.pad);
  const gboolean alone = is_alone (self);
  GstFlowReturn flow = GST_FLOW_OK;

  if (!buffer && !gst_aggregator_pad_is_eos (self->stream.pad))
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  if (!buffer) {
    gst_element_post_message (GST_ELEMENT (self),
        gst_message_new_element (GST_OBJECT (self), gst_cuf_scores_summary (&self->scores)));
    return GST_FLOW_EOS;
  }
  if (!self->stream.port.picture.format)
    return GST_FLOW_NOT_NEGOTIATED;

  const GstClockTime time = running_time (&self->stream, buffer);
  const gboolean is_gap = gst_cuf_is_empty_gap (buffer);
  if (!is_gap && !alone && !advance_reference (&self->reference, time, timeout))
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  gst_aggregator_selected_samples (aggregator, GST_BUFFER_PTS (buffer), GST_BUFFER_DTS (buffer),
      GST_BUFFER_DURATION (buffer), NULL);
  gst_aggregator_pad_drop_buffer (self->stream.pad);
  if (is_gap) {
    if (GST_BUFFER_PTS_IS_VALID (buffer))
      push_stream_event (
          self, gst_event_new_gap (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
    return GST_FLOW_OK;
  }

  note_partner (self, alone);

  if (alone ? self->stream.last != NULL
            : self->reference.port.picture.format &&
              is_near (&self->reference, time, duration (&self->stream, buffer)))
    flow = compare (self, buffer, time, alone ? &self->stream : &self->reference);
  else
    self->scores.unpaired++;
  gst_buffer_replace (&self->stream.last, alone ? buffer : NULL);
  if (!GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (self->reference.last_time))
    gst_clear_buffer (&self->reference.last);
  return flow == GST_FLOW_OK ? gst_aggregator_finish_buffer (aggregator, g_steal_pointer (&buffer))
                             : flow;
}

/* In a live pipeline, a reference that stalls must not hold the stream up. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  const Input *stream = &GST_CUF_COMPARE (aggregator)->stream;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (stream->pad);

  if (!buffer)
    return gst_aggregator_pad_is_eos (stream->pad) ? 0 : GST_CLOCK_TIME_NONE;
  return running_time (stream, buffer);
}

/* An aggregator waits for data and for flushes on every pad, so an unlinked reference plays an
 * empty stream that follows the other's flushes. */
static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const GstEventType type = GST_EVENT_TYPE (event);
  const gboolean flushes = type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP;

  if (pad == self->stream.pad && is_alone (self)) {
    if (flushes)
      PARENT->sink_event_pre_queue (aggregator, self->reference.pad, gst_event_ref (event));
    if (type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP)
      PARENT->sink_event_pre_queue (aggregator, self->reference.pad, gst_event_new_eos ());
  }
  return PARENT->sink_event_pre_queue (aggregator, pad, event);
}

static void
reference_linked (GstCufCompare *self)
{
  g_atomic_int_set (&self->linked, TRUE);
}

static void
reference_unlinked (GstCufCompare *self)
{
  g_atomic_int_set (&self->linked, FALSE);
  if (is_alone (self) && GST_PAD_IS_ACTIVE (self->reference.pad))
    PARENT->sink_event_pre_queue (GST_AGGREGATOR (self), self->reference.pad, gst_event_new_eos ());
}

static gboolean
set_caps (GstCufCompare *self, Input *input, GstCaps *caps)
{
  gst_clear_buffer (&input->last);
  if (!gst_cuf_port_set_caps (&input->port, caps)) {
    gst_cuf_port_clear (&input->port);
    return FALSE;
  }
  if (input == &self->stream) {
    const GstClockTime wait = is_alone (self) ? 0 : duration (input, NULL);
    gst_aggregator_set_latency (GST_AGGREGATOR (self), wait, wait);
    gst_aggregator_set_src_caps (GST_AGGREGATOR (self), caps);
  }
  return TRUE;
}

/* The parent class would send the reference's other events downstream. */
static gboolean
steers_aggregator (GstEvent *event)
{
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_GAP:
    case GST_EVENT_EOS:
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  Input *input = pad == self->stream.pad ? &self->stream : &self->reference;
  const GstSegment *segment;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    const gboolean taken = set_caps (self, input, caps);
    gst_event_unref (event);
    return taken;
  }
  if (input == &self->stream && GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    gst_event_parse_segment (event, &segment);
    gst_aggregator_update_segment (aggregator, segment);
  } else if (input == &self->stream && GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    g_queue_push_tail (&self->waiting_tags, gst_event_ref (event));
  } else if (input == &self->reference && !steers_aggregator (event)) {
    gst_event_unref (event);
    return TRUE;
  }

  const gboolean may_release_tags = input == &self->stream &&
      (GST_EVENT_TYPE (event) == GST_EVENT_TAG || GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT);
  const gboolean handled = PARENT->sink_event (aggregator, pad, event);
  if (may_release_tags)
    push_waiting_tags (self);
  return handled;
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION ||
      GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    return gst_pad_push_event (GST_PAD (GST_CUF_COMPARE (aggregator)->stream.pad), event);
  return PARENT->src_event (aggregator, event);
}

static void
answer_caps (GstCufCompare *self, GstAggregatorPad *pad, GstQuery *query)
{
  g_autoptr (GstCaps) supported =
      gst_cuf_caps_supported (gst_cuf_backend_may_use_cuda (&self->backend));
  g_autoptr (GstCaps) caps = pad == self->stream.pad
      ? gst_pad_peer_query_caps (GST_AGGREGATOR_SRC_PAD (self), supported)
      : gst_caps_ref (supported);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (filter ? filter : supported, caps, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, result);
}

/* The stream's frames pass on, so they may have only the metas that downstream reads. */
static gboolean
answer_allocation (GstCufCompare *self, GstAggregatorPad *pad, GstQuery *query)
{
  guint held_downstream = 0;

  if (pad == self->reference.pad) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  } else if (gst_pad_peer_query (GST_AGGREGATOR_SRC_PAD (self), query) &&
      gst_query_get_n_allocation_pools (query) > 0) {
    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &held_downstream, NULL);
  }
  return gst_cuf_backend_propose_pool (&self->backend, query, held_downstream + HELD_BUFFERS);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return answer_allocation (self, pad, query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_cuf_backend_answer_query (&self->backend, query) ||
        PARENT->sink_query (aggregator, pad, query);
  answer_caps (self, pad, query);
  return TRUE;
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  return gst_cuf_backend_answer_query (&GST_CUF_COMPARE (aggregator)->backend, query) ||
      PARENT->src_query (aggregator, query);
}

/* The output's caps are the stream's, and it needs no pool. */
static gboolean
negotiate (GstAggregator *aggregator)
{
  return TRUE;
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);

  gst_clear_buffer (&self->stream.last);
  gst_clear_buffer (&self->reference.last);
  g_queue_clear_full (&self->waiting_tags, (GDestroyNotify) gst_event_unref);
  self->scores = (GstCufScores){ 0 };
  self->was_alone = FALSE;
  return GST_FLOW_OK;
}

static gboolean
start (GstAggregator *aggregator)
{
  GstCufBackend *backend = &GST_CUF_COMPARE (aggregator)->backend;
  CufError error = { 0 };

  return cuf_compare_plan (backend->op, &error) ||
      gst_cuf_backend_fail (backend, &error) == GST_FLOW_OK;
}

static gboolean
stop (GstAggregator *aggregator)
{
  flush (aggregator);
  gst_cuf_port_clear (&GST_CUF_COMPARE (aggregator)->stream.port);
  gst_cuf_port_clear (&GST_CUF_COMPARE (aggregator)->reference.port);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  return gst_cuf_backend_change_state (&GST_CUF_COMPARE (element)->backend, &cuf_compare_class,
      gst_cuf_compare_parent_class, transition);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_WAIT_FOR_REFERENCE)
    g_atomic_int_set (&GST_CUF_COMPARE (object)->waits_for_link, g_value_get_boolean (value));
  else
    gst_cuf_backend_set_property (&GST_CUF_COMPARE (object)->backend, id, value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_WAIT_FOR_REFERENCE)
    g_value_set_boolean (value, g_atomic_int_get (&GST_CUF_COMPARE (object)->waits_for_link));
  else
    gst_cuf_backend_get_property (&GST_CUF_COMPARE (object)->backend, id, value);
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_cuf_compare_parent_class)->constructed (object);
  gst_cuf_name_element (GST_ELEMENT (object));
}

static void
gst_cuf_compare_class_init (GstCufCompareClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  object_class->constructed = constructed;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  gst_cuf_backend_install_properties (object_class);
  g_object_class_install_property (object_class, PROP_WAIT_FOR_REFERENCE,
      g_param_spec_boolean ("wait-for-reference", "Wait for reference",
          "The reference pad will be linked later, as by decodebin, so do not compare frames with "
          "those before them",
          FALSE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));

  gst_element_class_set_static_metadata (element_class, "CUDA compare",
      "Filter/Analyzer/Video/Hardware",
      "Measures how video differs from a reference, or from its own last frame", GST_CUF_AUTHOR);
  element_class->change_state = change_state;
  gst_cuf_add_pad_template (element_class, "sink", GST_PAD_SINK, GST_TYPE_AGGREGATOR_PAD);
  gst_cuf_add_pad_template (element_class, "reference", GST_PAD_SINK, GST_TYPE_AGGREGATOR_PAD);
  gst_cuf_add_pad_template (element_class, "src", GST_PAD_SRC, GST_TYPE_AGGREGATOR_PAD);

  aggregator_class->start = start;
  aggregator_class->stop = stop;
  aggregator_class->flush = flush;
  aggregator_class->negotiate = negotiate;
  aggregator_class->aggregate = aggregate;
  aggregator_class->get_next_time = get_next_time;
  aggregator_class->sink_event_pre_queue = sink_event_pre_queue;
  aggregator_class->sink_event = sink_event;
  aggregator_class->src_event = src_event;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_query = src_query;
}

static GstAggregatorPad *
add_pad (GstCufCompare *self, const gchar *name)
{
  GstPad *pad =
      gst_pad_new_from_template (gst_element_get_pad_template (GST_ELEMENT (self), name), name);

  gst_element_add_pad (GST_ELEMENT (self), pad);
  return GST_AGGREGATOR_PAD (pad);
}

static void
gst_cuf_compare_init (GstCufCompare *self)
{
  gst_cuf_backend_init (&self->backend, GST_ELEMENT (self));
  self->stream.pad = add_pad (self, "sink");
  self->reference.pad = add_pad (self, "reference");

  g_signal_connect_swapped (self->reference.pad, "linked", G_CALLBACK (reference_linked), self);
  g_signal_connect_swapped (self->reference.pad, "unlinked", G_CALLBACK (reference_unlinked), self);
}
