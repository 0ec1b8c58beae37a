/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a frame's planes lie in its buffer, and which part of it is the picture. */
#pragma once

#include "common/image.h"
#include "gst/gstcuf.h"

typedef struct {
  const CufFormat *format;
  gint width, height;
  gsize offsets[CUF_MAX_PLANES];
  gint strides[CUF_MAX_PLANES];
} GstCufLayout;

GstCufLayout gst_cuf_layout_from_info (const GstVideoInfo *info);
gboolean gst_cuf_layout_equal (const GstCufLayout *a, const GstCufLayout *b);

/* Points the image's planes into the memory at `base`. */
void gst_cuf_layout_place (const GstCufLayout *layout, guint8 *base, CufImage *image);

/* Reads a buffer's video meta and crop meta, or `info` where it has none. Fails unless every
 * sample lies within the buffer, and the crop within the frame. */
gboolean gst_cuf_layout_from_buffer (GstBuffer *buffer, const GstVideoInfo *info,
    GstCufLayout *layout, CufRect *crop, CufError *error);
