/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/mask/paint.h"
#include "kernels/threshold/kernels.h"
#include "kernels/vector.h"

static void
choose_level (const void *data, void *scratch, CufSlice slice)
{
  const CufOtsuJob *job = data;
  const CufGrid grey = job->grey;
  const uint64_t n_levels = job->n_levels;
  uint32_t *counts = job->otsu->counts;
  CufOtsuClass dark = { 0 }, all = { 0 };
  double best = -1;

  for (int y = 0; y < grey.height; y++) {
    const uint8_t *row = cuf_grid_row (&grey, y);

    for (ptrdiff_t x = 0; x < grey.width; x++)
      counts[grey.sample_bytes == 1
              ? row[x]
              : cuf_min (cuf_bits_decode (job->bits, cuf_load_sample (row + 2 * x, 2)),
                    job->n_levels - 1)]++;
  }
  for (uint64_t level = 0; level < n_levels; level++)
    all = (CufOtsuClass){ all.count + counts[level], all.sum + counts[level] * level };
  for (uint64_t level = 0; level < n_levels; level++) {
    dark = (CufOtsuClass){ dark.count + counts[level], dark.sum + counts[level] * level };
    if ((counts[level] > 0 || level == 0) && cuf_otsu_score (dark, all) > best) {
      best = cuf_otsu_score (dark, all);
      job->otsu->level = (int32_t) level;
    }
  }
  memset (counts, 0, n_levels * sizeof *counts);
}

const CufCpuKernel cuf_otsu_cpu = { choose_level };

static size_t
map_bytes (const void *data)
{
  const CufGrid *grey = &((const CufThresholdJob *) data)->mask.grey;

  return (size_t) (grey->width + 1) * (grey->height + 1);
}

static void
threshold (const void *data, void *scratch, CufSlice slice)
{
  const CufThresholdJob *job = data;
  CufLevelMask mask = job->mask;
  const CufGrid map = { scratch, mask.grey.width + 1, mask.grey.width, mask.grey.height };

  if (job->otsu)
    mask.level = job->otsu->level;
  for (int y = 0; y < map.height; y++) {
    cuf_level_mask_row (mask, y, cuf_grid_row (&map, y));
    cuf_grid_row (&map, y)[map.width] = 0;
  }
  memset (cuf_grid_row (&map, map.height), 0, map.pitch);
  cuf_paint_on_cpu (&job->paint, &map);
}

CUF_DEFINE_VECTOR_KERNEL (cuf_threshold_cpu, threshold, map_bytes);
