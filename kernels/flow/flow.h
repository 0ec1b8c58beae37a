/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows corners from each frame of a stream to the next, on a reduced grey picture. */
#pragma once

#include "common/matrix.h"
#include "kernels/flow/job.h"
#include "kernels/op.h"

/* A run has one input and no output. */
extern const CufOpClass cuf_flow_class;

/* The next run is then the stream's first. `bit_depth` is that of the data in GRAY16, or 0. */
bool cuf_flow_plan (CufOp *op, const CufPicture *in, int bit_depth, CufError *error);

/* In the frames' pixels. */
typedef struct {
  int count;
  CufPoint from[CUF_FLOW_POINTS], to[CUF_FLOW_POINTS];
  double pixel; /* the size of one of the reduced picture */
  /* The frame has hardly a corner, as in a flash. The next is held against the one before it. */
  bool is_blank;
} CufMatches;

/* Must follow each run, and waits for it. Gives the corners of the frame before that it found. */
bool cuf_flow_read (CufOp *op, CufMatches *matches, CufError *error);
