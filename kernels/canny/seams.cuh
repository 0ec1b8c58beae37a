/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins the runs of neighbouring tiles, in a union-find that all threads change at once. */
#pragma once

#include "kernels/canny/tile.cuh"

/* Of two roots, the one of lower rank stays one. Ranks are scattered, which keeps the trees flat
 * whatever the picture, and STRONG_NODE has the lowest. */
CUF_INLINE uint32_t
rank_of (uint32_t node)
{
  return node * 0x9e3779b1u;
}

CUF_INLINE uint32_t
parent_of (const uint32_t *parents, uint32_t node)
{
  return node == STRONG_NODE ? node : __ldcg (parents + node);
}

/* Climbs from both nodes at once, so that their loads overlap, and splits the paths behind it. */
CUF_INLINE void
unite (uint32_t *parents, uint32_t a, uint32_t b)
{
  uint32_t below_a = STRONG_NODE, below_b = STRONG_NODE;

  while (a != b) {
    const uint32_t above_a = parent_of (parents, a), above_b = parent_of (parents, b);

    if (above_a != a || above_b != b) {
      if (above_a != a && below_a != STRONG_NODE)
        __stcg (parents + below_a, above_a);
      if (above_b != b && below_b != STRONG_NODE)
        __stcg (parents + below_b, above_b);
      below_a = above_a != a ? a : below_a;
      below_b = above_b != b ? b : below_b;
      a = above_a;
      b = above_b;
      continue;
    }

    const uint32_t loser = rank_of (a) > rank_of (b) ? a : b;
    if (atomicCAS (parents + loser, loser, a ^ b ^ loser) == loser)
      return;
  }
}

/* A pixel of the frame, as its tile left it. Outside the tiles there is no candidate. */
struct SeamPixel {
  bool candidate = false;
  uint32_t node = STRONG_NODE;

  __device__ SeamPixel (const CufCannyJob &job, int x, int y)
  {
    const int tile = (y >> 5) * job.columns + (x >> 6), index = tile * TILE_HEIGHT + (y & 31);
    static_assert (TILE_WIDTH == 1 << 6 && TILE_HEIGHT == 1 << 5);

    if ((x | y) >= 0 && x < job.columns * TILE_WIDTH && tile < job.tiles) {
      const ulonglong2 row = __ldg ((const ulonglong2 *) job.rows + index);
      const int runs_before = __ldg (job.runs_before + index);
      const uint64_t pixel = uint64_t (1) << (x & 63);

      candidate = (row.x | row.y) & pixel;
      if (row.y & pixel)
        node = node_of_run (
            tile, runs_before + __popcll (run_starts (row.y) & through_lowest (pixel)));
    }
  }
};

CUF_KERNEL (cuf_canny_seams, CufCannyJob, CUF_CANNY_THREADS)
{
  const unsigned thread = blockIdx.x * CUF_CANNY_THREADS + threadIdx.x;
  const unsigned tile = thread / CUF_CANNY_SEAM_PIXELS, index = thread % CUF_CANNY_SEAM_PIXELS;
  const int2 corner = tile_corner (job, tile);
  const bool on_top = index < TILE_WIDTH;
  const int along = on_top ? index : index - TILE_WIDTH;
  const auto pixel = [&] (int step, int over) {
    return on_top ? SeamPixel (job, corner.x + along + step, corner.y - over)
                  : SeamPixel (job, corner.x - over, corner.y + along + step);
  };

  if (tile >= job.tiles)
    return;
  const SeamPixel own = pixel (0, 0);
  if (!own.candidate)
    return;

  /* Neighbours along the seam are joined already, so only a contact that begins here is new. At a
   * tile's corner, each seam would leave it to the other. */
  const SeamPixel facing = pixel (0, 1), facing_before = pixel (-1, 1), facing_after = pixel (1, 1);
  const bool before = pixel (-1, 0).candidate, after = pixel (1, 0).candidate;
  uint32_t first = own.node, second = own.node;

  if (facing.candidate && (along == 0 || !before || !facing_before.candidate))
    first = facing.node;
  if (!facing.candidate && facing_before.candidate && !before)
    first = facing_before.node;
  if (!facing.candidate && facing_after.candidate && !after)
    second = facing_after.node;
  unite (job.parents, own.node, first);
  unite (job.parents, own.node, second);
}
