/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class's state, and what its files call in each other. */
#pragma once

#include "gst/base/gstcuffilter.h"
#include "gst/base/gstcufgeometry.h"

typedef struct {
  GstCufBackend backend;

  GMutex lock;
  gpointer pending; /* the settings as the application sees them */
  gboolean changed;

  /* The streaming thread alone writes these, under the lock, and so may read them without it. */
  gboolean started; /* a frame has come, so bad values are now warnings */
  GstCaps *in_caps;
  GstCufShape shape;       /* for those caps and the active settings */
  GstCufGeometry geometry; /* of the last frame */
  GBytes *field;           /* what its map points into */
  CufPoint click_origin;   /* in that frame's input */
  gpointer active;         /* the settings of the current frame */

  /* For the streaming thread only. */
  gboolean suspended; /* some settings wait for an input that they fit */
  GstCufPort in, out;
  GstCufVideo video; /* the input */
  GstCufFrame frame; /* the queued buffer */
  gboolean planned;
  GstCufPlan plan;
  gboolean downstream_reads_meta;
} GstCufFilterPrivate;

GstCufFilterPrivate *gst_cuf_filter_private (gpointer filter);

static inline const GstCufSchema *
gst_cuf_filter_schema (gpointer filter)
{
  return &GST_CUF_FILTER_GET_CLASS (filter)->schema;
}

/* gstcufproperties.c */

/* Gives the shape of settings, and whether they are good. */
gboolean gst_cuf_filter_find_shape (GstCufFilter *self, gconstpointer settings,
    const GstCufVideo *in, GstCufShape *shape, GstCufComplaint *complaint);

/* Makes the application's latest good settings the active ones, for an input that may be new.
 * Marks the source pad for renegotiation if the shape changes. False after an error. */
gboolean gst_cuf_filter_take_settings (GstCufFilter *self, const CufPicture *input);

/* gstcufnegotiation.c */

void gst_cuf_filter_install_negotiation (GstBaseTransformClass *klass);
void gst_cuf_filter_answer_caps (GstCufFilter *self, GstPadDirection direction, GstQuery *query);
/* Takes new settings for the same input, before the parent class renegotiates between frames. */
gboolean gst_cuf_filter_refresh_settings (GstCufFilter *self);
gboolean gst_cuf_filter_take_caps (GstCufFilter *self, GstCaps *caps);
/* The output's caps for the current input. NULL if downstream takes none. */
GstCaps *gst_cuf_filter_choose_caps (GstCufFilter *self, const GstCufShape *shape);

/* gstcuffilter.c */

/* False after an error. */
gboolean gst_cuf_filter_ensure_plan (GstCufFilter *self);
