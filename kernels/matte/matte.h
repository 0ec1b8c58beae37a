/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts a frame to a format with alpha, and multiplies that by a mask of any size. */
#pragma once

#include "kernels/op.h"

/* A run's inputs are the frame, and the mask as GRAY8. */
extern const CufOpClass cuf_matte_class;

/* The two pictures have one size. */
bool cuf_matte_plan (CufOp *op, const CufPicture *in, const CufPicture *out, CufError *error);

/* The part of the frame over which the next runs stretch their masks. */
void cuf_matte_set_covered (CufOp *op, CufRect covered);
