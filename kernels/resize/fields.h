/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A resize of whole frames, or of each field of an interlaced frame as a picture of its own. */
#pragma once

#include "kernels/resize/stages.h"

typedef enum {
  CUF_RESIZE_FRAME,
  /* Needs a resize that fits, and a letterbox whose edges lie between the chroma rows of both. */
  CUF_RESIZE_BOTH_FIELDS,
  CUF_RESIZE_ONE_FIELD, /* The run's images are single fields of the planned pictures. */
} CufResizeScan;

extern const CufOpClass cuf_field_resize_class;

/* Whether each field has rows of every grid to read and to write. */
bool cuf_field_resize_fits (
    const CufResizeParams *params, const CufPicture *in, const CufPicture *out);

bool cuf_field_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, CufResizeScan scan, CufError *error);
