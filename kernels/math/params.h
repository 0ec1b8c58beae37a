/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of arithmetic with a constant. */
#pragma once

typedef enum {
  CUF_MATH_ADD,
  CUF_MATH_SUBTRACT,
  CUF_MATH_SUBTRACT_FROM,
  CUF_MATH_MULTIPLY,
  CUF_MATH_DIVIDE,
  CUF_MATH_ABSDIFF,
  CUF_MATH_MIN,
  CUF_MATH_MAX,
  CUF_MATH_AND,
  CUF_MATH_OR,
  CUF_MATH_XOR,
  CUF_MATH_NOT,
  CUF_MATH_SHIFT_LEFT,
  CUF_MATH_SHIFT_RIGHT,
  CUF_MATH_POWER,
  CUF_MATH_LOG,
  CUF_MATH_EXP,
  CUF_MATH_CURVE,
  CUF_MATH_NORMALIZE,
} CufMathOperation;

typedef struct {
  CufMathOperation operation;
  /* One for luma or for R, G and B, or else one for each of the first components. A curve has two
   * or more, which all serve luma or R, G and B. Without any, an operation that takes them changes
   * nothing. */
  const double *values;
  int n_values;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufMathParams;
