/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's warp, as the CPU code and the kernels read it, and how each finds its positions.
 *
 * The output is cut into cells. Each is anchored in high precision, and its pixels are a short
 * step from there, so cheap arithmetic stays accurate at any frame size. Maps too costly for that
 * are baked into a table when they are planned. */
#pragma once

#include "kernels/shared/weigh/texel.h"
#include "kernels/tiling.h"
#include "kernels/warp/places.h"
#include "kernels/warp/sampler.h"

enum {
  CUF_CELL_WIDTH = 64,
  CUF_CELL_HEIGHT = 32,
  CUF_WARP_THREADS = 128,
  CUF_ANCHOR_BITS = 32,
  CUF_STEP_BITS = 20,
};

typedef enum {
  CUF_WARP_AFFINE,
  CUF_WARP_PROJECTIVE,
  CUF_WARP_BAKED,
} CufWarpRoute;

/* The whole parts of the least and greatest positions in a cell. Empty if all are nowhere. */
typedef struct {
  int32_t left, top, right, bottom;
} CufBox;

typedef struct {
  CufFixedPoint *positions; /* cell by cell, each row by row */
  CufBox *boxes;            /* on the GPU only */
} CufBaked;

/* How output rows run through the source. */
typedef struct {
  bool down, shallow;
} CufSlope;

/* The affine route's steps in 32 bits, which are the same for every cell. By axis of the source,
 * with CUF_STEP_BITS. */
typedef struct {
  int32_t across[2], down[2];
  int32_t least[2], most[2]; /* of a cell's positions, from its origin */
  CufSlope slope;
  bool fit; /* or the others mean nothing */
} CufShortSteps;

/* Maps go from the samples of `dst` to those of the source. */
typedef struct {
  CufSource source;
  CufGrid dst;
  CufTiling tiling;
  union {
    int64_t affine[2][3]; /* CUF_ANCHOR_BITS */
    CufFineMatrix matrix;
    CufBaked baked;
  };
  CufShortSteps steps;
} CufWarpPart;

typedef struct {
  CufWarpPart parts[CUF_MAX_GRIDS];
  int32_t n_parts;
  CufWarpRoute route;
  CufSampleMethod method;
  int32_t shared_bytes;
  CufWeighing weighing; /* of the source and its border */
} CufWarpJob;

/* By axis of the source, with CUF_STEP_BITS. */
typedef struct {
  int64_t origin[2], across[2], down[2];
} CufAffineCell;

CUF_INLINE CufAffineCell
cuf_affine_cell (const CufWarpPart *part, int left, int top)
{
  const int drop = CUF_ANCHOR_BITS - CUF_STEP_BITS;
  const int half = 1 << (CUF_STEP_BITS - CUF_FRACTION_BITS - 1); /* so that positions round */
  CufAffineCell cell;

  CUF_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    const int64_t *row = part->affine[axis];
    cell.origin[axis] = cuf_round_shift64 (row[0] * left + row[1] * top + row[2], drop) + half;
    cell.across[axis] = cuf_round_shift64 (row[0], drop);
    cell.down[axis] = cuf_round_shift64 (row[1], drop);
  }
  return cell;
}

CUF_INLINE CufPosition
cuf_affine_position (const CufAffineCell *cell, int x, int y)
{
  const int drop = CUF_STEP_BITS - CUF_FRACTION_BITS;

  return cuf_split_position ((cell->origin[0] + cell->across[0] * x + cell->down[0] * y) >> drop,
      (cell->origin[1] + cell->across[1] * x + cell->down[1] * y) >> drop);
}

CUF_INLINE CufFixedPoint
cuf_fixed_point (const CufSource *source, bool valid, CufFinePoint point)
{
  CufFixedPoint fixed = { CUF_NOWHERE, 0 };

  if (valid && fabsf (point.x.high) < INFINITY && fabsf (point.y.high) < INFINITY) {
    fixed.x = cuf_fixed_coordinate (source->border_mode, point.x, source->grid.width);
    fixed.y = cuf_fixed_coordinate (source->border_mode, point.y, source->grid.height);
  }
  return fixed;
}

/* From its centre, a position moves by (across * x + down * y) / (1 + the same for the depth),
 * which floats hold well enough in a gentle cell. Other cells take each pixel in float pair
 * numbers.
 */
typedef struct {
  int32_t left, top;
  int32_t centre[2];
  float across[3], down[3];
  bool gentle;
} CufProjectiveCell;

CUF_INLINE CufProjectiveCell
cuf_projective_cell (const CufWarpPart *part, int left, int top)
{
  const float half_width = 0.5F * (float) CUF_CELL_WIDTH,
              half_height = 0.5F * (float) CUF_CELL_HEIGHT, one_pixel = (float) CUF_ONE_PIXEL;
  const CufFinePoint middle = { cuf_float_pair ((float) left + half_width),
    cuf_float_pair ((float) top + half_height) };
  const CufFloatPair *far = part->matrix.m[2],
                     per_depth =
                         cuf_float_pair_divide (cuf_float_pair (1), cuf_fine_row (far, middle));
  CufProjectiveCell cell = { left, top, { 0 }, { 0 }, { 0 }, false };

  cell.across[2] = cuf_float_pair_multiply (far[0], per_depth).high;
  cell.down[2] = cuf_float_pair_multiply (far[1], per_depth).high;
  cell.gentle = per_depth.high > 0 &&
      fabsf (cell.across[2]) * half_width + fabsf (cell.down[2]) * half_height < 0.25F;
  CUF_UNROLL
  for (int axis = 0; axis < 2; axis++) {
    const CufFloatPair *row = part->matrix.m[axis],
                       centre = cuf_float_pair_multiply (cuf_fine_row (row, middle), per_depth),
                       back = cuf_float_pair_scale (centre, -1);
    const float across = cuf_float_pair_multiply (
                    cuf_float_pair_multiply_add (back, far[0], row[0]), per_depth)
                             .high,
                down = cuf_float_pair_multiply (
                    cuf_float_pair_multiply_add (back, far[1], row[1]), per_depth)
                           .high;

    cell.gentle = cell.gentle && fabsf (centre.high) < (float) CUF_FARTHEST &&
        fabsf (across) * half_width + fabsf (down) * half_height < 256;
    cell.centre[axis] =
        cell.gentle ? cuf_float_pair_round (cuf_float_pair_scale (centre, one_pixel)) : 0;
    cell.across[axis] = across * one_pixel;
    cell.down[axis] = down * one_pixel;
  }
  return cell;
}

/* Rounds a float below 2^22 by adding a number whose last bit is worth 1, which is faster than a
 * conversion on both backends. */
CUF_INLINE int32_t
cuf_round_float (float value)
{
  const float shifted = value + 12582912.0F;
  int32_t bits;

  memcpy (&bits, &shifted, sizeof bits);
  return bits - 0x4b400000;
}

CUF_INLINE CufFixedPoint
cuf_gentle_position (const CufProjectiveCell *cell, float x, float y)
{
  x -= 0.5F * (float) CUF_CELL_WIDTH;
  y -= 0.5F * (float) CUF_CELL_HEIGHT;
  const float per_depth = 1 / (1 + cell->across[2] * x + cell->down[2] * y);
  const CufFixedPoint point = {
    cell->centre[0] + cuf_round_float ((cell->across[0] * x + cell->down[0] * y) * per_depth),
    cell->centre[1] + cuf_round_float ((cell->across[1] * x + cell->down[1] * y) * per_depth),
  };
  return point;
}

CUF_INLINE CufPosition
cuf_projective_position (const CufWarpPart *part, const CufProjectiveCell *cell, int x, int y)
{
  const CufFinePoint pixel = { cuf_float_pair ((float) (cell->left + x)),
    cuf_float_pair ((float) (cell->top + y)) };
  CufFinePoint point;

  if (cell->gentle)
    return cuf_position_of (cuf_gentle_position (cell, (float) x, (float) y));
  const bool valid = cuf_fine_project (&part->matrix, pixel, &point);
  return cuf_position_of (cuf_fixed_point (&part->source, valid, point));
}

CUF_INLINE CufFixedPoint *
cuf_baked_cell (const CufBaked *baked, int index)
{
  return baked->positions + (ptrdiff_t) index * CUF_CELL_WIDTH * CUF_CELL_HEIGHT;
}

/* Fills in one part's table. */
typedef struct {
  CufWarpPart part;
  /* From the part's samples to rays or to a field's pixels, and from what those become to the
   * source's samples. */
  CufFineMatrix before, after;
  CufFineLens lens;
  CufField field; /* if it has positions, it stands in for the lens */
} CufBakeJob;

CUF_INLINE CufFixedPoint
cuf_bake_position (const CufBakeJob *job, int x, int y)
{
  const CufFinePoint sample = { cuf_float_pair ((float) x), cuf_float_pair ((float) y) };
  CufFinePoint between, point = sample;
  bool valid = x < job->part.dst.width && y < job->part.dst.height &&
      cuf_fine_project (&job->before, sample, &between);

  if (valid && job->field.positions)
    between = cuf_fine_field_apply (&job->field, between.x.high, between.y.high);
  else
    valid = valid && cuf_fine_lens_bend (&job->lens, &between);
  valid = valid && cuf_fine_project (&job->after, between, &point);
  return cuf_fixed_point (&job->part.source, valid, point);
}

CUF_INLINE CufSlope
cuf_slope (float across_x, float across_y)
{
  const CufSlope slope = { (across_x < 0) == (across_y < 0),
    fabsf (across_y) < 1.25F * fabsf (across_x) };
  return slope;
}

/* The words in a row of a staged box. One more or less than a multiple of the 32 banks, by the
 * slope, lets a warp read along an output row at any angle. At shallow ones, texels of a word each
 * differ in their banks anyway, so a `verbatim` copy takes the multiple and stays aligned. */
CUF_INLINE int
cuf_stage_pitch (int row_words, bool verbatim, CufSlope slope)
{
  if (verbatim && slope.shallow)
    return (row_words + 31) & ~31;
  return slope.down ? ((row_words + 30) & ~31) + 1 : ((row_words + 32) & ~31) - 1;
}
