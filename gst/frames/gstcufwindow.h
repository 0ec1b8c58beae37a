/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latest frames of a stream, for work that needs more than one. */
#pragma once

#include "gst/element/gstcufbackend.h"
#include "gst/frames/gstcufframe.h"

enum {
  GST_CUF_MAX_WINDOW = 62
};

/* Starts zeroed. The frames are alike, follow each other and hold their buffers. */
typedef struct {
  GstCufFrame frames[GST_CUF_MAX_WINDOW]; /* the oldest first */
  guint count;
} GstCufWindow;

/* False for a frame after a break in the stream, or one that is stored or cropped in another way.
 */
gboolean gst_cuf_window_is_continued_by (const GstCufWindow *self, const GstCufFrame *frame);

/* Needs room for it. A frame that may not be kept for long is copied. */
gboolean gst_cuf_window_add (
    GstCufWindow *self, GstCufBackend *backend, const GstCufFrame *frame, CufError *error);

/* Lets go of all but the latest `count`. */
void gst_cuf_window_keep (GstCufWindow *self, guint count);
