/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spreads a frame's luma over its range, as OpenCV's CLAHE and equalizeHist do, or linearly. */
#pragma once

#include "kernels/equalize/job.h"
#include "kernels/op.h"

enum {
  CUF_MAX_CLAHE_TILES = 32 /* each way */
};

typedef struct {
  CufEqualizeMethod method;
  double clip_limit; /* 0 is none */
  int columns, rows;
  double percentile;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufEqualizeParams;

extern const CufOpClass cuf_equalize_class;

bool cuf_equalize_plan (
    CufOp *op, const CufEqualizeParams *params, const CufPicture *picture, CufError *error);

/* Of the input's luma, in its codes. */
typedef struct {
  const uint32_t *histogram;
  uint32_t pixels;
  double mean;
  double sharpness; /* the variance of its Laplacian */
} CufLumaReport;

/* Waits until the last run has counted its input. The output may still be under way. */
bool cuf_equalize_read (CufOp *op, CufLumaReport *report, CufError *error);
