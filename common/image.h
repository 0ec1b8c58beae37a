/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pictures, which describe a frame, and images, which also say where its pixels are. */
#pragma once

#include "common/format.h"
#include "common/grid.h"
#include "common/light.h"

typedef enum {
  CUF_X,
  CUF_Y
} CufAxis;

typedef struct {
  const CufFormat *format;
  int width, height;
  /* By axis. Chroma lies on the even pixels if cosited, else halfway to the next. */
  bool cosited[2];
  /* By axis. 1 where a crop starts on the second pixel of a pair that shares its chroma. */
  int phase[2];
  CufLight light;
  double kr, kb; /* the weights of red and blue in luma */
  bool full_range;
  /* The last row has no chroma of its own, as in the second field of some 4:2:0 frames. */
  bool short_chroma;
  int headroom; /* as in CufBits */
} CufPicture;

typedef struct {
  CufPicture picture;
  uint8_t *planes[CUF_MAX_PLANES];
  int pitches[CUF_MAX_PLANES];
  /* With a packing, a crop cannot move a plane along its rows. This counts the pixels that it
   * leaves out there, bar the phase. */
  int skipped;
} CufImage;

/* Sample i of a grid lies at pixel i * spacing + origin_halves / 2. */
typedef struct {
  int count;
  int spacing;
  int origin_halves;
} CufSites;

/* A zeroed picture equals none. The light is left out, since it changes no sample by itself. */
bool cuf_picture_equal (const CufPicture *a, const CufPicture *b);
size_t cuf_picture_bytes (const CufPicture *picture); /* without padding */
CufBits cuf_picture_bits (const CufPicture *picture);
/* How many bits of a code hold data. Only GRAY16 heeds `bit_depth`, unless that is 0. */
int cuf_picture_data_depth (const CufPicture *picture, int bit_depth);
/* The picture with its white at that depth. */
CufPicture cuf_picture_with_depth (const CufPicture *picture, int bit_depth);
CufSites cuf_picture_sites (const CufPicture *picture, int grid, CufAxis axis);

/* Whether two pictures' chroma samples lie in the same places. */
bool cuf_picture_sites_equal (const CufPicture *a, const CufPicture *b);

/* Grey has no primaries, so with it only a change of the curve counts. */
CufLightChange cuf_picture_light_change (
    const CufPicture *from, const CufPicture *to, CufColorParams params);

CufPicture cuf_picture_gray8 (int width, int height);

static inline bool
cuf_picture_is_all (const CufPicture *picture, CufRect rect)
{
  return (rect.x | rect.y) == 0 && rect.width == picture->width && rect.height == picture->height;
}

/* `rect` lies inside the picture. */
CufPicture cuf_picture_crop (const CufPicture *picture, CufRect rect);
CufImage cuf_image_crop (const CufImage *image, CufRect rect);

/* The rows of one field, 0 or 1, as a picture or an image of their own. The frame has no phase in
 * y. */
CufPicture cuf_picture_field (const CufPicture *picture, int field);
CufImage cuf_image_field (const CufImage *image, int field);

/* An image without pixels, whose grids tell a planner their sizes and layouts. */
CufImage cuf_image_outline (const CufPicture *picture);

/* Whether two images have the same grids, bar whole steps of 16 bytes in where those start. */
bool cuf_image_is_alike (const CufImage *a, const CufImage *b);

static inline uint8_t *
cuf_image_grid_start (const CufImage *image, int grid)
{
  const CufPicture *picture = &image->picture;
  const CufGridFormat *layout = &picture->format->grids[grid];
  uint8_t *plane = image->planes[layout->plane];
  int samples = layout->offset;

  if ((picture->phase[CUF_X] | picture->phase[CUF_Y]) &&
      !cuf_format_grid_is_chroma (picture->format, grid)) {
    plane += (ptrdiff_t) picture->phase[CUF_Y] * image->pitches[layout->plane];
    samples += picture->phase[CUF_X] * layout->step;
  }
  return plane + samples * cuf_format_sample_bytes (picture->format);
}

/* Only an outline has grids if its format has a packing. */
CufGrid cuf_image_grid (const CufImage *image, int grid);
void cuf_image_grids (const CufImage *image, CufGrid grids[CUF_MAX_GRIDS]);
/* A grid without the extra chroma sample that a crop at an odd pixel can leave, so that it has
 * the size that it would have in any other image of that format and size. */
CufGrid cuf_image_trimmed_grid (const CufImage *image, int grid);

/* The plane of YUY2 or its like as one dense grid. The image has whole pairs of pixels. */
CufGrid cuf_image_grid_of_pairs (const CufImage *image);

/* A dense grid of bytes as a GRAY8 image. */
CufImage cuf_image_of_grid (const CufGrid *grid);
