/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Histograms of oriented gradients, as OpenCV's HOGDescriptor makes them with its default cells,
 * blocks and bins. A run writes a tensor with every block of the grey picture. */
#pragma once

#include "common/tensor.h"
#include "common/turn.h"
#include "kernels/op.h"

enum {
  CUF_HOG_MIN_SIZE = 16 /* one block */
};

typedef struct {
  int gamma;     /* a boolean */
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
  CufTurn turn;  /* of the picture, before all else */
} CufHogParams;

extern const CufOpClass cuf_hog_class;

/* Both take a picture that holds a block. */
CufTensorShape cuf_hog_shape (const CufPicture *in, CufTurn turn);
bool cuf_hog_plan (CufOp *op, const CufHogParams *params, const CufPicture *in, CufError *error);
