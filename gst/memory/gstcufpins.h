/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Most sources ignore our pool, but go round one of their own. A memory of theirs that comes a
 * second time is pinned, so that the GPU can fetch its frames from where they lie. It stays pinned
 * until it is freed, or until the GPU's last user is gone. */
#pragma once

#include "common/gpu.h"
#include "gst/gstcuf.h"

typedef struct GstCufPin GstCufPin;

/* The pins of one buffer's memories. */
typedef struct {
  GstCufPin *pins[GST_VIDEO_MAX_PLANES];
  guint count;
} GstCufPins;

/* Reads the budget. It comes before any other call, and may be repeated. */
void gst_cuf_pins_set_up (void);

/* Whether all of the buffer is pinned for this GPU. If so, it stays so until gst_cuf_pins_let_go(),
 * and the caller keeps the buffer until then. `viewer` is any address that stands for the caller:
 * a frame that a tee shows to two of them has not come a second time. */
gboolean gst_cuf_pins_hold (GstCufPins *held, GstBuffer *buffer, CufGpu *gpu, gconstpointer viewer);
void gst_cuf_pins_let_go (GstCufPins *held);

/* Unpins all that was pinned for a GPU. */
void gst_cuf_pins_drop_all (CufGpu *gpu);
