/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* System memory whose allocation can fail. GStreamer's own allocator aborts the process instead. */
#pragma once

#include "gst/gstcuf.h"

/* Borrowed, for pools. Its memories start zeroed, and take pages only as they are written. */
GstAllocator *gst_cuf_host_allocator (void);

/* For a single frame, where the heap is quicker than new pages. It starts zeroed, or is NULL. */
GstBuffer *gst_cuf_host_buffer_new (gsize size);
