/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shows a mask in a frame of any format: as a colour on black, or with the picture on one side. A
 * kernel that has the mask paints it with paint.cuh. */
#pragma once

#include "common/image.h"
#include "kernels/shared/mask/paint-job.h"

typedef struct {
  uint32_t color;               /* ARGB, where the mask is on */
  bool picture_on, picture_off; /* instead of that colour, and of black */
  int bit_depth;                /* of the data in GRAY16; 0 is the format's */
} CufPaintParams;

/* The pictures have one size. An output of another format is GRAY8, and gets 255 on 0. */
void cuf_paint_plan (
    CufPaint *paint, const CufPaintParams *params, const CufPicture *in, const CufPicture *out);
void cuf_paint_set_images (CufPaint *paint, const CufImage *src, const CufImage *dst);

/* `map` has a byte for each pixel of the rows from `top` on, which is even. It is above 1 where the
 * mask is on. After the map's last column and its last row comes one more of zeros. */
void cuf_paint_on_cpu (const CufPaint *paint, const CufGrid *map, int top);
