/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lays a picture of any format, size and colours on a frame, perhaps through a colour key. */
#pragma once

#include "common/turn.h"
#include "kernels/op.h"

typedef struct {
  CufRect place;                  /* in the upright frame; it may reach outside */
  CufTurn frame_turn, layer_turn; /* that make each upright */
  double alpha;
  uint32_t key_color; /* RGB with a hue, or 0 for no key */
  double similarity, softness, despill;
  int bit_depth; /* of the data in GRAY16; 0 is the format's */
} CufOverlayParams;

/* A run's inputs are the frame and the layer. With only the first, it copies. */
extern const CufOpClass cuf_overlay_class;

bool cuf_overlay_plan (CufOp *op, const CufOverlayParams *params, const CufPicture *frame,
    const CufPicture *layer, CufError *error);

/* Says that the next run's layer is that of the last, which then need not be converted again. */
void cuf_overlay_repeat_layer (CufOp *op);
