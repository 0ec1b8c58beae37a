/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stores for lanes that each hold more of a row than one access moves. Were each to store its own,
 * every instruction would write a part of every sector. So they swap pieces in shared memory first.
 */
#pragma once

#include "kernels/device/rows.cuh"

/* In shared memory, for one warp. */
template <int N>
struct alignas (CHUNK) Stretch {
  Words<N> of_lane[CUF_LANES];
};

/* The whole warp calls this. Lane i's words go to `start` plus i times their size, for the lanes
 * from `first` to before `end`. `start` is aligned to VECTOR_BYTES. */
template <int N, int ROOM>
CUF_INLINE void
store_stretch (uint8_t *start, const Words<N> &words, int first, int end, Stretch<ROOM> &memory)
{
  using Piece = std::conditional_t<VECTOR_BYTES<N> == CHUNK, uint4, uint2>;
  constexpr int PIECES = sizeof words / sizeof (Piece);
  Piece *pieces = (Piece *) &memory, own[PIECES];

  static_assert (N <= ROOM && N % 2 == 0);
  memcpy (own, &words, sizeof own);
  CUF_UNROLL
  for (int i = 0; i < PIECES; i++)
    pieces[lane () * PIECES + i] = own[i];
  __syncwarp ();
  CUF_UNROLL
  for (int i = 0; i < PIECES; i++) {
    const int index = lane () + i * CUF_LANES;

    if (index >= first * PIECES && index < end * PIECES)
      ((Piece *) start)[index] = pieces[index];
  }
  __syncwarp ();
}
