/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/math/formulas.h"

#include <math.h>

/* Rounds ties to even, and saturates. */
static int
to_code (double value, int white)
{
  return value > 0 ? (int) lrint (fmin (value, white)) : 0;
}

static double
on_curve (const double *outputs, int count, int white, int code)
{
  const int64_t place = (int64_t) code * (count - 1);
  const int before = cuf_min ((int) (place / white), count - 2);
  const double along = (double) (place - (int64_t) before * white);

  return (outputs[before] * (white - along) + outputs[before + 1] * along) / white;
}

/* As in OpenCV, a constant that is not a factor is rounded first. */
static double
exact_result (CufMathOperation operation, const double *values, int n_values, int white, int code)
{
  const double value = n_values > 0 ? values[0] : 0, whole = rint (value);
  const int bits = to_code (value, white), places = to_code (value, 32);

  /* clang-format off */
  switch (operation) {
    case CUF_MATH_ADD: return code + whole;
    case CUF_MATH_SUBTRACT: return code - whole;
    case CUF_MATH_SUBTRACT_FROM: return whole - code;
    case CUF_MATH_MULTIPLY: return code * value;
    case CUF_MATH_DIVIDE: return value == 0 ? 0 : code / value;
    case CUF_MATH_ABSDIFF: return fabs (code - whole);
    case CUF_MATH_MIN: return fmin (code, whole);
    case CUF_MATH_MAX: return fmax (code, whole);
    case CUF_MATH_AND: return code & bits;
    case CUF_MATH_OR: return code | bits;
    case CUF_MATH_XOR: return code ^ bits;
    case CUF_MATH_NOT: return white - code;
    case CUF_MATH_SHIFT_LEFT: return ldexp (code, places);
    case CUF_MATH_SHIFT_RIGHT: return floor (ldexp (code, -places));
    case CUF_MATH_POWER: return white * pow ((double) code / white, value);
    case CUF_MATH_LOG: return white * (log2 (1 + code) / log2 (1 + white));
    case CUF_MATH_EXP: return exp2 (code * log2 (1 + white) / white) - 1;
    case CUF_MATH_CURVE: return on_curve (values, n_values, white, code);
    default: return code;
  }
  /* clang-format on */
}

/* A curve's outputs count up to the greatest code, whatever the range. */
int
cuf_math_result (
    CufMathOperation operation, const double *values, int n_values, CufMathScale scale, int code)
{
  const int span = scale.white - scale.black;
  const double result =
      exact_result (operation, values, n_values, span, cuf_clamp (code - scale.black, 0, span));

  return scale.black +
      to_code (
          operation == CUF_MATH_CURVE && span < scale.most ? result * span / scale.most : result,
          span);
}
