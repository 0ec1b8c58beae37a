/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames with regions, for elements that read only metas. */
#pragma once

#include "tests/check/support.h"

#define SCENE RAW "format=GRAY8,width=640,height=480,framerate=25/1"

typedef struct {
  gint x, y, width, height; /* none if the width is 0 */
  const gchar *label;       /* person if NULL */
} Sight;

/* Its regions have their indices as ids. It has no pixels, unless `caps` is set. */
GstBuffer *frame_with (GstClockTime time, const Sight *sights, gint count, const gchar *caps);

/* The parameter of the region with this id, or NULL. */
GstStructure *details_of (GstBuffer *frame, gint id);
/* 0 for none. */
guint64 track_of (GstBuffer *frame, gint id);
