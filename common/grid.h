/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pitched view of one grid of samples, in host or device memory: what kernels are given. */
#pragma once

#include <string.h>

#include "common/portable.h"

/* Distances count bytes. On the device, 16-bit samples are aligned, and a kernel may read the
 * whole of any aligned 16 bytes that hold a sample. It writes samples only. */
typedef struct {
  uint8_t *data; /* the first sample */
  int32_t pitch;
  int32_t width, height;
  uint8_t step;         /* from pixel to pixel */
  uint8_t channel_step; /* from channel to channel */
  uint8_t channels;
  uint8_t sample_bytes;
} CufGrid;

/* Where the data lies in a stored sample. */
typedef struct {
  int32_t depth;
  int32_t shift;
  int32_t headroom; /* top bits of the depth that white leaves clear, as with a 12-bit camera */
} CufBits;

typedef struct {
  int32_t x, y, width, height;
} CufRect;

CUF_INLINE uint8_t *
cuf_grid_row (const CufGrid *grid, int y)
{
  return grid->data + (ptrdiff_t) y * grid->pitch;
}

CUF_INLINE uint8_t *
cuf_grid_at (const CufGrid *grid, int x, int y, int channel)
{
  return cuf_grid_row (grid, y) + (x * grid->step + channel * grid->channel_step);
}

/* From the first sample of a row to the end of its last. */
CUF_INLINE int
cuf_grid_row_bytes (const CufGrid *grid)
{
  return (grid->width - 1) * grid->step + (grid->channels - 1) * grid->channel_step +
      grid->sample_bytes;
}

/* Whether a row holds nothing but this grid's samples. */
CUF_INLINE bool
cuf_grid_is_dense (const CufGrid *grid)
{
  return grid->step == grid->channels * grid->sample_bytes;
}

/* Whether every row starts on a multiple of `bytes`, a power of two. */
CUF_INLINE bool
cuf_grid_is_aligned (const CufGrid *grid, int bytes)
{
  return (((uintptr_t) grid->data | grid->pitch) & (bytes - 1)) == 0;
}

CUF_INLINE int
cuf_load_sample (const uint8_t *at, int sample_bytes)
{
  if (sample_bytes == 1)
    return *at;
#ifdef __CUDACC__
  return *(const uint16_t *) at;
#else
  uint16_t sample;
  memcpy (&sample, at, sizeof sample);
  return sample;
#endif
}

CUF_INLINE void
cuf_store_sample (uint8_t *at, int sample_bytes, int value)
{
  uint16_t sample = (uint16_t) value;

  if (sample_bytes == 1) {
    *at = (uint8_t) value;
    return;
  }
#ifdef __CUDACC__
  *(uint16_t *) at = sample;
#else
  memcpy (at, &sample, sizeof sample);
#endif
}

/* On the device, words are aligned. */
CUF_INLINE uint32_t
cuf_load_word (const uint8_t *at)
{
#ifdef __CUDACC__
  return *(const uint32_t *) at;
#else
  uint32_t word;
  memcpy (&word, at, sizeof word);
  return word;
#endif
}

CUF_INLINE void
cuf_store_word (uint8_t *at, uint32_t word)
{
#ifdef __CUDACC__
  *(uint32_t *) at = word;
#else
  memcpy (at, &word, sizeof word);
#endif
}

CUF_INLINE int
cuf_bits_max (CufBits bits)
{
  return (1 << bits.depth) - 1;
}

CUF_INLINE int
cuf_bits_white (CufBits bits)
{
  return cuf_bits_max (bits) >> bits.headroom;
}

/* The code in a stored sample, without whatever the unused bits hold. */
CUF_INLINE int
cuf_bits_decode (CufBits bits, int sample)
{
  return (sample >> bits.shift) & cuf_bits_max (bits);
}

CUF_INLINE int
cuf_bits_encode (CufBits bits, int code)
{
  return cuf_clamp (code, 0, cuf_bits_white (bits)) << bits.shift;
}

CUF_INLINE bool
cuf_rect_contains (const CufRect *rect, int x, int y)
{
  return (uint32_t) (x - rect->x) < (uint32_t) rect->width &&
      (uint32_t) (y - rect->y) < (uint32_t) rect->height;
}
