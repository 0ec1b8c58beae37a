/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's Canny, as the CPU code and the kernels read it, and its arithmetic. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/shared/label/job.h"

enum {
  CUF_MAX_APERTURE = 7
};

typedef struct {
  int8_t smooth[CUF_MAX_APERTURE], slope[CUF_MAX_APERTURE];
  int8_t aperture;
  int8_t norm; /* a CufNorm */
  int32_t low, high;
} CufCannyDetector;

/* The words of a plane's row repeat after `period`. Each byte of a selector has a bit set for the
 * pixels that it belongs to, counted from the start of the period. */
typedef struct {
  uint32_t selectors[3], on[3], off[3];
  int32_t period, period_pixels;
  int32_t offset; /* of the plane's first grid */
  int32_t row_bytes;
  bool flat; /* two colours with a period of 1, in rows of whole and aligned chunks of 16 bytes */
} CufCannyPattern;

typedef struct {
  CufGrid src[CUF_MAX_GRIDS], dst[CUF_MAX_GRIDS];
  uint16_t on[CUF_MAX_GRIDS][CUF_MAX_CHANNELS], off[CUF_MAX_GRIDS][CUF_MAX_CHANNELS];
  uint8_t n_grids, sub_x, sub_y;
  bool picture_on, picture_off; /* instead of those samples */
  uint8_t n_patterns;           /* one for each plane, or 0 to paint sample by sample */
  CufCannyPattern patterns[CUF_MAX_PLANES];
} CufCannyPaint;

typedef struct {
  CufGrid grey; /* dense bytes */
  CufCannyDetector detector;
  CufLabelJob labels; /* its weak pixels are the candidates for edges */
} CufCannyJob;

typedef struct {
  CufCannyJob canny;
  CufCannyPaint paint;
} CufCannyPaintJob;

/* OpenCV divides aperture 7's gradients by 16, to the nearest and halves to even. */
CUF_INLINE int
cuf_canny_scale (int aperture, int gradient)
{
  return aperture == 7 ? (gradient + 7 + ((gradient >> 4) & 1)) >> 4 : gradient;
}

/* The L2 norm stays squared, as do its thresholds. */
CUF_INLINE int
cuf_canny_magnitude (int norm, int dx, int dy)
{
  return norm == 0 ? cuf_abs (dx) + cuf_abs (dy)
      : norm == 1  ? dx * dx + dy * dy
                   : cuf_max (cuf_abs (dx), cuf_abs (dy));
}

/* What a magnitude must exceed to peak along its gradient, from the three above, beside and below
 * it. Of two equal ones in a row or a column, the first peaks. */
CUF_INLINE int
cuf_canny_rival (int dx, int dy, const int32_t *above, const int32_t *beside, const int32_t *below)
{
  const int tan_22_5 = 13573; /* Q15; the tangent of 67.5 degrees is 2 more */
  const int steepness = cuf_abs (dy) * 32768 - cuf_abs (dx) * tan_22_5;
  const int horizontal = cuf_max (beside[0], beside[2] - 1),
            vertical = cuf_max (above[1], below[1] - 1);
  const int rising = cuf_max (above[2], below[0]), falling = cuf_max (above[0], below[2]);
  int rival = (dx ^ dy) < 0 ? rising : falling;

  rival = steepness > cuf_abs (dx) * 65536 ? vertical : rival;
  return steepness < 0 ? horizontal : rival;
}

CUF_INLINE bool
cuf_canny_is_peak (
    int dx, int dy, const int32_t *above, const int32_t *beside, const int32_t *below)
{
  return beside[1] > cuf_canny_rival (dx, dy, above, beside, below);
}

/* Writes one pixel of a grid. Chroma counts as an edge if any of its pixels is one. */
CUF_INLINE void
cuf_canny_paint_pixel (const CufCannyPaint *paint, int grid, int x, int y, bool edge)
{
  const CufGrid *dst = &paint->dst[grid];

  for (int c = 0; c < dst->channels; c++) {
    int sample = edge ? paint->on[grid][c] : paint->off[grid][c];
    if (edge ? paint->picture_on : paint->picture_off)
      sample = cuf_load_sample (cuf_grid_at (&paint->src[grid], x, y, c), dst->sample_bytes);
    cuf_store_sample (cuf_grid_at (dst, x, y, c), dst->sample_bytes, sample);
  }
}
