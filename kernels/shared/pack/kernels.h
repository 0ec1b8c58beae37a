/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/pack/job.h"

extern const CufCpuKernel cuf_to_planes_cpu, cuf_from_planes_cpu;

/* clang-format off */
#define CUF_PACK_KERNELS(X) \
  X (to_planes, CufPackJob, &cuf_to_planes_cpu, move_tile<true>, CUF_PACK_THREADS) \
  X (from_planes, CufPackJob, &cuf_from_planes_cpu, move_tile<false>, CUF_PACK_THREADS)
/* clang-format on */
