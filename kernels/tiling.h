/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How one launch covers several parts of a frame: each takes a run of blocks, one for each tile. */
#pragma once

#include "common/portable.h"

/* Divides by multiplying, which is exact below 2^31. A GPU has no instruction for division. */
typedef struct {
  uint32_t multiplier, shift;
} CufDivisor;

CUF_INLINE CufDivisor
cuf_divisor (int value)
{
  CufDivisor divisor = { 1U << 31, 0 };

  while (1 << divisor.shift < value)
    divisor.shift++;
  if (value > 1)
    divisor.multiplier = (uint32_t) ((((uint64_t) 1 << (31 + divisor.shift)) - 1) / value + 1);
  return divisor;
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
  const int row = __umulhi (2 * index, by_columns.multiplier) >> by_columns.shift;
  return make_int2 (index - row * columns, row);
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

  const CufTiling &tiling = parts[index].tiling;
  tile = locate_tile (block - tiling.first_block, tiling.columns, tiling.by_columns);
  return parts[index];
}
#endif
