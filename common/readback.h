/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings an operation's results, such as sums, from where its kernels ran to the host. */
#pragma once

#include "common/buffer.h"

/* Starts zeroed, and keeps its pinned memory from one read to the next. */
typedef struct {
  CufBuffer pinned;
  bool goes_through_pinned; /* of the last read */
  CufFence arrived;
  CufBuffer list;      /* on the host */
  uint32_t last_count; /* of its items */
} CufReadBack;

/* Waits for the work that `stream` has queued, and copies `size` bytes of its `results` to `to`. */
bool cuf_read_back (CufReadBack *self, const CufStream *stream, const void *results, void *to,
    size_t size, CufError *error);

/* The same in two calls, so that work which is queued between them is not waited for. Both take the
 * same `to` and `size`. */
bool cuf_read_back_begin (CufReadBack *self, const CufStream *stream, const void *results, void *to,
    size_t size, CufError *error);
bool cuf_read_back_end (CufReadBack *self, void *to, size_t size, CufError *error);

/* A list starts with a uint32_t, the number of items that follow its header. */
typedef struct {
  size_t header_bytes, item_bytes;
  uint32_t capacity;
} CufListShape;

/* The same for a list, of which it fetches little more than is in use. Returns a copy that lasts
 * until the next read or run, or NULL. */
const void *cuf_read_back_list (CufReadBack *self, const CufStream *stream, const void *list,
    CufListShape shape, CufError *error);

void cuf_read_back_clear (CufReadBack *self, const CufStream *stream);
