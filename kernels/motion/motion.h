/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds what moves in front of a still camera: a reduction, a blur, the difference from a running
 * average in the light of the moment, a dilation and a labelling. */
#pragma once

#include "kernels/blobs/blobs.h"
#include "kernels/motion/params.h"

enum {
  CUF_MAX_MOTIONS = 4096
};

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
