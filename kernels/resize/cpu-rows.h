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
  float gains[CUF_MAX_CHANNELS];
  CufBits bits;
  float offsets[CUF_ROW_GROUP]; /* with the dither, for each group of outputs */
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

/* `n_levels` repeats the mix's, as a constant. It fills up the last group. */
CUF_INLINE void
mix_levels (CufRowMix mix, int n_levels, int count, uint16_t *restrict samples)
{
  for (int first = 0; first < count; first += CUF_ROW_GROUP) {
    /* Unrolled, this loop would not become vector code. */
    CUF_NO_UNROLL
    for (int x = 0; x < CUF_ROW_GROUP; x++) {
      float sum = mix.offsets[x];

      for (int i = 0; i < n_levels; i++)
        sum = fmaf (mix.gains[i], (float) mix.levels[i][first + x], sum);
      samples[first + x] = (uint16_t) cuf_resize_mixed_sample (mix.bits, sum);
    }
  }
}
