/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenCV's threshold and adaptiveThreshold, on the grey picture. */
#pragma once

#include "kernels/op.h"

typedef enum {
  CUF_THRESHOLD_FIXED,
  CUF_THRESHOLD_OTSU,
  CUF_THRESHOLD_MEAN,
  CUF_THRESHOLD_GAUSSIAN
} CufThresholdMethod;

typedef enum {
  CUF_THRESHOLD_MASK,  /* white on black */
  CUF_THRESHOLD_MASKED /* the picture where the mask is on */
} CufThresholdOutput;

typedef struct {
  CufThresholdMethod method;
  double threshold; /* in codes of the data's depth, for the fixed method */
  int block_size;   /* odd, up to CUF_MAX_BOX_SIZE */
  double offset;    /* taken off the block's mean, in 8-bit codes */
  int invert;       /* a truth value */
  CufThresholdOutput output;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufThresholdParams;

extern const CufOpClass cuf_threshold_class;

/* The pictures have one size. An output of another format is GRAY8, and gets 255 on 0. */
bool cuf_threshold_plan (CufOp *op, const CufThresholdParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error);
