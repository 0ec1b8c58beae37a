/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds to a frame's luma some of its difference from a blurred copy. RGB gets that in each channel.
 */
#pragma once

#include "kernels/shared/smooth/smooth.h"

extern const CufOpClass cuf_sharpen_class;

bool cuf_sharpen_plan (CufOp *op, const CufSmoothParams *blur, double amount,
    const CufPicture *picture, CufError *error);
