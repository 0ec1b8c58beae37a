/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A method's filter, stretched over an output pixel's footprint.
 *
 * A pixel's footprint in the input is an ellipse. The filter is stretched along each of its axes
 * that is longer than a pixel, and never turned, so it becomes the plain method as the picture
 * stops shrinking, and the resize's antialiasing where it only shrinks. */
#pragma once

#include "kernels/warp/job.h"

enum {
  /* Holds the cubic filter over the widest ellipse that kernels/warp/antialias.h gives it. */
  CUF_MAX_WINDOW = 44,
  CUF_TAP_GROUP = 4, /* whose weights a CPU finds at once */
};

/* GCC vectorises a short loop only if it has not unrolled it first, and nvcc runs out of registers
 * if it unrolls a long one. */
#ifdef __CUDACC__
#define CUF_SHORT_LOOP CUF_UNROLL
#define CUF_LONG_LOOP _Pragma ("unroll 1")
#else
#define CUF_SHORT_LOOP _Pragma ("GCC unroll 1")
#define CUF_LONG_LOOP
#endif

/* A Jacobian times its transpose. `xx` and `yy` are the squares of its stretches along the axes. */
typedef struct {
  float xx, xy, yy;
} CufEllipse;

typedef struct {
  float xx, xy, yy; /* from input distances to the filter's */
  float reach_x, reach_y;
  bool stretched;
} CufFootprint;

/* Unlike fmaxf(), one instruction on a CPU. NaN gives `least`. */
CUF_INLINE float
cuf_at_least (float value, float least)
{
  return value > least ? value : least;
}

/* `jacobian` is how far the position moves, by axis, for a step across and for a step down. */
CUF_INLINE CufEllipse
cuf_ellipse (const float jacobian[4])
{
  const CufEllipse ellipse = { jacobian[0] * jacobian[0] + jacobian[1] * jacobian[1],
    jacobian[0] * jacobian[2] + jacobian[1] * jacobian[3],
    jacobian[2] * jacobian[2] + jacobian[3] * jacobian[3] };
  return ellipse;
}

CUF_INLINE CufFootprint
cuf_footprint (CufEllipse ellipse, CufSampleMethod method)
{
  const float radius = method == CUF_SAMPLE_BILINEAR ? 1 : 2;
  const float mean = (ellipse.xx + ellipse.yy) / 2, lean = (ellipse.xx - ellipse.yy) / 2,
              spread = sqrtf (lean * lean + ellipse.xy * ellipse.xy);
  const float major = sqrtf (cuf_at_least (mean + spread, 1)),
              minor = sqrtf (cuf_at_least (mean - spread, 1));
  /* The projection onto the major axis. */
  const float along_x = spread > 0 ? (1 + lean / spread) / 2 : 1,
              along_both = spread > 0 ? ellipse.xy / spread / 2 : 0;
  const float squeeze = 1 / major - 1 / minor, stretch = major - minor;
  const CufFootprint footprint = { 1 / minor + squeeze * along_x, squeeze * along_both,
    1 / minor + squeeze * (1 - along_x),
    radius * (minor + stretch * (along_x + fabsf (along_both))),
    radius * (minor + stretch * (1 - along_x + fabsf (along_both))),
    !(mean + spread <= 1.000001F) };

  return footprint;
}

/* A multiple of the method's filter, in a form without branches. Weights are divided by their sum
 * anyway. */
CUF_INLINE float
cuf_footprint_filter (CufSampleMethod method, float x)
{
  /* Twice the distance to 1 and to 2, or 0 beyond them. */
  const float near = (1 - fabsf (x)) + fabsf (1 - fabsf (x)),
              far = (2 - fabsf (x)) + fabsf (2 - fabsf (x));

  return method == CUF_SAMPLE_BILINEAR ? near
                                       : far * far * (far - 2) + 4 * near * near * (1 - near);
}

/* Each channel's code, not yet clamped. `sample_bytes` and `channels` repeat the grid's fields, so
 * that they can be constants. */
CUF_INLINE void
cuf_filter_footprint (const CufSource *source, CufSampleMethod method, int sample_bytes,
    int channels, const CufFootprint *footprint, CufPosition at, int *codes)
{
  const CufGrid *grid = &source->grid;
  const CufBorderMode mode = source->border_mode;
  const float centre_x = (float) at.fraction_x / (float) CUF_ONE_PIXEL,
              centre_y = (float) at.fraction_y / (float) CUF_ONE_PIXEL;
  const int left = (int) (centre_x - footprint->reach_x),
            count = cuf_min ((int) (centre_x + footprint->reach_x) - left + 1, CUF_MAX_WINDOW);
  const int top = (int) (centre_y - footprint->reach_y),
            bottom = (int) (centre_y + footprint->reach_y);
  const int base_column = cuf_border_index (mode, at.x, grid->width),
            base_row = cuf_border_index (mode, at.y, grid->height);
  int columns[CUF_MAX_WINDOW];
  float sums[CUF_MAX_CHANNELS] = { 0 }, total = 0;

  CUF_LONG_LOOP
  for (int i = 0; i < count; i++)
    columns[i] = cuf_border_index (mode, at.x + left + i, grid->width);
  /* Summing differences from one tap keeps flat areas exactly flat. */
  CUF_UNROLL
  for (int c = 0; c < channels; c++)
    codes[c] = cuf_source_code (source, sample_bytes, base_column, base_row, c);

  CUF_LONG_LOOP
  for (int y = top; y <= bottom; y++) {
    const int row = cuf_border_index (mode, at.y + y, grid->height);
    const float dy = (float) y - centre_y;

    CUF_LONG_LOOP
    for (int first = 0; first < count; first += CUF_TAP_GROUP) {
      float weights[CUF_TAP_GROUP];

      CUF_SHORT_LOOP
      for (int i = 0; i < CUF_TAP_GROUP; i++) {
        const float dx = (float) (left + first + i) - centre_x;
        weights[i] = cuf_footprint_filter (method, footprint->xx * dx + footprint->xy * dy) *
            cuf_footprint_filter (method, footprint->xy * dx + footprint->yy * dy);
      }
      CUF_UNROLL
      for (int i = 0; i < CUF_TAP_GROUP; i++) {
        if (first + i >= count)
          break;
        total += weights[i];
        CUF_UNROLL
        for (int c = 0; c < channels; c++)
          sums[c] += weights[i] *
              (float) (cuf_source_code (source, sample_bytes, columns[first + i], row, c) -
                  codes[c]);
      }
    }
  }
  CUF_UNROLL
  for (int c = 0; c < channels; c++)
    codes[c] += cuf_round_float (sums[c] / total);
}
