/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded random numbers, the same on every platform. */
#pragma once

#include "common/portable.h"

typedef struct {
  uint64_t state;
} Random;

/* SplitMix64. */
static inline uint32_t
random_bits (Random *random)
{
  uint64_t z = random->state += 0x9e3779b97f4a7c15;

  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return (uint32_t) (z >> 32);
}

/* Both ends included. */
static inline int
random_int (Random *random, int low, int high)
{
  return low + (int) (random_bits (random) % (uint32_t) (high - low + 1));
}

static inline double
random_real (Random *random, double low, double high)
{
  return low + (high - low) * (random_bits (random) / 4294967296.0);
}

static inline bool
one_in (Random *random, int count)
{
  return random_int (random, 1, count) == 1;
}
