/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Antialiased sampling: the method's filter, stretched over an output pixel's footprint.
 *
 * A pixel's footprint in the input is an ellipse. The filter is stretched along each of its axes
 * that is longer than a pixel, and never turned, so it becomes the plain method as the picture
 * stops shrinking, and the resize's antialiasing where it only shrinks. */
#pragma once

#include "kernels/warp/job.h"

/* Bounds the work for a pixel near a horizon. */
#define CUF_MAX_STRETCH 64.0

typedef struct {
  float xx, xy, yy; /* from input distances to the filter's */
  float reach_x, reach_y;
} CufFootprint;

/* `jacobian` is how far the position moves, by axis, for a step across and for a step down. False
 * if the picture does not shrink. */
CUF_INLINE bool
cuf_find_footprint (const double jacobian[4], double radius, CufFootprint *footprint)
{
  const double xx = jacobian[0] * jacobian[0] + jacobian[1] * jacobian[1];
  const double xy = jacobian[0] * jacobian[2] + jacobian[1] * jacobian[3];
  const double yy = jacobian[2] * jacobian[2] + jacobian[3] * jacobian[3];
  const double mean = (xx + yy) / 2, lean = (xx - yy) / 2, spread = sqrt (lean * lean + xy * xy);

  if (!(mean + spread > 1 + 1e-6 && mean + spread < 1e300))
    return false;

  const double major = fmin (sqrt (mean + spread), CUF_MAX_STRETCH);
  const double minor = fmin (sqrt (fmax (mean - spread, 1.0)), CUF_MAX_STRETCH);
  /* The projection onto the major axis. */
  const double along_x = spread > 0 ? (1 + lean / spread) / 2 : 1,
               along_both = spread > 0 ? xy / spread / 2 : 0;
  const double squeeze = 1 / major - 1 / minor, stretch = major - minor;

  footprint->xx = (float) (1 / minor + squeeze * along_x);
  footprint->xy = (float) (squeeze * along_both);
  footprint->yy = (float) (1 / minor + squeeze * (1 - along_x));
  footprint->reach_x = (float) (radius * (minor + stretch * (along_x + fabs (along_both))));
  footprint->reach_y = (float) (radius * (minor + stretch * (1 - along_x + fabs (along_both))));
  return true;
}

CUF_INLINE float
cuf_footprint_filter (CufSampleMethod method, float x)
{
  x = fabsf (x);
  if (method == CUF_SAMPLE_BILINEAR)
    return x < 1 ? 1 - x : 0;
  return x < 1 ? (1.5F * x - 2.5F) * x * x + 1 : x < 2 ? ((2.5F - 0.5F * x) * x - 4) * x + 2 : 0;
}

CUF_INLINE void
cuf_filter_footprint (const CufSource *source, CufSampleMethod method,
    const CufFootprint *footprint, CufPosition at, uint8_t *out)
{
  const CufGrid *grid = &source->grid;
  const CufBorderMode mode = source->border_mode;
  const float centre_x = (float) at.fraction_x / (float) CUF_ONE_PIXEL,
              centre_y = (float) at.fraction_y / (float) CUF_ONE_PIXEL;
  const int left = (int) (centre_x - footprint->reach_x),
            right = (int) (centre_x + footprint->reach_x);
  const int top = (int) (centre_y - footprint->reach_y),
            bottom = (int) (centre_y + footprint->reach_y);
  /* Summing differences from one tap keeps flat areas exactly flat. */
  int base[CUF_MAX_CHANNELS] = { 0 };
  float sums[CUF_MAX_CHANNELS] = { 0 }, total = 0;

  if (mode == CUF_BORDER_CONSTANT &&
      (at.x + right < 0 || at.x + left >= grid->width || at.y + bottom < 0 ||
          at.y + top >= grid->height)) {
    cuf_store_border (source, grid->sample_bytes, out);
    return;
  }
  CUF_UNROLL
  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    if (c < grid->channels)
      base[c] =
          cuf_source_code (source, grid->sample_bytes, cuf_border_index (mode, at.x, grid->width),
              cuf_border_index (mode, at.y, grid->height), c);
  }

  for (int y = top; y <= bottom; y++) {
    const int row = cuf_border_index (mode, at.y + y, grid->height);
    float row_sums[CUF_MAX_CHANNELS] = { 0 }, row_total = 0;

    for (int x = left; x <= right; x++) {
      const float dx = (float) x - centre_x, dy = (float) y - centre_y;
      const float weight = cuf_footprint_filter (method, footprint->xx * dx + footprint->xy * dy) *
          cuf_footprint_filter (method, footprint->xy * dx + footprint->yy * dy);
      if (weight == 0)
        continue;

      const int column = cuf_border_index (mode, at.x + x, grid->width);
      row_total += weight;
      CUF_UNROLL
      for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
        if (c < grid->channels)
          row_sums[c] += weight *
              (float) (cuf_source_code (source, grid->sample_bytes, column, row, c) - base[c]);
      }
    }
    total += row_total;
    CUF_UNROLL
    for (int c = 0; c < CUF_MAX_CHANNELS; c++)
      sums[c] += row_sums[c];
  }

  CUF_UNROLL
  for (int c = 0; c < CUF_MAX_CHANNELS; c++, out += grid->channel_step) {
    if (c < grid->channels)
      cuf_store_sample (out, grid->sample_bytes,
          cuf_bits_encode (source->bits, base[c] + cuf_round_float (sums[c] / total)));
  }
}

/* `method` is one that filters. */
CUF_INLINE void
cuf_antialias_pixel (const CufWarpPart *part, CufSampleMethod method, int x, int y)
{
  const double (*m)[3] = part->matrix.m;
  const int bytes = part->dst.sample_bytes;
  uint8_t *out = cuf_grid_at (&part->dst, x, y, 0);
  CufPoint point;
  CufFootprint footprint;

  const bool valid = cuf_project (&part->matrix, x, y, &point);
  const CufPosition at = cuf_position_of (cuf_fixed_point (&part->source, valid, point));
  const double per_depth = 1 / (m[2][0] * x + m[2][1] * y + m[2][2]);
  const double jacobian[4] = {
    (m[0][0] - point.x * m[2][0]) * per_depth,
    (m[0][1] - point.x * m[2][1]) * per_depth,
    (m[1][0] - point.y * m[2][0]) * per_depth,
    (m[1][1] - point.y * m[2][1]) * per_depth,
  };

  if (at.x != CUF_NOWHERE &&
      cuf_find_footprint (jacobian, method == CUF_SAMPLE_BILINEAR ? 1 : 2, &footprint))
    cuf_filter_footprint (&part->source, method, &footprint, at, out);
  else if (method == CUF_SAMPLE_BILINEAR)
    cuf_sample_pixel (&part->source, CUF_SAMPLE_BILINEAR, bytes, at, out);
  else
    cuf_sample_pixel (&part->source, CUF_SAMPLE_CATROM, bytes, at, out);
}
