/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/flow/kernels.h"
#include "kernels/vector.h"

static void
halve (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufHalveJob job = *(const CufHalveJob *) data;

  CUF_FOR_EACH_IN_SLICE (y, slice, job.dst.height) {
    for (int x = 0; x < job.dst.width; x++)
      cuf_halve_pixel (&job, x, y);
  }
}

static void
follow (const void *data, void *scratch, CufSlice slice)
{
  const CufFlowJob *job = data;

  CUF_FOR_EACH_IN_SLICE (point, slice, job->n_points)
    job->shifts[point] = cuf_flow_follow (job, point);
}

const CufCpuKernel cuf_flow_halve_cpu = { halve, .is_sliced = true };
CUF_DEFINE_VECTOR_KERNEL (cuf_flow_follow_cpu, follow, .is_sliced = true);
