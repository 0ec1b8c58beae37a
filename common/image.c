/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/image.h"

static int
subsampling (const CufFormat *format, CufAxis axis)
{
  return axis == CUF_X ? format->sub_x : format->sub_y;
}

bool
cuf_picture_equal (const CufPicture *a, const CufPicture *b)
{
  if (!a->format || a->format != b->format)
    return false;
  for (CufAxis axis = CUF_X; axis <= CUF_Y; axis++) {
    if (a->phase[axis] != b->phase[axis] ||
        (subsampling (a->format, axis) && a->cosited[axis] != b->cosited[axis]))
      return false;
  }
  return a->width == b->width && a->height == b->height && a->full_range == b->full_range &&
      a->kr == b->kr && a->kb == b->kb;
}

size_t
cuf_picture_bytes (const CufPicture *picture)
{
  size_t bytes = 0;

  for (int plane = 0; plane < cuf_format_n_planes (picture->format); plane++)
    bytes += (size_t) cuf_format_row_bytes (picture->format, plane, picture->width) *
        cuf_format_rows (picture->format, plane, picture->height);
  return bytes;
}

CufBits
cuf_picture_bits (const CufPicture *picture)
{
  return (CufBits){ picture->format->depth, picture->format->shift, picture->headroom };
}

int
cuf_picture_data_depth (const CufPicture *picture, int bit_depth)
{
  const CufFormat *format = picture->format;

  return format->family == CUF_FAMILY_GRAY && bit_depth > 0 ? cuf_min (bit_depth, format->depth)
                                                            : format->depth;
}

CufPicture
cuf_picture_with_depth (const CufPicture *picture, int bit_depth)
{
  CufPicture lowered = *picture;

  lowered.headroom = picture->format->depth - cuf_picture_data_depth (picture, bit_depth);
  return lowered;
}

CufLightChange
cuf_picture_light_change (const CufPicture *from, const CufPicture *to, CufColorParams params)
{
  const CufLightChange change = cuf_light_change (from->light, to->light, params);
  const bool has_grey =
      from->format->family == CUF_FAMILY_GRAY || to->format->family == CUF_FAMILY_GRAY;

  return has_grey && change.from.curve == change.to.curve ? (CufLightChange){ 0 } : change;
}

CufPicture
cuf_picture_gray8 (int width, int height)
{
  return (CufPicture){ cuf_format_by_name ("GRAY8"), width, height, .kr = 0.299, .kb = 0.114,
    .full_range = true };
}

static int
count_chroma (const CufPicture *picture, CufAxis axis)
{
  const int pixels = axis == CUF_X ? picture->width : picture->height;

  return subsampling (picture->format, axis)
      ? ((pixels + picture->phase[axis] + 1) >> 1) - (axis == CUF_Y && picture->short_chroma)
      : pixels;
}

CufSites
cuf_picture_sites (const CufPicture *picture, int grid, CufAxis axis)
{
  int pixels = axis == CUF_X ? picture->width : picture->height;
  int phase = picture->phase[axis];

  if (!subsampling (picture->format, axis) || !cuf_format_grid_is_chroma (picture->format, grid))
    return (CufSites){ .count = pixels, .spacing = 1 };
  return (CufSites){
    .count = count_chroma (picture, axis),
    .spacing = 2,
    .origin_halves = (picture->cosited[axis] ? 0 : 1) - 2 * phase,
  };
}

bool
cuf_picture_sites_equal (const CufPicture *a, const CufPicture *b)
{
  for (CufAxis axis = CUF_X; axis <= CUF_Y; axis++) {
    const CufSites p = cuf_picture_sites (a, a->format->n_grids - 1, axis),
                   q = cuf_picture_sites (b, b->format->n_grids - 1, axis);

    if (memcmp (&p, &q, sizeof p) != 0)
      return false;
  }
  return true;
}

CufPicture
cuf_picture_crop (const CufPicture *picture, CufRect rect)
{
  if (cuf_picture_is_all (picture, rect))
    return *picture;

  CufPicture cropped = *picture;
  cropped.format = cuf_format_from_pixel (picture->format, rect.x, rect.y);
  cropped.width = rect.width;
  cropped.height = rect.height;
  cropped.short_chroma &= rect.y + rect.height == picture->height;
  cropped.phase[CUF_X] = (picture->phase[CUF_X] + rect.x) & picture->format->sub_x;
  cropped.phase[CUF_Y] = (picture->phase[CUF_Y] + rect.y) & picture->format->sub_y;
  return cropped;
}

/* Planes keep pointing at whole pairs of pixels. The phase holds the rest of the offset. */
CufImage
cuf_image_crop (const CufImage *image, CufRect rect)
{
  if (cuf_picture_is_all (&image->picture, rect))
    return *image;

  const CufFormat *format = image->picture.format;
  CufImage cropped = *image;

  cropped.picture = cuf_picture_crop (&image->picture, rect);
  int x = rect.x + image->picture.phase[CUF_X] - cropped.picture.phase[CUF_X];
  int y = rect.y + image->picture.phase[CUF_Y] - cropped.picture.phase[CUF_Y];
  if (format->planar) {
    cropped.skipped += x;
    x = 0;
  }
  for (int plane = 0; plane < cuf_format_n_planes (format); plane++) {
    cropped.planes[plane] +=
        (ptrdiff_t) cuf_format_rows (format, plane, y) * image->pitches[plane] +
        cuf_format_row_bytes (format, plane, x);
  }
  return cropped;
}

CufPicture
cuf_picture_field (const CufPicture *picture, int field)
{
  CufPicture half = *picture;

  half.height = (picture->height + 1 - field) / 2;
  half.short_chroma = picture->format->sub_y && field == 1 && picture->height % 4 == 2;
  return half;
}

CufImage
cuf_image_field (const CufImage *image, int field)
{
  CufImage half = { cuf_picture_field (&image->picture, field), .skipped = image->skipped };

  for (int plane = 0; plane < cuf_format_n_planes (image->picture.format); plane++) {
    half.planes[plane] = image->planes[plane] + (ptrdiff_t) field * image->pitches[plane];
    half.pitches[plane] = 2 * image->pitches[plane];
  }
  return half;
}

CufImage
cuf_image_outline (const CufPicture *picture)
{
  static uint8_t nowhere[2 * CUF_MAX_CHANNELS];

  return (CufImage){ *picture, { nowhere, nowhere, nowhere, nowhere }, { 0 } };
}

bool
cuf_image_is_alike (const CufImage *a, const CufImage *b)
{
  const CufPicture *p = &a->picture, *q = &b->picture;
  uintptr_t moved = 0;

  for (int plane = 0; plane < CUF_MAX_PLANES; plane++)
    moved |= (uintptr_t) a->planes[plane] ^ (uintptr_t) b->planes[plane];
  return moved % 16 == 0 && memcmp (a->pitches, b->pitches, sizeof a->pitches) == 0 &&
      p->format == q->format && p->width == q->width && p->height == q->height &&
      memcmp (p->phase, q->phase, sizeof p->phase) == 0 && p->short_chroma == q->short_chroma &&
      p->headroom == q->headroom;
}

CufGrid
cuf_image_grid (const CufImage *image, int grid)
{
  const CufPicture *picture = &image->picture;
  const CufGridFormat *layout = &picture->format->grids[grid];
  const int bytes = cuf_format_sample_bytes (picture->format);
  const bool is_chroma = cuf_format_grid_is_chroma (picture->format, grid);

  return (CufGrid){ cuf_image_grid_start (image, grid), image->pitches[layout->plane],
    is_chroma ? count_chroma (picture, CUF_X) : picture->width,
    is_chroma ? count_chroma (picture, CUF_Y) : picture->height, (uint8_t) (layout->step * bytes),
    (uint8_t) (layout->channel_step * bytes), (uint8_t) layout->channels, (uint8_t) bytes };
}

void
cuf_image_grids (const CufImage *image, CufGrid grids[CUF_MAX_GRIDS])
{
  for (int grid = 0; grid < image->picture.format->n_grids; grid++)
    grids[grid] = cuf_image_grid (image, grid);
}

CufGrid
cuf_image_trimmed_grid (const CufImage *image, int grid)
{
  const CufPicture *picture = &image->picture;
  CufGrid view = cuf_image_grid (image, grid);

  view.width = cuf_div_up (picture->width, cuf_picture_sites (picture, grid, CUF_X).spacing);
  view.height = cuf_div_up (picture->height, cuf_picture_sites (picture, grid, CUF_Y).spacing);
  return view;
}

CufGrid
cuf_image_grid_of_pairs (const CufImage *image)
{
  return (CufGrid){ image->planes[0], image->pitches[0], image->picture.width,
    image->picture.height, .step = 2, .channel_step = 1, .channels = 2, .sample_bytes = 1 };
}

CufImage
cuf_image_of_grid (const CufGrid *grid)
{
  return (
      CufImage){ cuf_picture_gray8 (grid->width, grid->height), { grid->data }, { grid->pitch } };
}
