/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/smooth/job.h"

extern const CufCpuKernel cuf_smooth_cpu;

/* clang-format off */
/* The first three are in the order of CufSmoothArithmetic. */
#define CUF_SMOOTH_KERNELS(X) \
  X (smooth_narrow, CufSmoothJob, &cuf_smooth_cpu, smooth_narrow_tile, CUF_HALO_THREADS, 8) \
  X (smooth_fine, CufSmoothJob, &cuf_smooth_cpu, smooth_fine_tile, CUF_HALO_THREADS) \
  X (smooth_deep, CufSmoothJob, &cuf_smooth_cpu, smooth_deep_tile, CUF_HALO_THREADS) \
  X (smooth_across, CufSmoothJob, NULL, first_of_two, CUF_HALO_THREADS) \
  X (smooth_down, CufSmoothJob, &cuf_smooth_cpu, second_of_two, CUF_HALO_THREADS)
/* clang-format on */
