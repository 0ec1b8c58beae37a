/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A dilation or an erosion on the CPU, grown row by row as kernels.h describes. */
#include "kernels/morphology/kernels.h"
#include "kernels/shared/alpha.h"
#include "kernels/shared/halo/window.h"
#include "kernels/vector.h"

/* The window, and then two rows that the result grows in by turns. */
static size_t
scratch_bytes (const void *data)
{
  const CufMorphologyJob *job = data;
  size_t most = 0;

  for (const CufMorphologyPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const size_t bytes = cuf_window_bytes (&part->src) + 2 * cuf_window_row_bytes (&part->src);

    most = bytes > most ? bytes : most;
  }
  return most;
}

/* A row while it grows. Each widening takes a pixel off both ends of its margins. */
typedef struct {
  const uint8_t *codes;
  ptrdiff_t length;
  uint8_t *spare[2];
  int steps_left;
  uint8_t *last; /* where the last step writes */
} Row;

CUF_INLINE void
take_best (bool erodes, int bytes, Row *row, const uint8_t *a, const uint8_t *b)
{
  const uint8_t *own = row->codes;
  uint8_t *restrict best = --row->steps_left ? row->spare[own == row->spare[0]] : row->last;

  for (ptrdiff_t i = 0; i < row->length; i++) {
    const int one = cuf_code_at (a, i, bytes), other = cuf_code_at (b, i, bytes),
              third = cuf_code_at (own, i, bytes);

    cuf_set_code (best, i, bytes,
        erodes ? cuf_min (cuf_min (one, other), third) : cuf_max (cuf_max (one, other), third));
  }
  row->codes = best;
}

static int
count_steps (const uint8_t *widenings, const CufHalo *halo)
{
  int steps = halo->reach_y;

  for (int distance = 0; distance <= halo->reach_y && halo->reach_x > 0; distance++)
    steps += widenings[distance];
  return steps;
}

CUF_INLINE void
grow (bool erodes, int bytes, const uint8_t *widenings, const CufWindow *window, int y, Row *row)
{
  const ptrdiff_t channels = window->halo->grid.channels, step = channels * bytes;
  ptrdiff_t spent = 0;

  for (int distance = 0; distance <= window->halo->reach_y; distance++) {
    if (distance > 0)
      take_best (erodes, bytes, row, cuf_window_row (window, y - distance) + spent,
          cuf_window_row (window, y + distance) + spent);
    for (int i = 0; i < widenings[distance] && window->margin > 0; i++, spent += step) {
      row->length -= 2 * channels;
      take_best (erodes, bytes, row, row->codes + step, row->codes + 2 * step);
    }
  }
}

CUF_INLINE void
take_distance (const uint8_t *other, CufBits bits, int bytes, int count, uint8_t *restrict codes)
{
  for (int i = 0; i < count; i++)
    cuf_set_code (codes, i, bytes,
        cuf_abs (cuf_code_at (codes, i, bytes) -
            cuf_bits_decode (bytes == 1 ? (CufBits){ 8 } : bits, cuf_code_at (other, i, bytes))));
}

CUF_INLINE void
morph_part (const CufMorphologyJob *job, const CufMorphologyPart *part, int bytes, void *scratch,
    CufSlice slice)
{
  const CufWindow window =
      cuf_window (&part->src, scratch, cuf_slice_first (slice, part->dst.height));
  const ptrdiff_t length = (ptrdiff_t) cuf_window_length (&part->src);
  const int steps = count_steps (job->widenings, &part->src);
  uint8_t *spare = window.rows + cuf_window_bytes (&part->src);

  CUF_FOR_EACH_IN_SLICE (y, slice, part->dst.height) {
    uint8_t *out = cuf_grid_row (&part->dst, y);
    Row row = { cuf_window_row (&window, y), length, { spare, spare + length * bytes }, steps,
      out };

    cuf_window_move (&window, y);
    if (steps == 0)
      memcpy (out, row.codes, length * bytes);
    else if (job->erodes)
      grow (true, bytes, job->widenings, &window, y, &row);
    else
      grow (false, bytes, job->widenings, &window, y, &row);
    if (part->other.data)
      take_distance (cuf_grid_row (&part->other, y), part->src.bits, bytes, window.samples, out);
    cuf_window_encode (&window, out);
    if (part->kept_bits)
      cuf_keep_bits (
          out, cuf_grid_row (&part->input, y), cuf_grid_row_bytes (&part->dst), part->kept_bits);
  }
}

static void
morph (const void *data, void *scratch, CufSlice slice)
{
  const CufMorphologyJob *job = data;

  for (const CufMorphologyPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (part->dst.sample_bytes == 1)
      morph_part (job, part, 1, scratch, slice);
    else
      morph_part (job, part, 2, scratch, slice);
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_morphology_cpu, morph, scratch_bytes, .is_sliced = true);
