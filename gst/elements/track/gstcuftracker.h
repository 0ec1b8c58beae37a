/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows boxes from frame to frame. */
#pragma once

#include "gst/meta/gstcufregions.h"

/* A Kalman filter of a box. Both axes have the same variances. */
typedef struct {
  gfloat center[2], velocity[2];
  gfloat center_variance, covariance, velocity_variance;
  gfloat log_size[2], size_variance;
} GstCufBoxFilter;

typedef struct {
  guint64 id;
  GstClockTime first_seen, last_seen;
  GstCufBoxFilter motion;
  GstClockTime time_in_sight;
  gboolean is_confirmed; /* It has been seen twice. */
  gboolean was_missed;   /* by the last frame that was examined */
  GQuark label;
  gfloat score;
} GstCufFollowed;

typedef struct {
  GArray *tracks;
  guint64 last_id;
  GstClockTime time; /* that the tracks' motions are for */
  GstClockTime last_update;
} GstCufTracker;

void gst_cuf_tracker_init (GstCufTracker *self);
void gst_cuf_tracker_clear (GstCufTracker *self);

/* For a frame of another size. */
void gst_cuf_tracker_scale (GstCufTracker *self, gfloat across, gfloat down);

/* Moves the tracks on to a time that is no earlier than the last. */
void gst_cuf_tracker_predict (GstCufTracker *self, GstClockTime time);

/* After that, for a frame that was examined. Gives the index of each region's track, or -1 for an
 * empty box. */
void gst_cuf_tracker_update (
    GstCufTracker *self, GstClockTime max_age, const GArray *regions, gint *indices);

CufRect gst_cuf_followed_box (const GstCufFollowed *track);
