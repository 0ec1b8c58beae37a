/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's memory for finding which pixels of a mask touch, across sides or corners.
 *
 * A mask has weak and strong pixels. Those that touch are joined in a forest, in which one root
 * stands for everything that is connected to a strong pixel. */
#pragma once

#include "kernels/tiling.h"

enum {
  CUF_LABEL_TILE_WIDTH = 64,
  CUF_LABEL_TILE_HEIGHT = 32,
  CUF_LABEL_TILE_RUNS = CUF_LABEL_TILE_WIDTH / 2 * CUF_LABEL_TILE_HEIGHT, /* at most */
  CUF_LABEL_TILE_GROUPS = CUF_LABEL_TILE_RUNS / 2,
  CUF_LABEL_WARPS = 4, /* in a block, where each takes a tile */
  CUF_LABEL_THREADS = 32 * CUF_LABEL_WARPS,
};

/* A row of a tile, a bit for each pixel. */
typedef struct {
  uint64_t strong, weak;
} CufLabelRow;

/* The arrays go tile by tile. Weak pixels side by side make a run, and runs that touch within a
 * tile make a group. A tile's groups count from 1, and group 0 is strong. */
typedef struct {
  int32_t columns, tiles;
  CufDivisor by_columns;
  CufLabelRow *rows;
  uint16_t *runs_before; /* each row */
  uint16_t *groups;      /* of each run */
  uint32_t *parents;     /* of each group, as a node */
  uint32_t *n_groups;
} CufLabelJob;

/* The blocks of a launch in which each warp takes a tile. */
CUF_INLINE int
cuf_label_blocks (const CufLabelJob *job)
{
  return cuf_div_up (job->tiles, CUF_LABEL_WARPS);
}
