/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One direction's filter, and the weights that it gives an output, for the CPU and the GPU alike.
 * They are worked out in float64, once for each plan. */
#pragma once

#include <math.h>

#include "kernels/resize/job.h"

enum {
  CUF_REMAINDER_BITS = CUF_WIDE_WEIGHT_BITS - CUF_NARROW_WEIGHT_BITS,
  CUF_RANK_BITS = 6, /* of a remainder, by which it is compared with others */
  CUF_RANKS = 1 << CUF_RANK_BITS
};

typedef enum {
  CUF_SHAPE_TENT,
  CUF_SHAPE_BOX,
  CUF_SHAPE_CUBIC,
  CUF_SHAPE_LANCZOS
} CufFilterShape;

typedef struct {
  CufFilterShape shape;
  int32_t first, count; /* the outputs that hold content */
  double b, c;          /* of a cubic, in Mitchell and Netravali's family */
  double per_stretch;
  double reach, height; /* beyond which every weight is 0, and a box's most */
  /* The centre of the i-th of those outputs, among the inputs, is (start + i * step) / unit. */
  double start, step, unit;
} CufAxisFilter;

/* By part, source and direction. */
typedef struct {
  CufAxisFilter axes[2][2][2];
} CufResizeFilters;

/* Of an angle from 0 to π. The libraries' sines differ between the CPU and the GPU. */
CUF_INLINE double
cuf_sine (double angle)
{
  const double square = (angle - M_PI / 2) * (angle - M_PI / 2);
  double sum = 1;

  CUF_UNROLL
  for (int n = 18; n > 0; n -= 2)
    sum = 1 - sum * (square * (1.0 / (n * (n - 1))));
  return sum;
}

/* Up to a constant factor, for a distance within the reach. */
CUF_INLINE double
cuf_filter_at (const CufAxisFilter *filter, double distance)
{
  const double x = distance * filter->per_stretch, b = filter->b, c = filter->c;

  if (filter->shape == CUF_SHAPE_TENT)
    return 1 - x;
  if (filter->shape == CUF_SHAPE_BOX)
    return fmin (filter->reach - distance, filter->height);
  if (filter->shape == CUF_SHAPE_CUBIC)
    return x < 1
        ? ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + (6 - 2 * b)
        : (((-b - 6 * c) * x + (6 * b + 30 * c)) * x - (12 * b + 48 * c)) * x + (8 * b + 24 * c);

  /* The sine of three times an angle follows from its own. */
  const double third = cuf_sine (x * (M_PI / 3));
  return x < 1e-6 ? M_PI * M_PI / 3 : third * third * (3 - 4 * third * third) / (x * x);
}

CUF_INLINE bool
cuf_filter_has_output (const CufAxisFilter *filter, int output)
{
  return output >= filter->first && output < filter->first + filter->count;
}

/* Which of the ranks a wide weight has, by the bits that a narrow one lacks. */
CUF_INLINE int
cuf_remainder_rank (int32_t weight)
{
  return weight >> (CUF_REMAINDER_BITS - CUF_RANK_BITS) & (CUF_RANKS - 1);
}

/* Turns wide weights into narrow ones with the same sum, by rounding up those with the largest
 * remainders. The errors then lie within a unit and a rank of each other, which bounds their total
 * at half of what rounding a running sum allows. */
CUF_INLINE void
cuf_narrow_weights (int32_t *weights, int count)
{
  int missing = 1 << CUF_NARROW_WEIGHT_BITS, last_rank = 0, above = 0;

  for (int i = 0; i < count; i++)
    missing -= weights[i] >> CUF_REMAINDER_BITS;

  /* Bisects for the last rank that is needed, and counts the weights above it. */
  for (int bit = CUF_RANKS / 2; bit > 0; bit /= 2) {
    int reaching = 0;

    for (int i = 0; i < count; i++)
      reaching += cuf_remainder_rank (weights[i]) >= last_rank + bit;
    if (reaching >= missing)
      last_rank += bit;
    else
      above = reaching;
  }

  for (int i = 0, ties = missing - above; i < count; i++) {
    const int rank = cuf_remainder_rank (weights[i]);

    weights[i] = (weights[i] >> CUF_REMAINDER_BITS) + (rank + (ties > 0) > last_rank);
    ties -= rank == last_rank;
  }
}

/* Fills in the weights of an output's span, which sum to exactly 1 in the job's arithmetic. */
CUF_INLINE void
cuf_filter_weigh (
    const CufAxisFilter *filter, bool is_wide, int output, CufTapSpan span, int32_t *weights)
{
  const double centre = (filter->start + (output - filter->first) * filter->step) / filter->unit;
  double total = 0, so_far = 0, given = 0;

  /* Until their total is known, the weights hold floats. */
  for (int i = 0; i < span.count; i++) {
    const float exact =
        span.count > 1 ? (float) cuf_filter_at (filter, fabs (span.first + i - centre)) : 1;

    memcpy (&weights[i], &exact, sizeof exact);
    total += exact;
  }

  /* Rounding the running sum keeps the total exact, and so flat areas flat. */
  const double scale = (1 << CUF_WIDE_WEIGHT_BITS) / total;
  for (int i = 0; i < span.count; i++) {
    float exact;

    memcpy (&exact, &weights[i], sizeof exact);
    so_far += exact;

    const double weight = rint (so_far * scale) - given;
    weights[i] = (int32_t) weight;
    given += weight;
  }
  if (!is_wide)
    cuf_narrow_weights (weights, span.count);
}
