/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize on tensor cores. Filtering is a product with a band matrix of weights, and it is
 * exact if 16-bit weights and intermediates are split into a high and a low byte.
 *
 * A block makes a tile of 16 output rows in three steps, and only the first waits for memory:
 *  1. Columns, into shared memory: see strips.cuh. The second step's weights arrive meanwhile.
 *  2. Rows. Each warp multiplies the intermediates by the band of 8 output columns. A lane then
 *     holds every level of its pixels, mixes them and writes the finished tile.
 *  3. The block copies that tile out in whole chunks.
 *
 * The short kernels load a strip all at once and need few registers. The tall ones loop, and take
 * any number of rows at any alignment. */
#pragma once

#include "kernels/resize/strips.cuh"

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
  int turn = threadIdx.x / 32;

#pragma unroll 1
  for (int s = 0; s < (ONE_GRID ? 1 : part.n_sources); s++) {
    const CufResizeSource &source = part.sources[s];

    fetch_bands (job, source, tile);
#pragma unroll 1
    for (int i = 0; i < (ONE_GRID ? 1 : source.n_grids); i++) {
      const CufGrid &grid = job.src[ONE_GRID ? 0 : source.first_grid + i];
      /* Where a source has several grids, each is one channel. */
      uint8_t *middles = group_middles (source) + 2 * i * source.shared_line;

      with_family_layout<Family> (grid, [&] (auto layout) {
        filter_columns<decltype (layout), TALL> (
            job, source, grid, make_int2 (tile.x, tile.y), middles, turn);
      });
    }
  }
  finish_copies ();
}

/* Multiplies a source's intermediates, in N channels, by its bands of columns. */
template <int N>
struct RowFilter {
  const uint8_t *middles, *bands;
  int line, band_bytes, steps;

  __device__ explicit RowFilter (const CufResizeSource &source)
  {
    line = source.shared_line;
    middles = group_middles (source) + 8 * lane_in_group ();
    bands = shared_memory () + source.shared_bands;
    band_bytes = cuf_resize_band_bytes (&source.x);
    steps = source.x.steps;
  }

  template <int STEPS>
  __device__ void add_steps (int index, int first, int (*levels)[4]) const
  {
    const uint8_t *band = bands + index * band_bytes;
    const uint8_t *from = middles + 2 * (*(const int *) band + first * CUF_BAND_STEP);
    using Fragment = std::conditional_t<STEPS == 1, uint2, uint4>;
    const Fragment fragment =
        ((const Fragment *) (band + CUF_BAND_HEADER))[first / STEPS * 32 + threadIdx.x % 32];
    uint32_t weights[2][STEPS];

    memcpy (weights, &fragment, sizeof weights);
    CUF_UNROLL
    for (int c = 0; c < N; c++) {
      uint2 in[2][STEPS];
      int sums[4] = {};

      CUF_UNROLL
      for (int i = 0; i < 2 * STEPS; i++)
        in[i % 2][i / 2] =
            *(const uint2 *) (from + (2 * c + i % 2) * line + i / 2 * 2 * CUF_BAND_STEP);

      /* Horner's rule over the bytes, high ones first. */
      multiply_steps<int8_t, int8_t, STEPS> (sums, in[0], weights[0]);
      CUF_UNROLL
      for (int i = 0; i < 4; i++)
        sums[i] *= 256;
      multiply_steps<int8_t, uint8_t, STEPS> (sums, in[0], weights[1]);
      multiply_steps<uint8_t, int8_t, STEPS> (sums, in[1], weights[0]);
      CUF_UNROLL
      for (int i = 0; i < 4; i++)
        levels[c][i] += sums[i] * 256;
      multiply_steps<uint8_t, uint8_t, STEPS> (levels[c], in[1], weights[1]);
    }
  }

  /* The levels of a lane's four pixels, plus `offset`, in BANDS bands from `index`. Bands after
   * `last` repeat it. */
  template <int BANDS>
  __device__ void filter (int index, int last, int offset, int (*levels)[4]) const
  {
    const auto add = [&] (auto count, int first) {
      CUF_UNROLL
      for (int i = 0; i < BANDS; i++)
        add_steps<count.value> (i ? min (index + i, last) : index, first, levels + i * N);
    };

    CUF_UNROLL
    for (int i = 0; i < 4 * N * BANDS; i++)
      levels[i / 4][i % 4] = offset;
    if (steps == 1)
      return add (std::integral_constant<int, 1> (), 0);
    /* Outside the loop, the first steps need no registers set to the offset. */
    add (std::integral_constant<int, 2> (), 0);
#pragma unroll 1
    for (int step = 2; step < steps; step += 2)
      add (std::integral_constant<int, 2> (), step);
  }
};

constexpr int ROW_THREADS = CUF_BANDS_THREADS / CUF_BAND_ROWS;

/* Row y of the finished tile of one of the part's grids, which is dense. */
CUF_INLINE uint8_t *
finished_row (const CufResizePart &part, int grid, int y)
{
  return shared_memory () + part.shared_offset + (grid * CUF_BAND_ROWS + y) * part.shared_pitch;
}

enum Destination {
  PACKED_TILE,
  PLANAR_TILE,
  PACKED_FRAME,
};

/* Where each level is a byte of output, a lane stores its two pixels of a row at once. With few
 * channels it takes several bands together, to have work while it waits for the tensor cores. */
template <int N, Destination TO>
CUF_INLINE void
finish_bytes (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
  constexpr int SHIFT = CUF_LEVEL_BITS - 8, BANDS = 4 / N, PLANAR = TO == PLANAR_TILE;
  const RowFilter<N> rows (part.sources[0]);
  const int last = unsigned (tile.width - 1) / CUF_BAND_COLUMNS;
  const int pitch = TO == PACKED_FRAME ? job.dst[0].pitch : part.shared_pitch;
  uint8_t *const top = TO == PACKED_FRAME
      ? cuf_grid_row (&job.dst[0], tile.y + lane_group ()) + tile.x * N
      : finished_row (part, 0, lane_group ());

#pragma unroll 1
  for (int band = threadIdx.x / 32 * BANDS; band <= last; band += BAND_WARPS * BANDS) {
    int levels[BANDS * N][4];

    rows.template filter<BANDS> (band, last, 1 << (SHIFT - 1), levels);
    CUF_UNROLL
    for (int i = 0; i < 2 * BANDS; i++) {
      const int half = i % 2, x = (band + i / 2) * CUF_BAND_COLUMNS + 2 * lane_in_group ();
      const int (*own)[4] = levels + i / 2 * N;
      uint8_t *out = top + 8 * half * pitch + x * (PLANAR ? 1 : N);
      const auto pair = [&] (int index, uint32_t above) {
        const auto code = [&] (int j) {
          return (PLANAR ? own[j / 2][2 * half + j % 2] : own[j % N][2 * half + j / N]) >> SHIFT;
        };
        return pack_bytes (code (2 * index), code (2 * index + 1), above);
      };

      if constexpr (N == 4) {
        const uint2 pixels = make_uint2 (pair (0, pair (1, 0)), pair (2, pair (3, 0)));
        if (TO != PACKED_FRAME || (x < tile.width && lane_group () + 8 * half < tile.height))
          *(uint2 *) out = pixels;
      } else if constexpr (N == 2 && !PLANAR) {
        *(uint32_t *) out = pair (0, pair (1, 0));
      } else {
        CUF_UNROLL
        for (int c = 0; c < N; c++)
          *(uint16_t *) (out + c * (PLANAR ? CUF_BAND_ROWS * pitch : 2)) = pair (c, 0);
      }
    }
  }
}

/* Mixes a lane's four pixels a sample at a time. Those without a bit in `inside` are letterbox. */
template <typename Sample, int N>
CUF_INLINE void
mix_pixels (const CufResizeJob &job, const CufResizePart &part, const int (&levels)[N][4], int x,
    unsigned inside)
{
  const CufBits bits = sizeof (Sample) == 1 ? CufBits{ 8, 0 } : job.out_bits;
  const int channels = job.dst[part.first_grid].channels;

#pragma unroll 1
  for (int i = 0; i < part.n_outputs; i++) {
    const CufResizeOutput output = part.outputs[i];

    CUF_UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
      Sample *row = (Sample *) finished_row (
          part, output.grid - part.first_grid, lane_group () + pixel / 2 * 8);
      int own[N];

      CUF_UNROLL
      for (int c = 0; c < N; c++)
        own[c] = levels[c][pixel];
      const int sample = cuf_resize_finish (&part, bits, i, own, N);
      row[(x + pixel % 2) * channels + output.channel] =
          inside >> pixel & 1 ? sample : output.border;
    }
  }
}

/* FIRST and SECOND count the channels of the part's sources. */
template <int FIRST, int SECOND>
CUF_INLINE void
finish_samples (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
#pragma unroll 1
  for (int band = threadIdx.x / 32; band * CUF_BAND_COLUMNS < tile.width; band += BAND_WARPS) {
    const int x = band * CUF_BAND_COLUMNS + 2 * lane_in_group ();
    int levels[FIRST + SECOND][4];
    unsigned inside = 0;

    RowFilter<FIRST> (part.sources[0]).template filter<1> (band, band, 0, levels);
    if constexpr (SECOND > 0)
      RowFilter<SECOND> (part.sources[1]).template filter<1> (band, band, 0, levels + FIRST);
    CUF_UNROLL
    for (int pixel = 0; pixel < 4; pixel++)
      inside |= cuf_rect_contains (
                    &part.content, tile.x + x + pixel % 2, tile.y + lane_group () + pixel / 2 * 8)
          << pixel;
    if (job.dst[0].sample_bytes == 1)
      mix_pixels<uint8_t> (job, part, levels, x, inside);
    else
      mix_pixels<uint16_t> (job, part, levels, x, inside);
  }
}

/* For a tile that is all letterbox. */
CUF_INLINE void
finish_border (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
  const CufGrid &grid = job.dst[part.first_grid];

#pragma unroll 1
  for (int i = 0; i < part.n_outputs; i++) {
    const CufResizeOutput output = part.outputs[i];
    uint8_t *row = finished_row (part, output.grid - part.first_grid, threadIdx.x / ROW_THREADS);

#pragma unroll 1
    for (int x = threadIdx.x % ROW_THREADS; x < tile.width; x += ROW_THREADS)
      cuf_store_sample (row + (x * grid.channels + output.channel) * grid.sample_bytes,
          grid.sample_bytes, output.border);
  }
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
template <typename Family, int N>
CUF_INLINE void
finish_tile (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
  if constexpr (Family::sample_bytes == 1) {
    if (is_all_content (part, tile) && part.packed_bytes)
      return finish_bytes<N, PACKED_TILE> (job, part, tile);
    if constexpr (N == 2 || N == 3) {
      if (is_all_content (part, tile) && part.planar_bytes)
        return finish_bytes<N, PLANAR_TILE> (job, part, tile);
    }
  }
  finish_samples<N, 0> (job, part, tile);
}

CUF_INLINE void
copy_tile_out (const CufResizeJob &job, const CufResizePart &part, int index, const CufRect &tile)
{
  const CufGrid &grid = job.dst[part.first_grid + index];
  const int row_bytes = tile.width * grid.channels * grid.sample_bytes;
  const int x = threadIdx.x % ROW_THREADS, y = threadIdx.x / ROW_THREADS;
  const uint8_t *from = finished_row (part, index, y);
  uint8_t *to = cuf_grid_at (&grid, tile.x, tile.y + y, 0);

  if (y >= tile.height)
    return;
  if (cuf_grid_is_dense (&grid)) {
    int offset = x * CHUNK;

    if (is_aligned (to, CHUNK / 2)) {
      const bool whole = is_aligned (to, CHUNK);

#pragma unroll 1
      for (; offset + CHUNK <= row_bytes; offset += ROW_THREADS * CHUNK) {
        const Chunk chunk = load_shared_chunk (from + offset);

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
      store_chunk (to, row_bytes, offset, load_shared_chunk (from + offset));
  } else { /* Packed 4:2:2, where every other byte is this grid's. */
#pragma unroll 4
    for (int offset = x; offset < row_bytes; offset += ROW_THREADS)
      to[2 * offset] = from[offset];
  }
}

template <typename Family, bool TALL>
CUF_INLINE void
resize_bands (const CufResizeJob &job)
{
  const CufResizePart &part = job.parts[blockIdx.x >= job.parts[0].tiling.end_block];
  const int2 place = place_tile (part);
  const int x = place.x * part.tile_width, y = place.y * CUF_BAND_ROWS;
  const CufRect tile = { x, y, min (part.tile_width, part.width - x),
    min (CUF_BAND_ROWS, part.height - y) };
  const bool has_content = overlaps_content (part, tile);

  if (has_content)
    filter_tile_columns<Family, TALL> (job, part, tile);
  __syncthreads ();

  /* With four channels a group of lanes holds a whole sector, and can skip the last step. */
  if constexpr (Family::channels == 4) {
    if (is_all_content (part, tile) && part.packed_bytes && tile.width % 2 == 0 &&
        rows_are_aligned (job.dst[0], 8))
      return finish_bytes<4, PACKED_FRAME> (job, part, tile);
  }
  if (!has_content)
    finish_border (job, part, tile);
  else if constexpr (HAS_ONE_GRID<Family>)
    finish_tile<Family, Family::channels> (job, part, tile);
  else if (part.n_sources == 2)
    finish_samples<1, 2> (job, part, tile);
  else if (part.sources[0].channels == 1)
    finish_tile<Family, 1> (job, part, tile);
  else if (part.sources[0].channels == 2)
    finish_tile<Family, 2> (job, part, tile);
  else if constexpr (Family::dense)
    finish_tile<Family, 3> (job, part, tile);
  __syncthreads ();

#pragma unroll 1
  for (int i = 0; i < part.n_grids; i++)
    copy_tile_out (job, part, i, tile);
}

template <typename Family, bool TALL>
constexpr int BANDS_BLOCKS = CUF_BANDS_BLOCKS (TALL, Family::channels);

FAMILY_KERNELS (cuf_resize_short, resize_bands, false, CUF_BANDS_THREADS, BANDS_BLOCKS)
FAMILY_KERNELS (cuf_resize_tall, resize_bands, true, CUF_BANDS_THREADS, BANDS_BLOCKS)
