/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/sweep.h"
#include "kernels/shared/weigh/job.h"

extern const CufCpuKernel cuf_weigh_quads_cpu, cuf_weigh_texels_cpu;

enum {
  CUF_WEIGH_ROUNDS = 2
};

/* clang-format off */
#define CUF_WEIGH_KERNELS(X) \
  X (weigh_quads, CufWeighJob, &cuf_weigh_quads_cpu, weigh_quad_tile, CUF_WEIGH_THREADS) \
  X (weigh_texels, CufWeighJob, &cuf_weigh_texels_cpu, weigh_texel_tile, CUF_SWEEP_THREADS)
/* clang-format on */
