/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A patch is a few pixels of two rows, whose samples a thread moves as whole words. NVRTC compiles
 * this too, so it uses no library. */
#pragma once

#include "kernels/shared/pixels/job.h"

/* How a format's samples lie. With SHUFFLED, the words of its last plane are first put in this
 * order, so that one kernel serves RGBA and BGRA. */
template <int SAMPLE_BYTES, bool SUB_X, bool SUB_Y, int P0, int P1, int P2, int P3,
    bool SHUFFLED = false>
struct Arrangement {
  static constexpr int sample_bytes = SAMPLE_BYTES;

  static constexpr __device__ int place (int c)
  {
    return c == 0 ? P0 : c == 1 ? P1 : c == 2 ? P2 : P3;
  }
  static constexpr __device__ int plane (int c)
  {
    return place (c) >> 8;
  }
  static constexpr __device__ bool sub_x (int c)
  {
    return SUB_X && (c == 1 || c == 2);
  }
  static constexpr __device__ bool sub_y (int c)
  {
    return SUB_Y && (c == 1 || c == 2);
  }
  /* Whether a component is the first of its plane. */
  static constexpr __device__ bool leads (int c)
  {
    bool is_first = place (c) != 0;

    for (int before = 0; before < c; before++)
      is_first = is_first && plane (before) != plane (c);
    return is_first;
  }
  static constexpr __device__ bool is_shuffled (int c)
  {
    return SHUFFLED && plane (c) == plane (2);
  }
  /* From the start of a row to a pixel's sample. */
  static constexpr __device__ int byte (int c, int x)
  {
    return ((place (c) >> 4 & 15) + (x >> sub_x (c)) * (place (c) & 15)) * SAMPLE_BYTES;
  }
  /* The bytes that so many pixels take in a component's plane. */
  static constexpr __device__ int bytes (int c, int pixels)
  {
    return byte (c, pixels) - byte (c, 0);
  }
};

/* Indices are constants once the callers are unrolled, and what they never touch takes no register.
 */
template <typename A, int WIDTH>
struct Patch {
  uint32_t words[CUF_MAX_PLANES][2][8] = {}; /* by plane and row */

  template <bool STORES, typename Vector>
  static __device__ __forceinline__ void move_as (uint32_t *row, int count, uint8_t *at)
  {
    CUF_UNROLL
    for (int i = 0; i < count; i += sizeof (Vector) / 4) {
      Vector vector;

      if (STORES) {
        memcpy (&vector, row + i, sizeof vector);
        *(Vector *) (at + 4 * i) = vector;
      } else {
        vector = __ldg ((const Vector *) (at + 4 * i));
        memcpy (row + i, &vector, sizeof vector);
      }
    }
  }

  template <bool STORES>
  __device__ __forceinline__ void move (const CufPixelImage &image, int x, int y)
  {
    CUF_UNROLL
    for (int i = 0; i < 2 * CUF_MAX_CHANNELS; i++) {
      const int c = i / 2, row = i % 2, count = A::bytes (c, WIDTH) / 4;

      if (!A::leads (c) || (row == 1 && A::sub_y (c)))
        continue;

      uint32_t *own = words[A::plane (c)][row];
      uint8_t *at = image.planes[A::plane (c)] +
          (ptrdiff_t) ((y >> A::sub_y (c)) + row) * image.pitches[A::plane (c)] + A::bytes (c, x);
      CUF_UNROLL
      for (int word = 0; STORES && word < count; word++)
        own[word] = encode (image, c, own[word]);
      if (count % 4 == 0)
        move_as<STORES, uint4> (own, count, at);
      else if (count % 2 == 0)
        move_as<STORES, uint2> (own, count, at);
      else
        move_as<STORES, uint32_t> (own, count, at);
      CUF_UNROLL
      for (int word = 0; !STORES && word < count; word++)
        own[word] = decode (image, c, own[word]);
    }
  }

  static __device__ __forceinline__ uint32_t decode (
      const CufPixelImage &image, int c, uint32_t word)
  {
    const CufBits bits = image.samples.bits;

    if (A::sample_bytes == 2)
      return word >> bits.shift & cuf_bits_max (bits) * 0x10001U;
    return A::is_shuffled (c) ? __byte_perm (word, 0, image.to_usual) : word;
  }

  static __device__ __forceinline__ uint32_t encode (
      const CufPixelImage &image, int c, uint32_t word)
  {
    if (A::sample_bytes == 2)
      return word << image.samples.bits.shift;
    return A::is_shuffled (c) ? __byte_perm (word, 0, image.from_usual) : word;
  }

  /* A code under the exponent of 2^23 is a float that much greater, which spares a conversion. */
  __device__ __forceinline__ float get (int c, int x, int row) const
  {
    const int byte = A::byte (c, x), first = byte % 4;
    const uint32_t word = words[A::plane (c)][A::sub_y (c) ? 0 : row][byte / 4],
                   selector = 0x7400 | (A::sample_bytes == 2 ? first + 1 : 4) << 4 | first;

    return A::place (c) ? __uint_as_float (__byte_perm (word, 0x4b000000, selector)) - 0x1p23F : 0;
  }

  /* Rounds as cuf_round_code () does. */
  __device__ __forceinline__ void set (int c, int x, int row, float value, int white)
  {
    const int byte = A::byte (c, x), shift = 4 * (byte % 4);
    const uint32_t replaced = (A::sample_bytes == 2 ? 0xff : 0xf) << shift;
    uint32_t &word = words[A::plane (c)][row][byte / 4], code;

    if (A::sample_bytes == 1)
      asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(code) : "f"(value));
    else
      code = cuf_round_code (value, white);
    word = __byte_perm (word, code, (0x3210 & ~replaced) | (0x54 << shift & replaced));
  }
};
