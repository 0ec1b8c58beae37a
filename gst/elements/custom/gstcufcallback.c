/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/custom/gstcufcallback.h"

#include "gst/elements/custom/gstcuflentframe.h"
#include "gst/elements/custom/gstcufplanes.h"
#include "gst/frames/gstcufrun.h"

static guint process_signal, dlpack_signal;

/* To a run, the signal `process` is an operation like any other. */
typedef struct {
  CufOp op;
  const GstCufCall *call;
  GstVideoFrame in, out;
  gboolean succeeded;
} Process;

static gboolean
describe (
    GstVideoFrame *described, const GstCufFrame *frame, const CufImage *image, CufError *error)
{
  GstCufPlaneView view;

  described->info = frame->port->info;
  described->info.width = image->picture.width;
  described->info.height = image->picture.height;
  described->buffer = frame->buffer;
  for (gint plane = 0; plane < frame->layout.n_planes; plane++) {
    if (!gst_cuf_view_plane (image, plane, &view, error))
      return FALSE;
    described->data[plane] = view.data;
    described->info.stride[plane] = view.pitch;
  }
  return TRUE;
}

static void
emit_process (void *data)
{
  Process *self = data;

  g_signal_emit (self->call->backend->element, process_signal, 0,
      self->call->in ? &self->in : &self->out, &self->out, self->op.stream.handle,
      &self->succeeded);
}

static gboolean
has_failed (CufError *error)
{
  return cuf_bad_frame (error, "the application's callback has failed");
}

static bool
run_process (CufOp *op, const CufRun *images, CufError *error)
{
  Process *self = (Process *) op;
  const GstCufCall *call = self->call;

  if ((call->in && !describe (&self->in, call->in, images->in, error)) ||
      !describe (&self->out, call->out, images->out, error))
    return false;
  cuf_gpu_call_out (emit_process, self);
  return self->succeeded || has_failed (error);
}

static const CufOpClass process_class = { "process", sizeof (Process), .run = run_process,
  .takes_packings = true };

static gboolean
call_with_pointers (const GstCufCall *call, CufError *error)
{
  CufOp *step = cuf_op_extra (call->backend->op, &process_class, error);

  if (step)
    ((Process *) step)->call = call;
  return step &&
      gst_cuf_run_step (call->backend, step, call->in, call->in ? 1 : 0, call->out, error);
}

static gboolean
call_with_objects (const GstCufCall *call, CufError *error)
{
  g_autoptr (GstCufLentFrame) out =
      gst_cuf_lent_frame_new (call->backend, call->out, GST_MAP_WRITE, call->running_time, error);
  g_autoptr (GstCufLentFrame) in = call->in
      ? gst_cuf_lent_frame_new (call->backend, call->in, GST_MAP_READ, call->running_time, error)
      : g_object_ref (out);
  gboolean succeeded = FALSE, was_taken;

  if (!in)
    return FALSE;
  g_signal_emit (call->backend->element, dlpack_signal, 0, in, out, &succeeded);
  return gst_cuf_lent_frame_finish (out, &was_taken, error) && (succeeded || has_failed (error)) &&
      (was_taken || call->is_written ||
          cuf_bad_frame (
              error, "the callback has not taken all of its output; write that, or set in-place"));
}

static gboolean
is_connected (gpointer element, guint signal)
{
  return g_signal_has_handler_pending (element, signal, 0, FALSE);
}

gboolean
gst_cuf_callback_is_connected (gpointer element)
{
  return is_connected (element, process_signal) || is_connected (element, dlpack_signal);
}

gboolean
gst_cuf_callback_run (GstCufCall call, CufError *error)
{
  if (is_connected (call.backend->element, process_signal)) {
    if (!call_with_pointers (&call, error))
      return FALSE;
    call.is_written = TRUE;
  }
  if (is_connected (call.backend->element, dlpack_signal))
    return call_with_objects (&call, error);
  /* Another thread has just disconnected the handler. */
  return call.is_written || has_failed (error);
}

static gboolean
until_one_fails (GSignalInvocationHint *hint, GValue *result, const GValue *own, gpointer data)
{
  g_value_copy (own, result);
  return g_value_get_boolean (own);
}

void
gst_cuf_callback_install_signals (GstElementClass *klass)
{
  process_signal =
      g_signal_new ("process", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, until_one_fails,
          NULL, NULL, G_TYPE_BOOLEAN, 3, G_TYPE_POINTER, G_TYPE_POINTER, G_TYPE_POINTER);
  dlpack_signal = g_signal_new ("process-dlpack", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
      until_one_fails, NULL, NULL, G_TYPE_BOOLEAN, 2, G_TYPE_OBJECT, G_TYPE_OBJECT);
}
