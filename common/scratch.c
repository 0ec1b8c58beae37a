/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/scratch.h"

enum {
  ROW_ALIGNMENT = 128
};

bool
cuf_scratch_reserve (
    CufScratch *self, const CufStream *stream, const CufPicture *picture, CufError *error)
{
  const CufFormat *format = cuf_format_unpacked (picture->format);
  const int n_planes = cuf_format_n_planes (format);
  CufImage *image = &self->image;
  size_t offsets[CUF_MAX_PLANES + 1] = { 0 };

  *image = (CufImage){ *picture };
  image->picture.format = format;
  image->picture.phase[CUF_X] = image->picture.phase[CUF_Y] = 0;
  for (int plane = 0; plane < n_planes; plane++) {
    image->pitches[plane] =
        cuf_round_up (cuf_format_row_bytes (format, plane, picture->width), ROW_ALIGNMENT);
    offsets[plane + 1] = offsets[plane] +
        (size_t) image->pitches[plane] * cuf_format_rows (format, plane, picture->height);
  }
  if (!cuf_buffer_reserve_zeroed (&self->buffer, stream, offsets[n_planes], error))
    return false;
  for (int plane = 0; plane < n_planes; plane++)
    image->planes[plane] = self->buffer.data + offsets[plane];
  return true;
}

void
cuf_scratch_clear (CufScratch *self, const CufStream *stream)
{
  cuf_buffer_clear (&self->buffer, stream);
}
