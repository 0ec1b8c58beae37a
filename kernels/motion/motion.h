/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds what moves in front of a still camera: a reduction, a blur, the difference from a running
 * average in the light of the moment, a dilation and a labelling. */
#pragma once

#include "common/polygon.h"
#include "kernels/blobs/blobs.h"

enum {
  CUF_MAX_MOTIONS = 4096
};

typedef enum {
  CUF_MOTION_FRAME,
  CUF_MOTION_MASK,
  CUF_MOTION_BACKGROUND
} CufMotionOutput;

typedef struct {
  int analysis_width;          /* a narrower picture keeps its own */
  double learning_rate;        /* for each step of time */
  double threshold;            /* in 8-bit codes */
  double min_area, max_change; /* as shares of the frame */
  const CufPolygons *zones;    /* NULL, or none, is everywhere */
  const CufPolygons *ignore;   /* may be NULL */
  CufMotionOutput output;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufMotionParams;

/* A run needs no output. Each is followed by cuf_motion_read(). */
extern const CufOpClass cuf_motion_class;

/* The pictures have one size. The background stays if the input and its reduction are as before. */
bool cuf_motion_plan (CufOp *op, const CufMotionParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error);

/* Makes the next frame the background. */
void cuf_motion_restart (CufOp *op);

/* How many steps of time each frame stands for from now on. A plan makes that 1. */
void cuf_motion_set_steps (CufOp *op, double steps);

/* Waits for the last run, and returns what moved, or NULL. It counts in pixels of the reduction. */
const CufBlobList *cuf_motion_read (CufOp *op, CufError *error);

/* Of the reduction. */
CufPicture cuf_motion_picture (const CufOp *op);
