/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pixels/cpu.h"

#include "kernels/equalize/kernels.h"

CUF_DEFINE_PIXEL_CPU (cuf_equalize_cpu, CufEqualizeJob, cuf_equalize_pixel);

CUF_INLINE void
add_pixel (const CufCountJob *job, int bytes, const uint8_t *const rows[3], int left, int x,
    int right, CufLumaSums *sums)
{
  const int own = cuf_count_code (job, bytes, rows[1], x),
            edge = cuf_count_code (job, bytes, rows[0], x) +
      cuf_count_code (job, bytes, rows[2], x) + cuf_count_code (job, bytes, rows[1], left) +
      cuf_count_code (job, bytes, rows[1], right) - 4 * own;

  sums->luma += own;
  sums->edges += edge;
  sums->squared_edges += (int64_t) edge * edge;
}

CUF_INLINE void
measure_row (const CufCountJob *job, int bytes, int y, CufLumaSums *total)
{
  const CufGrid *grey = &job->grey;
  const int width = grey->width, last = width - 1;
  const uint8_t *const rows[] = { cuf_grid_row (grey, cuf_mirrored (y - 1, grey->height)),
    cuf_grid_row (grey, y), cuf_grid_row (grey, cuf_mirrored (y + 1, grey->height)) };
  CufLumaSums sums = *total;

  add_pixel (job, bytes, rows, cuf_mirrored (-1, width), 0, cuf_mirrored (1, width), &sums);
  for (int x = 1; x < last; x++)
    add_pixel (job, bytes, rows, x - 1, x, x + 1, &sums);
  if (last > 0)
    add_pixel (job, bytes, rows, last - 1, last, last - 1, &sums);
  *total = sums;
}

CUF_INLINE void
count_rows (CufCountJob job, int bytes)
{
  const CufTiles *tiles = &job.tiles;
  const CufGrid *grey = &job.grey;

  for (int y = 0; y < tiles->rows * tiles->height; y++) {
    const uint8_t *row = cuf_grid_row (grey, cuf_mirrored (y, grey->height));

    if (y < grey->height)
      measure_row (&job, bytes, y, &job.results->sums);
    for (int column = 0, x = 0; column < tiles->columns; column++) {
      CufBin *bins = tiles->bins + (y / tiles->height * tiles->columns + column) * tiles->n_bins;
      const int end = (column + 1) * tiles->width,
                own_end = y < grey->height ? cuf_min (end, grey->width) : 0;

      for (; x < own_end; x++) {
        const int code = cuf_count_code (&job, bytes, row, x);

        bins[cuf_bin_of (tiles, code)].count++;
        job.results->histogram[bytes == 1 ? code : cuf_histogram_bin (&job, code)]++;
      }
      for (; x < end; x++)
        bins[cuf_bin_of (tiles, cuf_count_code (&job, bytes, row, cuf_mirrored (x, grey->width)))]
            .count++;
    }
  }
}

static void
count_luma (const void *data, void *scratch, CufSlice slice)
{
  const CufCountJob *job = data;

  if (job->grey.sample_bytes == 1)
    count_rows (*job, 1);
  else
    count_rows (*job, 2);
}

CUF_DEFINE_VECTOR_KERNEL (cuf_count_luma_cpu, count_luma, .is_sliced = false);

static void
make_tables (const void *data, void *scratch, CufSlice slice)
{
  const CufTableJob *job = data;
  const int n_bins = job->tiles.n_bins;

  CUF_FOR_EACH_IN_SLICE (tile, slice, job->tiles.columns * job->tiles.rows) {
    CufBin *bins = job->tiles.bins + tile * n_bins;
    CufTableMarks marks = { 0 };
    uint32_t all = 0, through = 0;

    for (int bin = 0; bin < n_bins; bin++) {
      const uint32_t before = all;

      all += cuf_table_count (job, &bins[bin]);
      cuf_table_mark (job, bin, before, all, &marks);
    }
    for (int bin = 0; bin < n_bins; bin++) {
      through += cuf_table_count (job, &bins[bin]);
      bins[bin].code = cuf_table_code (job, bin, through, all, &marks);
    }
  }
}

const CufCpuKernel cuf_equalize_tables_cpu = { make_tables, .is_sliced = true };
