/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/kernel.h"
#include "kernels/shared/light/job.h"

extern const CufCpuKernel cuf_light_cpu;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are template arguments */
#define CUF_LIGHT_KERNEL(X, name, sub_x, sub_y) \
  X (name, CufLightJob, &cuf_light_cpu, (change_light<sub_x, sub_y>), CUF_LIGHT_THREADS, \
      CUF_LIGHT_BLOCKS)
/* NOLINTEND(bugprone-macro-parentheses) */
#define CUF_LIGHT_KERNELS(X) \
  CUF_LIGHT_KERNEL (X, light_444, false, false) \
  CUF_LIGHT_KERNEL (X, light_422, true, false) \
  CUF_LIGHT_KERNEL (X, light_420, true, true)
/* clang-format on */
