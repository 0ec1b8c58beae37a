/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wide loads and stores at any byte of a row, whatever its alignment and length. */
#pragma once

#include "kernels/device/bytes.cuh"
#include "kernels/device/ptx.cuh"
#include "kernels/layout.h"

constexpr int CHUNK = 16; /* bytes: the widest access */

template <int N>
struct Words {
  uint32_t word[N];

  __device__ uint32_t &operator[] (int i)
  {
    return word[i];
  }
  __device__ const uint32_t &operator[] (int i) const
  {
    return word[i];
  }
};

using Chunk = Words<CHUNK / 4>;

CUF_INLINE bool
is_aligned (const void *address, int bytes)
{
  return (uintptr_t (address) & (bytes - 1)) == 0;
}

/* ONCE says that the bytes will not be needed again later, so the caches may drop them first. */
template <bool ONCE, typename T>
CUF_INLINE T
load_input (const T *at)
{
  return ONCE ? __ldcs (at) : __ldg (at);
}

/* The widest loads that N words can be made of. */
template <int N>
constexpr int VECTOR_BYTES = N % 4 == 0 ? 16
    : N % 2 == 0                        ? 8
                                        : 4;

template <int N, bool ONCE = false>
CUF_INLINE Words<N>
load_aligned (const uint8_t *at)
{
  Words<N> words;

  CUF_UNROLL
  for (int i = 0; i < N; i += VECTOR_BYTES<N> / 4) {
    if constexpr (VECTOR_BYTES<N> == 16) {
      const uint4 v = load_input<ONCE> ((const uint4 *) (at + 4 * i));
      words[i] = v.x, words[i + 1] = v.y, words[i + 2] = v.z, words[i + 3] = v.w;
    } else if constexpr (VECTOR_BYTES<N> == 8) {
      const uint2 v = load_input<ONCE> ((const uint2 *) (at + 4 * i));
      words[i] = v.x, words[i + 1] = v.y;
    } else {
      words[i] = load_input<ONCE> ((const uint32_t *) (at + 4 * i));
    }
  }
  return words;
}

/* Shifts the aligned words around `offset` into place. Bytes outside the row are undefined. */
template <int N, bool ONCE = false>
CUF_INLINE Words<N>
load_unaligned (const uint8_t *row, int row_bytes, int offset)
{
  const int skew = (uintptr_t (row) + offset) & 3;
  uint32_t raw[N + 1];
  Words<N> words;

  CUF_UNROLL
  for (int i = 0; i <= N; i++) {
    const int first = offset - skew + 4 * i;
    const bool wanted = unsigned (first + 3) < unsigned (row_bytes + 3) && (i < N || skew);
    raw[i] = wanted ? load_input<ONCE> ((const uint32_t *) (row + first)) : 0;
  }
  CUF_UNROLL
  for (int i = 0; i < N; i++)
    words[i] = __funnelshift_r (raw[i], raw[i + 1], 8 * skew);
  return words;
}

/* Bytes outside the row are undefined. */
template <int N>
CUF_INLINE Words<N>
load_words (const uint8_t *row, int row_bytes, int offset)
{
  if (is_aligned (row + offset, VECTOR_BYTES<N>) && offset >= 0 &&
      offset + 4 * N - VECTOR_BYTES<N> < row_bytes)
    return load_aligned<N> (row + offset);
  return load_unaligned<N> (row, row_bytes, offset);
}

template <int N>
CUF_INLINE uint32_t
byte_of (const Words<N> &words, int index)
{
  return (words[index / 4] >> (8 * (index % 4))) & 0xff;
}

template <int SAMPLE_BYTES, int N>
CUF_INLINE uint32_t
sample_of (const Words<N> &words, int index)
{
  const int byte = index * SAMPLE_BYTES % 4;

  return __byte_perm (words[index * SAMPLE_BYTES / 4], 0,
      pick (A0 + byte, SAMPLE_BYTES == 2 ? A1 + byte : B0, B0, B0));
}

/* `sample (index)` gives each of N words' samples. Bytes are clamped. */
template <int N, int SAMPLE_BYTES, typename SampleAt>
CUF_INLINE Words<N>
words_of (SampleAt sample)
{
  Words<N> words;

  CUF_UNROLL
  for (int i = 0; i < N; i++) {
    if constexpr (SAMPLE_BYTES == 1)
      words[i] = pack_bytes (sample (4 * i), sample (4 * i + 1),
          pack_bytes (sample (4 * i + 2), sample (4 * i + 3), 0));
    else
      words[i] = __byte_perm (sample (2 * i), sample (2 * i + 1), LOW_HALVES);
  }
  return words;
}

/* Four bytes as a word. The indices are constants once the caller is unrolled. */
template <int N>
CUF_INLINE uint32_t
gather_bytes (const Words<N> &words, int a, int b, int c, int d)
{
  if (a / 4 == b / 4 && c / 4 == d / 4)
    return __byte_perm (
        words[a / 4], words[c / 4], pick (A0 + a % 4, A0 + b % 4, B0 + c % 4, B0 + d % 4));
  return __byte_perm (
      __byte_perm (words[a / 4], words[b / 4], pick (A0 + a % 4, B0 + b % 4, A0, A0)),
      __byte_perm (words[c / 4], words[d / 4], pick (A0 + c % 4, B0 + d % 4, A0, A0)), LOW_HALVES);
}

/* Word i of the result has byte i of each word. */
CUF_INLINE Chunk
transpose_bytes (const Chunk &words)
{
  Chunk turned;

  CUF_UNROLL
  for (int half = 0; half < 2; half++) {
    const int selector = half ? INTERLEAVE_HIGH : INTERLEAVE_LOW;
    const uint32_t first = __byte_perm (words[0], words[1], selector),
                   last = __byte_perm (words[2], words[3], selector);

    turned[2 * half] = __byte_perm (first, last, LOW_HALVES);
    turned[2 * half + 1] = __byte_perm (first, last, HIGH_HALVES);
  }
  return turned;
}

/* The bits of `ones` where the mask is set, else those of `zeros`. */
CUF_INLINE uint32_t
blend (uint32_t mask, uint32_t ones, uint32_t zeros)
{
  return (ones & mask) | (zeros & ~mask);
}

CUF_INLINE Chunk
load_shared_chunk (const uint8_t *at)
{
  const uint4 v = *(const uint4 *) at;
  return { { v.x, v.y, v.z, v.w } };
}

CUF_INLINE void
store_aligned (uint8_t *at, const Chunk &chunk)
{
  *(uint4 *) at = make_uint4 (chunk[0], chunk[1], chunk[2], chunk[3]);
}

/* Three aligned words, with the other four bytes before and after them. */
CUF_INLINE void
store_unaligned (uint8_t *at, const Chunk &chunk)
{
  const int head = 4 - (uintptr_t (at) & 3);

  CUF_UNROLL
  for (int i = 0; i < 3; i++)
    *(uint32_t *) (at + head + 4 * i) = __funnelshift_rc (chunk[i], chunk[i + 1], 8 * head);

  if (head == 4) {
    *(uint32_t *) at = chunk[0];
  } else if (head == 2) {
    *(uint16_t *) at = chunk[0];
    *(uint16_t *) (at + 14) = chunk[3] >> 16;
  } else {
    at[0] = chunk[0];
    *(uint16_t *) (at + (head == 3 ? 1 : 13)) = (head == 3 ? chunk[0] : chunk[3]) >> 8;
    at[15] = chunk[3] >> 24;
  }
}

/* Stores as much of a chunk as lies within the row. */
CUF_INLINE void
store_chunk (uint8_t *row, int row_bytes, int offset, const Chunk &chunk)
{
  uint8_t *at = row + offset;
  const int room = row_bytes - offset;

  if (room >= CHUNK && is_aligned (at, CHUNK)) {
    store_aligned (at, chunk);
  } else if (room >= CHUNK) {
    store_unaligned (at, chunk);
  } else if (room == CHUNK / 2 && is_aligned (at, CHUNK / 2)) {
    *(uint2 *) at = make_uint2 (chunk[0], chunk[1]);
  } else {
    CUF_UNROLL
    for (int i = 0; i < CHUNK - 1; i++) {
      if (i < room)
        at[i] = byte_of (chunk, i);
    }
  }
}
