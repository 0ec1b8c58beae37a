/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads among which the CPU backend shares a kernel's slices. */
#pragma once

#include "gst/gstcuf.h"
#include "kernels/op.h"

enum {
  GST_CUF_MAX_THREADS = 256
};

/* Replaces `*workers`, which may be NULL, unless it has that many threads with the caller's. One
 * thread needs no workers, and 0 is one for each core. If the system has none to give, the caller
 * works alone. */
void gst_cuf_workers_resize (CufWorkers **workers, guint n_threads);
