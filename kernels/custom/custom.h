/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a user's function for each pixel, once someone has compiled it. Without one, a run copies
 * the frame, or scales and converts it. */
#pragma once

#include "kernels/custom/job.h"
#include "kernels/op.h"

extern const CufOpClass cuf_custom_class;

typedef struct {
  const char *name, *text;
} CufSourceFile;

/* All that kernels/custom/frame.cuh and entries.cuh include. Ends with one that has no name. */
extern const CufSourceFile cuf_custom_sources[];

enum {
  CUF_CUSTOM_MACROS_BYTES = 256
};

/* Defines the macros with which those two files are compiled for these pictures, but CUF_UNIFORMS.
 */
void cuf_custom_write_macros (
    const CufPicture *in, const CufPicture *out, char text[CUF_CUSTOM_MACROS_BYTES]);

/* `code` is what NVRTC has made of them, or NULL. It needs a GPU, and is loaded only if it is
 * not that of the last plan. */
bool cuf_custom_plan (CufOp *op, const void *code, size_t size, const CufPicture *in,
    const CufPicture *out, CufError *error);

/* Where the time and the uniforms of the next runs are set. */
CufCustomJob *cuf_custom_job (CufOp *op);
