/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs an element's operation on buffers of any memory, in order with their other users. */
#pragma once

#include "gst/element/gstcufbackend.h"
#include "gst/frames/gstcufframe.h"

/* Whether the GPU can use a frame where it lies, without a copy. */
gboolean gst_cuf_run_reaches (GstCufBackend *backend, const GstCufFrame *frame);

/* Reads `n_in` frames and, unless it is NULL, overwrites `out`. On return the buffers may be passed
 * on or dropped, although the GPU may not have started. */
gboolean gst_cuf_run (GstCufBackend *backend, const GstCufFrame *in, guint n_in,
    const GstCufFrame *out, CufError *error);

/* The same for an operation that makes a tensor, whose memory is from a tensor pool of the
 * backend's device. */
gboolean gst_cuf_run_to_tensor (
    GstCufBackend *backend, const GstCufFrame *in, guint n_in, GstMemory *tensor, CufError *error);

/* The same for one of the steps of the backend's operation alone. */
gboolean gst_cuf_run_step (GstCufBackend *backend, CufOp *step, const GstCufFrame *in, guint n_in,
    const GstCufFrame *out, CufError *error);
