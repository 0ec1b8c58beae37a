/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's separable blur, as the CPU code and the kernels read it, and its arithmetic. Nothing
 * is rounded between the two passes, so they may come in either order. */
#pragma once

#include "common/limits.h"
#include "kernels/shared/halo/halo.h"

enum {
  CUF_SMOOTH_TILE_SAMPLES = 128,
  CUF_SMOOTH_LANE_SAMPLES = 4,
  CUF_SMOOTH_WARP_ROWS = 4, /* that it filters across at a time */
  /* A row of entries holds one row of 32-bit sums, or two rows of 16-bit ones. */
  CUF_SMOOTH_ENTRY_ROW_BYTES = 4 * CUF_SMOOTH_TILE_SAMPLES,
};

/* A part has a filter for each axis, and one across the chroma of a woven grid. */
enum {
  CUF_SMOOTH_ACROSS,
  CUF_SMOOTH_DOWN,
  CUF_SMOOTH_CHROMA,
  CUF_SMOOTH_FILTERS
};

typedef enum {
  CUF_SMOOTH_NARROW, /* samples and weights are bytes */
  CUF_SMOOTH_FINE,   /* weights have 16 bits */
  CUF_SMOOTH_DEEP    /* so have samples */
} CufSmoothArithmetic;

/* Turns a weighted sum into a code: adds half of the weights' total, and divides by that. */
typedef struct {
  uint32_t half;
  int32_t first_shift; /* leaves 32 bits */
  uint32_t multiplier;
  int32_t last_shift;
  uint32_t to_top_byte; /* unless it is 0, a multiplier that leaves an 8-bit code there */
} CufSmoothScale;

typedef struct {
  CufHalo src;
  CufGrid dst;
  const uint32_t *taps[CUF_SMOOTH_FILTERS]; /* from the centre outwards */
  int32_t radii[CUF_SMOOTH_FILTERS];
  CufSmoothScale scale;

  /* For the GPU. */
  CufTiling tiling;
  bool by_pixels; /* of four channels, and not by samples */
  /* For each step across, the weights of each of a lane's samples. Then a word for each step down.
   */
  const uint32_t *weights;
  int32_t weight_bytes; /* a multiple of 16 */
  int32_t steps_across, steps_down;
  uint8_t *entries; /* between two launches */
} CufSmoothPart;

typedef struct {
  CufSmoothPart parts[CUF_MAX_GRIDS];
  int32_t n_parts;
  int32_t tile_height;
  CufSmoothArithmetic arithmetic;
} CufSmoothJob;

/* `sum` has the half in it already. */
CUF_INLINE uint32_t
cuf_smooth_divide (uint32_t sum, CufSmoothScale scale)
{
  return (uint32_t) ((uint64_t) sum * scale.multiplier >> 32) >> scale.last_shift;
}

CUF_INLINE int
cuf_smooth_warp_rows (const CufSmoothPart *part)
{
  return part->by_pixels ? 2 * CUF_SMOOTH_WARP_ROWS : CUF_SMOOTH_WARP_ROWS;
}

/* How many rows a tile's sums need, with those of its halo. */
CUF_INLINE int
cuf_smooth_summed_rows (const CufSmoothPart *part, int tile_height)
{
  return (tile_height + 2 * part->src.reach_y + cuf_smooth_warp_rows (part) - 1) &
      -cuf_smooth_warp_rows (part);
}
