/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input of a filter that reads each sample's neighbours: a grid, and what lies around it.
 *
 * Such a filter sees a row as plain samples, with a sample's neighbours `channels` apart, and so
 * needs no code for single formats. On the GPU it stages a tile with its halo (stage.cuh). On the
 * CPU it keeps a window of rows (window.h). */
#pragma once

#include "common/border.h"
#include "common/grid.h"
#include "kernels/tiling.h"

enum {
  CUF_HALO_THREADS = 128,
  CUF_HALO_WARPS = CUF_HALO_THREADS / 32,
  CUF_HALO_SHARED_BYTES = 48 << 10, /* what a block can have on any GPU, without asking */
};

typedef struct {
  CufGrid grid; /* dense */
  CufBits bits;
  int32_t reach_x, reach_y; /* in pixels, each way */
  CufBorderMode border;
  int32_t fill; /* the code outside, for CUF_BORDER_CONSTANT */
  /* Unless 0, the grid's pixels are pairs of YUY2 or its like, and these bits of each are chroma.
   * The fill is then the chroma's, and the luma's is 0. */
  uint32_t chroma_bits;

  /* A staged row has `bytes`, with `margin` of them on each side of the tile's own. */
  int32_t margin, bytes;
  int32_t pitch; /* a user may leave more room between the rows */
  CufDivisor by_chunks;
  int32_t rows_at_once;
} CufHalo;

CUF_INLINE int
cuf_halo_margin (const CufHalo *halo)
{
  return cuf_round_up (halo->reach_x * halo->grid.step, 16);
}

/* Fills in the last fields, for tiles whose own part of a row is a multiple of 16 bytes. */
CUF_INLINE void
cuf_halo_set_tile (CufHalo *halo, int bytes)
{
  halo->margin = cuf_halo_margin (halo);
  halo->pitch = halo->bytes = bytes + 2 * halo->margin;
  halo->by_chunks = cuf_divisor (halo->bytes / 16);
  halo->rows_at_once = CUF_HALO_THREADS / (halo->bytes / 16);
}

CUF_INLINE bool
cuf_halo_is_chroma (const CufHalo *halo, int channel)
{
  return halo->chroma_bits >> 8 * channel & 1;
}

/* The code of the `index`th sample of any row. It lies within reach of the grid's columns. */
CUF_INLINE int
cuf_halo_code (const CufHalo *halo, int index, int y)
{
  const CufGrid *grid = &halo->grid;
  const unsigned from_halo = index + halo->reach_x * grid->channels;
  const int pixel = (int) (from_halo / grid->channels) - halo->reach_x,
            channel = (int) (from_halo % grid->channels);
  const int column = cuf_border_index (halo->border, pixel, grid->width),
            row = cuf_border_index (halo->border, y, grid->height);

  if (halo->chroma_bits && !cuf_halo_is_chroma (halo, channel)) {
    const int x = cuf_border_index (halo->border, 2 * pixel + channel / 2, 2 * grid->width);

    return x < 0 || row < 0 ? 0 : cuf_grid_row (grid, row)[2 * x + channel % 2];
  }
  if (column < 0 || row < 0)
    return halo->fill;
  return cuf_bits_decode (
      halo->bits, cuf_load_sample (cuf_grid_at (grid, column, row, channel), grid->sample_bytes));
}
