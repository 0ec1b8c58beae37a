/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class of elements that work on a frame's metas and touch no pixel. They take raw video
 * of any format and memory, and have no backend. */
#pragma once

#include "common/turn.h"
#include "gst/element/gstcufcore.h"
#include "gst/meta/gstcufregions.h"

#define GST_TYPE_CUF_META_FILTER (gst_cuf_meta_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstCufMetaFilter, gst_cuf_meta_filter, GST_CUF, META_FILTER, GstElement)

typedef struct {
  GstBuffer *buffer;
  const GstVideoInfo *info;
  CufRect shown;             /* of the stored frame, in which regions lie */
  CufTurn turn;              /* makes it upright */
  GstClockTime running_time; /* or none */
  /* The same, but it has a value for every frame, and goes back only after a `reset`. */
  GstClockTime steady_time;
  GArray *regions; /* of GstCufRegion: those that `labels` picks */
} GstCufMetaFrame;

/* A subclass's settings start with this. */
typedef struct {
  GstCufText *labels;
} GstCufMetaFilterSettings;

struct _GstCufMetaFilterClass {
  GstElementClass parent_class;
  GstCufCoreClass core;

  /* A subclass has one of these two. The first changes the metas of a writable frame, which is then
   * passed on. The second returns what goes out in the frame's place, or NULL. */
  void (*annotate) (GstCufMetaFilter *self, gconstpointer settings, const GstCufMetaFrame *frame);
  GstBuffer *(*encode) (
      GstCufMetaFilter *self, gconstpointer settings, const GstCufMetaFrame *frame);

  /* Optional. Forgets the frames so far, since those that come do not follow from them. */
  void (*reset) (GstCufMetaFilter *self);
};

/* Adds the pads' templates. `encoded` is the output's caps for `encode`, and else NULL. */
void gst_cuf_meta_filter_class_add_pads (GstCufMetaFilterClass *klass, const gchar *encoded);

/* For the core's `plan`: the current frame, without its regions. */
const GstCufMetaFrame *gst_cuf_meta_filter_get_frame (GstCufMetaFilter *self);
