/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spaces corners out, with the result of taking them one by one from the strongest down.
 *
 * An entrant is kept once no stronger one is live near it. It then clears the live bits of all the
 * others near it, which drop out. Until then it remembers a stronger one, its rival, and searches
 * again only when that has dropped out.
 *
 * Bits are only ever cleared, so an old value can delay a decision but not change it, and two warps
 * may make the same one. So nothing is locked, and each warp sweeps its share of the list until
 * that is settled. Now and then it sweeps another's too: a GPU need not run all blocks at once, and
 * those that it does run must be able to finish alone. */
#pragma once

#include "kernels/corners/job.h"
#include "kernels/device/ptx.cuh"

/* In place of a rival. */
constexpr uint32_t NOT_SEARCHED = CUF_NO_PLACE, KEPT = CUF_NO_PLACE - 1;

/* Of what other warps are writing. */
CUF_INLINE uint32_t
load_latest (const uint32_t *at)
{
  return *(const volatile uint32_t *) at;
}

CUF_INLINE bool
is_live (const CufCornersJob &job, uint32_t place)
{
  const int x = cuf_place_x (&job.rank.entrants, place),
            y = cuf_place_y (&job.rank.entrants, place);

  return load_latest (cuf_corners_live_word (&job, x / 32, y)) >> x % 32 & 1;
}

CUF_INLINE uint32_t
find_stronger_in_word (const CufCornersJob &job, const CufChord &chord, int word, uint64_t key)
{
  for (uint32_t bits = load_latest (cuf_corners_live_word (&job, word, chord.y)) &
           cuf_chord_bits (&chord, word);
       bits; bits &= bits - 1) {
    const uint32_t other = cuf_place (&job.rank.entrants, 32 * word + __ffs (bits) - 1, chord.y);

    if (cuf_rank_key (&job.rank, other) > key)
      return other;
  }
  return CUF_NO_PLACE;
}

/* By a warp, a lane for each row. Returns the entrant's rival, or else keeps it. */
CUF_INLINE uint32_t
search_or_keep (const CufCornersJob &job, uint32_t place)
{
  const uint64_t key = cuf_rank_key (&job.rank, place);

  for (int band = 0; band <= 2 * job.reach; band += CUF_LANES) {
    const CufChord chord = cuf_corners_chord (&job, place, band + lane ());

    for (int word = chord.first_word; __any_sync (ALL_LANES, word < chord.end_word); word++) {
      const uint32_t rival =
          word < chord.end_word ? find_stronger_in_word (job, chord, word, key) : CUF_NO_PLACE;
      const uint32_t finders = __ballot_sync (ALL_LANES, rival != CUF_NO_PLACE);

      if (finders)
        return __shfl_sync (ALL_LANES, rival, __ffs (finders) - 1);
    }
  }
  for (int index = lane (); index <= 2 * job.reach; index += CUF_LANES) {
    const CufChord chord = cuf_corners_chord (&job, place, index);

    for (int word = chord.first_word; word < chord.end_word; word++)
      atomicAnd (cuf_corners_live_word (&job, word, chord.y), ~cuf_chord_bits (&chord, word));
  }
  return KEPT;
}

/* By a warp, a lane for each entrant. Returns whether the lane's is still waiting. */
CUF_INLINE bool
visit (const CufCornersJob &job, uint32_t index, uint32_t count)
{
  const uint32_t place =
      index < count ? load_latest (job.rank.entrants.list + index) : CUF_NO_PLACE;
  uint32_t rival = index < count ? load_latest (job.rivals + index) : KEPT;
  const bool is_open = place != CUF_NO_PLACE && rival != KEPT;
  const bool drops_out = is_open && !is_live (job, place),
             has_rival = is_open && rival != NOT_SEARCHED && is_live (job, rival);
  const bool searches = is_open && !drops_out && !has_rival;

  if (drops_out)
    job.rank.entrants.list[index] = CUF_NO_PLACE;
  for_each_lane_with (searches, [&] (int owner) {
    const uint32_t found = search_or_keep (job, __shfl_sync (ALL_LANES, place, owner));

    rival = lane () == owner ? found : rival;
  });
  if (searches)
    job.rivals[index] = rival;
  return is_open && !drops_out && rival != KEPT;
}

/* Returns whether any entrant of the share is still waiting. */
CUF_INLINE bool
sweep (const CufCornersJob &job, uint32_t share, uint32_t shares, uint32_t count)
{
  bool waits = false;

  for (uint32_t first = share * CUF_LANES; first < count; first += shares * CUF_LANES)
    waits |= visit (job, first + lane (), count);
  return __any_sync (ALL_LANES, waits);
}

CUF_INLINE void
space_corners (const CufCornersJob &job)
{
  constexpr int WARPS = CUF_CORNERS_SPACE_THREADS / CUF_LANES, SWEEPS_IN_TURN = 16;
  /* A prime above any number of shares, so steps of it lead through them all. */
  constexpr uint32_t STRIDE = 2654435761;
  const uint32_t count = *job.rank.entrants.count, own = warp () * gridDim.x + blockIdx.x;
  const uint32_t shares = min (gridDim.x * WARPS, (count + CUF_LANES - 1) / CUF_LANES);

  for (uint32_t turn = 1, other = own; own < shares; turn++) {
    const bool helps = turn % SWEEPS_IN_TURN == 0;

    other = helps ? (other + STRIDE) % shares : other;
    if (!sweep (job, helps ? other : own, shares, count) && !helps)
      return;
  }
}
