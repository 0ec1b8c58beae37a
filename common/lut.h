/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables of colours, as a .cube file has them. */
#pragma once

#include <stdint.h>

enum {
  CUF_MAX_SHAPER_SIZE = 65536,
  CUF_MAX_CUBE_SIZE = 129
};

typedef struct {
  int size;                 /* along each axis; 0 if there is no such table */
  double least[3], most[3]; /* the values at its ends */
  /* Red, green, blue and a spare float for each. In a cube, red changes fastest. */
  const float *entries;
} CufLutTable;

/* The shaper, a curve for each channel, comes first. */
typedef struct {
  CufLutTable shaper, cube;
  uint64_t serial; /* differs whenever the tables do, and is not 0 */
} CufLut;
