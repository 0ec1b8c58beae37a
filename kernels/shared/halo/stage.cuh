/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings a tile of a grid and its halo into shared memory, as codes, by a whole block.
 *
 * Chunks that lie within a row's width are copied whole, from the row that the border rule names.
 * What the filter needs left and right of those goes sample by sample. The rest is undefined. */
#pragma once

#include "kernels/device/rows.cuh"
#include "kernels/shared/halo/halo.h"

/* Both samples of a word. */
CUF_INLINE uint32_t
decode_pair (CufBits bits, uint32_t samples)
{
  return samples >> bits.shift & cuf_bits_max (bits) * IN_BOTH_HALVES;
}

CUF_INLINE Chunk
fetch_chunk (const CufHalo &halo, int offset, int y)
{
  const CufGrid &grid = halo.grid;
  const int row = cuf_border_index (halo.border, y, grid.height);
  const uint32_t fill =
      (halo.fill << halo.bits.shift) * (grid.sample_bytes == 1 ? 0x01010101 : IN_BOTH_HALVES) &
      (halo.chroma_bits ? halo.chroma_bits : ~0U);

  return row < 0 ? Chunk{ { fill, fill, fill, fill } }
                 : load_words<4> (cuf_grid_row (&grid, row), offset + CHUNK, offset);
}

/* A thread keeps to one column of chunks. It decodes them only once all are under way. */
CUF_INLINE void
stage_chunks (const CufHalo &halo, int2 corner, int rows, int whole_bytes, uint8_t *tile)
{
  const CufGrid &grid = halo.grid;
  const int first = cuf_divide (threadIdx.x, halo.by_chunks), down = halo.rows_at_once;
  const int column = threadIdx.x * CHUNK - first * halo.bytes, offset = corner.x + column;
  const bool is_aligned = cuf_grid_is_aligned (&grid, CHUNK);
  uint8_t *to = tile + first * halo.pitch + column;

  if (first >= down || unsigned (offset) >= unsigned (whole_bytes))
    return;
#pragma unroll 1
  for (int y = corner.y + first; y < corner.y + rows; y += down, to += down * halo.pitch) {
    if (is_aligned && unsigned (y) < unsigned (grid.height))
      start_copy (to, cuf_grid_row (&grid, y) + offset);
    else
      store_aligned (to, fetch_chunk (halo, offset, y));
  }
  if (halo.bits.depth % 8 == 0)
    return;

  finish_copies ();
#pragma unroll 1
  for (int row = first; row < rows; row += down) {
    uint8_t *at = tile + row * halo.pitch + column;
    Chunk chunk = load_shared_chunk (at);

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      chunk[i] = decode_pair (halo.bits, chunk[i]);
    store_aligned (at, chunk);
  }
}

/* The samples from byte `first` of each row up to byte `end`, as far as the tile has them. */
CUF_INLINE void
stage_samples (const CufHalo &halo, int2 corner, int rows, int first, int end, uint8_t *tile)
{
  const int sample_bytes = halo.grid.sample_bytes, shift = sample_bytes - 1;
  const int start = max (first, corner.x),
            count = (min (end, corner.x + halo.bytes) - start) >> shift;

  for (int i = threadIdx.x; i < count * rows; i += CUF_HALO_THREADS) {
    const int y = i / count, offset = start + ((i - y * count) << shift);

    cuf_store_sample (tile + y * halo.pitch + offset - corner.x, sample_bytes,
        cuf_halo_code (&halo, offset >> shift, corner.y + y));
  }
}

/* `corner` is that of the tile's own part, in bytes and rows. Stages `rows` rows, from the top of
 * the halo, and returns where the first one's own part starts. It ends with a barrier, which also
 * covers any copies that the caller has started. */
CUF_INLINE const uint8_t *
stage_tile (const CufHalo &halo, int2 corner, int rows, uint8_t *tile)
{
  const int row_bytes = halo.grid.width * halo.grid.step, whole_bytes = row_bytes & -CHUNK;
  const int reach = halo.reach_x * halo.grid.step;
  const int2 outer = make_int2 (corner.x - halo.margin, corner.y - halo.reach_y);

  stage_chunks (halo, outer, rows, whole_bytes, tile);
#pragma unroll 1
  for (int side = outer.x < 0 ? 0 : 1; side < (outer.x + halo.bytes > whole_bytes ? 2 : 1); side++)
    stage_samples (
        halo, outer, rows, side ? whole_bytes : -reach, side ? row_bytes + reach : 0, tile);
  finish_copies ();
  __syncthreads ();
  return tile + halo.margin;
}

/* Stores ROWS words of samples, one below the other, as far as they lie within a dense grid. */
template <int ROWS>
CUF_INLINE void
store_column (const CufGrid &dst, int offset, int y, const uint32_t (&words)[ROWS])
{
  const int room = dst.width * dst.step - offset;
  uint8_t *at = cuf_grid_row (&dst, y) + offset;

  if (room >= 4 && y + ROWS <= dst.height && cuf_grid_is_aligned (&dst, 4)) {
    CUF_UNROLL
    for (int row = 0; row < ROWS; row++, at += dst.pitch)
      *(uint32_t *) at = words[row];
    return;
  }
  CUF_UNROLL
  for (int row = 0; row < ROWS; row++, at += dst.pitch) {
    CUF_UNROLL
    for (int i = 0; i < 4; i++) {
      if (i < room && y + row < dst.height)
        at[i] = words[row] >> 8 * i;
    }
  }
}
