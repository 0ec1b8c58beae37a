/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's mirror, as the CPU code and the kernels read it. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/tiling.h"

enum {
  CUF_MIRROR_THREADS = 256,
  /* A flip's tile, in the output. */
  CUF_FLIP_TILE_BYTES = 512,
  CUF_FLIP_TILE_ROWS = 16,
  /* A turn's tile has this many input columns, which become output rows. */
  CUF_TURN_TILE_COLUMNS = 64,
  CUF_TURN_SHARED_BYTES = 64 * 192 + 256,
  /* The tile of CUF_MIRROR_SAMPLES, in output pixels. */
  CUF_SAMPLES_TILE_WIDTH = 32,
  CUF_SAMPLES_TILE_HEIGHT = 32,
};

/* How the GPU moves a grid. The first five are dense pixels of so many bytes. */
typedef enum {
  CUF_MIRROR_PIXELS_1 = 1,
  CUF_MIRROR_PIXELS_2,
  CUF_MIRROR_PIXELS_3,
  CUF_MIRROR_PIXELS_4,
  CUF_MIRROR_PIXELS_8,
  CUF_MIRROR_YUY2, /* whole pairs of pixels, both grids at once */
  CUF_MIRROR_UYVY,
  CUF_MIRROR_SAMPLES, /* one by one */
} CufMirrorRoute;

typedef struct {
  CufGrid src, dst;
  CufTiling tiling;
  uint8_t route;
  bool averages; /* 4:2:2 chroma under a quarter turn */
} CufMirrorPart;

typedef struct {
  CufMirrorPart parts[CUF_MAX_GRIDS];
  CufBits bits;
  uint8_t n_parts;
  bool transpose, flip_x, flip_y;
} CufMirrorJob;

/* The input rows in a turn's tile, which become its output columns. */
CUF_INLINE int
cuf_turn_tile_rows (int pixel_bytes)
{
  return pixel_bytes == 3 ? 64 : 128 / pixel_bytes;
}

CUF_INLINE int
cuf_mirror_index (bool flip, int index, int count)
{
  return flip ? count - 1 - index : index;
}

/* Writes one output pixel: the definition that every faster route follows. */
CUF_INLINE void
cuf_mirror_pixel (const CufMirrorJob *job, const CufMirrorPart *part, int x, int y)
{
  const CufGrid *src = &part->src, *dst = &part->dst;
  int column = cuf_mirror_index (
      job->flip_x, job->transpose ? y : x, job->transpose ? dst->height : dst->width);
  int row = job->transpose ? x : y, other_row = row;

  if (part->averages) {
    column /= 2;
    row *= 2;
    other_row = cuf_min (row + 1, src->height - 1);
  }
  row = cuf_mirror_index (job->flip_y, row, src->height);
  other_row = cuf_mirror_index (job->flip_y, other_row, src->height);

  for (int c = 0; c < src->channels; c++) {
    int sample = cuf_load_sample (cuf_grid_at (src, column, row, c), src->sample_bytes);
    if (part->averages) {
      const int other =
          cuf_load_sample (cuf_grid_at (src, column, other_row, c), src->sample_bytes);

      sample = cuf_bits_encode (job->bits,
          (cuf_bits_decode (job->bits, sample) + cuf_bits_decode (job->bits, other)) / 2);
    }
    cuf_store_sample (cuf_grid_at (dst, x, y, c), dst->sample_bytes, sample);
  }
}
