/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Conversions in registers. A warp makes part of one output row, and each thread a cell of it:
 *  1. It loads the rows that the cell reads, and sums them down, two columns to a word.
 *  2. It gets the sums just outside the cell from its neighbours, and sums across.
 *  3. It mixes those into codes, and stores them.
 *
 * The first blocks make the rim instead. */
#include "kernels/convert/kernels.h"
#include "kernels/convert/readers.cuh"
#include "kernels/convert/writers.cuh"

/* The most words that a thread has in flight for one input. */
constexpr int WORDS_IN_FLIGHT = 16;

template <typename Input, int PIXELS, bool TO_SUBSAMPLED>
struct Shape {
  static constexpr int down_bits = cuf_convert_down_bits (Input::deep);
  static constexpr CufConvertShape whole = { PIXELS, Input::subsampled, TO_SUBSAMPLED };
};

/* Filters the samples of one input to the output's places. The constructor starts the first loads.
 */
template <typename Reader, typename S, int INPUT>
struct Resampler {
  static constexpr int INPUTS = cuf_input_shape (S::whole, INPUT).inputs,
                       OUTPUTS = cuf_input_shape (S::whole, INPUT).outputs,
                       TAPS = cuf_input_shape (S::whole, INPUT).most_taps, PAIRS = INPUTS / 2;
  static constexpr bool HAS_HALO = cuf_input_shape (S::whole, INPUT).has_halo;
  static constexpr int BATCH = TAPS * sizeof (Reader) <= 4 * WORDS_IN_FLIGHT ? TAPS : 1;

  const CufConvertJob &job;
  const int cell, phase, top, taps;
  Reader rows[BATCH];

  /* Nothing is loaded unless the row is `wanted`. */
  __device__ Resampler (const CufConvertJob &job, int cell, unsigned y, bool wanted = true)
      : job (job), cell (cell), phase (y % CUF_CONVERT_PERIOD),
        top (cuf_input_top (&job.inputs[INPUT], y)),
        taps (!wanted       ? 0
                : TAPS == 1 ? 1
                            : job.inputs[INPUT].taps[phase])
  {
    load (0);
  }

  __device__ void load (int first)
  {
    CUF_UNROLL
    for (int i = 0; i < BATCH; i++) {
      if (first + i < taps)
        rows[i].load (job, cell, top + first + i);
    }
  }

  __device__ void sum_down (uint32_t (&columns)[Reader::channels][PAIRS])
  {
    CUF_UNROLL
    for (int tap = 0; tap < TAPS; tap++) {
      if (tap > 0 && tap >= taps)
        break;
      if (tap > 0 && tap % BATCH == 0)
        load (tap);
      prepare (job, rows[tap % BATCH]);

      const uint32_t weight = TAPS == 1 ? 1 << S::down_bits : job.inputs[INPUT].down[phase][tap];
      CUF_UNROLL
      for (int i = 0; i < Reader::channels * PAIRS; i++) {
        uint32_t &column = columns[i / PAIRS][i % PAIRS];

        column = (tap ? column : 0) + weight * rows[tap % BATCH].pair (job, i / PAIRS, i % PAIRS);
      }
    }
  }

  /* The whole warp calls this. Fills in `sums` for each of the reader's channels. */
  __device__ void sum (float (*sums)[OUTPUTS])
  {
    constexpr CufInputShape SHAPE = { INPUTS, OUTPUTS, TAPS, HAS_HALO };
    constexpr int WINDOW = cuf_window_pairs (SHAPE), BEFORE = -cuf_window_start (SHAPE, 0),
                  END = cuf_window_start (SHAPE, OUTPUTS - 1) + WINDOW;
    uint32_t columns[Reader::channels][PAIRS];

    sum_down (columns);
    CUF_UNROLL
    for (int c = 0; c < Reader::channels; c++) {
      uint32_t line[BEFORE + END];

      CUF_UNROLL
      for (int i = -BEFORE; i < END; i++) {
        const uint32_t own = columns[c][(i + PAIRS) % PAIRS];

        line[BEFORE + i] = i < 0 ? __shfl_up_sync (ALL_LANES, own, 1)
            : i >= PAIRS         ? __shfl_down_sync (ALL_LANES, own, 1)
                                 : own;
      }
      CUF_UNROLL
      for (int x = 0; x < OUTPUTS; x++) {
        /* Under the exponent of 2^23, a sum is a float that much greater. */
        uint32_t sum = 0x4b000000;

        CUF_UNROLL
        for (int i = 0; i < WINDOW; i++)
          sum = __dp2a_lo (
              line[BEFORE + cuf_window_start (SHAPE, x) + i], job.inputs[INPUT].across[x][i], sum);
        sums[c][x] = __uint_as_float (sum) - 0x1p23F;
      }
      if (HAS_HALO && cell == 0)
        sums[c][0] = sum_end<WINDOW> (0, line);
      if (HAS_HALO && cell == job.last_whole_cell)
        sums[c][OUTPUTS - 1] = sum_end<WINDOW> (1, line + BEFORE + END - WINDOW);
    }
  }

  template <int WINDOW>
  __device__ float sum_end (int side, const uint32_t *window) const
  {
    const CufInputWeights &input = job.inputs[INPUT];
    uint32_t whole = 0, further = 0;

    CUF_UNROLL
    for (int i = 0; i < WINDOW; i++) {
      whole = __dp2a_lo (window[i], input.ends[side][i], whole);
      further = __dp2a_hi (window[i], input.ends[side][i], further);
    }
    return cuf_end_sum (&input, whole, further);
  }
};

/* One slot's codes in row y, from the sums of N input slots that start with FIRST. A cell holds
 * whole periods of the dither. */
template <typename Input, int FIRST, int N, int COUNT>
CUF_INLINE void
mix (const CufConvertJob &job, int y, int slot, const float (*sums)[COUNT], float (&codes)[COUNT])
{
  CUF_UNROLL
  for (int x = 0; x < COUNT; x++) {
    codes[x] = job.offsets[slot];
    if (Input::deep)
      codes[x] += cuf_resize_dither (job.resize.dithers, x, y);
    CUF_UNROLL
    for (int i = 0; i < N; i++)
      codes[x] = fmaf (job.gains[slot][FIRST + i], sums[i][x], codes[x]);
  }
}

template <typename Input, typename S, int PIXELS>
CUF_INLINE void
convert_to_full (const CufConvertJob &job, const Cell &cell, int from)
{
  float sums[4][CUF_CELL] = {}, codes[4][CUF_CELL];

  if constexpr (Input::subsampled) {
    Resampler<typename Input::template Luma<PIXELS>, S, 0> luma (job, from, cell.y);
    Resampler<typename Input::template Chroma<PIXELS / 2>, S, 1> chroma (job, from, cell.y);

    luma.sum (sums);
    chroma.sum (sums + 1);
  } else {
    Resampler<typename Input::template Pixels<PIXELS, true>, S, 0> (job, from, cell.y).sum (sums);
  }

  CUF_UNROLL
  for (int slot = 0; slot < 3; slot++)
    mix<Input, 0, 3> (job, cell.y, slot, sums, codes[slot]);
  mix<Input, CUF_ALPHA, !Input::subsampled> (
      job, cell.y, CUF_ALPHA, sums + CUF_ALPHA, codes[CUF_ALPHA]);
  store_pixels (job, cell, codes);
}

/* In 4:2:0, the even rows make the chroma. */
template <typename Input, typename LumaReader, typename ChromaReader, typename S>
CUF_INLINE void
convert_to_subsampled (const CufConvertJob &job, const Cell &cell, int from)
{
  const int sub_y = job.resize.dst[1].height < job.resize.dst[0].height;
  const bool has_chroma = (cell.y & sub_y) == 0;
  Resampler<LumaReader, S, 0> luma_rows (job, from, cell.y);
  Resampler<ChromaReader, S, 1> chroma_rows (job, from, cell.y >> sub_y, has_chroma);
  float luma_sums[LumaReader::channels][CUF_CELL], luma[CUF_CELL];
  float chroma_sums[ChromaReader::channels][CUF_CELL / 2], chroma[2][CUF_CELL / 2];

  luma_rows.sum (luma_sums);
  mix<Input, 0, LumaReader::channels> (job, cell.y, 0, luma_sums, luma);
  if (!has_chroma)
    return store_luma (job, cell, luma);

  chroma_rows.sum (chroma_sums);
  CUF_UNROLL
  for (int c = 0; c < 2; c++)
    mix<Input, 3 - ChromaReader::channels, ChromaReader::channels> (
        job, cell.y >> sub_y, 1 + c, chroma_sums, chroma[c]);
  store_luma_and_chroma (job, cell, luma, chroma, cell.y >> sub_y);
}

/* The threads beyond a rim repeat its last sample. */
template <int SHARERS>
CUF_INLINE void
convert_rim (const CufConvertJob &job, bool may_weigh)
{
  const int part = blockIdx.x >= job.rim_ends[0];
  const int thread =
      (blockIdx.x - (part ? job.rim_ends[0] : 0)) * CUF_CONVERT_THREADS + threadIdx.x;

  cuf_convert_rim_sample (&job, may_weigh, part,
      min (thread / SHARERS, cuf_rim_size (&job.rims[part]) - 1), thread % SHARERS, SHARERS);
}

template <typename Input, int PIXELS, bool TO_SUBSAMPLED>
CUF_INLINE void
convert (const CufConvertJob &job)
{
  using S = Shape<Input, PIXELS, TO_SUBSAMPLED>;
  constexpr int CELLS = cuf_cells_of_warp (S::whole), HALO = (CUF_LANES - CELLS) / 2;

  if (blockIdx.x < job.rim_ends[1])
    return convert_rim<cuf_rim_sharers (S::whole)> (job, std::is_same_v<Input, LikeRgba>);

  const int2 tile = locate_block (blockIdx.x, job.tiling);
  const int left = job.first_cell + tile.x * CELLS - HALO;
  const Cell cell = { left + lane (), job.top + tile.y * CUF_CONVERT_ROWS + warp (), HALO,
    min (HALO + CELLS, job.end_cell - left) };
  const int from = cuf_clamp (cell.index, 0, job.last_whole_cell);

  if (cell.y >= job.bottom)
    return;
  if constexpr (!TO_SUBSAMPLED) {
    convert_to_full<Input, S, PIXELS> (job, cell, from);
  } else if constexpr (Input::subsampled) {
    convert_to_subsampled<Input, typename Input::template Luma<PIXELS>,
        typename Input::template Chroma<PIXELS / 2>, S> (job, cell, from);
  } else {
    using Reader = typename Input::template Pixels<PIXELS, false>;

    convert_to_subsampled<Input, Reader, Reader, S> (job, cell, from);
  }
}

/* A thread is over soon, so its loads are hidden only by other threads' work. Readers of large
 * pixels and of scaled rows need the registers more, and the oldest cards hold only four blocks. */
template <typename Input, int PIXELS>
constexpr int CONVERT_BLOCKS = std::is_same_v<Input, LikeRgba64>                           ? 3
    : PIXELS > CUF_CELL || (PIXELS < CUF_CELL && Input::subsampled) || __CUDA_ARCH__ < 800 ? 4
    : std::is_same_v<Input, LikeY210>                                                      ? 5
                                                                                           : 6;

CUF_DEFINE_KERNELS (CUF_CONVERT_KERNELS)
