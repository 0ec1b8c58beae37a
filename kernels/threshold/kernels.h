/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/mask/level.h"
#include "kernels/shared/mask/paint-job.h"
#include "kernels/shared/mask/tiles.h"
#include "kernels/shared/sweep.h"

enum {
  CUF_OTSU_THREADS = 256, /* that choose the level */
  CUF_OTSU_ROUNDS = 8
};

typedef struct {
  int32_t level;
  uint32_t counts[1 << 16]; /* zero between frames */
} CufOtsu;

typedef struct {
  CufGrid grey;
  CufBits bits;
  int32_t n_levels; /* of the data; a code beyond them counts as the last */
  CufTiling tiling;
  CufOtsu *otsu;
} CufOtsuJob;

typedef struct {
  CufLevelMask mask;
  const CufOtsu *otsu; /* if it is not NULL, its level counts */
  CufMaskTiles tiles;
  CufPaint paint;
} CufThresholdJob;

/* Some pixels, and the sum of their values. */
typedef struct {
  uint64_t count, sum;
} CufOtsuClass;

/* In proportion to the variance between the dark class and the rest. */
CUF_INLINE double
cuf_otsu_score (CufOtsuClass dark, CufOtsuClass all)
{
  /* Whole numbers keep equal scores equal, as far as the products fit them. */
  const double spread = all.sum >> 36
      ? (double) all.sum * (double) dark.count - (double) dark.sum * (double) all.count
      : (double) (all.sum * dark.count - dark.sum * all.count);

  return spread == 0 ? 0 : spread * spread / (double) (dark.count * (all.count - dark.count));
}

extern const CufCpuKernel cuf_otsu_cpu, cuf_threshold_cpu;

/* clang-format off */
#define CUF_THRESHOLD_KERNELS(X) \
  X (otsu_count, CufOtsuJob, NULL, count_levels, CUF_SWEEP_THREADS) \
  X (otsu_count_deep, CufOtsuJob, NULL, count_deep_levels, CUF_SWEEP_THREADS) \
  X (otsu_choose, CufOtsuJob, &cuf_otsu_cpu, choose_level, CUF_OTSU_THREADS) \
  X (threshold, CufThresholdJob, &cuf_threshold_cpu, threshold_tile, CUF_MASK_THREADS, 8)
/* clang-format on */
