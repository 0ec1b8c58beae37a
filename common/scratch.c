/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/scratch.h"

#include <stdlib.h>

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

bool
cuf_scratch_reserve_in_phase (CufScratch *self, const CufStream *stream, const CufPicture *picture,
    CufImage *image, CufError *error)
{
  const CufRect part = { picture->phase[CUF_X], picture->phase[CUF_Y], picture->width,
    picture->height };
  CufPicture larger = *picture;

  larger.width += part.x;
  larger.height += part.y;
  if (!cuf_scratch_reserve (self, stream, &larger, error))
    return false;
  *image = cuf_image_crop (&self->image, part);
  return true;
}

bool
cuf_copies_reserve (CufCopies *self, int count, CufError *error)
{
  if (count <= self->count)
    return true;

  CufScratch *scratches = realloc (self->scratches, count * sizeof *scratches);
  self->scratches = scratches ? scratches : self->scratches;
  CufImage *images = realloc (self->images, count * sizeof *images);
  self->images = images ? images : self->images;
  if (!scratches || !images)
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of host memory");
  memset (scratches + self->count, 0, (count - self->count) * sizeof *scratches);
  self->count = count;
  return true;
}

void
cuf_copies_clear (CufCopies *self, const CufStream *stream)
{
  for (int i = 0; i < self->count; i++)
    cuf_scratch_clear (&self->scratches[i], stream);
  free (self->scratches);
  free (self->images);
}
