/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gaussian, box and median blurs, with OpenCV's results, and the unsharp mask. */
#pragma once

#include "kernels/shared/smooth/smooth.h"

enum {
  CUF_MAX_MEDIAN_SIZE = 7
};

typedef enum {
  CUF_BLUR_GAUSSIAN,
  CUF_BLUR_BOX,
  CUF_BLUR_MEDIAN,
  CUF_BLUR_UNSHARP
} CufBlurMethod;

typedef struct {
  CufBlurMethod method;
  double sigma;      /* of a Gaussian; 0 follows the size */
  int width, height; /* odd; a median's are equal. A width of 0 follows sigma, and a height of 0 the
                        width */
  CufBorderMode border; /* a median always replicates */
  double amount;        /* of an unsharp mask */
} CufBlurParams;

extern const CufOpClass cuf_blur_class;

static inline bool
cuf_blur_is_gaussian (CufBlurMethod method)
{
  return method == CUF_BLUR_GAUSSIAN || method == CUF_BLUR_UNSHARP;
}

/* The kernel's size along an axis, for frames of that picture. */
int cuf_blur_size (const CufBlurParams *params, const CufPicture *picture, CufAxis axis);

bool cuf_blur_plan (
    CufOp *op, const CufBlurParams *params, const CufPicture *picture, CufError *error);
