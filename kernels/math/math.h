/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic between each code of a frame and a constant. */
#pragma once

#include "kernels/math/params.h"
#include "kernels/op.h"

extern const CufOpClass cuf_math_class;

bool cuf_math_takes_values (CufMathOperation operation);

bool cuf_math_plan (
    CufOp *op, const CufMathParams *params, const CufPicture *picture, CufError *error);
