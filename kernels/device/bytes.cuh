/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for the selectors of __byte_perm (a, b, selector), which makes a word from any four of the
 * eight bytes of `a` and `b`. */
#pragma once

#include "common/portable.h"

/* The bytes of `a` and of `b`, the least significant first. */
constexpr int A0 = 0, A1 = 1, A2 = 2, A3 = 3;
constexpr int B0 = 4, B1 = 5, B2 = 6, B3 = 7;

/* The selector that gives these bytes, the least significant first. Selectors add up byte by byte:
 * adding pick (1, 1, 1, 1) takes the next byte in each place. */
static constexpr __host__ __device__ __forceinline__ int
pick (int first, int second, int third, int fourth)
{
  return first | second << 4 | third << 8 | fourth << 12;
}

constexpr int LOW_HALVES = pick (A0, A1, B0, B1);
constexpr int HIGH_HALVES = pick (A2, A3, B2, B3);
constexpr int INTERLEAVE_LOW = pick (A0, B0, A1, B1);
constexpr int INTERLEAVE_HIGH = pick (A2, B2, A3, B3);

/* Times a 16-bit value, this gives a word with that value in each half. */
constexpr uint32_t IN_BOTH_HALVES = 1 << 16 | 1;
