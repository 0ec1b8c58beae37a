/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first pass on tensor cores: a warp filters the columns of a strip of input into 16 rows of
 * intermediates.
 *
 * Each group of four lanes takes a few pixels of the strip's width, and its lanes take the rows in
 * turn. They load straight from global memory, several steps of 16 rows at once, and multiply by
 * the band of weights a byte at a time, blind to channels. The results are sorted by channel on
 * their way into shared memory. fragments.h draws all of this. */
#pragma once

#include "kernels/resize/family.cuh"

/* A lane's place in the operands of multiply_bytes(): g and t in the drawing. */
CUF_INLINE int
lane_group ()
{
  return unsigned (lane ()) / CUF_GROUP_LANES;
}

CUF_INLINE int
lane_in_group ()
{
  return threadIdx.x % CUF_GROUP_LANES;
}

template <typename L>
constexpr int LANE_WORDS = CUF_RESIZE_LANE_BYTES (L::step) / 4;
template <typename L>
constexpr int LANE_PIXELS = 4 * LANE_WORDS<L> / L::step;
/* The bytes among them that belong to the grid. */
template <typename L>
constexpr int LANE_BYTES = LANE_PIXELS<L> *L::channels *L::sample_bytes;

/* Twelve aligned bytes take two loads, of eight and four. In odd groups the four come first in
 * memory, and are left last all the same, to be put in place once they are sums. */
template <typename L, bool ALIGNED>
constexpr bool LOADS_EIGHT_AND_FOUR = ALIGNED &&LANE_WORDS<L> == 3;

enum CacheHint {
  NO_HINT,
  READ_ONCE,   /* for small frames, which leaves the L2 cache to the output */
  WHOLE_LINES, /* for tall strips, where DRAM would otherwise serve each line in two halves */
};

/* A lane's pixels in every fourth row. To the right of the tile's input it reads the last pixels
 * again, which costs less than a test. Their weights are 0. */
template <typename L, bool ALIGNED>
struct LaneReader {
  static constexpr int WORDS = LANE_WORDS<L>;
  /* Stands for what is not loaded. As a texel it is opaque, and so needs no weighing. */
  static constexpr uint32_t UNUSED = L::channels == 4 ? ~0U : 0;

  const uint8_t *at;
  int stride, last_turn;
  int skew;     /* from `at` to the first sample, the same in every fourth row */
  int room;     /* from `at` to the end of the row */
  int four = 0; /* from `at` to the load of four bytes */

  __device__ LaneReader (const CufGrid &grid, int x, int last_x, int top, int rows)
  {
    const int y = lane_in_group ();
    const int left = min (x + lane_group () * LANE_PIXELS<L>, last_x & -LANE_PIXELS<L>);

    at = cuf_grid_row (&grid, top + y) + unsigned (left * L::step);
    skew = ALIGNED && L::dense ? 0 : uintptr_t (at) & 3;
    at -= skew;
    room = (grid.width - left) * L::step + skew - !L::dense;
    stride = CUF_GROUP_LANES * grid.pitch;
    last_turn = (rows - 1 - y) >> 2;
    /* A load that would lie past the row repeats bytes of the other. */
    if constexpr (LOADS_EIGHT_AND_FOUR<L, ALIGNED>) {
      const bool odd = left / LANE_PIXELS<L> % 2;
      const int eight = !odd ? 0 : room > 4 ? 4 : -4;

      at += eight;
      four = (!odd && room > 8 ? 8 : 0) - eight;
    }
  }

  template <CacheHint HINT>
  __device__ Words<WORDS> load_row (bool wanted) const
  {
    constexpr bool ONCE = HINT == READ_ONCE;

    if constexpr (LOADS_EIGHT_AND_FOUR<L, ALIGNED>) {
      const Words<2> eight = wanted ? load_aligned<2, ONCE> (at) : Words<2>{};
      return { { eight[0], eight[1], wanted ? load_aligned<1, ONCE> (at + four)[0] : 0 } };
    } else if constexpr (ALIGNED && HINT == WHOLE_LINES) {
      const uint2 eight = wanted ? load_with_line (at) : uint2{ UNUSED, UNUSED };
      return { { eight.x, eight.y } };
    } else if constexpr (ALIGNED) {
      return wanted ? load_aligned<2, ONCE> (at) : Words<2>{ { UNUSED, UNUSED } };
    } else {
      Words<WORDS + 1> raw = { { UNUSED, UNUSED } };
      Words<WORDS> words;

      CUF_UNROLL
      for (int i = 0; i <= WORDS; i++) {
        if (wanted & (i == 0 || 4 * i < room) & (i < WORDS || skew))
          raw[i] = __ldg ((const uint32_t *) at + i);
      }
      CUF_UNROLL
      for (int i = 0; i < WORDS; i++)
        words[i] = __funnelshift_r (raw[i], raw[i + 1], 8 * skew);
      return words;
    }
  }

  /* The next STEPS steps, from step `first`. The first FULL lie within the tile's input. */
  template <CacheHint HINT, int FULL, int STEPS>
  __device__ void load (Words<WORDS> (&rows)[STEPS][CUF_LANE_TAPS], int first)
  {
    CUF_UNROLL
    for (int i = 0; i < CUF_LANE_TAPS * STEPS; i++, at += stride) {
      const int step = i / CUF_LANE_TAPS;

      rows[step][i % CUF_LANE_TAPS] =
          load_row<HINT> (step < FULL || CUF_LANE_TAPS * first + i <= last_turn);
    }
  }

  /* Byte j of the grid in each of four rows. */
  __device__ uint32_t column (const Words<WORDS> (&rows)[CUF_LANE_TAPS], int j) const
  {
    const int word = j / (L::dense ? 4 : 2);
    /* First two bytes from each of two rows: in packed 4:2:2, every other byte from `skew`. */
    const uint32_t pairs = !L::dense
        ? pick (A0, B0, A2, B2) + (ALIGNED ? skew * pick (1, 1, 1, 1) : 0)
        : j % 4 < 2 ? INTERLEAVE_LOW
                    : INTERLEAVE_HIGH;

    return __byte_perm (__byte_perm (rows[0][word], rows[1][word], pairs),
        __byte_perm (rows[2][word], rows[3][word], pairs), j % 2 ? HIGH_HALVES : LOW_HALVES);
  }
};

/* The weighted sums that fall to a lane: the bytes of two neighbouring groups, in two rows. */
template <typename L, bool ALIGNED>
struct StripSums {
  int sums[LANE_BYTES<L>][4];

  /* The rounding starts in the sum of each sample's most significant byte. */
  __device__ StripSums ()
  {
    CUF_UNROLL
    for (int i = 0; i < 4 * LANE_BYTES<L>; i++)
      sums[i / 4][i % 4] = L::sample_bytes == 1 || i / 4 % 2 ? 128 : 0;
  }

  __device__ int of_sample (int row, int x, int channel) const
  {
    const int byte = (x % LANE_PIXELS<L> * L::channels + channel) * L::sample_bytes;
    const int odd = x / LANE_PIXELS<L>, slot = 2 * row + odd;
    const int j = LOADS_EIGHT_AND_FOUR<L, ALIGNED> && odd ? (byte + 8) % 12 : byte;

    if constexpr (L::sample_bytes == 2)
      return sums[j + 1][slot] * 256 + sums[j][slot];
    else
      return sums[j][slot];
  }
};

/* A band of rows, counted in lanes' fragments. */
static_assert (sizeof (uint2) == CUF_A_LANE_BYTES);
constexpr int HALF_FRAGMENTS = CUF_ROW_HALF_BYTES / CUF_A_LANE_BYTES;
constexpr int STEP_FRAGMENTS = CUF_ROW_STEP_BYTES / CUF_A_LANE_BYTES;

/* Adds STEPS steps from step `first`, with all their loads in flight together. The first FULL are
 * known to lie within the tile's input. */
template <bool TALL, int STEPS, int FULL, typename L, bool ALIGNED>
CUF_INLINE void
add_steps (const CufResizeJob &job, StripSums<L, ALIGNED> &strip, LaneReader<L, ALIGNED> &reader,
    const uint2 *band, int first)
{
  Words<LANE_WORDS<L>> rows[STEPS][CUF_LANE_TAPS];
  uint2 high_weights[STEPS], low_weights[STEPS];

  /* Wider pixels in more steps have no registers to spare for a choice. */
  constexpr bool CAN_CHOOSE = L::channels < 3 || STEPS <= 2;

  if (TALL)
    reader.template load<WHOLE_LINES, FULL> (rows, first);
  else if (CAN_CHOOSE && job.small_input)
    reader.template load<READ_ONCE, FULL> (rows, first);
  else
    reader.template load<NO_HINT, FULL> (rows, first);
  CUF_UNROLL
  for (int step = 0; step < STEPS; step++) {
    high_weights[step] = __ldg (band + (first + step) * STEP_FRAGMENTS);
    low_weights[step] = __ldg (band + (first + step) * STEP_FRAGMENTS + HALF_FRAGMENTS);
  }

  if constexpr (L::channels == 4)
    weigh_texels (job.weighing, rows);
  if constexpr (L::sample_bytes == 2) {
    /* Codes go to the top of their samples, without whatever the unused bits hold. */
    constexpr int UNUSED_BITS = 16 - CUF_NARROW_MAX_DEPTH;
    constexpr uint32_t CODE_BITS = ((1 << CUF_NARROW_MAX_DEPTH) - 1) << UNUSED_BITS;

    CUF_UNROLL
    for (int i = 0; i < 8 * STEPS; i++) {
      uint32_t &word = rows[i / 8][i / 2 % 4][i % 2];
      word = (word << (UNUSED_BITS - job.in_bits.shift)) & (CODE_BITS * IN_BOTH_HALVES);
    }
  }

  CUF_UNROLL
  for (int j = 0; j < LANE_BYTES<L>; j++) {
    uint32_t columns[STEPS];
    int high[4] = {};

    CUF_UNROLL
    for (int step = 0; step < STEPS; step++)
      columns[step] = reader.column (rows[step], j);
    multiply_steps<int8_t, uint8_t, STEPS> (high, high_weights, columns);
    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      strip.sums[j][i] += high[i] * 256;
    multiply_steps<uint8_t, uint8_t, STEPS> (strip.sums[j], low_weights, columns);
  }
}

/* A list of small numbers in one word, four bits each, which a lane indexes with a shift. */
template <int FIRST, int... REST>
constexpr int NIBBLES = FIRST | NIBBLES<REST...> << 4;
template <int LAST>
constexpr int NIBBLES<LAST> = LAST;

/* The slot of this lane's group among a source's intermediates. */
CUF_INLINE uint8_t *
group_middles (const CufResizeSource &source)
{
  constexpr int SLOT_OF_GROUP = NIBBLES<0, 2, 1, 3, 4, 6, 5, 7>;
  const int slot = SLOT_OF_GROUP >> 4 * lane_group () & (CUF_GROUPS - 1);

  return shared_memory () + source.shared_middles + slot * source.shared_pitch;
}

template <typename L, bool ALIGNED>
CUF_INLINE void
store_middles (const StripSums<L, ALIGNED> &strip, uint8_t *middles, int line)
{
  constexpr int PIXELS = 2 * LANE_PIXELS<L>;
  /* An intermediate is the two bytes of its sum above a sample's width. This takes the high bytes
   * of two, then their low bytes. */
  constexpr uint32_t MIDDLE_BYTES =
      L::sample_bytes == 1 ? pick (A2, B2, A1, B1) : pick (A3, B3, A2, B2);

  middles += lane_in_group () * PIXELS * CUF_GROUP_ROWS;
  CUF_UNROLL
  for (int plane = 0; plane < 2 * L::channels; plane++, middles += line) {
    const auto pair = [&] (int row, int x) {
      return __byte_perm (strip.of_sample (row, x, plane / 2),
          strip.of_sample (row, x + 1, plane / 2), MIDDLE_BYTES);
    };
    const auto quad = [&] (int row, int x) {
      return __byte_perm (pair (row, x), pair (row, x + 2), plane % 2 ? HIGH_HALVES : LOW_HALVES);
    };

    if constexpr (PIXELS == CUF_LANE_TAPS) {
      *(uint2 *) middles = make_uint2 (quad (0, 0), quad (1, 0));
    } else {
      CUF_UNROLL
      for (int x = 0; x < PIXELS; x += 2 * CUF_LANE_TAPS)
        *(uint4 *) (middles + CUF_GROUP_ROWS * x) = make_uint4 (
            quad (0, x), quad (1, x), quad (0, x + CUF_LANE_TAPS), quad (1, x + CUF_LANE_TAPS));
    }
  }
}

constexpr int BAND_WARPS = CUF_BANDS_THREADS / CUF_LANES;

/* Filters one grid's strips for a tile. This warp starts with strip `turn`, which is left at its
 * first strip of the next grid. STEPS is 0 where the band may have any number. */
template <typename L, bool ALIGNED, int STEPS>
CUF_INLINE void
filter_strips (const CufResizeJob &job, const CufResizeSource &source, const CufGrid &grid,
    int2 corner, uint8_t *middles, int &turn)
{
  constexpr int STRIP = CUF_GROUPS * LANE_PIXELS<L>;
  const int left = cuf_resize_first_input (&source.x, corner.x) & -source.tile_alignment;
  const int top = cuf_resize_band_top (&source.y, corner.y);
  const int width = min (source.x.tile_inputs, grid.width - left);
  const int even_steps = ((STEPS ? STEPS : source.y.steps) + 1) & ~1;
  const uint2 *band = (const uint2 *) (job.tables + source.y.bands) +
      (unsigned (corner.y) / CUF_BAND_ROWS * even_steps * STEP_FRAGMENTS + lane ());

#pragma unroll 1
  for (; turn * STRIP < width; turn += BAND_WARPS) {
    LaneReader<L, ALIGNED> reader (
        grid, left + turn * STRIP, left + width - 1, top, source.y.tile_inputs);
    StripSums<L, ALIGNED> strip;

    if constexpr (STEPS > 0) {
      add_steps<false, STEPS, STEPS - 1> (job, strip, reader, band, 0);
    } else {
      int step = 0;

      /* Six steps at once spare the wait for a last two. */
      if constexpr (ALIGNED && L::channels == 4) {
        if (even_steps >= 6 && even_steps % 4 == 2) {
          add_steps<true, 6, 4> (job, strip, reader, band, 0);
          step = 6;
        }
      }
#pragma unroll 1
      for (; ALIGNED && LANE_WORDS<L> == 2 && step + 4 <= even_steps; step += 4)
        add_steps<true, 4, 2> (job, strip, reader, band, step);
#pragma unroll 1
      for (; step < even_steps; step += 2)
        add_steps<true, 2, 0> (job, strip, reader, band, step);
    }
    store_middles (strip, middles + CUF_GROUP_ROWS * STRIP * turn, source.shared_line);
  }
  turn -= unsigned (width + STRIP - 1) / STRIP;
}

/* Calls filter_strips() in the form that suits the grid. */
template <typename L, bool TALL>
CUF_INLINE void
filter_columns (const CufResizeJob &job, const CufResizeSource &source, const CufGrid &grid,
    int2 corner, uint8_t *middles, int &turn)
{
  if constexpr (TALL) {
    if (cuf_resize_lanes_are_aligned (&grid, L::dense))
      filter_strips<L, true, 0> (job, source, grid, corner, middles, turn);
    else
      filter_strips<L, false, 0> (job, source, grid, corner, middles, turn);
  } else if (source.y.steps == 1) {
    filter_strips<L, true, 1> (job, source, grid, corner, middles, turn);
  } else if (source.y.steps == 2) {
    filter_strips<L, true, 2> (job, source, grid, corner, middles, turn);
  } else if (source.y.steps == 3) {
    filter_strips<L, true, 3> (job, source, grid, corner, middles, turn);
  } else {
    filter_strips<L, true, CUF_BANDS_SHORT_STEPS> (job, source, grid, corner, middles, turn);
  }
}
