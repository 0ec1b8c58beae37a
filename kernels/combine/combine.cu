/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread loads its chunks of both frames, and then takes the code for the part's operation. */
#include "kernels/combine/kernels.h"
#include "kernels/shared/sweep.cuh"

template <int SAMPLE_BYTES>
CUF_INLINE void
combine_tile (const CufCombineJob &job)
{
  int2 tile;
  const CufCombinePart &part = find_tile (job.parts, tile);
  const Sweep<CUF_COMBINE_ROUNDS> sweep (part.dst, tile);
  Chunk a[CUF_COMBINE_ROUNDS], b[CUF_COMBINE_ROUNDS], results[CUF_COMBINE_ROUNDS];
  const auto combine = [&] (CufCombineOperation operation) {
    CUF_UNROLL
    for (int round = 0; round < CUF_COMBINE_ROUNDS; round++)
      results[round] = words_of<4, SAMPLE_BYTES> ([&] (int index) {
        return cuf_combine_samples (operation, &part.how, SAMPLE_BYTES, job.bits,
            sample_of<SAMPLE_BYTES> (a[round], index), sample_of<SAMPLE_BYTES> (b[round], index));
      });
  };

  sweep.load (part.a, a);
  sweep.load (part.b, b);
  switch (part.how.operation) {
#define CASE(operation) \
  case operation: \
    combine (operation); \
    break;
    CUF_COMBINE_OPERATIONS (CASE)
  }
  CUF_UNROLL
  for (int i = 0; SAMPLE_BYTES == 1 && i < 4 * CUF_COMBINE_ROUNDS; i++)
    results[i / 4][i % 4] ^= (results[i / 4][i % 4] ^ a[i / 4][i % 4]) & part.kept_bits;
  sweep.store (part.dst, results);
}

CUF_DEFINE_KERNELS (CUF_COMBINE_KERNELS)
