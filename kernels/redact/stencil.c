/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/redact/stencil.h"

int
cuf_stencil_pitch (const CufReach *reach)
{
  return cuf_div_up (reach->axes[CUF_X].count, 8);
}

size_t
cuf_stencil_bytes (const CufReach *reach)
{
  return (size_t) cuf_stencil_pitch (reach) * reach->axes[CUF_Y].count;
}

static void
set_bits (uint8_t *row, int first, int last)
{
  const uint8_t from_first = 0xff << first % 8, up_to_last = 0xff >> (7 - last % 8);

  if (first / 8 == last / 8) {
    row[first / 8] |= from_first & up_to_last;
    return;
  }
  row[first / 8] |= from_first;
  memset (row + first / 8 + 1, 0xff, last / 8 - first / 8 - 1);
  row[last / 8] |= up_to_last;
}

static void
draw_span (uint8_t *bits, const CufReach *reach, CufSpan span, int y)
{
  const CufRect rect =
      cuf_reach_samples (reach, (CufRect){ span.first, y, span.end - span.first, 1 });

  for (ptrdiff_t row = rect.y; row < rect.y + rect.height; row++)
    set_bits (bits + row * cuf_stencil_pitch (reach), rect.x, rect.x + rect.width - 1);
}

void
cuf_stencil_draw (
    uint8_t *bits, const CufReach *reach, const CufPolygons *polygons, const CufPicture *picture)
{
  CufSpan spans[CUF_MAX_POLYGON_SPANS];
  CufRect box;

  memset (bits, 0, cuf_stencil_bytes (reach));
  for (int index = 0; index < polygons->count; index++) {
    if (!cuf_polygon_box_within (polygons, index, picture->width, picture->height, &box))
      continue;
    for (int y = box.y; y < box.y + box.height; y++) {
      const int n_spans = cuf_polygon_spans (polygons, index, y, picture->width, spans);

      for (int i = 0; i < n_spans; i++)
        draw_span (bits, reach, spans[i], y);
    }
  }
}
