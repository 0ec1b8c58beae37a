/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins the runs of neighbouring tiles, in a union-find that all threads change at once.
 *
 * A warp takes the top and left seams of a tile. Any 2x2 pixels all touch, so each square that
 * straddles a seam needs at most one union, and a lane takes three squares. */
#pragma once

#include "kernels/canny/tile.cuh"

constexpr int SQUARES = (TILE_WIDTH + TILE_HEIGHT) / 32;

struct SeamPixel {
  bool candidate;
  uint32_t node;
};

/* A row as its tile left it. One that does not exist has no candidates. */
struct SeamRow {
  ulonglong2 bits = {}; /* strong and weak */
  int tile, runs_before = 0;

  __device__ SeamRow (const CufCannyJob &job, bool exists, int tile, int y) : tile (tile)
  {
    if (exists) {
      bits = __ldg ((const ulonglong2 *) job.rows + (tile * TILE_HEIGHT + y));
      runs_before = __ldg (job.runs_before + (tile * TILE_HEIGHT + y));
    }
  }

  __device__ SeamPixel operator[] (int x) const
  {
    const int run = runs_before + __popcll (run_starts (bits.y) << (TILE_WIDTH - 1 - x));
    return { bool ((bits.x | bits.y) >> x & 1),
      bits.y >> x & 1 ? node_of_run (tile, run) : STRONG_NODE };
  }
};

/* Two nodes to join. Equal ones need nothing. */
struct Contact {
  uint32_t a, b;
};

/* The pixel of the lane before, or `first` in lane 0. */
CUF_INLINE SeamPixel
preceding (SeamPixel pixel, SeamPixel first)
{
  const SeamPixel shifted = { bool (__shfl_up_sync (ALL_LANES, int (pixel.candidate), 1)),
    __shfl_up_sync (ALL_LANES, pixel.node, 1) };
  return lane () > 0 ? shifted : first;
}

/* Neighbours along a seam are joined already, and the square before joins its own pair. */
CUF_INLINE Contact
find_contact (SeamPixel own_before, SeamPixel facing_before, SeamPixel own, SeamPixel facing)
{
  const SeamPixel a = own.candidate ? own : own_before,
                  b = facing.candidate ? facing : facing_before;
  const bool is_new =
      a.candidate && b.candidate && !(own_before.candidate && facing_before.candidate);

  return { a.node, is_new ? b.node : a.node };
}

/* The square on the tile's corner belongs to the top seam, which counts on the left ones. */
CUF_INLINE void
find_contacts (const CufCannyJob &job, int tile, Contact (&contacts)[SQUARES])
{
  constexpr int RIGHT = TILE_WIDTH - 1, BOTTOM = TILE_HEIGHT - 1;
  const int2 corner = tile_corner (job, tile);
  const bool has_left = corner.x > 0, has_above = corner.y > 0;
  const SeamRow own (job, has_left, tile, lane ()), left (job, has_left, tile - 1, lane ());
  const SeamRow top (job, has_above, tile, 0), above (job, has_above, tile - job.columns, BOTTOM);
  const SeamRow above_left (job, has_left && has_above, tile - job.columns - 1, BOTTOM);
  const int x = 2 * lane ();

  contacts[0] =
      find_contact (preceding (own[0], {}), preceding (left[RIGHT], {}), own[0], left[RIGHT]);
  contacts[1] = find_contact (preceding (top[x + 1], left[RIGHT]),
      preceding (above[x + 1], above_left[RIGHT]), top[x], above[x]);
  contacts[2] = find_contact (top[x], above[x], top[x + 1], above[x + 1]);
}

CUF_INLINE uint32_t
step_up (const CufCannyJob &job, uint32_t node, bool wanted)
{
  return wanted && node != STRONG_NODE ? __ldcg (parent_slot (job, node)) : node;
}

/* Rem's union: the higher node takes the lower as its parent, unless it has a lower one still.
 * If it was no root, the two nodes' parents are left to join. A step is one trip to memory. */
CUF_INLINE void
unite (const CufCannyJob &job, Contact (&contacts)[SQUARES])
{
  for (bool busy = true; __any_sync (ALL_LANES, busy);) {
    uint32_t high[SQUARES], above_low[SQUARES], old[SQUARES];

    CUF_UNROLL
    for (int i = 0; i < SQUARES; i++) {
      old[i] = high[i] = max (contacts[i].a, contacts[i].b);
      const uint32_t low = min (contacts[i].a, contacts[i].b);
      above_low[i] = step_up (job, low, high[i] != low);
      if (high[i] != low)
        old[i] = atomicMin (parent_slot (job, high[i]), low);
    }
    busy = false;
    CUF_UNROLL
    for (int i = 0; i < SQUARES; i++) {
      contacts[i] = { above_low[i], old[i] == high[i] ? above_low[i] : old[i] };
      busy |= contacts[i].a != contacts[i].b;
    }
  }
}

CUF_KERNEL (cuf_canny_seams, CufCannyJob, CUF_CANNY_THREADS)
{
  const int tile = warp_tile ();
  Contact contacts[SQUARES];

  if (tile >= job.tiles)
    return;
  find_contacts (job, tile, contacts);

  /* From runs to their roots in the tiles, which are often strong already. */
  CUF_UNROLL
  for (Contact &contact : contacts) {
    const bool apart = contact.a != contact.b;
    contact = { step_up (job, contact.a, apart), step_up (job, contact.b, apart) };
  }
  unite (job, contacts);
}
