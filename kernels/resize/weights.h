/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters, and their weights for one direction of a resize. */
#pragma once

#include "kernels/resize/params.h"
#include "kernels/resize/tables.h"

/* How one grid of the input maps to one grid of the output, in one direction. */
typedef struct {
  CufFilter filter;
  bool antialias;
  int in_pixels, out_pixels; /* the sizes of the cropped input and of the content */
  CufSites in, out;          /* where the grids' samples lie; `out` has the letterbox's too */
  int first, count;          /* the output samples that hold content */
} CufScaling;

/* The worst case over an axis's outputs, as fractions of the input's range. The planner works out
 * from these whether narrow arithmetic is accurate enough. */
typedef struct {
  double error; /* how far rounding the weights can move an output */
  double gain;  /* the sum of the weights' magnitudes */
} CufWeightBounds;

/* Whether outputs may need clamping. False only for filters whose weights are never negative. */
bool cuf_resize_filter_may_overshoot (CufFilter filter);

/* Appends an axis's spans and weights to the tables, and fills in `axis` and `bounds`. Each
 * output's weights sum to exactly 2^bits. False if the host is out of memory. */
bool cuf_resize_add_weights (CufResizeTables *tables, const CufScaling *scaling, int bits,
    CufResizeAxis *axis, CufWeightBounds *bounds);
