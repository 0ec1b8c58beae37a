/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp finds a tile of the mask and paints it. For Otsu's method, two launches come first: blocks
 * count the levels of their tiles, in shared memory if there are only 256, and then each thread of
 * one block scores a run of levels. */
#include "kernels/device/block.cuh"
#include "kernels/shared/mask/level.cuh"
#include "kernels/shared/mask/paint.cuh"
#include "kernels/shared/sweep.cuh"
#include "kernels/threshold/kernels.h"

static_assert (CUF_SWEEP_THREADS == 256, "a thread looks after each byte's count");

CUF_INLINE void
count_levels (const CufOtsuJob &job)
{
  __shared__ uint32_t counts[CUF_SWEEP_THREADS];
  const Sweep<CUF_OTSU_ROUNDS> sweep (job.grey, locate_block (blockIdx.x, job.tiling));
  Chunk chunks[CUF_OTSU_ROUNDS];

  sweep.load (job.grey, chunks);
  counts[threadIdx.x] = 0;
  __syncthreads ();
  sweep.for_each_sample<1> (chunks, [&] (int level, int) { atomicAdd (&counts[level], 1); });
  __syncthreads ();
  if (counts[threadIdx.x])
    atomicAdd (&job.otsu->counts[threadIdx.x], counts[threadIdx.x]);
}

/* Lanes with one level add it together, or a flat picture would wait on a single counter. */
CUF_INLINE void
count_deep_levels (const CufOtsuJob &job)
{
  const Sweep<CUF_OTSU_ROUNDS> sweep (job.grey, locate_block (blockIdx.x, job.tiling));
  Chunk chunks[CUF_OTSU_ROUNDS];

  sweep.load (job.grey, chunks);
  sweep.for_each_sample<2> (chunks, [&] (int sample, int) {
    const int level = min (cuf_bits_decode (job.bits, sample), job.n_levels - 1);
    const unsigned alike = __match_any_sync (__activemask (), level);

    if (lane () == __ffs (alike) - 1)
      atomicAdd (&job.otsu->counts[level], __popc (alike));
  });
}

CUF_INLINE void
choose_level (const CufOtsuJob &job)
{
  __shared__ BlockMemory<uint64_t> counts, sums, scores;
  const int share = job.n_levels / CUF_OTSU_THREADS, start = threadIdx.x * share;
  uint32_t *levels = job.otsu->counts;
  CufOtsuClass own = {};

  for (int level = start; level < start + share; level++)
    own = { own.count + levels[level], own.sum + uint64_t (levels[level]) * level };

  const BlockSum<uint64_t> pixels = sum_over_block (own.count, counts),
                           values = sum_over_block (own.sum, sums);
  CufOtsuClass dark = { pixels.through - own.count, values.through - own.sum };
  uint64_t score = 0; /* Scores are not negative, so their bits are in their order. */
  int choice = start;

  for (int level = start; level < start + share; level++) {
    const uint64_t count = levels[level];

    if (count == 0)
      continue;
    dark = { dark.count + count, dark.sum + count * level };
    levels[level] = 0;

    const uint64_t here = __double_as_longlong (cuf_otsu_score (dark, { pixels.all, values.all }));
    choice = here > score ? level : choice;
    score = here > score ? here : score;
  }

  const uint64_t best = reduce_block (
      score, [] (uint64_t a, uint64_t b) { return a > b ? a : b; }, scores);
  const int first = reduce_block (
      uint64_t (score == best ? choice : job.n_levels),
      [] (uint64_t a, uint64_t b) { return a < b ? a : b; }, counts);
  if (threadIdx.x == 0)
    job.otsu->level = first;
}

CUF_INLINE void
threshold_tile (const CufThresholdJob &job)
{
  __shared__ uint64_t all_rows[CUF_MASK_WARPS][TILE_HEIGHT];
  uint64_t *rows = all_rows[warp ()];
  const int tile = warp_tile ();

  if (tile >= job.tiles.count)
    return;

  const int2 corner = tile_corner (job.tiles, tile);
  find_mask (job.mask, job.otsu ? job.otsu->level : job.mask.level, corner, rows);
  paint_tile (job.paint, corner, rows);
}

CUF_DEFINE_KERNELS (CUF_THRESHOLD_KERNELS)
