/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/grey/job.h"

extern const CufCpuKernel cuf_grey_cpu, cuf_deep_luma_cpu;

/* clang-format off */
#define CUF_GREY_KERNELS(X) \
  X (grey, CufGreyJob, &cuf_grey_cpu, make_grey, CUF_GREY_THREADS) \
  X (deep_luma, CufGreyJob, &cuf_deep_luma_cpu, make_deep_luma, CUF_GREY_THREADS)
/* clang-format on */
