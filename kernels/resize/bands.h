/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans a resize for the tensor-core kernels. It chooses their tiles, and makes room for the bands
 * that fragments.h draws. */
#pragma once

#include "common/gpu.h"
#include "kernels/resize/job.h"

enum {
  /* Of tiles in a part. CufDivisor is exact for twice as many, as two woven parts have. */
  CUF_BANDS_MAX_COLUMNS = 1024
};

/* A part's tiles, and the time that they are estimated to take. */
typedef struct {
  int width;
  double time;
} CufTileChoice;

/* Whether these kernels can take a job with narrow arithmetic. They cannot where it reduces so
 * steeply that a tile would read too many rows, or overflow shared memory. */
bool cuf_resize_bands_fit (const CufResizeJob *job, const CufGpuLimits *limits);

/* For a job that fits. Its grids must have their sizes and layouts, but need no pixels yet. Returns
 * the shared memory that a block needs. `choices` are those of the last plan's parts, or zeros, and
 * become this one's. */
int cuf_resize_plan_bands (CufResizeJob *job, const CufGpuLimits *limits, CufTileChoice choices[2]);

/* Whether a short kernel can take a planned job, or a tall one must. A short kernel needs bands of
 * few steps and aligned rows of input, so the answer can change from frame to frame. */
bool cuf_resize_bands_are_short (const CufResizeJob *job);
