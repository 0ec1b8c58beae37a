/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Remembers regions for a while after a detector has lost them. For the streaming thread only. */
#pragma once

#include "gst/meta/gstcufregions.h"

enum {
  /* Beyond so many lost regions, the oldest are replaced by the box around them. */
  GST_CUF_MAX_LOST_REGIONS = 4096
};

/* Far larger than any frame. */
#define GST_CUF_EVERYWHERE ((CufRect){ -(1 << 28), -(1 << 28), 1 << 29, 1 << 29 })

typedef struct {
  CufRect box; /* in the stored frame; not empty */
  GQuark label;
  GstClockTime age;   /* since the frame that had it */
  GstClockTime seen;  /* that frame's running time */
  gboolean is_joined; /* it stands for several, so a negative margin does not apply */
  gboolean has_speed; /* it was seen more than once */
  gfloat speeds[4];   /* of its left, top, right and bottom edge, in pixels a second */
} GstCufHeldRegion;

/* The box, grown along the way that it has likely gone since it was seen, and will go in some more
 * time. */
CufRect gst_cuf_held_region_reach (const GstCufHeldRegion *region, GstClockTime later);

typedef struct {
  GArray *regions;        /* of GstCufHeldRegion, the oldest first */
  GArray *earlier;        /* working memory for matching regions with earlier ones */
  gint width, height;     /* of the stored frame that they belong to */
  GstVideoInfo info;      /* of the current caps */
  GstClockTime last_time; /* the running time of the last frame */
  GstClockTime step;      /* from the frame before that one */
} GstCufHold;

void gst_cuf_hold_init (GstCufHold *hold);
void gst_cuf_hold_clear (GstCufHold *hold);

/* Forgets all regions. */
void gst_cuf_hold_reset (GstCufHold *hold);

/* Goes on to the next frame, which has `found`, an array of GstCufRegion, or NULL if its regions
 * may be anywhere. The held regions are then those, and the lost ones that are at most `hold_time`
 * old. A frame whose running time is unknown, or no later than the last, counts as one frame later.
 */
void gst_cuf_hold_advance (GstCufHold *hold, GstBuffer *frame, GstClockTime running_time,
    GstClockTime hold_time, const GArray *found);
