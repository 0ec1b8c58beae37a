/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's unsharp mask, as the CPU code and the kernels read it. */
#pragma once

#include <math.h>

#include "kernels/shared/pixels/kernels.h"

typedef struct {
  CufPixelJob pixels;
  CufGrid luma, blurred; /* dense, and as stored */
  CufBits bits;
  float amount;
  bool is_rgb;
} CufSharpenJob;

CUF_INLINE int
cuf_sharpen_code (const CufSharpenJob *job, const CufGrid *grid, int x, int y)
{
  const int bytes = grid->sample_bytes;

  return cuf_bits_decode (job->bits, cuf_load_sample (cuf_grid_row (grid, y) + x * bytes, bytes));
}

CUF_INLINE void
cuf_sharpen_pixel (const CufSharpenJob *job, CufPixelSite at, float codes[CUF_MAX_CHANNELS])
{
  const float change = job->amount *
      (float) (cuf_sharpen_code (job, &job->luma, at.x, at.y) -
          cuf_sharpen_code (job, &job->blurred, at.x, at.y));

  cuf_add_to_luma (at.may_be_rgb && job->is_rgb, change, codes);
}

extern const CufCpuKernel cuf_sharpen_cpu;

#define CUF_SHARPEN_KERNELS(X) \
  CUF_PIXEL_KERNELS (X, sharpen, CufSharpenJob, &cuf_sharpen_cpu, cuf_sharpen_pixel)
