/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rectangles of a frame's overlay compositions, as the operation's pictures.
 *
 * Pictures are kept from one frame to the next, up to the first rectangle that is new. So a logo
 * under a running clock is read and uploaded once. */
#pragma once

#include "gst/gstcuf.h"
#include "kernels/draw/draw.h"

enum {
  GST_CUF_MAX_OVERLAYS = 1024,
  GST_CUF_OVERLAYS_MIB = 128, /* for the pixels of a frame's rectangles */
};

/* Starts zeroed. */
typedef struct {
  guint count;
  struct {
    guint seqnum; /* of its rectangle, which changes with the pixels */
    CufBitmap bitmap;
  } pictures[GST_CUF_MAX_OVERLAYS];
} GstCufOverlays;

/* Appends a CufMark for each rectangle that reaches into `picture`. One that cannot be drawn is
 * left out, and `left_out` gets the cause. */
gboolean gst_cuf_overlays_add (GstCufOverlays *self, CufOp *op, GstBuffer *buffer,
    const CufPicture *picture, GArray *marks, CufError *left_out, CufError *error);
