/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Maps in NumPy's .npy format. */
#pragma once

#include "gst/input/gstcuffile.h"

/* OpenCV's fixed-point maps are a pair: whole x and y in one, and in the other both fractions, in
 * steps of a pixel, as y * steps + x. */
enum {
  GST_CUF_NPY_STEPS = 32
};

typedef struct {
  gint width, height;
  gint channels;           /* 1 or 2 */
  gboolean is_fixed_point; /* one of that pair */
  guint64 serial;          /* differs for every file read */
  gfloat values[];         /* row by row, with a pixel's channels together */
} GstCufNpy;

/* A GstCufRead that gives a GstCufNpy. */
GBytes *gst_cuf_npy_read (FILE *file, guint64 size, CufError *error);
