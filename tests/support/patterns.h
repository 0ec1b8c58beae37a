/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Grey pictures that are hard for an edge detector. At thresholds 50 and 150, all but noise have
 * weak edges only, and a `strong` one has a single bright spot that should light them all. */
#pragma once

#include "tests/support/random.h"

typedef enum {
  PATTERN_NOISE,
  PATTERN_FAINT_NOISE,
  PATTERN_SPIRAL,
  PATTERN_STRIPES,
  N_PATTERNS
} Pattern;

static inline int
spiral_pixel (int x, int y, int width, int height)
{
  const int band = 4; /* pixels of wall, then as many of gap */
  const int column = x / band, row = y / band, last_column = (width - 1) / band,
            last_row = (height - 1) / band;
  const int ring = cuf_min (cuf_min (column, row), cuf_min (last_column - column, last_row - row));
  /* Each ring opens at its top left, and bridges to the next. */
  const bool joint = row == ring + 1 && column == ring && ring > 0 && row < last_row - ring;

  return (ring % 2 == 1) != joint ? 120 : 100;
}

static inline int
pattern_pixel (Pattern pattern, bool strong, int x, int y, int width, int height, Random *random)
{
  switch (pattern) {
    case PATTERN_NOISE:
      return random_int (random, 0, 255);
    case PATTERN_FAINT_NOISE:
      return strong && one_in (random, 20000) ? 255 : random_int (random, 100, 124);
    case PATTERN_SPIRAL:
      return strong && x >= 4 && x < 8 && y >= 4 && y < 8 ? 255
                                                          : spiral_pixel (x, y, width, height);
    default:
      return x / 2 % 2 ? (strong && y == 0 ? 255 : 120) : 100;
  }
}
