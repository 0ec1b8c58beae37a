/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/gaussian.h"

#include "kernels/shared/sums.h"

/* Three sigmas each way, with each weight's rounding
 * error carried towards the centre. */
CufGaussian
cuf_gaussian (double sigma)
{
  const int radius = (int) (lrint (6 * sigma + 1) | 1) / 2;
  CufGaussian gaussian = { .radius = radius };
  double total = 1, carried = 0;
  int centre = 1 << CUF_BLUR_BITS;

  for (int i = 1; i <= radius; i++)
    total += 2 * exp (-i * i / (2 * sigma * sigma));
  for (int i = radius; i > 0; i--) {
    carried += ldexp (exp (-i * i / (2 * sigma * sigma)) / total, CUF_BLUR_BITS);
    gaussian.weights[i] = (uint16_t) lrint (carried);
    carried -= gaussian.weights[i];
    centre -= 2 * gaussian.weights[i];
  }
  gaussian.weights[0] = (uint16_t) centre;
  return gaussian;
}

size_t
cuf_gaussian_scratch_bytes (int width)
{
  return 2 * sizeof (int32_t) * (width + CUF_MAX_BLUR_RADIUS);
}

void
cuf_gaussian_cpu (
    const CufGaussian *gaussian, const CufGrid *src, const CufGrid *dst, void *scratch)
{
  const int width = src->width, radius = gaussian->radius;
  int32_t *sums = scratch, *columns = sums + width + CUF_MAX_BLUR_RADIUS;

  for (int y = 0; y < src->height; y++) {
    uint8_t *out = cuf_grid_row (dst, y);

    memset (scratch, 0, cuf_gaussian_scratch_bytes (width));
    for (int i = -radius; i <= radius; i++)
      add_bytes (columns,
          cuf_grid_row (src, cuf_border_index (CUF_BORDER_REFLECT_101, y + i, src->height)),
          (int16_t) gaussian->weights[cuf_abs (i)], width);
    extend_row (columns, width, radius, CUF_BORDER_REFLECT_101);
    for (int i = -radius; i <= radius; i++)
      add_sums (sums, columns + i, gaussian->weights[cuf_abs (i)], width);
    for (int x = 0; x < width; x++)
      out[x] = (uint8_t) cuf_round_shift (sums[x], 2 * CUF_BLUR_BITS);
  }
}
