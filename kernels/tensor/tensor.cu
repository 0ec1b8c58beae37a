/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block makes a tile of 64 x 16 pixels of one slot.
 *
 * For each grid of the source, it takes the columns that the tile needs in chunks of 256 bytes, so
 * that any scale fits the same shared memory. A chunk has two steps:
 *
 * - Down. 16 threads share each of the tile's rows. They read whole words, whatever channels those
 *   hold, filter them down the columns, and leave the sums in shared memory.
 * - Along. A thread has 4 pixels, one above the other, which share their weights. It adds those of
 *   their taps that lie in the chunk.
 *
 * At the end each thread converts, normalises and stores its 4 pixels. */
#include "kernels/device/bytes.cuh"
#include "kernels/tensor/kernels.h"

constexpr int TILE_WIDTH = CUF_TENSOR_TILE_WIDTH, TILE_HEIGHT = CUF_TENSOR_TILE_HEIGHT;
constexpr int WORD = 4, CHUNK_BYTES = 256;
constexpr int ROW_THREADS = CUF_TENSOR_THREADS / TILE_HEIGHT;
constexpr int THREAD_WORDS = CHUNK_BYTES / WORD / ROW_THREADS;
constexpr int THREAD_PIXELS = TILE_WIDTH * TILE_HEIGHT / CUF_TENSOR_THREADS;

struct Shared {
  alignas (16) float column_sums[TILE_HEIGHT][CHUNK_BYTES];
  CufTensorSlot slot;
};

/* Some of a grid's columns. */
struct Chunk {
  int first, last;
  const uint8_t *start; /* in the grid's first row; the word that holds the first sample */
  int lead;             /* the bytes before that sample */
  int bytes;            /* from `start` to the end of the last sample */
};

/* Of a thread's pixels, by component. */
using Components = float[CUF_COLORS][THREAD_PIXELS];

CUF_INLINE void
fetch_slot (const CufTensorJob &job, int index, CufTensorSlot &slot)
{
  constexpr int words = sizeof slot / WORD;

  static_assert (words <= CUF_TENSOR_THREADS, "each thread fetches one word");
  if (threadIdx.x < words) {
    ((uint32_t *) &slot)[threadIdx.x] = job.table
        ? __ldg ((const uint32_t *) &job.table[index] + threadIdx.x)
        : ((const uint32_t *) &job.only)[threadIdx.x];
  }
  __syncthreads ();
}

/* Rows whose words are not aligned come only from other people's memory. */
template <bool ALIGNED>
CUF_INLINE uint32_t
load_word (const uint8_t *at, int bytes_left)
{
  if (ALIGNED)
    return __ldg ((const uint32_t *) at);

  uint32_t word = 0;
  for (int i = 0; i < WORD && i < bytes_left; i++)
    word |= uint32_t (__ldg (at + i)) << 8 * i;
  return word;
}

/* Makes the sample the last bits of the float 2^23, which is quicker than converting it. */
template <int SAMPLE_BYTES>
CUF_INLINE float
sample_of_word (uint32_t word, int index)
{
  const int selector = SAMPLE_BYTES == 1 ? pick (A0 + index, B0, B0, B3)
                                         : pick (A0 + 2 * index, A1 + 2 * index, B0, B3);

  return __uint_as_float (__byte_perm (word, __float_as_uint (0x1p23F), selector)) - 0x1p23F;
}

template <bool CUBIC, int SAMPLE_BYTES, bool ALIGNED>
CUF_INLINE void
filter_down (const CufTensorSource &source, const Chunk &chunk, int y, float *column_sums)
{
  constexpr int SAMPLES = WORD / SAMPLE_BYTES, WORD_SPACING = ROW_THREADS * WORD;
  const int offset = threadIdx.x % ROW_THREADS * WORD, bytes_left = chunk.bytes - offset;
  const int pitch = source.grid.pitch;
  const uint32_t mask = SAMPLE_BYTES == 1 ? ~0U : source.data_mask * IN_BOTH_HALVES;
  const CufTaps taps = cuf_taps (&source.y, y);
  const uint8_t *row = chunk.start + offset + ptrdiff_t (taps.first) * pitch;
  const float slope = source.y.slope;
  float sums[THREAD_WORDS][SAMPLES] = {}, total = 0, steps = float (taps.first - taps.whole);

#pragma unroll 2
  for (int tap = taps.first; tap <= taps.last; tap++, steps++, row += pitch) {
    const float weight = cuf_tap_weight (&taps, steps, slope, CUBIC);
    uint32_t words[THREAD_WORDS];

    total += weight;
    CUF_UNROLL
    for (int w = 0; w < THREAD_WORDS; w++) {
      const int left = bytes_left - w * WORD_SPACING;
      words[w] = left > 0 ? load_word<ALIGNED> (row + w * WORD_SPACING, left) & mask : 0;
    }
    CUF_UNROLL
    for (int w = 0; w < THREAD_WORDS && w * WORD_SPACING < chunk.bytes; w++) {
      CUF_UNROLL
      for (int i = 0; i < SAMPLES; i++)
        sums[w][i] += weight * sample_of_word<SAMPLE_BYTES> (words[w], i);
    }
  }

  const float share = 1 / total;
  CUF_UNROLL
  for (int w = 0; w < THREAD_WORDS; w++) {
    float *to = column_sums + (offset + w * WORD_SPACING) / SAMPLE_BYTES;

    if constexpr (SAMPLE_BYTES == 1)
      *(float4 *) to = make_float4 (
          sums[w][0] * share, sums[w][1] * share, sums[w][2] * share, sums[w][3] * share);
    else
      *(float2 *) to = make_float2 (sums[w][0] * share, sums[w][1] * share);
  }
}

template <bool CUBIC>
CUF_INLINE void
filter_chunk_down (const CufTensorSource &source, const Chunk &chunk, int y, float *column_sums)
{
  const bool aligned = source.grid.pitch % WORD == 0, is_8_bit = source.grid.sample_bytes == 1;

  if (aligned && is_8_bit)
    filter_down<CUBIC, 1, true> (source, chunk, y, column_sums);
  else if (aligned)
    filter_down<CUBIC, 2, true> (source, chunk, y, column_sums);
  else if (is_8_bit)
    filter_down<CUBIC, 1, false> (source, chunk, y, column_sums);
  else
    filter_down<CUBIC, 2, false> (source, chunk, y, column_sums);
}

/* `rows` are the column sums of the thread's pixels. Also adds the taps' weights to `total`. */
template <bool CUBIC>
CUF_INLINE void
filter_along (const CufTensorSource &source, const Chunk &chunk, const CufTaps &taps,
    const float (*rows)[CHUNK_BYTES], Components &sums, float &total)
{
  const int halve = source.grid.sample_bytes - 1, step = source.grid.step >> halve;
  const int first = max (taps.first, chunk.first), last = min (taps.last, chunk.last);
  const int places[] = { source.places[0], source.places[1], source.places[2] };
  const float slope = source.x.slope;
  int sample = (chunk.lead >> halve) + (first - chunk.first) * step;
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
      for (int p = 0; p < THREAD_PIXELS; p++)
        sums[c][p] += weight * rows[p][sample + places[c]];
    }
  }
}

CUF_INLINE Chunk
chunk_from (const CufGrid &grid, int first, int last_needed)
{
  const uint8_t *sample = grid.data + first * grid.step;
  const int lead = grid.pitch % WORD == 0 ? int (uintptr_t (sample) % WORD) : 0;
  const int pixel_bytes = (grid.channels - 1) * grid.channel_step + grid.sample_bytes;
  const int room = CHUNK_BYTES - lead - pixel_bytes;
  /* Most tiles need one chunk, and so no division. */
  const int last =
      (last_needed - first) * grid.step <= room ? last_needed : first + room / grid.step;

  return { first, last, sample - lead, lead, lead + (last - first) * grid.step + pixel_bytes };
}

/* `tile` counts from the content's corner, and overlaps the content. Pixels outside the content get
 * numbers that nobody uses. */
template <bool CUBIC>
CUF_INLINE void
filter_source (const CufTensorSource &source, int2 tile, Shared &shared, Components &components)
{
  const int last_x = shared.slot.content.width - 1, last_y = shared.slot.content.height - 1;
  const int row = threadIdx.x / ROW_THREADS, first_row = threadIdx.x / TILE_WIDTH * THREAD_PIXELS;
  const int last_needed = cuf_taps (&source.x, min (tile.x + TILE_WIDTH - 1, last_x)).last;
  const int x = tile.x + int (threadIdx.x % TILE_WIDTH);
  const CufTaps taps = cuf_taps (&source.x, cuf_clamp (x, 0, last_x));
  float total = 0;

  for (int first = cuf_taps (&source.x, max (tile.x, 0)).first; first <= last_needed;) {
    const Chunk chunk = chunk_from (source.grid, first, last_needed);

    if (tile.y + row >= 0 && tile.y + row <= last_y)
      filter_chunk_down<CUBIC> (source, chunk, tile.y + row, shared.column_sums[row]);
    __syncthreads ();
    filter_along<CUBIC> (source, chunk, taps, &shared.column_sums[first_row], components, total);
    __syncthreads ();
    first = chunk.last + 1;
  }

  const float share = 1 / total;
  CUF_UNROLL
  for (int c = 0; c < CUF_COLORS; c++) {
    CUF_UNROLL
    for (int p = 0; p < THREAD_PIXELS; p++)
      components[c][p] *= source.places[c] < 0 ? 1 : share;
  }
}

template <CufNumberType TYPE>
CUF_INLINE void
store_pixels (const CufTensorJob &job, const CufTensorSlot &slot, int index, int2 corner,
    const Components &components)
{
  const int x = corner.x + threadIdx.x % TILE_WIDTH;
  const int top = corner.y + threadIdx.x / TILE_WIDTH * THREAD_PIXELS;
  uint8_t *data = cuf_slot_data (&job, index, TYPE);
  float codes[CUF_COLORS][THREAD_PIXELS];

  /* Before any store, after which the compiler would read the slot again. */
  CUF_UNROLL
  for (int p = 0; p < THREAD_PIXELS; p++) {
    const bool shown = cuf_rect_contains (&slot.content, x, top + p);

    CUF_UNROLL
    for (int c = 0; c < CUF_COLORS; c++) {
      const float code =
          cuf_slot_code (&slot, c, components[0][p], components[1][p], components[2][p]);
      codes[c][p] = shown ? code : job.border[c];
    }
  }

  CUF_UNROLL
  for (int p = 0; p < THREAD_PIXELS; p++) {
    CUF_UNROLL
    for (int c = 0; c < CUF_COLORS; c++) {
      if (x < job.width && top + p < job.height && c < job.channels)
        cuf_slot_store (&job, TYPE, data, (top + p) * job.width + x, c, codes[c][p]);
    }
  }
}

template <bool CUBIC>
CUF_INLINE void
make_tile (const CufTensorJob &job)
{
  __shared__ Shared shared;
  const CufTensorSlot &slot = shared.slot;
  const unsigned slot_tiles = job.tiling.end_block, index = blockIdx.x / slot_tiles;
  const int2 place = locate_block (blockIdx.x - index * slot_tiles, job.tiling);
  const int2 corner = make_int2 (place.x * TILE_WIDTH, place.y * TILE_HEIGHT);
  Components components = {};

  fetch_slot (job, index, shared.slot);

  const int2 tile = make_int2 (corner.x - slot.content.x, corner.y - slot.content.y);
  if (tile.x > -TILE_WIDTH && tile.x < slot.content.width && tile.y > -TILE_HEIGHT &&
      tile.y < slot.content.height) {
    for (int i = 0; i < slot.n_sources; i++)
      filter_source<CUBIC> (slot.sources[i], tile, shared, components);
  }

  if (job.type == CUF_FLOAT32)
    store_pixels<CUF_FLOAT32> (job, slot, index, corner, components);
  else if (job.type == CUF_FLOAT16)
    store_pixels<CUF_FLOAT16> (job, slot, index, corner, components);
  else
    store_pixels<CUF_UINT8> (job, slot, index, corner, components);
}

CUF_DEFINE_KERNELS (CUF_TENSOR_KERNELS)
