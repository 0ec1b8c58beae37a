/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames as the CPU sees them: mapped, and copied into memory of our own. */
#pragma once

#include "gst/element/gstcufbackend.h"
#include "gst/frames/gstcufframe.h"

typedef struct {
  CufImage image; /* the whole frame */
  GstVideoFrame mapped;
  GstBuffer *joined; /* the frame in one piece, if it came in several */
} GstCufHostFrame;

gboolean gst_cuf_host_frame_map (
    GstCufHostFrame *self, const GstCufFrame *frame, GstMapFlags access, CufError *error);
void gst_cuf_host_frame_unmap (GstCufHostFrame *self);

/* A buffer for the picture from the port's staging pool. NULL on failure. */
GstBuffer *gst_cuf_port_acquire (
    GstCufBackend *backend, GstCufPort *port, const CufPicture *whole, CufError *error);

/* Copies all the pixels, and nothing else, into a buffer from the port's staging pool. On the GPU
 * that is a twin. NULL on failure. */
GstBuffer *gst_cuf_frame_stage (GstCufBackend *backend, const GstCufFrame *frame, CufError *error);

/* The frame, with its metas, in a buffer that may be kept for any time. That is a staged copy if it
 * could be one of the few that a camera has, and `frame` then describes the copy. NULL on failure.
 */
GstBuffer *gst_cuf_frame_hold (GstCufBackend *backend, GstCufFrame *frame, CufError *error);

/* GStreamer's elements take the chroma of an interlaced frame's last row from the spare row, if it
 * has one. No operation writes that, so this repeats the row before it in its field. `image` is the
 * whole frame, where `stream` works. */
gboolean gst_cuf_frame_fill_spare_rows (
    const GstCufFrame *frame, const CufImage *image, const CufStream *stream, CufError *error);
