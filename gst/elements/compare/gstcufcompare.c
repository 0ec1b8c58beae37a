/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacompare: exact sums between a stream and a reference, or between its own frames. */
#include "gst/elements/compare/gstcufcomparepads.h"

#include "gst/caps/gstcufpeers.h"
#include "gst/element/gstcufreport.h"
#include "gst/elements/gstcufelements.h"
#include "gst/frames/gstcufrun.h"

GType gst_cuf_compare_get_type (void);
G_DEFINE_TYPE (GstCufCompare, gst_cuf_compare, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (
    cudacompare, "cudacompare", GST_RANK_NONE, gst_cuf_compare_get_type ());

/* jpegenc codes any YUV as it lies, and jpegdec calls it full-range BT.601. */
static gboolean
had_colors_of (const GstCufInput *input, const GstCufFrame *other)
{
  g_autoptr (GstCaps) caps = gst_cuf_caps_before_codec (GST_PAD (input->pad));
  GstCufPort before = { 0 };

  return caps && gst_cuf_port_set_caps (&before, caps) &&
      gst_cuf_port_check_same_colors (&before, "", other->port, NULL);
}

static gboolean
check_pair (
    const GstCufCompare *self, const GstCufFrame *frame, const GstCufFrame *other, CufError *error)
{
  if (frame->whole.format != other->whole.format || frame->crop.width != other->crop.width ||
      frame->crop.height != other->crop.height)
    return cuf_bad_frame (error, "cannot compare %s %dx%d with a reference of %s %dx%d",
        frame->whole.format->name, frame->crop.width, frame->crop.height, other->whole.format->name,
        other->crop.width, other->crop.height);
  return gst_cuf_port_check_same_colors (other->port, "reference", frame->port, NULL) ||
      had_colors_of (&self->stream, other) || had_colors_of (&self->reference, frame) ||
      gst_cuf_port_check_same_colors (other->port, "reference", frame->port, error);
}

/* A mismatch from the start is a mistake. Later, the inputs may be changing their caps in turn. */
static GstFlowReturn
refuse_pair (
    GstCufCompare *self, const GstCufFrame *frame, const GstCufFrame *other, const CufError *error)
{
  self->scores.unpaired++;
  if (other->port == frame->port)
    return GST_FLOW_OK;
  if (!self->output_state.has_flowed)
    return gst_cuf_core_fail (&self->core, error);
  if (self->quiet_pairs == 0)
    gst_cuf_post (self, GST_MESSAGE_WARNING, error);
  self->quiet_pairs = GST_CUF_QUIET_FRAMES;
  return GST_FLOW_OK;
}

static GstFlowReturn
compare (GstCufCompare *self, GstBuffer *buffer, GstCufInput *partner, GstBuffer *partner_buffer)
{
  CufError error = { 0 };
  CufComparison comparison;
  GstCufFrame pair[2], *frame = &pair[0], *other = &pair[1];

  if (!gst_cuf_frame_init (frame, &self->stream.port, buffer, &error) ||
      !gst_cuf_frame_init (other, &partner->port, partner_buffer, &error)) {
    self->scores.unpaired++;
    return gst_cuf_core_drop_frame (&self->core, &error);
  }
  if (!check_pair (self, frame, other, &error))
    return refuse_pair (self, frame, other, &error);
  if (!gst_cuf_run (&self->core.backend, pair, 2, NULL, &error) ||
      !cuf_compare_read (self->core.backend.op, &comparison, &error))
    return gst_cuf_core_fail (&self->core, &error);

  /* Differences between a stream's own frames do not belong in the score against a reference. */
  const gboolean counts = partner == &self->reference || !self->had_reference;
  const CufPicture cropped = cuf_picture_crop (&frame->whole, frame->crop),
                   picture = cuf_picture_with_depth (&cropped,
                       gst_cuf_settings_get_int (
                           &self->core.settings, GST_CUF_FIELD (GstCufCompareSettings, bit_depth)));
  self->scores.unpaired += !counts;
  self->quiet_pairs -= self->quiet_pairs > 0;
  gst_element_post_message (GST_ELEMENT (self),
      gst_message_new_element (GST_OBJECT (self),
          gst_cuf_scores_add (counts ? &self->scores : &(GstCufScores){ 0 }, &comparison,
              self->stream.port.info.finfo, &picture, gst_cuf_input_time (&self->stream, buffer))));
  return GST_FLOW_OK;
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
    gst_cuf_compare_update_latency (self);
  self->was_alone = alone;
  self->had_reference |= !alone;
}

static GstFlowReturn
check_frame (GstCufCompare *self, GstCufInput *input, GstBuffer *buffer, GstCufVerdict *verdict)
{
  CufError cause = { 0 }, error = { 0 };
  GstCufFrame frame;

  if (gst_cuf_frame_init (&frame, &input->port, buffer, &cause)) {
    *verdict = GST_CUF_FRAME_GOOD;
    gst_cuf_core_note_good_frame (&self->core);
    return GST_FLOW_OK;
  }
  *verdict = GST_CUF_FRAME_BAD;
  (void) cuf_reword (
      &error, cause, "%s%s", input == &self->reference ? "in the reference, " : "", cause.message);
  return gst_cuf_core_drop_frame (&self->core, &error);
}

/* Follows each step that may take a frame of the reference, so that all are checked. */
static GstFlowReturn
check_reference (GstCufCompare *self)
{
  GstCufInput *reference = &self->reference;

  if (!reference->frame || reference->verdict != GST_CUF_FRAME_UNCHECKED ||
      !reference->port.picture.format)
    return GST_FLOW_OK;
  return check_frame (self, reference, reference->frame, &reference->verdict);
}

static GstFlowReturn
score_frame (GstCufCompare *self, GstBuffer *buffer, gboolean alone, GstCufVerdict *verdict)
{
  GstCufInput *stream = &self->stream, *reference = &self->reference;
  GstFlowReturn flow = check_frame (self, stream, buffer, verdict);

  if (flow == GST_FLOW_OK)
    flow = check_reference (self);
  if (flow != GST_FLOW_OK)
    return flow;

  note_partner (self, alone);
  GstBuffer *partner = alone ? stream->frame : gst_cuf_pairing_partner (stream, buffer, reference);
  if (partner && *verdict == GST_CUF_FRAME_GOOD)
    return compare (self, buffer, alone ? stream : reference, partner);
  self->scores.unpaired++;
  return GST_FLOW_OK;
}

/* Takes the buffer. */
static GstFlowReturn
pass_on (GstCufCompare *self, GstBuffer *buffer)
{
  if (!gst_cuf_is_empty_gap (buffer))
    return gst_cuf_output_push (&self->output_state, GST_AGGREGATOR (self), buffer);
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    gst_cuf_aggregator_push_event (GST_AGGREGATOR (self), &self->stream.pad->segment,
        gst_event_new_gap (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static GstFlowReturn
finish (GstCufCompare *self)
{
  g_atomic_int_set (&self->is_live, GST_CLOCK_TIME_IS_VALID (self->latency));
  g_atomic_int_set (&self->has_ended, TRUE);
  /* Newer aggregators would leave the reference's source waiting for room. */
  gst_clear_buffer (&self->reference.parked);
  while (gst_aggregator_pad_drop_buffer (self->reference.pad))
    continue;
  gst_element_post_message (GST_ELEMENT (self),
      gst_message_new_element (GST_OBJECT (self), gst_cuf_scores_summary (&self->scores)));
  return GST_FLOW_EOS;
}

/* Takes the stream's first buffer, once the reference has been brought up to it. */
static GstFlowReturn
consume (GstCufCompare *self, GstBuffer *buffer, gboolean alone)
{
  GstCufInput *stream = &self->stream;
  GstCufVerdict verdict = GST_CUF_FRAME_UNCHECKED;

  self->arrival = GST_CLOCK_TIME_NONE;
  gst_aggregator_selected_samples (GST_AGGREGATOR (self), GST_BUFFER_PTS (buffer),
      GST_BUFFER_DTS (buffer), GST_BUFFER_DURATION (buffer), NULL);
  const GstFlowReturn flow =
      gst_cuf_is_empty_gap (buffer) ? GST_FLOW_OK : score_frame (self, buffer, alone, &verdict);

  if (alone && verdict == GST_CUF_FRAME_BAD) {
    /* The next frame pairs with the last good one. */
    gst_aggregator_pad_drop_buffer (stream->pad);
  } else if (alone) {
    gst_cuf_input_skip (stream);
  } else {
    gst_cuf_input_take (stream, buffer);
    gst_clear_buffer (&stream->frame);
    gst_cuf_pairing_move_on (stream, &self->reference);
  }
  if (flow == GST_FLOW_OK && verdict != GST_CUF_FRAME_BAD)
    return pass_on (self, buffer);
  gst_buffer_unref (buffer);
  return flow;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  GstCufInput *stream = &self->stream, *reference = &self->reference;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (stream->pad);
  const gboolean alone = gst_cuf_compare_is_alone (self);

  self->latency = gst_aggregator_get_latency (aggregator);
  if (!buffer && gst_aggregator_pad_is_eos (stream->pad))
    return finish (self);
  if (alone)
    gst_cuf_input_skip (reference);

  if (!buffer) {
    if (timeout)
      gst_cuf_pairing_skip_ahead (stream, reference);
  } else if (buffer == stream->parked) {
    if (alone || gst_cuf_pairing_catch_up (stream, reference, timeout))
      gst_cuf_input_unpark (stream);
  } else if (!stream->port.picture.format) {
    return GST_FLOW_NOT_NEGOTIATED;
  } else if (alone || gst_cuf_is_empty_gap (buffer) ||
      gst_cuf_pairing_find (stream, buffer, reference, timeout)) {
    return consume (self, g_steal_pointer (&buffer), alone);
  }

  const GstFlowReturn flow = check_reference (self);
  return flow == GST_FLOW_OK ? GST_AGGREGATOR_FLOW_NEED_DATA : flow;
}

/* A frame that comes late still waits a quarter of its duration for a reference that has kept up,
 * as a tee may be about to send that. The aggregator adds the latency to the result. */
static GstClockTime
grace_start (GstCufCompare *self)
{
  if (!GST_CLOCK_TIME_IS_VALID (self->arrival))
    self->arrival = gst_element_get_current_running_time (GST_ELEMENT (self));
  if (!GST_CLOCK_TIME_IS_VALID (self->arrival) ||
      !gst_cuf_pairing_is_in_step (&self->stream, &self->reference))
    return 0;

  const GstClockTime end = self->arrival + gst_cuf_input_duration (&self->stream, NULL) / 4;
  return end - MIN (end, self->latency);
}

/* In a live pipeline, an input that stalls must not hold the other up. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);
  const GstCufInput *stream = &self->stream, *reference = &self->reference;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (stream->pad);

  if (buffer && buffer == stream->parked)
    return GST_CLOCK_TIME_IS_VALID (stream->next_time)
        ? stream->next_time - MIN (stream->interval, gst_cuf_input_duration (stream, NULL))
        : 0;
  if (buffer) {
    const GstClockTime start = gst_cuf_input_wait_start (stream, buffer),
                       grace = grace_start (self);

    return MAX (start, grace);
  }
  if (gst_aggregator_pad_is_eos (stream->pad))
    return 0;

  g_autoptr (GstBuffer) waiting = gst_aggregator_pad_peek_buffer (reference->pad);
  return waiting ? gst_cuf_input_wait_start (reference, waiting) : GST_CLOCK_TIME_NONE;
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
  gst_cuf_compare_drop_waiting_tags (self);
  gst_cuf_core_flush (&self->core);
  self->scores = (GstCufScores){ 0 };
  self->was_alone = self->had_reference = FALSE;
  self->arrival = GST_CLOCK_TIME_NONE;
  g_atomic_int_set (&self->has_ended, FALSE);
  return GST_FLOW_OK;
}

static gboolean
start (GstAggregator *aggregator)
{
  GstCufCore *core = &GST_CUF_COMPARE (aggregator)->core;
  CufError error = { 0 };

  return cuf_compare_plan (core->backend.op, &error) ||
      gst_cuf_core_fail (core, &error) == GST_FLOW_OK;
}

static gboolean
stop (GstAggregator *aggregator)
{
  GstCufCompare *self = GST_CUF_COMPARE (aggregator);

  flush (aggregator);
  gst_clear_caps (&self->reference.next_caps);
  gst_cuf_port_clear (&self->stream.port);
  gst_cuf_port_clear (&self->reference.port);
  g_atomic_int_set (&self->is_live, FALSE);
  self->output_state = (GstCufOutputState){ 0 };
  self->quiet_pairs = 0;
  return TRUE;
}

static void
gst_cuf_compare_class_init (GstCufCompareClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  gst_cuf_core_class_init (&klass->core, klass, G_STRUCT_OFFSET (GstCufCompare, core));
  gst_cuf_backend_install_properties (G_OBJECT_CLASS (klass));
  klass->core.op_class = &cuf_compare_class;
  klass->core.schema.size = sizeof (GstCufCompareSettings);
  gst_cuf_core_class_add (klass, GST_CUF_FIELD (GstCufCompareSettings, wait_for_reference),
      g_param_spec_boolean ("wait-for-reference", "Wait for reference",
          "The reference pad will be linked later, as by decodebin, so do not compare frames with "
          "those before them",
          FALSE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  gst_cuf_core_class_add (klass, GST_CUF_FIELD (GstCufCompareSettings, bit_depth),
      g_param_spec_int ("bit-depth", "Bit depth",
          "How many low bits of GRAY16 hold the data, which sets PSNR's peak (0 = all)", 0, 16, 0,
          GST_CUF_PARAM_TEXT));

  gst_element_class_set_static_metadata (element_class, "CUDA compare",
      "Filter/Analyzer/Video/Hardware",
      "Measures how video differs from a reference, or from its own last frame", GST_CUF_AUTHOR);
  klass->formats = GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS);
  gst_cuf_formats_add_template (
      klass->formats, element_class, "sink", GST_PAD_SINK, GST_TYPE_AGGREGATOR_PAD);
  gst_cuf_formats_add_template (
      klass->formats, element_class, "reference", GST_PAD_SINK, GST_TYPE_AGGREGATOR_PAD);
  gst_cuf_formats_add_template (
      klass->formats, element_class, "src", GST_PAD_SRC, GST_TYPE_AGGREGATOR_PAD);

  aggregator_class->start = start;
  aggregator_class->stop = stop;
  aggregator_class->flush = flush;
  aggregator_class->negotiate = negotiate;
  aggregator_class->aggregate = aggregate;
  aggregator_class->get_next_time = get_next_time;
  gst_cuf_compare_install_pad_functions (aggregator_class);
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
  self->stream.pad = add_pad (self, "sink");
  self->reference.pad = add_pad (self, "reference");
  gst_cuf_input_reset (&self->stream);
  gst_cuf_input_reset (&self->reference);
  self->arrival = GST_CLOCK_TIME_NONE;
  gst_cuf_compare_watch_reference (self);
}
