/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bwdif's arithmetic for one sample. job.h includes it once for each type CUF_CODE, which holds a
 * sum of four codes. CUF_WITH_CODE gives the functions that type's names. */

/* NOLINTBEGIN(bugprone-narrowing-conversions): every value fits */
#define LARGER CUF_WITH_CODE (larger)
#define SMALLER CUF_WITH_CODE (smaller)
#define DISTANCE CUF_WITH_CODE (distance)

CUF_INLINE CUF_CODE
LARGER (CUF_CODE a, CUF_CODE b)
{
  return a > b ? a : b;
}

CUF_INLINE CUF_CODE
SMALLER (CUF_CODE a, CUF_CODE b)
{
  return a < b ? a : b;
}

CUF_INLINE CUF_CODE
DISTANCE (CUF_CODE a, CUF_CODE b)
{
  const CUF_CODE difference = a - b;

  return difference < 0 ? -difference : difference;
}

CUF_INLINE int
CUF_WITH_CODE (bwdif) (const CufFieldTaps *taps, CufRowReach reach)
{
  const CUF_CODE above = taps->current[1], below = taps->current[2], inner_sum = above + below,
                 outer_sum = taps->current[0] + taps->current[3];
  CUF_CODE sums[5];

  CUF_UNROLL
  for (int i = 0; i < 5; i++)
    sums[i] = taps->before[i] + taps->after[i];

  const CUF_CODE mean = sums[2] >> 1, change = DISTANCE (taps->before[2], taps->after[2]);
  const CUF_CODE earlier = DISTANCE (taps->earlier[0], above) + DISTANCE (taps->earlier[1], below),
                 later = DISTANCE (taps->later[0], above) + DISTANCE (taps->later[1], below),
                 motion = LARGER (change, LARGER (earlier, later)) >> 1;

  /* A comb, where the mean stands out from the rows on both sides, leaves more room. */
  const CUF_CODE up = (sums[1] >> 1) - above, down = (sums[3] >> 1) - below;
  const CUF_CODE comb = LARGER (SMALLER (mean - LARGER (above, below), LARGER (up, down)),
      -LARGER (mean - SMALLER (above, below), SMALLER (up, down)));
  const CUF_CODE most = LARGER (motion, comb),
                 room = motion > 0 && reach.has_two_around ? most : motion;

  const CUF_CODE near = sums[1] + sums[3], far = sums[0] + sums[4];
  const int detail = 5570 * sums[2] - 3801 * near + 1016 * far;
  const CUF_CODE with_detail = ((detail >> 2) + 4309 * inner_sum - 213 * outer_sum) >> 13,
                 cubic = cuf_cubic_between (inner_sum, outer_sum);
  const CUF_CODE value = !reach.has_four_around ? inner_sum >> 1
      : DISTANCE (above, below) > change        ? with_detail
                                                : cubic;

  return SMALLER (LARGER (value, mean - room), mean + room);
}

#undef LARGER
#undef SMALLER
#undef DISTANCE
#undef CUF_CODE
#undef CUF_WITH_CODE
/* NOLINTEND(bugprone-narrowing-conversions) */
