/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colour matrices and ranges, and the colours that elements paint. */
#pragma once

#include "common/image.h"

/* Component i of the result is offset[i] plus the sum of gain[i][j] times component j, in codes. */
typedef struct {
  double gain[CUF_MAX_CHANNELS][CUF_MAX_CHANNELS];
  double offset[CUF_MAX_CHANNELS];
} CufColorTransform;

/* Gains that are 0 or 1 in theory are exactly so. */
CufColorTransform cuf_color_transform (const CufPicture *from, const CufPicture *to);

/* The same between a picture's codes and R'G'B' from 0 to 1. */
CufColorTransform cuf_color_to_rgb (const CufPicture *from);
CufColorTransform cuf_color_from_rgb (const CufPicture *to);

/* What becomes of the colours that are painted on a picture, which are given as sRGB. */
CufLightChange cuf_color_of_paint (const CufPicture *picture);

/* An ARGB number as the picture's code for each component. */
void cuf_color_codes (const CufPicture *picture, uint32_t argb, int32_t codes[CUF_MAX_CHANNELS]);
/* The same as one stored sample for each channel of a grid. */
void cuf_color_samples (
    const CufPicture *picture, int grid, uint32_t argb, uint16_t samples[CUF_MAX_CHANNELS]);
