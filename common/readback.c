/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/readback.h"

#include <string.h>

enum {
  SPARE_ITEMS = 64
};

bool
cuf_read_back_begin (CufReadBack *self, const CufStream *stream, const void *results, void *to,
    size_t size, CufError *error)
{
  /* Without pinned memory the copy still works, but the driver spins until it is done. */
  self->goes_through_pinned =
      stream->gpu && cuf_buffer_reserve_pinned (&self->pinned, stream->gpu, size, NULL);
  if (!stream->gpu) {
    memcpy (to, results, size);
    return true;
  }

  const CufTransfer transfer = { .host = self->goes_through_pinned ? self->pinned.data : to,
    .device = (uint8_t *) results,
    .row_bytes = size,
    .rows = 1 };
  return cuf_stream_transfer (stream, CUF_DOWNLOAD, &transfer, error) &&
      cuf_fence_signal (&self->arrived, stream, error);
}

bool
cuf_read_back_end (CufReadBack *self, void *to, size_t size, CufError *error)
{
  if (!cuf_fence_wait (&self->arrived, error))
    return false;
  if (self->goes_through_pinned)
    memcpy (to, self->pinned.data, size);
  return true;
}

bool
cuf_read_back (CufReadBack *self, const CufStream *stream, const void *results, void *to,
    size_t size, CufError *error)
{
  if (stream->gpu && !cuf_gpu_hold (stream->gpu, error))
    return false;

  const bool arrived = cuf_read_back_begin (self, stream, results, to, size, error) &&
      cuf_read_back_end (self, to, size, error);
  if (stream->gpu)
    cuf_gpu_let_go ();
  return arrived;
}

static bool
read_items (CufReadBack *self, const CufStream *stream, const void *list, CufListShape shape,
    uint32_t count, CufError *error)
{
  const size_t size = shape.header_bytes + count * shape.item_bytes;

  return cuf_buffer_reserve (&self->list, &(CufStream){ 0 }, size, error) &&
      cuf_read_back (self, stream, list, self->list.data, size, error);
}

/* A second trip costs more than some spare items, so it guesses from the last list. */
const void *
cuf_read_back_list (CufReadBack *self, const CufStream *stream, const void *list,
    CufListShape shape, CufError *error)
{
  const uint32_t guess = cuf_min ((int) shape.capacity, 2 * (int) self->last_count + SPARE_ITEMS);

  if (!stream->gpu)
    return list;
  if (!read_items (self, stream, list, shape, guess, error))
    return NULL;
  memcpy (&self->last_count, self->list.data, sizeof self->last_count);
  return self->last_count <= guess ||
          read_items (self, stream, list, shape, self->last_count, error)
      ? self->list.data
      : NULL;
}

void
cuf_read_back_clear (CufReadBack *self, const CufStream *stream)
{
  cuf_fence_clear (&self->arrived);
  cuf_buffer_clear (&self->list, &(CufStream){ 0 });
  cuf_gpu_release_pinned (stream->gpu, self->pinned.data);
  *self = (CufReadBack){ 0 };
}
