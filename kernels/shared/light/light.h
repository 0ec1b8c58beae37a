/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that changes a whole picture's light, and with it its matrix, range and depth. */
#pragma once

#include "kernels/op.h"

extern const CufOpClass cuf_light_class;

/* The pictures have one size, and their chroma lies in the same places unless the output is grey.
 */
bool cuf_light_plan (CufOp *op, CufLightChange change, bool dithers, const CufPicture *in,
    const CufPicture *out, CufError *error);
