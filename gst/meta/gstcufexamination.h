/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The record that one of our detectors has looked at a frame, which cudaredact demands.
 *
 * It is a meta with the tags of a region's. So an element that drops regions drops it too, and one
 * that moves them in any way but a plain scaling is not trusted with it. */
#pragma once

#include "gst/meta/gstcufmetachange.h"
#include "gst/meta/gstcufregions.h"

enum {
  GST_CUF_MAX_UNSEEN = 4
};

typedef struct {
  /* The element that looked, only to be compared. NULL stands for another's detector. */
  gconstpointer detector;
  const gchar *fault; /* why its regions may be incomplete, as a static clause; or NULL */
  GBytes *names;      /* those that it could give */

  /* A detector may look only into the regions that others found, as far as `labels` pick them. */
  gboolean is_of_regions;
  GBytes *labels;

  gint width, height;                 /* of the frame in which the regions lie */
  CufRect unseen[GST_CUF_MAX_UNSEEN]; /* what the detector was not shown; the rest are empty */
  guint n_regions;                    /* how many it added */

  gboolean was_skipped;   /* by `interval`, which is also its fault */
  gboolean was_redrawn;   /* another's element has made a new picture from the frame */
  gboolean was_stretched; /* that has another shape, so it may have borders */
} GstCufExamination;

/* A copy holds references, which clearing drops. */
GstCufExamination gst_cuf_examination_copy (const GstCufExamination *self);
void gst_cuf_examination_clear (GstCufExamination *self);

/* Makes an element a detector, which can give these names from now on. */
void gst_cuf_detector_set_names (GstElement *element, GBytes *names);
void gst_cuf_detector_unset (GstElement *element);
/* False for any other element. The caller gets a reference to the names. */
gboolean gst_cuf_detector_get_names (GstElement *element, GBytes **names);

/* Sets the size, and `unseen` to what lies around `seen`. NULL is all of the frame. */
void gst_cuf_examination_set_frame (
    GstCufExamination *self, GstBuffer *frame, gint width, gint height, const CufRect *seen);

/* Gives a writable frame the record, and the regions that were found. */
void gst_cuf_examination_add (
    const GstCufExamination *self, GstBuffer *frame, const GstCufNewRegion *regions, guint count);

/* Each record of a frame in turn, and then NULL. `state` starts as NULL. */
const GstCufExamination *gst_cuf_examination_iterate (GstBuffer *frame, gpointer *state);

/* Fails if our detectors have examined the frame, and none of them could give one of the labels. */
gboolean gst_cuf_examination_check_labels (GstBuffer *frame, GBytes *labels, CufError *error);

/* Why detections that only an analytics meta had are gone, as a static clause; or NULL. */
const gchar *gst_cuf_examination_find_loss (GstBuffer *frame);
/* Keeps that known for a copy of the frame, in which nothing else shows it. */
void gst_cuf_examination_copy_loss (GstBuffer *frame, GstBuffer *copy);

/* Why the frame's regions may be incomplete or misplaced, as a static clause; or NULL. `info` is
 * from the frame's caps. */
const gchar *gst_cuf_examination_find_fault (
    const GstCufExamination *self, GstBuffer *frame, const GstVideoInfo *info);

/* Gives `output` a record of `input` that follows the change, which may be NULL. False, with
 * nothing done, for any other meta. */
gboolean gst_cuf_examination_move (
    const GstMeta *meta, GstBuffer *input, GstBuffer *output, const GstCufMetaChange *change);
