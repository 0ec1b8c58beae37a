/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pixels/cpu.h"

#include "kernels/color/kernels.h"

CUF_DEFINE_PIXEL_CPU (cuf_balance_cpu, CufColorJob, cuf_color_balance);
CUF_DEFINE_PIXEL_CPU (cuf_balance_white_cpu, CufColorJob, cuf_color_balance_white);
CUF_DEFINE_PIXEL_CPU (cuf_grade_cpu, CufColorJob, cuf_color_look_up);

static void
find_white (const void *job, void *scratch, CufSlice slice)
{
  CufWhiteSums sums = { 0 };

  for (int i = 0; i < CUF_WHITE_GRID * CUF_WHITE_GRID; i++)
    cuf_white_add (job, i, &sums);
  cuf_white_settle (job, &sums);
}

const CufCpuKernel cuf_find_white_cpu = { find_white };
