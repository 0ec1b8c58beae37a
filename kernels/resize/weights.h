/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters, and their weights for one direction of a resize. */
#pragma once

#include "kernels/resize/resize.h"
#include "kernels/resize/tables.h"

typedef struct {
  CufFilter filter;
  bool antialias;
  int in_pixels, out_pixels; /* the cropped picture and the content */
  CufSites in, out;          /* of the grids; `out` covers the letterbox too */
  int first, count;          /* the output samples that hold content */
} CufScaling;

/* Bounds over all outputs, as fractions of the input's range. */
typedef struct {
  double error; /* from rounding the weights */
  double gain;  /* the sum of the weights' magnitudes */
} CufWeightBounds;

/* False for the filters whose weights are never negative. */
bool cuf_resize_filter_may_overshoot (CufFilter filter);

/* Adds an axis's spans and weights. Each output's weights sum to exactly 2^bits. */
bool cuf_resize_add_weights (CufResizeTables *tables, const CufScaling *scaling, int bits,
    CufResizeAxis *axis, CufWeightBounds *bounds);
