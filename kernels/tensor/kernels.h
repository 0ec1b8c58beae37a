/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/tensor/job.h"

extern const CufCpuKernel cuf_tensor_linear_cpu, cuf_tensor_cubic_cpu;

/* clang-format off */
#define CUF_TENSOR_KERNELS(X) \
  X (tensor_linear, CufTensorJob, &cuf_tensor_linear_cpu, make_tile<false>, CUF_TENSOR_THREADS, 3) \
  X (tensor_cubic, CufTensorJob, &cuf_tensor_cubic_cpu, make_tile<true>, CUF_TENSOR_THREADS, 3)
/* clang-format on */
