/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads take turns at pinning the memory of their frames.
 *
 * Pinning holds up every other call of the driver. When dozens of cameras start together, each
 * frame that waits for the GPU makes its source pin another, and nothing moves for a second. So a
 * thread whose turn it is not goes on with pageable memory, and tries again later. */
#pragma once

#include <glib.h>

/* Never waits. A thread that is alone always gets its turn. */
gboolean gst_cuf_pin_turn_begin (void);
void gst_cuf_pin_turn_end (void);
