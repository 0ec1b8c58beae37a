/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/buffer.h"

#include <string.h>

#include "common/pages.h"

static size_t
grown_capacity (const CufBuffer *buffer, size_t size)
{
  return buffer->data ? size + size / 2 : size;
}

bool
cuf_buffer_reserve (CufBuffer *buffer, const CufStream *stream, size_t size, CufError *error)
{
  size_t capacity = grown_capacity (buffer, size);

  if (size <= buffer->capacity)
    return true;
  cuf_buffer_clear (buffer, stream);
  if (stream->gpu)
    cuf_gpu_alloc (stream->gpu, capacity, &buffer->data, error);
  else
    buffer->data = cuf_pages_new (capacity);
  if (!buffer->data)
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of host memory for %zu bytes", capacity);
  buffer->capacity = capacity;
  return true;
}

bool
cuf_buffer_reserve_zeroed (CufBuffer *buffer, const CufStream *stream, size_t size, CufError *error)
{
  return size <= buffer->capacity ||
      (cuf_buffer_reserve (buffer, stream, size, error) &&
          cuf_stream_zero (stream, buffer->data, buffer->capacity, error));
}

void
cuf_buffer_clear (CufBuffer *buffer, const CufStream *stream)
{
  if (!stream->gpu) {
    cuf_pages_free (buffer->data, buffer->capacity);
  } else if (buffer->data) {
    cuf_stream_drain (stream, NULL);
    cuf_gpu_release (stream->gpu, buffer->data);
  }
  *buffer = (CufBuffer){ 0 };
}

bool
cuf_buffer_reserve_pinned (CufBuffer *buffer, CufGpu *gpu, size_t size, CufError *error)
{
  size_t capacity = grown_capacity (buffer, size);

  if (size <= buffer->capacity)
    return true;
  cuf_gpu_release_pinned (gpu, buffer->data);
  buffer->capacity = cuf_gpu_alloc_pinned (gpu, capacity, &buffer->data, error) ? capacity : 0;
  return buffer->data != NULL;
}

bool
cuf_table_reserve (CufTable *table, const CufStream *stream, size_t size, CufError *error)
{
  const bool needs_drafts = stream->gpu && size > CUF_CU_INLINE_UPLOAD_BYTES;

  for (int i = 0; needs_drafts && i < CUF_N_ELEMENTS (table->drafts); i++) {
    if (size <= table->drafts[i].pinned.capacity)
      continue;
    if (!cuf_fence_wait (&table->drafts[i].sent, error))
      return false;
    cuf_buffer_reserve_pinned (&table->drafts[i].pinned, stream->gpu, size, NULL);
  }
  return cuf_buffer_reserve (&table->buffer, stream, size, error);
}

bool
cuf_table_write (
    CufTable *table, const CufStream *stream, const void *contents, size_t size, CufError *error)
{
  return cuf_table_update (table, stream, contents, size, 0, error);
}

bool
cuf_table_update (CufTable *table, const CufStream *stream, const void *contents, size_t size,
    size_t kept, CufError *error)
{
  const size_t first = size <= table->buffer.capacity ? kept : 0, count = size - first;
  const uint8_t *news = (const uint8_t *) contents + first;
  CufBuffer *pinned = &table->drafts[table->next_draft].pinned;
  CufFence *sent = &table->drafts[table->next_draft].sent;

  if (!cuf_buffer_reserve (&table->buffer, stream, size, error))
    return false;
  if (!stream->gpu) {
    memcpy (table->buffer.data + first, news, count);
    return true;
  }

  /* Sent inline, a table holds the next kernel up for 1 to 4 µs. From pinned memory it goes to a
   * copy engine, which takes 11 µs and may be busy with frames. */
  CufTransfer transfer = {
    .host = (uint8_t *) news, .device = table->buffer.data + first, .row_bytes = count, .rows = 1
  };
  if (count <= CUF_CU_INLINE_UPLOAD_BYTES)
    return cuf_stream_transfer (stream, CUF_UPLOAD, &transfer, error);

  table->next_draft = (table->next_draft + 1) % CUF_N_ELEMENTS (table->drafts);
  if (!cuf_fence_wait (sent, error))
    return false;

  /* If pinning fails, the driver stages the contents itself, and may wait to do so. */
  if (cuf_buffer_reserve_pinned (pinned, stream->gpu, count, NULL))
    transfer.host = memcpy (pinned->data, news, count);
  return cuf_stream_transfer (stream, CUF_UPLOAD, &transfer, error) &&
      cuf_fence_signal (sent, stream, error);
}

void
cuf_table_clear (CufTable *table, const CufStream *stream)
{
  cuf_buffer_clear (&table->buffer, stream);
  for (int i = 0; i < CUF_N_ELEMENTS (table->drafts); i++) {
    cuf_fence_clear (&table->drafts[i].sent);
    cuf_gpu_release_pinned (stream->gpu, table->drafts[i].pinned.data);
  }
  *table = (CufTable){ 0 };
}
