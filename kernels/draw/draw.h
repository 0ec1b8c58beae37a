/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a frame and paints marks on it: rectangles, lines, masks such as text, and pictures.
 *
 * The operation keeps the marks and their bitmaps from frame to frame. A run sends the GPU only
 * what has changed, and allocates only if that has outgrown its table. The output has the input's
 * format and size, so there is no plan besides the marks. */
#pragma once

#include "kernels/draw/job.h"
#include "kernels/op.h"

extern const CufOpClass cuf_draw_class;

/* Optional. Gives the depth of the data in GRAY16, where 0 is the format's. */
void cuf_draw_plan (CufOp *op, int bit_depth);

/* Makes room for a bitmap, whose sides the caller has set, behind the others of its kind, and sets
 * its offset. The result is for the caller to fill at once, or NULL. A kind's bitmaps must stay
 * under 2 GiB in all. */
uint8_t *cuf_draw_add_bitmap (CufOp *op, CufMarkKind kind, CufBitmap *bitmap, CufError *error);

/* Forgets the bitmap at this offset, and all later ones of its kind. */
void cuf_draw_drop_bitmaps (CufOp *op, CufMarkKind kind, uint32_t offset);

/* For the runs from now on. Later marks lie on top. */
bool cuf_draw_set_marks (CufOp *op, const CufMark *marks, int count, CufError *error);
