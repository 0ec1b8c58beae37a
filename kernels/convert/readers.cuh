/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a thread gets at its cell's inputs in one row.
 *
 * A reader has COUNT samples of each of its channels. It loads them as they are stored, and hands
 * them out in pairs: two neighbours of one channel, in the halves of a word. */
#pragma once

#include "kernels/convert/job.h"
#include "kernels/shared/weigh/texels.cuh"

template <int BYTES>
CUF_INLINE Words<(BYTES + 3) / 4>
load_cell (const uint8_t *row, int cell)
{
  if constexpr (BYTES == 2)
    return { { __ldg ((const uint16_t *) row + cell) } };
  else
    return load_aligned<BYTES / 4> (row + cell * BYTES);
}

CUF_INLINE uint32_t
decode_pair (const CufConvertJob &job, uint32_t stored)
{
  return stored >> job.resize.in_bits.shift & cuf_bits_max (job.resize.in_bits) * IN_BOTH_HALVES;
}

/* A grid for each channel, from FIRST on. */
template <int SAMPLE_BYTES, int FIRST, int CHANNELS, int COUNT>
struct Planes {
  static constexpr int channels = CHANNELS;
  Words<(COUNT * SAMPLE_BYTES + 3) / 4> words[CHANNELS];

  __device__ void load (const CufConvertJob &job, int cell, int y)
  {
    CUF_UNROLL
    for (int c = 0; c < CHANNELS; c++)
      words[c] =
          load_cell<COUNT * SAMPLE_BYTES> (cuf_grid_row (&job.resize.src[FIRST + c], y), cell);
  }

  __device__ uint32_t pair (const CufConvertJob &job, int channel, int index) const
  {
    if constexpr (SAMPLE_BYTES == 2)
      return decode_pair (job, words[channel][index]);
    else
      return __byte_perm (
          words[channel][index / 2], 0, index % 2 ? pick (A2, B0, A3, B0) : pick (A0, B0, A1, B0));
  }
};

/* The CHANNELS of one grid, whose layout is L. */
template <typename L, int GRID, int CHANNELS, int COUNT>
struct Woven {
  static constexpr int channels = CHANNELS;
  Words<COUNT * L::step / 4> words;

  /* The bytes before the grid's first. Packed 4:2:2 has one before its luma or its chroma. */
  CUF_INLINE int lead (const CufConvertJob &job)
  {
    return L::dense ? 0 : job.in_skew ^ GRID;
  }

  __device__ void load (const CufConvertJob &job, int cell, int y)
  {
    words = load_cell<COUNT * L::step> (cuf_grid_row (&job.resize.src[GRID], y) - lead (job), cell);
  }

  __device__ uint32_t pair (const CufConvertJob &job, int channel, int index) const
  {
    const int left = 2 * index * L::step + channel * L::channel_step, right = left + L::step;
    const int moved = L::channels < 4 ? lead (job) : (channel + job.in_skew) % 4 - channel;

    if constexpr (L::sample_bytes == 2)
      return decode_pair (job,
          __byte_perm (words[left / 4], words[right / 4], left % 4 ? HIGH_HALVES : LOW_HALVES));
    else if (left / 4 == right / 4)
      return __byte_perm (words[left / 4], 0,
          pick (A0 + left % 4, B0, A0 + right % 4, B0) + moved * pick (1, 0, 1, 0));
    else
      return __byte_perm (words[left / 4], words[right / 4],
                 pick (A0 + left % 4, A0, B0 + right % 4, A0) + moved * pick (1, 0, 1, 0)) &
          0xff * IN_BOTH_HALVES;
  }
};

/* The luma or the chroma of v210. A cell's 16 samples start anywhere in a word of three. */
template <bool CHROMA>
struct Thirds {
  static constexpr int channels = 1 + CHROMA, SAMPLES = 2 * CUF_CELL, WORDS = 6, BITS = 10;
  Words<WORDS> words;
  int lead_bits;

  __device__ void load (const CufConvertJob &job, int cell, int y)
  {
    const uint32_t *row = (const uint32_t *) cuf_grid_row (&job.resize.src[0], y);
    const unsigned first = cell * SAMPLES;

    lead_bits = first % 3 * BITS;
    CUF_UNROLL
    for (int i = 0; i < WORDS; i++)
      words[i] = __ldg (row + first / 3 + i);
  }

  /* With other bits above it. */
  __device__ uint32_t sample (int index) const
  {
    const int word = index / 3;
    /* Without the two spare bits between them, the words are one run of samples. */
    const uint32_t moved =
        __funnelshift_rc (words[word] << 2, words[cuf_min (word + 1, WORDS - 1)], lead_bits + 2);

    return moved >> index % 3 * BITS;
  }

  __device__ uint32_t pair (const CufConvertJob &job, int channel, int index) const
  {
    const int step = CHROMA ? 4 : 2, left = 2 * index * step + (CHROMA ? 2 * channel : 1);

    return __byte_perm (sample (left), sample (left + step), LOW_HALVES) &
        ((1 << BITS) - 1) * IN_BOTH_HALVES;
  }
};

/* The luma or the chroma of Y210, whose words each have a luma below a chroma. */
template <bool CHROMA>
struct Halves {
  static constexpr int channels = 1 + CHROMA;
  Words<CUF_CELL> words;

  __device__ void load (const CufConvertJob &job, int cell, int y)
  {
    words = load_cell<4 * CUF_CELL> (cuf_grid_row (&job.resize.src[0], y), cell);
  }

  __device__ uint32_t pair (const CufConvertJob &job, int channel, int index) const
  {
    const int left = 2 * channels * index + channel;

    return decode_pair (
        job, __byte_perm (words[left], words[left + channels], CHROMA ? HIGH_HALVES : LOW_HALVES));
  }
};

/* Pixels of four 16-bit samples, in two words each. */
template <int CHANNELS>
struct DeepTexels {
  static constexpr int channels = CHANNELS;
  Words<2 * CUF_CELL> words;

  __device__ void load (const CufConvertJob &job, int cell, int y)
  {
    words = load_cell<8 * CUF_CELL> (cuf_grid_row (&job.resize.src[0], y), cell);
  }

  /* Puts alpha last, and weighs by it. */
  __device__ void prepare (const CufConvertJob &job)
  {
    uint32_t shared = ~0U;

    CUF_UNROLL
    for (int i = 0; i < 2 * CUF_CELL; i += 2) {
      const uint32_t low = __funnelshift_r (words[i], words[i + 1], 16 * job.in_skew);

      words[i + 1] = __funnelshift_r (words[i + 1], words[i], 16 * job.in_skew);
      words[i] = low;
      shared &= words[i + 1];
    }
    if (!job.weighs_packed || shared >> 16 == UINT16_MAX)
      return;
    CUF_UNROLL
    for (int i = 0; i < 2 * CUF_CELL; i += 2) {
      const auto weigh = [&] (uint32_t code, int slot) {
        return cuf_weigh_code (
            code, words[i + 1] >> 16, UINT16_MAX, job.packed_backdrop[slot + job.in_skew]);
      };

      words[i] =
          __byte_perm (weigh (words[i] & UINT16_MAX, 0), weigh (words[i] >> 16, 1), LOW_HALVES);
      words[i + 1] =
          __byte_perm (weigh (words[i + 1] & UINT16_MAX, 2), words[i + 1], pick (A0, A1, B2, B3));
    }
  }

  __device__ uint32_t pair (const CufConvertJob &job, int channel, int index) const
  {
    /* The grids are green, blue and red. */
    const int place = channel == CUF_ALPHA ? channel : (channel + 1) % 3,
              left = 4 * index + place / 2;

    return decode_pair (
        job, __byte_perm (words[left], words[left + 2], place % 2 ? HIGH_HALVES : LOW_HALVES));
  }
};

/* What a reader has to do between loading a row and handing out its pairs. */
template <typename Reader>
CUF_INLINE void
prepare (const CufConvertJob &, Reader &)
{
}

template <int CHANNELS, int COUNT>
CUF_INLINE void
prepare (const CufConvertJob &job, Woven<Layout<1, 4>, 0, CHANNELS, COUNT> &reader)
{
  weigh_texels (job.resize.weighing, reader.words);
}

template <int CHANNELS>
CUF_INLINE void
prepare (const CufConvertJob &job, DeepTexels<CHANNELS> &reader)
{
  reader.prepare (job);
}

/* The layouts of whole frames. One with subsampled chroma has a reader for each input. */

template <int SAMPLE_BYTES>
struct SemiPlanar {
  static constexpr bool subsampled = true, deep = SAMPLE_BYTES == 2;
  template <int COUNT>
  using Luma = Planes<SAMPLE_BYTES, 0, 1, COUNT>;
  template <int COUNT>
  using Chroma = Woven<Layout<SAMPLE_BYTES, 2>, 1, 2, COUNT>;
};

template <int SAMPLE_BYTES>
struct Planar {
  static constexpr bool subsampled = true, deep = SAMPLE_BYTES == 2;
  template <int COUNT>
  using Luma = Planes<SAMPLE_BYTES, 0, 1, COUNT>;
  template <int COUNT>
  using Chroma = Planes<SAMPLE_BYTES, 1, 2, COUNT>;
};

struct LikeYuy2 {
  static constexpr bool subsampled = true, deep = false;
  template <int COUNT>
  using Luma = Woven<Layout<1, 1, 2>, 0, 1, COUNT>;
  template <int COUNT>
  using Chroma = Woven<Layout<1, 2, 2>, 1, 2, COUNT>;
};

template <template <bool> typename Reader>
struct Packed422 {
  static constexpr bool subsampled = true, deep = true;
  template <int COUNT>
  using Luma = Reader<false>;
  template <int COUNT>
  using Chroma = Reader<true>;
};

template <int SAMPLE_BYTES, int CHANNELS>
struct FullPlanes {
  static constexpr bool subsampled = false, deep = SAMPLE_BYTES == 2;
  template <int COUNT, bool WITH_ALPHA>
  using Pixels = Planes<SAMPLE_BYTES, 0, CHANNELS, COUNT>;
};

struct LikeRgba64 {
  static constexpr bool subsampled = false, deep = true;
  template <int COUNT, bool WITH_ALPHA>
  using Pixels = DeepTexels<3 + WITH_ALPHA>;
};

template <int STEP>
struct WovenRgb {
  static constexpr bool subsampled = false, deep = false;
  template <int COUNT, bool WITH_ALPHA>
  using Pixels = Woven<Layout<1, STEP>, 0, WITH_ALPHA ? STEP : 3, COUNT>;
};

using LikeNv12 = SemiPlanar<1>;
using LikeP010 = SemiPlanar<2>;
using LikeI420 = Planar<1>;
using LikeI010 = Planar<2>;
using LikeRgb = WovenRgb<3>;
using LikeRgba = WovenRgb<4>;
using LikeV210 = Packed422<Thirds>;
using LikeY210 = Packed422<Halves>;
using LikeGrey = FullPlanes<1, 1>;
using LikeGrey16 = FullPlanes<2, 1>;
using LikeRgbp = FullPlanes<1, 3>;
using LikeRgbp16 = FullPlanes<2, 3>;
