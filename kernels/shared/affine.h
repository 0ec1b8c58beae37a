/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An affine map between colours, in float32. */
#pragma once

#include <math.h>
#include <string.h>

#include "common/portable.h"

/* Component i is offsets[i] plus the sum of gains[i][j] times component j. */
typedef struct {
  float gains[3][3], offsets[3];
} CufColorMatrix;

/* The first component's term comes last, so that pixels with one chroma can share the others. */
CUF_INLINE void
cuf_color_apply (const CufColorMatrix *matrix, const float from[3], float to[3])
{
  const float first = from[0], second = from[1], third = from[2];

  CUF_UNROLL
  for (int i = 0; i < 3; i++) {
    const float *gains = matrix->gains[i];

    to[i] =
        fmaf (gains[0], first, fmaf (gains[1], second, fmaf (gains[2], third, matrix->offsets[i])));
  }
}

CUF_INLINE int32_t
cuf_float_bits (float value)
{
  int32_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

CUF_INLINE float
cuf_saturate (float value)
{
#ifdef __CUDACC__
  return __saturatef (value);
#else
  /* Floats from 0 up are ordered like their bits, and integers compare without a branch. */
  const int32_t bits = cuf_clamp (cuf_float_bits (value), 0, cuf_float_bits (1));

  memcpy (&value, &bits, sizeof value);
  return value;
#endif
}

#ifndef __CUDACC__
#include "common/color.h"

static inline CufColorMatrix
cuf_color_matrix (const CufColorTransform *transform, double added)
{
  CufColorMatrix matrix;

  for (int i = 0; i < 3; i++) {
    matrix.offsets[i] = (float) (transform->offset[i] + added);
    for (int j = 0; j < 3; j++)
      matrix.gains[i][j] = (float) transform->gain[i][j];
  }
  return matrix;
}
#endif
