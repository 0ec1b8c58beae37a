/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries a buffer's metas through a filter. Regions follow the geometry, and other metas are
 * kept, transformed or dropped by their tags. */
#pragma once

#include "gst/meta/gstcufmetachange.h"

void gst_cuf_copy_metas (GstBuffer *input, GstBuffer *output, const GstCufMetaChange *change);

/* In place of gst_buffer_make_writable() and of a deep gst_buffer_copy_into() of the metadata. With
 * those, GStreamer 1.28.0 to 1.28.2 lose the detections. */
GstBuffer *gst_cuf_make_writable (GstBuffer *frame) G_GNUC_WARN_UNUSED_RESULT;
void gst_cuf_copy_metadata (GstBuffer *frame, GstBuffer *copy);
