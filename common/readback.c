/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/readback.h"

#include <string.h>

bool
cuf_read_back (CufReadBack *self, const CufStream *stream, const void *results, void *to,
    size_t size, CufError *error)
{
  if (!stream->gpu) {
    memcpy (to, results, size);
    return true;
  }

  /* Without pinned memory the copy still works, but the driver spins until it is done. */
  const bool pinned = cuf_buffer_reserve_pinned (&self->pinned, stream->gpu, size, NULL);
  const CufTransfer transfer = { .host = pinned ? self->pinned.data : to,
    .device = (uint8_t *) results,
    .row_bytes = size,
    .rows = 1 };

  if (!cuf_stream_transfer (stream, CUF_DOWNLOAD, &transfer, error) ||
      !cuf_fence_signal (&self->arrived, stream, error) || !cuf_fence_wait (&self->arrived, error))
    return false;
  if (pinned)
    memcpy (to, transfer.host, size);
  return true;
}

void
cuf_read_back_clear (CufReadBack *self, const CufStream *stream)
{
  cuf_fence_clear (&self->arrived);
  cuf_gpu_release_pinned (stream->gpu, self->pinned.data);
  *self = (CufReadBack){ 0 };
}
