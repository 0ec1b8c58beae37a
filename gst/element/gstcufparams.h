/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Properties that several elements have, with one meaning. */
#pragma once

#include "common/image.h"
#include "gst/element/gstcufreport.h"
#include "gst/element/gstcufschema.h"

GType gst_cuf_border_mode_get_type (void);

/* For a field's `accept`. 0 passes too, which stands for a default where the range has it. */
gboolean gst_cuf_accept_odd (gint size, CufError *error);

/* `bit-depth`, its field's `accept`, and the notice for a picture on which it has no effect. */
GParamSpec *gst_cuf_bit_depth_param (void);
gboolean gst_cuf_accept_bit_depth (gint depth, CufError *error);
void gst_cuf_notice_bit_depth (GstCufNotices *notices, gint depth, const CufPicture *picture);

typedef enum {
  GST_CUF_ALPHA_STRAIGHT,
  GST_CUF_ALPHA_CHANNEL
} GstCufAlphaMode;

GParamSpec *gst_cuf_alpha_mode_param (void);

/* `color-mode` and `peak`, for the members of a CufColorParams. */
GParamSpec *gst_cuf_color_mode_param (void);
GParamSpec *gst_cuf_peak_param (void);
