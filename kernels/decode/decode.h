/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes rows of what a model has found, or a picture of what it has drawn. Its outputs lie where
 * the operation's stream works. */
#pragma once

#include "kernels/decode/params.h"
#include "kernels/decode/picture.h"
#include "kernels/op.h"

enum {
  CUF_MAX_CANDIDATES = 1 << 26 /* of all slots together */
};

/* A run takes no input, and writes the picture that was last set, as GRAY8 or RGBx. */
extern const CufOpClass cuf_decode_class;

void cuf_decode_set_picture (CufOp *op, const CufPictureParams *params);

/* Those of one slot. */
int64_t cuf_decode_candidates (const CufDecodeParams *params);

/* `is_wanted` has a byte for each of the first classes, or is NULL to take all. */
bool cuf_decode_plan (CufOp *op, const CufDecodeParams *params, const uint8_t *is_wanted,
    int n_wanted, CufError *error);

/* Decodes the first slots, and waits for that. */
bool cuf_decode_run (CufOp *op, int n_slots, CufError *error);

typedef struct {
  const float *rows; /* the best first; on the host, until the next run */
  int count;
  bool has_more; /* than max_count */
} CufDecoded;

CufDecoded cuf_decode_get (const CufOp *op, int slot);
