/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block counts a part of one tile in shared memory, with each thread walking down a column, which
 * gives the Laplacian for two more loads. Codes of over 12 bits have too many bins for that, and
 * are counted in place. Then a block for each tile sums its bins into a table. */
#include "kernels/device/block.cuh"
#include "kernels/equalize/kernels.h"

constexpr int MOST_SHARED_BINS = 1 << 12;

static_assert (CUF_COUNT_THREADS == CUF_HISTOGRAM_BINS);

CUF_INLINE void
add_lanes (unsigned long long *total, unsigned long long own)
{
  const auto sum = reduce_lanes (own, [] (auto a, auto b) { return a + b; });

  if (lane () == 0)
    atomicAdd (total, sum);
}

template <int SAMPLE_BYTES>
CUF_INLINE void
count_luma (const CufCountJob &job)
{
  using Square = std::conditional_t<SAMPLE_BYTES == 1, int32_t, int64_t>;
  __shared__ uint32_t histogram[CUF_HISTOGRAM_BINS];
  __shared__ uint32_t deep_counts[SAMPLE_BYTES == 1 ? 1 : MOST_SHARED_BINS];
  __shared__ CufLumaSums sums;
  const CufTiles &tiles = job.tiles;
  const CufGrid &grey = job.grey;
  const int per_tile = job.block_columns * job.block_rows, tile = blockIdx.x / per_tile,
            part = blockIdx.x % per_tile;
  const int column = part % job.block_columns * CUF_COUNT_COLUMNS + threadIdx.x % CUF_COUNT_COLUMNS,
            row = part / job.block_columns * CUF_COUNT_ROWS +
      threadIdx.x / CUF_COUNT_COLUMNS * CUF_COUNT_THREAD_ROWS;
  const int x = tile % tiles.columns * tiles.width + column,
            top = tile / tiles.columns * tiles.height + row,
            rows = column < tiles.width ? cuf_min (CUF_COUNT_THREAD_ROWS, tiles.height - row) : 0,
            own_rows = x < grey.width ? cuf_min (rows, grey.height - top) : 0;
  const auto code = [&] (const uint8_t *line, int at) {
    return cuf_count_code (&job, SAMPLE_BYTES, line, at);
  };
  CufBin *bins = tiles.bins + tile * tiles.n_bins;
  const int n_deep_counts =
      SAMPLE_BYTES == 2 && tiles.n_bins <= MOST_SHARED_BINS ? tiles.n_bins : 0;
  int luma = 0, edges = 0;
  Square squared_edges = 0;

  histogram[threadIdx.x] = 0;
  for (int bin = threadIdx.x; bin < n_deep_counts; bin += CUF_COUNT_THREADS)
    deep_counts[bin] = 0;
  if (threadIdx.x == 0)
    sums = {};
  __syncthreads ();

  if (own_rows > 0) {
    const int left = cuf_mirrored (x - 1, grey.width), right = cuf_mirrored (x + 1, grey.width);
    const uint8_t *line = cuf_grid_row (&grey, top),
                  *after = cuf_grid_row (&grey, cuf_mirrored (top + own_rows, grey.height));
    int above = code (cuf_grid_row (&grey, cuf_mirrored (top - 1, grey.height)), x),
        own = code (line, x);

#pragma unroll 8
    for (int i = 0; i < own_rows; i++) {
      const uint8_t *next = i + 1 < own_rows ? line + grey.pitch : after;
      const int below = code (next, x),
                edge = above + below + code (line, left) + code (line, right) - 4 * own;

      atomicAdd (&histogram[SAMPLE_BYTES == 1 ? own : cuf_histogram_bin (&job, own)], 1);
      if (n_deep_counts > 0)
        atomicAdd (&deep_counts[cuf_bin_of (&tiles, own)], 1);
      else if (SAMPLE_BYTES == 2)
        atomicAdd (&bins[cuf_bin_of (&tiles, own)].count, 1);
      luma += own;
      edges += edge;
      squared_edges += Square (edge) * edge;
      above = own, own = below, line = next;
    }
  }
  /* What a tile has beyond the frame counts for its table alone. */
  for (int i = cuf_max (own_rows, 0); i < rows; i++) {
    const int mirrored = code (
        cuf_grid_row (&grey, cuf_mirrored (top + i, grey.height)), cuf_mirrored (x, grey.width));

    atomicAdd (&bins[cuf_bin_of (&tiles, mirrored)].count, 1);
  }
  add_lanes (&sums.luma, luma);
  add_lanes (&sums.edges, edges);
  add_lanes (&sums.squared_edges, squared_edges);
  __syncthreads ();

  const uint32_t count = histogram[threadIdx.x];
  if (count > 0)
    atomicAdd (&job.results->histogram[threadIdx.x], count);
  if (count > 0 && SAMPLE_BYTES == 1)
    atomicAdd (&bins[cuf_bin_of (&tiles, threadIdx.x)].count, count);
  for (int bin = threadIdx.x; bin < n_deep_counts; bin += CUF_COUNT_THREADS) {
    if (deep_counts[bin] > 0)
      atomicAdd (&bins[bin].count, deep_counts[bin]);
  }
  if (threadIdx.x < sizeof sums / sizeof sums.luma)
    atomicAdd (&job.results->sums.luma + threadIdx.x, (&sums.luma)[threadIdx.x]);
}

CUF_INLINE void
make_table (const CufTableJob &job)
{
  __shared__ BlockMemory<uint32_t> memory;
  __shared__ CufTableMarks marks;
  const int n_bins = job.tiles.n_bins, share = cuf_div_up (n_bins, CUF_TABLE_THREADS),
            first = threadIdx.x * share, end = cuf_min (first + share, n_bins);
  CufBin *bins = job.tiles.bins + blockIdx.x * n_bins;
  uint32_t own = 0;

  for (int bin = first; bin < end; bin++)
    own += cuf_table_count (&job, &bins[bin]);

  const BlockSum<uint32_t> sum = sum_over_block (own, memory);
  uint32_t through = sum.through - own;
  for (int bin = first; job.method != CUF_EQUALIZE_CLAHE && own > 0 && bin < end; bin++) {
    const uint32_t before = through;

    through += cuf_table_count (&job, &bins[bin]);
    cuf_table_mark (&job, bin, before, through, &marks);
  }
  __syncthreads ();

  through = sum.through - own;
  for (int bin = first; bin < end; bin++) {
    through += cuf_table_count (&job, &bins[bin]);
    bins[bin].code = cuf_table_code (&job, bin, through, sum.all, &marks);
  }
}

CUF_DEFINE_KERNELS (CUF_EQUALIZE_KERNELS)
