/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize on tensor cores. Filtering is a product with a band matrix of weights, and it is
 * exact if 16-bit weights and intermediates are split into a high and a low byte.
 *
 * A block makes a tile of 16 output rows in three steps:
 *  1. It filters the input's columns into shared memory (strips.cuh).
 *  2. It filters those rows into a finished tile (finish.cuh).
 *  3. It copies that tile out in whole chunks.
 *
 * The short kernels load a strip all at once and need few registers. The tall ones loop, and take
 * any number of rows at any alignment. */
#pragma once

#include "kernels/resize/finish.cuh"

/* Starts to copy a tile's bands of columns into shared memory. */
CUF_INLINE void
fetch_bands (const CufResizeJob &job, const CufResizeSource &source, const CufRect &tile)
{
  constexpr unsigned ROUND = CUF_BANDS_THREADS * CHUNK;
  const unsigned band_bytes = cuf_resize_band_bytes (&source.x);
  const unsigned bytes =
      unsigned (tile.width + CUF_BAND_COLUMNS - 1) / CUF_BAND_COLUMNS * band_bytes;
  const uint8_t *bands =
      job.tables + (source.x.bands + unsigned (tile.x) / CUF_BAND_COLUMNS * band_bytes);

#pragma unroll 1
  for (unsigned at = threadIdx.x * CHUNK; at < bytes; at += 4 * ROUND) {
    CUF_UNROLL
    for (unsigned ahead = 0; ahead < 4 * ROUND; ahead += ROUND) {
      if (at + ahead < bytes)
        start_copy (shared_memory () + source.shared_bands + at + ahead, bands + at + ahead);
    }
  }
}

template <typename Family, bool TALL>
CUF_INLINE void
filter_tile_columns (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
  constexpr bool ONE_GRID = HAS_ONE_GRID<Family>;
  int turn = warp ();

#pragma unroll 1
  for (int s = 0; s < (ONE_GRID ? 1 : part.n_sources); s++) {
    const CufResizeSource &source = part.sources[s];

#pragma unroll 1
    for (int i = 0; i < (ONE_GRID ? 1 : source.n_grids); i++) {
      const CufGrid &grid = job.src[ONE_GRID ? 0 : source.first_grid + i];
      /* Where a source has several grids, each is one channel. */
      uint8_t *middles = group_middles (source) + 2 * i * source.shared_line;

      with_family_layout<Family> (grid.channels, [&] (auto layout) {
        filter_columns<decltype (layout), TALL> (
            job, source, grid, make_int2 (tile.x, tile.y), middles, turn);
      });
    }
  }

  /* Asked for any earlier, the weights would hold up the pixels. */
#pragma unroll 1
  for (int s = 0; s < (ONE_GRID ? 1 : part.n_sources); s++)
    fetch_bands (job, part.sources[s], tile);
  finish_copies ();
}

CUF_INLINE bool
overlaps_content (const CufResizePart &part, const CufRect &tile)
{
  const CufRect &content = part.content;

  return (tile.x + tile.width > content.x) & (tile.x < content.x + content.width) &
      (tile.y + tile.height > content.y) & (tile.y < content.y + content.height);
}

CUF_INLINE bool
is_all_content (const CufResizePart &part, const CufRect &tile)
{
  const CufRect &content = part.content;

  return (tile.x >= content.x) & (tile.x + tile.width <= content.x + content.width) &
      (tile.y >= content.y) & (tile.y + tile.height <= content.y + content.height);
}

/* For a single source of N channels. */
template <typename Family, bool TALL, int N>
CUF_INLINE void
finish_tile (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
  if constexpr (Family::sample_bytes == 1) {
    if (is_all_content (part, tile) && part.packed_bytes)
      return finish_bytes<N, PACKED_TILE, BANDS_TOGETHER<N, TALL>> (job, part, tile);
    if constexpr (N == 2 || N == 3) {
      if (is_all_content (part, tile) && part.planar_bytes)
        return finish_bytes<N, PLANAR_TILE, BANDS_TOGETHER<N, TALL>> (job, part, tile);
    }
  }
  finish_samples<Family, N, 0> (job, part, tile);
}

CUF_INLINE void
copy_chunks_out (const CufGrid &grid, const uint8_t *from, int pitch, const CufRect &tile,
    uint32_t restored_bits)
{
  const auto finished = [&] (int offset) {
    Chunk chunk = load_shared_chunk (from + offset);

    restore_texels (restored_bits, chunk);
    return chunk;
  };
  const int row_bytes = tile.width * grid.step, y = threadIdx.x / ROW_THREADS;
  uint8_t *to = cuf_grid_at (&grid, tile.x, tile.y + y, 0);
  int offset = threadIdx.x % ROW_THREADS * CHUNK;

  if (y >= tile.height)
    return;
  from += y * pitch;
  if (is_aligned (to, CHUNK / 2)) {
    const bool whole = is_aligned (to, CHUNK);

#pragma unroll 1
    for (; offset + CHUNK <= row_bytes; offset += ROW_THREADS * CHUNK) {
      const Chunk chunk = finished (offset);

      if (whole) {
        store_aligned (to + offset, chunk);
      } else {
        *(uint2 *) (to + offset) = make_uint2 (chunk[0], chunk[1]);
        *(uint2 *) (to + offset + 8) = make_uint2 (chunk[2], chunk[3]);
      }
    }
  }
#pragma unroll 1
  for (; offset < row_bytes; offset += ROW_THREADS * CHUNK)
    store_chunk (to, row_bytes, offset, finished (offset));
}

/* For packed 4:2:2, where every other byte is this grid's. Sixteen lanes span a sector. */
CUF_INLINE void
copy_bytes_out (const CufGrid &grid, const uint8_t *from, int pitch, const CufRect &tile)
{
  const int row_bytes = tile.width * grid.channels;

#pragma unroll 1
  for (int y = threadIdx.x / 16; y < tile.height; y += CUF_BANDS_THREADS / 16) {
    const uint8_t *row = from + y * pitch;
    uint8_t *to = cuf_grid_at (&grid, tile.x, tile.y + y, 0);

#pragma unroll 4
    for (int offset = threadIdx.x % 16; offset < row_bytes; offset += 16)
      to[2 * offset] = row[offset];
  }
}

template <typename Family>
CUF_INLINE void
copy_tile_out (const CufResizeJob &job, const CufResizePart &part, int index, const CufRect &tile)
{
  const CufGrid &grid = job.dst[part.first_grid + index];

  if (cuf_grid_is_dense (&grid))
    copy_chunks_out (grid, finished_row (part, index, 0), part.shared_pitch, tile,
        Family::channels == 4 ? job.weighing.restored_bits : 0);
  else
    copy_bytes_out (grid, finished_row (part, index, 0), part.shared_pitch, tile);
}

template <typename Family, bool TALL>
CUF_INLINE void
resize_bands (const CufResizeJob &job)
{
  const int block = block_number (job.weave);
  const CufResizePart &part = job.parts[block >= job.parts[0].tiling.end_block];
  const int2 place = locate_block (block, part.tiling);
  const int x = place.x * part.tile_width, y = place.y * CUF_BAND_ROWS;
  const CufRect tile = { x, y, min (part.tile_width, part.width - x),
    min (CUF_BAND_ROWS, part.height - y) };
  const bool has_content = overlaps_content (part, tile);

  if (has_content)
    filter_tile_columns<Family, TALL> (job, part, tile);
  __syncthreads ();

  /* With three or four channels a group of lanes holds enough of a row to skip the last step. */
  if constexpr (Family::channels > 2) {
    if (is_all_content (part, tile) && part.packed_bytes &&
        tile.width % (Family::channels == 4 ? 2 : CUF_BAND_COLUMNS) == 0 &&
        cuf_grid_is_aligned (&job.dst[0], 8)) {
      /* A single step is little work, so a warp takes two bands at once. */
      if constexpr (Family::channels == 3 && !TALL) {
        if (part.sources[0].x.steps == 1)
          return finish_bytes<3, PACKED_FRAME, 2> (job, part, tile);
      }
      return finish_bytes<Family::channels, PACKED_FRAME, 1> (job, part, tile);
    }
  }
  if (!has_content)
    finish_border (job, part, tile);
  else if constexpr (HAS_ONE_GRID<Family>)
    finish_tile<Family, TALL, Family::channels> (job, part, tile);
  else if (part.n_sources == 2 && part.sources[0].channels == 1)
    finish_samples<Family, 1, 2> (job, part, tile);
  else if (Family::dense && part.n_sources == 2)
    finish_samples<Family, 2, 2> (job, part, tile);
  else if (part.sources[0].channels == 1)
    finish_tile<Family, TALL, 1> (job, part, tile);
  else if (part.sources[0].channels == 2)
    finish_tile<Family, TALL, 2> (job, part, tile);
  else if constexpr (Family::dense)
    finish_tile<Family, TALL, 3> (job, part, tile);
  __syncthreads ();

#pragma unroll 1
  for (int i = 0; i < part.n_grids; i++)
    copy_tile_out<Family> (job, part, i, tile);
}

template <typename Family, bool TALL>
constexpr int BANDS_BLOCKS = CUF_BANDS_BLOCKS (TALL, Family::channels);
