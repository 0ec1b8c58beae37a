/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp follows one point through all levels, with its window in registers. */
#include "kernels/flow/kernels.h"

CUF_INLINE void
halve (const CufHalveJob &job)
{
  const int columns = cuf_div_up (job.dst.width, CUF_HALVE_WIDTH);
  const int x = blockIdx.x % columns * CUF_HALVE_WIDTH + threadIdx.x % CUF_HALVE_WIDTH,
            y = blockIdx.x / columns * CUF_HALVE_HEIGHT + threadIdx.x / CUF_HALVE_WIDTH;

  if (x < job.dst.width && y < job.dst.height)
    cuf_halve_pixel (&job, x, y);
}

CUF_INLINE void
follow (const CufFlowJob &job)
{
  const int point = blockIdx.x * (CUF_FLOW_THREADS / CUF_LANES) + warp ();

  if (point >= job.n_points)
    return;

  const CufShift shift = cuf_flow_follow (&job, point);
  if (lane () == 0)
    job.shifts[point] = shift;
}

CUF_DEFINE_KERNELS (CUF_FLOW_KERNELS)
