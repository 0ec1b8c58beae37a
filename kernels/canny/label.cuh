/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hysteresis within a tile, by one warp with a row in each lane.
 *
 * A few rounds of flooding settle most weak pixels. The runs that remain form a forest in which a
 * parent always has the lower number. Every loop is uniform across the warp. */
#pragma once

#include "kernels/canny/tile.cuh"

/* More would only slow a serpentine down: the forest takes it in one step. */
constexpr int FLOOD_ROUNDS = 8;

struct LabelMemory {
  uint32_t parents[CUF_CANNY_TILE_RUNS + 1];
  uint32_t strong_roots[CUF_CANNY_TILE_RUNS / 32 + 1]; /* a bit for each run */
};

template <typename T>
CUF_INLINE T
from_row_above (T value)
{
  const T above = __shfl_up_sync (ALL_LANES, value, 1);
  return lane () > 0 ? above : 0;
}

/* The pixels of this row that touch any of `bits`, in it or in the rows above and below. */
CUF_INLINE uint64_t
neighbourhood (uint64_t bits)
{
  return widen (bits | __shfl_up_sync (ALL_LANES, bits, 1) | __shfl_down_sync (ALL_LANES, bits, 1));
}

/* Returns whether the flood came to its end. Either way, a run is then all strong or all weak. */
CUF_INLINE bool
flood (CufCannyRow &row)
{
  for (int round = 0; round < FLOOD_ROUNDS; round++) {
    const uint64_t before = row.strong;

    row.strong = fill_runs (row.weak, neighbourhood (before) & row.weak);
    if (!__any_sync (ALL_LANES, row.strong != before))
      return true;
  }
  return false;
}

CUF_INLINE int
sum_of_lanes_before (int value)
{
  int sum = value;

  CUF_UNROLL
  for (int distance = 1; distance < 32; distance *= 2) {
    const int other = __shfl_up_sync (ALL_LANES, sum, distance);
    sum += lane () >= distance ? other : 0;
  }
  return sum - value;
}

/* A row of weak pixels, and the numbers of its runs. */
struct Runs {
  uint64_t bits;
  int before;

  /* The run that holds the lowest bit of `pixels`. */
  __device__ uint32_t at (uint64_t pixels) const
  {
    return before + __popcll (run_starts (bits) & through_lowest (pixels));
  }
};

/* A run's parent is its first contact in the row above, or itself. */
CUF_INLINE void
link_first_contacts (const Runs &own, const Runs &above, uint32_t *parents)
{
  uint32_t run = own.before;

  for (uint64_t rest = own.bits; rest;) {
    const uint64_t after = (rest + (rest & -rest)) & rest;
    const uint64_t contacts = widen (rest ^ after) & above.bits;

    run++;
    parents[run] = contacts ? above.at (contacts) : run;
    rest = after;
  }
  __syncwarp ();
}

/* Points every run at its root, 32 at a time. Those before the batch already do. */
CUF_INLINE void
flatten (uint32_t *parents, int runs)
{
  for (uint32_t first = 1; first <= runs; first += 32) {
    const uint32_t run = first + lane ();
    uint32_t parent = run <= runs ? parents[run] : run;

    if (parent < first)
      parent = parents[parent];
    for (;;) {
      const uint32_t grandparent =
          __shfl_sync (ALL_LANES, parent, parent >= first ? parent - first : lane ());
      if (!__any_sync (ALL_LANES, grandparent != parent))
        break;
      parent = grandparent;
    }
    if (run <= runs)
      parents[run] = parent;
    __syncwarp ();
  }
}

/* `contacts` are the starts of runs above that touch a run here which has an earlier contact. */
CUF_INLINE void
merge_further_contacts (const Runs &own, const Runs &above, uint64_t contacts, uint32_t *parents)
{
  uint32_t a = 0, b = 0;

  while (__any_sync (ALL_LANES, a != b || contacts)) {
    if (a == b && contacts) {
      a = own.at (contacts >> 1);
      b = above.at (contacts);
      contacts &= contacts - 1;
    }
    for (bool climbing = a != b; climbing;) {
      const uint32_t above_a = parents[a], above_b = parents[b];
      climbing = above_a != above_b && (above_a != a || above_b != b);
      a = above_a;
      b = above_b;
    }
    __syncwarp ();

    /* If another lane linked this root first, what it linked to must now be merged instead. */
    if (a != b) {
      const uint32_t low = min (a, b), high = max (a, b),
                     previous = atomicMin (&parents[high], low);
      a = low;
      b = previous == high ? low : previous;
    }
    __syncwarp ();
  }
}

CUF_INLINE void
mark_strong_roots (const Runs &own, uint64_t touching, LabelMemory &memory)
{
  for (uint64_t starts = run_starts (fill_runs (own.bits, touching & own.bits)); starts;
       starts &= starts - 1) {
    const uint32_t root = memory.parents[own.at (starts)];
    atomicOr (&memory.strong_roots[root / 32], 1u << root % 32);
  }
  __syncwarp ();
}

CUF_INLINE void
label_tile (const CufCannyJob &job, int tile, CufCannyRow row, LabelMemory &memory)
{
  const bool settled = flood (row);

  row.weak &= ~row.strong;
  const int own_runs = __popcll (run_starts (row.weak));
  const Runs own = { row.weak, sum_of_lanes_before (own_runs) };
  const Runs above = { from_row_above (own.bits), from_row_above (own.before) };
  const int runs = __shfl_sync (ALL_LANES, own.before + own_runs, 31);

  ((ulonglong2 *) job.rows)[tile * TILE_HEIGHT + lane ()] = make_ulonglong2 (row.strong, row.weak);
  job.runs_before[tile * TILE_HEIGHT + lane ()] = own.before;
  if (runs == 0)
    return;

  memory.strong_roots[lane ()] = 0;
  if (lane () == 0)
    memory.strong_roots[32] = 0;
  link_first_contacts (own, above, memory.parents);
  flatten (memory.parents, runs);

  const uint64_t after_a_contact = fill_right (own.bits, own.bits & (above.bits | above.bits << 1))
      << 1;
  const uint64_t further_contacts = run_starts (above.bits) & after_a_contact;
  if (__any_sync (ALL_LANES, further_contacts != 0)) {
    merge_further_contacts (own, above, further_contacts, memory.parents);
    flatten (memory.parents, runs);
  }
  if (!settled)
    mark_strong_roots (own, neighbourhood (row.strong), memory);

  for (int run = 1 + lane (); run <= runs; run += 32) {
    const uint32_t root = memory.parents[run];
    *parent_slot (job, node_of_run (tile, run)) =
        memory.strong_roots[root / 32] >> root % 32 & 1 ? STRONG_NODE : node_of_run (tile, root);
  }
}
