/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an element's output caps among those that downstream takes. */
#pragma once

#include "gst/base/gstcufcaps.h"

/* `allowed` is not empty. `downstream` is the peer's whole answer to a caps query, whose order
 * decides the memory. */
GstCaps *gst_cuf_fixate (
    const GstCufShape *shape, const GstCufPort *in, GstCaps *allowed, GstCaps *downstream);

/* The nearest multiple, and at least one. */
gint gst_cuf_round_size (gdouble size, gint multiple);
