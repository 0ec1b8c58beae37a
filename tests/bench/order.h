/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order of times, for finding their medians. */
#pragma once

static inline int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}
