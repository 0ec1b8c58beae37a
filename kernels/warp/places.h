/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a sample comes from, under maps that cannot be stepped along: common/map.h's definitions,
 * without float64. */
#pragma once

#include "common/map.h"
#include "kernels/twofold.h"

typedef struct {
  CufTwofold x, y;
} CufFinePoint;

typedef struct {
  CufTwofold m[3][3];
} CufFineMatrix;

CUF_INLINE CufTwofold
cuf_fine_row (const CufTwofold row[3], CufFinePoint point)
{
  return cuf_twofold_multiply_add (
      row[0], point.x, cuf_twofold_multiply_add (row[1], point.y, row[2]));
}

/* False at or beyond the horizon. */
CUF_INLINE bool
cuf_fine_project (const CufFineMatrix *matrix, CufFinePoint point, CufFinePoint *result)
{
  const CufTwofold *far = matrix->m[2];

  result->x = cuf_fine_row (matrix->m[0], point);
  result->y = cuf_fine_row (matrix->m[1], point);
  if (far[0].high == 0 && far[1].high == 0 && far[2].high == 1 && far[2].low == 0)
    return true;

  const CufTwofold depth = cuf_fine_row (far, point);
  result->x = cuf_twofold_divide (result->x, depth);
  result->y = cuf_twofold_divide (result->y, depth);
  /* On the horizon, what is left of the depth is only the rounding of its terms. */
  return depth.high >
      0x1p-42F * (fabsf (far[0].high * point.x.high) + fabsf (far[1].high * point.y.high));
}

/* The fields of a CufLens that lie between a ray and its place on an ideal sensor. */
typedef struct {
  CufTwofold k[12];
  float per_fold_start, per_fold_end;
  bool fisheye, is_rational, has_prism;
} CufFineLens;

/* 1 + c[0] x + c[1] x^2 + ... */
CUF_INLINE CufTwofold
cuf_fine_series (CufTwofold x, const CufTwofold *c, int count)
{
  CufTwofold sum = c[count - 1];

  CUF_UNROLL
  for (int i = count - 2; i >= 0; i--)
    sum = cuf_twofold_multiply_add (sum, x, c[i]);
  return cuf_twofold_multiply_add (sum, x, cuf_twofold (1));
}

/* Halving the angle three times leaves a short series. */
CUF_INLINE CufTwofold
cuf_fine_atan (CufTwofold x)
{
  const CufTwofold one = cuf_twofold (1);
  CufTwofold terms[7];

  CUF_UNROLL
  for (int i = 0; i < CUF_N_ELEMENTS (terms); i++)
    terms[i] = cuf_twofold_divide (cuf_twofold (i % 2 ? 1 : -1), cuf_twofold ((float) (2 * i + 3)));
  for (int i = 0; i < 3; i++)
    x = cuf_twofold_divide (
        x, cuf_twofold_add (one, cuf_twofold_root (cuf_twofold_multiply_add (x, x, one))));
  return cuf_twofold_multiply (cuf_twofold_scale (x, 8),
      cuf_fine_series (cuf_twofold_multiply (x, x), terms, CUF_N_ELEMENTS (terms)));
}

/* As cuf_lens_mirrors(). A fold's edge needs no more than floats. */
CUF_INLINE bool
cuf_fine_lens_mirrors (const CufFineLens *lens, float x, float y)
{
  float k[12];

  CUF_UNROLL
  for (int i = 0; i < 12; i++)
    k[i] = lens->k[i].high;

  const float r2 = x * x + y * y, divisor = 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])),
              gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / divisor,
              slope = (k[0] + r2 * (2 * k[1] + r2 * 3 * k[4]) -
                          gain * (k[5] + r2 * (2 * k[6] + r2 * 3 * k[7]))) /
      divisor;
  const float grow_x = x * slope + k[8] + 2 * r2 * k[9],
              grow_y = y * slope + k[10] + 2 * r2 * k[11], shear = 2 * (k[2] * x + k[3] * y);

  return (gain + 2 * (x * grow_x + k[2] * y + 3 * k[3] * x)) *
      (gain + 2 * (y * grow_y + k[3] * x + 3 * k[2] * y)) <=
      (shear + 2 * y * grow_x) * (shear + 2 * x * grow_y);
}

/* As cuf_lens_has_folded(). */
CUF_INLINE bool
cuf_fine_lens_has_folded (const CufFineLens *lens, float x, float y, float r2)
{
  if (r2 * lens->per_fold_start * lens->per_fold_start < 1)
    return false;
  if (r2 * lens->per_fold_end * lens->per_fold_end >= 1)
    return true;

  const float beyond = sqrtf (r2) * lens->per_fold_start - 1;
  for (int i = 0; i < CUF_FOLD_STEPS; i++) {
    const float scale = 1 / (1 + beyond * (float) i / (float) CUF_FOLD_STEPS);

    if (cuf_fine_lens_mirrors (lens, x * scale, y * scale))
      return true;
  }
  return false;
}

/* What multiplies a ray: its radial factor, and for a pinhole the tangential terms' share too. */
CUF_INLINE CufTwofold
cuf_fine_lens_gain (const CufFineLens *lens, CufFinePoint ray, CufTwofold r2)
{
  const CufTwofold *k = lens->k, radial[] = { k[0], k[1], k[4] };

  if (lens->fisheye && r2.high < 1e-30F)
    return cuf_twofold (1);
  if (lens->fisheye) {
    const CufTwofold radius = cuf_twofold_root (r2), angle = cuf_fine_atan (radius);

    return cuf_twofold_multiply (cuf_twofold_divide (angle, radius),
        cuf_fine_series (cuf_twofold_multiply (angle, angle), k, 4));
  }

  CufTwofold gain = cuf_fine_series (r2, radial, 3);
  if (lens->is_rational)
    gain = cuf_twofold_divide (gain, cuf_fine_series (r2, k + 5, 3));
  return cuf_twofold_add (gain,
      cuf_twofold_scale (
          cuf_twofold_multiply_add (k[2], ray.y, cuf_twofold_multiply (k[3], ray.x)), 2));
}

/* The terms that grow with r2 alone. `prism` has that axis's two coefficients. */
CUF_INLINE CufTwofold
cuf_fine_lens_shift (
    const CufFineLens *lens, CufTwofold tangential, const CufTwofold *prism, CufTwofold r2)
{
  if (lens->fisheye)
    return cuf_twofold (0);
  if (lens->has_prism)
    tangential = cuf_twofold_add (tangential, cuf_twofold_multiply_add (prism[1], r2, prism[0]));
  return cuf_twofold_multiply (tangential, r2);
}

/* False beyond a fold. */
CUF_INLINE bool
cuf_fine_lens_bend (const CufFineLens *lens, CufFinePoint *ray)
{
  const CufTwofold r2 =
      cuf_twofold_multiply_add (ray->x, ray->x, cuf_twofold_multiply (ray->y, ray->y));

  if (cuf_fine_lens_has_folded (lens, ray->x.high, ray->y.high, r2.high))
    return false;

  const CufTwofold gain = cuf_fine_lens_gain (lens, *ray, r2);
  ray->x = cuf_twofold_multiply_add (
      ray->x, gain, cuf_fine_lens_shift (lens, lens->k[3], lens->k + 8, r2));
  ray->y = cuf_twofold_multiply_add (
      ray->y, gain, cuf_fine_lens_shift (lens, lens->k[2], lens->k + 10, r2));
  return true;
}

/* As cuf_field_apply(), for a point on a pixel or halfway between two. */
CUF_INLINE CufFinePoint
cuf_fine_field_apply (const CufField *field, float x, float y)
{
  x = fminf (fmaxf (x, 0), (float) (field->width - 1));
  y = fminf (fmaxf (y, 0), (float) (field->height - 1));

  const int column = (int) x, row = (int) y, columns = 1 + (x > (float) column),
            rows = 1 + (y > (float) row);
  const float weight = 1 / (float) (columns * rows);
  CufFinePoint sum = { { 0, 0 }, { 0, 0 } };

  for (int dy = 0; dy < rows; dy++) {
    for (int dx = 0; dx < columns; dx++) {
      const float *at = cuf_field_neighbour (field, column, row, dx, dy);

      sum.x = cuf_twofold_add (sum.x, cuf_twofold (weight * at[0]));
      sum.y = cuf_twofold_add (sum.y, cuf_twofold (weight * at[1]));
    }
  }
  return sum;
}

#ifndef __CUDACC__
/* The same map, in numbers that floats have the range for. */
CufFineMatrix cuf_fine_matrix (CufMatrix matrix);
CufFineLens cuf_fine_lens (const CufLens *lens);
#endif
