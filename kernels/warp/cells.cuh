/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block's cell under each kind of map. Each can tell:
 *   box       the least and greatest whole positions, if it is `bounded`
 *   position  of one pixel, however far away
 *   staged    the same in fixed point, from the corner of a stage that holds the box
 * An affine cell can also tell its outline, which leaves out the corners of a turned cell's box. */
#pragma once

#include "kernels/device/ptx.cuh"
#include "kernels/warp/job.h"

/* An outline tells whether a point, in pixels from the corner of a stage, is near a tap. */
struct WholeBox {
  __device__ bool is_near (float, float) const
  {
    return true;
  }
};

/* A parallelogram is where two bands cross. */
struct Parallelogram {
  float per_x[2], per_y[2], offset[2], half_width[2];

  __device__ bool is_near (float x, float y) const
  {
    const auto in_band = [&] (int i) {
      return fabsf (fmaf (per_y[i], y, fmaf (per_x[i], x, offset[i]))) <= half_width[i];
    };
    return in_band (0) & in_band (1);
  }
};

struct AffineCell {
  static constexpr bool has_holes = false;
  const CufShortSteps &steps;
  CufAffineCell cell;

  __device__ AffineCell (const CufWarpPart &part, int2 tile)
      : steps (part.steps),
        cell (cuf_affine_cell (&part, tile.x * CUF_CELL_WIDTH, tile.y * CUF_CELL_HEIGHT))
  {
  }

  __device__ bool bounded () const
  {
    return steps.fit;
  }

  __device__ CufBox box () const
  {
    const auto whole = [&] (int axis, int step) {
      return int ((cell.origin[axis] + step) >> CUF_STEP_BITS);
    };
    return { whole (0, steps.least[0]), whole (1, steps.least[1]), whole (0, steps.most[0]),
      whole (1, steps.most[1]) };
  }

  __device__ CufSlope slope () const
  {
    return steps.slope;
  }

  __device__ CufPosition position (int x, int y) const
  {
    return cuf_affine_position (&cell, x, y);
  }

  /* With CUF_STEP_BITS. */
  __device__ uint32_t staged_along (int axis, int x, int y, int corner) const
  {
    return uint32_t (cell.origin[axis]) - (uint32_t (corner) << CUF_STEP_BITS) +
        steps.across[axis] * x + steps.down[axis] * y;
  }

  __device__ CufFixedPoint staged (int x, int y, int left, int top) const
  {
    constexpr int DROP = CUF_STEP_BITS - CUF_FRACTION_BITS;
    return { int (staged_along (0, x, y, left) >> DROP),
      int (staged_along (1, x, y, top) >> DROP) };
  }

  /* The points, in pixels from a corner, that are within reach of a position. */
  __device__ Parallelogram outline (int left, int top, float reach_x, float reach_y) const
  {
    constexpr float UNIT = 1.0F / (1 << CUF_STEP_BITS);
    constexpr float HALF[] = { (CUF_CELL_WIDTH - 1) / 2.0F, (CUF_CELL_HEIGHT - 1) / 2.0F };
    const float sides[2][2] = { { float (steps.across[0]), float (steps.across[1]) },
      { float (steps.down[0]), float (steps.down[1]) } };
    const float area = (sides[0][0] * sides[1][1] - sides[0][1] * sides[1][0]) * UNIT;
    const float x = staged_along (0, 0, 0, left) * UNIT, y = staged_along (1, 0, 0, top) * UNIT;
    Parallelogram outline;

    CUF_UNROLL
    for (int i = 0; i < 2; i++) {
      /* Across side i, from the cell's origin to its middle. */
      const float to_middle = (i ? -area : area) * HALF[1 - i];

      outline.per_x[i] = -sides[i][1];
      outline.per_y[i] = sides[i][0];
      outline.offset[i] = sides[i][1] * x - sides[i][0] * y - to_middle;
      outline.half_width[i] =
          fabsf (to_middle) + fabsf (sides[i][1]) * reach_x + fabsf (sides[i][0]) * reach_y;
    }
    return outline;
  }
};

CUF_INLINE CufFixedPoint
from_corner (CufFixedPoint point, int left, int top)
{
  return { point.x - left * CUF_ONE_PIXEL, point.y - top * CUF_ONE_PIXEL };
}

CUF_INLINE CufBox
empty_box ()
{
  return { INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN };
}

CUF_INLINE void
extend (CufBox &box, CufFixedPoint point)
{
  const int x = point.x >> CUF_FRACTION_BITS, y = point.y >> CUF_FRACTION_BITS;
  box = { min (box.left, x), min (box.top, y), max (box.right, x), max (box.bottom, y) };
}

struct ProjectiveCell {
  static constexpr bool has_holes = false;
  const CufWarpPart &part;
  CufProjectiveCell cell;
  CufBox corners;

  /* Anchoring takes hundreds of operations, so one thread does it for all. */
  __device__ ProjectiveCell (const CufWarpPart &part, int2 tile) : part (part)
  {
    __shared__ CufProjectiveCell shared_cell;
    __shared__ CufBox shared_corners;

    if (threadIdx.x == 0) {
      cell = cuf_projective_cell (&part, tile.x * CUF_CELL_WIDTH, tile.y * CUF_CELL_HEIGHT);
      corners = empty_box ();
      CUF_UNROLL
      for (int i = 0; i < 4; i++)
        extend (corners,
            cuf_gentle_position (
                &cell, i % 2 * (CUF_CELL_WIDTH - 1), i / 2 * (CUF_CELL_HEIGHT - 1)));
      shared_cell = cell;
      shared_corners = corners;
    }
    __syncthreads ();
    cell = shared_cell;
    corners = shared_corners;
  }

  __device__ bool bounded () const
  {
    return cell.gentle;
  }

  /* Straight lines stay straight, so the corners are the extremes, but for rounding. */
  __device__ CufBox box () const
  {
    return { corners.left - 1, corners.top - 1, corners.right + 1, corners.bottom + 1 };
  }

  __device__ CufSlope slope () const
  {
    return cuf_slope (cell.across[0], cell.across[1]);
  }

  __device__ CufPosition position (int x, int y) const
  {
    return cuf_projective_position (&part, &cell, x, y);
  }

  __device__ CufFixedPoint staged (int x, int y, int left, int top) const
  {
    return from_corner (cuf_gentle_position (&cell, x, y), left, top);
  }
};

struct BakedCell {
  static constexpr bool has_holes = true;
  const int2 *positions;
  int4 extremes;

  __device__ BakedCell (const CufWarpPart &part, int2)
  {
    const int index = blockIdx.x - part.tiling.first_block;
    positions = (const int2 *) cuf_baked_cell (&part.baked, index);
    extremes = __ldg ((const int4 *) part.baked.boxes + index);
  }

  __device__ bool bounded () const
  {
    return extremes.x <= extremes.z;
  }

  __device__ CufBox box () const
  {
    return { extremes.x, extremes.y, extremes.z, extremes.w };
  }

  __device__ CufSlope slope () const
  {
    return { true, false };
  }

  __device__ CufFixedPoint load (int x, int y) const
  {
    const int2 point = __ldg (positions + y * CUF_CELL_WIDTH + x);
    return { point.x, point.y };
  }

  __device__ CufPosition position (int x, int y) const
  {
    return cuf_position_of (load (x, y));
  }

  __device__ CufFixedPoint staged (int x, int y, int left, int top) const
  {
    const CufFixedPoint point = load (x, y);
    return point.x == CUF_NOWHERE ? point : from_corner (point, left, top);
  }
};
