/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads what caps say of a frame's format and layout. */
#pragma once

#include "common/format.h"
#include "gst/gstcuf.h"

const gchar *gst_cuf_media_type (const CufFormat *format);

/* NULL unless the caps are fixed, and have a format that we know and sides from 1 to `most`.
 * GstVideoInfo has no Bayer, so a mosaic counts as grey video there. */
const CufFormat *gst_cuf_video_info_from_caps (GstVideoInfo *info, const GstCaps *caps, gint most);
