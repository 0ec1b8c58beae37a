/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/color/job.h"
#include "kernels/shared/pixels/kernels.h"

extern const CufCpuKernel cuf_balance_cpu, cuf_balance_white_cpu, cuf_grade_cpu, cuf_find_white_cpu;

/* clang-format off */
#define CUF_COLOR_KERNELS(X) \
  CUF_PIXEL_KERNELS (X, balance, CufColorJob, &cuf_balance_cpu, cuf_color_balance) \
  CUF_PIXEL_KERNELS (X, balance_white, CufColorJob, &cuf_balance_white_cpu, cuf_color_balance_white) \
  CUF_PIXEL_KERNELS (X, look_up, CufColorJob, &cuf_grade_cpu, cuf_color_look_up) \
  X (find_white, CufWhiteJob, &cuf_find_white_cpu, find_white, CUF_WHITE_THREADS)
/* clang-format on */
