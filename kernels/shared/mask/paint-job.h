/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a mask becomes a frame of any format, as the CPU code and the kernels read it. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"

/* The words of a plane's row repeat after `period`. Each byte of a selector has a bit set for the
 * pixels that it belongs to, counted from the start of the period. */
typedef struct {
  uint32_t selectors[3], on[3], off[3];
  int32_t period, period_pixels;
  int32_t offset; /* of the plane's first grid */
  int32_t row_bytes;
  bool flat; /* two colours with a period of 1, in rows of whole and aligned chunks of 16 bytes */
} CufPaintPattern;

/* Its grids are in the order of their planes. */
typedef struct {
  CufGrid src[CUF_MAX_GRIDS], dst[CUF_MAX_GRIDS];
  uint16_t on[CUF_MAX_GRIDS][CUF_MAX_CHANNELS], off[CUF_MAX_GRIDS][CUF_MAX_CHANNELS];
  uint8_t n_grids, sub_x[CUF_MAX_GRIDS], sub_y[CUF_MAX_GRIDS];
  bool picture_on, picture_off; /* instead of those samples */
  uint8_t n_patterns;           /* one for each plane, or 0 to paint sample by sample */
  CufPaintPattern patterns[CUF_MAX_PLANES];
} CufPaint;

/* Writes one pixel of a grid. Chroma counts as on if any of its pixels is. */
CUF_INLINE void
cuf_paint_pixel (const CufPaint *paint, int grid, int x, int y, bool is_on)
{
  const CufGrid *dst = &paint->dst[grid];

  for (int c = 0; c < dst->channels; c++) {
    int sample = is_on ? paint->on[grid][c] : paint->off[grid][c];
    if (is_on ? paint->picture_on : paint->picture_off)
      sample = cuf_load_sample (cuf_grid_at (&paint->src[grid], x, y, c), dst->sample_bytes);
    cuf_store_sample (cuf_grid_at (dst, x, y, c), dst->sample_bytes, sample);
  }
}
