/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "kernels/draw/job.h"
#include "kernels/kernel.h"

extern const CufCpuKernel cuf_draw_cpu;

/* clang-format off */
/* Boxes and their names, the usual marks, take far fewer registers than pictures do. */
#define CUF_DRAW_KERNELS(X) \
  X (draw_boxes_8, CufDrawJob, &cuf_draw_cpu, (draw_tile<1, BOXES>), CUF_DRAW_THREADS, 4) \
  X (draw_boxes_16, CufDrawJob, &cuf_draw_cpu, (draw_tile<2, BOXES>), CUF_DRAW_THREADS, 4) \
  X (draw_all_8, CufDrawJob, &cuf_draw_cpu, (draw_tile<1, ALL>), CUF_DRAW_THREADS, 3) \
  X (draw_all_16, CufDrawJob, &cuf_draw_cpu, (draw_tile<2, ALL>), CUF_DRAW_THREADS, 3) \
  X (draw_light_8, CufDrawJob, &cuf_draw_cpu, (draw_tile<1, ALL_IN_OTHER_LIGHT>), CUF_DRAW_THREADS, 2) \
  X (draw_light_16, CufDrawJob, &cuf_draw_cpu, (draw_tile<2, ALL_IN_OTHER_LIGHT>), CUF_DRAW_THREADS, 2)
/* clang-format on */
