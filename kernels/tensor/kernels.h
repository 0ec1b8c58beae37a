/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/tensor/job.h"

extern const CufCpuKernel cuf_tensor_linear_cpu, cuf_tensor_cubic_cpu;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are template arguments */
#define CUF_TENSOR_KERNEL(X, name, cpu, cubic, threads, sharers, blocks) \
  X (name, CufTensorJob, cpu, (make_tile<cubic, threads, sharers>), threads, blocks)
#define CUF_TENSOR_KERNELS(X) \
  CUF_TENSOR_KERNEL (X, tensor_linear, &cuf_tensor_linear_cpu, false, CUF_TENSOR_BATCH_THREADS, 1, 6) \
  CUF_TENSOR_KERNEL (X, tensor_cubic, &cuf_tensor_cubic_cpu, true, CUF_TENSOR_BATCH_THREADS, 1, 6) \
  CUF_TENSOR_KERNEL (X, tensor_one_linear, &cuf_tensor_linear_cpu, false, CUF_TENSOR_SINGLE_THREADS, 1, 3) \
  CUF_TENSOR_KERNEL (X, tensor_one_cubic, &cuf_tensor_cubic_cpu, true, CUF_TENSOR_SINGLE_THREADS, 1, 3) \
  CUF_TENSOR_KERNEL (X, tensor_steep_linear, &cuf_tensor_linear_cpu, false, CUF_TENSOR_BATCH_THREADS, \
      CUF_TENSOR_STEEP_BLOCKS, 5) \
  CUF_TENSOR_KERNEL (X, tensor_steep_cubic, &cuf_tensor_cubic_cpu, true, CUF_TENSOR_BATCH_THREADS, \
      CUF_TENSOR_STEEP_BLOCKS, 5)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
