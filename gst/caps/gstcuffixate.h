/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an element's output caps among those that downstream takes. */
#pragma once

#include "gst/caps/gstcufcaps.h"
#include "gst/caps/gstcufpeers.h"

/* Returns fixed caps. `allowed` holds what both the element and its peer can do, and is not empty.
 * `downstream` is the peer's whole answer to a caps query, whose order says which memory and which
 * size it prefers. The wishes overrule that order. */
GstCaps *gst_cuf_fixate (const GstCufShape *shape, const GstCufPort *in, const GstCaps *in_caps,
    GstCaps *allowed, GstCaps *downstream, GstCufWishes wishes);

/* Rounds a side to the nearest multiple of `multiple`, but never to 0. */
gint gst_cuf_round_size (gdouble size, gint multiple);
