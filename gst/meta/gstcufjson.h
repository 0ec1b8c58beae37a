/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame's metas as JSON. docs/elements/cudajsonenc.md has the form. */
#pragma once

#include <jansson.h>

#include "gst/meta/gstcufregions.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (json_t, json_decref)

/* Adds to an object whatever the frame has to say, with these of its GstCufRegions. Returns whether
 * any of that is news, which the standing counts of zones are not. */
gboolean gst_cuf_json_add_frame (json_t *object, GstBuffer *frame, const GArray *regions);

/* One line, with its end. */
GString *gst_cuf_json_print (const json_t *value);

/* All that gst_cuf_json_add_frame () says of a frame, as text. NULL if the frame is. */
gchar *gst_cuf_json_describe (GstBuffer *frame);
