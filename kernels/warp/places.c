/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/places.h"

CufFineMatrix
cuf_fine_matrix (CufMatrix matrix)
{
  const double *far = matrix.m[2],
               largest = fmax (fmax (fabs (far[0]), fabs (far[1])), fabs (far[2]));
  /* A power of two changes no rounding. */
  const int exponent = largest > 0 ? ilogb (largest) : 0;
  CufFineMatrix fine;

  for (int i = 0; i < 9; i++)
    fine.m[i / 3][i % 3] = cuf_float_pair_of_double (ldexp (matrix.m[i / 3][i % 3], -exponent));
  return fine;
}

CufFineLens
cuf_fine_lens (const CufLens *lens)
{
  const double *k = lens->k;
  CufFineLens fine = { .per_fold_start = (float) lens->per_fold_start,
    .per_fold_end = (float) lens->per_fold_end,
    .fisheye = lens->fisheye,
    .is_rational = k[5] != 0 || k[6] != 0 || k[7] != 0,
    .has_prism = k[8] != 0 || k[9] != 0 || k[10] != 0 || k[11] != 0 };

  for (int i = 0; i < CUF_N_ELEMENTS (fine.k); i++)
    fine.k[i] = cuf_float_pair_of_double (k[i]);
  return fine;
}
