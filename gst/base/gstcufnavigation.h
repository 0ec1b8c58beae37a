/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves navigation events back to a filter's input. They come from other threads, so this keeps the
 * geometry of the last frame under a lock. */
#pragma once

#include "gst/geometry/gstcufgeometry.h"

/* The streaming thread alone writes it, and so may read it without the lock. */
typedef struct {
  GMutex lock;
  gboolean has_frame;
  GstCufGeometry geometry;
  GBytes *field;   /* what its map points into */
  CufPoint origin; /* where upstream counts from, in the stored frame */
} GstCufNavigation;

void gst_cuf_navigation_init (GstCufNavigation *self);
void gst_cuf_navigation_clear (GstCufNavigation *self);

/* `field` may be NULL. `in` are the input's caps. */
void gst_cuf_navigation_set_frame (
    GstCufNavigation *self, const GstCufGeometry *geometry, GBytes *field, const GstVideoInfo *in);
void gst_cuf_navigation_stop (GstCufNavigation *self);

/* Takes any event on its way upstream, and returns the one to send on. */
GstEvent *gst_cuf_navigation_move (GstCufNavigation *self, GstEvent *event);
