/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames of a step that makes each pixel from all components of the same pixel of its input.
 *
 * Such a step is a function of a pixel's site and its four codes, as floats. Each pixel takes the
 * chroma of its quad, and the output's chroma is the mean over the pixels that share it. A
 * component that the input lacks is 0. */
#pragma once

#include "kernels/shared/quads.h"
#include "kernels/shared/round.h"

enum {
  CUF_PIXEL_THREADS = 256,
  CUF_PIXEL_TILE_WIDTH = 32, /* in threads */
  CUF_PIXEL_TILE_HEIGHT = CUF_PIXEL_THREADS / CUF_PIXEL_TILE_WIDTH,
};

/* Where a component lies, as one number that a template can take. 0 is nowhere. The other two count
 * samples. */
#define CUF_PLACE(plane, offset, step) ((plane) << 8 | (offset) << 4 | (step))

typedef struct {
  CufComponents samples;
  CufQuadGrid quads;
  /* The rest serves the kernels that move whole words. */
  uint8_t *planes[CUF_MAX_PLANES];
  int32_t pitches[CUF_MAX_PLANES];
  /* Selectors of __byte_perm (), between the stored order of a word and the kernel's. */
  uint32_t to_usual, from_usual;
} CufPixelImage;

/* A step's own job starts with this. */
typedef struct {
  CufPixelImage in, out; /* of one size */
  CufRect part;          /* that this launch makes, in quads */
  CufTiling tiling;
} CufPixelJob;

typedef struct {
  int x, y;
  bool may_be_rgb; /* false where a kernel's layout rules that out */
} CufPixelSite;

/* In RGB, each channel gains what the luma does. */
CUF_INLINE void
cuf_add_to_luma (bool is_rgb, float change, float codes[CUF_MAX_CHANNELS])
{
  codes[0] += change;
  if (is_rgb) {
    codes[1] += change;
    codes[2] += change;
  }
}

/* The value of the sample that `pixel` owns. */
CUF_INLINE float
cuf_quad_mean (const float values[CUF_QUAD_PIXELS], int pixel, bool sub_x, bool sub_y)
{
  return sub_y ? ((values[0] + values[1]) + (values[2] + values[3])) * 0.25F
      : sub_x  ? (values[pixel] + values[pixel | 1]) * 0.5F
               : values[pixel];
}

CUF_INLINE bool
cuf_is_chroma (int component)
{
  return component == 1 || component == 2;
}

/* The code of one sample, which is counted in the component's own grid. */
CUF_INLINE float
cuf_sample_code (const CufComponents *image, int sample_bytes, int component, int x, int y)
{
  const CufComponent *own = &image->components[component];
  const int sample =
      cuf_load_sample (own->data + (ptrdiff_t) y * own->pitch + x * own->step, sample_bytes);

  return (float) (sample_bytes == 1 ? sample : cuf_bits_decode (image->bits, sample));
}

/* The same for the sample that a pixel has, or shares. */
CUF_INLINE float
cuf_pixel_code (const CufPixelImage *image, int component, int x, int y)
{
  const bool is_chroma = cuf_is_chroma (component);

  return cuf_sample_code (&image->samples, image->samples.sample_bytes, component,
      x >> (is_chroma && image->quads.sub_x),
      is_chroma ? cuf_min (y >> image->quads.sub_y, image->quads.chroma_rows - 1) : y);
}
