/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two places that a warp's taps come from: a box of the source staged in shared memory, with
 * its border filled in, or the source itself. Both give texels of codes. */
#pragma once

#include "kernels/device/texel.cuh"
#include "kernels/shared/weigh/texels.cuh"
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
  const CufWeighing &weighing;
  int columns[COUNT], rows[COUNT];

  __device__ SourceTaps (const CufSource &source, const CufWeighing &weighing, int left, int top)
      : source (source), weighing (weighing)
  {
    CUF_UNROLL
    for (int i = 0; i < COUNT; i++) {
      columns[i] = cuf_border_index (source.border_mode, left + i, source.grid.width);
      rows[i] = cuf_border_index (source.border_mode, top + i, source.grid.height);
    }
  }

  __device__ uint32_t operator() (int x, int y) const
  {
    const uint32_t texel = source_texel<L> (source, columns[x], rows[y]);

    /* A test would keep the next tap from being loaded meanwhile. */
    return L::channels == 4 && weighing.alpha_bits ? cuf_weigh_texel (weighing, texel) : texel;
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

/* How a block's threads spread over a stage's chunks. A warp takes four rows of eight, which the
 * odd pitch puts in different banks. */
constexpr int SUBGROUP_COLUMNS = 8, SUBGROUP_ROWS = CUF_WARP_THREADS / SUBGROUP_COLUMNS;

CUF_INLINE int
subgroup_column ()
{
  return threadIdx.x % SUBGROUP_COLUMNS;
}

CUF_INLINE int
subgroup_row ()
{
  return threadIdx.x / SUBGROUP_COLUMNS;
}

/* Every tap of a cell's box, widened to whole chunks of texels. */
template <typename L>
struct Stage {
  static constexpr int TEXELS = CHUNK / sizeof (Texel<L>);
  static constexpr int SOURCE_WORDS = TEXELS * L::step / 4;
  /* Whether texels are staged as they are stored, a word each. */
  static constexpr bool VERBATIM = L::dense && L::channels == 4;

  int left, top, chunks, rows;
  int pitch; /* bytes */

  __device__ Stage (CufBox taps, CufSlope slope)
      : left (taps.left & -TEXELS), top (taps.top),
        chunks (unsigned (taps.right - left) / TEXELS + 1), rows (taps.bottom - top + 1),
        pitch (4 * cuf_stage_pitch (4 * chunks, VERBATIM, slope))
  {
  }

  /* four_bytes() may read a word past the end. */
  __device__ bool fits (int shared_bytes) const
  {
    return chunks < 1024 && rows < 1024 && rows * pitch + 4 <= shared_bytes;
  }

  /* Whether a grid's samples are the odd bytes of the words that hold them. */
  CUF_INLINE int skew_of (const CufGrid &grid)
  {
    return L::dense ? 0 : uintptr_t (grid.data) & 1;
  }

  CUF_INLINE Chunk to_texels (CufBits bits, const Words<SOURCE_WORDS> &stored, int skew = 0)
  {
    Chunk chunk;

    CUF_UNROLL
    for (int i = 0; i < 4; i++) {
      if constexpr (!L::dense)
        chunk[i] = __byte_perm (stored[2 * i], stored[2 * i + 1], 0x6420 + 0x1111 * skew);
      else if constexpr (L::channels == 3)
        chunk[i] = __funnelshift_r (stored[3 * i / 4], stored[(3 * i + 2) / 4], 24 * i);
      else
        chunk[i] = decode_texels<L> (bits, stored[i]);
    }
    return chunk;
  }

  CUF_INLINE Chunk repeat (uint32_t texel)
  {
    const uint32_t word = Texel<L> (texel) * (0xffffffffu / Texel<L> (-1));
    return { { word, word, word, word } };
  }

  /* Any chunk, by the border rule. */
  CUF_INLINE Chunk load_anywhere (const CufSource &source, int x, int y)
  {
    constexpr int IN_WORD = TEXELS / 4, BITS = 8 * sizeof (Texel<L>);
    const CufGrid &grid = source.grid;

    if (misses_picture (source, { x, y, x + TEXELS - 1, y }))
      return repeat (make_texel<L> (source.border));

    const int row = cuf_border_index (source.border_mode, y, grid.height);
    const int first = cuf_border_index (source.border_mode, x, grid.width);
    const int last = cuf_border_index (source.border_mode, x + TEXELS - 1, grid.width);
    Chunk chunk = {};

    if ((first | row) >= 0 && last - first == TEXELS - 1)
      return to_texels (source.bits,
          load_words<SOURCE_WORDS> (
              cuf_grid_row (&grid, row), cuf_grid_row_bytes (&grid), first * L::step));

    if (source.border_mode == CUF_BORDER_REPLICATE && first == last)
      return repeat (source_texel<L> (source, first, row));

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

    if (VERBATIM && pitch % CHUNK == 0)
      return store_aligned ((uint8_t *) at, texels);
    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      at[i] = texels[i];
  }

  __device__ Chunk load (int chunk, int row) const
  {
    const uint32_t *at = (const uint32_t *) (shared_memory () + row * pitch + chunk * CHUNK);

    return pitch % CHUNK == 0 ? load_shared_chunk ((const uint8_t *) at)
                              : Chunk{ { at[0], at[1], at[2], at[3] } };
  }

  /* Whether a chunk may hold a tap. */
  template <typename Outline>
  CUF_INLINE bool is_wanted (const Outline &outline, float chunk, float row)
  {
    return outline.is_near (fmaf (chunk, TEXELS, (TEXELS - 1) / 2.0F), row);
  }

  /* Copies a box of chunks that are whole and aligned, with several loads in flight. */
  template <typename Outline>
  __device__ void copy (const CufSource &source, CufBox box, const Outline &outline) const
  {
    /* As many as the registers hold, shaped like the box of an ordinary cell. */
    constexpr int ACROSS = SOURCE_WORDS > 4 ? 1 : sizeof (Texel<L>) / 2 + 1;
    constexpr int DOWN = SOURCE_WORDS > 4 || ACROSS == 2 ? 3 : ACROSS == 1 ? 5 : 2;
    const CufGrid &grid = source.grid;

#pragma unroll 1
    for (int chunk = box.left + subgroup_column (); chunk <= box.right;
         chunk += ACROSS * SUBGROUP_COLUMNS) {
      const uint8_t *column = grid.data - skew_of (grid) + (left + chunk * TEXELS) * L::step;

#pragma unroll 1
      for (int row = box.top + subgroup_row (); row <= box.bottom; row += DOWN * SUBGROUP_ROWS) {
        Words<SOURCE_WORDS> loaded[DOWN * ACROSS];
        bool wanted[DOWN * ACROSS];

        CUF_UNROLL
        for (int i = 0; i < DOWN * ACROSS; i++) {
          const int x = i % ACROSS * SUBGROUP_COLUMNS, y = i / ACROSS * SUBGROUP_ROWS;

          wanted[i] = (chunk + x <= box.right) & (row + y <= box.bottom) &
              is_wanted (outline, float (chunk) + x, float (row) + y);
          if (wanted[i])
            loaded[i] = load_aligned<SOURCE_WORDS> (
                column + ptrdiff_t (top + row + y) * grid.pitch + x * TEXELS * L::step);
        }
        CUF_UNROLL
        for (int i = 0; i < DOWN * ACROSS; i++) {
          if (wanted[i])
            store (chunk + i % ACROSS * SUBGROUP_COLUMNS, row + i / ACROSS * SUBGROUP_ROWS,
                to_texels (source.bits, loaded[i], skew_of (grid)));
        }
      }
    }
  }

  /* The same past the registers, with every load in flight. */
  template <typename Outline>
  __device__ void copy_verbatim (const CufGrid &grid, CufBox box, const Outline &outline) const
  {
    constexpr int ACROSS = 3;

#pragma unroll 1
    for (int chunk = box.left + subgroup_column (); chunk <= box.right;
         chunk += ACROSS * SUBGROUP_COLUMNS) {
      int row = box.top + subgroup_row ();
      const uint8_t *from = cuf_grid_row (&grid, top + row) + left * L::step + chunk * CHUNK;

#pragma unroll 1
      for (; row <= box.bottom;
           row += SUBGROUP_ROWS, from += ptrdiff_t (SUBGROUP_ROWS) * grid.pitch) {
        CUF_UNROLL
        for (int x = 0; x < ACROSS * SUBGROUP_COLUMNS; x += SUBGROUP_COLUMNS) {
          if ((chunk + x <= box.right) & is_wanted (outline, chunk + x, row))
            start_copy (shared_memory () + row * pitch + (chunk + x) * CHUNK, from + x * CHUNK);
        }
      }
    }
  }

  /* The chunks that lie wholly in the picture. */
  __device__ CufBox within (const CufGrid &grid) const
  {
    constexpr int SHIFT = TEXELS == 16 ? 4 : TEXELS == 8 ? 3 : 2;
    return { max (-left >> SHIFT, 0), max (-top, 0), min ((grid.width - left) >> SHIFT, chunks) - 1,
      min (grid.height - top, rows) - 1 };
  }

  /* Calls `body (chunk, row)` for this thread's share of those that may hold a tap. */
  template <typename Outline, typename Body>
  __device__ void for_each_wanted (const Outline &outline, Body body) const
  {
#pragma unroll 1
    for (int chunk = subgroup_column (); chunk < chunks; chunk += SUBGROUP_COLUMNS) {
#pragma unroll 1
      for (int row = subgroup_row (); row < rows; row += SUBGROUP_ROWS) {
        if (is_wanted (outline, chunk, row))
          body (chunk, row);
      }
    }
  }

  /* The chunks outside `copied`, one at a time. */
  template <typename Outline>
  __device__ void fill_rest (const CufSource &source, CufBox copied, const Outline &outline) const
  {
    for_each_wanted (outline, [&] (int chunk, int row) {
      if (chunk < copied.left || chunk > copied.right || row < copied.top || row > copied.bottom)
        store (chunk, row, load_anywhere (source, left + chunk * TEXELS, top + row));
    });
  }

  /* By the whole block, once the stage is full. */
  template <typename Outline>
  __device__ void weigh (const CufWeighing &weighing, const Outline &outline) const
  {
    for_each_wanted (outline, [&] (int chunk, int row) {
      Chunk texels = load (chunk, row);

      if (weigh_texels (weighing, texels))
        store (chunk, row, texels);
    });
    __syncthreads ();
  }

  /* By the whole block, which can then read every tap near the outline. */
  template <typename Outline>
  __device__ void fill (
      const CufSource &source, const CufWeighing &weighing, const Outline &outline) const
  {
    const CufGrid &grid = source.grid;
    CufBox copied = within (grid);

    if (((uintptr_t (grid.data) - skew_of (grid)) | grid.pitch) % VECTOR_BYTES<SOURCE_WORDS>)
      copied.right = -1;
    else if (VERBATIM && pitch % CHUNK == 0)
      copy_verbatim (grid, copied, outline);
    else
      copy (source, copied, outline);

    if ((copied.left | copied.top) != 0 || copied.right != chunks - 1 || copied.bottom != rows - 1)
      fill_rest (source, copied, outline);
    if (VERBATIM)
      finish_copies ();
    __syncthreads ();
    if (L::channels == 4 && weighing.alpha_bits)
      weigh (weighing, outline);
  }
};
