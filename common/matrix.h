/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* 3x3 matrices, mostly as maps of the plane: a point is the column (x, y, 1). */
#pragma once

#include "common/portable.h"

typedef struct {
  double m[3][3];
} CufMatrix;

typedef struct {
  double x, y;
} CufPoint;

CufMatrix cuf_matrix_identity (void);
CufMatrix cuf_matrix_translation (double x, double y);
CufMatrix cuf_matrix_scaling (double x, double y);

/* Anticlockwise on a screen, where y runs down. Exact at multiples of 90 degrees. */
CufMatrix cuf_matrix_rotation (double degrees);

/* The map that applies `first`, then `second`. */
CufMatrix cuf_matrix_then (CufMatrix first, CufMatrix second);

CufMatrix cuf_matrix_negate (CufMatrix matrix);
double cuf_matrix_determinant (CufMatrix matrix);

/* False, with `inverse` untouched, if the matrix is singular within rounding. */
bool cuf_matrix_invert (CufMatrix matrix, CufMatrix *inverse);

bool cuf_matrix_is_affine (CufMatrix matrix);
bool cuf_matrix_is_identity (CufMatrix matrix);

/* A point's third coordinate after the map: positive on the near side of the horizon. */
double cuf_matrix_depth (CufMatrix matrix, CufPoint point);

/* False at or beyond the horizon. */
bool cuf_matrix_apply (CufMatrix matrix, CufPoint point, CufPoint *result);

/* The map that takes `count` points, 3 (affine) or 4, to as many others. The first of them is on
 * the near side of its horizon. False if three of either set lie on a line. */
bool cuf_matrix_from_points (
    const CufPoint *from, const CufPoint *to, int count, CufMatrix *matrix);
