/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an output pixel comes from: all that tells one geometric operation from another. */
#pragma once

#include <math.h>

#include "common/matrix.h"

enum {
  CUF_FOLD_STEPS = 32 /* in which the way to a ray is searched for a fold */
};

typedef enum {
  CUF_MAP_MATRIX,
  CUF_MAP_LENS,
  CUF_MAP_FIELD
} CufMapKind;

/* OpenCV's camera models. */
typedef struct {
  CufMatrix to_ray; /* from an output pixel to a direction in front of the camera */
  CufMatrix tilt;   /* of the sensor */
  double focal_x, focal_y, centre_x, centre_y;
  /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4, or a fisheye's k1 to k4 */
  double k[12];
  bool fisheye;
  /* The inverses of two radii of a ray: the model folds back nowhere before the first, and
   * everywhere by the second. 0 is never. */
  double per_fold_start, per_fold_end;
} CufLens;

/* An x and a y for each output pixel, row by row. NaN is nowhere. */
typedef struct {
  const float *positions;
  int width, height;
  uint64_t serial; /* differs whenever the positions do */
} CufField;

/* From output to input, in pixels. */
typedef struct {
  CufMapKind kind;
  CufMatrix matrix;
  CufLens lens;
  CufField field;
} CufMap;

CUF_INLINE bool
cuf_project (const CufMatrix *matrix, double x, double y, CufPoint *result)
{
  const double depth = matrix->m[2][0] * x + matrix->m[2][1] * y + matrix->m[2][2];

  result->x = (matrix->m[0][0] * x + matrix->m[0][1] * y + matrix->m[0][2]) / depth;
  result->y = (matrix->m[1][0] * x + matrix->m[1][1] * y + matrix->m[1][2]) / depth;
  return depth > 0;
}

#ifndef __CUDACC__
/* Sets the radii of the fold from the coefficients. */
void cuf_lens_find_fold (CufLens *lens);
#endif

/* A pinhole's radial factor, its derivative by the squared radius, and its denominator. */
typedef struct {
  double gain, slope, divisor;
} CufRadial;

CUF_INLINE CufRadial
cuf_lens_radial (const CufLens *lens, double r2)
{
  const double *k = lens->k;
  CufRadial radial;

  radial.divisor = 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));
  radial.gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / radial.divisor;
  radial.slope = (k[0] + r2 * (2 * k[1] + r2 * 3 * k[4]) -
                     radial.gain * (k[5] + r2 * (2 * k[6] + r2 * 3 * k[7]))) /
      radial.divisor;
  return radial;
}

/* Whether a pinhole mirrors the picture around a ray: the sign of its Jacobian's determinant. */
CUF_INLINE bool
cuf_lens_mirrors (const CufLens *lens, double x, double y)
{
  const double *k = lens->k, r2 = x * x + y * y;
  const CufRadial radial = cuf_lens_radial (lens, r2);
  /* Derivatives by r2. */
  const double grow_x = x * radial.slope + k[8] + 2 * r2 * k[9],
               grow_y = y * radial.slope + k[10] + 2 * r2 * k[11];
  const double shear = 2 * (k[2] * x + k[3] * y);

  return (radial.gain + 2 * (x * grow_x + k[2] * y + 3 * k[3] * x)) *
      (radial.gain + 2 * (y * grow_y + k[3] * x + 3 * k[2] * y)) <=
      (shear + 2 * y * grow_x) * (shear + 2 * x * grow_y);
}

/* Whether the model has folded back on the way from the axis to a ray. Between the two radii that
 * depends on the direction, so the way is walked, in even steps of the inverse radius. */
CUF_INLINE bool
cuf_lens_has_folded (const CufLens *lens, CufPoint ray, double r2)
{
  if (r2 * lens->per_fold_start * lens->per_fold_start < 1)
    return false;
  if (r2 * lens->per_fold_end * lens->per_fold_end >= 1)
    return true;

  const double beyond = sqrt (r2) * lens->per_fold_start - 1;
  for (int i = 0; i < CUF_FOLD_STEPS; i++) {
    const double scale = 1 / (1 + beyond * i / CUF_FOLD_STEPS);
    if (cuf_lens_mirrors (lens, ray.x * scale, ray.y * scale))
      return true;
  }
  return false;
}

CUF_INLINE bool
cuf_lens_apply (const CufLens *lens, double x, double y, CufPoint *result)
{
  const double *k = lens->k;
  CufPoint ray, bent;

  if (!cuf_project (&lens->to_ray, x, y, &ray))
    return false;

  const double r2 = ray.x * ray.x + ray.y * ray.y;
  if (cuf_lens_has_folded (lens, ray, r2))
    return false;
  if (lens->fisheye) {
    const double radius = sqrt (r2), angle = atan (radius), a2 = angle * angle;
    const double scale =
        radius > 0 ? angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / radius : 1;
    bent.x = ray.x * scale;
    bent.y = ray.y * scale;
  } else {
    const double radial = cuf_lens_radial (lens, r2).gain;
    const double cross = 2 * ray.x * ray.y;
    const double flat_x =
        ray.x * radial + k[2] * cross + k[3] * (r2 + 2 * ray.x * ray.x) + r2 * (k[8] + r2 * k[9]);
    const double flat_y =
        ray.y * radial + k[3] * cross + k[2] * (r2 + 2 * ray.y * ray.y) + r2 * (k[10] + r2 * k[11]);
    if (!cuf_project (&lens->tilt, flat_x, flat_y, &bent))
      return false;
  }
  result->x = lens->focal_x * bent.x + lens->centre_x;
  result->y = lens->focal_y * bent.y + lens->centre_y;
  return true;
}

/* A map jumps where it wraps round or joins two pictures, and a mean across that lies in neither.
 * This gives a neighbour's position, or the pixel's own if a jump lies between the two. */
CUF_INLINE const float *
cuf_field_neighbour (const CufField *field, int column, int row, int dx, int dy)
{
  const float longest_step = 16;
  const float *own = field->positions + 2 * ((ptrdiff_t) row * field->width + column),
              *other = own + 2 * ((ptrdiff_t) dy * field->width + dx);

  return fabsf (other[0] - own[0]) > longest_step || fabsf (other[1] - own[1]) > longest_step
      ? own
      : other;
}

/* Between pixels, as chroma is, the positions are interpolated. */
CUF_INLINE void
cuf_field_apply (const CufField *field, double x, double y, CufPoint *result)
{
  x = fmin (fmax (x, 0.0), field->width - 1.0);
  y = fmin (fmax (y, 0.0), field->height - 1.0);
  const int column = (int) x, row = (int) y;

  result->x = result->y = 0;
  for (int dy = 0; dy <= (y > row); dy++) {
    for (int dx = 0; dx <= (x > column); dx++) {
      const float *at = cuf_field_neighbour (field, column, row, dx, dy);
      const double weight = (dx ? x - column : 1 - (x - column)) * (dy ? y - row : 1 - (y - row));
      result->x += weight * at[0];
      result->y += weight * at[1];
    }
  }
}

/* False for NaN too. */
CUF_INLINE bool
cuf_point_is_finite (CufPoint point)
{
  return fabs (point.x) < 1e300 && fabs (point.y) < 1e300;
}

/* False where the output shows nothing of the input's plane, as beyond a horizon or a fold. */
CUF_INLINE bool
cuf_map_to_input (const CufMap *map, CufPoint point, CufPoint *result)
{
  if (map->kind == CUF_MAP_FIELD)
    cuf_field_apply (&map->field, point.x, point.y, result);
  else if (map->kind == CUF_MAP_LENS ? !cuf_lens_apply (&map->lens, point.x, point.y, result)
                                     : !cuf_project (&map->matrix, point.x, point.y, result))
    return false;
  return cuf_point_is_finite (*result);
}
