/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/deinterlace/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_deinterlace_cpu;

/* clang-format off */
#define CUF_DEINTERLACE_KERNELS(X) \
  X (deinterlace_8, CufDeinterlaceJob, &cuf_deinterlace_cpu, deinterlace<1>, CUF_DEINTERLACE_THREADS, 4) \
  X (deinterlace_16, CufDeinterlaceJob, &cuf_deinterlace_cpu, deinterlace<2>, CUF_DEINTERLACE_THREADS, 4)
/* clang-format on */
