/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's drawing, as the CPU code and the kernel read it.
 *
 * The frame is copied, and marks are painted on the copy in their order. A mark is painted in
 * cells of 2x2 pixels, so that a chroma sample can take the mean of its pixels' ink. */
#pragma once

#include "common/grid.h"
#include "common/limits.h"
#include "kernels/shared/light/step.h"
#include "kernels/tiling.h"

enum {
  CUF_DRAW_THREADS = 256,
  /* In pixels. A tile is made of whole cells, and its rows of whole chunks in any grid. */
  CUF_DRAW_TILE_WIDTH = 128,
  CUF_DRAW_TILE_HEIGHT = 32,
  CUF_CELL_PIXELS = 4, /* counted row by row */
  /* The most that a mark's place and size may be, either way. A float holds that exactly. */
  CUF_MARK_REACH = 1 << 23,
  CUF_STROKE_UNIT = 128, /* a pixel */
};

/* Those that have a bitmap come first. */
typedef enum {
  CUF_MARK_MASK,    /* the colour, through a bitmap of the mark's size with a byte for each pixel */
  CUF_MARK_PICTURE, /* premultiplied RGBA of any size, as opaque as the colour is */
  CUF_MARK_FILL,    /* the colour */
  CUF_MARK_STROKE,  /* the colour, between two parallel lines */
  CUF_N_BITMAP_KINDS = CUF_MARK_FILL
} CufMarkKind;

/* Rows without padding, among the other bitmaps of their kind. */
typedef struct {
  uint32_t offset;
  uint16_t width, height;
} CufBitmap;

/* The pixels for which x * across + y * down lies from `low` to `high`, counted from the mark's
 * corner. Its sides fade over one unit. */
typedef struct {
  int16_t across, down;
  int16_t low, high;
} CufStroke;

typedef struct {
  CufRect rect;   /* may reach beyond the frame */
  uint32_t kind;  /* a CufMarkKind */
  uint32_t color; /* ARGB */
  union {
    CufBitmap bitmap;
    CufStroke stroke;
  };
} CufMark;

/* Premultiplied R, G, B and alpha, from 0 to 255. */
typedef struct {
  float value[4];
} CufInk;

/* What a mark lays over one sample. */
typedef struct {
  float cover; /* the share of the sample that it hides, from 0 to 1 */
  float code;  /* what it adds */
} CufCoat;

/* A grid to copy. Both have the same size. */
typedef struct {
  CufGrid src, dst;
  uint8_t sub_x, sub_y;
} CufDrawPart;

/* One component of the output. */
typedef struct {
  uint8_t *data;
  int32_t pitch;
  uint8_t step, sub_x, sub_y;
  float gain[4]; /* from ink to codes */
} CufDrawComponent;

typedef struct {
  CufDrawPart parts[CUF_MAX_GRIDS];
  CufDrawComponent components[CUF_MAX_CHANNELS];
  int32_t n_parts, n_components;
  int32_t width, height;
  int32_t sample_bytes;
  CufBits bits;
  CufTiling tiling;

  const CufMark *marks;
  int32_t n_marks;
  const uint8_t *bitmaps[CUF_N_BITMAP_KINDS];
  const CufLightTables *light; /* from the ink's to the frame's, if they differ */
} CufDrawJob;

/* For a grid whose rows cannot be copied as bytes. Only 8-bit formats have such. */
CUF_INLINE void
cuf_draw_copy_pixel (const CufDrawPart *part, int x, int y)
{
  for (int c = 0; c < part->dst.channels; c++)
    *cuf_grid_at (&part->dst, x, y, c) = *cuf_grid_at (&part->src, x, y, c);
}

/* The cells in which a rectangle has pixels within `area`, which starts at a cell. No width if
 * there are none. */
CUF_INLINE CufRect
cuf_draw_cells (CufRect rect, CufRect area)
{
  const int left = cuf_max (rect.x, area.x), top = cuf_max (rect.y, area.y);
  const int right = cuf_min (rect.x + rect.width, area.x + area.width),
            bottom = cuf_min (rect.y + rect.height, area.y + area.height);
  const CufRect none = { 0, 0, 0, 0 },
                cells = { left / 2, top / 2, (right + 1) / 2 - left / 2,
                  (bottom + 1) / 2 - top / 2 };

  return left < right && top < bottom ? cells : none;
}

CUF_INLINE CufInk
cuf_ink_mix (CufInk from, CufInk to, float share)
{
  CUF_UNROLL
  for (int i = 0; i < 4; i++)
    from.value[i] += (to.value[i] - from.value[i]) * share;
  return from;
}

CUF_INLINE CufInk
cuf_ink_of_picture (const uint8_t *pixels, CufBitmap bitmap, int x, int y)
{
  const uint8_t *at = pixels + 4 * (y * bitmap.width + x);
  const CufInk ink = { { (float) at[0], (float) at[1], (float) at[2], (float) at[3] } };

  return ink;
}

/* Where a pixel of a mark lies along a side of its bitmap. */
CUF_INLINE float
cuf_draw_position (int pixel, int mark_size, int bitmap_size)
{
  const float last = (float) (bitmap_size - 1);
  const float position = ((float) pixel + 0.5F) * ((float) bitmap_size / (float) mark_size) - 0.5F;

  return position < 0 ? 0 : position > last ? last : position;
}

/* Bilinear, with the edges replicated. */
CUF_INLINE CufInk
cuf_ink_of_scaled_picture (const uint8_t *pixels, const CufMark *mark, int x, int y)
{
  const CufBitmap bitmap = mark->bitmap;
  const float u = cuf_draw_position (x, mark->rect.width, bitmap.width),
              v = cuf_draw_position (y, mark->rect.height, bitmap.height);
  const int left = (int) u, right = cuf_min (left + 1, bitmap.width - 1);
  const int top = (int) v, bottom = cuf_min (top + 1, bitmap.height - 1);

  return cuf_ink_mix (cuf_ink_mix (cuf_ink_of_picture (pixels, bitmap, left, top),
                          cuf_ink_of_picture (pixels, bitmap, right, top), u - (float) left),
      cuf_ink_mix (cuf_ink_of_picture (pixels, bitmap, left, bottom),
          cuf_ink_of_picture (pixels, bitmap, right, bottom), u - (float) left),
      v - (float) top);
}

CUF_INLINE float
cuf_stroke_cover (CufStroke stroke, int x, int y)
{
  const int at = x * stroke.across + y * stroke.down,
            depth = cuf_min (at - stroke.low, stroke.high - at);

  return (float) cuf_clamp (depth + CUF_STROKE_UNIT / 2, 0, CUF_STROKE_UNIT) *
      (1.0F / CUF_STROKE_UNIT);
}

/* How much of its ink a mark puts on a pixel, from 0 to 1. Here and below, `x` and `y` count from
 * the mark's corner, and `kind` repeats the mark's, so that the caller can give it as a constant.
 */
CUF_INLINE float
cuf_draw_strength (const CufDrawJob *job, const CufMark *mark, CufMarkKind kind, int x, int y)
{
  const CufRect own = { 0, 0, mark->rect.width, mark->rect.height };
  const CufBitmap bitmap = mark->bitmap;
  const float opacity = (float) (mark->color >> 24) * (1.0F / 255);

  if (!cuf_rect_contains (&own, x, y))
    return 0;
  if (kind == CUF_MARK_STROKE)
    return opacity * cuf_stroke_cover (mark->stroke, x, y);
  if (kind != CUF_MARK_MASK)
    return opacity;
  return opacity *
      ((float) job->bitmaps[kind][bitmap.offset + y * bitmap.width + x] * (1.0F / 255));
}

/* Outside the mark, it is that of the nearest pixel inside. */
CUF_INLINE CufInk
cuf_draw_ink (const CufDrawJob *job, const CufMark *mark, CufMarkKind kind, int x, int y)
{
  const CufBitmap bitmap = mark->bitmap;
  const CufInk color = { { (float) (mark->color >> 16 & 0xff), (float) (mark->color >> 8 & 0xff),
      (float) (mark->color & 0xff), 255 } };

  if (kind != CUF_MARK_PICTURE)
    return color;

  const uint8_t *pixels = job->bitmaps[kind] + bitmap.offset;
  if (bitmap.width != mark->rect.width || bitmap.height != mark->rect.height)
    return cuf_ink_of_scaled_picture (pixels, mark, x, y);
  return cuf_ink_of_picture (
      pixels, bitmap, cuf_clamp (x, 0, bitmap.width - 1), cuf_clamp (y, 0, bitmap.height - 1));
}

CUF_INLINE CufInk
cuf_ink_in_light (const CufLightTables *tables, CufInk ink)
{
  const float alpha = ink.value[CUF_ALPHA], share = alpha > 0 ? 1 / alpha : 0;
  float rgb[] = { ink.value[0] * share, ink.value[1] * share, ink.value[2] * share };

  cuf_change_light (tables, &tables->factors, rgb);
  CUF_UNROLL
  for (int i = 0; i < 3; i++)
    ink.value[i] = rgb[i] * alpha;
  return ink;
}

CUF_INLINE CufCoat
cuf_coat (const CufDrawComponent *component, CufInk ink, float strength)
{
  const float *gain = component->gain, *value = ink.value;
  const CufCoat coat = { value[CUF_ALPHA] * (1.0F / 255) * strength,
    (gain[0] * value[0] + gain[1] * value[1] + gain[2] * value[2] + gain[3] * value[3]) *
        strength };

  return coat;
}

CUF_INLINE CufCoat
cuf_coat_mean (CufCoat a, CufCoat b)
{
  const CufCoat mean = { (a.cover + b.cover) * 0.5F, (a.code + b.code) * 0.5F };

  return mean;
}

/* All loads come first. They then overlap on a GPU, and a sample may be listed twice. */
CUF_INLINE void
cuf_draw_samples (
    const CufDrawJob *job, int sample_bytes, uint8_t *const *at, const CufCoat *coats, int count)
{
  const CufBits one_byte = { 8, 0 }, bits = sample_bytes == 1 ? one_byte : job->bits;
  int under[CUF_CELL_PIXELS];

  CUF_UNROLL
  for (int i = 0; i < count; i++)
    under[i] = coats[i].cover < 1 ? cuf_load_sample (at[i], sample_bytes) : 0;
  CUF_UNROLL
  for (int i = 0; i < count; i++) {
    const float kept = (float) cuf_bits_decode (bits, under[i]) * (1 - coats[i].cover);
    const int sample = cuf_bits_encode (bits, (int) (kept + coats[i].code + 0.5F));

    cuf_store_sample (at[i], sample_bytes, coats[i].cover > 0 ? sample : under[i]);
  }
}

/* `coats` are those of a cell's pixels, whose columns are `x` and whose rows are `y`. */
CUF_INLINE void
cuf_draw_component (const CufDrawJob *job, const CufDrawComponent *component, int sample_bytes,
    const int x[2], const int y[2], const CufCoat coats[CUF_CELL_PIXELS])
{
  uint8_t *upper = component->data + (ptrdiff_t) (y[0] >> component->sub_y) * component->pitch +
      (x[0] >> component->sub_x) * component->step;
  uint8_t *lower = upper + (y[1] > y[0] && !component->sub_y ? component->pitch : 0);

  if (!component->sub_x) {
    const int across = x[1] > x[0] ? component->step : 0;
    uint8_t *const at[] = { upper, upper + across, lower, lower + across };

    cuf_draw_samples (job, sample_bytes, at, coats, CUF_CELL_PIXELS);
    return;
  }

  uint8_t *const at[] = { upper, lower };
  const CufCoat rows[] = { cuf_coat_mean (coats[0], coats[1]), cuf_coat_mean (coats[2], coats[3]) },
                whole = cuf_coat_mean (rows[0], rows[1]);
  if (component->sub_y)
    cuf_draw_samples (job, sample_bytes, at, &whole, 1);
  else
    cuf_draw_samples (job, sample_bytes, at, rows, 2);
}

CUF_INLINE void
cuf_draw_components (const CufDrawJob *job, int sample_bytes, const int x[2], const int y[2],
    const CufInk inks[CUF_CELL_PIXELS], const float strengths[CUF_CELL_PIXELS])
{
  for (int c = 0; c < job->n_components; c++) {
    CufCoat coats[CUF_CELL_PIXELS];

    CUF_UNROLL
    for (int i = 0; i < CUF_CELL_PIXELS; i++)
      coats[i] = cuf_coat (&job->components[c], inks[i], strengths[i]);
    cuf_draw_component (job, &job->components[c], sample_bytes, x, y, coats);
  }
}

/* A cell at an odd frame's edge lacks pixels, and those that it has stand in for them.
 * `sample_bytes` and `light` repeat the job's. */
CUF_INLINE void
cuf_draw_cell (const CufDrawJob *job, const CufMark *mark, CufMarkKind kind, int sample_bytes,
    const CufLightTables *light, int column, int row)
{
  const int x[] = { 2 * column, cuf_min (2 * column + 1, job->width - 1) },
            y[] = { 2 * row, cuf_min (2 * row + 1, job->height - 1) };
  const float full[CUF_CELL_PIXELS] = { 1, 1, 1, 1 };
  float strengths[CUF_CELL_PIXELS];
  CufInk inks[CUF_CELL_PIXELS];
  bool is_blank = true, is_solid = kind == CUF_MARK_FILL;

  CUF_UNROLL
  for (int i = 0; i < CUF_CELL_PIXELS; i++) {
    const int across = x[i % 2] - mark->rect.x, down = y[i / 2] - mark->rect.y;

    strengths[i] = cuf_draw_strength (job, mark, kind, across, down);
    inks[i] = cuf_draw_ink (job, mark, kind, across, down);
    if (light)
      inks[i] = i > 0 && kind != CUF_MARK_PICTURE ? inks[0] : cuf_ink_in_light (light, inks[i]);
    is_blank &= strengths[i] == 0 || inks[i].value[CUF_ALPHA] == 0;
    is_solid &= strengths[i] == 1;
  }
  /* Given constants, the compiler leaves out the loads and the blending. */
  if (is_solid)
    cuf_draw_components (job, sample_bytes, x, y, inks, full);
  else if (!is_blank)
    cuf_draw_components (job, sample_bytes, x, y, inks, strengths);
}
