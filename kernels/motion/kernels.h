/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <math.h>

#include "kernels/blobs/list.h"
#include "kernels/kernel.h"
#include "kernels/motion/lighting.h"

enum {
  CUF_MOTION_THREADS = 256
};

/* What a pixel's change counts for. */
typedef enum {
  CUF_MOTION_IGNORED,
  CUF_MOTION_UNWATCHED, /* only for a change of the whole scene */
  CUF_MOTION_WATCHED
} CufMotionZone;

/* The pictures are reduced ones with one pitch, so an index finds a pixel in any of them. */
typedef struct {
  int32_t width, pitch;
  int32_t size; /* with the rows' padding */
  const uint8_t *smoothed;
  const uint8_t *zones; /* CufMotionZones */
  float *background;
  uint8_t *changed;    /* 255 where a watched pixel has */
  uint32_t *n_changed; /* of all that are not ignored */
  CufLighting *light;
  float rate, threshold;
  bool restarts;

  /* For the output. */
  uint8_t *shown; /* has the joined mask */
  bool shows_background;
  const CufBlobList *list; /* its rider is the count of changed pixels */
  uint32_t most_changed;
} CufMotionJob;

CUF_INLINE CufLightingSample
cuf_motion_sample (const CufMotionJob *job, int number)
{
  const int x = (2 * (number % CUF_LIGHTING_SIDE) + 1) * job->width / (2 * CUF_LIGHTING_SIDE),
            y = (2 * (number / CUF_LIGHTING_SIDE) + 1) * (job->size / job->pitch) /
      (2 * CUF_LIGHTING_SIDE),
            index = y * job->pitch + x;
  const float now = job->smoothed[index];
  const CufLightingSample sample = { job->restarts ? now : job->background[index],
    job->zones[index] == CUF_MOTION_IGNORED ? -1 : now };

  return sample;
}

/* Things in the dark differ by less, so the threshold falls there, as far as the noise lets it. */
CUF_INLINE float
cuf_motion_threshold (const CufMotionJob *job, float noise, float level)
{
  const float share = (level + 24) / 152, lowered = job->threshold * (share > 0.4F ? share : 0.4F),
              least = lowered > noise ? lowered : noise;

  return least < job->threshold ? least : job->threshold;
}

/* Compares a pixel with the background, which then learns from it. Returns whether it has changed
 * in a way that counts. A change of light may reach a pixel in part, or not at all. */
CUF_INLINE bool
cuf_motion_compare (const CufMotionJob *job, CufLighting light, int index)
{
  const float pixel = job->smoothed[index], unlit = job->restarts ? pixel : job->background[index],
              lit = cuf_lighting_apply (light, unlit);
  const float low = lit < unlit ? lit : unlit, high = lit < unlit ? unlit : lit,
              before = pixel < low ? low
      : pixel > high               ? high
                                   : pixel;
  const float difference = pixel - before;
  const bool has_changed = fabsf (difference) > cuf_motion_threshold (job, light.noise, before);

  job->background[index] = before + job->rate * difference;
  job->changed[index] = has_changed && job->zones[index] == CUF_MOTION_WATCHED ? 255 : 0;
  return has_changed && job->zones[index] != CUF_MOTION_IGNORED;
}

CUF_INLINE void
cuf_motion_show (const CufMotionJob *job, int index)
{
  if (job->shows_background)
    job->shown[index] = (uint8_t) rintf (job->background[index]);
  else if (job->list->rider > job->most_changed)
    job->shown[index] = 0;
}

extern const CufCpuKernel cuf_motion_light_cpu, cuf_motion_compare_cpu, cuf_motion_show_cpu;

/* clang-format off */
#define CUF_MOTION_KERNELS(X) \
  X (motion_light, CufMotionJob, &cuf_motion_light_cpu, find_light, CUF_LIGHTING_SAMPLES) \
  X (motion_compare, CufMotionJob, &cuf_motion_compare_cpu, compare_pixel, CUF_MOTION_THREADS) \
  X (motion_show, CufMotionJob, &cuf_motion_show_cpu, show_pixel, CUF_MOTION_THREADS)
/* clang-format on */
