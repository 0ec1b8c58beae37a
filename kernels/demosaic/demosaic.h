/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a Bayer mosaic to packed RGB. */
#pragma once

#include "kernels/op.h"

typedef enum {
  CUF_DEMOSAIC_MALVAR,
  CUF_DEMOSAIC_BILINEAR
} CufDemosaicMethod;

/* With M the input's largest code, an interpolated code v comes to the share
 * (gain * (v - black_level) / (M - black_level))^(1 / gamma) of the output's. */
typedef struct {
  CufDemosaicMethod method;
  int black_level; /* below M */
  double gains[3], gamma;
} CufDemosaicParams;

extern const CufOpClass cuf_demosaic_class;

/* The output has three or four bytes for each pixel, or is RGBA64_LE. */
bool cuf_demosaic_plan (CufOp *op, const CufDemosaicParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error);
