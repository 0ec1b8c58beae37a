/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the rows that a model gives for a tensor into regions of its frames. */
#pragma once

#include "gst/elements/split/gstcuffindings.h"
#include "gst/elements/split/gstcufsightings.h"

/* Takes each sighting, and gets the index of its frame. The sighting is NULL for a bad row, in
 * whose place something may have been found. */
typedef void (*GstCufRowFound) (gpointer data, gint frame, GstCufSighting *sighting);

/* The first bad row is the `fault`. */
void gst_cuf_rows_read (const GstCufFindings *findings, const GstCufTensorContents *contents,
    GstCufRowFound found, gpointer data, CufError *fault);
