/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the planes of a frame lie in its memory. It says nothing of what their bytes mean. */
#pragma once

#include "common/image.h"
#include "gst/gstcuf.h"

typedef struct {
  gsize offset;   /* of the first row */
  gint stride;    /* from row to row; negative for a frame that is stored upside down */
  gint row_bytes; /* without padding */
  gint rows;
  /* GStreamer gives interlaced 4:2:0 an even number of chroma rows, which can be one more. Only
   * gst_cuf_layout_from_info() knows of it, and comparisons leave it out. */
  gint spare_rows;
} GstCufPlane;

typedef struct {
  gint n_planes;
  GstCufPlane planes[CUF_MAX_PLANES];
} GstCufLayout;

/* Of a picture, with an offset and a stride for each of its format's planes. */
GstCufLayout gst_cuf_layout_of_picture (
    const CufPicture *picture, const gsize *offsets, const gint *strides);
/* Of a buffer of video in a format that we know. */
GstCufLayout gst_cuf_layout_from_info (const GstVideoInfo *info);

gboolean gst_cuf_layout_equal (const GstCufLayout *a, const GstCufLayout *b);
/* Whether every row starts on a multiple of `bytes`, a power of two, from the start of the memory.
 */
gboolean gst_cuf_layout_is_aligned (const GstCufLayout *layout, gint bytes);

/* Points the image's planes into the memory at `base`. */
void gst_cuf_layout_place (const GstCufLayout *layout, guint8 *base, CufImage *image);
