/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/compare/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_compare_cpu;

/* clang-format off */
#define CUF_COMPARE_KERNELS(X) \
  X (compare, CufCompareJob, &cuf_compare_cpu, compare, CUF_COMPARE_THREADS, 4)
/* clang-format on */
