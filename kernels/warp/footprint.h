/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A method's filter, stretched over an output pixel's footprint.
 *
 * A pixel's footprint in the input is an ellipse. The filter is stretched along each of its axes
 * that is longer than a pixel, and never turned, so it becomes the plain method as the picture
 * stops shrinking, and the resize's antialiasing where it only shrinks. */
#pragma once

#include "kernels/warp/job.h"

/* nvcc runs out of registers if it unrolls the loops over taps any further. */
#ifdef __CUDACC__
#define CUF_ROW_LOOP _Pragma ("unroll 1")
#define CUF_TAP_LOOP _Pragma ("unroll 2")
#else
#define CUF_ROW_LOOP
#define CUF_TAP_LOOP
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

/* The square of its longest stretch. */
CUF_INLINE float
cuf_ellipse_major (CufEllipse ellipse)
{
  const float lean = (ellipse.xx - ellipse.yy) / 2;

  return (ellipse.xx + ellipse.yy) / 2 + sqrtf (lean * lean + ellipse.xy * ellipse.xy);
}

CUF_INLINE CufFootprint
cuf_footprint (CufEllipse ellipse, CufSampleMethod method)
{
  const float radius = method == CUF_SAMPLE_BILINEAR ? 1 : 2;
  const float mean = (ellipse.xx + ellipse.yy) / 2, lean = (ellipse.xx - ellipse.yy) / 2,
              spread = sqrtf (lean * lean + ellipse.xy * ellipse.xy);
  const CufFootprint plain = { 1, 0, 1, radius, radius, false };

  if (mean + spread <= 1)
    return plain;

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

/* How far |x| lies below `limit`, which is 1 or 2, or 0 beyond it. */
CUF_INLINE float
cuf_room_below (float limit, float x)
{
#ifdef __CUDACC__
  if (limit == 1)
    return __saturatef (1 - fabsf (x));
#endif
  return cuf_at_least (limit - fabsf (x), 0);
}

/* A multiple of the method's filter. Weights are divided by their sum anyway. */
CUF_INLINE float
cuf_footprint_filter (CufSampleMethod method, float x)
{
  const float near = cuf_room_below (1, x), far = cuf_room_below (2, x);

  return method == CUF_SAMPLE_BILINEAR ? near
                                       : far * far * (far - 1) + 2 * near * near * (1 - 2 * near);
}

/* The taps around a position, counted from the sample before it. */
typedef struct {
  int left, top, right, bottom;
  float centre_x, centre_y;
} CufWindow;

CUF_INLINE CufWindow
cuf_footprint_window (const CufFootprint *footprint, CufPosition at)
{
  const float x = (float) at.fraction_x / (float) CUF_ONE_PIXEL,
              y = (float) at.fraction_y / (float) CUF_ONE_PIXEL;
  const CufWindow window = { (int) (x - footprint->reach_x), (int) (y - footprint->reach_y),
    (int) (x + footprint->reach_x), (int) (y + footprint->reach_y), x, y };

  return window;
}

CUF_INLINE bool
cuf_window_is_inside (const CufGrid *grid, const CufWindow *window, CufPosition at)
{
  return at.x >= -window->left && at.y >= -window->top && at.x < grid->width - window->right &&
      at.y < grid->height - window->bottom;
}

/* Each channel's code, not yet clamped. `sample_bytes` and `channels` repeat the grid's fields, and
 * `inside` says that no tap needs the border rule, so that they can be constants. */
CUF_INLINE void
cuf_filter_footprint (const CufSource *source, CufSampleMethod method, int sample_bytes,
    int channels, bool inside, const CufFootprint *footprint, const CufWindow *window,
    CufPosition at, int *codes)
{
  const CufGrid *grid = &source->grid;
  const CufBorderMode mode = source->border_mode;
  float sums[CUF_MAX_CHANNELS] = { 0 }, total = 0;

  /* Summing differences from one tap keeps flat areas exactly flat. */
  CUF_UNROLL
  for (int c = 0; c < channels; c++)
    codes[c] = inside
        ? cuf_inner_code (source, sample_bytes, cuf_grid_at (grid, at.x, at.y, c))
        : cuf_source_code (source, sample_bytes, cuf_border_index (mode, at.x, grid->width),
              cuf_border_index (mode, at.y, grid->height), c);

  CUF_ROW_LOOP
  for (int y = window->top; y <= window->bottom; y++) {
    const int row = inside ? at.y + y : cuf_border_index (mode, at.y + y, grid->height);
    const uint8_t *tap = inside ? cuf_grid_at (grid, at.x + window->left, row, 0) : NULL;
    const float dy = (float) y - window->centre_y;
    float dx = (float) window->left - window->centre_x;

    CUF_TAP_LOOP
    for (int x = window->left; x <= window->right; x++) {
      const int column = inside ? 0 : cuf_border_index (mode, at.x + x, grid->width);
      const float weight = cuf_footprint_filter (method, footprint->xx * dx + footprint->xy * dy) *
          cuf_footprint_filter (method, footprint->xy * dx + footprint->yy * dy);

      total += weight;
      CUF_UNROLL
      for (int c = 0; c < channels; c++) {
        const int code = inside
            ? cuf_inner_code (source, sample_bytes, tap + c * grid->channel_step)
            : cuf_source_code (source, sample_bytes, column, row, c);

        sums[c] += weight * (float) (code - codes[c]);
      }
      tap = inside ? tap + grid->step : NULL;
      dx += 1;
    }
  }
  CUF_UNROLL
  for (int c = 0; c < channels; c++)
    codes[c] += cuf_round_float (sums[c] / total);
}
