/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes a picture file with GStreamer's own decoders. */
#pragma once

#include "gst/gstcuf.h"

/* A GstCufParse, which gives a GstSample in a format that filters take. */
GBytes *gst_cuf_parse_picture_file (const gchar *path, CufError *error);
