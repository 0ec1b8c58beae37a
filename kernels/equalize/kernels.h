/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/equalize/job.h"
#include "kernels/shared/pixels/kernels.h"

extern const CufCpuKernel cuf_count_luma_cpu, cuf_equalize_tables_cpu, cuf_equalize_cpu;

/* clang-format off */
#define CUF_EQUALIZE_KERNELS(X) \
  X (equalize_count_8, CufCountJob, &cuf_count_luma_cpu, count_luma<1>, CUF_COUNT_THREADS) \
  X (equalize_count_16, CufCountJob, &cuf_count_luma_cpu, count_luma<2>, CUF_COUNT_THREADS) \
  X (equalize_tables, CufTableJob, &cuf_equalize_tables_cpu, make_table, CUF_TABLE_THREADS) \
  CUF_PIXEL_KERNELS (X, equalize, CufEqualizeJob, &cuf_equalize_cpu, cuf_equalize_pixel)
/* clang-format on */
