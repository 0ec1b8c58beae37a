/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize for any depth and ratio, in 64-bit sums.
 *
 * A block makes a piece of one output row, a pixel for each thread. It filters the input's
 * columns into shared memory, a stretch at a time, and each thread adds the taps of its own that
 * fall into the stretch. */
#pragma once

#include "kernels/device/texel.cuh"
#include "kernels/resize/job.h"

/* Filters `count` columns from `first` into planes of intermediates, one for each channel. */
template <typename L>
CUF_INLINE void
filter_stretch (const CufResizeJob &job, const CufGrid &grid, const CufResizeAxis &axis, int y,
    int first, int count, int32_t *middles)
{
  const CufSpan span = cuf_resize_spans (&job, axis.spans)[y];
  const int32_t *weights = cuf_resize_weights (&job, &axis, y);
  const CufBits bits = L::sample_bytes == 1 ? CufBits{ 8, 0 } : job.in_bits;
  const bool whole = has_whole_texels<L> (grid);

  for (int x = threadIdx.x; x < count; x += CUF_GENERAL_THREADS) {
    const uint8_t *at = cuf_grid_row (&grid, span.first) + (first + x) * L::step;
    int64_t sums[L::channels] = {};

#pragma unroll 8
    for (int tap = 0; tap < span.count; tap++) {
      const uint32_t texel = load_texel<L> (at + ptrdiff_t (tap) * grid.pitch, whole);
      const int32_t weight = __ldg (weights + tap);
      CUF_UNROLL
      for (int c = 0; c < L::channels; c++)
        sums[c] += int64_t (weight) * cuf_bits_decode (bits, channel_of<L> (texel, c));
    }
    CUF_UNROLL
    for (int c = 0; c < L::channels; c++)
      middles[c * count + x] =
          cuf_round_shift64 (sums[c], cuf_resize_middle_shift (job.wide, bits.depth));
  }
}

/* Adds a source's sums for pixel x, which the block's pixels from `left` to `right` surround. */
CUF_INLINE void
sum_source (const CufResizeJob &job, const CufResizeSource &source, int left, int right, int x,
    int y, int64_t (&sums)[CUF_MAX_CHANNELS])
{
  const CufSpan *spans = cuf_resize_spans (&job, source.x.spans);
  const CufSpan own = x >= left && x < right ? spans[x] : CufSpan{ 0, 0 };
  const int end = spans[right - 1].first + spans[right - 1].count;
  const int stretch = CUF_GENERAL_SPAN / source.channels;
  int32_t *middles = (int32_t *) shared_memory ();

  for (int first = spans[left].first; first < end; first += stretch) {
    const int count = min (stretch, end - first);

    for (int i = 0, channel = 0; i < source.n_grids; i++) {
      const CufGrid &grid = job.src[source.first_grid + i];
      with_layout (grid, [&] (auto layout) {
        filter_stretch<decltype (layout)> (
            job, grid, source.y, y, first, count, middles + channel * count);
      });
      channel += grid.channels;
    }
    __syncthreads ();

    const int stop = min (own.first + own.count, first + count);
#pragma unroll 4
    for (int column = max (own.first, first); column < stop; column++) {
      const int32_t weight = __ldg (cuf_resize_weights (&job, &source.x, x) + (column - own.first));
      CUF_UNROLL
      for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
        if (c < source.channels)
          sums[c] += int64_t (weight) * middles[c * count + column - first];
      }
    }
    __syncthreads ();
  }
}

CUF_KERNEL (cuf_resize_general, CufResizeJob, CUF_GENERAL_THREADS)
{
  int2 tile;
  const CufResizePart &part = find_tile (job.parts, tile);
  const int tile_left = tile.x * part.tile_width,
            tile_right = min (tile_left + part.tile_width, part.width);
  const int left = max (tile_left, part.content.x),
            right = min (tile_right, part.content.x + part.content.width);
  const int x = tile_left + threadIdx.x, y = tile.y;
  int32_t levels[CUF_MAX_CHANNELS] = {};

  for (int i = 0; i < part.n_sources && left < right && cuf_rect_contains (&part.content, left, y);
       i++) {
    int64_t sums[CUF_MAX_CHANNELS] = {};

    sum_source (job, part.sources[i], left, right, x, y, sums);
    /* A second source is chroma, after one level of luma. */
    CUF_UNROLL
    for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
      if (i == 0)
        levels[c] = cuf_resize_level (job.wide, sums[c]);
      else if (c > 0)
        levels[c] = cuf_resize_level (job.wide, sums[c - 1]);
    }
  }

  for (int i = 0; i < part.n_outputs && x < tile_right; i++) {
    const CufResizeOutput output = part.outputs[i];
    const CufGrid &grid = job.dst[output.grid];
    cuf_store_sample (cuf_grid_at (&grid, x, y, output.channel), grid.sample_bytes,
        cuf_rect_contains (&part.content, x, y)
            ? cuf_resize_finish (&part, job.out_bits, i, levels, CUF_MAX_CHANNELS)
            : output.border);
  }
}
