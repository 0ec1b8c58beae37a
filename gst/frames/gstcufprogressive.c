/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/frames/gstcufprogressive.h"

#include "gst/frames/gstcufhostframe.h"
#include "gst/frames/gstcufrun.h"

void
gst_cuf_progressive_reset (GstCufProgressive *self)
{
  gst_cuf_window_keep (&self->window, 0);
  gst_clear_buffer (&self->frame.buffer);
  self->awaits_second = FALSE;
}

void
gst_cuf_progressive_clear (GstCufProgressive *self)
{
  gst_cuf_progressive_reset (self);
  gst_cuf_port_clear (&self->port);
}

/* The result is all that the input stores, since a plan may rely on where the crop starts. */
static gboolean
acquire_result (
    GstCufProgressive *self, GstCufBackend *backend, const GstCufFrame *input, CufError *error)
{
  CufPicture whole = input->whole;
  GstCufPort *port = &self->port;
  GstCufFrame result;

  if (gst_cuf_port_is_alternate (input->port))
    whole.height = input->port->picture.height;
  if (!cuf_picture_equal (&port->picture, &whole)) {
    g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
        whole.format->name, "width", G_TYPE_INT, MIN (whole.width, CUF_MAX_SIZE), "height",
        G_TYPE_INT, MIN (whole.height, CUF_MAX_SIZE), NULL);

    gst_cuf_port_set_caps (port, caps);
  }
  port->picture = whole;

  g_autoptr (GstBuffer) buffer = gst_cuf_port_acquire (backend, port, &whole, error);
  if (!buffer || !gst_cuf_frame_init (&result, port, buffer, error))
    return FALSE;
  self->frame = result;
  self->frame.buffer = g_steal_pointer (&buffer);
  self->frame.crop = (CufRect){ 0, 0, whole.width, whole.height };
  return TRUE;
}

static void
take_times (GstBuffer *result, GstBuffer *first, GstBuffer *last)
{
  gst_buffer_copy_into (result, first, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_cuf_mark_progressive (result);
  if (last != first && GST_BUFFER_DURATION_IS_VALID (first) && GST_BUFFER_DURATION_IS_VALID (last))
    GST_BUFFER_DURATION (result) += GST_BUFFER_DURATION (last);
}

gboolean
gst_cuf_progressive_make (
    GstCufProgressive *self, GstCufBackend *backend, const GstCufFrame *input, CufError *error)
{
  const guint buffers = gst_cuf_port_is_alternate (input->port) ? 2 : 1; /* of one frame */
  const CufRect all = { 0, 0, input->whole.width, input->whole.height };
  GstCufWindow *window = &self->window;
  GstCufFrame whole = *input;

  whole.crop = all;
  gst_clear_buffer (&self->frame.buffer);
  if (!gst_cuf_window_is_continued_by (window, &whole))
    gst_cuf_progressive_reset (self);
  if (!gst_cuf_window_add (window, backend, &whole, error))
    return FALSE;
  self->awaits_second = buffers == 2 && !self->awaits_second;
  if (self->awaits_second)
    return TRUE;

  const guint first = window->count - buffers;
  const CufDeinterlaceParams params =
      gst_cuf_scan_window (window, (GstCufScanRule){ GST_CUF_ORDER_AUTO }, first, 0);
  CufOp *step = cuf_op_extra (backend->op, &cuf_deinterlace_class, error);
  if (step)
    cuf_deinterlace_plan (step, &params);

  const gboolean made = step && acquire_result (self, backend, input, error) &&
      gst_cuf_run_step (backend, step, window->frames, window->count, &self->frame, error);
  if (made)
    take_times (
        self->frame.buffer, window->frames[first].buffer, window->frames[window->count - 1].buffer);
  self->frame.crop = gst_cuf_frame_shown (input);
  gst_cuf_window_keep (window, buffers);
  return made;
}

const GstCufFrame *
gst_cuf_progressive_of (
    GstCufProgressive *self, GstCufBackend *backend, const GstCufFrame *input, CufError *error)
{
  if (gst_cuf_is_interlaced (input))
    return gst_cuf_progressive_make (self, backend, input, error) ? &self->frame : NULL;
  gst_cuf_progressive_reset (self);
  return input;
}
