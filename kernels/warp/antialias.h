/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The antialiased warp of one grid, at a bounded cost for each pixel.
 *
 * A pixel takes the copy of the grid in which its footprint is
 * narrow along both axes, and filters that over what the halvings have left to do. */
#pragma once

#include "kernels/warp/footprint.h"
#include "kernels/warp/pyramid.h"

/* A footprint is narrow below this stretch. */
#define CUF_NARROW 2.5F
/* A small canvas can afford to read the grid itself for longer. */
#define CUF_NARROW_ON_SMALL_CANVAS 6.0F

enum {
  CUF_SMALL_CANVAS = 128 * 128,
  CUF_ANTIALIAS_THREADS = 256,
};

/* Which copy a pixel reads, and how. */
typedef struct {
  int across, down;
  CufFootprint footprint;
} CufReading;

typedef struct {
  CufWarpPart part;
  CufWarpRoute route; /* affine or projective */
  CufSampleMethod method;
  /* Each is linear in x and y. The Jacobian is `slopes` over the square of `depth`. */
  float slopes[4][3], depth[3];
  float narrow_in_grid;
  CufReading affine_reading; /* of every pixel; on the other route zeroed, which is unshrunk */
  CufPyramid pyramid;
} CufAntialiasJob;

CUF_INLINE float
cuf_linear (const float terms[3], int x, int y)
{
  return terms[0] * (float) x + terms[1] * (float) y + terms[2];
}

CUF_INLINE CufEllipse
cuf_ellipse_at (const CufAntialiasJob *job, int x, int y)
{
  const float depth = cuf_linear (job->depth, x, y), scale = 1 / (depth * depth);
  float jacobian[4];

  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    jacobian[i] = cuf_linear (job->slopes[i], x, y) * scale;
  return cuf_ellipse (jacobian);
}

/* Whether no pixel of a projective cell is shrunk, so that none needs its footprint worked out.
 * The slopes are steepest at a corner, and the depth is least at one. */
CUF_INLINE bool
cuf_cell_is_unshrunk (const CufAntialiasJob *job, int left, int top)
{
  float stretches[4], nearest = INFINITY;

  CUF_UNROLL
  for (int corner = 0; corner < 4; corner++) {
    const int x = left + corner % 2 * CUF_CELL_WIDTH, y = top + corner / 2 * CUF_CELL_HEIGHT;
    float slopes[4];

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      slopes[i] = cuf_linear (job->slopes[i], x, y);
    stretches[corner] = cuf_ellipse_major (cuf_ellipse (slopes));
    nearest = fminf (nearest, cuf_linear (job->depth, x, y));
  }

  /* The margin covers each pixel's own rounding. */
  const float limit = 0.98F * (nearest * nearest) * (nearest * nearest);
  return nearest > 0 && stretches[0] < limit && stretches[1] < limit && stretches[2] < limit &&
      stretches[3] < limit;
}

/* Whether each pixel of a cell needs a reading of its own. */
CUF_INLINE bool
cuf_footprints_vary (const CufAntialiasJob *job, int left, int top)
{
  return job->route != CUF_WARP_AFFINE && !cuf_cell_is_unshrunk (job, left, top);
}

/* Halves an axis until it is narrow, and returns how often. `square` is its stretch squared. */
CUF_INLINE int
cuf_count_halvings (float square, int most, float *scale)
{
  int count = 0;

  for (*scale = 1; count < most && !(square < CUF_NARROW * CUF_NARROW); count++) {
    square *= 0.25F;
    *scale *= 0.5F;
  }
  return count;
}

CUF_INLINE bool
cuf_reads_grid (const CufAntialiasJob *job, CufEllipse ellipse)
{
  const float limit = job->narrow_in_grid * job->narrow_in_grid;

  return ellipse.xx < limit && ellipse.yy < limit;
}

CUF_INLINE CufReading
cuf_reading_at (const CufAntialiasJob *job, int x, int y)
{
  const float limit = CUF_NARROW * CUF_NARROW;
  CufEllipse ellipse = cuf_ellipse_at (job, x, y);
  CufReading reading;

  reading.across = reading.down = 0;
  if (!cuf_reads_grid (job, ellipse)) {
    float scale_x, scale_y;

    reading.across = cuf_count_halvings (ellipse.xx, job->pyramid.last[0], &scale_x);
    reading.down = cuf_count_halvings (ellipse.yy, job->pyramid.last[1], &scale_y);

    const float xx = ellipse.xx * scale_x * scale_x, yy = ellipse.yy * scale_y * scale_y;
    /* Beyond the last copy the footprint stops growing. The halvings have blurred as much as a
     * tent would whose stretch squared is 1.5 (1 - scale^2). */
    ellipse.xy = xx < limit && yy < limit ? ellipse.xy * scale_x * scale_y : 0;
    ellipse.xx = (xx < limit ? xx : limit) - 1.5F * (1 - scale_x * scale_x);
    ellipse.yy = (yy < limit ? yy : limit) - 1.5F * (1 - scale_y * scale_y);
  }
  reading.footprint = cuf_footprint (ellipse, job->method);
  return reading;
}

/* Whether a footprint holds nothing but a constant border. */
CUF_INLINE bool
cuf_footprint_misses (const CufSource *source, const CufFootprint *footprint, CufPosition at)
{
  const int reach_x = (int) footprint->reach_x + 1, reach_y = (int) footprint->reach_y + 1;

  return source->border_mode == CUF_BORDER_CONSTANT &&
      (at.x < -reach_x || at.x >= source->grid.width + reach_x || at.y < -reach_y ||
          at.y >= source->grid.height + reach_y);
}

CUF_INLINE CufPosition
cuf_position_in_copy (const CufAntialiasJob *job, const CufReading *reading, CufPosition at)
{
  const CufBorderMode mode = job->part.source.border_mode;

  return cuf_split_position (
      cuf_level_coordinate (job->pyramid.levels[0], reading->across, mode, at.x, at.fraction_x),
      cuf_level_coordinate (job->pyramid.levels[1], reading->down, mode, at.y, at.fraction_y));
}

/* The plain method, for a pixel that is not shrunk. Most are bilinear, in bytes and far from the
 * edges. */
CUF_INLINE void
cuf_sample_unshrunk (
    const CufSource *source, CufSampleMethod method, int channels, CufPosition at, uint8_t *out)
{
  const CufGrid *grid = &source->grid;

  if (method != CUF_SAMPLE_BILINEAR || grid->sample_bytes > 1 ||
      (uint32_t) at.x >= (uint32_t) grid->width - 1 ||
      (uint32_t) at.y >= (uint32_t) grid->height - 1) {
    cuf_sample_pixel (source, method, grid->sample_bytes, at, out);
    return;
  }
  CUF_UNROLL
  for (int c = 0; c < channels; c++) {
    const uint8_t *upper = cuf_grid_at (grid, at.x, at.y, c), *lower = upper + grid->pitch;
    const uint32_t above =
                       upper[0] * CUF_ONE_PIXEL + (upper[grid->step] - upper[0]) * at.fraction_x,
                   below =
                       lower[0] * CUF_ONE_PIXEL + (lower[grid->step] - lower[0]) * at.fraction_x;

    out[c * grid->channel_step] =
        (uint8_t) ((above * CUF_ONE_PIXEL + (below - above) * at.fraction_y +
                       CUF_ONE_PIXEL * CUF_ONE_PIXEL / 2) >>
            2 * CUF_FRACTION_BITS);
  }
}

/* Writes one output pixel from `copy`, which is the reading's. `method` and `channels` repeat the
 * job's, so that they can be constants. */
CUF_INLINE void
cuf_antialias_pixel (const CufAntialiasJob *job, CufSampleMethod method, int channels,
    const CufReading *reading, const CufSource *copy, CufPosition at, uint8_t *out)
{
  const CufSource *source = &job->part.source;
  const CufFootprint *footprint = &reading->footprint;
  const int bytes = source->grid.sample_bytes, spare_bits = copy->bits.depth - source->bits.depth;
  const bool halved = reading->across || reading->down;
  int codes[CUF_MAX_CHANNELS];

  if (at.x == CUF_NOWHERE || (!halved && !footprint->stretched)) {
    cuf_sample_unshrunk (source, method, channels, at, out);
    return;
  }
  if (halved)
    at = cuf_position_in_copy (job, reading, at);
  if (cuf_footprint_misses (copy, footprint, at)) {
    cuf_store_border (source, bytes, out);
    return;
  }

  const CufWindow window = cuf_footprint_window (footprint, at);
  const bool inside = cuf_window_is_inside (&copy->grid, &window, at);
  /* Each gets a loop of its own, with nothing to decide for each tap. */
  if (inside && copy->grid.sample_bytes == 1)
    cuf_filter_footprint (copy, method, 1, channels, true, footprint, &window, at, codes);
  else if (inside)
    cuf_filter_footprint (copy, method, 2, channels, true, footprint, &window, at, codes);
  else if (copy->grid.sample_bytes == 1)
    cuf_filter_footprint (copy, method, 1, channels, false, footprint, &window, at, codes);
  else
    cuf_filter_footprint (copy, method, 2, channels, false, footprint, &window, at, codes);
  CUF_UNROLL
  for (int c = 0; c < channels; c++, out += source->grid.channel_step)
    cuf_store_sample (out, bytes,
        cuf_bits_encode (source->bits, (codes[c] + (1 << spare_bits >> 1)) >> spare_bits));
}

CUF_INLINE CufPosition
cuf_anchor_position (const CufWarpPart *part, int x, int y)
{
  const int64_t (*m)[3] = part->affine;
  const int drop = CUF_ANCHOR_BITS - CUF_FRACTION_BITS;

  return cuf_split_position (cuf_round_shift64 (m[0][0] * x + m[0][1] * y + m[0][2], drop),
      cuf_round_shift64 (m[1][0] * x + m[1][1] * y + m[1][2], drop));
}

/* `count` pixels of a cell from (x, y) in it, each a step of (dx, dy) from the last. */
typedef struct {
  int x, y, dx, dy, count;
} CufCellLine;

/* On the affine route, only the corner of `cell` counts. Unless its footprints `vary`, all pixels
 * have the job's reading. */
CUF_INLINE void
cuf_antialias_line (const CufAntialiasJob *job, CufSampleMethod method, int channels,
    const CufProjectiveCell *cell, bool vary, CufCellLine line)
{
  const CufWarpPart *part = &job->part;
  const bool affine = job->route == CUF_WARP_AFFINE;
  CufReading reading = job->affine_reading;
  CufSource copy = cuf_pyramid_copy (&job->pyramid, &part->source, reading.across, reading.down);

  for (int i = 0, x = line.x, y = line.y; i < line.count; i++, x += line.dx, y += line.dy) {
    const CufPosition at = affine ? cuf_anchor_position (part, cell->left + x, cell->top + y)
                                  : cuf_projective_position (part, cell, x, y);

    if (vary && at.x != CUF_NOWHERE) {
      const CufReading next = cuf_reading_at (job, cell->left + x, cell->top + y);

      if (next.across != reading.across || next.down != reading.down)
        copy = cuf_pyramid_copy (&job->pyramid, &part->source, next.across, next.down);
      reading = next;
    }
    cuf_antialias_pixel (job, method, channels, &reading, &copy, at,
        cuf_grid_at (&part->dst, cell->left + x, cell->top + y, 0));
  }
}

/* Whether every footprint of an affine cell holds nothing but a constant border. */
CUF_INLINE bool
cuf_affine_cell_misses (const CufAntialiasJob *job, int left, int top)
{
  const CufSource *source = &job->part.source;
  /* Beyond the filter's reach lies that of the halvings. */
  const float reach =
      fmaxf (job->affine_reading.footprint.reach_x, job->affine_reading.footprint.reach_y);
  const int margin = ((int) reach + 8)
      << cuf_max (job->affine_reading.across, job->affine_reading.down);
  int sides = source->border_mode == CUF_BORDER_CONSTANT ? 15 : 0;

  CUF_UNROLL
  for (int i = 0; i < 4; i++) {
    const CufPosition at = cuf_anchor_position (
        &job->part, left + i % 2 * CUF_CELL_WIDTH, top + i / 2 * CUF_CELL_HEIGHT);

    sides &= (at.x < -margin) | (at.y < -margin) << 1 | (at.x > source->grid.width + margin) << 2 |
        (at.y > source->grid.height + margin) << 3;
  }
  return sides != 0;
}

#ifndef __CUDACC__
/* Completes a job that has its part, route and method, but for its pyramid's place. `matrix` goes
 * from the part's samples to its source's. False if the part is nowhere shrunk. */
bool cuf_antialias_plan (CufAntialiasJob *job, CufMatrix matrix, int canvas_pixels);
#endif
