/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/antialias.h"

/* The least and the greatest value of a linear function over a grid. */
typedef struct {
  double least, most;
} Range;

static Range
range_over (const CufGrid *grid, double per_x, double per_y, double constant)
{
  const double across = per_x * (grid->width - 1), down = per_y * (grid->height - 1);

  return (Range){ constant + fmin (across, 0) + fmin (down, 0),
    constant + fmax (across, 0) + fmax (down, 0) };
}

/* Scales the matrix to a greatest depth of 1, so that floats hold the terms. */
static void
set_jacobian (CufAntialiasJob *job, CufMatrix matrix)
{
  double *far = matrix.m[2];
  const double deepest = range_over (&job->part.dst, far[0], far[1], far[2]).most;

  for (int i = 0; i < 9 && deepest > 0; i++)
    matrix.m[i / 3][i % 3] /= deepest;
  for (int term = 0; term < 3; term++) {
    job->depth[term] = (float) far[term];
    for (int i = 0; i < 4; i++) {
      const double *row = matrix.m[i / 2];
      job->slopes[i][term] = (float) (row[i % 2] * far[term] - row[term] * far[i % 2]);
    }
  }
}

/* No pixel's stretch along either axis is greater. */
static CufEllipse
widest_ellipse (const CufAntialiasJob *job)
{
  const CufGrid *dst = &job->part.dst;
  const double nearest =
      fmax (range_over (dst, job->depth[0], job->depth[1], job->depth[2]).least, 0);
  float jacobian[4];

  for (int i = 0; i < 4; i++) {
    const Range slope = range_over (dst, job->slopes[i][0], job->slopes[i][1], job->slopes[i][2]);
    jacobian[i] = (float) (fmax (-slope.least, slope.most) / (nearest * nearest));
  }
  return cuf_ellipse (jacobian);
}

bool
cuf_antialias_plan (CufAntialiasJob *job, CufMatrix matrix, int canvas_pixels)
{
  const bool affine = job->route == CUF_WARP_AFFINE;
  CufPyramid *pyramid = &job->pyramid;

  job->narrow_in_grid = canvas_pixels <= CUF_SMALL_CANVAS ? CUF_NARROW_ON_SMALL_CANVAS : CUF_NARROW;
  set_jacobian (job, matrix);

  const CufEllipse widest = affine ? cuf_ellipse_at (job, 0, 0) : widest_ellipse (job);
  const int most = cuf_reads_grid (job, widest) ? 0 : CUF_LEVELS - 1;
  pyramid->last[0] = cuf_count_halvings (widest.xx, most, &(float){ 0 });
  pyramid->last[1] = cuf_count_halvings (widest.yy, most, &(float){ 0 });
  /* All pixels of an affine map read one copy. */
  pyramid->first_down = affine ? pyramid->last[1] : 0;
  if (affine)
    job->affine_reading = cuf_reading_at (job, 0, 0);
  return !affine || cuf_footprint (widest, job->method).stretched;
}
