/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How one launch covers several parts of a frame: each takes a run of blocks, one for each tile. */
#pragma once

#include "common/portable.h"

typedef struct {
  int32_t first_block, end_block;
  int32_t columns;
} CufTiling;

/* Hands out the next blocks of a launch that has `*blocks` so far. */
CUF_INLINE CufTiling
cuf_tiling_add (int *blocks, int columns, int rows)
{
  CufTiling tiling = { *blocks, *blocks + columns * rows, columns };

  *blocks = tiling.end_block;
  return tiling;
}

#ifdef __CUDACC__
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
  tile.y = unsigned (block - tiling.first_block) / unsigned (tiling.columns);
  tile.x = block - tiling.first_block - tile.y * tiling.columns;
  return parts[index];
}

#define CUF_KERNEL(name, Job, ...) \
  extern "C" __global__ void __launch_bounds__ (__VA_ARGS__) name (const __grid_constant__ Job job)
#endif
