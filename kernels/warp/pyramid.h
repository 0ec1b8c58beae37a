/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies of a grid, halved any number of times across and any number down.
 *
 * A halving is a tent two samples wide each way. A copy has 16 bits and the grid's own border rule,
 * and stands for the whole endless picture: under `constant` and `replicate` it reaches out to
 * where nothing changes any more, and under the others it divides their period evenly. */
#pragma once

#include "kernels/tiling.h"
#include "kernels/warp/sampler.h"

enum {
  CUF_LEVELS = 7,
  CUF_SCALE_BITS = 30,
  /* A block's threads, across and down. Each makes several pixels that have the same taps. */
  CUF_HALVE_COLUMNS = 32,
  CUF_HALVE_ROWS = 8,
  CUF_HALVE_PIXELS = 8,
  CUF_HALVE_BATCH = 2 * CUF_LEVELS,
};

/* A position of the grid lies at offset + scale * position. */
typedef struct {
  int32_t size;
  int32_t scale;  /* CUF_SCALE_BITS */
  int32_t offset; /* CUF_FRACTION_BITS */
} CufLevel;

/* Level 0 is the grid's own size. The copy at 0 across and 0 down is the grid. */
typedef struct {
  CufLevel levels[2][CUF_LEVELS]; /* by axis */
  int32_t last[2];
  int32_t first_down; /* of the copies that are halved across too */
  uint8_t *data;
  size_t offsets[CUF_LEVELS][CUF_LEVELS]; /* across, then down */
} CufPyramid;

typedef struct {
  CufSource source;
  CufGrid dst;
  int32_t axis;
  /* Where in the source the samples lie along that axis. */
  int32_t origin; /* CUF_FRACTION_BITS */
  int64_t step;   /* CUF_SCALE_BITS */
  CufTiling tiling;
} CufHalveJob;

/* Halvings that do not depend on each other, for one launch. */
typedef struct {
  int32_t count;
  CufHalveJob jobs[CUF_HALVE_BATCH];
} CufHalveBatch;

CUF_INLINE int
cuf_spare_bits (const CufSource *source)
{
  return 16 - source->bits.depth;
}

CUF_INLINE CufSource
cuf_pyramid_copy (const CufPyramid *pyramid, const CufSource *source, int across, int down)
{
  CufSource copy = *source;

  if (across == 0 && down == 0)
    return copy;
  copy.grid.data = pyramid->data + pyramid->offsets[across][down];
  copy.grid.width = pyramid->levels[0][across].size;
  copy.grid.height = pyramid->levels[1][down].size;
  copy.grid.sample_bytes = copy.grid.channel_step = 2;
  copy.grid.step = (uint8_t) (2 * copy.grid.channels);
  copy.grid.pitch = copy.grid.width * copy.grid.step;
  copy.bits.depth = 16;
  copy.bits.shift = 0;
  CUF_UNROLL
  for (int c = 0; c < CUF_MAX_CHANNELS; c++)
    copy.border[c] = (uint16_t) (source->border[c] << cuf_spare_bits (source));
  return copy;
}

/* A coordinate of the grid, at a level and with CUF_FRACTION_BITS. */
CUF_INLINE int64_t
cuf_level_coordinate (
    const CufLevel *levels, int level, CufBorderMode mode, int whole, int fraction)
{
  const int period = cuf_border_period (mode, levels[0].size);
  /* A slanted filter's weights depend on the place between a copy's samples, however far out. */
  const int phase = whole & ((1 << (CUF_LEVELS - 1)) - 1);

  whole = period ? whole % period
                 : cuf_clamp (whole - phase, -2 * CUF_MAX_SIZE, 2 * CUF_MAX_SIZE) + phase;
  return levels[level].offset +
      cuf_round_shift64 (
          (int64_t) (whole * CUF_ONE_PIXEL + fraction) * levels[level].scale, CUF_SCALE_BITS);
}

/* The four samples along the axis that make one of the half. The weights sum to 4 pixels. */
typedef struct {
  int32_t indices[4], weights[4];
} CufHalveTaps;

CUF_INLINE CufHalveTaps
cuf_halve_taps (const CufHalveJob *job, int index)
{
  const CufGrid *src = &job->source.grid;
  const int centre =
      job->origin + (int) cuf_round_shift64 (job->step * index, CUF_SCALE_BITS - CUF_FRACTION_BITS);
  const int fraction = centre & (CUF_ONE_PIXEL - 1);
  CufHalveTaps taps = { { 0 },
    { CUF_ONE_PIXEL - fraction, 2 * CUF_ONE_PIXEL - fraction, CUF_ONE_PIXEL + fraction,
        fraction } };

  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    taps.indices[i] = cuf_border_index (job->source.border_mode,
        (centre >> CUF_FRACTION_BITS) - 1 + i, job->axis ? src->height : src->width);
  return taps;
}

/* From the weighed sum of four codes. */
CUF_INLINE int
cuf_halved_code (int sum, int spare_bits)
{
  return cuf_round_shift (sum << spare_bits, CUF_FRACTION_BITS + 2);
}

/* `axis` and `sample_bytes` repeat the job's. */
CUF_INLINE void
cuf_halve_pixel (
    const CufHalveJob *job, int axis, int sample_bytes, const CufHalveTaps *taps, int x, int y)
{
  for (int c = 0; c < job->dst.channels; c++) {
    int sum = 0;

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      sum += taps->weights[i] *
          cuf_source_code (&job->source, sample_bytes, axis ? x : taps->indices[i],
              axis ? taps->indices[i] : y, c);
    cuf_store_sample (
        cuf_grid_at (&job->dst, x, y, c), 2, cuf_halved_code (sum, cuf_spare_bits (&job->source)));
  }
}

#ifndef __CUDACC__
/* Sizes the levels up to `last`, and places the copies from `*bytes` on, which it advances. */
void cuf_pyramid_lay_out (CufPyramid *pyramid, const CufSource *source, size_t *bytes);

/* Adds the jobs for the copies that are halved so often in all, of which there are at most
 * CUF_LEVELS. They read those that are halved once less. */
void cuf_pyramid_add_jobs (
    const CufPyramid *pyramid, const CufSource *source, int halvings, CufHalveBatch *batch);
#endif
