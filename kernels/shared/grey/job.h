/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's grey picture, as the CPU code and the kernels read it, and its arithmetic. */
#pragma once

#include "common/grid.h"
#include "kernels/tiling.h"

enum {
  CUF_GREY_TILE_WIDTH = 64,
  CUF_GREY_TILE_HEIGHT = 32,
  CUF_GREY_THREADS = 128,
  /* OpenCV's COLOR_RGB2GRAY. */
  CUF_GREY_BITS = 15,
  CUF_GREY_RED = 9798,
  CUF_GREY_GREEN = 19235,
  CUF_GREY_BLUE = 3735,
};

typedef struct {
  CufGrid components[3]; /* Y alone, or R, G and B */
  bool rgb;
  CufGrid packed;      /* RGB in one grid, or else zeroed */
  uint32_t weights[2]; /* of its channels, 16 bits each */
  CufBits bits;
  int32_t data_depth; /* the codes' low bits that are in use */
} CufGreySource;

typedef struct {
  CufGrid dst;     /* dense, in rows of whole chunks of 16 bytes */
  int32_t columns; /* of tiles */
  CufDivisor by_columns;
  CufGreySource source;
} CufGreyJob;

CUF_INLINE int
cuf_luma (int red, int green, int blue)
{
  return cuf_round_shift (
      CUF_GREY_RED * red + CUF_GREY_GREEN * green + CUF_GREY_BLUE * blue, CUF_GREY_BITS);
}

/* Of RGB in 16-bit samples, at their depth. */
CUF_INLINE int
cuf_deep_luma (const CufGreySource *grey, int x, int y)
{
  int codes[3];

  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    codes[c] = cuf_bits_decode (
        grey->bits, cuf_load_sample (cuf_grid_at (&grey->components[c], x, y, 0), 2));
  return cuf_luma (codes[0], codes[1], codes[2]);
}

/* The luma of 8-bit RGB, or a sample's top 8 data bits. Data beyond the depth is white. */
CUF_INLINE int
cuf_grey_pixel (const CufGreySource *grey, int x, int y)
{
  const CufGrid *c = grey->components;
  const uint8_t *first = cuf_grid_at (&c[0], x, y, 0);

  if (grey->rgb)
    return cuf_luma (*first, *cuf_grid_at (&c[1], x, y, 0), *cuf_grid_at (&c[2], x, y, 0));
  if (c->sample_bytes == 1)
    return *first;
  return cuf_min (
      cuf_bits_decode (grey->bits, cuf_load_sample (first, 2)) >> (grey->data_depth - 8), 255);
}

/* Writes that of deep RGB: all of it to 16-bit samples, or its top 8 bits to bytes. */
CUF_INLINE void
cuf_store_deep_luma (const CufGreyJob *job, int x, int y, int luma)
{
  const int bytes = job->dst.sample_bytes;

  cuf_store_sample (cuf_grid_at (&job->dst, x, y, 0), bytes,
      bytes == 1 ? luma >> (job->source.data_depth - 8) : luma);
}
