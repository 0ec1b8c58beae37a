/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's resize for the kernels of at most two taps each way. They are over so soon that each
 * cache line of parameters shows in their time, so they have a small job of their own. */
#pragma once

#include <stdalign.h>

#include "kernels/resize/job.h"

/* What the enlarging kernel looks up for an output row. */
typedef struct {
  alignas (8) uint32_t weights; /* the upper tap's in the low half, the lower tap's in the high */
  uint32_t moves_down;          /* whether to take in another input row first */
} CufEnlargeRow;

/* The pitch of an enlarged tile's input in shared memory. That input is no wider than the tile, but
 * is copied in aligned chunks of 16 bytes, which may overhang at each end. */
CUF_INLINE int
cuf_enlarge_pitch (int tile_bytes)
{
  return tile_bytes + 2 * 16;
}

/* The fields of CufResizeAxis that these kernels need, with a pointer in place of an offset. */
typedef struct {
  int64_t origin, stride;
  int32_t inputs, taps;
  const int32_t *weights;
} CufSparseAxis;

/* One grid of the input and the same grid of the output. The fields are in the order that a thread
 * needs them. */
typedef struct {
  CufTiling tiling;
  int32_t width, height; /* of the output */
  const uint8_t *src;
  int32_t src_pitch;
  uint8_t channels;
  uint8_t step; /* for the host: a kernel has it from its Layout */
  bool whole;   /* one access moves a texel, in both frames */
  CufSparseAxis x, y;
  uint8_t *dst;
  int32_t dst_pitch;
  uint32_t border; /* the letterbox's texel */
  CufRect content;
} CufSparseGrid;

typedef struct {
  CufSparseGrid grids[CUF_MAX_GRIDS];
  CufBits bits;
  CufWeave weave;
  CufWeighing weighing;
} CufSparseJob;

CUF_INLINE int
cuf_sparse_first_input (const CufSparseAxis *axis, uint32_t output)
{
  return cuf_resize_span_start (axis->origin, axis->stride, axis->inputs, output);
}

/* Whether the enlarging kernel can take a job that has two taps each way. */
bool cuf_sparse_can_enlarge (const CufResizeJob *job);

/* Makes the small job from a full one. That must read each output grid from the same input grid
 * alone, and its tables must be at their final address. Returns the blocks to launch, and raises
 * `shared_bytes` to what they need. */
int cuf_sparse_plan (
    CufSparseJob *sparse, const CufResizeJob *job, bool enlarges, int *shared_bytes);

/* Copies the addresses and pitches of the job's frames, and its weighing. Call it before each
 * launch. */
void cuf_sparse_set_frames (CufSparseJob *sparse, const CufResizeJob *job);
