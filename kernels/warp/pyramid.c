/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/pyramid.h"

/* Sample i of a half lies at origin + i * step of what it halves. */
typedef struct {
  int size;
  double step, origin;
} Half;

static Half
halve (CufBorderMode mode, int size)
{
  if (!cuf_border_period (mode, size))
    return (Half){ (size + 5) / 2, 2, -1.5 };
  /* Its mirrors stand on the outermost samples. */
  if (mode == CUF_BORDER_REFLECT_101 && size > 2) {
    const int gaps = size / 2;
    return (Half){ gaps + 1, (size - 1.0) / gaps, 0 };
  }

  const int count = cuf_div_up (size, 2);
  const double step = (double) size / count;
  return (Half){ count, step, (step - 1) / 2 };
}

static void
size_levels (CufLevel *levels, int last, CufBorderMode mode, int size)
{
  double scale = 1, offset = 0;

  for (int level = 0; level <= last; level++) {
    const Half half = halve (mode, size);

    levels[level] = (CufLevel){ size, (int32_t) lrint (ldexp (scale, CUF_SCALE_BITS)),
      (int32_t) lrint (offset * CUF_ONE_PIXEL) };
    size = half.size;
    scale /= half.step;
    offset = (offset - half.origin) / half.step;
  }
}

/* The grid is halved down first, and each of those copies across. */
static bool
has_copy (const CufPyramid *pyramid, int across, int down)
{
  return across ? down >= pyramid->first_down : down > 0;
}

void
cuf_pyramid_lay_out (CufPyramid *pyramid, const CufSource *source, size_t *bytes)
{
  size_levels (pyramid->levels[0], pyramid->last[0], source->border_mode, source->grid.width);
  size_levels (pyramid->levels[1], pyramid->last[1], source->border_mode, source->grid.height);
  for (int down = 0; down <= pyramid->last[1]; down++) {
    for (int across = 0; across <= pyramid->last[0]; across++) {
      pyramid->offsets[across][down] = *bytes;
      if (has_copy (pyramid, across, down))
        *bytes += sizeof (uint16_t) * source->grid.channels * pyramid->levels[0][across].size *
            pyramid->levels[1][down].size;
    }
  }
}

void
cuf_pyramid_add_jobs (
    const CufPyramid *pyramid, const CufSource *source, int halvings, CufHalveBatch *batch)
{
  int blocks = batch->count > 0 ? batch->jobs[batch->count - 1].tiling.end_block : 0;

  for (int across = 0; across <= cuf_min (pyramid->last[0], halvings); across++) {
    const int down = halvings - across, axis = across == 0;

    if (down > pyramid->last[1] || !has_copy (pyramid, across, down))
      continue;

    const CufSource from = cuf_pyramid_copy (pyramid, source, across - !axis, down - axis);
    const CufGrid to = cuf_pyramid_copy (pyramid, source, across, down).grid;
    const Half half = halve (source->border_mode, axis ? from.grid.height : from.grid.width);
    batch->jobs[batch->count++] = (CufHalveJob){ from, to, axis,
      (int32_t) lrint (half.origin * CUF_ONE_PIXEL), llrint (ldexp (half.step, CUF_SCALE_BITS)),
      cuf_tiling_add (&blocks,
          cuf_div_up (to.width, CUF_HALVE_COLUMNS * (axis ? CUF_HALVE_PIXELS : 1)),
          cuf_div_up (to.height, CUF_HALVE_ROWS * (axis ? 1 : CUF_HALVE_PIXELS))) };
  }
}
