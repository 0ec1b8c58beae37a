/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Flips and quarter turns. Samples move and never change, except that 4:2:2 chroma under a
 * quarter turn is averaged in pairs. */
#pragma once

#include "common/matrix.h"
#include "common/turn.h"
#include "kernels/op.h"

extern const CufOpClass cuf_mirror_class;

/* The output has the input's format, and its size or the transposed one. */
void cuf_mirror_plan (CufOp *op, const CufTurn *params);

/* Where the pixels of an input of this size go. */
CufMatrix cuf_mirror_matrix (const CufTurn *params, int width, int height);
