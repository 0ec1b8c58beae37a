/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/format.h"

#include <string.h>

/* clang-format off */
enum { Y, U, V };
enum { R, G, B, A };

#define ALONE(plane, component) { plane, 0, 1, 1, 1, { component } }
#define GRAY(name, depth) { name, CUF_FAMILY_GRAY, depth, 0, 0, 0, false, 1, { ALONE (0, Y) } }
#define PLANAR(name, family, depth, sub_x, sub_y, a, b, c) \
  { name, CUF_FAMILY_##family, depth, 0, sub_x, sub_y, false, 3, \
    { ALONE (0, a), ALONE (1, b), ALONE (2, c) } }
#define SEMI_PLANAR(name, depth, shift, sub_y, a, b) \
  { name, CUF_FAMILY_YUV, depth, shift, 1, sub_y, false, 2, \
    { ALONE (0, Y), { 1, 0, 2, 1, 2, { a, b } } } }
#define PACKED_422(name, luma_offset) \
  { name, CUF_FAMILY_YUV, 8, 0, 1, 0, false, 2, \
    { { 0, luma_offset, 2, 1, 1, { Y } }, { 0, 1 - (luma_offset), 4, 2, 2, { U, V } } } }
#define PACKED_RGB(name, has_alpha, channels, ...) \
  { name, CUF_FAMILY_RGB, 8, 0, 0, 0, has_alpha, 1, \
    { { 0, 0, channels, 1, channels, { __VA_ARGS__ } } } }

const CufFormat cuf_formats[] = {
  SEMI_PLANAR ("NV12", 8, 0, 1, U, V),
  PLANAR ("I420", YUV, 8, 1, 1, Y, U, V),
  PLANAR ("YV12", YUV, 8, 1, 1, Y, V, U),
  SEMI_PLANAR ("NV21", 8, 0, 1, V, U),
  SEMI_PLANAR ("NV16", 8, 0, 0, U, V),
  PLANAR ("Y42B", YUV, 8, 1, 0, Y, U, V),
  PACKED_422 ("YUY2", 0),
  PACKED_422 ("UYVY", 1),
  PLANAR ("Y444", YUV, 8, 0, 0, Y, U, V),
  SEMI_PLANAR ("P010_10LE", 10, 6, 1, U, V),
  PLANAR ("I420_10LE", YUV, 10, 1, 1, Y, U, V),
  SEMI_PLANAR ("P016_LE", 16, 0, 1, U, V),
  PLANAR ("Y444_16LE", YUV, 16, 0, 0, Y, U, V),
  PACKED_RGB ("RGBA", true, 4, R, G, B, A),
  PACKED_RGB ("BGRA", true, 4, B, G, R, A),
  PACKED_RGB ("ARGB", true, 4, A, R, G, B),
  PACKED_RGB ("ABGR", true, 4, A, B, G, R),
  PACKED_RGB ("RGBx", false, 4, R, G, B, A),
  PACKED_RGB ("BGRx", false, 4, B, G, R, A),
  PACKED_RGB ("xRGB", false, 4, A, R, G, B),
  PACKED_RGB ("xBGR", false, 4, A, B, G, R),
  PACKED_RGB ("RGB", false, 3, R, G, B),
  PACKED_RGB ("BGR", false, 3, B, G, R),
  PLANAR ("RGBP", RGB, 8, 0, 0, R, G, B),
  PLANAR ("BGRP", RGB, 8, 0, 0, B, G, R),
  PLANAR ("GBR", RGB, 8, 0, 0, G, B, R),
  GRAY ("GRAY8", 8),
  GRAY ("GRAY16_LE", 16),
};
/* clang-format on */

const int cuf_n_formats = CUF_N_ELEMENTS (cuf_formats);

const CufFormat *
cuf_format_by_name (const char *name)
{
  for (int i = 0; name && i < cuf_n_formats; i++) {
    if (strcmp (cuf_formats[i].name, name) == 0)
      return &cuf_formats[i];
  }
  return NULL;
}

int
cuf_format_n_planes (const CufFormat *format)
{
  return format->grids[format->n_grids - 1].plane + 1;
}

int
cuf_format_sample_bytes (const CufFormat *format)
{
  return format->depth > 8 ? 2 : 1;
}

bool
cuf_format_grid_is_subsampled (const CufFormat *format, int grid)
{
  return grid > 0 && format->sub_x;
}

int
cuf_format_row_bytes (const CufFormat *format, int plane, int width)
{
  int samples = 0;

  for (int grid = 0; grid < format->n_grids; grid++) {
    int columns = cuf_div_up (width, grid > 0 ? 1 << format->sub_x : 1);
    if (format->grids[grid].plane == plane)
      samples = cuf_max (samples, columns * format->grids[grid].step);
  }
  return samples * cuf_format_sample_bytes (format);
}

int
cuf_format_rows (const CufFormat *format, int plane, int height)
{
  return cuf_div_up (height, plane > 0 ? 1 << format->sub_y : 1);
}
