/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/mask/paint.h"
#include "kernels/threshold/kernels.h"
#include "kernels/vector.h"

enum {
  BAND = 2, /* rows of the mask that are painted at a time */
  N_TALLIES = 4
};

/* Neighbours are often equal, and would wait for each other on one counter. */
static void
count_bytes (const CufGrid *grey, uint32_t *counts)
{
  uint32_t tallies[N_TALLIES][UINT8_MAX + 1] = { 0 };
  const ptrdiff_t width = grey->width;

  for (int y = 0; y < grey->height; y++) {
    const uint8_t *row = cuf_grid_row (grey, y);
    ptrdiff_t x = 0;

    for (; x + N_TALLIES <= width; x += N_TALLIES) {
      for (int i = 0; i < N_TALLIES; i++)
        tallies[i][row[x + i]]++;
    }
    for (; x < width; x++)
      tallies[0][row[x]]++;
  }
  for (int i = 0; i < N_TALLIES; i++) {
    for (int level = 0; level <= UINT8_MAX; level++)
      counts[level] += tallies[i][level];
  }
}

static void
choose_level (const void *data, void *scratch, CufSlice slice)
{
  const CufOtsuJob *job = data;
  const CufGrid grey = job->grey;
  const uint64_t n_levels = job->n_levels;
  uint32_t *counts = job->otsu->counts;
  CufOtsuClass dark = { 0 }, all = { 0 };
  double best = -1;

  if (grey.sample_bytes == 1)
    count_bytes (&grey, counts);
  for (int y = 0; y < grey.height && grey.sample_bytes == 2; y++) {
    const uint8_t *row = cuf_grid_row (&grey, y);

    for (ptrdiff_t x = 0; x < grey.width; x++)
      counts[cuf_min (
          cuf_bits_decode (job->bits, cuf_load_sample (row + 2 * x, 2)), job->n_levels - 1)]++;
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
  return (size_t) (((const CufThresholdJob *) data)->mask.grey.width + 1) * (BAND + 1);
}

/* Whether the output is the mask itself, as GRAY8 in white on black. */
static bool
is_bare_mask (const CufPaint *paint)
{
  return paint->n_grids == 1 && paint->dst[0].step == 1 && !paint->picture_on &&
      !paint->picture_off && paint->on[0][0] == UINT8_MAX && paint->off[0][0] == 0;
}

static void
threshold (const void *data, void *scratch, CufSlice slice)
{
  const CufThresholdJob *job = data;
  CufLevelMask mask = job->mask;

  if (job->otsu)
    mask.level = job->otsu->level;
  if (is_bare_mask (&job->paint)) {
    CUF_FOR_EACH_IN_SLICE (y, slice, mask.grey.height)
      cuf_level_mask_row (mask, y, cuf_grid_row (&job->paint.dst[0], y));
    return;
  }
  memset (scratch, 0, map_bytes (job));
  CUF_FOR_EACH_IN_SLICE (band, slice, cuf_div_up (mask.grey.height, BAND)) {
    const CufGrid map = { scratch, mask.grey.width + 1, mask.grey.width,
      cuf_min (BAND, mask.grey.height - band * BAND) };

    for (int y = 0; y < map.height; y++)
      cuf_level_mask_row (mask, band * BAND + y, cuf_grid_row (&map, y));
    if (map.height < BAND)
      memset (cuf_grid_row (&map, map.height), 0, map.pitch);
    cuf_paint_on_cpu (&job->paint, &map, band * BAND);
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_threshold_cpu, threshold, map_bytes, .is_sliced = true);
