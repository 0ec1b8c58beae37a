/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/weigh/kernels.h"
#include "kernels/vector.h"

static void
weigh_quads (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufWeighJob job = *(const CufWeighJob *) data;

  CUF_FOR_EACH_IN_SLICE (row, slice, job.quads.rows) {
    for (int column = 0; column < job.quads.columns; column++)
      cuf_weigh_quad (&job, column, row);
  }
}

static void
weigh_texels (const void *data, void *scratch, CufSlice slice)
{
  const CufWeighJob *job = data;

  CUF_FOR_EACH_IN_SLICE (y, slice, job->dst.height) {
    uint8_t *out = cuf_grid_row (&job->dst, y);

    if (job->restores)
      cuf_restore_row (job->weighing.restored_bits, out, job->dst.width);
    else
      cuf_weigh_row (job->weighing, cuf_grid_row (&job->src, y), job->dst.width, out);
  }
}

const CufCpuKernel cuf_weigh_quads_cpu = { weigh_quads, .is_sliced = true };
CUF_DEFINE_VECTOR_KERNEL (cuf_weigh_texels_cpu, weigh_texels, .is_sliced = true);
