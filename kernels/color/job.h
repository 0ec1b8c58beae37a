/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's change of colours, as the CPU code and the kernels read it, and its arithmetic. */
#pragma once

#include "kernels/shared/affine.h"
#include "kernels/shared/pixels/job.h"

enum {
  /* The white balance looks at a grid of this many pixels each way. */
  CUF_WHITE_GRID = 64,
  CUF_WHITE_THREADS = 1024,
  CUF_WHITE_UNIT = 1 << 16, /* of a pixel's weighed channel */
  /* A warm pixel may be skin, so it takes this many to be as sure as of one other. */
  CUF_WHITE_COOL_COUNT = 10,
};

typedef struct __attribute__ ((aligned (16))) {
  float rgb[3];
} CufLutEntry;

/* A channel's place in the table is its value times the scale, plus the offset. */
typedef struct {
  const CufLutEntry *entries; /* NULL for a step that is left out */
  int32_t size;               /* along each axis, from 2 */
  float scales[3], offsets[3];
} CufLutView;

/* What the white balance keeps from frame to frame. */
typedef struct {
  CufColorMatrix first; /* the job's, with these gains */
  float gains[3];
} CufWhiteState;

typedef struct {
  CufPixelJob pixels;
  /* From the input's codes: to R'G'B' if there are tables, and else to the output's codes. */
  CufColorMatrix first;
  const CufWhiteState *white; /* optional */
  float alpha_gain, alpha_offset;
  CufLutView gamma; /* by the square root, since it is steep near black */
  CufLutView shaper, cube, palette;
  float lumas[3];      /* the channels' weights in the palette's index */
  CufColorMatrix last; /* from R'G'B' to the output's codes */
} CufColorJob;

typedef struct {
  CufPixelImage in;
  CufColorMatrix to_rgb, after; /* the two parts of the other job's `first` */
  float rate;                   /* the share of the way to this frame's gains; 1 starts afresh */
  CufWhiteState *state;
} CufWhiteJob;

CUF_INLINE void
cuf_color_balance (const CufColorJob *job, CufPixelSite at, float codes[CUF_MAX_CHANNELS])
{
  cuf_color_apply (&job->first, codes, codes);
  codes[CUF_ALPHA] = fmaf (codes[CUF_ALPHA], job->alpha_gain, job->alpha_offset);
}

CUF_INLINE void
cuf_color_balance_white (const CufColorJob *job, CufPixelSite at, float codes[CUF_MAX_CHANNELS])
{
  cuf_color_apply (&job->white->first, codes, codes);
  codes[CUF_ALPHA] = fmaf (codes[CUF_ALPHA], job->alpha_gain, job->alpha_offset);
}

/* The entry below a value, and how far the value lies towards the next. */
CUF_INLINE int
cuf_lut_locate (const CufLutView *lut, int channel, float value, float *share)
{
  const float place = cuf_saturate (fmaf (value, lut->scales[channel], lut->offsets[channel])) *
      (float) (lut->size - 1);
  const int below = cuf_min ((int) place, lut->size - 2);

  *share = place - (float) below;
  return below;
}

CUF_INLINE float
cuf_lut_curve (const CufLutView *lut, int channel, float value)
{
  float share;
  const CufLutEntry *below = lut->entries + cuf_lut_locate (lut, channel, value, &share);

  return fmaf (below[1].rgb[channel] - below[0].rgb[channel], share, below[0].rgb[channel]);
}

/* Walks from a cell's dark corner to its bright one, along the axis of the greatest share first. */
CUF_INLINE void
cuf_lut_tetrahedral (const CufLutView *lut, float rgb[3])
{
  const int red = 1, green = lut->size, blue = green * green, all = red + green + blue;
  float r, g, b;
  const int corner = cuf_lut_locate (lut, 0, rgb[0], &r) +
      cuf_lut_locate (lut, 1, rgb[1], &g) * green + cuf_lut_locate (lut, 2, rgb[2], &b) * blue;
  const float high = r > g ? r : g, low = r > g ? g : r;
  const float most = b > high ? b : high, least = b < low ? b : low,
              middle = b > high ? high
      : b < low                 ? low
                                : b;
  const int first = b > high ? blue
      : r > g                ? red
                             : green,
            last = b < low ? blue
      : r > g              ? green
                           : red;
  const CufLutEntry dark = lut->entries[corner], second = lut->entries[corner + first],
                    third = lut->entries[corner + all - last], bright = lut->entries[corner + all];

  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = fmaf (bright.rgb[c], least,
        fmaf (third.rgb[c], middle - least,
            fmaf (second.rgb[c], most - middle, dark.rgb[c] * (1 - most))));
}

CUF_INLINE void
cuf_color_look_up (const CufColorJob *job, CufPixelSite at, float codes[CUF_MAX_CHANNELS])
{
  if (job->white)
    cuf_color_balance_white (job, at, codes);
  else
    cuf_color_balance (job, at, codes);
  if (job->gamma.entries) {
    CUF_UNROLL
    for (int c = 0; c < 3; c++)
      codes[c] = cuf_lut_curve (&job->gamma, 0, sqrtf (cuf_saturate (codes[c])));
  }
  if (job->shaper.entries) {
    CUF_UNROLL
    for (int c = 0; c < 3; c++)
      codes[c] = cuf_lut_curve (&job->shaper, c, codes[c]);
  }
  if (job->cube.entries)
    cuf_lut_tetrahedral (&job->cube, codes);
  if (job->palette.entries) {
    const float luma =
        fmaf (job->lumas[0], codes[0], fmaf (job->lumas[1], codes[1], job->lumas[2] * codes[2]));

    CUF_UNROLL
    for (int c = 0; c < 3; c++)
      codes[c] = cuf_lut_curve (&job->palette, c, luma);
  }
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    codes[c] = cuf_saturate (codes[c]);
  cuf_color_apply (&job->last, codes, codes);
}

typedef struct {
  uint32_t channels[3], count;
} CufWhiteSums;

/* Only what could be grey under some lamp counts, and the brighter the more. That leaves out a
 * green screen, a blue sky, what has clipped, and most skin, which is redder than a lamp. The
 * warmer counts less too, for the rest of it. */
CUF_INLINE void
cuf_white_add (const CufWhiteJob *job, int index, CufWhiteSums *sums)
{
  const CufQuadGrid *grid = &job->in.quads;
  const int x = (2 * (index % CUF_WHITE_GRID) + 1) * grid->width / (2 * CUF_WHITE_GRID),
            y = (2 * (index / CUF_WHITE_GRID) + 1) * grid->height / (2 * CUF_WHITE_GRID);
  float rgb[3];

  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    rgb[c] = job->in.samples.components[c].data ? cuf_pixel_code (&job->in, c, x, y) : 0;
  cuf_color_apply (&job->to_rgb, rgb, rgb);

  const float r = rgb[0], g = rgb[1], b = rgb[2];
  if (g < 0.1F || r > 0.97F || g > 0.97F || b > 0.97F || r > 1.8F * b || b > 1.4F * r ||
      g * g > 1.2F * r * b || g * g < (r > b ? 1.25F * r - 0.35F * b : 0.9F * r) * b)
    return;

  const float warmth = r > b ? 12 * (r - b) / g : 0,
              weight = g * g * CUF_WHITE_UNIT / fmaf (warmth, warmth, 1);
  CUF_UNROLL
  for (int c = 0; c < 3; c++)
    sums->channels[c] += (uint32_t) (rgb[c] * weight);
  sums->count += warmth > 2 ? 1 : CUF_WHITE_COOL_COUNT;
}

/* No gain is below 1, so that what has clipped stays white. With too little to go by, they stay. */
CUF_INLINE void
cuf_white_settle (const CufWhiteJob *job, const CufWhiteSums *sums)
{
  const bool is_known = sums->count >= CUF_WHITE_COOL_COUNT * CUF_WHITE_GRID * CUF_WHITE_GRID / 50;
  const int most =
      cuf_max (cuf_max ((int) sums->channels[0], (int) sums->channels[1]), (int) sums->channels[2]);
  CufWhiteState state;

  for (int c = 0; c < 3; c++) {
    const float last = job->rate < 1 ? job->state->gains[c] : 1;

    state.gains[c] =
        is_known ? fmaf ((float) most / (float) sums->channels[c] - last, job->rate, last) : last;
  }
  for (int i = 0; i < 3; i++) {
    state.first.offsets[i] = job->after.offsets[i];
    for (int j = 0; j < 3; j++)
      state.first.gains[i][j] = 0;
    for (int c = 0; c < 3; c++) {
      const float gain = job->after.gains[i][c] * state.gains[c];

      state.first.offsets[i] += gain * job->to_rgb.offsets[c];
      for (int j = 0; j < 3; j++)
        state.first.gains[i][j] += gain * job->to_rgb.gains[c][j];
    }
  }
  *job->state = state;
}
