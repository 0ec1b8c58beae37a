/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/motion/kernels.h"

static void
find_light (const void *data, void *scratch, CufSlice slice)
{
  const CufMotionJob *job = data;
  CufLightingSample samples[CUF_LIGHTING_SAMPLES];
  uint32_t best = 0, noise = 0;
  int counted = 0;

  for (int i = 0; i < CUF_LIGHTING_SAMPLES; i++) {
    samples[i] = cuf_motion_sample (job, i);
    counted += samples[i].now >= 0;
  }
  for (int i = 0; i < CUF_LIGHTING_SAMPLES; i++)
    best = (uint32_t) cuf_max ((int) best, (int) cuf_lighting_key (samples, i));
  *job->light = cuf_lighting_choose (samples, best, cuf_lighting_key (samples, 0), counted);
  for (int i = 0; i < CUF_LIGHTING_SAMPLES; i++)
    noise += cuf_lighting_noise_of (*job->light, samples[i]);
  job->light->noise = cuf_lighting_noise (noise, counted);
}

static void
compare (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufMotionJob job = *(const CufMotionJob *) data;
  const CufLighting light = *job.light;
  uint32_t count = 0;

  for (int start = 0; start < job.size; start += job.pitch) {
    for (int x = 0; x < job.width; x++)
      count += cuf_motion_compare (&job, light, start + x);
  }
  *job.n_changed += count;
}

static void
show (const void *data, void *scratch, CufSlice slice)
{
  const CufMotionJob *job = data;

  for (int start = 0; start < job->size; start += job->pitch) {
    for (int x = 0; x < job->width; x++)
      cuf_motion_show (job, start + x);
  }
}

const CufCpuKernel cuf_motion_light_cpu = { find_light }, cuf_motion_compare_cpu = { compare },
                   cuf_motion_show_cpu = { show };
