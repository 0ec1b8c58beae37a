/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that is affine is one matrix. Tables are read through the cache, where neighbouring pixels
 * mostly want the same entries. The white balance is one block that sums a sparse grid of pixels,
 * and leaves the matrix on the GPU, so nothing waits for it. */
#include "kernels/color/kernels.h"
#include "kernels/device/block.cuh"

CUF_INLINE void
find_white (const CufWhiteJob &job)
{
  __shared__ BlockMemory<uint32_t> memory[4];
  CufWhiteSums sums = {};

  CUF_UNROLL
  for (int first = 0; first < CUF_WHITE_GRID * CUF_WHITE_GRID; first += CUF_WHITE_THREADS)
    cuf_white_add (&job, first + threadIdx.x, &sums);
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    sums.channels[c] = sum_over_block (sums.channels[c], memory[c]).all;
  sums.count = sum_over_block (sums.count, memory[3]).all;
  if (threadIdx.x == 0)
    cuf_white_settle (&job, &sums);
}

CUF_DEFINE_KERNELS (CUF_COLOR_KERNELS)
