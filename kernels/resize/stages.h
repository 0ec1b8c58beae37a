/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A resize that also changes the light where the pictures' differ.
 *
 * That change is a pass of its own, at the smaller of the two sizes. A resize before it scales down
 * or moves the chroma. One after it scales up, letterboxes, subsamples or drops the alpha. Each
 * runs only if it has something to do. */
#pragma once

#include "kernels/resize/resize.h"

extern const CufOpClass cuf_light_resize_class;

bool cuf_light_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error);
