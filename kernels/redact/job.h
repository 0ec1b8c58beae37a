/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's redaction, as the CPU code and the kernels read it. The output already holds a copy
 * of the input. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/device/lanes.h"

enum {
  CUF_REDACT_THREADS = 4 * CUF_LANES,
  /* A warp paints a square tile: each lane a column, with a bit of a word for each row. */
  CUF_REDACT_TILE = CUF_LANES,
  /* A subgroup of lanes sums a slice of a cell: whole rows, with about this many samples. Most
   * cells are so small that a whole warp would take longer to find one than to read it. */
  CUF_REDACT_SUBGROUP = 8,
  CUF_REDACT_SLICE_SAMPLES = 2048,
  /* A position counts cells from the middle of the first, with this many bits of fraction. */
  CUF_REDACT_FRACTION_BITS = 16,
  CUF_REDACT_WHOLE_CELL = 1 << CUF_REDACT_FRACTION_BITS,
};

typedef enum {
  CUF_REDACT_PIXELATE,
  CUF_REDACT_BLUR,
  CUF_REDACT_FILL
} CufRedactMethod;

/* A bit for each sample of a grid, set where a polygon hides it. */
typedef struct {
  uint8_t *bits;
  int32_t pitch;
} CufStencil;

typedef struct {
  CufGrid src, dst;
  CufStencil stencil;
  uint16_t color[CUF_MAX_CHANNELS]; /* as stored */
} CufRedactPart;

/* A box of one grid, cut evenly into cells. No two patches share a sample. Of its samples, those in
 * its rectangles or in the stencil are hidden. */
typedef struct {
  CufRect box;
  int32_t columns, rows; /* of cells */
  int32_t first_rect, n_rects;
  int32_t first_mean;
  uint8_t part;
  bool has_stencil;

  /* The kernels' work. */
  int32_t slices; /* of each cell */
  int32_t first_slice, first_tile;
  int32_t first_sum; /* if a cell has several slices */
} CufRedactPatch;

typedef struct {
  CufRedactPart parts[CUF_MAX_GRIDS];
  const CufRedactPatch *patches;
  const CufRect *rects;
  uint16_t *means; /* codes, by patch, cell and channel */
  uint32_t *sums;  /* by patch, slice and channel */
  int32_t n_patches, n_slices, n_tiles;
  CufBits bits;
  CufRedactMethod method;
} CufRedactJob;

CUF_INLINE bool
cuf_stencil_has (const CufStencil *stencil, int x, int y)
{
  return stencil->bits[y * stencil->pitch + x / 8] >> x % 8 & 1;
}

/* Where piece `index` starts, of `length` samples that are cut evenly into `count`. */
CUF_INLINE int
cuf_redact_edge (int index, int length, int count)
{
  return (int) ((uint32_t) (index * length + count - 1) / (uint32_t) count);
}

CUF_INLINE CufRect
cuf_redact_cell (const CufRedactPatch *patch, int cell)
{
  const CufRect box = patch->box;
  const int column = cell % patch->columns, row = cell / patch->columns;
  const int left = cuf_redact_edge (column, box.width, patch->columns),
            top = cuf_redact_edge (row, box.height, patch->rows);
  const CufRect rect = { box.x + left, box.y + top,
    cuf_redact_edge (column + 1, box.width, patch->columns) - left,
    cuf_redact_edge (row + 1, box.height, patch->rows) - top };

  return rect;
}

CUF_INLINE uint16_t
cuf_redact_mean (uint64_t sum, CufRect cell)
{
  const uint32_t count = cell.width * cell.height;

  return (uint16_t) ((sum + count / 2) / count);
}

/* The position whose colour a sample takes, along an axis of `length` samples and `count` cells:
 * its own for a blur, or else the middle of its cell. */
CUF_INLINE int
cuf_redact_position (CufRedactMethod method, int sample, int length, int count)
{
  if (method != CUF_REDACT_BLUR)
    return sample * count / length * CUF_REDACT_WHOLE_CELL;

  const uint64_t twice = (uint64_t) ((2 * sample + 1) * count) * CUF_REDACT_WHOLE_CELL;
  const int from_edge = (int) ((twice + length) / (uint32_t) (2 * length));
  return cuf_clamp (from_edge - CUF_REDACT_WHOLE_CELL / 2, 0, (count - 1) * CUF_REDACT_WHOLE_CELL);
}

/* A channel's means in one row of cells, interpolated at a position, with as many bits of fraction.
 * The row below the last repeats it. */
CUF_INLINE uint32_t
cuf_redact_blend_across (
    const CufRedactJob *job, const CufRedactPatch *patch, int row, int position, int channel)
{
  const int channels = job->parts[patch->part].dst.channels;
  const int cell =
      cuf_min (row, patch->rows - 1) * patch->columns + (position >> CUF_REDACT_FRACTION_BITS);
  const uint32_t weight = position & (CUF_REDACT_WHOLE_CELL - 1);
  const uint16_t *left = job->means + (patch->first_mean + cell * channels + channel);

  return *left * (CUF_REDACT_WHOLE_CELL - weight) + left[weight ? channels : 0] * weight;
}

/* The code between two such rows. */
CUF_INLINE int
cuf_redact_blend_down (uint32_t upper, uint32_t lower, int position)
{
  const uint32_t weight = position & (CUF_REDACT_WHOLE_CELL - 1);
  const uint64_t sum =
      (uint64_t) upper * (CUF_REDACT_WHOLE_CELL - weight) + (uint64_t) lower * weight;

  return (int) cuf_round_shift64 ((int64_t) sum, 2 * CUF_REDACT_FRACTION_BITS);
}
