/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One pass of weighing by alpha, as the CPU code and the kernels read it.
 *
 * Weighing lays each sample on a backdrop by its alpha, rounded at the picture's own depth. On
 * black, that premultiplies it, and restoring divides by alpha again. Subsampled chroma goes by the
 * mean alpha of its pixels. Opaque pixels stay as they are. */
#pragma once

#include "kernels/shared/quads.h"
#include "kernels/shared/weigh/texel.h"

enum {
  /* In quads. */
  CUF_WEIGH_TILE_WIDTH = 32,
  CUF_WEIGH_TILE_HEIGHT = 8,
  CUF_WEIGH_THREADS = CUF_WEIGH_TILE_WIDTH * CUF_WEIGH_TILE_HEIGHT
};

typedef struct {
  CufComponents in, out; /* which may be the same */
  CufQuadGrid quads;
  CufTiling tiling;
  int32_t backdrop[CUF_MAX_CHANNELS]; /* black, to restore */
  bool restores;
  /* Where texel.h applies: the same pass for it, and the images' one grid. */
  CufWeighing weighing;
  CufGrid src, dst;
} CufWeighJob;

CUF_INLINE int
cuf_weigh_code (uint32_t code, uint32_t alpha, uint32_t opaque, uint32_t backdrop)
{
  return (int) ((code * alpha + backdrop * (opaque - alpha) + opaque / 2) / opaque);
}

/* Not yet clamped. */
CUF_INLINE int
cuf_restore_code (int code, uint32_t alpha, uint32_t opaque, int black)
{
  const uint32_t size =
      alpha ? ((uint32_t) cuf_abs (code - black) * opaque + alpha / 2) / alpha : 0;
  const int held = (int) (size < opaque ? size : opaque);

  return code < black ? black - held : black + held;
}

CUF_INLINE void
cuf_weigh_component (const CufWeighJob *job, const CufQuad *quad, int component, bool sub_x,
    bool sub_y, const int alphas[CUF_QUAD_PIXELS])
{
  const int bytes = job->in.sample_bytes, opaque = cuf_bits_max (job->in.bits),
            backdrop = job->backdrop[component];
  int codes[CUF_QUAD_PIXELS];

  cuf_quad_load (&job->in, bytes, component, quad, sub_x, sub_y, codes);
  CUF_UNROLL
  for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++) {
    const int alpha = sub_y ? (alphas[0] + alphas[1] + alphas[2] + alphas[3] + 2) / 4
        : sub_x             ? (alphas[pixel] + alphas[pixel ^ 1] + 1) / 2
                            : alphas[pixel];

    if (alpha < opaque)
      codes[pixel] = job->restores ? cuf_restore_code (codes[pixel], alpha, opaque, backdrop)
                                   : cuf_weigh_code (codes[pixel], alpha, opaque, backdrop);
  }
  cuf_quad_store (&job->out, bytes, component, quad, sub_x, sub_y, codes);
}

CUF_INLINE void
cuf_weigh_quad (const CufWeighJob *job, int column, int row)
{
  const CufQuad quad = cuf_quad (&job->quads, column, row);
  int alphas[CUF_QUAD_PIXELS];

  cuf_quad_load (&job->in, job->in.sample_bytes, CUF_ALPHA, &quad, false, false, alphas);
  if (!job->restores)
    cuf_quad_store (&job->out, job->in.sample_bytes, CUF_ALPHA, &quad, false, false, alphas);
  else if ((alphas[0] & alphas[1] & alphas[2] & alphas[3]) == cuf_bits_max (job->in.bits))
    return;
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    cuf_weigh_component (
        job, &quad, c, c > 0 && job->quads.sub_x, c > 0 && job->quads.sub_y, alphas);
}
