/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that lets alpha weigh colour in an operation which filters each channel by itself.
 *
 * The input is laid on a backdrop before the operation. Where the output has alpha, the backdrop is
 * black, and the output is restored afterwards. job.h has the arithmetic. */
#pragma once

#include "kernels/op.h"
#include "kernels/shared/weigh/texel.h"

extern const CufOpClass cuf_weigh_class;

#define CUF_OPAQUE_BLACK 0xff000000U

/* Zeroed, it weighs nothing. */
typedef struct {
  bool weighs, restores;
  int32_t backdrop[CUF_MAX_CHANNELS]; /* codes of the input */
  int32_t black[CUF_MAX_CHANNELS];    /* codes of the output */
  /* What a kernel could do itself, as far as the formats go. It restores only if it weighs. */
  CufWeighing in_kernel;
} CufWeighPlan;

/* The input has alpha. `backdrop` is ARGB, and shows only if the output has none. */
CufWeighPlan cuf_weigh_plan (const CufPicture *in, const CufPicture *out, uint32_t backdrop);

/* What a kernel that can weigh is to do of the plan for these images, which have no packing. */
CufWeighing cuf_weigh_in_kernel (const CufOp *op, const CufWeighPlan *plan, const CufRun *run);

/* Whether the image is opaque, if that can be known without waiting for a GPU. */
bool cuf_is_known_opaque (const CufOp *op, const CufImage *image);

/* Makes `*weighed` a copy of an image, which lasts until the next call with that index. */
bool cuf_weigh_image (CufOp *op, const CufWeighPlan *plan, int index, const CufImage *image,
    CufImage *weighed, CufError *error);

/* Calls `function`, whose kernel does `in_kernel`, between the passes that do the rest of the plan.
 * Only `content` is restored. */
bool cuf_weigh_run (CufOp *op, CufRunFunction function, const CufWeighPlan *plan,
    CufWeighing in_kernel, const CufRun *run, CufRect content, CufError *error);
