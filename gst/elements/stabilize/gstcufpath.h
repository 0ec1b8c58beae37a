/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The path of a steady camera that follows a shaking one. */
#pragma once

#include "gst/elements/stabilize/gstcufcameramove.h"
#include "gst/frames/gstcufwindow.h"

/* Where a camera looks, and the logarithm of its turn and size. */
typedef struct {
  double complex parts[2];
} GstCufPose;

typedef struct {
  GstCufPose place, speed;
} GstCufCourse;

/* Of a place and a speed, in units of the shake's. */
typedef struct {
  gdouble place, both, speed;
} GstCufCovariance;

typedef struct {
  GstCufPose actual;
  GstCufCourse course;         /* by this frame and those before it */
  GstCufCovariance covariance; /* of that */
  gdouble agility;             /* how much the speed may have changed since the frame before */
  gboolean is_break;           /* Its move is not known. */
} GstCufPathStep;

/* Starts zeroed. All poses are in the latest frame's coordinates. */
typedef struct {
  GstCufPathStep steps[GST_CUF_MAX_WINDOW]; /* that have not been taken, the oldest first */
  guint count;
  GstCufPathStep latest;
  GstCufPose shown; /* of the last that was taken */
  gboolean has_started;
} GstCufPath;

typedef struct {
  GstCufFrameShape shape;
  gdouble smoothing; /* in frames */
  gdouble zoom;
} GstCufPathSettings;

/* Adds a frame, by its move from the last, which is NULL if it is not known. */
void gst_cuf_path_add (
    GstCufPath *self, const GstCufPathSettings *settings, const GstCufSimilarity *move);

/* Takes the oldest frame. Returns the map from the steady picture to it, which stays inside it. */
GstCufSimilarity gst_cuf_path_take (GstCufPath *self, const GstCufPathSettings *settings);
