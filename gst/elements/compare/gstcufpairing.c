/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/compare/gstcufpairing.h"

/* For streams that name neither durations nor a frame rate. */
#define DEFAULT_DURATION (GST_SECOND / 25)

/* How far past the stream's last frame the reference's are set aside, and how many at most. */
#define MAX_ASIDE_TIME GST_SECOND
enum {
  MAX_ASIDE_FRAMES = 256,
  MAX_ASIDE_BYTES = 256 << 20
};

#define IS_TIME GST_CLOCK_TIME_IS_VALID

static void
drop_set_aside (GstCufInput *input)
{
  g_queue_clear_full (&input->set_aside, (GDestroyNotify) gst_buffer_unref);
}

void
gst_cuf_input_reset (GstCufInput *input)
{
  gst_clear_buffer (&input->parked);
  gst_clear_buffer (&input->frame);
  drop_set_aside (input);
  input->frame_time = input->next_time = GST_CLOCK_TIME_NONE;
}

void
gst_cuf_input_set_caps (GstCufInput *input, const GstCaps *caps)
{
  gst_cuf_port_set_caps (&input->port, caps);
  gst_clear_caps (&input->next_caps);
  gst_clear_buffer (&input->frame);
  drop_set_aside (input);
}

static gboolean
has_time (const GstCufInput *input, GstBuffer *buffer)
{
  return input->pad->segment.format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID (buffer);
}

GstClockTime
gst_cuf_input_time (const GstCufInput *input, GstBuffer *buffer)
{
  return has_time (input, buffer)
      ? gst_segment_to_running_time (&input->pad->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
}

static gboolean
is_outside_segment (const GstCufInput *input, GstBuffer *buffer)
{
  return has_time (input, buffer) && !IS_TIME (gst_cuf_input_time (input, buffer));
}

GstClockTime
gst_cuf_input_wait_start (const GstCufInput *input, GstBuffer *buffer)
{
  return is_outside_segment (input, buffer) ? 0 : gst_cuf_input_time (input, buffer);
}

GstClockTime
gst_cuf_input_duration (const GstCufInput *input, GstBuffer *buffer)
{
  const GstVideoInfo *info = &input->port.info;

  if (buffer && GST_BUFFER_DURATION_IS_VALID (buffer))
    return GST_BUFFER_DURATION (buffer);
  return info->fps_n > 0 ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n)
                         : DEFAULT_DURATION;
}

static GstClockTime
running_duration (const GstCufInput *input, GstBuffer *buffer)
{
  const gdouble duration =
      (gdouble) gst_cuf_input_duration (input, buffer) / ABS (input->pad->segment.rate);

  return (GstClockTime) MIN (duration, 1e18);
}

static GstClockTime
distance (GstClockTime a, GstClockTime b)
{
  return a > b ? a - b : b - a;
}

/* Frames may follow each other faster than their caps say. */
static GstClockTime
interval_after (const GstCufInput *input, GstBuffer *buffer)
{
  const GstClockTime time = gst_cuf_input_time (input, buffer),
                     duration = running_duration (input, buffer);

  return gst_cuf_is_empty_gap (buffer) || !IS_TIME (input->frame_time)
      ? duration
      : MIN (duration, distance (time, input->frame_time));
}

void
gst_cuf_input_take (GstCufInput *input, GstBuffer *buffer)
{
  const GstClockTime time = gst_cuf_input_time (input, buffer);

  input->interval = interval_after (input, buffer);
  input->next_time = IS_TIME (time) ? time + input->interval : GST_CLOCK_TIME_NONE;
  gst_buffer_replace (&input->parked, buffer);
  if (gst_cuf_is_empty_gap (buffer))
    return;
  if (input->next_caps)
    gst_cuf_input_set_caps (input, input->next_caps);
  input->verdict = GST_CUF_FRAME_UNCHECKED;
  gst_buffer_replace (&input->frame, is_outside_segment (input, buffer) ? NULL : buffer);
  input->frame_time = time;
}

void
gst_cuf_input_unpark (GstCufInput *input)
{
  /* A flush of this pad alone may have dropped it. */
  g_autoptr (GstBuffer) first = input->parked ? gst_aggregator_pad_peek_buffer (input->pad) : NULL;

  if (first && first == input->parked)
    gst_aggregator_pad_drop_buffer (input->pad);
  gst_clear_buffer (&input->parked);
}

void
gst_cuf_input_skip (GstCufInput *input)
{
  g_autoptr (GstBuffer) first = gst_aggregator_pad_peek_buffer (input->pad);

  if (first && first != input->parked)
    gst_cuf_input_take (input, first);
  gst_cuf_input_unpark (input);
}

/* Whether the reference's next buffer will be too late for a frame of the stream. That takes half
 * an interval, and a quarter more allows for jitter. */
static gboolean
is_due_after (const GstCufInput *reference, GstClockTime time, GstClockTime interval)
{
  return IS_TIME (reference->next_time) && IS_TIME (time) &&
      reference->next_time > time + interval / 4 * 3;
}

/* Waiting for the frame after a very near one would stall a tee without queues. */
static gboolean
is_settled (const GstCufInput *reference, GstClockTime time, GstClockTime interval)
{
  return is_due_after (reference, time, interval) ||
      (reference->frame && IS_TIME (reference->frame_time) && IS_TIME (time) &&
          reference->frame_time + reference->interval / 4 >= time);
}

gboolean
gst_cuf_pairing_find (
    const GstCufInput *stream, GstBuffer *buffer, GstCufInput *reference, gboolean timeout)
{
  const GstClockTime time = gst_cuf_input_time (stream, buffer),
                     interval = running_duration (stream, buffer);
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (reference->pad);

  if (is_outside_segment (stream, buffer)) {
    /* A tee without queues has sent both the same frame, and needs both pads for the next. */
    if (next && is_outside_segment (reference, next))
      gst_cuf_input_skip (reference);
    return TRUE;
  }
  if (!next)
    return timeout || gst_aggregator_pad_is_eos (reference->pad);
  if (next == reference->parked && is_settled (reference, time, interval))
    return TRUE;
  if (next == reference->parked || is_outside_segment (reference, next)) {
    gst_cuf_input_skip (reference);
    return FALSE;
  }

  /* Frames without times pair in order. */
  const GstClockTime next_time = gst_cuf_input_time (reference, next);
  const gboolean is_frame = !gst_cuf_is_empty_gap (next);
  if (!IS_TIME (time) || !IS_TIME (next_time)) {
    gst_cuf_input_skip (reference);
    return is_frame;
  }

  if (next_time <= time) {
    gst_cuf_input_take (reference, next);
    return is_settled (reference, time, interval);
  }
  /* A near frame may follow a short gap. */
  if (!is_frame && next_time + running_duration (reference, next) <= time + interval / 2) {
    gst_cuf_input_skip (reference);
    return FALSE;
  }
  if (is_frame && (!reference->frame || next_time - time < distance (time, reference->frame_time)))
    gst_cuf_input_take (reference, next);
  return TRUE;
}

static GstBuffer *
good_frame (const GstCufInput *input)
{
  return input->verdict == GST_CUF_FRAME_GOOD ? input->frame : NULL;
}

GstBuffer *
gst_cuf_pairing_partner (const GstCufInput *stream, GstBuffer *buffer, GstCufInput *reference)
{
  const GstClockTime time = gst_cuf_input_time (stream, buffer),
                     reach = running_duration (stream, buffer) / 2;
  GQueue *aside = &reference->set_aside;

  if (is_outside_segment (stream, buffer))
    return NULL;
  if (!IS_TIME (time) || !IS_TIME (reference->frame_time))
    return good_frame (reference);

  while (aside->head && GST_BUFFER_PTS (aside->head->data) + reach < time)
    gst_buffer_unref (g_queue_pop_head (aside));

  GstBuffer *nearest = good_frame (reference);
  GstClockTime least = distance (time, reference->frame_time);
  for (const GList *item = aside->head; item; item = item->next) {
    if (distance (time, GST_BUFFER_PTS (item->data)) <= least) {
      nearest = item->data;
      least = distance (time, GST_BUFFER_PTS (nearest));
    }
  }
  return least <= reach ? nearest : NULL;
}

/* Whether a buffer of the reference at this time is well before the stream's next. */
static gboolean
is_behind (const GstCufInput *stream, GstClockTime time, GstClockTime interval)
{
  return IS_TIME (time) && IS_TIME (stream->next_time) && time + interval / 2 < stream->next_time;
}

gboolean
gst_cuf_pairing_is_in_step (const GstCufInput *stream, const GstCufInput *reference)
{
  return IS_TIME (reference->next_time) &&
      !is_behind (stream, reference->next_time, reference->interval);
}

/* It is copied, since a camera stops when its few buffers are held. */
static void
set_frame_aside (const GstCufInput *stream, GstCufInput *reference)
{
  const GstClockTime time = reference->frame_time,
                     stream_time = IS_TIME (stream->next_time) ? stream->next_time : 0;
  const gsize count = reference->set_aside.length + 1;

  if (!good_frame (reference) || !IS_TIME (time) || is_behind (stream, time, stream->interval))
    return;
  if (time > stream_time + MAX_ASIDE_TIME) {
    drop_set_aside (reference);
    return;
  }
  if (count > MAX_ASIDE_FRAMES || count * gst_buffer_get_size (reference->frame) > MAX_ASIDE_BYTES)
    return;

  GstBuffer *copy = gst_buffer_copy_deep (reference->frame);
  if (copy) {
    GST_BUFFER_PTS (copy) = time;
    g_queue_push_tail (&reference->set_aside, copy);
  }
}

void
gst_cuf_pairing_skip_ahead (const GstCufInput *stream, GstCufInput *reference)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (reference->pad);

  if (!next)
    return;
  if (next != reference->parked && !gst_cuf_is_empty_gap (next))
    set_frame_aside (stream, reference);
  gst_cuf_input_skip (reference);
}

static void
unpark_reference_if_due (const GstCufInput *stream, GstCufInput *reference)
{
  if (!is_due_after (reference, stream->next_time, stream->interval))
    gst_cuf_input_unpark (reference);
}

gboolean
gst_cuf_pairing_catch_up (const GstCufInput *stream, GstCufInput *reference, gboolean timeout)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (reference->pad);

  if (!next)
    return timeout || gst_aggregator_pad_is_eos (reference->pad);
  if (next != reference->parked) {
    if (!is_behind (stream, gst_cuf_input_time (reference, next),
            MIN (interval_after (reference, next), stream->interval)))
      return TRUE;
    gst_cuf_input_take (reference, next);
  }
  unpark_reference_if_due (stream, reference);
  return reference->parked || !is_behind (stream, reference->next_time, reference->interval);
}

void
gst_cuf_pairing_move_on (GstCufInput *stream, GstCufInput *reference)
{
  /* Where the reference has not begun, nothing says that it is up to date. */
  const gboolean lags = IS_TIME (reference->next_time)
      ? is_behind (stream, reference->next_time, reference->interval)
      : gst_cuf_is_empty_gap (stream->parked);

  if (!gst_cuf_is_empty_gap (stream->parked) &&
      (!IS_TIME (stream->frame_time) || !IS_TIME (reference->frame_time)))
    gst_clear_buffer (&reference->frame);
  unpark_reference_if_due (stream, reference);
  if (!lags)
    gst_cuf_input_unpark (stream);
}
