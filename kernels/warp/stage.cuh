/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two places that a warp's taps come from: a box of the source staged in shared memory, with
 * its border filled in, or the source itself. Both give texels of codes. */
#pragma once

#include "kernels/device/texel.cuh"
#include "kernels/warp/job.h"

template <typename L>
CUF_INLINE uint32_t
decode_texels (CufBits bits, uint32_t stored)
{
  return L::sample_bytes == 1 ? stored : (stored >> bits.shift) & cuf_bits_max (bits) * 0x10001u;
}

/* Whether every tap in a box has the border colour. */
CUF_INLINE bool
misses_picture (const CufSource &source, CufBox taps)
{
  return source.border_mode == CUF_BORDER_CONSTANT &&
      (taps.right < 0 || taps.bottom < 0 || taps.left >= source.grid.width ||
          taps.top >= source.grid.height);
}

/* `x` and `y` come from cuf_border_index(). */
template <typename L>
CUF_INLINE uint32_t
source_texel (const CufSource &source, int x, int y)
{
  if ((x | y) < 0)
    return make_texel<L> (source.border);
  return decode_texels<L> (source.bits,
      load_texel<L> (
          cuf_grid_row (&source.grid, y) + x * L::step, has_whole_texels<L> (source.grid)));
}

template <typename L, int COUNT>
struct SourceTaps {
  const CufSource &source;
  int columns[COUNT], rows[COUNT];

  __device__ SourceTaps (const CufSource &source, int left, int top) : source (source)
  {
    CUF_UNROLL
    for (int i = 0; i < COUNT; i++) {
      columns[i] = cuf_border_index (source.border_mode, left + i, source.grid.width);
      rows[i] = cuf_border_index (source.border_mode, top + i, source.grid.height);
    }
  }

  __device__ uint32_t operator() (int x, int y) const
  {
    return source_texel<L> (source, columns[x], rows[y]);
  }

  __device__ uint32_t four_bytes (int y) const
  {
    return (*this) (0, y) | (*this) (1, y) << 8 | (*this) (2, y) << 16 | (*this) (3, y) << 24;
  }
};

template <typename L>
struct StagedTaps {
  int first, pitch; /* bytes */

  __device__ uint32_t operator() (int x, int y) const
  {
    return ((const Texel<L> *) (shared_memory () + first + y * pitch))[x];
  }

  __device__ uint32_t four_bytes (int y) const
  {
    const uint32_t *words = (const uint32_t *) (shared_memory () + (first & ~3) + y * pitch);
    return __funnelshift_r (words[0], words[1], first * 8);
  }
};

/* Every tap of a cell's box, widened to whole chunks of texels. */
template <typename L>
struct Stage {
  static constexpr int TEXELS = CHUNK / sizeof (Texel<L>);
  static constexpr int SOURCE_WORDS = TEXELS * L::step / 4;

  int left, top, chunks, rows;
  int pitch; /* bytes */

  __device__ Stage (CufBox taps, bool slopes_down)
      : left (taps.left & -TEXELS), top (taps.top),
        chunks (unsigned (taps.right - left) / TEXELS + 1), rows (taps.bottom - top + 1),
        pitch (4 * cuf_stage_pitch (4 * chunks, slopes_down))
  {
  }

  /* four_bytes() may read a word past the end. */
  __device__ bool fits (int shared_bytes) const
  {
    return chunks <= CUF_WARP_THREADS && rows < 1024 && rows * pitch + 4 <= shared_bytes;
  }

  CUF_INLINE Chunk to_texels (CufBits bits, const Words<SOURCE_WORDS> &stored)
  {
    Chunk chunk;

    CUF_UNROLL
    for (int i = 0; i < 4; i++) {
      if constexpr (!L::dense)
        chunk[i] = __byte_perm (stored[2 * i], stored[2 * i + 1], 0x6420);
      else if constexpr (L::channels == 3)
        chunk[i] = __funnelshift_r (stored[3 * i / 4], stored[(3 * i + 2) / 4], 24 * i);
      else
        chunk[i] = decode_texels<L> (bits, stored[i]);
    }
    return chunk;
  }

  /* Any chunk, by the border rule. */
  CUF_INLINE Chunk load_anywhere (const CufSource &source, int x, int y)
  {
    constexpr int IN_WORD = TEXELS / 4, BITS = 8 * sizeof (Texel<L>);
    const CufGrid &grid = source.grid;
    const int row = cuf_border_index (source.border_mode, y, grid.height);
    const int first = cuf_border_index (source.border_mode, x, grid.width);
    const int last = cuf_border_index (source.border_mode, x + TEXELS - 1, grid.width);
    Chunk chunk = {};

    if ((first | row) >= 0 && last - first == TEXELS - 1)
      return to_texels (source.bits,
          load_words<SOURCE_WORDS> (
              cuf_grid_row (&grid, row), cuf_grid_row_bytes (&grid), first * L::step));

    if (row < 0 || (source.border_mode <= CUF_BORDER_REPLICATE && (x >= grid.width || x < 0))) {
      const uint32_t same =
          Texel<L> (source_texel<L> (source, first, row)) * (0xffffffffu / Texel<L> (-1));
      return { { same, same, same, same } };
    }

    const bool mirrored =
        source.border_mode != CUF_BORDER_WRAP && last >= 0 && first - last == TEXELS - 1;
    CUF_UNROLL
    for (int i = 0; i < TEXELS; i++) {
      const int column =
          mirrored ? first - i : cuf_border_index (source.border_mode, x + i, grid.width);
      chunk[i / IN_WORD] |= uint32_t (Texel<L> (source_texel<L> (source, column, row)))
          << (i % IN_WORD * BITS);
    }
    return chunk;
  }

  __device__ void store (int chunk, int row, const Chunk &texels) const
  {
    uint32_t *at = (uint32_t *) (shared_memory () + row * pitch + chunk * CHUNK);

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      at[i] = texels[i];
  }

  /* A thread keeps to one column of chunks, and has several rows' loads in flight. */
  __device__ void fill (const CufSource &source) const
  {
    constexpr int BATCH = 4;
    const CufGrid &grid = source.grid;
    const int stride = CUF_WARP_THREADS / chunks, first_row = threadIdx.x / chunks;
    const int chunk = threadIdx.x - first_row * chunks, x = left + chunk * TEXELS;
    const bool inside =
        left >= 0 && left + chunks * TEXELS <= grid.width && top >= 0 && top + rows <= grid.height;

    if (first_row >= stride)
      return;
    if (!inside || !rows_are_aligned (grid, VECTOR_BYTES<SOURCE_WORDS>)) {
#pragma unroll 1
      for (int row = first_row; row < rows; row += stride)
        store (chunk, row, load_anywhere (source, x, top + row));
      return;
    }

    for (int row = first_row; row < rows; row += BATCH * stride) {
      Words<SOURCE_WORDS> loaded[BATCH];

      CUF_UNROLL
      for (int i = 0; i < BATCH; i++) {
        if (row + i * stride < rows)
          loaded[i] = load_aligned<SOURCE_WORDS> (
              cuf_grid_row (&grid, top + row + i * stride) + x * L::step);
      }
      CUF_UNROLL
      for (int i = 0; i < BATCH; i++) {
        if (row + i * stride < rows)
          store (chunk, row + i * stride, to_texels (source.bits, loaded[i]));
      }
    }
  }
};
