/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filter inside cudainfer that makes a mask the alpha channel of one stream's frames. */
#pragma once

#include "common/grid.h"
#include "gst/gstcuf.h"

GType gst_cuf_matte_get_type (void);

/* A sticky event with the GRAY8 mask for the next frames. It covers a part of the stored frame. */
GstEvent *gst_cuf_matte_event_new (GstBuffer *mask, GstCaps *caps, CufRect covered);
