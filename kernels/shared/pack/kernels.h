/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/pack/job.h"
#include "kernels/shared/sweep.h"

/* Luma and chroma. In the packed grids, each sample lies two bytes after the last. */
typedef struct {
  CufGrid src[2], dst[2];
  CufTiling tiling; /* of the dense chroma, whose rows are the longer */
} CufWovenJob;

extern const CufCpuKernel cuf_to_planes_cpu, cuf_from_planes_cpu, cuf_woven_cpu;

/* clang-format off */
#define CUF_PACK_KERNELS(X) \
  X (to_planes, CufPackJob, &cuf_to_planes_cpu, move_tile<true>, CUF_PACK_THREADS) \
  X (from_planes, CufPackJob, &cuf_from_planes_cpu, move_tile<false>, CUF_PACK_THREADS) \
  X (from_woven, CufWovenJob, &cuf_woven_cpu, unweave, CUF_SWEEP_THREADS) \
  X (to_woven, CufWovenJob, &cuf_woven_cpu, weave_rows, CUF_SWEEP_THREADS)
/* clang-format on */
