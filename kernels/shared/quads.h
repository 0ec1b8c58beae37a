/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Access to any format by component, for steps that need all of a pixel at once. They work in quads
 * of 2x2 pixels, whose chroma samples belong to no other quad. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/tiling.h"

enum {
  CUF_QUAD_PIXELS = 4 /* counted row by row */
};

typedef struct {
  uint8_t *data; /* NULL for one that the format lacks */
  int32_t pitch, step;
} CufComponent;

typedef struct {
  CufComponent components[CUF_MAX_CHANNELS];
  CufBits bits;
  int32_t sample_bytes;
} CufComponents;

/* How the images of a step are cut into quads. */
typedef struct {
  int32_t width, height, chroma_rows;
  int32_t phase_x, phase_y;
  int32_t columns, rows; /* of quads */
  bool sub_x, sub_y;
} CufQuadGrid;

/* A quad at the edge lacks pixels, and those that it has stand in for them. */
typedef struct {
  int x[2], y[2];
  int chroma_x, chroma_y; /* where the chroma is subsampled in that direction */
  bool owns_chroma;       /* false in the last row of a picture with short chroma */
} CufQuad;

CUF_INLINE CufQuad
cuf_quad (const CufQuadGrid *grid, int column, int row)
{
  const int left = 2 * column - grid->phase_x, top = 2 * row - grid->phase_y;
  const CufQuad quad = { { cuf_max (left, 0), cuf_min (left + 1, grid->width - 1) },
    { cuf_max (top, 0), cuf_min (top + 1, grid->height - 1) }, column,
    cuf_min (row, grid->chroma_rows - 1), row < grid->chroma_rows };

  return quad;
}

/* In the rest, `sub_x` and `sub_y` are the component's own, as constants. */

/* The first of the quad's pixels that shares a sample with this one. */
CUF_INLINE int
cuf_quad_owner (int pixel, bool sub_x, bool sub_y)
{
  return pixel & ((sub_x ? 0 : 1) | (sub_y ? 0 : 2));
}

CUF_INLINE int
cuf_quad_x (const CufQuad *quad, int pixel, bool sub_x)
{
  return sub_x ? quad->chroma_x : quad->x[pixel % 2];
}

CUF_INLINE int
cuf_quad_y (const CufQuad *quad, int pixel, bool sub_y)
{
  return sub_y ? quad->chroma_y : quad->y[pixel / 2];
}

CUF_INLINE uint8_t *
cuf_quad_sample (
    const CufComponent *component, const CufQuad *quad, int pixel, bool sub_x, bool sub_y)
{
  return component->data + (ptrdiff_t) cuf_quad_y (quad, pixel, sub_y) * component->pitch +
      cuf_quad_x (quad, pixel, sub_x) * component->step;
}

/* One component's code at each pixel. */
CUF_INLINE void
cuf_quad_load (const CufComponents *image, int sample_bytes, int component, const CufQuad *quad,
    bool sub_x, bool sub_y, int codes[CUF_QUAD_PIXELS])
{
  CUF_UNROLL
  for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++) {
    const int sample = cuf_load_sample (
        cuf_quad_sample (&image->components[component], quad, pixel, sub_x, sub_y), sample_bytes);

    codes[pixel] = sample_bytes == 1 ? sample : cuf_bits_decode (image->bits, sample);
  }
}

/* Takes each sample's code from its owner, and clamps it. */
CUF_INLINE void
cuf_quad_store (const CufComponents *image, int sample_bytes, int component, const CufQuad *quad,
    bool sub_x, bool sub_y, const int codes[CUF_QUAD_PIXELS])
{
  CUF_UNROLL
  for (int pixel = 0; pixel < CUF_QUAD_PIXELS; pixel++) {
    if (cuf_quad_owner (pixel, sub_x, sub_y) == pixel && (!sub_y || quad->owns_chroma))
      cuf_store_sample (cuf_quad_sample (&image->components[component], quad, pixel, sub_x, sub_y),
          sample_bytes,
          sample_bytes == 1 ? cuf_clamp (codes[pixel], 0, 255)
                            : cuf_bits_encode (image->bits, codes[pixel]));
  }
}

#ifndef __CUDACC__
#include "common/image.h"

static inline CufQuadGrid
cuf_quad_grid (const CufPicture *picture)
{
  const CufFormat *format = picture->format;

  return (CufQuadGrid){ picture->width, picture->height,
    cuf_picture_sites (picture, format->n_grids - 1, CUF_Y).count, picture->phase[CUF_X],
    picture->phase[CUF_Y], cuf_div_up (picture->width + picture->phase[CUF_X], 2),
    cuf_div_up (picture->height + picture->phase[CUF_Y], 2), format->sub_x, format->sub_y };
}

/* The image has no packing. The spare byte of RGBx counts as its alpha. */
static inline CufComponents
cuf_components_of (const CufImage *image)
{
  const CufFormat *format = image->picture.format;
  CufComponents all = { .bits = cuf_picture_bits (&image->picture),
    .sample_bytes = cuf_format_sample_bytes (format) };

  for (int i = 0; i < format->n_grids; i++) {
    const CufGrid grid = cuf_image_grid (image, i);

    for (int channel = 0; channel < grid.channels; channel++)
      all.components[format->grids[i].components[channel]] =
          (CufComponent){ cuf_grid_at (&grid, 0, 0, channel), grid.pitch, grid.step };
  }
  return all;
}
#endif
