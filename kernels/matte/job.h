/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's mask, as the CPU code and the kernel read it, and its arithmetic. */
#pragma once

#include "common/grid.h"

enum {
  CUF_MATTE_TILE_WIDTH = 64,
  CUF_MATTE_TILE_HEIGHT = 4
};

typedef struct {
  CufGrid mask;  /* bytes */
  CufGrid alpha; /* one channel */
  CufBits bits;
  CufRect covered; /* of the frame */
  float steps[2];  /* the mask's pixels for each of those, in x and y */
} CufMatteJob;

typedef struct {
  int before, after;
  float share; /* of the one after */
} CufMatteTaps;

CUF_INLINE CufMatteTaps
cuf_matte_taps (int pixel, float step, int size)
{
  const float centre = ((float) pixel + 0.5F) * step - 0.5F, place = centre > 0 ? centre : 0;
  const int before = cuf_min ((int) place, size - 1);
  const CufMatteTaps taps = { before, cuf_min (before + 1, size - 1), place - (float) before };

  return taps;
}

CUF_INLINE float
cuf_matte_along (const uint8_t *row, CufMatteTaps taps)
{
  return (float) row[taps.before] + (float) (row[taps.after] - row[taps.before]) * taps.share;
}

/* From 0 to 255, bilinearly. What the mask does not cover is transparent. */
CUF_INLINE float
cuf_matte_level (const CufMatteJob *job, int x, int y)
{
  if (!cuf_rect_contains (&job->covered, x, y))
    return 0;

  const CufMatteTaps across = cuf_matte_taps (x - job->covered.x, job->steps[0], job->mask.width),
                     down = cuf_matte_taps (y - job->covered.y, job->steps[1], job->mask.height);
  const float above = cuf_matte_along (cuf_grid_row (&job->mask, down.before), across),
              below = cuf_matte_along (cuf_grid_row (&job->mask, down.after), across);
  return above + (below - above) * down.share;
}

CUF_INLINE void
cuf_matte_apply (const CufMatteJob *job, int x, int y)
{
  uint8_t *at = cuf_grid_at (&job->alpha, x, y, 0);
  const int code = cuf_bits_decode (job->bits, cuf_load_sample (at, job->alpha.sample_bytes));

  cuf_store_sample (at, job->alpha.sample_bytes,
      cuf_bits_encode (
          job->bits, (int) ((float) code * cuf_matte_level (job, x, y) * (1 / 255.0F) + 0.5F)));
}
