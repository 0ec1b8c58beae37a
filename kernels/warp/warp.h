/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every geometric operation but the resize: a map, a sampler and a border rule. */
#pragma once

#include "common/map.h"
#include "kernels/op.h"
#include "kernels/warp/sampler.h"

typedef struct {
  /* A zeroed matrix gives the border colour everywhere. A field's positions are needed only while
   * planning. */
  CufMap map;
  CufSampleMethod method;
  CufBorderMode border_mode;
  uint32_t border_color; /* ARGB */
  bool antialias;        /* for matrices, and methods that filter */
  int bit_depth;         /* of the data in GRAY16; 0 is the format's */
  bool weighs_alpha;     /* which is otherwise a channel like the others */
} CufWarpParams;

extern const CufOpClass cuf_warp_class;

/* The pictures have one format. Only a new field makes this wait. */
bool cuf_warp_plan (CufOp *op, const CufWarpParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error);
