/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/frames/gstcufwindow.h"

#include "gst/frames/gstcufhostframe.h"

gboolean
gst_cuf_window_is_continued_by (const GstCufWindow *self, const GstCufFrame *frame)
{
  const GstCufFrame *last = &self->frames[MAX (self->count, 1) - 1];

  return self->count > 0 && !GST_BUFFER_IS_DISCONT (frame->buffer) &&
      cuf_picture_equal (&last->whole, &frame->whole) &&
      memcmp (&last->crop, &frame->crop, sizeof frame->crop) == 0;
}

gboolean
gst_cuf_window_add (
    GstCufWindow *self, GstCufBackend *backend, const GstCufFrame *frame, CufError *error)
{
  GstCufFrame held = *frame;

  g_assert (self->count < GST_CUF_MAX_WINDOW);
  held.buffer = gst_cuf_frame_hold (backend, &held, error);
  held.crop = frame->crop;
  if (held.buffer)
    self->frames[self->count++] = held;
  return held.buffer != NULL;
}

void
gst_cuf_window_keep (GstCufWindow *self, guint count)
{
  const guint dropped = self->count - MIN (count, self->count);

  for (guint i = 0; i < dropped; i++)
    gst_buffer_unref (self->frames[i].buffer);
  self->count -= dropped;
  memmove (self->frames, self->frames + dropped, self->count * sizeof *self->frames);
}
