/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Corners on their way from one frame to the next, by pyramidal Lucas-Kanade, as the CPU code and
 * the kernels read them. Sums are integers, so they do not depend on how a window is shared out. */
#pragma once

#include <math.h>

#include "common/grid.h"

#ifdef __CUDACC__
#include "kernels/device/ptx.cuh"

#define CUF_FLOW_LANES CUF_LANES
#define cuf_flow_lane() lane ()
#define cuf_flow_total(own) ((float) (int) sum_of_lanes (own))
#else
#define CUF_FLOW_LANES 1
#define cuf_flow_lane() 0
#define cuf_flow_total(own) ((float) (own))
#endif

enum {
  CUF_FLOW_POINTS = 256,
  CUF_FLOW_LEVELS = 5,
  CUF_FLOW_THREADS = 128,
  CUF_FLOW_SIDE = 16, /* of a window */
  CUF_FLOW_AREA = CUF_FLOW_SIDE * CUF_FLOW_SIDE,
  CUF_FLOW_STEPS = 12,    /* at most, on each level */
  CUF_FLOW_UNIT = 1 << 6, /* the parts of a code in a difference */
  CUF_HALVE_WIDTH = 32,   /* of a tile */
  CUF_HALVE_HEIGHT = 8,
};

typedef struct {
  CufGrid src, dst;
} CufHalveJob;

typedef struct {
  float x, y; /* NaN for a point that is lost */
} CufShift;

typedef struct {
  CufGrid before[CUF_FLOW_LEVELS],
      after[CUF_FLOW_LEVELS]; /* bytes, each half the size of the last */
  int32_t n_levels, n_points;
  CufShift *shifts;
  uint16_t points[CUF_FLOW_POINTS][2];
} CufFlowJob;

CUF_INLINE int
cuf_flow_code (const CufGrid *grid, int x, int y)
{
  return cuf_grid_row (grid, cuf_clamp (y, 0, grid->height - 1))[cuf_clamp (x, 0, grid->width - 1)];
}

/* Weights of 1, 3, 3 and 1 each way. */
CUF_INLINE void
cuf_halve_pixel (const CufHalveJob *job, int x, int y)
{
  int sum = 0;

  CUF_UNROLL
  for (int i = 0; i < 16; i++)
    sum += (i % 4 % 3 ? 3 : 1) * (i / 4 % 3 ? 3 : 1) *
        cuf_flow_code (&job->src, 2 * x - 1 + i % 4, 2 * y - 1 + i / 4);
  cuf_grid_row (&job->dst, y)[x] = (uint8_t) cuf_round_shift (sum, 6);
}

/* A lane's share of a window of the earlier frame. Gradients are twice their size. */
typedef struct {
  int left, top;
  int16_t codes[CUF_FLOW_AREA / CUF_FLOW_LANES], slopes[CUF_FLOW_AREA / CUF_FLOW_LANES][2];
  float mean_x, mean_y; /* of the gradients */
  float xx, xy, yy;     /* their products, about that mean */
} CufFlowWindow;

CUF_INLINE void
cuf_flow_read_window (const CufGrid *grid, CufFlowWindow *window)
{
  int x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  CUF_UNROLL
  for (int i = 0; i < CUF_FLOW_AREA / CUF_FLOW_LANES; i++) {
    const int index = i * CUF_FLOW_LANES + cuf_flow_lane (),
              u = window->left + index % CUF_FLOW_SIDE, v = window->top + index / CUF_FLOW_SIDE;
    const int across = cuf_flow_code (grid, u + 1, v) - cuf_flow_code (grid, u - 1, v),
              down = cuf_flow_code (grid, u, v + 1) - cuf_flow_code (grid, u, v - 1);

    window->codes[i] = (int16_t) cuf_flow_code (grid, u, v);
    window->slopes[i][0] = (int16_t) across;
    window->slopes[i][1] = (int16_t) down;
    x += across, y += down, xx += across * across, xy += across * down, yy += down * down;
  }
  window->mean_x = cuf_flow_total (x) / CUF_FLOW_AREA;
  window->mean_y = cuf_flow_total (y) / CUF_FLOW_AREA;
  window->xx = cuf_flow_total (xx) - window->mean_x * window->mean_x * CUF_FLOW_AREA;
  window->xy = cuf_flow_total (xy) - window->mean_x * window->mean_y * CUF_FLOW_AREA;
  window->yy = cuf_flow_total (yy) - window->mean_y * window->mean_y * CUF_FLOW_AREA;
}

/* Moves the shift by one step of Newton's, which ignores a change of brightness. Returns the step's
 * squared length. `misfit` is the variance of the differences, in codes. */
CUF_INLINE float
cuf_flow_step (const CufGrid *grid, const CufFlowWindow *window, CufShift *shift, float *misfit)
{
  const int fine_x = (int) rintf (shift->x * 256), fine_y = (int) rintf (shift->y * 256);
  const int right = fine_x & 255, below = fine_y & 255;
  int sum = 0, along_x = 0, along_y = 0, squares = 0;

  CUF_UNROLL
  for (int i = 0; i < CUF_FLOW_AREA / CUF_FLOW_LANES; i++) {
    const int index = i * CUF_FLOW_LANES + cuf_flow_lane (),
              u = window->left + index % CUF_FLOW_SIDE + (fine_x >> 8),
              v = window->top + index / CUF_FLOW_SIDE + (fine_y >> 8);
    const int upper = cuf_flow_code (grid, u, v) * (256 - right) +
        cuf_flow_code (grid, u + 1, v) * right,
              lower = cuf_flow_code (grid, u, v + 1) * (256 - right) +
        cuf_flow_code (grid, u + 1, v + 1) * right;
    const int difference = cuf_round_shift (upper * (256 - below) + lower * below, 10) -
        window->codes[i] * CUF_FLOW_UNIT;

    sum += difference;
    squares += difference * difference / CUF_FLOW_UNIT;
    along_x += difference * window->slopes[i][0];
    along_y += difference * window->slopes[i][1];
  }

  const float all = cuf_flow_total (sum), x = cuf_flow_total (along_x) - all * window->mean_x,
              y = cuf_flow_total (along_y) - all * window->mean_y,
              mean = all / (CUF_FLOW_AREA * CUF_FLOW_UNIT);
  const float scale = 2.0F / CUF_FLOW_UNIT / (window->xx * window->yy - window->xy * window->xy),
              step_x = (window->xy * y - window->yy * x) * scale,
              step_y = (window->xy * x - window->xx * y) * scale;

  shift->x = (float) fine_x / 256 + step_x;
  shift->y = (float) fine_y / 256 + step_y;
  *misfit = cuf_flow_total (squares) / (CUF_FLOW_AREA * CUF_FLOW_UNIT) - mean * mean;
  return step_x * step_x + step_y * step_y;
}

/* A level is skipped if it shows no corner, or if its steps run off. A point is lost if that holds
 * for the last, or if the windows differ by more than a shift of two pixels would make them. */
CUF_INLINE CufShift
cuf_flow_follow (const CufFlowJob *job, int point)
{
  const CufShift lost = { NAN, NAN };
  CufShift shift = { 0, 0 };
  bool is_found = false;

  for (int level = job->n_levels - 1; level >= 0; level--) {
    const CufShift start = { 2 * shift.x, 2 * shift.y };
    CufFlowWindow window;
    float misfit = 0, moved = 1;

    window.left = (job->points[point][0] >> level) - CUF_FLOW_SIDE / 2;
    window.top = (job->points[point][1] >> level) - CUF_FLOW_SIDE / 2;
    cuf_flow_read_window (&job->before[level], &window);

    const float trace = window.xx + window.yy;
    is_found =
        window.xx * window.yy - window.xy * window.xy > trace * (CUF_FLOW_AREA / 4.0F) && trace > 1;
    shift = start;
    for (int step = 0; is_found && moved > (level ? 1e-2F : 1e-4F) && step < CUF_FLOW_STEPS;
         step++) {
      moved = cuf_flow_step (&job->after[level], &window, &shift, &misfit);
      is_found =
          fabsf (shift.x - start.x) < CUF_FLOW_SIDE && fabsf (shift.y - start.y) < CUF_FLOW_SIDE;
    }
    shift = is_found ? shift : start;
    is_found = is_found && misfit * CUF_FLOW_AREA < trace / 2;
  }
  return is_found ? shift : lost;
}
