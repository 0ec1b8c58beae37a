/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/matrix.h"

#include <math.h>

CufMatrix
cuf_matrix_identity (void)
{
  return cuf_matrix_scaling (1, 1);
}

CufMatrix
cuf_matrix_translation (double x, double y)
{
  return (CufMatrix){ { { 1, 0, x }, { 0, 1, y }, { 0, 0, 1 } } };
}

CufMatrix
cuf_matrix_scaling (double x, double y)
{
  return (CufMatrix){ { { x, 0, 0 }, { 0, y, 0 }, { 0, 0, 1 } } };
}

CufMatrix
cuf_matrix_rotation (double degrees)
{
  double turned = fmod (degrees, 360);
  double c = cos (turned * M_PI / 180), s = sin (turned * M_PI / 180);

  if (fmod (turned, 90) == 0) {
    c = round (c);
    s = round (s);
  }
  return (CufMatrix){ { { c, s, 0 }, { -s, c, 0 }, { 0, 0, 1 } } };
}

CufMatrix
cuf_matrix_then (CufMatrix first, CufMatrix second)
{
  CufMatrix product = { 0 };

  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) {
      for (int k = 0; k < 3; k++)
        product.m[i][j] += second.m[i][k] * first.m[k][j];
    }
  }
  return product;
}

CufMatrix
cuf_matrix_negate (CufMatrix matrix)
{
  return cuf_matrix_then (matrix, (CufMatrix){ { { -1, 0, 0 }, { 0, -1, 0 }, { 0, 0, -1 } } });
}

/* One of the two products in the cofactor of row i and column j. */
static double
diagonal (const CufMatrix *matrix, int i, int j, int direction)
{
  return matrix->m[(i + 1) % 3][(j + direction) % 3] *
      matrix->m[(i + 2) % 3][(j + 2 * direction) % 3];
}

static double
cofactor (const CufMatrix *matrix, int i, int j)
{
  return diagonal (matrix, i, j, 1) - diagonal (matrix, i, j, 2);
}

double
cuf_matrix_determinant (CufMatrix matrix)
{
  double determinant = 0;

  for (int j = 0; j < 3; j++)
    determinant += matrix.m[2][j] * cofactor (&matrix, 2, j);
  return determinant;
}

bool
cuf_matrix_invert (CufMatrix matrix, CufMatrix *inverse)
{
  double determinant = cuf_matrix_determinant (matrix), terms = 0;
  CufMatrix result;

  /* Measured against its own terms, so that the test does not depend on units. */
  for (int j = 0; j < 3; j++)
    terms += fabs (matrix.m[2][j]) *
        (fabs (diagonal (&matrix, 2, j, 1)) + fabs (diagonal (&matrix, 2, j, 2)));
  if (!(fabs (determinant) > 1e-13 * terms))
    return false;

  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) {
      result.m[j][i] = cofactor (&matrix, i, j) / determinant;
      if (!isfinite (result.m[j][i]))
        return false;
    }
  }
  *inverse = result;
  return true;
}

bool
cuf_matrix_is_affine (CufMatrix matrix)
{
  return matrix.m[2][0] == 0 && matrix.m[2][1] == 0 && matrix.m[2][2] > 0;
}

bool
cuf_matrix_is_identity (CufMatrix matrix)
{
  double unit = matrix.m[2][2];

  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) {
      /* Moves no pixel of the largest frame by a measurable amount. */
      double tolerance = i == 2 ? 1e-15 : 1e-10;
      if (!(fabs (matrix.m[i][j] - (i == j ? unit : 0)) < tolerance * unit))
        return false;
    }
  }
  return true;
}

static double
row_times (const double row[3], CufPoint point)
{
  return row[0] * point.x + row[1] * point.y + row[2];
}

double
cuf_matrix_depth (CufMatrix matrix, CufPoint point)
{
  return row_times (matrix.m[2], point);
}

bool
cuf_matrix_apply (CufMatrix matrix, CufPoint point, CufPoint *result)
{
  double depth = cuf_matrix_depth (matrix, point);

  if (!(depth > 0))
    return false;
  *result =
      (CufPoint){ row_times (matrix.m[0], point) / depth, row_times (matrix.m[1], point) / depth };
  return isfinite (result->x) && isfinite (result->y);
}

/* The map from a fixed figure to the points: from (1, 0), (0, 1) and (0, 0) for three of them,
 * from the three unit vectors and their sum for four. */
static bool
figure_to_points (const CufPoint *p, int count, CufMatrix *matrix)
{
  CufMatrix columns = { { { p[0].x, p[1].x, p[2].x }, { p[0].y, p[1].y, p[2].y }, { 1, 1, 1 } } };
  CufMatrix inverse, weights = { 0 };

  if (!cuf_matrix_invert (columns, &inverse))
    return false;
  if (count == 3) {
    *matrix = cuf_matrix_then ((CufMatrix){ { { 1, 0, 0 }, { 0, 1, 0 }, { -1, -1, 1 } } }, columns);
    return true;
  }

  for (int i = 0; i < 3; i++) {
    weights.m[i][i] = row_times (inverse.m[i], p[3]);
    if (!(fabs (weights.m[i][i]) > 1e-10))
      return false;
  }
  *matrix = cuf_matrix_then (weights, columns);
  return true;
}

bool
cuf_matrix_from_points (const CufPoint *from, const CufPoint *to, int count, CufMatrix *matrix)
{
  CufMatrix source, target;

  if (!figure_to_points (from, count, &source) || !figure_to_points (to, count, &target) ||
      !cuf_matrix_invert (source, &source))
    return false;

  *matrix = cuf_matrix_then (source, target);
  if (cuf_matrix_depth (*matrix, from[0]) < 0)
    *matrix = cuf_matrix_negate (*matrix);
  return true;
}
