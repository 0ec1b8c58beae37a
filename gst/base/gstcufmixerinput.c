/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufmixerinput.h"

#include "gst/frames/gstcufframe.h"

/* Containers round times, some to milliseconds. */
#define ROUNDING GST_MSECOND

enum {
  PROP_REPEAT_AFTER_EOS = 1,
  PROP_MAX_REPEAT
};

G_DEFINE_TYPE (GstCufMixerInput, gst_cuf_mixer_input, GST_TYPE_AGGREGATOR_PAD)

static GstClockTime
running_time_of (GstCufMixerInput *self, GstClockTime pts)
{
  const GstSegment *segment = &self->parent.segment;

  return segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (pts)
      ? gst_segment_to_running_time (
            segment, GST_FORMAT_TIME, CLAMP (pts, segment->start, segment->stop))
      : GST_CLOCK_TIME_NONE;
}

gboolean
gst_cuf_mixer_input_take_caps (GstCufMixerInput *self)
{
  if (gst_caps_replace (&self->port_caps, self->caps) && self->caps)
    gst_cuf_port_set_caps (&self->port, self->caps);
  return self->caps && self->port.picture.format;
}

GstClockTime
gst_cuf_mixer_input_next_time (GstCufMixerInput *self)
{
  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (&self->parent);

  if (!next)
    return GST_CLOCK_TIME_NONE;
  GST_OBJECT_LOCK (self);
  const GstClockTime time = running_time_of (self, GST_BUFFER_PTS (next));
  GST_OBJECT_UNLOCK (self);
  return time;
}

/* A flush comes on another thread, while the frame may be in use. */
static GstFlowReturn
flush (GstAggregatorPad *pad, GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_CUF_MIXER_INPUT (pad)->was_flushed, TRUE);
  return GST_FLOW_OK;
}

static void
follow_flush (GstCufMixerInput *self)
{
  if (g_atomic_int_compare_and_exchange (&self->was_flushed, TRUE, FALSE)) {
    gst_clear_buffer (&self->current);
    self->n_taken = 0;
  }
}

void
gst_cuf_mixer_input_advance (GstCufMixerInput *self)
{
  follow_flush (self);
  gst_clear_buffer (&self->current);
  self->current = gst_aggregator_pad_pop_buffer (&self->parent);
  if (!self->current)
    return;

  const GstClockTime pts = GST_BUFFER_PTS (self->current),
                     duration = GST_BUFFER_DURATION (self->current);
  GST_OBJECT_LOCK (self);
  self->start = running_time_of (self, pts);
  self->end = GST_CLOCK_TIME_IS_VALID (self->start) && GST_CLOCK_TIME_IS_VALID (duration)
      ? self->start + (GstClockTime) ((gdouble) duration / ABS (self->parent.segment.rate))
      : GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
  self->n_taken = MIN (self->n_taken + 1, 2);
  self->is_unused = TRUE;
  gst_cuf_mixer_input_take_caps (self);
}

static gboolean
covers (const GstCufMixerInput *self, GstClockTime time)
{
  return GST_CLOCK_TIME_IS_VALID (self->end) && GST_CLOCK_TIME_IS_VALID (time) &&
      time + ROUNDING < self->end;
}

gboolean
gst_cuf_mixer_input_catch_up (GstCufMixerInput *self, GstClockTime time, GstClockTime end)
{
  follow_flush (self);
  for (;;) {
    /* Frames without times, and those with equal ones, go together in their order. */
    if (self->current && self->is_unused &&
        (!GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (self->start) ||
            self->start + ROUNDING >= time))
      return TRUE;
    if (!gst_aggregator_pad_has_buffer (&self->parent))
      return gst_aggregator_pad_is_eos (&self->parent) || (self->current && covers (self, time));

    const GstClockTime next = gst_cuf_mixer_input_next_time (self);
    const gboolean starts_meanwhile = !self->current && GST_CLOCK_TIME_IS_VALID (end) && next < end;
    if (GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (next) &&
        next > time + ROUNDING && !starts_meanwhile)
      return TRUE;
    gst_cuf_mixer_input_advance (self);
  }
}

GstBuffer *
gst_cuf_mixer_input_use (GstCufMixerInput *self, GstClockTime time)
{
  const gboolean has_ended = gst_aggregator_pad_is_eos (&self->parent),
                 has_times =
                     GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (self->start);
  const GstClockTime end = GST_CLOCK_TIME_IS_VALID (self->end) ? self->end : self->start;
  const gboolean is_new = self->is_unused && (!has_times || time <= end + ROUNDING);

  GST_OBJECT_LOCK (self);
  const gboolean repeats = has_ended ? self->repeats_after_eos || self->n_taken == 1
                                     : !has_times || time - MIN (time, end) <= self->max_repeat;
  GST_OBJECT_UNLOCK (self);

  self->is_unused = FALSE;
  return self->current && !gst_cuf_is_empty_gap (self->current) &&
          (is_new || repeats || covers (self, time))
      ? self->current
      : NULL;
}

void
gst_cuf_mixer_input_stop (GstCufMixerInput *self)
{
  gst_clear_buffer (&self->current);
  gst_clear_caps (&self->caps);
  gst_clear_caps (&self->port_caps);
  gst_cuf_port_clear (&self->port);
  gst_cuf_orientation_clear (&self->orientation);
  self->n_taken = 0;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCufMixerInput *self = GST_CUF_MIXER_INPUT (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_REPEAT_AFTER_EOS)
    self->repeats_after_eos = g_value_get_boolean (value);
  else
    self->max_repeat = g_value_get_uint64 (value);
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufMixerInput *self = GST_CUF_MIXER_INPUT (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_REPEAT_AFTER_EOS)
    g_value_set_boolean (value, self->repeats_after_eos);
  else
    g_value_set_uint64 (value, self->max_repeat);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cuf_mixer_input_class_init (GstCufMixerInputClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  GST_AGGREGATOR_PAD_CLASS (klass)->flush = flush;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  g_object_class_install_property (object_class, PROP_REPEAT_AFTER_EOS,
      g_param_spec_boolean ("repeat-after-eos", "Repeat after EOS",
          "Of sink_1: keep the last frame when the stream ends. An only frame is always kept",
          FALSE, flags));
  g_object_class_install_property (object_class, PROP_MAX_REPEAT,
      g_param_spec_uint64 ("max-last-buffer-repeat", "Maximum repeat",
          "Of sink_1: for how many nanoseconds after its end a frame stands in for the next", 0,
          G_MAXUINT64, G_MAXUINT64, flags));
  gst_type_mark_as_plugin_api (gst_cuf_mixer_input_get_type (), 0);
}

static void
gst_cuf_mixer_input_init (GstCufMixerInput *self)
{
  self->max_repeat = G_MAXUINT64;
}
