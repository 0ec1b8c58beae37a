/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One picture on another, as the CPU code and the kernels read it, and its arithmetic. */
#pragma once

#include "kernels/shared/affine.h"
#include "kernels/shared/pixels/kernels.h"

/* A pixel is screen by how far its chroma lies along the key's hue, less how far it lies beside it,
 * for its brightness. So a shadow on the screen is keyed out too. Nothing counts as darker than
 * this, so that the noise in black is no screen. */
#define CUF_KEY_DARKEST 0.35F

typedef struct {
  CufColorMatrix
      axes; /* from codes to that brightness, and the chroma along the hue and beside it */
  float gain, offset; /* from how much a pixel is screen, to its opacity */
  float spill[3];     /* the codes to add for each unit of the key's hue */
} CufKey;

typedef struct {
  CufPixelJob pixels;
  CufPixelImage layer; /* in the frame's kind of codes */
  /* The layer's x and y are each the first two of these times the frame's, plus the third. */
  int32_t to_layer[2][3];
  float alpha_gain, alpha_offset; /* from the layer's alpha to its opacity */
  float opaque;                   /* the frame's code, or 0 if it has no alpha */
  bool has_key;
  CufKey key;
} CufOverlayJob;

/* Returns the opacity, and takes the key's hue out of the colour. */
CUF_INLINE float
cuf_key_apply (const CufKey *key, float codes[3])
{
  float axes[3];

  cuf_color_apply (&key->axes, codes, axes);

  const float lead = axes[1] - fabsf (axes[2]), excess = lead > 0 ? lead : 0;
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    codes[c] = fmaf (key->spill[c], excess, codes[c]);
  return cuf_saturate (fmaf (
      excess / (axes[0] > CUF_KEY_DARKEST ? axes[0] : CUF_KEY_DARKEST), key->gain, key->offset));
}

/* `over` is the layer's pixel. */
CUF_INLINE void
cuf_overlay_blend (const CufOverlayJob *job, float over[CUF_MAX_CHANNELS], bool is_covered,
    float codes[CUF_MAX_CHANNELS])
{
  float share = fmaf (over[CUF_ALPHA], job->alpha_gain, job->alpha_offset);

  if (job->has_key)
    share *= cuf_key_apply (&job->key, over);
  share = is_covered ? share : 0;
  if (job->opaque > 0) {
    codes[CUF_ALPHA] = fmaf (job->opaque - codes[CUF_ALPHA], share, codes[CUF_ALPHA]);
    share = share > 0 ? share * job->opaque / codes[CUF_ALPHA] : 0;
  }
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    codes[c] = fmaf (over[c] - codes[c], share, codes[c]);
}

CUF_INLINE void
cuf_overlay_pixel (const CufOverlayJob *job, CufPixelSite at, float codes[CUF_MAX_CHANNELS])
{
  const CufPixelImage *layer = &job->layer;
  const int column = job->to_layer[0][0] * at.x + job->to_layer[0][1] * at.y + job->to_layer[0][2],
            row = job->to_layer[1][0] * at.x + job->to_layer[1][1] * at.y + job->to_layer[1][2];
  /* A pixel beside the layer reads its edge, so that no load waits for a branch. */
  const int u = cuf_clamp (column, 0, layer->quads.width - 1),
            v = cuf_clamp (row, 0, layer->quads.height - 1);
  float over[] = { cuf_pixel_code (layer, 0, u, v), cuf_pixel_code (layer, 1, u, v),
    cuf_pixel_code (layer, 2, u, v),
    job->alpha_gain > 0 ? cuf_pixel_code (layer, CUF_ALPHA, u, v) : 0 };

  cuf_overlay_blend (job, over, u == column && v == row, codes);
}

extern const CufCpuKernel cuf_overlay_cpu;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are template arguments */
#define CUF_ALIKE_KERNEL(kind, width, bytes, sub_x, sub_y, p0, p1, p2, p3, X) \
  X (overlay_alike_##kind, CufOverlayJob, &cuf_overlay_cpu, \
      (lay_alike<CUF_ARRANGEMENT (bytes, sub_x, sub_y, p0, p1, p2, p3), width>), CUF_PIXEL_THREADS)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A layer is alike if its patches are the frame's. A grey one never is, since it is converted. */
#define CUF_OVERLAY_KERNELS(X) \
  CUF_PIXEL_KERNELS (X, overlay, CufOverlayJob, &cuf_overlay_cpu, cuf_overlay_pixel) \
  CUF_COLOR_ARRANGEMENTS (CUF_ALIKE_KERNEL, X)
/* clang-format on */
