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

/* The commonest case, in a loop that vectorises. */
static void
paint_plain_luma (const CufPaint *paint, const CufGrid *map)
{
  const uint8_t on = (uint8_t) paint->on[0][0], off = (uint8_t) paint->off[0][0];
  const int width = map->width;

  for (int y = 0; y < map->height; y++) {
    const uint8_t *restrict states = cuf_grid_row (map, y);
    uint8_t *restrict out = cuf_grid_row (&paint->dst[0], y);

    for (int x = 0; x < width; x++)
      out[x] = states[x] > 1 ? on : off;
  }
}

CUF_INLINE void
paint_grid (const CufPaint *shared, int grid, const CufGrid *map, int sub_x, int sub_y)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufPaint paint = *shared;

  for (int y = 0; y < paint.dst[grid].height; y++) {
    const uint8_t *upper = cuf_grid_row (map, y << sub_y),
                  *lower = upper + (sub_y ? map->pitch : 0);

    for (int x = 0; x < paint.dst[grid].width; x++) {
      const int left = x << sub_x, right = left + sub_x;
      cuf_paint_pixel (
          &paint, grid, x, y, (upper[left] | upper[right] | lower[left] | lower[right]) > 1);
    }
  }
}

void
cuf_paint_on_cpu (const CufPaint *paint, const CufGrid *map)
{
  if (paint->dst[0].step == 1 && !paint->picture_on && !paint->picture_off)
    paint_plain_luma (paint, map);
  else
    paint_grid (paint, 0, map, 0, 0);
  for (int grid = 1; grid < paint->n_grids; grid++)
    paint_grid (paint, grid, map, paint->sub_x[grid], paint->sub_y[grid]);
}
