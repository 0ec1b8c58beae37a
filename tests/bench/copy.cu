/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmarks' yardstick: a plain copy, 16 bytes for each thread. */
#include "kernels/tiling.h"
#include "tests/bench/copy.h"

CUF_KERNEL (bench_copy, CopyJob, COPY_THREADS)
{
  const size_t i = size_t (blockIdx.x) * COPY_THREADS + threadIdx.x;

  if (i < job.chunks)
    ((uint4 *) job.dst)[i] = ((const uint4 *) job.src)[i];
}
