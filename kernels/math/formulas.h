/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each operation but normalize makes of a code. */
#pragma once

#include "common/grid.h"
#include "kernels/math/params.h"

/* The codes between which a formula works, and the greatest that there is. */
typedef struct {
  int black, white, most;
} CufMathScale;

/* `values` starts with the one for the code's own component. */
int cuf_math_result (
    CufMathOperation operation, const double *values, int n_values, CufMathScale scale, int code);
