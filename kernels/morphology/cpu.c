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
    const size_t bytes =
        cuf_window_bytes (&part->src) + 2 * cuf_window_length (&part->src) * sizeof (uint16_t);

    most = bytes > most ? bytes : most;
  }
  return most;
}

/* A row while it grows. Each widening takes a pixel off both ends of its margins. */
typedef struct {
  const uint16_t *codes;
  ptrdiff_t length;
  uint16_t *spare[2];
} Row;

CUF_INLINE void
take_best (bool erodes, Row *row, const uint16_t *a, const uint16_t *b)
{
  const uint16_t *own = row->codes;
  uint16_t *restrict best = row->spare[own == row->spare[0]];

  for (ptrdiff_t i = 0; i < row->length; i++) {
    const uint16_t other = (a[i] < b[i]) == erodes ? a[i] : b[i];

    best[i] = (own[i] < other) == erodes ? own[i] : other;
  }
  row->codes = best;
}

CUF_INLINE void
grow (bool erodes, const uint8_t *widenings, const CufWindow *window, int y, Row *row)
{
  const ptrdiff_t channels = window->halo->grid.channels;
  ptrdiff_t spent = 0;

  for (int distance = 0; distance <= window->halo->reach_y; distance++) {
    if (distance > 0)
      take_best (erodes, row, cuf_window_row (window, y - distance) + spent,
          cuf_window_row (window, y + distance) + spent);
    for (int i = 0; i < widenings[distance] && window->margin > 0; i++, spent += channels) {
      row->length -= 2 * channels;
      take_best (erodes, row, row->codes + channels, row->codes + 2 * channels);
    }
  }
}

static const uint16_t *
distance_from_other (const CufMorphologyPart *part, int y, const Row *row)
{
  const uint8_t *other = cuf_grid_row (&part->other, y);
  const int bytes = part->other.sample_bytes;
  uint16_t *restrict distances = row->spare[row->codes == row->spare[0]];

  for (ptrdiff_t i = 0; i < row->length; i++)
    distances[i] = (uint16_t) cuf_abs (row->codes[i] -
        cuf_bits_decode (part->src.bits, cuf_load_sample (other + i * bytes, bytes)));
  return distances;
}

static void
morph (const void *data, void *scratch, CufSlice slice)
{
  const CufMorphologyJob *job = data;

  for (const CufMorphologyPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const CufWindow window =
        cuf_window (&part->src, scratch, cuf_slice_first (slice, part->dst.height));
    const ptrdiff_t length = (ptrdiff_t) cuf_window_length (&part->src);
    uint16_t *spare = window.rows + cuf_window_bytes (&part->src) / sizeof *spare;

    CUF_FOR_EACH_IN_SLICE (y, slice, part->dst.height) {
      Row row = { cuf_window_row (&window, y), length, { spare, spare + length } };

      cuf_window_move (&window, y);
      if (job->erodes)
        grow (true, job->widenings, &window, y, &row);
      else
        grow (false, job->widenings, &window, y, &row);
      cuf_window_store (&window, &part->dst, y,
          part->other.data ? distance_from_other (part, y, &row) : row.codes);
      if (part->kept_bits)
        cuf_keep_bits (cuf_grid_row (&part->dst, y), cuf_grid_row (&part->input, y),
            cuf_grid_row_bytes (&part->dst), part->kept_bits);
    }
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_morphology_cpu, morph, scratch_bytes, .is_sliced = true);
