/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/format.h"

#include <string.h>

/* clang-format off */
enum { Y, U, V };
enum { R, G, B, A };

#define ALONE(plane, component) { plane, 0, 1, 1, 1, { component } }

/* Each of these gives a format's fields from its family to its grids. */
#define GRAY(depth) CUF_FAMILY_GRAY, depth, 0, 0, 0, false, 1, { ALONE (0, Y) }
#define PLANAR(family, depth, shift, sub_x, sub_y, a, b, c) \
  CUF_FAMILY_##family, depth, shift, sub_x, sub_y, false, 3, \
  { ALONE (0, a), ALONE (1, b), ALONE (2, c) }
#define PLANAR_YUV(depth, sub_x, sub_y) PLANAR (YUV, depth, 0, sub_x, sub_y, Y, U, V)
#define PLANAR_RGB(depth, a, b, c) PLANAR (RGB, depth, 0, 0, 0, a, b, c)
#define PLANAR_YUVA(depth, sub) \
  CUF_FAMILY_YUV, depth, 0, sub, sub, true, 4, \
  { ALONE (0, Y), ALONE (3, A), ALONE (1, U), ALONE (2, V) }
#define PLANAR_GBRA(depth) \
  CUF_FAMILY_RGB, depth, 0, 0, 0, true, 4, \
  { ALONE (0, G), ALONE (1, B), ALONE (2, R), ALONE (3, A) }
#define SEMI_PLANAR(depth, shift, sub_x, sub_y, a, b) \
  CUF_FAMILY_YUV, depth, shift, sub_x, sub_y, false, 2, { ALONE (0, Y), { 1, 0, 2, 1, 2, { a, b } } }
#define WOVEN_422(luma_offset, a, b) \
  CUF_FAMILY_YUV, 8, 0, 1, 0, false, 2, \
  { { 0, luma_offset, 2, 1, 1, { Y } }, { 0, 1 - (luma_offset), 4, 2, 2, { a, b } } }
#define WOVEN_RGB(has_alpha, channels, ...) \
  CUF_FAMILY_RGB, 8, 0, 0, 0, has_alpha, 1, { { 0, 0, channels, 1, channels, { __VA_ARGS__ } } }
#define MOSAIC(depth) CUF_FAMILY_BAYER, depth, 0, 0, 0, false, 1, { ALONE (0, Y) }

/* The rest are the components of the packing's first four samples. */
#define PACKED(name, grids, kind, ...) \
  name, grids, { CUF_PACKING_##kind, { __VA_ARGS__ } }, &(const CufFormat){ name, grids }

const CufFormat cuf_formats[] = {
  { "NV12", SEMI_PLANAR (8, 0, 1, 1, U, V) },
  { "I420", PLANAR_YUV (8, 1, 1) },
  { "YV12", PLANAR (YUV, 8, 0, 1, 1, Y, V, U) },
  { "NV21", SEMI_PLANAR (8, 0, 1, 1, V, U) },
  { "NV16", SEMI_PLANAR (8, 0, 1, 0, U, V) },
  { "Y42B", PLANAR_YUV (8, 1, 0) },
  { "YUY2", WOVEN_422 (0, U, V) },
  { "UYVY", WOVEN_422 (1, U, V) },
  { "Y444", PLANAR_YUV (8, 0, 0) },
  { "P010_10LE", SEMI_PLANAR (10, 6, 1, 1, U, V) },
  { "I420_10LE", PLANAR_YUV (10, 1, 1) },
  { "P016_LE", SEMI_PLANAR (16, 0, 1, 1, U, V) },
  { "Y444_16LE", PLANAR_YUV (16, 0, 0) },
  { "RGBA", WOVEN_RGB (true, 4, R, G, B, A) },
  { "BGRA", WOVEN_RGB (true, 4, B, G, R, A) },
  { "ARGB", WOVEN_RGB (true, 4, A, R, G, B) },
  { "ABGR", WOVEN_RGB (true, 4, A, B, G, R) },
  { "RGBx", WOVEN_RGB (false, 4, R, G, B, A) },
  { "BGRx", WOVEN_RGB (false, 4, B, G, R, A) },
  { "xRGB", WOVEN_RGB (false, 4, A, R, G, B) },
  { "xBGR", WOVEN_RGB (false, 4, A, B, G, R) },
  { "RGB", WOVEN_RGB (false, 3, R, G, B) },
  { "BGR", WOVEN_RGB (false, 3, B, G, R) },
  { "RGBP", PLANAR_RGB (8, R, G, B) },
  { "BGRP", PLANAR_RGB (8, B, G, R) },
  { "GBR", PLANAR_RGB (8, G, B, R) },
  { "GRAY8", GRAY (8) },
  { "GRAY16_LE", GRAY (16) },

  { "YVYU", WOVEN_422 (0, V, U) },
  { "NV61", SEMI_PLANAR (8, 0, 1, 0, V, U) },
  { "NV24", SEMI_PLANAR (8, 0, 0, 0, U, V) },
  { "A420", PLANAR_YUVA (8, 1) },
  { "GBRA", PLANAR_GBRA (8) },
  { "I422_10LE", PLANAR_YUV (10, 1, 0) },
  { "Y444_10LE", PLANAR_YUV (10, 0, 0) },
  { "A444_10LE", PLANAR_YUVA (10, 0) },
  { "I420_12LE", PLANAR_YUV (12, 1, 1) },
  { "I422_12LE", PLANAR_YUV (12, 1, 0) },
  { "Y444_12LE", PLANAR_YUV (12, 0, 0) },
  { "P012_LE", SEMI_PLANAR (12, 4, 1, 1, U, V) },
  { "GBR_10LE", PLANAR_RGB (10, G, B, R) },
  { "GBR_12LE", PLANAR_RGB (12, G, B, R) },

  { PACKED ("AYUV", PLANAR_YUVA (8, 0), BYTES, A, Y, U, V) },
  { PACKED ("VUYA", PLANAR_YUVA (8, 0), BYTES, V, U, Y, A) },
  { PACKED ("RGBA64_LE", PLANAR_GBRA (16), HALVES, R, G, B, A) },
  { PACKED ("ARGB64", PLANAR_GBRA (16), HALVES, A, R, G, B) },
  { PACKED ("Y210", PLANAR (YUV, 10, 6, 1, 0, Y, U, V), HALVES_422, Y, U, Y, V) },
  { PACKED ("v210", PLANAR_YUV (10, 1, 0), THIRDS_422, U, Y, V, Y) },
  { PACKED ("RGB10A2_LE", PLANAR_GBRA (10), THIRDS_AND_REST, R, G, B, A) },
  { PACKED ("GRAY16_BE", GRAY (16), SWAPPED, Y) },
};

#define BAYER(name, depth, x, y) { name, MOSAIC (depth), .red_x = (x), .red_y = (y) }
#define BAYER_BE(name, depth, x, y) \
  { PACKED (name, MOSAIC (depth), SWAPPED, Y), .red_x = (x), .red_y = (y) }
/* In the order of red_x + 2 * red_y. */
#define ORDERS(ROW, suffix, depth) \
  ROW ("rggb" suffix, depth, 0, 0), ROW ("grbg" suffix, depth, 1, 0), \
  ROW ("gbrg" suffix, depth, 0, 1), ROW ("bggr" suffix, depth, 1, 1)
#define DEEP_ORDERS(depth) ORDERS (BAYER, #depth "le", depth), ORDERS (BAYER_BE, #depth "be", depth)

const CufFormat cuf_bayer_formats[] = {
  ORDERS (BAYER, "", 8), DEEP_ORDERS (10), DEEP_ORDERS (12), DEEP_ORDERS (14), DEEP_ORDERS (16),
};
/* clang-format on */

const int cuf_n_formats = CUF_N_ELEMENTS (cuf_formats);
const int cuf_n_bayer_formats = CUF_N_ELEMENTS (cuf_bayer_formats);

const CufFormat *
cuf_format_by_name (const char *name)
{
  for (int i = 0; name && i < cuf_n_formats + cuf_n_bayer_formats; i++) {
    const CufFormat *format =
        i < cuf_n_formats ? &cuf_formats[i] : &cuf_bayer_formats[i - cuf_n_formats];

    if (strcmp (format->name, name) == 0)
      return format;
  }
  return NULL;
}

const CufFormat *
cuf_format_from_pixel (const CufFormat *format, int x, int y)
{
  if (format->family != CUF_FAMILY_BAYER)
    return format;
  return &cuf_bayer_formats[(format - cuf_bayer_formats) ^ (x % 2 + y % 2 * 2)];
}

const CufFormat *
cuf_format_unpacked (const CufFormat *format)
{
  return format->planar ? format->planar : format;
}

int
cuf_format_n_planes (const CufFormat *format)
{
  int last = 0;

  for (int grid = 1; grid < format->n_grids && !format->planar; grid++)
    last = cuf_max (last, format->grids[grid].plane);
  return last + 1;
}

int
cuf_format_alignment (const CufFormat *format)
{
  return format->planar ? cuf_min (cuf_packing_unit (format->packing.kind).bytes, 4)
                        : cuf_format_sample_bytes (format);
}

bool
cuf_format_grid_is_subsampled (const CufFormat *format, int grid)
{
  return format->sub_x && cuf_format_grid_is_chroma (format, grid);
}

int
cuf_format_row_bytes (const CufFormat *format, int plane, int width)
{
  int samples = 0;

  if (format->planar) {
    const CufPackingUnit unit = cuf_packing_unit (format->packing.kind);

    return cuf_div_up (width, unit.pixels) * unit.bytes;
  }
  for (int grid = 0; grid < format->n_grids; grid++) {
    const int columns = cuf_div_up (width, 1 + cuf_format_grid_is_subsampled (format, grid));

    if (format->grids[grid].plane == plane)
      samples = cuf_max (samples, columns * format->grids[grid].step);
  }
  return samples * cuf_format_sample_bytes (format);
}

int
cuf_format_rows (const CufFormat *format, int plane, int height)
{
  const bool holds_chroma = plane == 1 || plane == 2;

  return cuf_div_up (height, holds_chroma ? 1 << format->sub_y : 1);
}
