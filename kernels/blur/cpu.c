/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The median on the CPU, by sorting networks, which need no branches and so become vector code.
 *
 * A window's columns are sorted, and then its rows. Now each value has a rectangle of lesser ones
 * on one side and of greater ones on the other. Those with more than half of the window in either
 * cannot be the median, and as many of them lie above it as below. So it is the median of the rest,
 * the candidates. All of that is unrolled, and the compiler drops each comparison that is not
 * needed. */
#include "kernels/blur/kernels.h"
#include "kernels/shared/halo/window.h"
#include "kernels/vector.h"

enum {
  MAX_SIDE = 7
};

typedef struct {
  int width, height;
  int n_candidates; /* as a constant, or the loops over them would not be unrolled */
} Shape;

static size_t
scratch_bytes (const void *data)
{
  const CufMedianJob *job = data;
  size_t most = 0;

  for (const CufMedianPart *part = job->parts; part < job->parts + job->n_parts; part++)
    most = cuf_window_bytes (&part->src) > most ? cuf_window_bytes (&part->src) : most;
  return most;
}

/* Through variables of the samples' own width, or GCC would take lanes of 32 bits. */
CUF_INLINE void
put_in_order (int *low, int *high, int bytes)
{
  if (bytes == 1) {
    const uint8_t a = (uint8_t) *low, b = (uint8_t) *high;

    *low = a < b ? a : b;
    *high = a < b ? b : a;
  } else {
    const uint16_t a = (uint16_t) *low, b = (uint16_t) *high;

    *low = a < b ? a : b;
    *high = a < b ? b : a;
  }
}

/* By odd-even transposition, of an odd count. */
CUF_INLINE void
sort (int *values, int count, ptrdiff_t step, int bytes)
{
  CUF_UNROLL_LONG
  for (int round = 0; round < count; round++) {
    CUF_UNROLL
    for (int pair = 0; pair < count / 2; pair++) {
      int *low = values + (2 * pair + round % 2) * step;

      put_in_order (low, low + step, bytes);
    }
  }
}

CUF_INLINE int
median_at (const uint8_t *const *rows, ptrdiff_t first, ptrdiff_t step, Shape shape, int bytes)
{
  const int half = (shape.width * shape.height + 1) / 2;
  int values[MAX_SIDE * MAX_SIDE], candidates[MAX_SIDE * MAX_SIDE], count = 0;

  CUF_UNROLL
  for (int x = 0; x < shape.width; x++) {
    CUF_UNROLL
    for (int y = 0; y < shape.height; y++)
      values[y * MAX_SIDE + x] = cuf_code_at (rows[y], first + x * step, bytes);
    sort (values + x, shape.height, MAX_SIDE, bytes);
  }
  CUF_UNROLL
  for (int y = 0; y < shape.height; y++) {
    int *row = &values[(ptrdiff_t) y * MAX_SIDE];

    sort (row, shape.width, 1, bytes);
    CUF_UNROLL
    for (int x = 0; x < shape.width; x++) {
      if ((x + 1) * (y + 1) <= half && (shape.width - x) * (shape.height - y) <= half)
        candidates[count++] = row[x];
    }
  }
  sort (candidates, shape.n_candidates, 1, bytes);
  return candidates[shape.n_candidates / 2];
}

CUF_INLINE void
filter_row_as (const CufWindow *window, int y, Shape shape, int bytes, uint8_t *restrict out)
{
  const ptrdiff_t channels = window->halo->grid.channels, samples = window->samples;
  const uint8_t *rows[MAX_SIDE];

  for (int i = 0; i < shape.height; i++)
    rows[i] = cuf_window_row (window, y - shape.height / 2 + i);
  for (ptrdiff_t i = 0; i < samples; i++)
    cuf_set_code (out, i, bytes, median_at (rows, i, channels, shape, bytes));
}

/* A window is square, or in 4:2:2 chroma has half the reach across. */
CUF_INLINE void
filter_row (const CufWindow *window, int y, int bytes, uint8_t *out)
{
  /* clang-format off */
  switch (10 * window->halo->reach_x + window->halo->reach_y) {
    case 0: filter_row_as (window, y, (Shape){ 1, 1, 1 }, bytes, out); break;
    case 1: filter_row_as (window, y, (Shape){ 1, 3, 1 }, bytes, out); break;
    case 11: filter_row_as (window, y, (Shape){ 3, 3, 3 }, bytes, out); break;
    case 12: filter_row_as (window, y, (Shape){ 3, 5, 7 }, bytes, out); break;
    case 13: filter_row_as (window, y, (Shape){ 3, 7, 9 }, bytes, out); break;
    case 22: filter_row_as (window, y, (Shape){ 5, 5, 13 }, bytes, out); break;
    default: filter_row_as (window, y, (Shape){ 7, 7, 29 }, bytes, out);
  }
  /* clang-format on */
}

static void
filter (const void *data, void *scratch, CufSlice slice)
{
  const CufMedianJob *job = data;

  for (const CufMedianPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const CufWindow window =
        cuf_window (&part->src, scratch, cuf_slice_first (slice, part->dst.height));

    CUF_FOR_EACH_IN_SLICE (y, slice, part->dst.height) {
      uint8_t *out = cuf_grid_row (&part->dst, y);

      cuf_window_move (&window, y);
      if (part->dst.sample_bytes == 1)
        filter_row (&window, y, 1, out);
      else
        filter_row (&window, y, 2, out);
      cuf_window_encode (&window, out);
    }
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_median_cpu, filter, scratch_bytes, .is_sliced = true);
