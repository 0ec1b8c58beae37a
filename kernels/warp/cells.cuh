/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block's cell under each kind of map. Each can tell:
 *   box       the least and greatest whole positions, if it is `bounded`
 *   position  of one pixel, however far away
 *   staged    the same in fixed point, from the corner of a stage that holds the box */
#pragma once

#include "kernels/device/ptx.cuh"
#include "kernels/warp/job.h"

struct AffineCell {
  static constexpr bool has_holes = false;
  CufAffineCell cell;

  __device__ AffineCell (const CufWarpPart &part, int2 tile)
      : cell (cuf_affine_cell (&part, tile.x * CUF_CELL_WIDTH, tile.y * CUF_CELL_HEIGHT))
  {
  }

  /* Steps of under 8 pixels keep everything within a cell in 32 bits. */
  __device__ bool bounded () const
  {
    constexpr int64_t MOST = 8 << CUF_STEP_BITS;
    return uint64_t ((cell.across[0] + MOST) | (cell.across[1] + MOST) | (cell.down[0] + MOST) |
               (cell.down[1] + MOST)) < 2 * MOST;
  }

  __device__ int2 extent (int axis) const
  {
    const int across = int (cell.across[axis]) * (CUF_CELL_WIDTH - 1),
              down = int (cell.down[axis]) * (CUF_CELL_HEIGHT - 1);
    return make_int2 ((cell.origin[axis] + (min (across, 0) + min (down, 0))) >> CUF_STEP_BITS,
        (cell.origin[axis] + (max (across, 0) + max (down, 0))) >> CUF_STEP_BITS);
  }

  __device__ CufBox box () const
  {
    return { extent (0).x, extent (1).x, extent (0).y, extent (1).y };
  }

  __device__ bool slopes_down () const
  {
    return (cell.across[0] < 0) == (cell.across[1] < 0);
  }

  __device__ CufPosition position (int x, int y) const
  {
    return cuf_affine_position (&cell, x, y);
  }

  __device__ int staged_along (int axis, int x, int y, int corner) const
  {
    const uint32_t top = uint32_t (cell.origin[axis]) - (uint32_t (corner) << CUF_STEP_BITS) +
        uint32_t (cell.across[axis]) * x;
    return (top + uint32_t (cell.down[axis]) * y) >> (CUF_STEP_BITS - CUF_FRACTION_BITS);
  }

  __device__ CufFixedPoint staged (int x, int y, int left, int top) const
  {
    return { staged_along (0, x, y, left), staged_along (1, x, y, top) };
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

  /* Most cards are slow at doubles, so one thread anchors the cell for all. */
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

  __device__ bool slopes_down () const
  {
    return (cell.across[0] < 0) == (cell.across[1] < 0);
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

  __device__ bool slopes_down () const
  {
    return true;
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
