/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensor's properties, and what they mean for a tensor and for a slot. */
#pragma once

#include "gst/element/gstcufreport.h"
#include "gst/element/gstcufsettings.h"
#include "gst/input/gstcufnumbers.h"
#include "kernels/tensor/tensor.h"

typedef struct {
  gint width, height;
  gint type, interleaved, channels;
  gint fit, method, direction;
  gboolean antialias;
  guint border_color;
  gboolean takes_regions;
  gint interval, batch_size, max_batch_size;
  gint bit_depth, alpha_mode;
  CufColorParams color;
  gdouble margin, overlap;
  GstCufText *mean, *std, *labels, *tiles;
} GstCufTensorSettings;

void gst_cuf_tensor_settings_install (GstCufSchema *schema, GObjectClass *klass);

/* Whether the values go together, and keep a tensor within its limits. */
gboolean gst_cuf_tensor_settings_check (
    const GstCufTensorSettings *settings, GstCufComplaint *complaint);

/* The rest is for values that do. */

void gst_cuf_tensor_settings_find_notices (
    const GstCufTensorSettings *settings, GstCufNotices *notices);
CufTensorParams gst_cuf_tensor_settings_params (const GstCufTensorSettings *settings);

/* Those that a frame gets besides its own slot, which are 0x0 if there are none. */
GstCufTiles gst_cuf_tensor_settings_tiles (const GstCufTensorSettings *settings);

/* Where `source` goes in a slot. Narrows it if not all of it is to be seen. `pixel_aspect` is that
 * of the frame. */
CufRect gst_cuf_tensor_settings_fit (
    const GstCufTensorSettings *settings, gdouble pixel_aspect, CufTurn turn, CufRect *source);
