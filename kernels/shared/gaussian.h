/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenCV's Gaussian blur of an 8-bit picture, with reflect101 at the border. Nothing is rounded
 * between the two passes, so they may come in either order. */
#pragma once

#include "common/border.h"
#include "common/grid.h"

#define CUF_MAX_BLUR_SIGMA 5.0

enum {
  CUF_MAX_BLUR_RADIUS = 15,
  CUF_BLUR_BITS = 8, /* the weights of one direction sum to 2^8 */
};

typedef struct {
  int32_t radius;                            /* 0 leaves the picture as it is */
  uint16_t weights[CUF_MAX_BLUR_RADIUS + 1]; /* from the centre outwards */
} CufGaussian;

CufGaussian cuf_gaussian (double sigma);

/* Blurs a dense grid of bytes into another, with this much working memory. */
size_t cuf_gaussian_scratch_bytes (int width);
void cuf_gaussian_cpu (
    const CufGaussian *gaussian, const CufGrid *src, const CufGrid *dst, void *scratch);
