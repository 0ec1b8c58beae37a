/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/copy.h"

#ifdef __SSE2__
#include <emmintrin.h>

enum {
  LINE = 64,
  PREFETCH = 8 * LINE,
  LONG_RUN = 1 << 16,
  STREAMS = 4
};

/* Streaming stores do not read the lines that they overwrite, which nearly doubles the speed of a
 * frame too large for the cache. A long run goes in parts side by side, for more loads in flight.
 */
static void
copy_run (uint8_t *dst, const uint8_t *src, size_t size)
{
  const size_t misaligned = -(uintptr_t) dst % LINE, head = misaligned < size ? misaligned : size;
  const size_t parts = size > LONG_RUN ? STREAMS : 1, part = (size - head) / parts / LINE * LINE;
  const size_t tail = head + parts * part;

  memcpy (dst, src, head);
  for (size_t offset = head; offset < head + part; offset += LINE) {
    for (size_t line = offset; line < tail; line += part) {
      __builtin_prefetch (src + line + PREFETCH);
      for (size_t at = line; at < line + LINE; at += sizeof (__m128i))
        _mm_stream_si128 ((__m128i *) (dst + at), _mm_loadu_si128 ((const __m128i *) (src + at)));
    }
  }
  memcpy (dst + tail, src + tail, size - tail);
}

#define finish_copies _mm_sfence
#else
#define copy_run memcpy
#define finish_copies()
#endif

void
cuf_copy_slice (const CufImage *src, const CufImage *dst, int slice, int n_slices)
{
  const CufPicture *picture = &src->picture;

  for (int plane = 0; plane < cuf_format_n_planes (picture->format); plane++) {
    size_t bytes = cuf_format_row_bytes (picture->format, plane, picture->width);
    const ptrdiff_t height = cuf_format_rows (picture->format, plane, picture->height);
    const ptrdiff_t top = height * slice / n_slices;
    ptrdiff_t rows = height * (slice + 1) / n_slices - top;
    const ptrdiff_t from = src->pitches[plane], to = dst->pitches[plane];

    if (from == to && from == (ptrdiff_t) bytes) {
      bytes *= rows;
      rows = 1;
    }
    for (ptrdiff_t y = top; y < top + rows; y++)
      copy_run (dst->planes[plane] + y * to, src->planes[plane] + y * from, bytes);
  }
  finish_copies ();
}
