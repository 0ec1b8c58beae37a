/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a filter's caps in step with its settings.
 *
 * Either can change at any time, and each can rule out the other. So this holds both, decides which
 * settings a frame gets, and tells GstBaseTransform when the output has to be negotiated again. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "gst/caps/gstcufcaps.h"
#include "gst/element/gstcufcore.h"

/* A pad's frames, after any crop meta. */
typedef struct {
  CufPicture picture;
  gdouble pixel_aspect;     /* width over height */
  const GstVideoInfo *info; /* as the caps have it */
  gboolean interlaced;      /* this very frame */
} GstCufVideo;

/* Gives the shape of a struct of settings, and whether they fit the input. `in` is NULL while that
 * is unknown. */
typedef gboolean (*GstCufFindShape) (GstBaseTransform *base, gconstpointer settings,
    const GstCufVideo *in, GstCufShape *shape, GstCufComplaint *complaint);

typedef struct {
  GstBaseTransform *base;
  GstCufCore *core;
  GstCufFindShape find_shape;

  /* The streaming thread alone writes these, under the lock, and so may read them without it. */
  GMutex lock;
  GstCaps *in_caps;
  GstCufShape shape; /* for those caps and the active settings */

  /* For the streaming thread only. */
  GstCufPort in, out;
  GstCufVideo input;
  gboolean has_mixed_fields; /* Some settings have since the input's caps came. */

  /* Downstream may still refuse new caps once frames reach it, as a muxer behind an encoder does.
   * So for a while after the settings have changed the caps, this is the way back. */
  struct {
    GstCufValues *values;
    GstCaps *caps;
    guint frames; /* sent since */
  } before;
  gboolean going_back;
  /* A muxer that has refused one change would refuse the next, so none is tried for a while. */
  struct {
    GstCaps *caps;
    guint frames; /* since the last refusal */
  } held;
  gboolean blocked; /* downstream takes nothing that the input can become */
} GstCufNegotiation;

void gst_cuf_negotiation_init (
    GstCufNegotiation *self, GstBaseTransform *base, GstCufCore *core, GstCufFindShape find_shape);
void gst_cuf_negotiation_stop (GstCufNegotiation *self);
void gst_cuf_negotiation_clear (GstCufNegotiation *self);

/* These three make the latest good settings the active ones, and mark the source pad if its caps
 * have to follow. They are for new caps, for a frame's picture, and for the same input as before.
 * Where the settings are bad, they post an error and return false. */
gboolean gst_cuf_negotiation_take_caps (GstCufNegotiation *self, GstCaps *caps);
gboolean gst_cuf_negotiation_take_picture (
    GstCufNegotiation *self, const CufPicture *input, gboolean interlaced);
gboolean gst_cuf_negotiation_refresh (GstCufNegotiation *self);

/* Looks for an output that downstream takes, if the caps have to change. That may undo the latest
 * settings, or bring back refused ones. If there is none, this warns once and returns false, and
 * frames have to be dropped. */
gboolean gst_cuf_negotiation_find_output (GstCufNegotiation *self);

/* Takes what downstream said to a frame. If it refused caps that new settings had asked for, this
 * goes back on those settings and returns true. */
gboolean gst_cuf_negotiation_take_flow (GstCufNegotiation *self, GstFlowReturn flow);

/* For the caps query, and for GstBaseTransform's functions of these names. */
void gst_cuf_negotiation_answer_caps (
    GstCufNegotiation *self, GstPadDirection direction, GstQuery *query);
GstCaps *gst_cuf_negotiation_transform_caps (
    GstCufNegotiation *self, GstPadDirection direction, GstCaps *caps, GstCaps *filter);
GstCaps *gst_cuf_negotiation_fixate_caps (GstCufNegotiation *self, GstPadDirection direction);
gboolean gst_cuf_negotiation_set_caps (
    GstCufNegotiation *self, GstCaps *in_caps, GstCaps *out_caps);
