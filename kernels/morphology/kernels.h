/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "common/limits.h"
#include "kernels/kernel.h"
#include "kernels/shared/halo/halo.h"

enum {
  CUF_MORPHOLOGY_MAX_REACH = 31,
  CUF_MORPHOLOGY_PITCH = 32 * 16, /* of a tile with its halo: a chunk for each lane */
};

/* One that has no reach is copied. */
typedef struct {
  CufHalo src;
  CufGrid dst;
  CufGrid other; /* unless its data is NULL, the output is the result's distance from this */
  CufGrid input; /* of the whole operation, whose `kept_bits` of each four bytes then stay */
  uint32_t kept_bits;
  CufTiling tiling;
} CufMorphologyPart;

/* One dilation or erosion. Its shape is a stack of rows that get no wider from the centre outwards.
 *
 * So the result grows from the centre row. Widen it by as much as the next rows are narrower, take
 * those two rows in, and go on. That costs as much as the shape is wide and tall, not as its area.
 */
typedef struct {
  CufMorphologyPart parts[CUF_MAX_GRIDS];
  int32_t n_parts;
  int32_t tile_height;
  bool erodes;
  uint8_t widenings[CUF_MORPHOLOGY_MAX_REACH + 1]; /* in pixels each way, after each row */
} CufMorphologyJob;

extern const CufCpuKernel cuf_morphology_cpu;

/* clang-format off */
#define CUF_MORPHOLOGY_KERNELS(X) \
  X (dilate, CufMorphologyJob, &cuf_morphology_cpu, morph_tile<false>, CUF_HALO_THREADS, 8) \
  X (erode, CufMorphologyJob, &cuf_morphology_cpu, morph_tile<true>, CUF_HALO_THREADS, 8)
/* clang-format on */
