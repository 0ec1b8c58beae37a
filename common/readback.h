/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings an operation's results, such as sums, from where its kernels ran to the host. */
#pragma once

#include "common/buffer.h"

/* Starts zeroed, and keeps its pinned memory from one read to the next. */
typedef struct {
  CufBuffer pinned;
  CufFence arrived;
} CufReadBack;

/* Waits for the work that `stream` has queued, and copies `size` bytes of its `results` to `to`. */
bool cuf_read_back (CufReadBack *self, const CufStream *stream, const void *results, void *to,
    size_t size, CufError *error);
void cuf_read_back_clear (CufReadBack *self, const CufStream *stream);
