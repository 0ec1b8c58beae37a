/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffer pools, and the allocation queries that settle which one a link uses. */
#pragma once

#include "gst/caps/gstcufport.h"
#include "gst/element/gstcufcore.h"

/* A configured pool for the caps, whose buffers have `*size` bytes, or NULL. A pool of CUDAMemory
 * takes its stream and options from `offered`, which may be NULL. */
GstBufferPool *gst_cuf_new_pool (GstCufBackend *backend, GstCaps *caps, GstBufferPool *offered,
    guint min_buffers, guint *size, CufError *error);

/* These two post an error if they cannot make a pool. */

/* Adds our pool to an allocation query from upstream, in place of any other. */
gboolean gst_cuf_propose_pool (GstCufCore *core, GstQuery *query, guint min_buffers);

/* Puts the pool for our output first in downstream's answer. Its frames take `frame_size` bytes. */
gboolean gst_cuf_decide_pool (GstCufCore *core, GstQuery *query, gsize frame_size);

/* A buffer that a frame of the port can be written to, from the pool that was decided on, which may
 * be NULL. Posts an error if there is no memory. */
GstFlowReturn gst_cuf_acquire_output (
    GstCufCore *core, GstBufferPool *pool, GstCufPort *port, GstBuffer **buffer);
