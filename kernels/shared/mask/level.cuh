/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A tile of a CufLevelMask, by one warp. Each lane compares 16 pixels of four rows, two pixels at a
 * time: with a bias added, the top bit of a 16-bit half says whether its value is above the level.
 */
#pragma once

#include "kernels/shared/mask/level.h"
#include "kernels/shared/mask/tiles.cuh"

constexpr int PIECE = 16; /* pixels */
constexpr int PIECES_ACROSS = TILE_WIDTH / PIECE, PIECES_DOWN = CUF_LANES / PIECES_ACROSS,
              LANE_PIECES = TILE_HEIGHT / PIECES_DOWN;

/* Pixels outside the grid are undefined. */
template <int N>
CUF_INLINE void
load_pieces (const CufGrid &grid, int2 first, Words<N> (&pieces)[LANE_PIECES])
{
  constexpr int SAMPLE_BYTES = 4 * N / PIECE;
  const int row_bytes = grid.width * SAMPLE_BYTES, offset = first.x * SAMPLE_BYTES;
  const auto row = [&] (int i) {
    return cuf_grid_row (&grid, min (first.y + i * PIECES_DOWN, grid.height - 1));
  };

  if (cuf_grid_is_aligned (&grid, CHUNK) && offset + 4 * N - CHUNK < row_bytes) {
    CUF_UNROLL
    for (int i = 0; i < LANE_PIECES; i++)
      pieces[i] = load_aligned<N> (row (i) + offset);
  } else {
    CUF_UNROLL
    for (int i = 0; i < LANE_PIECES; i++)
      pieces[i] = load_unaligned<N> (row (i), row_bytes, offset);
  }
}

CUF_INLINE uint32_t
bytes_above (const Chunk &bytes, const Chunk &base, int level)
{
  /* Times this, the top bits of four bytes line up at the top of the word. */
  constexpr uint32_t TOP_BITS = 0x80808080, GATHER = 1 | 1 << 7 | 1 << 14 | 1 << 21;
  const auto even = [] (uint32_t word) { return word & 0xff * IN_BOTH_HALVES; };
  const auto odd = [] (uint32_t word) { return __byte_perm (word, 0, pick (A1, B0, A3, B0)); };
  const uint32_t bias = (0x7fff - level) * IN_BOTH_HALVES;
  uint32_t bits = 0;

  CUF_UNROLL
  for (int i = 3; i >= 0; i--) {
    const uint32_t verdicts = __byte_perm (even (bytes[i]) + bias - even (base[i]),
        odd (bytes[i]) + bias - odd (base[i]), pick (A1, B1, A3, B3));
    bits = __funnelshift_l ((verdicts & TOP_BITS) * GATHER, bits, 4);
  }
  return bits;
}

CUF_INLINE uint32_t
codes_above (
    const Words<PIECE / 2> &samples, const Words<PIECE / 2> &base, CufBits format, int level)
{
  uint32_t bits = 0;

  CUF_UNROLL
  for (int i = PIECE - 1; i >= 0; i--) {
    const int code = cuf_bits_decode (format, uint16_t (samples[i / 2] >> i % 2 * 16)) -
        cuf_bits_decode (format, uint16_t (base[i / 2] >> i % 2 * 16));
    bits = __funnelshift_l (level - code, bits, 1);
  }
  return bits;
}

/* Fills in `rows`, in shared memory. No bit is set outside the picture. `level` stands for the
 * mask's own, so that an earlier kernel can have found it. */
CUF_INLINE void
find_mask (const CufLevelMask &mask, int level, int2 corner, uint64_t *rows)
{
  const int2 first =
      make_int2 (corner.x + lane () % PIECES_ACROSS * PIECE, corner.y + lane () / PIECES_ACROSS);
  const uint32_t inside = (1 << cuf_clamp (mask.grey.width - first.x, 0, PIECE)) - 1;
  const auto store = [&] (auto above) {
    CUF_UNROLL
    for (int i = 0; i < LANE_PIECES; i++)
      ((uint16_t *) rows)[i * CUF_LANES + lane ()] =
          first.y + i * PIECES_DOWN < mask.grey.height ? (above (i) ^ -mask.invert) & inside : 0;
  };

  if (mask.grey.sample_bytes == 2 && mask.base.data) {
    const auto load = [&] (const CufGrid &grid, int i) {
      return load_unaligned<PIECE / 2> (
          cuf_grid_row (&grid, min (first.y + i * PIECES_DOWN, grid.height - 1)), 2 * grid.width,
          2 * first.x);
    };

    store ([&] (int i) {
      return codes_above (load (mask.grey, i), load (mask.base, i), mask.bits, level);
    });
  } else if (mask.grey.sample_bytes == 2) {
    Words<PIECE / 2> samples[LANE_PIECES];

    load_pieces (mask.grey, first, samples);
    store ([&] (int i) { return codes_above (samples[i], {}, mask.bits, level); });
  } else if (mask.base.data) {
    Chunk bytes[LANE_PIECES], base[LANE_PIECES];

    load_pieces (mask.grey, first, bytes);
    load_pieces (mask.base, first, base);
    store ([&] (int i) { return bytes_above (bytes[i], base[i], level); });
  } else {
    Chunk bytes[LANE_PIECES];

    load_pieces (mask.grey, first, bytes);
    store ([&] (int i) { return bytes_above (bytes[i], Chunk{}, level); });
  }
  __syncwarp ();
}
