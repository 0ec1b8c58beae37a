/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step that blurs an image whose grids are dense, as OpenCV's GaussianBlur and blur do.
 * Subsampled chroma takes a kernel of the same reach in pixels. */
#pragma once

#include "common/border.h"
#include "kernels/op.h"
#include "kernels/shared/smooth/box.h"
#include "kernels/shared/smooth/gaussian.h"

typedef enum {
  CUF_SMOOTH_GAUSSIAN,
  CUF_SMOOTH_FINE_GAUSSIAN, /* with 16-bit weights, for GRAY8 and sizes from 3 */
  CUF_SMOOTH_BOX
} CufSmoothKind;

typedef struct {
  CufSmoothKind kind;
  double sigma;         /* 0 follows the size */
  int size[2];          /* by axis, and odd */
  CufBorderMode border; /* the constant is 0, or no colour for chroma */
} CufSmoothParams;

extern const CufOpClass cuf_smooth_class;

/* Whether it also takes this picture, of YUY2 or its like, as it lies. */
bool cuf_smooth_takes_woven (
    const CufOp *op, const CufSmoothParams *params, const CufPicture *picture);

bool cuf_smooth_plan (
    CufOp *op, const CufSmoothParams *params, const CufPicture *picture, CufError *error);
