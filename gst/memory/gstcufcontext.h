/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the CUDA context for an element, in the order that GstContext prescribes. */
#pragma once

#include "gst/memory/gstcufcuda.h"

/* Takes the application's or a neighbour's context, or else the device's primary one, which it then
 * announces. A `device_id` of -1 is any device. Peers on the pads of `skipped` are not asked.
 * Returns a GstCudaContext, or NULL on failure. */
GstObject *gst_cuf_find_context (
    GstElement *element, gint device_id, GstPadDirection skipped, CufError *error);

/* Whether a query comes from that function. An element that has no context yet lets it pass. */
gboolean gst_cuf_is_our_context_query (GstQuery *query);
