/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/demosaic/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_demosaic_cpu;

/* clang-format off */
#define CUF_DEMOSAIC_KERNELS(X) \
  X (malvar_8, CufDemosaicJob, &cuf_demosaic_cpu, (demosaic<false, 1>), CUF_DEMOSAIC_THREADS) \
  X (malvar_16, CufDemosaicJob, &cuf_demosaic_cpu, (demosaic<false, 2>), CUF_DEMOSAIC_THREADS) \
  X (bilinear_8, CufDemosaicJob, &cuf_demosaic_cpu, (demosaic<true, 1>), CUF_DEMOSAIC_THREADS) \
  X (bilinear_16, CufDemosaicJob, &cuf_demosaic_cpu, (demosaic<true, 2>), CUF_DEMOSAIC_THREADS)
/* clang-format on */
