/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All four sums in one pass. A warp walks down a strip of both frames, and 8-bit samples are
 * summed four at a time, with a mask for each channel. Warps, then blocks, add up their sums. */
#include "kernels/compare/kernels.h"
#include "kernels/device/texel.cuh"

template <typename L>
using Sum = std::conditional_t<L::sample_bytes == 1, uint32_t, uint64_t>;

/* The bytes of a lane's word that belong to a channel. */
template <typename L>
CUF_INLINE uint32_t
channel_mask (int word, int channel)
{
  uint32_t mask = 0;

  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    mask |= (4 * word + i) % L::step == channel * L::channel_step ? 0xffu << 8 * i : 0;
  return mask;
}

template <typename L, int N>
CUF_INLINE void
add_words (
    const Words<N> &a, const Words<N> &b, CufBits bits, Sum<L> (&sums)[L::channels][CUF_N_SUMS])
{
  CUF_UNROLL
  for (int i = 0; i < N; i++) {
    if constexpr (L::sample_bytes == 2) {
      CUF_UNROLL
      for (int half = 0; half < 2; half++)
        cuf_compare_add (sums[half % L::channels],
            cuf_bits_decode (bits, a[i] >> 16 * half & 0xffff),
            cuf_bits_decode (bits, b[i] >> 16 * half & 0xffff));
    } else {
      const uint32_t differences = __vabsdiffu4 (a[i], b[i]);

      CUF_UNROLL
      for (int c = 0; c < L::channels; c++) {
        const uint32_t mask = channel_mask<L> (i, c), own = differences & mask;

        sums[c][CUF_SUM_DOT] = __dp4a (a[i] & mask, b[i], sums[c][CUF_SUM_DOT]);
        sums[c][CUF_SUM_L1] = __dp4a (own, 0x01010101u, sums[c][CUF_SUM_L1]);
        sums[c][CUF_SUM_SSE] = __dp4a (own, own, sums[c][CUF_SUM_SSE]);
        /* Each byte in turn goes to the top, where it decides the comparison. */
        CUF_UNROLL
        for (int byte = 0; byte < 4; byte++) {
          if (mask >> 8 * byte & 1)
            sums[c][CUF_SUM_LINF] = max (sums[c][CUF_SUM_LINF], differences << (24 - 8 * byte));
        }
      }
    }
  }
}

template <typename T>
CUF_INLINE T
combine (int sum, T a, T b)
{
  return sum != CUF_SUM_LINF ? a + b : a > b ? a : b;
}

template <int N>
CUF_INLINE void
keep_first_bytes (Words<N> &words, int count)
{
  CUF_UNROLL
  for (int i = 0; i < N; i++)
    words[i] &= __funnelshift_lc (0xffffffff, 0, 8 * max (count - 4 * i, 0));
}

template <typename L>
CUF_INLINE void
compare_strip (
    const CufCompareJob &job, const CufComparePart &part, int2 tile, CufComparison &warp_result)
{
  constexpr int LANE_BYTES = CUF_COMPARE_LANE_BYTES (L::step), N = LANE_BYTES / 4, BATCH = 4;
  const int row_bytes = cuf_grid_row_bytes (&part.a),
            offset = (tile.x * CUF_LANES + lane ()) * LANE_BYTES;
  const int top = (tile.y * CUF_COMPARE_WARPS + threadIdx.x / CUF_LANES) * job.rounds,
            bottom = min (top + job.rounds, part.a.height);
  const bool whole = offset + LANE_BYTES <= row_bytes &&
      cuf_grid_is_aligned (&part.a, VECTOR_BYTES<N>) &&
      cuf_grid_is_aligned (&part.b, VECTOR_BYTES<N>);
  Sum<L> sums[L::channels][CUF_N_SUMS] = {};
  int y = top;

  for (; whole && y + BATCH <= bottom; y += BATCH) {
    Words<N> a[BATCH], b[BATCH];

    CUF_UNROLL
    for (int i = 0; i < BATCH; i++) {
      a[i] = load_aligned<N> (cuf_grid_row (&part.a, y + i) + offset);
      b[i] = load_aligned<N> (cuf_grid_row (&part.b, y + i) + offset);
    }
    CUF_UNROLL
    for (int i = 0; i < BATCH; i++)
      add_words<L> (a[i], b[i], job.bits, sums);
  }
  for (; offset < row_bytes && y < bottom; y++) {
    Words<N> a = load_unaligned<N> (cuf_grid_row (&part.a, y), row_bytes, offset);
    Words<N> b = load_unaligned<N> (cuf_grid_row (&part.b, y), row_bytes, offset);

    keep_first_bytes (a, row_bytes - offset);
    keep_first_bytes (b, row_bytes - offset);
    add_words<L> (a, b, job.bits, sums);
  }

  CUF_UNROLL
  for (int i = 0; i < L::channels * CUF_N_SUMS; i++) {
    const int channel = i / CUF_N_SUMS, sum = i % CUF_N_SUMS;
    Sum<L> total = sums[channel][sum] >> (L::sample_bytes == 1 && sum == CUF_SUM_LINF ? 24 : 0);

    CUF_UNROLL
    for (int distance = CUF_LANES / 2; distance > 0; distance /= 2)
      total = combine (sum, total, __shfl_down_sync (ALL_LANES, total, distance));
    if (lane () == 0)
      warp_result.sums[channel][sum] = total;
  }
}

CUF_INLINE void
compare (const CufCompareJob &job)
{
  __shared__ CufComparison warp_results[CUF_COMPARE_WARPS];
  const int channel = threadIdx.x / CUF_N_SUMS, sum = threadIdx.x % CUF_N_SUMS;
  int2 tile;
  const CufComparePart &part = find_tile (job.parts, tile);

  if (blockIdx.x == 0 && channel < CUF_MAX_CHANNELS)
    job.next->sums[channel][sum] = 0;
  with_layout (part.a, [&] (auto layout) {
    compare_strip<decltype (layout)> (job, part, tile, warp_results[threadIdx.x / CUF_LANES]);
  });
  __syncthreads ();

  if (channel < part.a.channels) {
    auto *result = (unsigned long long *) &job.result->sums[part.components[channel]][sum];
    uint64_t total = 0;

    for (const CufComparison &warp_result : warp_results)
      total = combine (sum, total, warp_result.sums[channel][sum]);
    sum == CUF_SUM_LINF ? atomicMax (result, total) : atomicAdd (result, total);
  }
}

CUF_DEFINE_KERNELS (CUF_COMPARE_KERNELS)
