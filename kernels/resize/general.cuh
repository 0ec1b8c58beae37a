/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize for any depth and ratio, in 64-bit sums.
 *
 * A block makes a piece of one output row. It filters the input's columns into shared memory, a
 * stretch at a time and blind to channels. A subgroup of threads for each output pixel then adds
 * the taps that fall into the stretch. The steeper the reduction, the fewer and larger the
 * subgroups. */
#pragma once

#include "kernels/device/bytes.cuh"
#include "kernels/device/ptx.cuh"
#include "kernels/resize/job.h"

/* Adds some taps of every sample in a unit. */
template <int TAPS, typename Sample, int SAMPLES>
CUF_INLINE void
add_taps (
    const uint32_t (&units)[TAPS], const int32_t *weights, CufBits bits, int64_t (&sums)[SAMPLES])
{
  if constexpr (SAMPLES == 4 && TAPS > 1) {
    /* Two taps at a time by halves of their weights, since 64-bit products are slow. */
    int high[4] = {}, low[4] = {};

    CUF_UNROLL
    for (int i = 0; i < TAPS; i += 2) {
      const int32_t first = __ldg (weights + i), second = __ldg (weights + i + 1);
      const uint32_t lows = __byte_perm (first, second, LOW_HALVES);
      /* A low half counts as signed, so its high half is rounded to make up for that. */
      const uint32_t highs = __byte_perm (first + 0x8000, second + 0x8000, HIGH_HALVES);

      CUF_UNROLL
      for (int j = 0; j < 4; j += 2) {
        const uint32_t bytes =
            __byte_perm (units[i], units[i + 1], j ? INTERLEAVE_HIGH : INTERLEAVE_LOW);

        high[j] = dot2<false> (highs, bytes, high[j]);
        low[j] = dot2<false> (lows, bytes, low[j]);
        high[j + 1] = dot2<true> (highs, bytes, high[j + 1]);
        low[j + 1] = dot2<true> (lows, bytes, low[j + 1]);
      }
    }
    CUF_UNROLL
    for (int j = 0; j < 4; j++)
      sums[j] += int64_t (high[j]) * 0x10000 + low[j];
  } else {
    CUF_UNROLL
    for (int i = 0; i < TAPS; i++) {
      const int32_t weight = __ldg (weights + i);

      CUF_UNROLL
      for (int j = 0; j < SAMPLES; j++)
        sums[j] += int64_t (weight) * cuf_bits_decode (bits, units[i] >> 8 * sizeof (Sample) * j);
    }
  }
}

/* Filters the columns of `count` samples from `top`. A thread loads a Unit of them at a time. */
template <typename Sample, typename Unit>
CUF_INLINE void
filter_stretch (const CufResizeJob &job, const uint8_t *top, int pitch, int count,
    const int32_t *weights, int taps, int32_t *middles)
{
  constexpr int SAMPLES = sizeof (Unit) / sizeof (Sample);
  const CufBits bits = sizeof (Sample) == 1 ? CufBits{ 8, 0 } : job.in_bits;

  for (int x = threadIdx.x * SAMPLES; x < count; x += CUF_GENERAL_THREADS * SAMPLES) {
    const uint8_t *at = top + x * sizeof (Sample);
    int64_t sums[SAMPLES] = {};
    int tap = 0;
    /* The loads of a batch are in flight together. */
    const auto add_batches = [&] (auto size) {
#pragma unroll 1
      for (; tap + size.value <= taps; tap += size.value) {
        uint32_t units[size.value];

        CUF_UNROLL
        for (int i = 0; i < size.value; i++, at += pitch)
          units[i] = __ldg ((const Unit *) at);
        add_taps<size.value, Sample> (units, weights + tap, bits, sums);
      }
    };

    add_batches (std::integral_constant<int, 16> ());
    add_batches (std::integral_constant<int, 4> ());
    add_batches (std::integral_constant<int, 1> ());
    CUF_UNROLL
    for (int j = 0; j < SAMPLES; j++)
      middles[x + j] = cuf_round_shift64 (sums[j], cuf_resize_middle_shift (job.wide, bits.depth));
  }
}

/* Stages the intermediates of `width` pixels from `first`, for output row y. Returns the first
 * pixel's, which are spaced as the grid's samples are. */
template <typename Sample>
CUF_INLINE const int32_t *
stage_stretch (const CufResizeJob &job, const CufGrid &grid, const CufResizeAxis &axis, int y,
    int first, int width)
{
  const CufTapSpan span = cuf_resize_spans (&job, &axis)[y];
  const int32_t *weights = cuf_resize_weights (&job, &axis, y);
  const uint8_t *top = cuf_grid_at (&grid, first, span.first, 0);
  const int bytes = cuf_grid_row_bytes (&grid) - (grid.width - width) * grid.step;
  int32_t *middles = (int32_t *) shared_memory ();

  if (grid.pitch % 4) {
    filter_stretch<Sample, Sample> (
        job, top, grid.pitch, bytes / sizeof (Sample), weights, span.count, middles);
    return middles;
  }

  const int skew = uintptr_t (top) % 4;
  filter_stretch<Sample, uint32_t> (
      job, top - skew, grid.pitch, (skew + bytes) / sizeof (Sample), weights, span.count, middles);
  return middles + skew / sizeof (Sample);
}

/* The threads that share an output pixel: a power of two, within a warp. */
struct Subgroup {
  int size, member, x;

  __device__ Subgroup (int tile_left, int tile_width)
  {
    constexpr int LANE_BITS = 5;
    int bits = 0;

    static_assert (CUF_LANES == 1 << LANE_BITS);
    while (bits < LANE_BITS && tile_width << (bits + 1) <= CUF_GENERAL_THREADS)
      bits++;
    size = 1 << bits;
    member = threadIdx.x & (size - 1);
    x = tile_left + (threadIdx.x >> bits);
  }

  __device__ int64_t add_up (int64_t sum) const
  {
    for (int distance = size / 2; distance > 0; distance /= 2)
      sum += __shfl_xor_sync (ALL_LANES, sum, distance);
    return sum;
  }
};

/* A grid's sums for the subgroup's pixel. The block's content runs from `left` to `right`. */
CUF_INLINE void
sum_grid (const CufResizeJob &job, const CufResizeSource &source, const CufGrid &grid,
    const Subgroup &subgroup, int left, int right, int y, int64_t (&sums)[CUF_MAX_CHANNELS])
{
  const CufTapSpan *spans = cuf_resize_spans (&job, &source.x);
  const CufTapSpan own =
      subgroup.x >= left && subgroup.x < right ? spans[subgroup.x] : CufTapSpan{ 0, 0 };
  const int32_t *weights = cuf_resize_weights (&job, &source.x, min (subgroup.x, right - 1));
  const int end = spans[right - 1].first + spans[right - 1].count;
  const int halve = grid.sample_bytes - 1;
  const int step = grid.step >> halve, channel_step = grid.channel_step >> halve;

  for (int first = spans[left].first; first < end; first += CUF_GENERAL_STRETCH) {
    const int width = min (CUF_GENERAL_STRETCH, end - first);
    const int stop = min (own.first + own.count, first + width);
    const int32_t *middles = grid.sample_bytes == 1
        ? stage_stretch<uint8_t> (job, grid, source.y, y, first, width)
        : stage_stretch<uint16_t> (job, grid, source.y, y, first, width);
    __syncthreads ();

#pragma unroll 4
    for (int x = max (own.first, first) + subgroup.member; x < stop; x += subgroup.size) {
      const int32_t weight = __ldg (weights + (x - own.first));

      CUF_UNROLL
      for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
        if (c < grid.channels)
          sums[c] += int64_t (weight) * middles[(x - first) * step + c * channel_step];
      }
    }
    __syncthreads ();
  }
}

CUF_INLINE void
find_levels (const CufResizeJob &job, const CufResizePart &part, const Subgroup &subgroup, int left,
    int right, int y, int32_t (&levels)[CUF_MAX_CHANNELS])
{
  int n_levels = 0;

  for (int s = 0; s < part.n_sources; s++) {
    const CufResizeSource &source = part.sources[s];

    for (int i = 0; i < source.n_grids; i++) {
      const CufGrid &grid = job.src[source.first_grid + i];
      int64_t sums[CUF_MAX_CHANNELS] = {};

      sum_grid (job, source, grid, subgroup, left, right, y, sums);
      CUF_UNROLL
      for (int c = 0; c < CUF_MAX_CHANNELS && c < grid.channels; c++, n_levels++) {
        const int32_t level = cuf_resize_level (job.wide, subgroup.add_up (sums[c]));

        /* Constant indices keep the levels in registers. */
        CUF_UNROLL
        for (int j = 0; j < CUF_MAX_CHANNELS; j++)
          levels[j] = j == n_levels ? level : levels[j];
      }
    }
  }
}

CUF_INLINE void
resize_general (const CufResizeJob &job)
{
  int2 tile;
  const CufResizePart &part = find_tile (job.parts, tile);
  const int tile_left = tile.x * part.tile_width, y = tile.y;
  const int tile_right = min (tile_left + part.tile_width, part.width);
  const int left = max (tile_left, part.content.x);
  const int right = min (tile_right, part.content.x + part.content.width);
  const Subgroup subgroup (tile_left, part.tile_width);
  int32_t levels[CUF_MAX_CHANNELS] = {};

  if (left < right && cuf_rect_contains (&part.content, left, y))
    find_levels (job, part, subgroup, left, right, y, levels);

  for (int i = subgroup.member; i < part.n_outputs && subgroup.x < tile_right; i += subgroup.size) {
    const CufResizeOutput output = part.outputs[i];
    const CufGrid &grid = job.dst[output.grid];
    cuf_store_sample (cuf_grid_at (&grid, subgroup.x, y, output.channel), grid.sample_bytes,
        cuf_rect_contains (&part.content, subgroup.x, y)
            ? cuf_resize_finish (&part, job.out_bits, i, levels, CUF_MAX_CHANNELS,
                  cuf_resize_dither (job.dithers, subgroup.x, y))
            : output.border);
  }
}
