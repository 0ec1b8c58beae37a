/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The antialiased warp and its halvings on the CPU. */
#include "kernels/warp/kernels.h"

CUF_INLINE void
antialias_as (const void *data, CufSampleMethod method, int channels, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufAntialiasJob job = *(const CufAntialiasJob *) data;
  const CufGrid *dst = &job.part.dst;

  CUF_FOR_EACH_IN_SLICE (band, slice, cuf_div_up (dst->height, CUF_CELL_HEIGHT)) {
    const int top = band * CUF_CELL_HEIGHT;

    for (int left = 0; left < dst->width; left += CUF_CELL_WIDTH) {
      const CufProjectiveCell cell = job.route == CUF_WARP_AFFINE
          ? (CufProjectiveCell){ left, top }
          : cuf_projective_cell (&job.part, left, top);
      const bool vary = cuf_footprints_vary (&job, left, top);

      for (int y = 0; y < cuf_min (CUF_CELL_HEIGHT, dst->height - top); y++)
        cuf_antialias_line (&job, method, channels, &cell, vary,
            (CufCellLine){ 0, y, 1, 0, cuf_min (CUF_CELL_WIDTH, dst->width - left) });
    }
  }
}

/* As one function, these would take a sanitizer minutes to compile. */
#define DEFINE_ANTIALIAS(name, method, channels) \
  static void name (const CufAntialiasJob *job, CufSlice slice) \
  { \
    antialias_as (job, method, channels, slice); \
  }

DEFINE_ANTIALIAS (bilinear_1, CUF_SAMPLE_BILINEAR, 1)
DEFINE_ANTIALIAS (bilinear_2, CUF_SAMPLE_BILINEAR, 2)
DEFINE_ANTIALIAS (bilinear_3, CUF_SAMPLE_BILINEAR, 3)
DEFINE_ANTIALIAS (bilinear_4, CUF_SAMPLE_BILINEAR, 4)
DEFINE_ANTIALIAS (catrom_1, CUF_SAMPLE_CATROM, 1)
DEFINE_ANTIALIAS (catrom_2, CUF_SAMPLE_CATROM, 2)
DEFINE_ANTIALIAS (catrom_3, CUF_SAMPLE_CATROM, 3)
DEFINE_ANTIALIAS (catrom_4, CUF_SAMPLE_CATROM, 4)

static void
antialias (const void *data, void *scratch, CufSlice slice)
{
  static void (*const functions[][CUF_MAX_CHANNELS]) (const CufAntialiasJob *, CufSlice) = {
    [CUF_SAMPLE_BILINEAR] = { bilinear_1, bilinear_2, bilinear_3, bilinear_4 },
    [CUF_SAMPLE_CATROM] = { catrom_1, catrom_2, catrom_3, catrom_4 },
  };
  const CufAntialiasJob *job = data;

  functions[job->method][job->part.dst.channels - 1](job, slice);
}

/* Rows that hold nothing but their samples, and none of them the border, make a loop that the
 * compiler can vectorise. */
CUF_INLINE void
halve_dense_rows (const CufHalveJob *job, int sample_bytes, const CufHalveTaps *taps, int y)
{
  const CufSource *source = &job->source;
  const int count = job->dst.width * job->dst.channels;
  uint8_t *restrict out = cuf_grid_row (&job->dst, y);
  const uint8_t *rows[4];

  for (int i = 0; i < 4; i++)
    rows[i] = cuf_grid_row (&source->grid, taps->indices[i]);
  for (ptrdiff_t x = 0; x < count; x++) {
    int sum = 0;

    CUF_UNROLL
    for (int i = 0; i < 4; i++) {
      const int sample = cuf_load_sample (rows[i] + x * sample_bytes, sample_bytes);
      sum += (uint16_t) taps->weights[i] *
          (uint16_t) (sample_bytes == 1 ? sample : cuf_bits_decode (source->bits, sample));
    }
    cuf_store_sample (out + 2 * x, 2, cuf_halved_code (sum, cuf_spare_bits (source)));
  }
}

CUF_INLINE void
halve_down (const CufHalveJob *job, int sample_bytes)
{
  for (int y = 0; y < job->dst.height; y++) {
    const CufHalveTaps taps = cuf_halve_taps (job, y);

    if (cuf_grid_is_dense (&job->source.grid) &&
        (taps.indices[0] | taps.indices[1] | taps.indices[2] | taps.indices[3]) >= 0) {
      halve_dense_rows (job, sample_bytes, &taps, y);
      continue;
    }
    for (int x = 0; x < job->dst.width; x++)
      cuf_halve_pixel (job, 1, sample_bytes, &taps, x, y);
  }
}

/* In bands, whose rows share a column's taps and stay in the cache. */
CUF_INLINE void
halve_across (const CufHalveJob *job, int sample_bytes)
{
  for (int top = 0; top < job->dst.height; top += CUF_CELL_HEIGHT) {
    for (int x = 0; x < job->dst.width; x++) {
      const CufHalveTaps taps = cuf_halve_taps (job, x);

      for (int y = top; y < cuf_min (top + CUF_CELL_HEIGHT, job->dst.height); y++)
        cuf_halve_pixel (job, 0, sample_bytes, &taps, x, y);
    }
  }
}

static void
halve (const void *data, void *scratch, CufSlice slice)
{
  const CufHalveBatch *batch = data;

  for (int i = 0; i < batch->count; i++) {
    const CufHalveJob job = batch->jobs[i];

    if (job.source.grid.sample_bytes == 1)
      job.axis ? halve_down (&job, 1) : halve_across (&job, 1);
    else
      job.axis ? halve_down (&job, 2) : halve_across (&job, 2);
  }
}

const CufCpuKernel cuf_antialias_cpu = { antialias, .is_sliced = true }, cuf_halve_cpu = { halve };
