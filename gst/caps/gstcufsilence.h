/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source pad needs in order to send gaps, or to end, before its camera has given a frame. */
#pragma once

#include "gst/gstcuf.h"

gboolean gst_cuf_pad_has_event (GstPad *pad, GstEventType type);

/* Pushes a stream-start, unless the pad has had one. */
void gst_cuf_pad_start_stream (GstPad *pad);

/* Those of `offered` that downstream takes and that a camera most likely gives, or NULL. A `format`
 * that is not NULL is preferred. */
GstCaps *gst_cuf_pad_find_likely_caps (GstPad *pad, GstCaps *offered, const gchar *format);
