/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block makes a tile of 32 x 32 pixels of one slot, and each of its warps a strip of 8 rows. A
 * single slot cannot fill the GPU, so there twice as many warps take 4 rows each. In a steep
 * reduction a strip would take too long, so eight blocks share a tile, and a warp has one row.
 *
 * For each grid of the source, a warp takes the columns that it needs in spans of some bytes, so
 * that any scale fits the same shared memory. A span has two steps:
 *
 * - Down. The lanes share out the strip's rows. They read whole chunks, whatever channels those
 *   hold, filter them down the columns two taps at a time, and leave the means in shared memory.
 * - Along. A lane has a column of pixels, which share their weights. It adds those of their taps
 *   that lie in the span.
 *
 * At the end each lane converts, normalises and stores its pixels. */
#include "common/rect.h"
#include "kernels/shared/weigh/texels.cuh"
#include "kernels/tensor/kernels.h"

/* In each span, the warp waits for the lane with the most taps there. So a steep one is long. */
template <int ROWS>
constexpr int SPAN_BYTES = ROWS == 1 ? 3 * CUF_LANES *CHUNK : 192;

static_assert (CUF_TENSOR_TILE_WIDTH == CUF_LANES, "a lane has a column");

/* The four spare floats put neighbouring rows in different banks. */
template <int ROWS>
using MeanRow = float[SPAN_BYTES<ROWS> + 4];

/* Some of a grid's columns. */
struct Span {
  int first, last;
  int start; /* in a row: the first byte to read, which starts a chunk if the rows allow it */
  int end;   /* the byte after the last sample */
};

/* Of a lane's pixels, by component or by channel. */
template <int ROWS>
using Column = float[CUF_COLORS][ROWS];

template <int ROWS, typename Body>
CUF_INLINE void
for_each_number (Body body)
{
  CUF_UNROLL
  for (int i = 0; i < CUF_COLORS * ROWS; i++)
    body (i / ROWS, i % ROWS);
}

CUF_INLINE void
fetch_slot (const CufTensorJob &job, int index, CufTensorSlot &slot)
{
  static_assert (
      sizeof slot <= CUF_TENSOR_BATCH_THREADS * sizeof (uint32_t), "each thread fetches one word");
  if (threadIdx.x * sizeof (uint32_t) < job.entry_bytes) {
    ((uint32_t *) &slot)[threadIdx.x] = job.table
        ? __ldg ((const uint32_t *) cuf_tensor_slot (&job, index) + threadIdx.x)
        : ((const uint32_t *) &job.only)[threadIdx.x];
  }
  __syncthreads ();
}

/* Rows whose chunks are not aligned come only from other people's memory. */
CUF_INLINE bool
has_aligned_chunks (const CufGrid &grid)
{
  return grid.pitch % CHUNK == 0;
}

CUF_INLINE Span
span_from (const CufGrid &grid, int span_bytes, int first, int last_needed)
{
  const int offset = first * grid.step;
  const int lead = has_aligned_chunks (grid) ? int (uintptr_t (grid.data + offset) % CHUNK) : 0;
  const int pixel_bytes = (grid.channels - 1) * grid.channel_step + grid.sample_bytes;
  const int room = span_bytes - lead - pixel_bytes;
  /* Most strips need one span, and so no division. */
  const int last =
      (last_needed - first) * grid.step <= room ? last_needed : first + room / grid.step;

  return { first, last, offset - lead, last * grid.step + pixel_bytes };
}

/* `weights` holds that of the upper row in its low half. */
CUF_INLINE void
add_two_rows (
    const Chunk &upper, const Chunk &lower, uint32_t mask, uint32_t weights, int (&sums)[CHUNK])
{
  CUF_UNROLL
  for (int i = 0; i < CHUNK; i += 4) {
    const uint32_t a = upper[i / 4] & mask, b = lower[i / 4] & mask;
    const uint32_t low = __byte_perm (a, b, INTERLEAVE_LOW),
                   high = __byte_perm (a, b, INTERLEAVE_HIGH);

    sums[i] = dot2<false> (weights, low, sums[i]);
    sums[i + 1] = dot2<true> (weights, low, sums[i + 1]);
    sums[i + 2] = dot2<false> (weights, high, sums[i + 2]);
    sums[i + 3] = dot2<true> (weights, high, sums[i + 3]);
  }
}

/* AT_ONCE rows are in flight together. */
template <bool CUBIC, int SAMPLE_BYTES, bool ALIGNED, int AT_ONCE = 2>
CUF_INLINE void
filter_chunk_down (
    const CufTensorSource &source, const CufTaps &taps, int offset, int end, float *means)
{
  const uint32_t mask = SAMPLE_BYTES == 1 ? ~0U : source.data_mask;
  const auto load = [&] (int y) {
    const uint8_t *row = cuf_grid_row (&source.grid, y);

    return ALIGNED ? load_aligned<CHUNK / 4> (row + offset)
                   : load_unaligned<CHUNK / 4> (row, end, offset);
  };
  int sums[CHUNK] = {}, total = 0;

#pragma unroll 1
  for (int top = taps.first; top <= taps.last; top += AT_ONCE) {
    Chunk rows[AT_ONCE];

    CUF_UNROLL
    for (int i = 0; i < AT_ONCE; i++)
      rows[i] = load (i ? min (top + i, taps.last) : top);
    if (SAMPLE_BYTES == 1 && source.weighing.alpha_bits)
      weigh_texels (source.weighing, rows);
    CUF_UNROLL
    for (int i = 0; i < AT_ONCE; i += 2) {
      const int tap = top + i,
                first = cuf_row_weight (&source, &taps, tap, CUBIC) * (i == 0 || tap <= taps.last),
                second = cuf_row_weight (&source, &taps, tap + 1, CUBIC) * (tap < taps.last);

      total += first + second;
      add_two_rows (rows[i], rows[i + 1], mask, __byte_perm (first, second, LOW_HALVES), sums);
    }
  }

  const float share = 1 / float (total);
  const auto mean = [&] (int i) { return cuf_column_sum (sums, i, SAMPLE_BYTES) * share; };
  CUF_UNROLL
  for (int i = 0; i < CHUNK / SAMPLE_BYTES; i += 4)
    *(float4 *) &means[i] = make_float4 (mean (i), mean (i + 1), mean (i + 2), mean (i + 3));
}

template <bool CUBIC, int ROW_LANES, int SAMPLE_BYTES>
CUF_INLINE void
filter_down (const CufTensorSource &source, const Span &span, const CufTaps &taps, float *means)
{
#pragma unroll 1
  for (int at = lane () % ROW_LANES * CHUNK; span.start + at < span.end; at += ROW_LANES * CHUNK) {
    float *to = &means[at / SAMPLE_BYTES];

    if (has_aligned_chunks (source.grid))
      filter_chunk_down<CUBIC, SAMPLE_BYTES, true, ROW_LANES == CUF_LANES ? 8 : 2> (
          source, taps, span.start + at, span.end, to);
    else
      filter_chunk_down<CUBIC, SAMPLE_BYTES, false> (source, taps, span.start + at, span.end, to);
  }
}

/* Also adds the taps' weights to `total`. */
template <bool CUBIC, int ROWS>
CUF_INLINE void
filter_along (const CufTensorSource &source, const Span &span, const CufTaps &taps,
    const MeanRow<ROWS> *means, Column<ROWS> &sums, float &total)
{
  const int halve = source.grid.sample_bytes - 1, step = source.grid.step >> halve;
  const int first = max (taps.first, span.first), last = min (taps.last, span.last);
  const int places[] = { source.places[0], source.places[1], source.places[2] };
  const float slope = source.x.slope;
  int sample = first * step - (span.start >> halve);
  float steps = float (first - taps.whole);

#pragma unroll 1
  for (int tap = first; tap <= last; tap++, steps++, sample += step) {
    const float weight = cuf_tap_weight (&taps, steps, slope, CUBIC);

    total += weight;
    CUF_UNROLL
    for (int c = 0; c < CUF_COLORS; c++) {
      if (places[c] < 0)
        continue;
      CUF_UNROLL
      for (int row = 0; row < ROWS; row++)
        sums[c][row] += weight * means[row][sample + places[c]];
    }
  }
}

/* The strip overlaps the content. Its pixels beyond that repeat the edge, and nobody uses them. */
template <bool CUBIC, int ROWS>
CUF_INLINE void
filter_source (const CufTensorSource &source, const CufRect &content, const CufRect &strip,
    MeanRow<ROWS> *means, Column<ROWS> &components)
{
  constexpr int ROW_LANES = CUF_LANES / ROWS;
  const int row = lane () / ROW_LANES;
  const CufTaps across = cuf_taps (
                    &source.x, cuf_clamp (strip.x + lane () - content.x, 0, content.width - 1)),
                down = cuf_taps (
                    &source.y, cuf_clamp (strip.y + row - content.y, 0, content.height - 1));
  const int last_needed = __shfl_sync (ALL_LANES, across.last, CUF_LANES - 1);
  float total = 0;

  for (int first = __shfl_sync (ALL_LANES, across.first, 0); first <= last_needed;) {
    const Span span = span_from (source.grid, SPAN_BYTES<ROWS>, first, last_needed);

    if (source.grid.sample_bytes == 1)
      filter_down<CUBIC, ROW_LANES, 1> (source, span, down, means[row]);
    else
      filter_down<CUBIC, ROW_LANES, 2> (source, span, down, means[row]);
    __syncwarp ();
    filter_along<CUBIC, ROWS> (source, span, across, means, components, total);
    __syncwarp ();
    first = span.last + 1;
  }

  const float share = 1 / total;
  for_each_number<ROWS> (
      [&] (int c, int row) { components[c][row] *= source.places[c] < 0 ? 1 : share; });
}

template <bool CUBIC, int ROWS>
CUF_INLINE void
find_codes (const CufTensorJob &job, const CufTensorSlot &slot, const CufRect &strip,
    MeanRow<ROWS> *means, Column<ROWS> &codes)
{
  Column<ROWS> components = {};

  for (int i = 0; i < slot.n_sources; i++)
    filter_source<CUBIC, ROWS> (slot.sources[i], slot.content, strip, means, components);

  if (slot.light) {
    CUF_UNROLL
    for (int row = 0; row < ROWS; row++) {
      float pixel[] = { components[0][row], components[1][row], components[2][row] };

      cuf_slot_change_light (&job, &slot, pixel);
      codes[0][row] = pixel[0], codes[1][row] = pixel[1], codes[2][row] = pixel[2];
    }
  } else if (slot.converts) {
    for_each_number<ROWS> ([&] (int c, int row) {
      const float pixel[] = { components[0][row], components[1][row], components[2][row] };

      codes[c][row] = cuf_slot_code (&slot, cuf_slot_mix (&slot, c, pixel));
    });
  } else {
    for_each_number<ROWS> (
        [&] (int c, int row) { codes[c][row] = cuf_nearest_code (components[c][row]); });
  }
}

template <int ROWS>
CUF_INLINE void
add_border (
    const CufTensorJob &job, const CufRect content, const CufRect &strip, Column<ROWS> &codes)
{
  const int x = strip.x + lane ();

  if (cuf_rect_contains (&content, x, strip.y) &&
      cuf_rect_contains (&content, x, strip.y + ROWS - 1))
    return;
  for_each_number<ROWS> ([&] (int c, int row) {
    codes[c][row] = cuf_rect_contains (&content, x, strip.y + row) ? codes[c][row] : job.border[c];
  });
}

/* Needs no branches: rows below the slot go to its last row, which is written after them. */
template <CufNumberType TYPE, int ROWS>
CUF_INLINE void
store_column (const CufTensorJob &job, int slot, const CufTurnedOrder &order, int x, int top,
    const Column<ROWS> &codes)
{
  CUF_UNROLL
  for (int c = 0; c < CUF_COLORS && c < job.channels; c++) {
    uint8_t *channel = cuf_slot_channel (&job, slot, c);

    CUF_UNROLL
    for (int row = ROWS - 1; row >= 0; row--) {
      const uint32_t pixel =
          order.origin + x * order.step_x + min (top + row, order.height - 1) * order.step_y;

      cuf_slot_store (&job, TYPE, channel + pixel * job.pixel_bytes, c, codes[c][row]);
    }
  }
}

template <bool CUBIC, int THREADS, int SHARERS>
CUF_INLINE void
make_tile (const CufTensorJob &job)
{
  constexpr int WARPS = THREADS / CUF_LANES, ROWS = CUF_TENSOR_TILE_HEIGHT / WARPS / SHARERS;
  __shared__ CufTensorSlot slot;
  __shared__ __align__ (16) MeanRow<ROWS> means[WARPS][ROWS];
  const unsigned slot_tiles = job.tiling.end_block, number = blockIdx.x / SHARERS,
                 index = number / slot_tiles;
  const int2 tile = locate_block (number - index * slot_tiles, job.tiling);
  Column<ROWS> codes;

  static_assert (
      CUF_TENSOR_TILE_WIDTH == CUF_TENSOR_TILE_HEIGHT, "turned slots have the same tiles");
  fetch_slot (job, index, slot);

  const int2 place = slot.turn.transpose ? make_int2 (tile.y, tile.x) : tile;
  const CufRect strip = { place.x * CUF_LANES,
    place.y * CUF_TENSOR_TILE_HEIGHT + (int (blockIdx.x % SHARERS) * WARPS + warp ()) * ROWS,
    CUF_LANES, ROWS };
  const int x = strip.x + lane ();
  if (slot.n_sources > 0 && cuf_rects_overlap (strip, slot.content)) {
    find_codes<CUBIC, ROWS> (job, slot, strip, means[warp ()], codes);
    add_border (job, slot.content, strip, codes);
  } else {
    for_each_number<ROWS> ([&] (int c, int row) { codes[c][row] = job.border[c]; });
  }

  const CufTurnedOrder order = cuf_turned_order (slot.turn, job.width, job.height);
  if (x >= order.width || strip.y >= order.height)
    return;
  if (job.type == CUF_FLOAT32)
    store_column<CUF_FLOAT32> (job, index, order, x, strip.y, codes);
  else if (job.type == CUF_FLOAT16)
    store_column<CUF_FLOAT16> (job, index, order, x, strip.y, codes);
  else
    store_column<CUF_UINT8> (job, index, order, x, strip.y, codes);
}

CUF_DEFINE_KERNELS (CUF_TENSOR_KERNELS)
