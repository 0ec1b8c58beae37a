/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks each sample up in a table. Those of 8-bit samples fit in shared memory, and are fetched
 * while the samples are on their way. */
#include "kernels/device/block.cuh"
#include "kernels/math/kernels.h"
#include "kernels/shared/sweep.cuh"

/* The table of a sample, by its index in the thread's chunk. */
template <typename L>
struct TableNumbers {
  int of_channel[L::channels];

  __device__ TableNumbers (const CufMathPart &part, unsigned offset)
  {
    const unsigned first = CHUNK % L::step ? offset % L::step / L::sample_bytes : 0;

    CUF_UNROLL
    for (int c = 0; c < L::channels; c++)
      of_channel[c] = part.tables[(first + c) % L::channels];
  }

  __device__ int operator[] (int index) const
  {
    return of_channel[index % L::channels];
  }
};

CUF_INLINE void
find_range (const CufMathJob &job)
{
  __shared__ BlockMemory<uint32_t> memory[2];
  const auto greater = [] (uint32_t a, uint32_t b) { return max (a, b); };
  int2 tile;
  const CufMathPart &part = find_tile (job.parts, tile);
  const Sweep<CUF_RANGE_ROUNDS> sweep (part.src, tile);
  Chunk chunks[CUF_RANGE_ROUNDS];
  uint32_t least = UINT32_MAX, greatest = 0;

  sweep.load (part.src, chunks);
  with_dense_layout (part.src, [&] (auto layout) {
    using L = decltype (layout);
    const TableNumbers<L> tables (part, sweep.offset);

    sweep.template for_each_sample<L::sample_bytes> (chunks, [&] (uint32_t sample, int index) {
      const uint32_t code = L::sample_bytes == 1 ? sample : cuf_bits_decode (job.bits, sample);

      if (L::channels == 1 || tables[index] == 0)
        least = min (least, code), greatest = max (greatest, code);
    });
  });

  const CufCodeRange range = { reduce_block (~least, greater, memory[0]),
    reduce_block (greatest, greater, memory[1]) };
  if (threadIdx.x == 0) {
    atomicMax (&job.range->inverted_least, range.inverted_least);
    atomicMax (&job.range->greatest, range.greatest);
  }
}

CUF_INLINE void
write_stretch (const CufMathJob &job)
{
  const int code = blockIdx.x * CUF_SWEEP_THREADS + threadIdx.x;

  cuf_math_write_stretch (&job, code);
  if (code == 0)
    *job.next_range = {};
}

CUF_INLINE void
look_up (const CufMathJob &job)
{
  __shared__ alignas (CHUNK) uint8_t byte_tables[CUF_MAX_CHANNELS][256];
  int2 tile;
  const CufMathPart &part = find_tile (job.parts, tile);
  const Sweep<CUF_LOOK_UP_ROUNDS> sweep (part.src, tile);
  Chunk chunks[CUF_LOOK_UP_ROUNDS];

  sweep.load (part.src, chunks);
  if (threadIdx.x * CHUNK < job.n_tables * sizeof byte_tables[0])
    start_copy ((uint8_t *) byte_tables + threadIdx.x * CHUNK, job.tables + threadIdx.x * CHUNK);
  finish_copies ();
  __syncthreads ();

  with_dense_layout (part.src, [&] (auto layout) {
    using L = decltype (layout);
    const TableNumbers<L> tables (part, sweep.offset);

    CUF_UNROLL
    for (int round = 0; round < CUF_LOOK_UP_ROUNDS; round++)
      chunks[round] = words_of<4, L::sample_bytes> ([&] (int index) -> uint32_t {
        const int sample = sample_of<L::sample_bytes> (chunks[round], index);

        if constexpr (L::sample_bytes == 1)
          return byte_tables[tables[index]][sample];
        else
          return __ldg ((const uint16_t *) job.tables +
              ((tables[index] << job.bits.depth) + cuf_bits_decode (job.bits, sample)));
      });
  });
  sweep.store (part.dst, chunks);
}

CUF_DEFINE_KERNELS (CUF_MATH_KERNELS)
