/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmarks' yardstick: a plain copy, 16 bytes for each thread. */
#include "kernels/kernel.h"
#include "tests/bench/copy.h"

CUF_INLINE void
copy_chunk (const CopyJob &job)
{
  const size_t i = size_t (blockIdx.x) * COPY_THREADS + threadIdx.x;

  if (i < job.chunks)
    ((uint4 *) job.dst)[i] = ((const uint4 *) job.src)[i];
}

CUF_KERNEL_ENTRY (bench_copy, CopyJob, NULL, copy_chunk, COPY_THREADS)
