/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize on tensor cores. Filtering is a product with a band matrix of weights, and it is
 * exact if 16-bit weights and intermediates are split into a high and a low byte.
 *
 * A block makes a tile of 16 output rows in three steps:
 *  1. Columns. Each warp streams a strip of input from global memory and multiplies the rows' band
 *     by it, a byte at a time, blind to channels. It sorts the results by channel on their way
 *     into shared memory.
 *  2. Rows. Each warp multiplies the intermediates by the band of 8 output columns. A lane then
 *     holds every level of its pixels, mixes them and writes the finished tile.
 *  3. The block copies that tile out in whole chunks. */
#pragma once

#include "kernels/device/texel.cuh"
#include "kernels/resize/job.h"

constexpr int BAND_WARPS = CUF_BANDS_THREADS / 32;

/* A lane's place in the operands of multiply_bytes(). */
CUF_INLINE int
lane_group ()
{
  return threadIdx.x % 32 / 4;
}

CUF_INLINE int
lane_in_group ()
{
  return threadIdx.x % 4;
}

CUF_INLINE CufSpan
load_span (const CufResizeJob &job, uint32_t table, int index)
{
  const int2 span = __ldg ((const int2 *) cuf_resize_spans (&job, table) + index);
  return { span.x, span.y };
}

/* In a strip, each group of lanes loads this many whole pixels' bytes from every row. */
template <typename L>
constexpr int LANE_BYTES = L::step == 3 ? 6 : 8;

/* Byte j of each of four rows becomes word j. */
CUF_INLINE Words<8>
transpose_rows (const Words<2> (&rows)[4])
{
  Words<8> columns;

  CUF_UNROLL
  for (int j = 0; j < 8; j += 2) {
    const uint32_t pick = j % 4 ? 0x7362 : 0x5140;
    const uint32_t upper = __byte_perm (rows[0][j / 4], rows[1][j / 4], pick);
    const uint32_t lower = __byte_perm (rows[2][j / 4], rows[3][j / 4], pick);
    columns[j] = __byte_perm (upper, lower, 0x5410);
    columns[j + 1] = __byte_perm (upper, lower, 0x7632);
  }
  return columns;
}

/* The weighted sums of a strip's bytes, by the weights' high and low bytes. Products that no
 * channel of the layout reads are never issued. */
struct StripSums {
  int high[8][4], low[8][4];

  /* For byte `index` of the lane's two runs of bytes, in its upper or lower row. */
  template <typename L>
  __device__ int of_byte (int half, int index) const
  {
    const int j = index % LANE_BYTES<L>, slot = 2 * half + index / LANE_BYTES<L>;
    return high[j][slot] * 256 + low[j][slot];
  }
};

template <typename L, bool ALIGNED>
CUF_INLINE void
sum_strip (const CufResizeJob &job, const CufGrid &grid, const CufResizeAxis &axis, int band,
    CufSpan rows, int left, StripSums &sums)
{
  constexpr int BATCH = 2; /* steps whose loads are in flight together */
  const uint4 *fragments =
      (const uint4 *) (job.tables + axis.fragments) + band * axis.steps * 32 + threadIdx.x % 32;
  const int row_bytes = cuf_grid_row_bytes (&grid),
            offset = left * L::step + lane_group () * LANE_BYTES<L>;
  const int wanted = offset < row_bytes ? rows.count - 4 * lane_in_group () : 0;
  const uint8_t *top = cuf_grid_row (&grid, rows.first + 4 * lane_in_group ());

  for (int first = 0; first < rows.count; first += BATCH * CUF_BAND_STEP) {
    Words<2> loaded[BATCH][4];
    uint4 weights[BATCH];

    CUF_UNROLL
    for (int step = 0; step < BATCH; step++) {
      CUF_UNROLL
      for (int i = 0; i < 4; i++) {
        const int y = first + step * CUF_BAND_STEP + i;
        const uint8_t *row = top + ptrdiff_t (y) * grid.pitch;
        if constexpr (ALIGNED)
          loaded[step][i] = y < wanted ? load_aligned<2> (row + offset) : Words<2>{};
        else
          loaded[step][i] = load_unaligned<2> (row, y < wanted ? row_bytes : -3, offset);
      }
      weights[step] = __ldg (fragments + min (first / CUF_BAND_STEP + step, axis.steps - 1) * 32);
    }

    CUF_UNROLL
    for (int step = 0; step < BATCH; step++) {
      if (step > 0 && first + step * CUF_BAND_STEP >= rows.count)
        break;
      if constexpr (L::sample_bytes == 2) { /* Ten bits, to the top of their samples. */
        CUF_UNROLL
        for (int i = 0; i < 8; i++)
          loaded[step][i / 2][i % 2] =
              (loaded[step][i / 2][i % 2] << (6 - job.in_bits.shift)) & 0xffc0ffc0;
      }

      const Words<8> columns = transpose_rows (loaded[step]);
      CUF_UNROLL
      for (int j = 0; j < LANE_BYTES<L>; j += L::dense ? 1 : 2) {
        multiply_bytes<int8_t, uint8_t> (
            sums.high[j], weights[step].x, weights[step].y, columns[j]);
        multiply_bytes<uint8_t, uint8_t> (
            sums.low[j], weights[step].z, weights[step].w, columns[j]);
      }
    }
  }
}

/* Stores intermediates by channel and row, in runs of four high bytes and four low bytes. */
template <typename L>
CUF_INLINE void
store_middles (const StripSums &sums, uint8_t *strip, int pitch)
{
  constexpr int PIXELS = 2 * LANE_BYTES<L> / L::step;
  constexpr uint32_t MIDDLE_BYTES = L::sample_bytes == 1 ? 0x5162 : 0x6273;

  CUF_UNROLL
  for (int plane = 0; plane < 2 * L::channels; plane++) {
    const int channel = plane / 2, half = plane % 2;
    uint2 *out =
        (uint2 *) (strip + (8 * plane + lane_group ()) * pitch + lane_in_group () * PIXELS * 2);
    const auto sum = [&] (int x) {
      const int index = x * L::step + channel * L::channel_step;
      const int low = sums.of_byte<L> (half, index);
      return L::sample_bytes == 1 ? low : sums.of_byte<L> (half, index + 1) * 256 + low;
    };

    CUF_UNROLL
    for (int x = 0; x < PIXELS; x += 4) {
      const uint32_t first = __byte_perm (sum (x), sum (x + 1), MIDDLE_BYTES);
      const uint32_t second = __byte_perm (sum (x + 2), sum (x + 3), MIDDLE_BYTES);
      out[x / 4] =
          make_uint2 (__byte_perm (first, second, 0x5410), __byte_perm (first, second, 0x7632));
    }
  }
}

/* Filters a grid's strips. They go to the warps in turn, from warp `turn`, which moves on. */
template <typename L>
CUF_INLINE void
filter_columns (const CufResizeJob &job, const CufResizeSource &source, const CufGrid &grid,
    int2 tile, uint8_t *middles, int &turn)
{
  constexpr int STRIP = 8 * LANE_BYTES<L> / L::step;
  const CufSpan columns = load_span (job, source.tile_spans, tile.x);
  const CufSpan rows = load_span (job, source.y.bands, tile.y);
  const int first_strip = (threadIdx.x / 32 - turn) % BAND_WARPS;

  for (int x = first_strip * STRIP; x < columns.count; x += BAND_WARPS * STRIP) {
    StripSums sums;

    /* The rounding starts in the sum of each sample's most significant byte. */
    CUF_UNROLL
    for (int i = 0; i < 32; i++) {
      sums.high[i / 4][i % 4] = 0;
      sums.low[i / 4][i % 4] = L::sample_bytes == 1 || i / 4 % 2 ? 128 : 0;
    }
    if (LANE_BYTES<L> == 8 && rows_are_aligned (grid, 8))
      sum_strip<L, true> (job, grid, source.y, tile.y, rows, columns.first + x, sums);
    else
      sum_strip<L, false> (job, grid, source.y, tile.y, rows, columns.first + x, sums);
    store_middles<L> (sums, middles + 2 * x, source.shared_pitch);
  }
  turn += cuf_div_up (columns.count, STRIP);
}

/* The levels of a lane's four pixels in one band of columns, for N channels. */
template <int N>
CUF_INLINE void
filter_rows (
    const CufResizeJob &job, const CufResizeSource &source, int tile_x, int band, int (*levels)[4])
{
  const uint2 *fragments = (const uint2 *) (job.tables + source.x.fragments) +
      band * source.x.steps * 32 + threadIdx.x % 32;
  uint2 weights = __ldg (fragments);
  const CufSpan columns = load_span (job, source.x.bands, band);
  const int pitch = source.shared_pitch,
            left = columns.first - load_span (job, source.tile_spans, tile_x).first;
  const uint8_t *middles = shared_memory () + source.shared_offset + lane_group () * pitch +
      2 * left + 8 * lane_in_group ();
  int high[N][4] = {}, cross[N][4] = {}, low[N][4] = {};

  for (int x = 0; x < columns.count; x += CUF_BAND_STEP) {
    const uint2 current = weights;

    if (x + CUF_BAND_STEP < columns.count)
      weights = __ldg (fragments += 32);
    CUF_UNROLL
    for (int c = 0; c < N; c++) {
      const uint2 top = *(const uint2 *) (middles + 16 * c * pitch + 2 * x);
      const uint2 bottom = *(const uint2 *) (middles + (16 * c + 8) * pitch + 2 * x);
      multiply_bytes<int8_t, int8_t> (high[c], top.x, bottom.x, current.x);
      multiply_bytes<int8_t, uint8_t> (cross[c], top.x, bottom.x, current.y);
      multiply_bytes<uint8_t, uint8_t> (low[c], top.y, bottom.y, current.y);
      multiply_bytes<uint8_t, int8_t> (cross[c], top.y, bottom.y, current.x);
    }
  }
  CUF_UNROLL
  for (int i = 0; i < 4 * N; i++)
    levels[i / 4][i % 4] =
        (high[i / 4][i % 4] * 256 + cross[i / 4][i % 4]) * 256 + low[i / 4][i % 4];
}

/* Row y of the finished tile of one of the part's grids, which is dense. */
CUF_INLINE uint8_t *
finished_row (const CufResizePart &part, int grid, int y)
{
  return shared_memory () + part.shared_offset + (grid * CUF_BAND_ROWS + y) * part.shared_pitch;
}

/* Rounds a lane's two pixels in each of its rows, and stores each pair at once. */
template <int N>
CUF_INLINE void
finish_packed_bytes (const CufResizePart &part, const int (&levels)[N][4], int x)
{
  CUF_UNROLL
  for (int half = 0; half < 2; half++) {
    uint8_t *out = finished_row (part, 0, lane_group () + 8 * half) + x * N;
    const auto pair = [&] (int i, uint32_t above) {
      const auto code = [&] (int j) {
        return cuf_resize_direct_code (levels[j % N][2 * half + j / N], 8);
      };
      return pack_bytes (code (2 * i), code (2 * i + 1), above);
    };

    if constexpr (N == 4) {
      *(uint2 *) out = make_uint2 (pair (0, pair (1, 0)), pair (2, pair (3, 0)));
    } else if constexpr (N == 2) {
      *(uint32_t *) out = pair (0, pair (1, 0));
    } else {
      CUF_UNROLL
      for (int i = 0; i < N; i++)
        ((uint16_t *) out)[i] = pair (i, 0);
    }
  }
}

/* Mixes a lane's pixels, or letterboxes them, a sample at a time. */
template <int N>
CUF_INLINE void
finish_samples (const CufResizeJob &job, const CufResizePart &part, const int (&levels)[N][4],
    int2 corner, int x)
{
  for (int i = 0; i < part.n_outputs; i++) {
    const CufResizeOutput output = part.outputs[i];
    const int bytes = job.dst[output.grid].sample_bytes,
              step = job.dst[output.grid].channels * bytes;
    uint8_t *out = finished_row (part, output.grid - part.first_grid, lane_group ()) + x * step +
        output.channel * bytes;

    CUF_UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
      const int dx = pixel % 2, dy = pixel / 2 * 8;
      int own[N];

      CUF_UNROLL
      for (int c = 0; c < N; c++)
        own[c] = levels[c][pixel];
      const int sample = cuf_resize_finish (&part, job.out_bits, i, own, N);
      const bool inside =
          cuf_rect_contains (&part.content, corner.x + x + dx, corner.y + lane_group () + dy);
      cuf_store_sample (
          out + dy * part.shared_pitch + dx * step, bytes, inside ? sample : output.border);
    }
  }
}

/* FIRST and SECOND count the channels of the part's sources. */
template <int FIRST, int SECOND>
CUF_INLINE void
finish_tile (const CufResizeJob &job, const CufResizePart &part, int2 tile, int width, int height)
{
  const int2 corner = make_int2 (tile.x * part.tile_width, tile.y * CUF_BAND_ROWS);
  const bool packed = part.packed_bytes && cuf_rect_contains (&part.content, corner.x, corner.y) &&
      cuf_rect_contains (&part.content, corner.x + width - 1, corner.y + height - 1);

  for (int x = threadIdx.x / 32 * CUF_BAND_COLUMNS; x < width; x += BAND_WARPS * CUF_BAND_COLUMNS) {
    const int band = unsigned (corner.x + x) / CUF_BAND_COLUMNS;
    int levels[FIRST + SECOND][4];

    filter_rows<FIRST> (job, part.sources[0], tile.x, band, levels);
    if constexpr (SECOND > 0)
      filter_rows<SECOND> (job, part.sources[1], tile.x, band, levels + FIRST);
    if (SECOND == 0 && packed)
      finish_packed_bytes (part, levels, x + 2 * lane_in_group ());
    else
      finish_samples (job, part, levels, corner, x + 2 * lane_in_group ());
  }
}

CUF_INLINE void
copy_tile_out (
    const CufResizeJob &job, const CufResizePart &part, int index, int2 tile, int width, int height)
{
  const CufGrid &grid = job.dst[part.first_grid + index];
  const int row_bytes = width * grid.channels * grid.sample_bytes;
  uint8_t *corner = cuf_grid_at (&grid, tile.x * part.tile_width, tile.y * CUF_BAND_ROWS, 0);

  if (cuf_grid_is_dense (&grid)) {
    constexpr int ACROSS = CUF_BANDS_THREADS / CUF_BAND_ROWS;
    const int y = threadIdx.x / ACROSS;

    for (int offset = threadIdx.x % ACROSS * CHUNK; offset < row_bytes && y < height;
         offset += ACROSS * CHUNK)
      store_chunk (corner + ptrdiff_t (y) * grid.pitch, row_bytes, offset,
          load_shared_chunk (finished_row (part, index, y) + offset));
    return;
  }
  /* Packed 4:2:2, where every other byte is this grid's. */
  for (int y = threadIdx.x / 32; y < height; y += BAND_WARPS) {
    for (int offset = threadIdx.x % 32; offset < row_bytes; offset += 32)
      corner[ptrdiff_t (y) * grid.pitch + 2 * offset] = finished_row (part, index, y)[offset];
  }
}

CUF_KERNEL (cuf_resize_bands, CufResizeJob, CUF_BANDS_THREADS, 4)
{
  int2 tile;
  const CufResizePart &part = find_tile (job.parts, tile);
  const int width = min (part.tile_width, part.width - tile.x * part.tile_width);
  const int height = min (CUF_BAND_ROWS, part.height - tile.y * CUF_BAND_ROWS);
  int turn = 0;

  for (const CufResizeSource *source = part.sources; source < part.sources + part.n_sources;
       source++) {
    uint8_t *middles = shared_memory () + source->shared_offset;

    for (int i = 0; i < source->n_grids; i++) {
      const CufGrid &grid = job.src[source->first_grid + i];
      with_layout (grid, [&] (auto layout) {
        filter_columns<decltype (layout)> (job, *source, grid, tile, middles, turn);
      });
      middles += grid.channels * CUF_BAND_ROWS * source->shared_pitch;
    }
  }
  __syncthreads ();

  if (part.n_sources == 2)
    finish_tile<1, 2> (job, part, tile, width, height);
  else if (part.sources[0].channels == 1)
    finish_tile<1, 0> (job, part, tile, width, height);
  else if (part.sources[0].channels == 2)
    finish_tile<2, 0> (job, part, tile, width, height);
  else if (part.sources[0].channels == 3)
    finish_tile<3, 0> (job, part, tile, width, height);
  else
    finish_tile<4, 0> (job, part, tile, width, height);
  __syncthreads ();

  for (int i = 0; i < part.n_grids; i++)
    copy_tile_out (job, part, i, tile, width, height);
}
