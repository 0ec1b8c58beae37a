/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's first pass, from rows of input to middles. It filters every sample of a row, whichever
 * channel or grid it belongs to, so that its loops vectorise. */
#pragma once

#include "kernels/resize/job.h"

enum {
  TAPS_AT_ONCE = 4
};

/* The input that one row of output is made from. */
typedef struct {
  CufGrid grid;
  CufBits bits;
  CufTapSpan span;
  const int32_t *weights;
} Column;

CUF_INLINE int16_t
narrow_code (const uint8_t *row, ptrdiff_t index, int bytes, CufBits bits)
{
  return (int16_t) (bytes == 1 ? row[index]
                               : cuf_bits_decode (bits, cuf_load_sample (row + 2 * index, 2)));
}

/* Takes some taps in one sweep. The first sweep starts the sums, and the last one rounds them. */
CUF_INLINE void
add_taps (Column column, int bytes, int first, int taps, bool starts, bool ends,
    int32_t *restrict sums, int16_t *restrict middles)
{
  const int count = cuf_grid_row_bytes (&column.grid) / bytes,
            shift = cuf_resize_middle_shift (false, bytes == 1 ? 8 : column.bits.depth);
  const uint8_t *rows[TAPS_AT_ONCE];
  int16_t weights[TAPS_AT_ONCE];

  for (int tap = 0; tap < taps; tap++) {
    const bool is_spare = first + tap >= column.span.count;

    rows[tap] = cuf_grid_row (&column.grid, column.span.first + (is_spare ? first : first + tap));
    weights[tap] = (int16_t) (is_spare ? 0 : column.weights[first + tap]);
  }
  for (int i = 0; i < count; i++) {
    int32_t sum = starts ? 0 : sums[i];

    for (int tap = 0; tap < taps; tap++)
      sum += weights[tap] * narrow_code (rows[tap], i, bytes, column.bits);
    if (ends)
      middles[i] = (int16_t) cuf_round_shift (sum, shift);
    else
      sums[i] = sum;
  }
}

/* `bytes` are those of a sample. */
CUF_INLINE void
filter_down_narrow (Column column, int bytes, int32_t *sums, int16_t *restrict middles)
{
  const int taps = column.span.count;
  int first = TAPS_AT_ONCE;

  if (taps == 1) {
    const int count = cuf_grid_row_bytes (&column.grid) / bytes;
    const int16_t scale = (int16_t) (1 << (CUF_NARROW_MIDDLE_BITS - column.bits.depth));
    const uint8_t *row = cuf_grid_row (&column.grid, column.span.first);

    for (int i = 0; i < count; i++)
      middles[i] = (int16_t) (narrow_code (row, i, bytes, column.bits) * scale);
  } else if (taps == 2) {
    add_taps (column, bytes, 0, 2, true, true, sums, middles);
  } else if (taps <= TAPS_AT_ONCE) {
    add_taps (column, bytes, 0, TAPS_AT_ONCE, true, true, sums, middles);
  } else {
    add_taps (column, bytes, 0, TAPS_AT_ONCE, true, false, sums, middles);
    for (; first + TAPS_AT_ONCE < taps; first += TAPS_AT_ONCE)
      add_taps (column, bytes, first, TAPS_AT_ONCE, false, false, sums, middles);
    add_taps (column, bytes, first, TAPS_AT_ONCE, false, true, sums, middles);
  }
}

/* Leaves the middles in place of their sums. */
CUF_INLINE void
filter_down_wide (Column column, int bytes, int64_t *restrict sums)
{
  const int count = cuf_grid_row_bytes (&column.grid) / bytes;

  memset (sums, 0, count * sizeof *sums);
  for (int tap = 0; tap < column.span.count; tap++) {
    const uint8_t *row = cuf_grid_row (&column.grid, column.span.first + tap);
    const int64_t weight = column.weights[tap];

    for (ptrdiff_t i = 0; i < count; i++)
      sums[i] += weight * cuf_bits_decode (column.bits, cuf_load_sample (row + i * bytes, bytes));
  }
  for (int i = 0; i < count; i++)
    sums[i] = cuf_round_shift64 (sums[i], cuf_resize_middle_shift (true, column.bits.depth));
}
