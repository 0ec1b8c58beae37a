/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/denoise/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_measure_noise_cpu, cuf_settle_noise_cpu, cuf_denoise_cpu;

/* clang-format off */
#define CUF_DENOISE_KERNELS(X) \
  X (measure_noise, CufDenoiseJob, &cuf_measure_noise_cpu, measure_noise, CUF_NOISE_AREA) \
  X (settle_noise, CufDenoiseJob, &cuf_settle_noise_cpu, settle_noise, CUF_NOISE_SQUARES) \
  X (denoise_8, CufDenoiseJob, &cuf_denoise_cpu, denoise_tile<1>, CUF_DENOISE_THREADS) \
  X (denoise_16, CufDenoiseJob, &cuf_denoise_cpu, denoise_tile<2>, CUF_DENOISE_THREADS)
/* clang-format on */
