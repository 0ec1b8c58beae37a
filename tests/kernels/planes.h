/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The components of a frame as plain arrays of float64, which references work on. */
#pragma once

#include "common/border.h"
#include "tests/kernels/harness.h"

typedef struct {
  int width, height;
  double *values; /* NULL for a component that the format lacks */
} Plane;

typedef struct {
  Plane of[CUF_MAX_CHANNELS];
} Planes;

#define FOR_EACH_PIXEL(x, y, plane) \
  for (int (y) = 0; (y) < (plane).height; (y)++) \
    for (int (x) = 0; (x) < (plane).width; (x)++)

static inline double *
at (Plane plane, int x, int y)
{
  return &plane.values[(size_t) y * plane.width + x];
}

/* Zeroed. */
Plane plane_new (int width, int height);
/* Frees the plane's values, and puts another in its place. */
void plane_replace (Plane *plane, Plane with);

/* Of the frame's crop, in the sizes that an output has. */
Planes planes_of (const Frame *frame);
void planes_free (Planes *planes);
/* A Reference that asks for these very values, after rounding. */
Expected planes_reference (void *planes, int component, int x, int y);

int data_depth (const Frame *frame, int bit_depth);
Plane grey_of (const Frame *frame, int bit_depth);
/* The same at its full depth, but for the lowest `shift` bits. */
Plane luma_of (const Frame *frame, int shift);
/* Makes a pixel of the crop that grey, as a code of `depth` bits. */
void set_grey (Frame *frame, int depth, int x, int y, int grey);

/* Which of `size` samples stands in for `index`, or -1 for a constant border. */
int fold_index (CufBorderMode mode, int index, int size);

/* Weights from the centre outwards, in proportion. */
typedef struct {
  int radius;
  double weights[81];
} Taps;

Taps box_taps (int size);
/* OpenCV is the reference for the weights themselves, in the pipeline tests. */
Taps gaussian_taps (double sigma, int size, int bits);
void plane_smooth (Plane *plane, const Taps taps[2], CufBorderMode border, double outside);
