/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's Canny, as the CPU code and the kernels read it, and its arithmetic. */
#pragma once

#include "common/format.h"
#include "common/grid.h"
#include "kernels/tiling.h"

enum {
  CUF_CANNY_TILE_WIDTH = 64,
  CUF_CANNY_TILE_HEIGHT = 32,
  CUF_CANNY_TILE_RUNS = CUF_CANNY_TILE_WIDTH / 2 * CUF_CANNY_TILE_HEIGHT, /* at most */
  CUF_CANNY_TILE_GROUPS = CUF_CANNY_TILE_RUNS / 2,
  CUF_CANNY_WARPS = 4, /* in a block, where each takes a tile */
  CUF_CANNY_THREADS = 32 * CUF_CANNY_WARPS,
  CUF_MAX_APERTURE = 7,
  CUF_MAX_BLUR_RADIUS = 15,
  CUF_BLUR_BITS = 8,
  /* OpenCV's COLOR_RGB2GRAY. */
  CUF_GREY_BITS = 15,
  CUF_GREY_RED = 9798,
  CUF_GREY_GREEN = 19235,
  CUF_GREY_BLUE = 3735,
};

/* How the 8-bit grey picture is made. */
typedef struct {
  CufGrid components[3]; /* Y alone, or R, G and B */
  bool rgb;
  CufGrid packed;      /* RGB in one grid, or else zeroed */
  uint32_t weights[2]; /* of its channels, 16 bits each */
  CufBits bits;
  int32_t data_depth; /* the codes' low bits that are in use */
  int32_t blur_radius;
  uint16_t blur[CUF_MAX_BLUR_RADIUS + 1]; /* from the centre outwards */
} CufCannyGrey;

typedef struct {
  int8_t smooth[CUF_MAX_APERTURE], slope[CUF_MAX_APERTURE];
  int8_t aperture;
  int8_t norm; /* a CufNorm */
  int32_t low, high;
} CufCannyDetector;

/* The words of a plane's row repeat after `period`. Each byte of a selector has a bit set for the
 * pixels that it belongs to, counted from the start of the period. */
typedef struct {
  uint32_t selectors[3], on[3], off[3];
  int32_t period, period_pixels;
  int32_t offset; /* of the plane's first grid */
  int32_t row_bytes;
  bool flat; /* two colours with a period of 1, in rows of whole and aligned chunks of 16 bytes */
} CufCannyPattern;

typedef struct {
  CufGrid src[CUF_MAX_GRIDS], dst[CUF_MAX_GRIDS];
  uint16_t on[CUF_MAX_GRIDS][CUF_MAX_CHANNELS], off[CUF_MAX_GRIDS][CUF_MAX_CHANNELS];
  uint8_t n_grids, sub_x, sub_y;
  bool picture_on, picture_off; /* instead of those samples */
  uint8_t n_patterns;           /* one for each plane, or 0 to paint sample by sample */
  CufCannyPattern patterns[CUF_MAX_PLANES];
} CufCannyPaint;

/* A row of a tile: the pixels known to be edges, and the weak ones still in doubt. */
typedef struct {
  uint64_t strong, weak;
} CufCannyRow;

typedef struct {
  CufGrid grey; /* dense: the input's luma, or scratch memory that `to_grey` fills */
  CufCannyDetector detector;
  int32_t columns, tiles;
  CufDivisor by_columns;
  /* The GPU's scratch memory, tile by tile. Weak pixels side by side make a run, and runs that
   * touch within a tile make a group. A tile's groups count from 1, and group 0 is strong. */
  CufCannyRow *rows;
  uint16_t *runs_before; /* each row */
  uint16_t *groups;      /* of each run */
  uint32_t *parents;     /* of each group, as a node */
  uint32_t *n_groups;
} CufCannyJob;

typedef struct {
  CufCannyJob canny;
  CufCannyGrey to_grey;
} CufCannyGreyJob;

typedef struct {
  CufCannyJob canny;
  CufCannyPaint paint;
} CufCannyPaintJob;

/* A colour's luma, or a sample's top 8 data bits. Data beyond the depth is white. */
CUF_INLINE int
cuf_canny_grey (const CufCannyGrey *grey, int x, int y)
{
  const CufGrid *c = grey->components;
  const uint8_t *first = cuf_grid_at (&c[0], x, y, 0);

  if (grey->rgb)
    return cuf_round_shift (CUF_GREY_RED * *first + CUF_GREY_GREEN * *cuf_grid_at (&c[1], x, y, 0) +
            CUF_GREY_BLUE * *cuf_grid_at (&c[2], x, y, 0),
        CUF_GREY_BITS);
  if (c->sample_bytes == 1)
    return *first;
  return cuf_min (
      cuf_bits_decode (grey->bits, cuf_load_sample (first, 2)) >> (grey->data_depth - 8), 255);
}

/* OpenCV divides aperture 7's gradients by 16, to the nearest and halves to even. */
CUF_INLINE int
cuf_canny_scale (int aperture, int gradient)
{
  return aperture == 7 ? (gradient + 7 + ((gradient >> 4) & 1)) >> 4 : gradient;
}

/* The L2 norm stays squared, as do its thresholds. */
CUF_INLINE int
cuf_canny_magnitude (int norm, int dx, int dy)
{
  return norm == 0 ? cuf_abs (dx) + cuf_abs (dy)
      : norm == 1  ? dx * dx + dy * dy
                   : cuf_max (cuf_abs (dx), cuf_abs (dy));
}

/* What a magnitude must exceed to peak along its gradient, from the three above, beside and below
 * it. Of two equal ones in a row or a column, the first peaks. */
CUF_INLINE int
cuf_canny_rival (int dx, int dy, const int32_t *above, const int32_t *beside, const int32_t *below)
{
  const int tan_22_5 = 13573; /* Q15; the tangent of 67.5 degrees is 2 more */
  const int steepness = cuf_abs (dy) * 32768 - cuf_abs (dx) * tan_22_5;
  const int horizontal = cuf_max (beside[0], beside[2] - 1),
            vertical = cuf_max (above[1], below[1] - 1);
  const int rising = cuf_max (above[2], below[0]), falling = cuf_max (above[0], below[2]);
  int rival = (dx ^ dy) < 0 ? rising : falling;

  rival = steepness > cuf_abs (dx) * 65536 ? vertical : rival;
  return steepness < 0 ? horizontal : rival;
}

CUF_INLINE bool
cuf_canny_is_peak (
    int dx, int dy, const int32_t *above, const int32_t *beside, const int32_t *below)
{
  return beside[1] > cuf_canny_rival (dx, dy, above, beside, below);
}

/* Writes one pixel of a grid. Chroma counts as an edge if any of its pixels is one. */
CUF_INLINE void
cuf_canny_paint_pixel (const CufCannyPaint *paint, int grid, int x, int y, bool edge)
{
  const CufGrid *dst = &paint->dst[grid];

  for (int c = 0; c < dst->channels; c++) {
    int sample = edge ? paint->on[grid][c] : paint->off[grid][c];
    if (edge ? paint->picture_on : paint->picture_off)
      sample = cuf_load_sample (cuf_grid_at (&paint->src[grid], x, y, c), dst->sample_bytes);
    cuf_store_sample (cuf_grid_at (dst, x, y, c), dst->sample_bytes, sample);
  }
}

size_t cuf_canny_cpu_scratch (int width, int height);
void cuf_canny_grey_cpu (const CufCannyGreyJob *job, void *scratch);
void cuf_canny_cpu (const CufCannyPaintJob *job, void *scratch);
