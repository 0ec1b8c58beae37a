/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a sample comes from, under maps that cannot be stepped along: common/map.h's definitions,
 * without float64. */
#pragma once

#include "common/map.h"
#include "kernels/floatpair.h"

typedef struct {
  CufFloatPair x, y;
} CufFinePoint;

typedef struct {
  CufFloatPair m[3][3];
} CufFineMatrix;

CUF_INLINE CufFloatPair
cuf_fine_row (const CufFloatPair row[3], CufFinePoint point)
{
  return cuf_float_pair_multiply_add (
      row[0], point.x, cuf_float_pair_multiply_add (row[1], point.y, row[2]));
}

/* False at or beyond the horizon. */
CUF_INLINE bool
cuf_fine_project (const CufFineMatrix *matrix, CufFinePoint point, CufFinePoint *result)
{
  const CufFloatPair *far = matrix->m[2];

  result->x = cuf_fine_row (matrix->m[0], point);
  result->y = cuf_fine_row (matrix->m[1], point);
  if (far[0].high == 0 && far[1].high == 0 && far[2].high == 1 && far[2].low == 0)
    return true;

  const CufFloatPair depth = cuf_fine_row (far, point);
  result->x = cuf_float_pair_divide (result->x, depth);
  result->y = cuf_float_pair_divide (result->y, depth);
  /* On the horizon, what is left of the depth is only the rounding of its terms. */
  return depth.high >
      0x1p-42F * (fabsf (far[0].high * point.x.high) + fabsf (far[1].high * point.y.high));
}

/* The fields of a CufLens that lie between a ray and its place on an ideal sensor. */
typedef struct {
  CufFloatPair k[12];
  float per_fold_start, per_fold_end;
  bool fisheye, is_rational, has_prism;
} CufFineLens;

/* 1 + c[0] x + c[1] x^2 + ... */
CUF_INLINE CufFloatPair
cuf_fine_series (CufFloatPair x, const CufFloatPair *c, int count)
{
  CufFloatPair sum = c[count - 1];

  CUF_UNROLL
  for (int i = count - 2; i >= 0; i--)
    sum = cuf_float_pair_multiply_add (sum, x, c[i]);
  return cuf_float_pair_multiply_add (sum, x, cuf_float_pair (1));
}

/* Halving the angle three times leaves a short series. */
CUF_INLINE CufFloatPair
cuf_fine_atan (CufFloatPair x)
{
  const CufFloatPair one = cuf_float_pair (1);
  CufFloatPair terms[7];

  CUF_UNROLL
  for (int i = 0; i < CUF_N_ELEMENTS (terms); i++)
    terms[i] = cuf_float_pair_divide (
        cuf_float_pair (i % 2 ? 1 : -1), cuf_float_pair ((float) (2 * i + 3)));
  for (int i = 0; i < 3; i++)
    x = cuf_float_pair_divide (
        x, cuf_float_pair_add (one, cuf_float_pair_root (cuf_float_pair_multiply_add (x, x, one))));
  return cuf_float_pair_multiply (cuf_float_pair_scale (x, 8),
      cuf_fine_series (cuf_float_pair_multiply (x, x), terms, CUF_N_ELEMENTS (terms)));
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
CUF_INLINE CufFloatPair
cuf_fine_lens_gain (const CufFineLens *lens, CufFinePoint ray, CufFloatPair r2)
{
  const CufFloatPair *k = lens->k, radial[] = { k[0], k[1], k[4] };

  if (lens->fisheye && r2.high < 1e-30F)
    return cuf_float_pair (1);
  if (lens->fisheye) {
    const CufFloatPair radius = cuf_float_pair_root (r2), angle = cuf_fine_atan (radius);

    return cuf_float_pair_multiply (cuf_float_pair_divide (angle, radius),
        cuf_fine_series (cuf_float_pair_multiply (angle, angle), k, 4));
  }

  CufFloatPair gain = cuf_fine_series (r2, radial, 3);
  if (lens->is_rational)
    gain = cuf_float_pair_divide (gain, cuf_fine_series (r2, k + 5, 3));
  return cuf_float_pair_add (gain,
      cuf_float_pair_scale (
          cuf_float_pair_multiply_add (k[2], ray.y, cuf_float_pair_multiply (k[3], ray.x)), 2));
}

/* The terms that grow with r2 alone. `prism` has that axis's two coefficients. */
CUF_INLINE CufFloatPair
cuf_fine_lens_shift (
    const CufFineLens *lens, CufFloatPair tangential, const CufFloatPair *prism, CufFloatPair r2)
{
  if (lens->fisheye)
    return cuf_float_pair (0);
  if (lens->has_prism)
    tangential =
        cuf_float_pair_add (tangential, cuf_float_pair_multiply_add (prism[1], r2, prism[0]));
  return cuf_float_pair_multiply (tangential, r2);
}

/* False beyond a fold. */
CUF_INLINE bool
cuf_fine_lens_bend (const CufFineLens *lens, CufFinePoint *ray)
{
  const CufFloatPair r2 =
      cuf_float_pair_multiply_add (ray->x, ray->x, cuf_float_pair_multiply (ray->y, ray->y));

  if (cuf_fine_lens_has_folded (lens, ray->x.high, ray->y.high, r2.high))
    return false;

  const CufFloatPair gain = cuf_fine_lens_gain (lens, *ray, r2);
  ray->x = cuf_float_pair_multiply_add (
      ray->x, gain, cuf_fine_lens_shift (lens, lens->k[3], lens->k + 8, r2));
  ray->y = cuf_float_pair_multiply_add (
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

      sum.x = cuf_float_pair_add (sum.x, cuf_float_pair (weight * at[0]));
      sum.y = cuf_float_pair_add (sum.y, cuf_float_pair (weight * at[1]));
    }
  }
  return sum;
}

#ifndef __CUDACC__
/* The same map, in numbers that floats have the range for. */
CufFineMatrix cuf_fine_matrix (CufMatrix matrix);
CufFineLens cuf_fine_lens (const CufLens *lens);
#endif
