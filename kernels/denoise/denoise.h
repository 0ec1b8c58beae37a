/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes noise out of a stream's frames, over time and space, with no delay. */
#pragma once

#include "kernels/op.h"

typedef struct {
  double sigma; /* of the noise, in 8-bit codes; 0 measures it */
  double strength;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufDenoiseParams;

extern const CufOpClass cuf_denoise_class;

/* What it has seen stays, unless the picture changes. */
bool cuf_denoise_plan (
    CufOp *op, const CufDenoiseParams *params, const CufPicture *picture, CufError *error);

/* Makes the next run the stream's first. */
void cuf_denoise_restart (CufOp *op);
