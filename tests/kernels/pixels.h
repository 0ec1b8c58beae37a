/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the suites of steps that map pixels share. */
#pragma once

#include "tests/kernels/harness.h"

/* Often one of the formats that have kernels of their own, in aligned rows. */
CufPicture random_pixel_picture (Case *test);

/* The codes of a pixel of the crop, with the chroma that it counts from the crop's first sample. */
void codes_at (const Frame *frame, int x, int y, double codes[4]);

/* Gives the output's codes at a pixel. */
typedef void (*PixelFunction) (void *data, int x, int y, double codes[4]);

typedef struct {
  PixelFunction function;
  void *data;
  const CufPicture *out; /* with its depth */
  int tolerance;
} PixelMap;

/* A Reference for a PixelMap: the mean over the pixels that share a sample. */
Expected pixel_reference (void *map, int component, int x, int y);
