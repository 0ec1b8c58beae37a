/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which way up a stream says that its frames are to be shown. */
#pragma once

#include "common/turn.h"
#include "gst/element/gstcufschema.h"

/* Follows a sink pad's image-orientation tags. Starts zeroed. */
typedef struct {
  GstEvent *tags[GST_TAG_SCOPE_GLOBAL + 1]; /* by scope, the last that name an orientation */
  gchar *stream_id;                         /* to which they belong */
  GstVideoOrientationMethod direction;      /* that turns the frames upright */
} GstCufOrientation;

void gst_cuf_orientation_clear (GstCufOrientation *self);

/* For each event of the pad. Returns whether it is a tag that names an orientation. */
gboolean gst_cuf_orientation_follow (GstCufOrientation *self, GstEvent *event);

/* The property `video-direction`, and its field's `accept`. */
GParamSpec *gst_cuf_direction_param (GstVideoOrientationMethod default_value);
gboolean gst_cuf_accept_direction (gint direction, CufError *error);

/* What that property's value means for a stream whose tags ask for `tagged`. */
static inline GstVideoOrientationMethod
gst_cuf_direction_settle (gint value, GstVideoOrientationMethod tagged)
{
  return value == GST_VIDEO_ORIENTATION_AUTO ? tagged : (GstVideoOrientationMethod) value;
}

/* For a direction that has been settled. */
CufTurn gst_cuf_direction_turn (GstVideoOrientationMethod direction);
