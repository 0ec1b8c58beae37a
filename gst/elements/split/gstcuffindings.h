/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a model has made of one tensor, whether it is the application's or cudainfer's. */
#pragma once

#include "gst/meta/gstcufdetails.h"
#include "gst/tensor/gstcuftensormeta.h"

/* Something about one slot, other than rows. Each member is optional, and is owned. */
typedef struct {
  gint frame; /* an index */
  GstCufNewAttribute attribute;
  const gchar *fault;     /* why its rows are incomplete, as a static clause */
  GstSample *replacement; /* what leaves in place of the frame */
} GstCufSlotNote;

typedef struct {
  gboolean is_of_detector;
  const gchar *fault;  /* why no frame counts as examined, as a static clause; or NULL */
  const gchar *author; /* of the rows, for warnings */
  GBytes *class_names; /* or NULL */
  GBytes *given_names; /* those of them that rows can have */

  GBytes *rows;         /* or NULL */
  GSList *frame_rows;   /* of GBytes, whose rows name a frame and count its pixels */
  gboolean awaits_rows; /* from `collect-rows` */
  GBytes *late_rows;    /* those, or NULL */
  gint n_points;
  GArray *notes; /* of GstCufSlotNote, or NULL */
} GstCufFindings;

/* Takes the note, and fills in its frame and its attribute's region. */
void gst_cuf_findings_add_note (
    GstCufFindings *self, const GstCufTensorContents *contents, guint slot, GstCufSlotNote note);

void gst_cuf_findings_clear (GstCufFindings *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCufFindings, gst_cuf_findings_clear)
