/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a camera has moved between two frames, by the corners that were followed. */
#pragma once

#include <complex.h>

#include "gst/gstcuf.h"
#include "kernels/flow/flow.h"

/* glibc defines it only for GCC. */
#ifndef CMPLX
#define CMPLX(real, imaginary) __builtin_complex ((double) (real), (double) (imaginary))
#endif

/* A point z goes to turn * z + shift. Points count square pixels from the frame's centre. */
typedef struct {
  double complex turn, shift;
} GstCufSimilarity;

typedef struct {
  gint width, height;
  gdouble pixel_aspect;
} GstCufFrameShape;

enum {
  GST_CUF_MOVE_CELLS = 12 /* each way */
};

/* How much of each part of the frame has lately moved by itself. Starts zeroed. */
typedef struct {
  gdouble cells[GST_CUF_MOVE_CELLS * GST_CUF_MOVE_CELLS];
} GstCufMoveDoubts;

/* The move that most of the frame's area agrees on. False if there is none, as at a cut. */
gboolean gst_cuf_find_camera_move (const CufMatches *matches, GstCufFrameShape shape,
    GstCufMoveDoubts *doubts, GstCufSimilarity *move);

/* The same map on a frame's pixels. */
CufMatrix gst_cuf_similarity_matrix (GstCufSimilarity map, GstCufFrameShape shape);
