/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufstill.h"

#include "gst/element/gstcufaggregator.h"
#include "gst/meta/gstcufmeta.h"

static void
send_event (GstPad *pad, GstEvent *event, guint32 seqnum)
{
  gst_event_set_seqnum (event, seqnum);
  gst_pad_send_event (pad, event);
}

/* Takes the frame. */
static void
replay (GstPad *pad, GstBuffer *frame, guint32 seqnum)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  frame = gst_cuf_make_writable (frame);
  GST_BUFFER_PTS (frame) = 0;
  send_event (pad, gst_event_new_flush_start (), seqnum);
  send_event (pad, gst_event_new_flush_stop (TRUE), seqnum);
  send_event (pad, gst_event_new_segment (&segment), seqnum);
  gst_pad_chain (pad, frame);
  send_event (pad, gst_event_new_eos (), seqnum);
}

/* Takes the frame. */
static void
set_only (GstCufStill *self, GstBuffer *frame, gboolean has_had_frame)
{
  GST_OBJECT_LOCK (self->pad);
  GstBuffer *earlier = g_steal_pointer (&self->only);
  self->only = frame;
  self->has_had_frame = has_had_frame;
  GST_OBJECT_UNLOCK (self->pad);
  gst_clear_buffer (&earlier);
}

void
gst_cuf_still_forget (GstCufStill *self)
{
  set_only (self, NULL, FALSE);
}

static GstPadProbeReturn
watch (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstCufStill *self = data;

  GST_OBJECT_LOCK (pad);
  const gboolean is_first = !self->has_had_frame;
  GST_OBJECT_UNLOCK (pad);

  if (GST_IS_BUFFER (info->data))
    set_only (self, is_first ? gst_buffer_ref (info->data) : NULL, TRUE);
  else if (GST_EVENT_TYPE (info->data) == GST_EVENT_STREAM_START)
    gst_cuf_still_forget (self);
  return GST_PAD_PROBE_OK;
}

void
gst_cuf_still_init (GstCufStill *self, GstPad *pad)
{
  *self = (GstCufStill){ pad };
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch, self, NULL);
}

static GstPadProbeReturn
answer_seek (GstPad *peer, GstPadProbeInfo *info, gpointer data)
{
  GstCufStill *self = data;

  GST_OBJECT_LOCK (self->pad);
  g_autoptr (GstBuffer) frame =
      GST_PAD_IS_EOS (self->pad) && self->only ? gst_buffer_ref (self->only) : NULL;
  GST_OBJECT_UNLOCK (self->pad);

  if (!frame || GST_EVENT_TYPE (info->data) != GST_EVENT_SEEK)
    return GST_PAD_PROBE_OK;
  if (gst_cuf_is_flushing_seek (info->data)) {
    gst_cuf_still_forget (self);
    replay (self->pad, g_steal_pointer (&frame), gst_event_get_seqnum (info->data));
  }
  gst_event_unref (info->data);
  return GST_PAD_PROBE_HANDLED;
}

/* The aggregator sends a seek straight to the peer, so that is where it can be caught. */
gboolean
gst_cuf_still_handle_event (GstCufStill *self,
    gboolean (*handle) (GstAggregator *aggregator, GstEvent *event), GstAggregator *aggregator,
    GstEvent *event)
{
  g_autoptr (GstPad) peer =
      GST_EVENT_TYPE (event) == GST_EVENT_SEEK ? gst_pad_get_peer (self->pad) : NULL;

  if (!peer)
    return handle (aggregator, event);

  const gulong probe =
      gst_pad_add_probe (peer, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, answer_seek, self, NULL);
  const gboolean handled = handle (aggregator, event);
  gst_pad_remove_probe (peer, probe);
  return handled;
}
