/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two frames' combination, as the CPU code and the kernel read it, and its arithmetic. */
#pragma once

#include <math.h>

#include "common/limits.h"
#include "kernels/shared/round.h"
#include "kernels/shared/sweep.h"

#ifdef __CUDACC__
#include "kernels/device/ptx.cuh"
#endif

/* clang-format off */
#define CUF_COMBINE_OPERATIONS(X) \
  X (CUF_COMBINE_BLEND) X (CUF_COMBINE_ADD) X (CUF_COMBINE_SUBTRACT) X (CUF_COMBINE_ABSDIFF) \
  X (CUF_COMBINE_MULTIPLY) X (CUF_COMBINE_DIVIDE) X (CUF_COMBINE_MIN) X (CUF_COMBINE_MAX) \
  X (CUF_COMBINE_AND) X (CUF_COMBINE_OR) X (CUF_COMBINE_XOR) \
  X (CUF_COMBINE_FIRST) /* copies the first frame */

#define CUF_COMBINE_NAME(name) name,
typedef enum { CUF_COMBINE_OPERATIONS (CUF_COMBINE_NAME) } CufCombineOperation;
/* clang-format on */

enum {
  CUF_COMBINE_ROUNDS = 2
};

typedef struct {
  CufCombineOperation operation;
  float alpha, beta, offset, scale;
  int32_t white; /* the greatest result */
} CufCombination;

typedef struct {
  CufGrid a, b, dst; /* dense */
  CufTiling tiling;
  CufCombination how;
  uint32_t kept_bits; /* of each four bytes, which stay as they are in `a` */
} CufCombinePart;

typedef struct {
  CufCombinePart parts[CUF_MAX_GRIDS];
  int32_t n_parts;
  CufBits bits;
} CufCombineJob;

/* The IEEE quotient by a code, or something that rounds to 0 if that is 0. The GPU's own division
 * takes these same steps, but first tests for extremes that cannot change a code. */
CUF_INLINE float
cuf_combine_divide (float dividend, float code)
{
#ifdef __CUDACC__
  const float guess = rough_reciprocal (code),
              reciprocal = fmaf (fmaf (-code, guess, 1), guess, guess);
  const float quotient = dividend * reciprocal;

  return fmaf (fmaf (-code, quotient, dividend), reciprocal, quotient);
#else
  return code > 0 ? dividend / code : 0;
#endif
}

/* `operation` repeats the combination's, so that a caller can give it as a constant. */
CUF_INLINE int
cuf_combine_codes (CufCombineOperation operation, const CufCombination *how, int a, int b)
{
  const float x = (float) a, y = (float) b;

  /* clang-format off */
  switch (operation) {
    case CUF_COMBINE_BLEND: return cuf_round_code (fmaf (x, how->alpha, fmaf (y, how->beta, how->offset)), how->white);
    case CUF_COMBINE_ADD: return cuf_min (a + b, how->white);
    case CUF_COMBINE_SUBTRACT: return cuf_clamp (a - b, 0, how->white);
    case CUF_COMBINE_ABSDIFF: return cuf_min (cuf_abs (a - b), how->white);
    case CUF_COMBINE_MULTIPLY: return cuf_round_code (how->scale * x * y, how->white);
    case CUF_COMBINE_DIVIDE: return cuf_round_code (cuf_combine_divide (x * how->scale, y), how->white);
    case CUF_COMBINE_MIN: return cuf_min (cuf_min (a, b), how->white);
    case CUF_COMBINE_MAX: return cuf_min (cuf_max (a, b), how->white);
    case CUF_COMBINE_AND: return cuf_min (a & b, how->white);
    case CUF_COMBINE_OR: return cuf_min (a | b, how->white);
    case CUF_COMBINE_XOR: return cuf_min (a ^ b, how->white);
    default: return a;
  }
  /* clang-format on */
}

/* The same for stored samples. */
CUF_INLINE int
cuf_combine_samples (CufCombineOperation operation, const CufCombination *how, int sample_bytes,
    CufBits bits, int a, int b)
{
  if (sample_bytes == 1)
    return cuf_combine_codes (operation, how, a, b);
  return cuf_combine_codes (operation, how, cuf_bits_decode (bits, a), cuf_bits_decode (bits, b))
      << bits.shift;
}
