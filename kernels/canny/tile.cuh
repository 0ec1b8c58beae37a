/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tiles as rows of bits, the leftmost pixel lowest. */
#pragma once

#include "kernels/canny/job.h"
#include "kernels/device/rows.cuh"
#include "kernels/tiling.h"

constexpr int TILE_WIDTH = CUF_CANNY_TILE_WIDTH, TILE_HEIGHT = CUF_CANNY_TILE_HEIGHT;
constexpr uint32_t STRONG_NODE = 0;

CUF_INLINE int
lane ()
{
  return threadIdx.x % 32;
}

CUF_INLINE int
warp_tile ()
{
  return blockIdx.x * CUF_CANNY_WARPS + threadIdx.x / 32;
}

CUF_INLINE int2
tile_corner (const CufCannyJob &job, unsigned tile)
{
  const unsigned row = tile / job.columns;
  return make_int2 ((tile - row * job.columns) * TILE_WIDTH, row * TILE_HEIGHT);
}

CUF_INLINE uint64_t
run_starts (uint64_t bits)
{
  return bits & ~(bits << 1);
}

/* The lowest set bit, and all below it. */
CUF_INLINE uint64_t
through_lowest (uint64_t bits)
{
  return bits ^ (bits - 1);
}

CUF_INLINE uint64_t
widen (uint64_t bits)
{
  return bits | bits << 1 | bits >> 1;
}

/* Each seed, and the rest of its run to the right: an addition carries exactly that far. */
CUF_INLINE uint64_t
fill_right (uint64_t runs, uint64_t seeds)
{
  return seeds | (((runs + seeds) ^ runs) & runs);
}

/* The whole of each run that holds a seed. */
CUF_INLINE uint64_t
fill_runs (uint64_t runs, uint64_t seeds)
{
  return fill_right (runs, seeds) | __brevll (fill_right (__brevll (runs), __brevll (seeds)));
}

/* A tile's runs are numbered from 1, row by row. */
CUF_INLINE uint32_t
node_of_run (int tile, int run)
{
  return tile * CUF_CANNY_TILE_RUNS + run;
}
