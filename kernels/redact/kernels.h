/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/redact/job.h"

extern const CufCpuKernel cuf_redact_cpu;

/* clang-format off */
#define CUF_REDACT_KERNELS(X) \
  X (redact_sum, CufRedactJob, NULL, sum_slices, CUF_REDACT_THREADS) \
  X (redact_gather, CufRedactJob, NULL, gather_slices, CUF_REDACT_THREADS) \
  X (redact_paint, CufRedactJob, &cuf_redact_cpu, paint, CUF_REDACT_THREADS, 8)
/* clang-format on */
