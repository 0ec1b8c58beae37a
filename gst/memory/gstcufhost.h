/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* System memory whose allocation can fail. GStreamer's own allocator aborts the process instead. */
#pragma once

#include "gst/gstcuf.h"

/* Borrowed. Its memories start zeroed, and take pages only as they are written. */
GstAllocator *gst_cuf_host_allocator (void);
