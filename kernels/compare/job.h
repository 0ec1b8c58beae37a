/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One comparison, as the CPU code and the kernel read it. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/device/lanes.h"
#include "kernels/tiling.h"

enum {
  CUF_COMPARE_WARPS = 8,
  CUF_COMPARE_THREADS = CUF_LANES * CUF_COMPARE_WARPS,
  /* Rows for a warp. No more, so that its sums of 8-bit samples fit 32 bits. */
  CUF_COMPARE_MAX_ROUNDS = 64,
};

typedef enum {
  CUF_SUM_DOT,
  CUF_SUM_L1,
  CUF_SUM_SSE,
  CUF_SUM_LINF,
  CUF_N_SUMS
} CufSum;

/* By component, in codes of the format's depth. */
typedef struct {
  uint64_t sums[CUF_MAX_CHANNELS][CUF_N_SUMS];
} CufComparison;

typedef struct {
  CufGrid a, b;
  CufTiling tiling;
  uint8_t components[CUF_MAX_CHANNELS];
} CufComparePart;

typedef struct {
  CufComparePart parts[CUF_MAX_GRIDS];
  int32_t n_parts, rounds;
  CufBits bits;
  CufComparison *result; /* zeroed by the run before */
  CufComparison *next;   /* to be zeroed for the run after */
} CufCompareJob;

/* The bytes of a row that a lane takes: whole pixels, in as few loads as can be. */
#define CUF_COMPARE_LANE_BYTES(step) ((step) == 3 ? 24 : 16)

CUF_INLINE void
cuf_compare_add (uint64_t sums[CUF_N_SUMS], uint32_t a, uint32_t b)
{
  const uint32_t difference = a > b ? a - b : b - a;

  sums[CUF_SUM_DOT] += (uint64_t) a * b;
  sums[CUF_SUM_L1] += difference;
  sums[CUF_SUM_SSE] += (uint64_t) difference * difference;
  sums[CUF_SUM_LINF] = cuf_max ((int) sums[CUF_SUM_LINF], (int) difference);
}
