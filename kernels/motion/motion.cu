/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reduced picture is small, so a thread takes just one pixel. For the light, each thread of one
 * block takes a sample, and tries one line on all of them. */
#include "kernels/device/block.cuh"
#include "kernels/motion/kernels.h"

CUF_INLINE int
own_index ()
{
  return blockIdx.x * CUF_MOTION_THREADS + threadIdx.x;
}

CUF_INLINE bool
is_pixel (const CufMotionJob &job, int index)
{
  return index < job.size && index % job.pitch < job.width;
}

CUF_INLINE void
find_light (const CufMotionJob &job)
{
  __shared__ CufLightingSample samples[CUF_LIGHTING_SAMPLES];
  __shared__ BlockMemory<uint32_t> keys, errors;
  __shared__ uint32_t first_key;
  const CufLightingSample own = samples[threadIdx.x] = cuf_motion_sample (&job, threadIdx.x);
  const int counted = __syncthreads_count (own.now >= 0);
  const uint32_t key = cuf_lighting_key (samples, threadIdx.x);

  if (threadIdx.x == 0)
    first_key = key;

  const uint32_t best = reduce_block (
      key, [] (uint32_t a, uint32_t b) { return a > b ? a : b; }, keys);
  CufLighting light = cuf_lighting_choose (samples, best, first_key, counted);
  light.noise =
      cuf_lighting_noise (sum_over_block (cuf_lighting_noise_of (light, own), errors).all, counted);
  if (threadIdx.x == 0)
    *job.light = light;
}

CUF_INLINE void
compare_pixel (const CufMotionJob &job)
{
  const int count = __syncthreads_count (
      is_pixel (job, own_index ()) && cuf_motion_compare (&job, *job.light, own_index ()));

  if (threadIdx.x == 0 && count > 0)
    atomicAdd (job.n_changed, count);
}

CUF_INLINE void
show_pixel (const CufMotionJob &job)
{
  if (is_pixel (job, own_index ()))
    cuf_motion_show (&job, own_index ());
}

CUF_DEFINE_KERNELS (CUF_MOTION_KERNELS)
