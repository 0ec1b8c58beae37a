/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The object through which bindings take a frame's planes as DLPack tensors. The manual of
 * cudacustom lists its signals and properties. Any thread may use it. */
#pragma once

#include "gst/element/gstcufbackend.h"
#include "gst/frames/gstcufframe.h"

#define GST_TYPE_CUF_LENT_FRAME (gst_cuf_lent_frame_get_type ())
G_DECLARE_FINAL_TYPE (GstCufLentFrame, gst_cuf_lent_frame, GST_CUF, LENT_FRAME, GObject)

/* One for reading holds the frame, or a copy if the backend cannot keep it where it lies. One for
 * writing needs a frame from our own pool. Only the backend's device and element are used. NULL on
 * failure. */
GstCufLentFrame *gst_cuf_lent_frame_new (GstCufBackend *backend, const GstCufFrame *frame,
    GstMapFlags access, GstClockTime running_time, CufError *error);

/* Ends the writing, so that the buffer can go on. `was_taken` tells whether anyone has asked for
 * each of its planes. */
gboolean gst_cuf_lent_frame_finish (GstCufLentFrame *self, gboolean *was_taken, CufError *error);
