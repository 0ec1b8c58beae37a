/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans one direction of a resize: its filter, its spans, and how accurate its weights are. */
#pragma once

#include "kernels/resize/filter.h"
#include "kernels/resize/params.h"

/* How one grid of the input maps to one grid of the output, in one direction. */
typedef struct {
  CufFilter filter;
  bool antialias;
  int in_pixels, out_pixels; /* the sizes of the cropped input and of the content */
  CufSites in, out;          /* where the grids' samples lie; `out` has the letterbox's too */
  int first, count;          /* the output samples that hold content */
} CufScaling;

/* Whether outputs may need clamping. False only for filters whose weights are never negative. */
bool cuf_resize_filter_may_overshoot (CufFilter filter);

enum {
  CUF_MOST_NARROW_TAPS = 512
};

/* Also makes room for the axis's spans and weights in the job's tables. */
CufAxisFilter cuf_resize_plan_axis (
    CufResizeJob *job, const CufScaling *scaling, CufResizeAxis *axis);

/* The worst case over an axis's outputs, as fractions of the input's range. The planner works out
 * from these whether narrow arithmetic is accurate enough. */
typedef struct {
  double error; /* how far rounding the weights can move an output */
  double gain;  /* the sum of the weights' magnitudes */
} CufWeightBounds;

/* Both are of narrow weights, for an axis of no more taps than the above. The first is quick, and
 * never less than the second finds for any output. */
CufWeightBounds cuf_resize_estimate_bounds (const CufResizeAxis *axis, const CufAxisFilter *filter);
/* `index` counts the outputs that hold content. Beyond them, `bounds` stays as it is. */
void cuf_resize_raise_bounds (
    const CufResizeAxis *axis, const CufAxisFilter *filter, int index, CufWeightBounds *bounds);
