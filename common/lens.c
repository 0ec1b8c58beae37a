/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the ring of rays in which a lens model folds back. */
#include "common/map.h"

enum {
  SCAN_STEPS = 1024,
  BISECTIONS = 40
};

typedef bool (*RadiusTest) (const CufLens *lens, double radius);

static bool
fisheye_folds (const CufLens *lens, double radius)
{
  const double *k = lens->k, angle = atan (radius), a2 = angle * angle;

  return 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3]))) <= 0;
}

/* The most that the tangential and prism terms add to the model's slope, in any direction. */
static double
most_skew (const double *k, double radius)
{
  return radius *
      (6 * (fabs (k[2]) + fabs (k[3])) + 2 * (fabs (k[8]) + fabs (k[10])) +
          4 * radius * radius * (fabs (k[9]) + fabs (k[11])));
}

static bool
may_fold (const CufLens *lens, double radius)
{
  const CufRadial radial = cuf_lens_radial (lens, radius * radius);
  const double outwards = radial.gain + 2 * radius * radius * radial.slope;

  return radial.divisor <= 0 || fmin (outwards, radial.gain) <= most_skew (lens->k, radius);
}

static bool
must_fold (const CufLens *lens, double radius)
{
  const CufRadial radial = cuf_lens_radial (lens, radius * radius);
  const double outwards = radial.gain + 2 * radius * radius * radial.slope;

  return radial.divisor <= 0 || fmin (outwards, radial.gain) <= -most_skew (lens->k, radius);
}

/* The inverse of the first radius that passes the test, or 0. The scan reaches nearly to a right
 * angle with the axis. */
static double
first_radius (const CufLens *lens, RadiusTest test)
{
  double inside = 0;

  for (int step = 1; step < SCAN_STEPS; step++) {
    double outside = (double) step / (SCAN_STEPS - step);

    if (test (lens, outside)) {
      for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (inside + outside) / 2;
        *(test (lens, middle) ? &outside : &inside) = middle;
      }
      return 1 / outside;
    }
    inside = outside;
  }
  return 0;
}

void
cuf_lens_find_fold (CufLens *lens)
{
  lens->per_fold_start = first_radius (lens, lens->fisheye ? fisheye_folds : may_fold);
  lens->per_fold_end = lens->fisheye ? lens->per_fold_start : first_radius (lens, must_fold);
}
