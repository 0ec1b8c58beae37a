/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's work for a user's kernel. */
#pragma once

#include "kernels/shared/affine.h"
#include "kernels/shared/pixels/job.h"

enum {
  CUF_MAX_UNIFORMS = 64
};

typedef struct {
  CufPixelJob pixels; /* whose input may have another size */
  CufColorMatrix to_rgb, from_rgb;
  float alpha_gain, alpha_offset; /* from the input's code to a share */
  float opaque;                   /* the output's code */
  float chroma_origin[2];         /* the pixel at which the input's first chroma sample lies */
  float time;
  float uniforms[CUF_MAX_UNIFORMS];
} CufCustomJob;
