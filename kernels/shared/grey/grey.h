/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step that gives a frame's grey picture: 8 bits of luma, blurred if asked. For YUV and GRAY that
 * is the stored luma, and for RGB it is what cv2.cvtColor gives. */
#pragma once

#include "kernels/op.h"

typedef struct {
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
  double blur_sigma;
  bool keeps_depth; /* gives the stored samples of a deep picture, or their like for RGB */
} CufGreyParams;

extern const CufOpClass cuf_grey_class;

bool cuf_grey_plan (CufOp *op, const CufGreyParams *params, const CufPicture *in, CufError *error);

/* Sets `grey` to a dense grid, which lasts until the next call. That is the image's own
 * luma where it will do, and then costs nothing. */
bool cuf_grey_make (CufOp *op, const CufImage *src, CufGrid *grey, CufError *error);
