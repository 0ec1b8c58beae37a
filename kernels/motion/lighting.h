/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the light has changed since the background, and how much noise there is.
 *
 * A change of exposure or of light takes the levels of most pixels along one line. A lattice of
 * samples suggests such lines, and the one that most of them follow is taken, if most do. Things
 * that move follow none, so they cannot pull it as they would a mean. */
#pragma once

#include <math.h>

#include "common/portable.h"

enum {
  CUF_LIGHTING_SIDE = 16,
  CUF_LIGHTING_SAMPLES = CUF_LIGHTING_SIDE * CUF_LIGHTING_SIDE, /* and as many lines */
};

typedef struct {
  float before, now; /* the background and the frame; `now` is negative if the place is ignored */
} CufLightingSample;

typedef struct {
  float gain, offset;
  float noise; /* a difference up to this may be noise */
} CufLighting;

CUF_INLINE float
cuf_lighting_apply (CufLighting light, float before)
{
  const float level = light.gain * before + light.offset;

  return level > 255 ? 255 : level > 0 ? level : 0;
}

/* Line 0 changes nothing. The others are a factor, a shift, or the line through two samples. */
CUF_INLINE CufLighting
cuf_lighting_suggest (const CufLightingSample *samples, int index)
{
  const CufLightingSample a = samples[index],
                          b = samples[(index * 37 + 101) % CUF_LIGHTING_SAMPLES];
  const float run = a.before - b.before;
  CufLighting line = { 1, 0, 0 };

  if (index == 0 || a.now < 0)
    return line;
  if (index % 4 == 1 && a.before >= 1)
    line.gain = a.now / a.before;
  else if (index % 2 == 0 && b.now >= 0 && fabsf (run) >= 8)
    line.gain = (a.now - b.now) / run;
  /* Less would take a flat thing that covers the scene for a light that has gone out. */
  line.gain = line.gain >= 0.125F && line.gain <= 8 ? line.gain : 1;
  line.offset = a.now - line.gain * a.before;
  return line;
}

/* 0 for a sample that is ignored, and where white, of either range, hides the true level. */
CUF_INLINE float
cuf_lighting_error (CufLighting light, CufLightingSample sample)
{
  const float error = sample.now - cuf_lighting_apply (light, sample.before), nearly_white = 230;

  return sample.now < 0 || (error < 0 ? sample.now : sample.before) > nearly_white ? 0
                                                                                   : fabsf (error);
}

/* The greatest key is that of the first line that the most samples follow. */
CUF_INLINE uint32_t
cuf_lighting_key (const CufLightingSample *samples, int index)
{
  const CufLighting line = cuf_lighting_suggest (samples, index);
  uint32_t count = 0;

  for (int i = 0; i < CUF_LIGHTING_SAMPLES; i++)
    count += cuf_lighting_error (line, samples[i]) < 3.5F + samples[i].now / 32;
  return count * CUF_LIGHTING_SAMPLES + (CUF_LIGHTING_SAMPLES - 1 - index);
}

/* The best line, unless under 70% of the samples that count follow it, or hardly more than line 0.
 */
CUF_INLINE CufLighting
cuf_lighting_choose (
    const CufLightingSample *samples, uint32_t best_key, uint32_t first_key, int counted)
{
  const int best = (int) (best_key / CUF_LIGHTING_SAMPLES),
            first = (int) (first_key / CUF_LIGHTING_SAMPLES);
  const bool has_changed =
      10 * (CUF_LIGHTING_SAMPLES - best) <= 3 * counted && 16 * (best - first) > counted;

  return cuf_lighting_suggest (samples,
      has_changed ? CUF_LIGHTING_SAMPLES - 1 - (int) (best_key % CUF_LIGHTING_SAMPLES) : 0);
}

/* A sample's part in the noise: its error in sixteenths, up to a limit for things that move. */
CUF_INLINE uint32_t
cuf_lighting_noise_of (CufLighting light, CufLightingSample sample)
{
  const float error = cuf_lighting_error (light, sample);

  return (uint32_t) (16 * (error < 8 ? error : 8));
}

/* Gaussian noise hardly ever reaches 6.5 times its mean size. */
CUF_INLINE float
cuf_lighting_noise (uint32_t sum, int counted)
{
  return 6.5F / 16 * (float) sum / (float) cuf_max (counted, 1);
}
