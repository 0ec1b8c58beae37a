/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/kernels/pixels.h"

CufPicture
random_pixel_picture (Case *test)
{
  static const char *const usual[] = { "GRAY8", "NV12", "NV21", "P010_10LE", "I420", "YV12", "YUY2",
    "UYVY", "BGRA", "xRGB", "RGB", "BGR", "GRAY16_LE", "I420_10LE" };
  CufPicture picture = random_picture (test);

  if (one_in (&test->random, 3))
    return picture;
  test->aligns_rows = true;
  picture.format =
      cuf_format_by_name (usual[random_int (&test->random, 0, CUF_N_ELEMENTS (usual) - 1)]);
  picture.full_range |= picture.format->family != CUF_FAMILY_YUV;
  return picture;
}

void
codes_at (const Frame *frame, int x, int y, double codes[4])
{
  const CufFormat *format = frame->whole.format;

  for (int c = 0; c < 4; c++) {
    const int sub_x = is_chroma (format, c) && format->sub_x,
              sub_y = is_chroma (format, c) && format->sub_y;

    codes[c] = has_component (format, c)
        ? frame_code (frame, c, (frame->crop.x >> sub_x) + (x >> sub_x),
              (frame->crop.y >> sub_y) + (y >> sub_y))
        : 0;
  }
}

Expected
pixel_reference (void *data, int component, int x, int y)
{
  const PixelMap *map = data;
  const CufPicture *out = map->out;
  const int columns = 1 + (is_chroma (out->format, component) && out->format->sub_x),
            rows = 1 + (is_chroma (out->format, component) && out->format->sub_y);
  double sum = 0, codes[4];

  for (int i = 0; i < columns * rows; i++) {
    map->function (map->data, cuf_min (x * columns + i % columns, out->width - 1),
        cuf_min (y * rows + i / columns, out->height - 1), codes);
    sum += codes[component];
  }

  const double code = fmin (sum / (columns * rows), cuf_bits_white (cuf_picture_bits (out)));
  return (Expected){ code, code, map->tolerance };
}
