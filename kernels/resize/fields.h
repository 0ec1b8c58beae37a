/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A resize of whole frames, or of each field of an interlaced frame as a picture of its own. */
#pragma once

#include "kernels/resize/resize.h"

extern const CufOpClass cuf_field_resize_class;

/* Whether each field has rows of every grid to read and to write. */
bool cuf_field_resize_fits (
    const CufResizeParams *params, const CufPicture *in, const CufPicture *out);

/* `by_fields` needs a resize that fits, and a letterbox whose edges lie between the chroma rows of
 * both fields. */
bool cuf_field_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, bool by_fields, CufError *error);
