/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deinterlacing without delay, for an element that would otherwise mix a frame's fields.
 *
 * Each frame becomes its first field, filled in by bwdif. That needs the next frame only to notice
 * motion a little sooner, and does without it here. */
#pragma once

#include "gst/frames/gstcufscan.h"

/* Starts zeroed. */
typedef struct {
  GstCufWindow window;
  gboolean awaits_second; /* The last buffer was the first of two single fields. */
  GstCufPort port;
  /* The result, which holds its buffer until the next call. That has the input's times and flags,
   * but not its metas. It is NULL after the first of two single fields. */
  GstCufFrame frame;
} GstCufProgressive;

gboolean gst_cuf_progressive_make (
    GstCufProgressive *self, GstCufBackend *backend, const GstCufFrame *input, CufError *error);

/* Lets go of all frames, so that the next is taken as the first. */
void gst_cuf_progressive_reset (GstCufProgressive *self);
void gst_cuf_progressive_clear (GstCufProgressive *self);

/* For an element that has no use for single fields: a frame's progressive version, which may be
 * the frame itself. NULL on failure. */
const GstCufFrame *gst_cuf_progressive_of (
    GstCufProgressive *self, GstCufBackend *backend, const GstCufFrame *input, CufError *error);
