/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Crop, scale, letterbox and convert, in one pass. */
#pragma once

#include "common/matrix.h"
#include "kernels/op.h"
#include "kernels/resize/params.h"

extern const CufOpClass cuf_resize_class;

bool cuf_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error);

/* Where the input's pixels go. */
CufMatrix cuf_resize_matrix (const CufResizeParams *params);
