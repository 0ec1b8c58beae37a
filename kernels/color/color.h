/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes colours in one pass: white balance, gains, a matrix, videobalance's four, gamma, a LUT
 * and a colour map, in that order. */
#pragma once

#include "common/lut.h"
#include "kernels/op.h"

typedef enum {
  CUF_COLORMAP_NONE,
  CUF_COLORMAP_INFERNO,
  CUF_COLORMAP_TURBO,
  CUF_COLORMAP_VIRIDIS
} CufColormap;

typedef struct {
  bool finds_white;
  double gains[3];
  double matrix[3][4]; /* on R'G'B' from 0 to 1 */
  double brightness, contrast, saturation, hue;
  double gamma;
  const CufLut *lut; /* optional, and needed only while planning */
  CufColormap colormap;
  int bit_depth;   /* of the data in GRAY16; 0 is the format's */
  bool has_fields; /* whose chroma must stay apart */
} CufGradeParams;

extern const CufOpClass cuf_color_class;

/* The pictures have one size. */
bool cuf_color_plan (CufOp *op, const CufGradeParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error);

/* How far the next run moves the white balance towards that of its frame. 1 starts afresh. */
void cuf_color_set_white_rate (CufOp *op, double rate);
