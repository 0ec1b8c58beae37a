/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of the CPU's resize that a compiler cannot vectorise well by itself, as portable code.
 * cpu-avx2.h has them again. Each works on one channel of one row. */
#pragma once

#include "kernels/resize/job.h"

enum {
  CUF_ROW_GROUP = 8, /* outputs; every row has room for a whole number of them */
};

/* The outputs of one axis that hold content. */
typedef struct {
  int count, taps;
  const CufTapSpan *spans;
  const int32_t *weights;
} CufRowFilter;

/* The levels that one output depends on. */
typedef struct {
  int n_levels;
  const int32_t *levels[CUF_MAX_CHANNELS];
  int32_t gains[CUF_MAX_CHANNELS];
  int64_t offset;
  CufBits bits;
  int32_t dithers[CUF_ROW_GROUP]; /* for each group of outputs */
} CufRowMix;

/* In narrow arithmetic. */
static inline void
filter_across (const CufRowFilter *filter, const int16_t *middles, int32_t *restrict levels)
{
  const int32_t *weights = filter->weights;

  for (int x = 0; x < filter->count; x++, weights += filter->taps) {
    const CufTapSpan span = filter->spans[x];
    int32_t sum = 0;

    for (int tap = 0; tap < span.count; tap++)
      sum += weights[tap] * middles[span.first + tap];
    levels[x] = sum;
  }
}

/* `n_levels` repeats the mix's, as a constant. */
CUF_INLINE void
mix_levels (CufRowMix mix, int n_levels, int count, uint16_t *restrict samples)
{
  for (int x = 0; x < count; x++) {
    int64_t sum = mix.offset + mix.dithers[x % CUF_ROW_GROUP] * ((int64_t) 1 << 32);

    for (int i = 0; i < n_levels; i++)
      sum += (int64_t) mix.gains[i] * mix.levels[i][x];
    samples[x] = (uint16_t) cuf_resize_mixed_sample (mix.bits, sum);
  }
}
