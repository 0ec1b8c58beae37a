/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/draw/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_draw_cpu;

/* clang-format off */
/* Pictures take many more registers than the other marks. */
#define CUF_DRAW_KERNELS(X) \
  X (draw_shapes_8, CufDrawJob, &cuf_draw_cpu, (draw_tile<1, false>), CUF_DRAW_THREADS, 4) \
  X (draw_shapes_16, CufDrawJob, &cuf_draw_cpu, (draw_tile<2, false>), CUF_DRAW_THREADS, 4) \
  X (draw_pictures_8, CufDrawJob, &cuf_draw_cpu, (draw_tile<1, true>), CUF_DRAW_THREADS, 3) \
  X (draw_pictures_16, CufDrawJob, &cuf_draw_cpu, (draw_tile<2, true>), CUF_DRAW_THREADS, 3)
/* clang-format on */
