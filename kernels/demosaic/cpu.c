/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Demosaicing on the CPU, an output row at a time: from five rows of codes to a row of each slot,
 * and from those into pixels. The rim is left to the definition. */
#include "kernels/demosaic/kernels.h"
#include "kernels/vector.h"

enum {
  WINDOW = 2 * CUF_DEMOSAIC_REACH + 1
};

static size_t
scratch_bytes (const void *job)
{
  return sizeof (int32_t) * (WINDOW + 3) * ((const CufDemosaicJob *) job)->src.width;
}

static void
read_codes (const CufDemosaicJob *job, int y, int32_t *restrict codes)
{
  const uint8_t *row = cuf_grid_row (&job->src, y);

  if (job->src.sample_bytes == 1) {
    for (int x = 0; x < job->src.width; x++)
      codes[x] = row[x];
  } else {
    for (int x = 0; x < job->src.width; x++)
      codes[x] =
          job->is_big_endian ? row[2 * x] << 8 | row[2 * x + 1] : cuf_load_sample (row + 2 * x, 2);
  }
}

/* Working out both kinds of pixel and choosing one is what lets this loop vectorise. */
CUF_INLINE void
interpolate (bool bilinear, bool green_row, const int32_t *const rows[WINDOW], int left, int right,
    int most, int32_t *restrict first, int32_t *restrict green, int32_t *restrict last)
{
  for (int x = left; x < right; x++) {
    const CufAround at = cuf_around (rows, x);
    const CufColor even = cuf_demosaic_color (bilinear, at, false, green_row),
                   odd = cuf_demosaic_color (bilinear, at, true, green_row);

    first[x] = cuf_clamp (x & 1 ? odd.of_slot[0] : even.of_slot[0], 0, most);
    green[x] = cuf_clamp (x & 1 ? odd.of_slot[1] : even.of_slot[1], 0, most);
    last[x] = cuf_clamp (x & 1 ? odd.of_slot[2] : even.of_slot[2], 0, most);
  }
}

CUF_INLINE void
weave_as (int channels, int bytes, int alpha, int32_t *const colors[3], int left, int right,
    uint8_t *restrict out)
{
  const int32_t *const own[] = { colors[0], colors[1], colors[2] };

  for (ptrdiff_t x = left; x < right; x++) {
    CUF_UNROLL
    for (int c = 0; c < channels; c++)
      cuf_store_sample (
          out + (x * channels + c) * bytes, bytes, c == alpha ? 0xffff : own[c - (alpha == 0)][x]);
  }
}

static void
write_pixels (const CufDemosaicJob *job, int32_t *const slots[3], int left, int right, int y)
{
  int32_t *const colors[] = { slots[2 * job->is_reversed], slots[1], slots[2 * !job->is_reversed] };
  uint8_t *out = cuf_grid_row (&job->dst, y);

  for (int slot = 0; slot < 3 && job->curves; slot++) {
    for (int x = left; x < right; x++)
      slots[slot][x] = job->curves[slot * (job->most + 1) + slots[slot][x]];
  }
  if (job->dst.step == 3)
    weave_as (3, 1, 3, colors, left, right, out);
  else if (job->dst.sample_bytes == 2)
    weave_as (4, 2, 3, colors, left, right, out);
  else if (job->has_alpha_first)
    weave_as (4, 1, 0, colors, left, right, out);
  else
    weave_as (4, 1, 3, colors, left, right, out);
}

static void
demosaic (const void *data, void *scratch, CufSlice slice)
{
  /* A copy, which the compiler knows that no store changes. */
  const CufDemosaicJob job = *(const CufDemosaicJob *) data;
  const CufRect inside = job.rim.inside;
  const ptrdiff_t width = job.src.width;
  const int left = inside.x, right = left + inside.width,
            top = inside.y + cuf_slice_first (slice, inside.height);
  int32_t *const ring = scratch,
                 *const slots[] = { ring + WINDOW * width, ring + (WINDOW + 1) * width,
                   ring + (WINDOW + 2) * width };

  CUF_FOR_EACH_IN_SLICE (i, slice, cuf_rim_size (&job.rim))
    cuf_demosaic_pixel (&job, cuf_rim_place (&job.rim, i));
  for (int y = top; y < inside.y + cuf_slice_end (slice, inside.height); y++) {
    const int32_t *rows[WINDOW];

    for (int i = 0; i < WINDOW; i++) {
      const int row = y + i - CUF_DEMOSAIC_REACH;

      rows[i] = ring + row % WINDOW * width;
      if (y == top || i == WINDOW - 1)
        read_codes (&job, row, ring + row % WINDOW * width);
    }
    if (job.is_bilinear && y % 2 == job.green_row)
      interpolate (true, true, rows, left, right, job.most, slots[0], slots[1], slots[2]);
    else if (job.is_bilinear)
      interpolate (true, false, rows, left, right, job.most, slots[0], slots[1], slots[2]);
    else if (y % 2 == job.green_row)
      interpolate (false, true, rows, left, right, job.most, slots[0], slots[1], slots[2]);
    else
      interpolate (false, false, rows, left, right, job.most, slots[0], slots[1], slots[2]);
    write_pixels (&job, slots, left, right, y);
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_demosaic_cpu, demosaic, scratch_bytes, .is_sliced = true);
