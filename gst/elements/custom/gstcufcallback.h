/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls the handlers of cudacustom's two signals for one frame. */
#pragma once

#include "gst/element/gstcufbackend.h"
#include "gst/frames/gstcufframe.h"

typedef struct {
  GstCufBackend *backend;
  const GstCufFrame *in; /* NULL if the work is done in place */
  const GstCufFrame *out;
  gboolean is_written; /* The output already holds a picture. */
  GstClockTime running_time;
} GstCufCall;

void gst_cuf_callback_install_signals (GstElementClass *klass);
gboolean gst_cuf_callback_is_connected (gpointer element);

/* Fails for the frame alone if a handler does. */
gboolean gst_cuf_callback_run (GstCufCall call, CufError *error);
