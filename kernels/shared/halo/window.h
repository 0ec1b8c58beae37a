/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* On the CPU, the rows within reach of one row of a grid. Each is held as codes, as wide as the
 * grid's samples, with its halo on both sides. The row that last left the window is still there. */
#pragma once

#include "kernels/shared/halo/halo.h"

typedef struct {
  const CufHalo *halo;
  int samples; /* of the grid's own, in a row */
  int margin;  /* samples on each side of those */
  uint8_t *rows;
  int first_row; /* that it is centred on */
} CufWindow;

/* Of a row with its margins. */
CUF_INLINE size_t
cuf_window_length (const CufHalo *halo)
{
  return (size_t) (halo->grid.width + 2 * halo->reach_x) * halo->grid.channels;
}

CUF_INLINE size_t
cuf_window_row_bytes (const CufHalo *halo)
{
  return cuf_window_length (halo) * halo->grid.sample_bytes;
}

CUF_INLINE size_t
cuf_window_bytes (const CufHalo *halo)
{
  return (2 * halo->reach_y + 2) * cuf_window_row_bytes (halo);
}

CUF_INLINE CufWindow
cuf_window (const CufHalo *halo, void *memory, int first_row)
{
  return (CufWindow){ halo, halo->grid.width * halo->grid.channels,
    halo->reach_x * halo->grid.channels, memory, first_row };
}

/* The start of a row's left margin. */
CUF_INLINE uint8_t *
cuf_window_row (const CufWindow *window, int y)
{
  const int reach = window->halo->reach_y;

  return window->rows + (y + reach) % (2 * reach + 2) * cuf_window_row_bytes (window->halo);
}

/* With `bytes` a constant, loops over these two become vector code of that width. */
CUF_INLINE int
cuf_code_at (const uint8_t *row, ptrdiff_t index, int bytes)
{
  return cuf_load_sample (row + index * bytes, bytes);
}

CUF_INLINE void
cuf_set_code (uint8_t *row, ptrdiff_t index, int bytes, int code)
{
  cuf_store_sample (row + index * bytes, bytes, code);
}

static inline void
cuf_window_load (const CufWindow *window, int y)
{
  const CufHalo halo = *window->halo;
  const int samples = window->samples, bytes = halo.grid.sample_bytes,
            row = cuf_border_index (halo.border, y, halo.grid.height);
  const uint8_t *stored = cuf_grid_row (&halo.grid, cuf_max (row, 0));
  uint8_t *restrict codes = cuf_window_row (window, y) + (ptrdiff_t) window->margin * bytes;

  if (row < 0) {
    for (int i = 0; i < samples; i++)
      cuf_set_code (codes, i, bytes, halo.fill);
  } else if (bytes == 1) {
    memcpy (codes, stored, samples);
  } else {
    for (int i = 0; i < samples; i++)
      cuf_set_code (codes, i, 2, cuf_bits_decode (halo.bits, cuf_code_at (stored, i, 2)));
  }
  for (int i = 0; i < window->margin; i++) {
    cuf_set_code (codes, -1 - i, bytes, cuf_halo_code (&halo, -1 - i, y));
    cuf_set_code (codes, samples + i, bytes, cuf_halo_code (&halo, samples + i, y));
  }
}

/* The processor would start to fetch a row only when it is loaded, with nothing to do meanwhile. */
CUF_INLINE void
cuf_window_prefetch (const CufWindow *window, int y)
{
  const CufGrid *grid = &window->halo->grid;
  const int line = 64, bytes = y < grid->height ? window->samples * grid->sample_bytes : 0;

  for (int i = 0; i < bytes; i += line)
    __builtin_prefetch (cuf_grid_row (grid, y) + i, 0, 2);
}

/* Centres the window on row `y`, which is the first or one more than the last. */
CUF_INLINE void
cuf_window_move (const CufWindow *window, int y)
{
  const int reach = window->halo->reach_y;

  for (int row = y == window->first_row ? y - reach : y + reach; row <= y + reach; row++)
    cuf_window_load (window, row);
  cuf_window_prefetch (window, y + reach + 1);
}

/* Turns a row of codes, in a grid like the window's, into samples. */
CUF_INLINE void
cuf_window_encode (const CufWindow *window, uint8_t *row)
{
  const int shift = window->halo->bits.shift, samples = shift > 0 ? window->samples : 0;

  for (int i = 0; i < samples; i++)
    cuf_set_code (row, i, 2, cuf_code_at (row, i, 2) << shift);
}
