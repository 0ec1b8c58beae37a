/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/grey/job.h"

extern const CufCpuKernel cuf_grey_cpu;

/* clang-format off */
#define CUF_GREY_KERNELS(X) \
  X (grey_plain, CufGreyJob, &cuf_grey_cpu, make_plain, CUF_GREY_THREADS) \
  X (grey_blurred, CufGreyJob, &cuf_grey_cpu, make_blurred, CUF_GREY_THREADS)
/* clang-format on */
