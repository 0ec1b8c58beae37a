/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block takes a tile through all steps in shared memory. A thread has a column of eight places,
 * so that the rows of one window serve the next from registers. The noise is measured by a block
 * for each square, and ranked by one for each component, so nothing waits for the host. */
#include "kernels/denoise/kernels.h"

CUF_INLINE void
measure_noise (const CufDenoiseJob &job)
{
  __shared__ CufNoiseSquare square;
  const int index = blockIdx.x % CUF_NOISE_SQUARES, component = blockIdx.x / CUF_NOISE_SQUARES;

  cuf_read_square (&job, component, index, threadIdx.x, &square);
  __syncthreads ();
  if (threadIdx.x == 0)
    job.noise[component].squares[index] = cuf_measure_square (&square);
}

CUF_INLINE void
settle_noise (const CufDenoiseJob &job)
{
  __shared__ alignas (16) CufSquareKeys keys[CUF_NOISE_SQUARES];
  __shared__ CufFrameEnergy found;
  const CufSquareEnergy own = job.noise[blockIdx.x].squares[threadIdx.x];

  keys[threadIdx.x] = cuf_square_keys (own, threadIdx.x);
  if (threadIdx.x == 0)
    found = {};
  cuf_rank_square (keys, __syncthreads_count (own.detail > 0), threadIdx.x, own, &found);
  __syncthreads ();
  if (threadIdx.x == 0)
    cuf_settle_noise (&job, found, &job.noise[blockIdx.x]);
}

/* Calls `body (row, i)` for this thread's share of the places within these margins of the halo. */
template <int MARGIN_X, int MARGIN_Y, typename Body>
CUF_INLINE void
for_own_places (Body body)
{
  constexpr int ROWS =
      (CUF_DENOISE_ROWS - 2 * MARGIN_Y) / (CUF_DENOISE_THREADS / CUF_DENOISE_PITCH);
  const int i = threadIdx.x % CUF_DENOISE_PITCH,
            first = MARGIN_Y + threadIdx.x / CUF_DENOISE_PITCH * ROWS;

  if (i < MARGIN_X || i >= CUF_DENOISE_PITCH - MARGIN_X)
    return;
  CUF_UNROLL
  for (int row = 0; row < ROWS; row++)
    body (first + row, i);
}

template <int SAMPLE_BYTES>
CUF_INLINE void
denoise_tile (const CufDenoiseJob &job)
{
  constexpr int REACH = CUF_DENOISE_REACH, HALO = 2 * REACH;
  __shared__ CufDenoiseTile tile;
  int2 place;
  const CufDenoisePart &part = find_tile (job.parts, place);
  const int component = &part - job.parts, left = place.x * CUF_DENOISE_WIDTH - HALO,
            top = place.y * CUF_DENOISE_HEIGHT - HALO;
  const CufDenoiseLevel level = cuf_denoise_level (&job, component);
  const CufComponent out = job.out.components[component];

  for_own_places<0, 0> ([&] (int row, int i) {
    const int x = cuf_clamp (left + i, 0, part.width - 1),
              y = cuf_clamp (top + row, 0, part.height - 1);

    cuf_denoise_compare (&tile, row, i, cuf_sample_code (&job.in, SAMPLE_BYTES, component, x, y),
        __ldg (&part.before[y * part.width + x]));
  });
  __syncthreads ();
  for_own_places<REACH, 0> ([&] (int row, int i) { cuf_denoise_sum (&tile, row, i); });
  __syncthreads ();
  for_own_places<REACH, REACH> ([&] (int row, int i) { cuf_denoise_weigh (&tile, level, row, i); });
  __syncthreads ();
  for_own_places<HALO, HALO> ([&] (int row, int i) {
    const int x = left + i, y = top + row,
              code = cuf_round_code (
                  cuf_denoise_smooth (&tile, level, row, i), cuf_bits_max (job.out.bits));

    if (x >= part.width || y >= part.height)
      return;
    part.after[y * part.width + x] = tile.memories[row][i];
    cuf_store_sample (out.data + (ptrdiff_t) y * out.pitch + x * out.step, SAMPLE_BYTES,
        SAMPLE_BYTES == 1 ? code : code << job.out.bits.shift);
  });
}

CUF_DEFINE_KERNELS (CUF_DENOISE_KERNELS)
