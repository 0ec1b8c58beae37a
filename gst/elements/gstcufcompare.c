/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare: exact sums between a stream and a reference, or between its own frames. */
#include "gst/base/gstcufcaps.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/gstcufpairing.h"
#include "gst/elements/gstcufscores.h"

/* How much longer than the latency a live reference waits for the stream. */
#define REFERENCE_PATIENCE GST_SECOND

/* A pad queues a frame, one is being compared, and one is kept for the next. */
enum {
  HELD_BUFFERS = 3
};

enum {
  PROP_WAIT_FOR_REFERENCE = GST_CUF_BACKEND_N_PROPERTIES + 1
};

G_DECLARE_FINAL_TYPE (GstCufCompare, gst_cuf_compare, GST_CUF, COMPARE, GstAggregator)

struct _GstCufCompare {
  GstAggregator parent;
  GstCufBackend backend;
  GstCufInput stream, reference;
  gint linked, waits_for_link; /* of the reference pad */
  gint ended_reference;        /* we gave that pad an EOS */
  gint answered_early;         /* an allocation query, ahead of its caps */
  gboolean was_alone;          /* for the last frame */
  gboolean had_reference;      /* since the last flush */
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
compare (GstCufCompare *self, GstBuffer *buffer, GstCufInput *partner)
{
  CufError error = { 0 };
  CufComparison comparison;
  GstCufFrame frame, other;

  if (!gst_cuf_frame_init (&frame, &self->stream.port, buffer, &error) ||
      !gst_cuf_frame_init (&other, &partner->port, partner->frame, &error))
    return gst_cuf_backend_fail (&self->backend, &error);
  if (frame.layout.format != other.layout.format || frame.crop.width != other.crop.width ||
      frame.crop.height != other.crop.height)
    return refuse_pair (self, &frame, &other);
  if (!gst_cuf_frames_run (&self->backend, &frame, &other, GST_MAP_READ, &error) ||
      !cuf_compare_read (self->backend.op, &comparison, &error))
    return gst_cuf_backend_fail (&self->backend, &error);

  /* Differences between a stream's own frames do not belong in the score against a reference. */
  const gboolean counts = partner == &self->reference || !self->had_reference;
  self->scores.unpaired += !counts;
  self->warned = FALSE;
  gst_element_post_message (GST_ELEMENT (self),
      gst_message_new_element (GST_OBJECT (self),
          gst_cuf_scores_add (counts ? &self->scores : &(GstCufScores){ 0 }, &comparison,
              self->stream.port.info.finfo, frame.crop.width, frame.crop.height,
              gst_cuf_input_time (&self->stream, buffer))));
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

static void
update_latency (GstCufCompare *self)
{
  const GstClockTime wait = is_alone (self) ? 0 : gst_cuf_input_duration (&self->stream, NULL);

  gst_aggregator_set_latency (GST_AGGREGATOR (self), wait, wait);
}

static void
note_partner (GstCufCompare *self, gboolean alone)
{
  if (self->was_alone && !alone && !self->had_reference) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("the reference was linked after the first frames had passed; set wait-for-reference to "
         "compare them too"),
        (NULL));
    self->scores = (GstCufScores){ .unpaired = self->scores.frames + self->scores.unpaired };
  }
  if (self->was_alone != alone)
    update_latency (self);
  self->was_alone = alone;
  self->had_reference |= !alone;
}

static GstFlowReturn
score_frame (GstCufCompare *self, GstBuffer *buffer, gboolean alone)
{
  note_partner (self, alone);
  if (alone ? self->stream.frame != NULL
            : gst_cuf_pairing_is_near (&self->stream, buffer, &self->reference))
    return compare (self, buffer, alone ? &self->stream : &self->reference);
  self->scores.unpaired++;
  return GST_FLOW_OK;
}

/* Takes the buffer. */
static GstFlowReturn
pass_on (GstCufCompare *self, GstBuffer *buffer)
{
  if (!gst_cuf_is_empty_gap (buffer))
    return gst_aggregator_finish_buffer (GST_AGGREGATOR (self), buffer);
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    push_stream_event (
        self, gst_event_new_gap (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  GstCufInput *stream = &self->stream, *reference = &self->reference;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (stream->pad);
  const gboolean alone = is_alone (self);

  if (!buffer && gst_aggregator_pad_is_eos (stream->pad)) {
    gst_element_post_message (GST_ELEMENT (self),
        gst_message_new_element (GST_OBJECT (self), gst_cuf_scores_summary (&self->scores)));
    return GST_FLOW_EOS;
  }
  if (alone || (!buffer && timeout))
    gst_cuf_input_skip (reference);
  if (!buffer)
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  if (buffer == stream->parked) {
    if (alone || gst_cuf_pairing_catch_up (stream, reference, timeout))
      gst_cuf_input_unpark (stream);
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  }
  if (!stream->port.picture.format)
    return GST_FLOW_NOT_NEGOTIATED;

  const gboolean is_frame = !gst_cuf_is_empty_gap (buffer);
  if (is_frame && !alone && !gst_cuf_pairing_find (stream, buffer, reference, timeout))
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  gst_aggregator_selected_samples (aggregator, GST_BUFFER_PTS (buffer), GST_BUFFER_DTS (buffer),
      GST_BUFFER_DURATION (buffer), NULL);
  const GstFlowReturn flow = is_frame ? score_frame (self, buffer, alone) : GST_FLOW_OK;
  gst_cuf_input_take (stream, buffer);
  if (alone) {
    gst_cuf_input_unpark (stream);
  } else {
    gst_clear_buffer (&stream->frame);
    gst_cuf_pairing_move_on (stream, reference);
  }
  return flow == GST_FLOW_OK ? pass_on (self, g_steal_pointer (&buffer)) : flow;
}

/* In a live pipeline, an input that stalls must not hold the other up. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  const GstCufInput *stream = &GST_CUF_COMPARE (aggregator)->stream,
                    *reference = &GST_CUF_COMPARE (aggregator)->reference;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (stream->pad);

  if (buffer && buffer == stream->parked)
    return GST_CLOCK_TIME_IS_VALID (stream->next_time)
        ? stream->next_time - MIN (stream->interval, gst_cuf_input_duration (stream, NULL))
        : 0;
  if (buffer)
    return gst_cuf_input_time (stream, buffer);
  if (gst_aggregator_pad_is_eos (stream->pad))
    return 0;

  g_autoptr (GstBuffer) waiting = gst_aggregator_pad_peek_buffer (reference->pad);
  const GstClockTime time = waiting ? gst_cuf_input_time (reference, waiting) : GST_CLOCK_TIME_NONE;
  return GST_CLOCK_TIME_IS_VALID (time) ? time + REFERENCE_PATIENCE : GST_CLOCK_TIME_NONE;
}

static void
end_reference (GstCufCompare *self)
{
  g_atomic_int_set (&self->ended_reference, TRUE);
  PARENT->sink_event_pre_queue (GST_AGGREGATOR (self), self->reference.pad, gst_event_new_eos ());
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
      end_reference (self);
  }
  return PARENT->sink_event_pre_queue (aggregator, pad, event);
}

static void
reference_linked (GstCufCompare *self)
{
  g_atomic_int_set (&self->linked, TRUE);
  /* A source that is linked again does not repeat its own. */
  if (g_atomic_int_compare_and_exchange (&self->ended_reference, TRUE, FALSE) &&
      GST_PAD_IS_ACTIVE (self->reference.pad))
    PARENT->sink_event_pre_queue (
        GST_AGGREGATOR (self), self->reference.pad, gst_event_new_stream_start ("reference"));
}

static void
reference_unlinked (GstCufCompare *self)
{
  g_atomic_int_set (&self->linked, FALSE);
  if (is_alone (self) && GST_PAD_IS_ACTIVE (self->reference.pad))
    end_reference (self);
}

static gboolean
set_caps (GstCufCompare *self, GstCufInput *input, GstCaps *caps)
{
  GstCufPort port = { 0 };

  if (!gst_cuf_port_set_caps (&port, caps))
    return FALSE;
  if (input == &self->reference && input->frame) {
    gst_caps_replace (&input->next_caps, caps);
    return TRUE;
  }

  gst_clear_buffer (&input->frame);
  gst_clear_caps (&input->next_caps);
  gst_cuf_port_clear (&input->port);
  input->port = port;
  if (input == &self->stream) {
    update_latency (self);
    gst_aggregator_set_src_caps (GST_AGGREGATOR (self), caps);
    if (g_atomic_int_compare_and_exchange (&self->answered_early, TRUE, FALSE))
      gst_pad_push_event (GST_PAD (input->pad), gst_event_new_reconfigure ());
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
  GstCufInput *input = pad == self->stream.pad ? &self->stream : &self->reference;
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

/* Downstream cannot answer for caps that are still in the pad's queue. Upstream is then told to ask
 * again once they have left. */
static gboolean
downstream_has_caps (GstCufCompare *self, GstQuery *allocation)
{
  GstCaps *caps;

  g_atomic_int_set (&self->answered_early, TRUE);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (GST_AGGREGATOR_SRC_PAD (self));
  gst_query_parse_allocation (allocation, &caps, NULL);
  if (current && caps && !gst_caps_is_equal (caps, current))
    return FALSE;
  g_atomic_int_set (&self->answered_early, FALSE);
  return TRUE;
}

/* The stream's frames pass on, so they may have only the metas that downstream reads. */
static gboolean
answer_allocation (GstCufCompare *self, GstAggregatorPad *pad, GstQuery *query, gboolean in_order)
{
  guint held_downstream = 0;

  if (pad == self->reference.pad) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  } else if ((in_order || downstream_has_caps (self, query)) &&
      gst_pad_peer_query (GST_AGGREGATOR_SRC_PAD (self), query) &&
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
    return answer_allocation (self, pad, query, TRUE);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_cuf_backend_answer_query (&self->backend, query) ||
        PARENT->sink_query (aggregator, pad, query);
  answer_caps (self, pad, query);
  return TRUE;
}

/* A serialized query would wait behind a frame that waits for the other input, which a tee cannot
 * feed until the query is answered. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const gboolean is_stream = pad == self->stream.pad;

  if (!GST_QUERY_IS_SERIALIZED (query) ||
      (is_stream && (is_alone (self) || !gst_pad_has_current_caps (aggregator->srcpad))))
    return PARENT->sink_query_pre_queue (aggregator, pad, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return answer_allocation (self, pad, query, FALSE);
  return is_stream ? gst_pad_peer_query (aggregator->srcpad, query)
                   : GST_QUERY_TYPE (query) == GST_QUERY_DRAIN;
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);

  /* The parent class always says no. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return gst_pad_peer_query (GST_PAD (self->stream.pad), query);
  return gst_cuf_backend_answer_query (&self->backend, query) ||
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

  gst_cuf_input_reset (&self->stream);
  gst_cuf_input_reset (&self->reference);
  g_queue_clear_full (&self->waiting_tags, (GDestroyNotify) gst_event_unref);
  self->scores = (GstCufScores){ 0 };
  self->was_alone = self->had_reference = FALSE;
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
  gst_clear_caps (&GST_CUF_COMPARE (aggregator)->reference.next_caps);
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
  aggregator_class->sink_query_pre_queue = sink_query_pre_queue;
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
  gst_cuf_input_reset (&self->stream);
  gst_cuf_input_reset (&self->reference);

  g_signal_connect_swapped (self->reference.pad, "linked", G_CALLBACK (reference_linked), self);
  g_signal_connect_swapped (self->reference.pad, "unlinked", G_CALLBACK (reference_unlinked), self);
}
