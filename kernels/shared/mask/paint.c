/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/mask/paint.h"

#include "common/color.h"

/* A grid's number in a CufPaint. */
static int
place_of (const CufFormat *format, int grid)
{
  return cuf_format_n_planes (format) < format->n_grids ? grid : format->grids[grid].plane;
}

/* Adds one grid's samples to its plane's pattern. */
static void
add_to_pattern (CufPaintPattern *pattern, const CufPaint *paint, const CufFormat *format, int grid)
{
  const CufGridFormat *layout = &format->grids[grid];
  const int bytes = cuf_format_sample_bytes (format), place = place_of (format, grid),
            spacing = 1 << paint->sub_x[place];

  pattern->period = layout->step == 3 ? 3 : 1;
  pattern->period_pixels = 4 * pattern->period / (layout->step * bytes) * spacing;
  for (int x = 0; x * spacing < pattern->period_pixels; x++) {
    for (int i = 0; i < layout->channels * bytes; i++) {
      const int channel = i / bytes, byte = i % bytes;
      const int at =
          (layout->offset + x * layout->step + channel * layout->channel_step) * bytes + byte;

      ((uint8_t *) pattern->selectors)[at] = (uint8_t) (((1 << spacing) - 1) << (x * spacing));
      ((uint8_t *) pattern->on)[at] = (uint8_t) (paint->on[place][channel] >> (8 * byte));
      ((uint8_t *) pattern->off)[at] = (uint8_t) (paint->off[place][channel] >> (8 * byte));
    }
  }
}

void
cuf_paint_plan (
    CufPaint *paint, const CufPaintParams *params, const CufPicture *in, const CufPicture *out)
{
  const CufFormat *format = cuf_format_unpacked (out->format);
  const CufPicture lowered = cuf_picture_with_depth (out, params->bit_depth);
  const int n_planes = cuf_format_n_planes (format);
  const bool is_plain = out->format != in->format;
  const bool splits_pairs = n_planes < format->n_grids && (out->width % 2 || in->phase[CUF_X]);

  *paint = (CufPaint){
    .n_grids = (uint8_t) format->n_grids,
    .picture_on = params->picture_on && !is_plain,
    .picture_off = params->picture_off && !is_plain,
    .n_patterns = (uint8_t) (splits_pairs ? 0 : n_planes),
  };
  for (int grid = 0; grid < format->n_grids; grid++) {
    const int place = place_of (format, grid);

    paint->sub_x[place] = cuf_format_grid_is_subsampled (format, grid);
    paint->sub_y[place] = paint->sub_x[place] && format->sub_y;
    if (is_plain) {
      paint->on[place][0] = 255;
    } else {
      cuf_color_samples (&lowered, grid, params->color, paint->on[place]);
      cuf_color_samples (&lowered, grid, 0xff000000, paint->off[place]);
    }
    add_to_pattern (&paint->patterns[format->grids[grid].plane], paint, format, grid);
  }
  for (int plane = 0; plane < n_planes; plane++) {
    paint->patterns[plane].offset = format->grids[plane].offset;
    paint->patterns[plane].row_bytes = cuf_format_row_bytes (format, plane, out->width);
  }
}

void
cuf_paint_set_images (CufPaint *paint, const CufImage *src, const CufImage *dst)
{
  for (int grid = 0; grid < paint->n_grids; grid++) {
    const int place = place_of (dst->picture.format, grid);

    paint->src[place] = cuf_image_grid (src, grid);
    paint->dst[place] = cuf_image_grid (dst, grid);
  }
  for (int plane = 0; plane < paint->n_patterns; plane++) {
    CufPaintPattern *pattern = &paint->patterns[plane];
    const CufGrid *rows = &paint->dst[plane];

    pattern->flat = pattern->period == 1 && !paint->picture_on && !paint->picture_off &&
        (((uintptr_t) rows->data - pattern->offset) | rows->pitch | pattern->row_bytes) % 16 == 0;
  }
}

/* A pixel of a dense grid as one word. */
static uint32_t
word_of (const CufGrid *grid, const uint16_t *samples)
{
  uint32_t word = 0;

  for (int c = 0; c < grid->channels; c++)
    word |= (uint32_t) samples[c] << 8 * c * grid->channel_step;
  return word;
}

/* The map's rows that one row of a grid shows. */
typedef struct {
  const uint8_t *upper, *lower;
} States;

CUF_INLINE bool
is_on (States states, ptrdiff_t x, int sub_x)
{
  const ptrdiff_t left = x << sub_x, right = left + sub_x;

  return (uint8_t) (sub_x ? states.upper[left] | states.upper[right] | states.lower[left] |
                     states.lower[right]
                          : states.upper[x]) > 1;
}

/* A row of two colours, in a loop that vectorises. */
CUF_INLINE void
paint_plain_row (const CufPaint *paint, int grid, States states, int step, int sub_x, int y)
{
  const CufGrid *dst = &paint->dst[grid];
  const uint32_t on = word_of (dst, paint->on[grid]), off = word_of (dst, paint->off[grid]);
  const ptrdiff_t width = dst->width;
  uint8_t *restrict out = cuf_grid_row (dst, y);

  for (ptrdiff_t x = 0; x < width; x++) {
    if (step == 1)
      out[x] = is_on (states, x, sub_x) ? (uint8_t) on : (uint8_t) off;
    else if (step == 2)
      cuf_store_sample (out + 2 * x, 2, is_on (states, x, sub_x) ? (uint16_t) on : (uint16_t) off);
    else
      cuf_store_word (out + 4 * x, is_on (states, x, sub_x) ? on : off);
  }
}

CUF_INLINE void
paint_row (const CufPaint *paint, int grid, States states, int sub_x, int y)
{
  const CufGrid *dst = &paint->dst[grid];
  const int plain_step =
      cuf_grid_is_dense (dst) && !paint->picture_on && !paint->picture_off ? dst->step : 0;

  if (plain_step == 1) {
    paint_plain_row (paint, grid, states, 1, sub_x, y);
  } else if (plain_step == 2) {
    paint_plain_row (paint, grid, states, 2, sub_x, y);
  } else if (plain_step == 4) {
    paint_plain_row (paint, grid, states, 4, sub_x, y);
  } else {
    for (int x = 0; x < dst->width; x++)
      cuf_paint_pixel (paint, grid, x, y, is_on (states, x, sub_x));
  }
}

void
cuf_paint_on_cpu (const CufPaint *shared, const CufGrid *map, int top)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufPaint paint = *shared;

  for (int grid = 0; grid < paint.n_grids; grid++) {
    const int sub_y = paint.sub_y[grid];

    for (int y = 0; y < map->height; y += 1 << sub_y) {
      const States states = { cuf_grid_row (map, y), cuf_grid_row (map, y + sub_y) };

      if (paint.sub_x[grid])
        paint_row (&paint, grid, states, 1, (top + y) >> sub_y);
      else
        paint_row (&paint, grid, states, 0, top + y);
    }
  }
}
