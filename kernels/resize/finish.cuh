/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The second pass on tensor cores: a block filters the rows of its intermediates into a finished
 * tile.
 *
 * The warps take bands of 8 output columns in turn. After the products a lane holds every level of
 * four pixels, two neighbours in each of two rows, and rounds or mixes them into samples.
 * fragments.h draws the operands. */
#pragma once

#include "kernels/resize/strips.cuh"

/* Multiplies a source's intermediates, in N channels, by its bands of columns. */
template <int N>
struct RowFilter {
  const uint8_t *middles, *bands;
  int line, band_bytes, steps;

  __device__ explicit RowFilter (const CufResizeSource &source)
  {
    line = source.shared_line;
    middles = group_middles (source) + CUF_A_LANE_BYTES * lane_in_group ();
    bands = shared_memory () + source.shared_bands;
    band_bytes = cuf_resize_band_bytes (&source.x);
    steps = source.x.steps;
  }

  template <int STEPS>
  __device__ void add_steps (int index, int first, int (*levels)[4]) const
  {
    const uint8_t *band = bands + index * band_bytes;
    const uint8_t *from = middles + CUF_GROUP_ROWS * (*(const int *) band + first * CUF_BAND_STEP);
    using Fragment = std::conditional_t<STEPS == 1, uint2, uint4>;
    const Fragment fragment =
        ((const Fragment *) (band + CUF_COLUMN_HEADER_BYTES))[first / STEPS * CUF_LANES + lane ()];
    uint32_t weights[2][STEPS]; /* high bytes, then low bytes, as in `in` below */

    static_assert (sizeof fragment == STEPS * CUF_COLUMN_LANE_BYTES);
    memcpy (weights, &fragment, sizeof weights);
    CUF_UNROLL
    for (int c = 0; c < N; c++) {
      uint2 in[2][STEPS];
      int sums[4] = {};

      CUF_UNROLL
      for (int i = 0; i < 2 * STEPS; i++)
        in[i % 2][i / 2] = *(
            const uint2 *) (from + (2 * c + i % 2) * line + i / 2 * CUF_GROUP_ROWS * CUF_BAND_STEP);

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

/* A group's four runs of six bytes become three runs of eight, in its first three lanes. */
CUF_INLINE uint2
regroup_rgb (uint32_t first_four, uint32_t last_two)
{
  const uint32_t next_four = __shfl_down_sync (ALL_LANES, first_four, 1);
  const uint32_t next_two = __shfl_down_sync (ALL_LANES, last_two, 1);
  const uint32_t middle = __byte_perm (last_two, next_four, LOW_HALVES);
  const int shift = 16 * lane_in_group ();

  return make_uint2 (__funnelshift_rc (first_four, middle, shift),
      __funnelshift_rc (middle, __byte_perm (next_four, next_two, pick (A2, A3, B0, B1)), shift));
}

/* Bytes go to the finished tile of one grid or of one for each level, or straight to the frame. */
enum Destination {
  PACKED_TILE,
  PLANAR_TILE,
  PACKED_FRAME,
};

/* With few channels a warp takes several bands together, to have work while it waits for the tensor
 * cores. A tall kernel's tiles are too narrow for that. */
template <int N, bool TALL>
constexpr int BANDS_TOGETHER = TALL ? 1 : 4 / N;

/* Where each level is a byte of output, a lane stores its two pixels of a row at once. */
template <int N, Destination TO, int BANDS>
CUF_INLINE void
finish_bytes (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
  constexpr int SHIFT = CUF_LEVEL_BITS - 8, PLANAR = TO == PLANAR_TILE;
  const RowFilter<N> rows (part.sources[0]);
  const int last = unsigned (tile.width - 1) / CUF_BAND_COLUMNS;
  const int pitch = TO == PACKED_FRAME ? job.dst[0].pitch : part.shared_pitch;
  uint8_t *const top = TO == PACKED_FRAME
      ? cuf_grid_row (&job.dst[0], tile.y + lane_group ()) + tile.x * N
      : finished_row (part, 0, lane_group ());

#pragma unroll 1
  for (int band = warp () * BANDS; band <= last; band += BAND_WARPS * BANDS) {
    int levels[BANDS * N][4];

    rows.template filter<BANDS> (band, last, 1 << (SHIFT - 1), levels);
    CUF_UNROLL
    for (int i = 0; i < 2 * BANDS; i++) {
      const int half = i % 2, x = (band + i / 2) * CUF_BAND_COLUMNS + 2 * lane_in_group ();
      const int (*own)[4] = levels + i / 2 * N;
      uint8_t *out = top + CUF_GROUPS * half * pitch + x * (PLANAR ? 1 : N);
      const auto pair = [&] (int index, uint32_t above) {
        const auto code = [&] (int j) {
          return (PLANAR ? own[j / 2][2 * half + j % 2] : own[j % N][2 * half + j / N]) >> SHIFT;
        };
        return pack_bytes (code (2 * index), code (2 * index + 1), above);
      };

      if constexpr (N == 4) {
        uint32_t pixels[] = { pair (0, pair (1, 0)), pair (2, pair (3, 0)) };

        if (TO == PACKED_FRAME)
          restore_texels (job.weighing.restored_bits, pixels);
        if (TO != PACKED_FRAME ||
            (x < tile.width && lane_group () + CUF_GROUPS * half < tile.height))
          *(uint2 *) out = make_uint2 (pixels[0], pixels[1]);
      } else if constexpr (TO == PACKED_FRAME) {
        const uint2 bytes = regroup_rgb (pair (0, pair (1, 0)), pair (2, 0));
        if (lane_in_group () < 3 && band + i / 2 <= last &&
            lane_group () + CUF_GROUPS * half < tile.height)
          *(uint2 *) (out + 2 * lane_in_group ()) = bytes;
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
    unsigned inside, const float (&dithers)[4])
{
  const CufBits bits = sizeof (Sample) == 1 ? CufBits{ 8, 0 } : job.out_bits;
  const int channels = job.dst[part.first_grid].channels;

#pragma unroll 1
  for (int i = 0; i < part.n_outputs; i++) {
    const CufResizeOutput output = part.outputs[i];

    CUF_UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
      Sample *row = (Sample *) finished_row (
          part, output.grid - part.first_grid, lane_group () + pixel / 2 * CUF_GROUPS);
      int own[N];

      CUF_UNROLL
      for (int c = 0; c < N; c++)
        own[c] = levels[c][pixel];
      const int sample = cuf_resize_finish (&part, bits, i, own, N, dithers[pixel]);
      row[(x + pixel % 2) * channels + output.channel] =
          inside >> pixel & 1 ? sample : output.border;
    }
  }
}

/* FIRST and SECOND count the channels of the part's sources. */
template <typename Family, int FIRST, int SECOND>
CUF_INLINE void
finish_samples (const CufResizeJob &job, const CufResizePart &part, const CufRect &tile)
{
#pragma unroll 1
  for (int band = warp (); band * CUF_BAND_COLUMNS < tile.width; band += BAND_WARPS) {
    const int x = band * CUF_BAND_COLUMNS + 2 * lane_in_group ();
    int levels[FIRST + SECOND][4];
    float dithers[4];
    unsigned inside = 0;

    RowFilter<FIRST> (part.sources[0]).template filter<1> (band, band, 0, levels);
    if constexpr (SECOND > 0)
      RowFilter<SECOND> (part.sources[1]).template filter<1> (band, band, 0, levels + FIRST);
    CUF_UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
      const int column = tile.x + x + pixel % 2,
                row = tile.y + lane_group () + pixel / 2 * CUF_GROUPS;

      inside |= cuf_rect_contains (&part.content, column, row) << pixel;
      dithers[pixel] = cuf_resize_dither (Family::sample_bytes == 2 && job.dithers, column, row);
    }
    if (job.dst[0].sample_bytes == 1)
      mix_pixels<uint8_t> (job, part, levels, x, inside, dithers);
    else
      mix_pixels<uint16_t> (job, part, levels, x, inside, {});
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
