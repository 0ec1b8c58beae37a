/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Flips and quarter turns. Samples move and never change, except that 4:2:2 chroma under a
 * quarter turn is averaged in pairs. */
#pragma once

#include "common/matrix.h"
#include "kernels/op.h"

/* Output pixel (x, y) reads input (x, y), or (y, x) if transposed. The flips then count that
 * position from the right or the bottom of the input. */
typedef struct {
  bool transpose;
  bool flip_x;
  bool flip_y;
} CufMirrorParams;

extern const CufOpClass cuf_mirror_class;

/* The output has the input's format, and its size or the transposed one. */
void cuf_mirror_plan (CufOp *op, const CufMirrorParams *params);

/* Where the pixels of an input of this size go. */
CufMatrix cuf_mirror_matrix (const CufMirrorParams *params, int width, int height);
