/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Paints a tile of a mask into a frame, by one warp. The mask has a word for each row, in shared
 * memory, with no bit set outside the picture. */
#pragma once

#include "kernels/shared/mask/paint-job.h"
#include "kernels/shared/mask/tiles.cuh"

/* The mask of the rows that row y of a grid belongs to. */
CUF_INLINE uint64_t
bits_of_row (const uint64_t *mask, int y, int sub_y)
{
  return mask[y << sub_y] | mask[(y << sub_y) + sub_y];
}

/* All ones in each byte of a word that belongs to a pixel that is on. */
CUF_INLINE uint32_t
byte_mask (uint32_t bits, uint32_t selector)
{
  return __vcmpne4 (__byte_perm (bits, 0, 0) & selector, 0);
}

template <int PERIOD>
CUF_INLINE Chunk
paint_chunk (const CufPaint &paint, const CufPaintPattern &pattern, uint64_t mask, int chunk,
    const Chunk &picture)
{
  const uint32_t bits = mask >> (4 * chunk / PERIOD * pattern.period_pixels);
  Chunk out;

  CUF_UNROLL
  for (int i = 0; i < 4; i++) {
    const int word = 4 * chunk % PERIOD + i, phase = word % PERIOD;
    out[i] = blend (
        byte_mask (bits >> (word / PERIOD * pattern.period_pixels), pattern.selectors[phase]),
        paint.picture_on ? picture[i] : pattern.on[phase],
        paint.picture_off ? picture[i] : pattern.off[phase]);
  }
  return out;
}

template <int PERIOD>
CUF_INLINE void
paint_plane (const CufPaint &paint, int plane, int2 corner, const uint64_t *mask)
{
  const CufPaintPattern &pattern = paint.patterns[plane];
  const CufGrid &src = paint.src[plane], &dst = paint.dst[plane];
  const int sub_y = paint.sub_y[plane], top = corner.y >> sub_y;
  const int chunks = PERIOD == 3 ? 12 : TILE_WIDTH / 4 >> (__ffs (pattern.period_pixels) - 1);
  const int count = chunks * min (TILE_HEIGHT >> sub_y, dst.height - top);

  for (int i = lane (); i < count; i += 32) {
    const int y = PERIOD == 3 ? i / 12 : i >> (__ffs (chunks) - 1), chunk = i - y * chunks;
    const int offset = (corner.x / TILE_WIDTH * chunks + chunk) * CHUNK;
    Chunk picture = {};

    if (offset >= pattern.row_bytes)
      continue;
    if (paint.picture_on || paint.picture_off)
      picture =
          load_words<4> (cuf_grid_row (&src, top + y) - pattern.offset, pattern.row_bytes, offset);
    store_chunk (cuf_grid_row (&dst, top + y) - pattern.offset, pattern.row_bytes, offset,
        paint_chunk<PERIOD> (paint, pattern, bits_of_row (mask, y, sub_y), chunk, picture));
  }
}

/* The common case, where a lane can keep to one column of chunks. */
CUF_INLINE void
paint_flat_plane (const CufPaint &paint, int plane, int2 corner, const uint64_t *mask)
{
  const CufPaintPattern &pattern = paint.patterns[plane];
  const CufGrid &dst = paint.dst[plane];
  const uint32_t selector = pattern.selectors[0], on = pattern.on[0], off = pattern.off[0];
  const int word_pixels = pattern.period_pixels, chunk_bits = 5 - __ffs (word_pixels);
  const int sub_y = paint.sub_y[plane], top = corner.y >> sub_y;
  const int rows = min (TILE_HEIGHT >> sub_y, dst.height - top), down = 32 >> chunk_bits;
  const int chunk = lane () & ((1 << chunk_bits) - 1);
  const int offset = ((corner.x / TILE_WIDTH << chunk_bits) + chunk) * CHUNK;
  const ptrdiff_t stride = ptrdiff_t (down) * dst.pitch;
  int y = lane () >> chunk_bits;
  uint8_t *at = cuf_grid_row (&dst, top + y) + (offset - pattern.offset);

  if (offset >= pattern.row_bytes)
    return;
#pragma unroll 1
  for (; y < rows; y += down, at += stride) {
    const uint32_t bits = bits_of_row (mask, y, sub_y) >> 4 * word_pixels * chunk;
    Chunk out;

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      out[i] = blend (byte_mask (bits >> i * word_pixels, selector), on, off);
    store_aligned (at, out);
  }
}

CUF_INLINE void
paint_samples (const CufPaint &paint, int grid, int2 corner, const uint64_t *mask)
{
  const int sub_x = paint.sub_x[grid], sub_y = paint.sub_y[grid];
  const int left = corner.x >> sub_x, top = corner.y >> sub_y;

  for (int y = 0; y < min (TILE_HEIGHT >> sub_y, paint.dst[grid].height - top); y++) {
    for (int x = lane (); x < min (TILE_WIDTH >> sub_x, paint.dst[grid].width - left); x += 32)
      cuf_paint_pixel (&paint, grid, left + x, top + y,
          bits_of_row (mask, y, sub_y) >> (x << sub_x) & (2 * sub_x + 1));
  }
}

CUF_INLINE void
paint_tile (const CufPaint &paint, int2 corner, const uint64_t *mask)
{
  for (int plane = 0; plane < paint.n_patterns; plane++) {
    if (paint.patterns[plane].flat)
      paint_flat_plane (paint, plane, corner, mask);
    else if (paint.patterns[plane].period == 3)
      paint_plane<3> (paint, plane, corner, mask);
    else
      paint_plane<1> (paint, plane, corner, mask);
  }
  for (int grid = 0; grid < paint.n_grids && paint.n_patterns == 0; grid++)
    paint_samples (paint, grid, corner, mask);
}
