/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How one launch covers several parts of a frame: each takes a run of blocks, one for each tile. */
#pragma once

#include "common/portable.h"

/* Finds a tile's row by multiplying. A GPU has no instruction for division, and every load of a
 * block waits for this one.
 *
 * The multiplier is (2^32 - e) / columns, for some e from 1 to `columns`. So tile n gets the whole
 * part of (n + 1 - loss) / columns, with loss = (n + 1) * e / 2^32. That is its row as long as the
 * loss is at most 1, which holds while tiles times columns is at most 2^32.
 *
 * In the largest frame, that allows 2048 columns of tiles 16 rows tall, or 512 of tiles one row
 * tall. tests/kernels/tiling.c checks each operation's tiles. */
typedef struct {
  uint32_t multiplier;
} CufDivisor;

CUF_INLINE CufDivisor
cuf_divisor (int value)
{
  const CufDivisor divisor = { UINT32_MAX / value };

  return divisor;
}

CUF_INLINE uint32_t
cuf_divide (uint32_t index, CufDivisor divisor)
{
#ifdef __CUDACC__
  return __umulhi (index + 1, divisor.multiplier);
#else
  return (uint32_t) ((uint64_t) (index + 1) * divisor.multiplier >> 32);
#endif
}

typedef struct {
  int32_t first_block, end_block;
  int32_t columns;
  CufDivisor by_columns;
} CufTiling;

/* Hands out the next blocks of a launch that has `*blocks` so far. */
CUF_INLINE CufTiling
cuf_tiling_add (int *blocks, int columns, int rows)
{
  CufTiling tiling = { *blocks, *blocks + columns * rows, columns, cuf_divisor (columns) };

  *blocks = tiling.end_block;
  return tiling;
}

#ifdef __CUDACC__
/* The column and row of a tile, from its number. */
CUF_INLINE int2
locate_tile (unsigned index, int columns, CufDivisor by_columns)
{
  const unsigned row = cuf_divide (index, by_columns);
  return make_int2 (index - row * columns, row);
}

/* The same for a block of the launch that lies in this tiling. */
CUF_INLINE int2
locate_block (unsigned block, const CufTiling &tiling)
{
  return locate_tile (block - tiling.first_block, tiling.columns, tiling.by_columns);
}

/* The part that this block works on, and the column and row of its tile there. */
template <typename Part, int N>
CUF_INLINE const Part &
find_tile (const Part (&parts)[N], int2 &tile)
{
  const int block = blockIdx.x;
  int index = 0;

  CUF_UNROLL
  for (int i = 0; i < N - 1; i++)
    index += index == i && block >= parts[i].tiling.end_block;

  tile = locate_block (block, parts[index].tiling);
  return parts[index];
}
#endif
