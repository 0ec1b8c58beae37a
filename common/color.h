/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colour matrices and ranges. Primaries and transfer functions are never converted. */
#pragma once

#include "common/image.h"

/* Component i of the result is offset[i] plus the sum of gain[i][j] times component j, in codes. */
typedef struct {
  double gain[CUF_MAX_CHANNELS][CUF_MAX_CHANNELS];
  double offset[CUF_MAX_CHANNELS];
} CufColorTransform;

/* Gains that are 0 or 1 in theory are exactly so. */
CufColorTransform cuf_color_transform (const CufPicture *from, const CufPicture *to);

/* An ARGB number as one stored sample for each channel of a grid. */
void cuf_color_samples (
    const CufPicture *picture, int grid, uint32_t argb, uint16_t samples[CUF_MAX_CHANNELS]);
