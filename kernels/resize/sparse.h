/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's resize for the kernels of at most two taps each way. They are over so soon that each
 * cache line of parameters shows in their time, so they have a small job of their own. */
#pragma once

#include <stdalign.h>

#include "kernels/resize/job.h"

/* What the enlarging kernel looks up for an output row. */
typedef struct {
  alignas (8) uint32_t weights;
  uint32_t moves_down; /* its taps are a row below the last one's */
} CufEnlargeRow;

/* Of a tile's staged input: no wider than the tile, but for the rest of two chunks of 16 bytes. */
CUF_INLINE int
cuf_enlarge_pitch (int tile_bytes)
{
  return tile_bytes + 2 * 16;
}

/* As in CufResizeAxis. */
typedef struct {
  int64_t origin, stride;
  int32_t inputs, taps;
  const int32_t *weights;
} CufSparseAxis;

/* In the order that a thread needs them. */
typedef struct {
  uint32_t first_block, end_block, columns, per_column;
  int32_t width, height;
  const uint8_t *src;
  int32_t src_pitch;
  uint8_t channels;
  uint8_t step; /* for the host: a kernel has it from its Layout */
  bool whole;   /* one access moves a texel, in both frames */
  CufSparseAxis x, y;
  uint8_t *dst;
  int32_t dst_pitch;
  uint32_t border; /* a texel */
  CufRect content;
} CufSparseGrid;

typedef struct {
  CufSparseGrid grids[CUF_MAX_GRIDS];
  CufBits bits;
  CufWeave weave;
} CufSparseJob;

CUF_INLINE int
cuf_sparse_first_input (const CufSparseAxis *axis, uint32_t output)
{
  return cuf_resize_span_start (axis->origin, axis->stride, axis->inputs, output);
}

/* Whether the enlarging kernel can take a job that has two taps each way. */
bool cuf_sparse_can_enlarge (const CufResizeJob *job);

/* For a job whose outputs each read their own grid alone, and whose tables are in place. Returns
 * the blocks to launch, and raises `shared_bytes` to what they need. */
int cuf_sparse_plan (
    CufSparseJob *sparse, const CufResizeJob *job, bool enlarges, int *shared_bytes);

/* Takes the job's current frames. */
void cuf_sparse_set_frames (CufSparseJob *sparse, const CufResizeJob *job);
