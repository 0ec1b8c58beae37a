/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a user's kernel sees. Only NVRTC compiles this, with these macros:
 *
 *   CUF_IN, CUF_OUT   the arguments of each frame's Arrangement
 *   CUF_SAME_SIZE     whether the frames have one size
 *   CUF_UNIFORMS      a declaration for each uniform
 *
 * Where the sizes are equal, a thread has already loaded its own pixels as whole words. A kernel
 * that asks for just those compiles to no further load. */
#pragma once

#include "kernels/custom/job.h"
#include "kernels/shared/pixels/pixels.cuh"

struct Uniforms {
  CUF_UNIFORMS
};

class Frame {
  using In = Arrangement<CUF_IN>;

  const CufCustomJob &job;
  const int own_x, own_y;
  const float *const own_codes;

  float4 to_color (const float codes[CUF_MAX_CHANNELS]) const
  {
    float rgb[3];

    cuf_color_apply (&job.to_rgb, codes, rgb);
    return { cuf_saturate (rgb[0]), cuf_saturate (rgb[1]), cuf_saturate (rgb[2]),
      fmaf (codes[CUF_ALPHA], job.alpha_gain, job.alpha_offset) };
  }

  /* The nearest sample within a component's own grid. */
  float code (int c, int x, int y) const
  {
    if (!In::place (c))
      return 0;
    return cuf_sample_code (&job.pixels.in.samples, In::sample_bytes, c,
        cuf_clamp (x, 0, (input_width - 1) >> In::sub_x (c)),
        cuf_clamp (y, 0, (input_height - 1) >> In::sub_y (c)));
  }

  float code_between (int c, float x, float y) const
  {
    const float u = In::sub_x (c) ? (x - job.chroma_origin[0]) / 2 : x,
                v = In::sub_y (c) ? (y - job.chroma_origin[1]) / 2 : y;
    const int left = __float2int_rd (u), top = __float2int_rd (v);
    const auto along = [&] (int row) {
      return fmaf (code (c, left + 1, row) - code (c, left, row), u - left, code (c, left, row));
    };

    return fmaf (along (top + 1) - along (top), v - top, along (top));
  }

public:
  const int width, height, input_width, input_height;
  const float time;
  const Uniforms &uniforms;

  Frame (const CufCustomJob &job, int x, int y, const float *codes)
      : job (job), own_x (x), own_y (y), own_codes (codes), width (job.pixels.out.quads.width),
        height (job.pixels.out.quads.height), input_width (job.pixels.in.quads.width),
        input_height (job.pixels.in.quads.height), time (job.time),
        uniforms (*(const Uniforms *) job.uniforms)
  {
  }

  __forceinline__ float4 at (int x, int y) const
  {
    float codes[CUF_MAX_CHANNELS];

    if (CUF_SAME_SIZE && x == own_x && y == own_y)
      return to_color (own_codes);
    CUF_UNROLL
    for (int c = 0; c < CUF_MAX_CHANNELS; c++)
      codes[c] = code (c, x >> In::sub_x (c), y >> In::sub_y (c));
    return to_color (codes);
  }

  __forceinline__ float4 sample (float x, float y) const
  {
    float codes[CUF_MAX_CHANNELS];

    /* Which also takes care of NaN. */
    x = fminf (fmaxf (x, 0), input_width - 1);
    y = fminf (fmaxf (y, 0), input_height - 1);
    CUF_UNROLL
    for (int c = 0; c < CUF_MAX_CHANNELS; c++)
      codes[c] = code_between (c, x, y);
    return to_color (codes);
  }
};
