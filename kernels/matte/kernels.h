/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/matte/job.h"

extern const CufCpuKernel cuf_matte_cpu;

#define CUF_MATTE_KERNELS(X) \
  X (matte, CufMatteJob, &cuf_matte_cpu, apply, (CUF_MATTE_TILE_WIDTH * CUF_MATTE_TILE_HEIGHT))
