/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the rows that a model gives for a tensor into regions of its frames. */
#pragma once

#include "gst/meta/gstcufregions.h"
#include "gst/tensor/gstcuftensormeta.h"

/* Gets each region, and the index of its frame. The region is NULL for a bad row, in whose place
 * something may have been found. */
typedef void (*GstCufRowFound) (gpointer data, gint frame, const GstCufNewRegion *region);

/* `class_names` are parsed names, or NULL. The first bad row is the `fault`. */
void gst_cuf_rows_read (GBytes *rows, const GstCufTensorContents *contents, GBytes *class_names,
    GstCufRowFound found, gpointer data, CufError *fault);
