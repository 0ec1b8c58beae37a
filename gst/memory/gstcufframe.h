/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs an element's operation on buffers of any memory, in order with their other users. */
#pragma once

#include "gst/memory/gstcufbackend.h"
#include "gst/memory/gstcuflayout.h"

/* A pad's negotiated frames. */
typedef struct {
  GstVideoInfo info;
  CufPicture picture;
  gboolean cuda_memory;
  /* Twin frames into which foreign memory is copied on its way to the GPU. */
  GstBufferPool *staging;
  gint staging_width, staging_height;
} GstCufPort;

void gst_cuf_port_clear (GstCufPort *port);

typedef struct {
  GstCufPort *port;
  GstBuffer *buffer;
  GstCufLayout layout;
  CufRect crop;
} GstCufFrame;

/* Whether a buffer stands for a stretch of time without a frame. */
gboolean gst_cuf_is_empty_gap (GstBuffer *buffer);

/* Borrows the buffer. Fails if it does not hold what its caps and metas say. */
gboolean gst_cuf_frame_init (
    GstCufFrame *frame, GstCufPort *port, GstBuffer *buffer, CufError *error);

/* Reads `first`, and reads or writes `second`. On return the buffers may be passed on or dropped,
 * although the GPU may not have started. */
gboolean gst_cuf_frames_run (GstCufBackend *backend, const GstCufFrame *first,
    const GstCufFrame *second, GstMapFlags second_access, CufError *error);
