/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* To and from planar copies. A thread moves a unit in each of a few rows, and loads them all first.
 */
#include "kernels/shared/pack/woven.cuh"

CUF_INLINE void
move_units (const CufPackJob *job, CufPackingKind kind, bool to_planes, int x, int top)
{
  CufUnit units[CUF_PACK_ROWS];

  CUF_UNROLL
  for (int i = 0; i < CUF_PACK_ROWS; i++) {
    const int y = min (top + i, job->rows - 1);

    units[i] = to_planes ? cuf_load_unit (job, kind, x, y) : cuf_gather_unit (job, kind, x, y);
  }
  CUF_UNROLL
  for (int i = 0; i < CUF_PACK_ROWS; i++) {
    if (top + i < job->rows)
      (to_planes ? cuf_spread_unit (job, kind, x, top + i, units[i])
                 : cuf_store_unit (job, kind, x, top + i, units[i]));
  }
}

template <bool TO_PLANES>
CUF_INLINE void
move_tile (const CufPackJob &job)
{
  const int2 tile = locate_block (blockIdx.x, job.tiling);
  const int x = tile.x * CUF_PACK_THREADS + threadIdx.x;

  if (x < job.units) {
    CUF_WITH_PACKING (move_units, &job, TO_PLANES, x, tile.y * CUF_PACK_ROWS)
  }
}

CUF_DEFINE_KERNELS (CUF_PACK_KERNELS)
