/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's change of light, as the CPU code and the kernels read it. Each pixel takes the chroma
 * of its quad, and the output's chroma is the mean over the pixels that share it. */
#pragma once

#include "kernels/shared/affine.h"
#include "kernels/shared/dither.h"
#include "kernels/shared/light/step.h"
#include "kernels/shared/quads.h"

enum {
  CUF_LIGHT_THREADS = 512,
  CUF_LIGHT_BLOCKS = 2, /* on each multiprocessor */
  /* In quads. A block makes many tiles, since it first has to copy the tables. */
  CUF_LIGHT_TILE_WIDTH = 32,
  CUF_LIGHT_TILE_HEIGHT = CUF_LIGHT_THREADS / CUF_LIGHT_TILE_WIDTH,
};

typedef struct {
  CufComponents in, out; /* the input has all three colours, if need be with gains of 0 */
  CufQuadGrid quads;
  CufTiling tiling;
  CufColorMatrix to_rgb, from_rgb; /* the second's offsets include the half that rounds */
  float alpha_gain, alpha_offset;
  float dither; /* the codes in one unit of its offsets, or 0 */
  CufLightFactors factors;
  const CufLightTables *tables;
} CufLightJob;

/* In the rest, `sub_x` and `sub_y` repeat the job's as constants. */

CUF_INLINE void
cuf_light_load (const CufLightJob *job, int sample_bytes, const CufQuad *quad, bool sub_x,
    bool sub_y, int codes[3][CUF_QUAD_PIXELS])
{
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    cuf_quad_load (&job->in, sample_bytes, c, quad, c > 0 && sub_x, c > 0 && sub_y, codes[c]);
}

CUF_INLINE void
cuf_light_store (const CufLightJob *job, int sample_bytes, const CufQuad *quad, bool sub_x,
    bool sub_y, int codes[3][CUF_QUAD_PIXELS])
{
  cuf_quad_store (&job->out, sample_bytes, 0, quad, false, false, codes[0]);
  if (job->out.components[1].data) {
    cuf_quad_store (&job->out, sample_bytes, 1, quad, sub_x, sub_y, codes[1]);
    cuf_quad_store (&job->out, sample_bytes, 2, quad, sub_x, sub_y, codes[2]);
  }
}

/* The code of a component's sample, which `pixel` owns. */
CUF_INLINE int
cuf_light_code (const CufLightJob *job, int component, const CufQuad *quad, int pixel, bool sub_x,
    bool sub_y, float rgb[CUF_QUAD_PIXELS][3])
{
  const int dither =
      cuf_dither_offset (cuf_quad_x (quad, pixel, sub_x), cuf_quad_y (quad, pixel, sub_y));
  float mean[3];

  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    mean[c] = sub_y ? ((rgb[0][c] + rgb[1][c]) + (rgb[2][c] + rgb[3][c])) * 0.25F
        : sub_x     ? (rgb[pixel][c] + rgb[pixel | 1][c]) * 0.5F
                    : rgb[pixel][c];
  return (int) (cuf_dot (job->from_rgb.gains[component], mean) + job->from_rgb.offsets[component] +
      job->dither * (float) dither);
}

CUF_INLINE void
cuf_light_copy_alpha (const CufLightJob *job, const CufQuad *quad)
{
  int codes[CUF_QUAD_PIXELS] = { 0 };

  if (job->alpha_gain > 0)
    cuf_quad_load (&job->in, job->in.sample_bytes, CUF_ALPHA, quad, false, false, codes);
  CUF_UNROLL
  for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++)
    codes[pixel] = (int) (job->alpha_gain * (float) codes[pixel] + job->alpha_offset);
  cuf_quad_store (&job->out, job->out.sample_bytes, CUF_ALPHA, quad, false, false, codes);
}

CUF_INLINE void
cuf_light_read_quad (
    const CufLightJob *job, CufQuad quad, bool sub_x, bool sub_y, float rgb[CUF_QUAD_PIXELS][3])
{
  int codes[3][CUF_QUAD_PIXELS];

  if (job->in.sample_bytes == 1)
    cuf_light_load (job, 1, &quad, sub_x, sub_y, codes);
  else
    cuf_light_load (job, 2, &quad, sub_x, sub_y, codes);
  CUF_UNROLL
  for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++) {
    const int owner = cuf_quad_owner (pixel, sub_x, sub_y);

    /* The chroma's terms come first, so that the pixels can share them. */
    CUF_UNROLL
    for (int c = 0; c < 3; c++) {
      const float *gains = job->to_rgb.gains[c];

      rgb[pixel][c] = job->to_rgb.offsets[c] + gains[1] * (float) codes[1][owner] +
          gains[2] * (float) codes[2][owner] + gains[0] * (float) codes[0][pixel];
    }
  }
}

CUF_INLINE void
cuf_light_write_quad (
    const CufLightJob *job, CufQuad quad, bool sub_x, bool sub_y, float rgb[CUF_QUAD_PIXELS][3])
{
  int codes[3][CUF_QUAD_PIXELS];

  CUF_UNROLL
  for (int i = 0; i < 3 * CUF_QUAD_PIXELS; i++) {
    const int c = i / CUF_QUAD_PIXELS, pixel = i % CUF_QUAD_PIXELS;

    codes[c][pixel] = cuf_light_code (job, c, &quad, pixel, c > 0 && sub_x, c > 0 && sub_y, rgb);
  }
  if (job->out.sample_bytes == 1)
    cuf_light_store (job, 1, &quad, sub_x, sub_y, codes);
  else
    cuf_light_store (job, 2, &quad, sub_x, sub_y, codes);
  if (job->out.components[CUF_ALPHA].data)
    cuf_light_copy_alpha (job, &quad);
}
