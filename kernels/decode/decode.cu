/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a model's outputs to rows, with exact greedy suppression.
 *  1. A thread scores each candidate, and lists its key if it scores enough.
 *  2. A block sorts each slot's keys. Its threads then take the best candidates, one each, and its
 *     warps take turns. A warp whose turn it is settles its own 32 among themselves, and appends
 *     the survivors to the slot's list. The later warps hold theirs against each that is appended.
 */
#include "kernels/decode/kernels.h"
#include "kernels/device/ptx.cuh"

constexpr int THREADS = CUF_CHOOSE_THREADS, SHARED_KEYS = 2048;

CUF_INLINE void
list_candidates (const CufDecodeJob &job)
{
  const int index = blockIdx.x * CUF_SCORE_THREADS + threadIdx.x;
  const int slot = index / job.n_candidates, candidate = index % job.n_candidates;

  if (slot >= job.n_slots)
    return;

  const CufScored scored = cuf_score (&job.params, slot, candidate);
  const uint64_t key = cuf_key_of (&job, candidate, scored);
  if (key) {
    job.keys[slot * job.key_room + atomicAdd (&job.tallies[slot].n_keys, 1)] = key;
    job.classes[index] = scored.class_number;
  }
}

/* A bitonic sort, greatest first. `size` is a power of two. */
CUF_INLINE void
sort_keys (uint64_t *keys, int size)
{
  for (int run = 2; run <= size; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      for (int pair = threadIdx.x; pair < size / 2; pair += THREADS) {
        const int low = 2 * pair - (pair & (distance - 1));
        const uint64_t first = keys[low], second = keys[low + distance];

        if ((first < second) == !(low & run)) {
          keys[low] = second;
          keys[low + distance] = first;
        }
      }
      __syncthreads ();
    }
  }
}

/* The lanes whose candidates no surviving earlier lane suppresses. */
CUF_INLINE uint32_t
settle_warp (const CufDecodeParams &params, const CufFound &own, bool survives)
{
  uint32_t survivors = __ballot_sync (ALL_LANES, survives);

  for (uint32_t left = survivors; left; left &= survivors) {
    const int leader = __ffs (left) - 1;
    CufFound better;

    CUF_UNROLL
    for (int i = 0; i < 4; i++)
      better.edges[i] = __shfl_sync (ALL_LANES, own.edges[i], leader);
    better.class_number = __shfl_sync (ALL_LANES, own.class_number, leader);
    survivors &=
        ~__ballot_sync (ALL_LANES, lane () > leader && cuf_suppresses (&params, &better, &own));
    left &= left - 1;
  }
  return survivors;
}

/* Returns the length of the list. */
CUF_INLINE int
suppress (const CufDecodeJob &job, int slot, const uint64_t *keys, int n_keys, CufFound *list)
{
  __shared__ int count_after[THREADS / CUF_LANES];
  const int room = job.params.max_count + 1, own_turn = warp ();
  int count = 0;

  for (int first = 0; first < n_keys && count < room; first += THREADS) {
    const int n_turns = cuf_div_up (min (n_keys - first, THREADS), CUF_LANES);
    bool survives = first + (int) threadIdx.x < n_keys;
    const CufFound own =
        survives ? cuf_found_of_key (&job, slot, keys[first + threadIdx.x]) : CufFound{};

    for (int turn = 0, tested = 0; turn < n_turns && count < room; turn++) {
      if (survives && own_turn >= turn) {
#pragma unroll 4
        for (; tested < count; tested++)
          survives &= !cuf_suppresses (&job.params, &list[tested], &own);
      }
      if (own_turn == turn) {
        const uint32_t survivors = settle_warp (job.params, own, survives);
        const int place = count + __popc (survivors & ((1U << lane ()) - 1));

        if (survivors >> lane () & 1 && place < room)
          list[place] = own;
        if (lane () == 0)
          count_after[turn] = min (count + __popc (survivors), room);
      }
      __syncthreads ();
      count = count_after[turn];
    }
  }
  return count;
}

CUF_INLINE void
choose (const CufDecodeJob &job)
{
  __shared__ uint64_t shared_keys[SHARED_KEYS];
  __shared__ uint32_t first_row;
  const int slot = blockIdx.x, n_keys = job.tallies[slot].n_keys;
  const int size = n_keys > 1 ? 1 << (32 - __clz (n_keys - 1)) : 1;
  uint64_t *listed = job.keys + slot * job.key_room,
           *keys = size <= SHARED_KEYS ? shared_keys : listed;
  CufFound *list = job.found + slot * (job.params.max_count + 1);

  for (int i = threadIdx.x; i < size; i += THREADS)
    keys[i] = i < n_keys ? listed[i] : 0;
  __syncthreads ();
  sort_keys (keys, size);

  const int count = suppress (job, slot, keys, n_keys, list);
  const int n_rows = min (count, job.params.max_count),
            width = cuf_row_floats (job.params.n_points);
  if (threadIdx.x == 0) {
    job.tallies[slot].first_row = first_row = atomicAdd (job.n_rows, n_rows);
    job.tallies[slot].n_found = count;
  }
  __syncthreads ();
  for (int i = threadIdx.x; i < n_rows * width; i += THREADS)
    job.rows[(size_t) first_row * width + i] =
        cuf_row_value (&job.params, slot, &list[i / width], i % width);
}

CUF_INLINE void
write_picture (const CufPictureJob &job)
{
  const int columns = cuf_div_up (job.out.width, CUF_PICTURE_TILE_WIDTH);
  const int x = blockIdx.x % columns * CUF_PICTURE_TILE_WIDTH +
      threadIdx.x % CUF_PICTURE_TILE_WIDTH,
            y = blockIdx.x / columns * CUF_PICTURE_TILE_HEIGHT +
      threadIdx.x / CUF_PICTURE_TILE_WIDTH;

  if (x < job.out.width && y < job.out.height)
    cuf_picture_write (&job, x, y);
}

CUF_DEFINE_KERNELS (CUF_DECODE_KERNELS)
