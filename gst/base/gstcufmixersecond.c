/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufmixersecond.h"

#include "gst/frames/gstcufhostframe.h"

void
gst_cuf_mixer_second_drop (GstCufMixerSecond *self)
{
  gst_clear_buffer (&self->given);
  gst_clear_buffer (&self->held);
}

gboolean
gst_cuf_mixer_second_take (GstCufMixerSecond *self, GstCufBackend *backend, GstCufPort *port,
    GstBuffer *buffer, gboolean deinterlaces, CufError *error)
{
  self->repeats = buffer == self->given && port == self->given_port;
  if (self->repeats && !self->held && backend->device) {
    const CufRect crop = self->frame.crop;

    self->held = gst_cuf_frame_hold (backend, &self->frame, error);
    self->frame.crop = crop;
    return self->held != NULL;
  }
  if (self->repeats)
    return TRUE;

  gst_cuf_mixer_second_drop (self);
  if (!gst_cuf_frame_init (&self->frame, port, buffer, error))
    return FALSE;

  const GstCufFrame *progressive = deinterlaces
      ? gst_cuf_progressive_of (&self->progressive, backend, &self->frame, error)
      : &self->frame;
  if (!progressive)
    return FALSE;
  self->frame = *progressive;
  self->given = gst_buffer_ref (buffer);
  self->given_port = port;
  return TRUE;
}

gboolean
gst_cuf_mixer_second_take_sample (
    GstCufMixerSecond *self, GstCufBackend *backend, GstSample *sample, CufError *error)
{
  if (gst_caps_replace (&self->caps, gst_sample_get_caps (sample)))
    gst_cuf_port_set_caps (&self->port, self->caps);
  return gst_cuf_mixer_second_take (
      self, backend, &self->port, gst_sample_get_buffer (sample), FALSE, error);
}

void
gst_cuf_mixer_second_clear (GstCufMixerSecond *self)
{
  gst_cuf_mixer_second_drop (self);
  gst_cuf_progressive_clear (&self->progressive);
  gst_clear_caps (&self->caps);
  gst_cuf_port_clear (&self->port);
}
