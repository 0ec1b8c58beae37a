/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame's planes as foreign code gets them: each a plain array of rows, pixels and channels. */
#pragma once

#include "common/error.h"
#include "common/image.h"

typedef struct {
  uint8_t *data;
  int rows, columns, channels;
  int pitch, sample_bytes;
} GstCufPlaneView;

/* Fails for a crop that starts within a pair of pixels, in a format that keeps those in one word.
 */
bool gst_cuf_view_plane (const CufImage *image, int plane, GstCufPlaneView *view, CufError *error);
