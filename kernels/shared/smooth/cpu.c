/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A separable blur on the CPU: for each row, down the window's columns and then across their sums.
 *
 * A box costs little more for being large. Its sums down are kept from row to row, and its sums
 * across double in width with each pass. */
#include "kernels/shared/halo/window.h"
#include "kernels/shared/smooth/box.h"
#include "kernels/shared/smooth/kernels.h"
#include "kernels/vector.h"

/* A row is filtered across in batches, so that the passes stay in the first cache. */
enum {
  BATCH = 1024
};

/* A row of sums, and then the window. */
static size_t
scratch_bytes (const void *data)
{
  const CufSmoothJob *job = data;
  size_t most = 0;

  for (const CufSmoothPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const size_t bytes =
        cuf_window_length (&part->src) * sizeof (uint32_t) + cuf_window_bytes (&part->src);

    most = bytes > most ? bytes : most;
  }
  return most;
}

/* Narrow sums fit 16 bits. */
static void
filter_narrow_down (const CufWindow *window, const uint32_t *taps, int y, uint16_t *restrict sums)
{
  const size_t length = cuf_window_length (window->halo);
  const uint8_t *centre = cuf_window_row (window, y);

  for (size_t i = 0; i < length; i++)
    sums[i] = (uint16_t) (taps[0] * centre[i]);
  for (int tap = 1; tap <= window->halo->reach_y; tap++) {
    const uint8_t *above = cuf_window_row (window, y - tap),
                  *below = cuf_window_row (window, y + tap);
    const uint16_t weight = (uint16_t) taps[tap];

    for (size_t i = 0; i < length; i++)
      sums[i] += (uint16_t) (weight * (above[i] + below[i]));
  }
}

/* The upper and the lower bytes of those are summed apart, so that their totals fit 16 bits too. */
static void
filter_narrow_across (
    const CufSmoothPart *part, const uint16_t *centre, int count, uint8_t *restrict out)
{
  const CufSmoothScale scale = part->scale;
  const uint32_t *taps = part->taps[0];
  uint16_t totals[BATCH], uppers[BATCH];

  for (int i = 0; i < count; i++) {
    totals[i] = (uint16_t) (taps[0] * centre[i]);
    uppers[i] = (uint16_t) (taps[0] * (centre[i] >> 8));
  }
  for (ptrdiff_t tap = 1; tap <= part->src.reach_x; tap++) {
    const uint16_t *left = centre - tap * part->dst.channels,
                   *right = centre + tap * part->dst.channels, weight = (uint16_t) taps[tap];

    for (int i = 0; i < count; i++) {
      totals[i] += (uint16_t) (weight * (uint16_t) (left[i] + right[i]));
      uppers[i] += (uint16_t) (weight * ((left[i] >> 8) + (right[i] >> 8)));
    }
  }

  /* `totals` has wrapped round, but still tells the lower bytes' total. Narrow weights add up to a
   * power of two. */
  const int shift = __builtin_ctz (scale.half) + 1;
  for (int i = 0; i < count; i++) {
    const uint16_t lower = (uint16_t) (totals[i] - (uppers[i] << 8));

    out[i] = (uint8_t) ((((uint32_t) uppers[i] << 8) + lower + scale.half) >> shift);
  }
}

CUF_INLINE void
filter_wide_down (
    const CufWindow *window, const uint32_t *taps, int y, int bytes, uint32_t *restrict sums)
{
  const ptrdiff_t length = (ptrdiff_t) cuf_window_length (window->halo);
  const uint8_t *centre = cuf_window_row (window, y);

  for (ptrdiff_t i = 0; i < length; i++)
    sums[i] = taps[0] * cuf_code_at (centre, i, bytes);
  for (int tap = 1; tap <= window->halo->reach_y; tap++) {
    const uint8_t *above = cuf_window_row (window, y - tap),
                  *below = cuf_window_row (window, y + tap);

    for (ptrdiff_t i = 0; i < length; i++)
      sums[i] += taps[tap] * (cuf_code_at (above, i, bytes) + cuf_code_at (below, i, bytes));
  }
}

CUF_INLINE void
filter_wide_across (
    const CufSmoothPart *part, const uint32_t *centre, int count, int bytes, uint8_t *restrict out)
{
  const CufSmoothScale scale = part->scale;
  const uint32_t *taps = part->taps[0];
  uint64_t totals[BATCH];

  for (int i = 0; i < count; i++)
    totals[i] = scale.half + (uint64_t) taps[0] * centre[i];
  for (ptrdiff_t tap = 1; tap <= part->src.reach_x; tap++) {
    const ptrdiff_t distance = tap * part->dst.channels;

    for (int i = 0; i < count; i++)
      totals[i] += taps[tap] * ((uint64_t) centre[i - distance] + centre[i + distance]);
  }
  for (int i = 0; i < count; i++)
    cuf_set_code (out, i, bytes,
        (int) cuf_smooth_divide ((uint32_t) (totals[i] >> scale.first_shift), scale));
}

/* A box's weights are 1, but a lone one is 2. The centre of a Gaussian's is even. */
static bool
is_box (const CufSmoothPart *part)
{
  return part->taps[0][0] == 1 || part->taps[1][0] == 1;
}

CUF_INLINE void
move_box_down (const CufWindow *window, int y, int bytes, uint32_t *restrict sums)
{
  const ptrdiff_t length = (ptrdiff_t) cuf_window_length (window->halo);
  const uint8_t *leaving = cuf_window_row (window, y - window->halo->reach_y - 1),
                *coming = cuf_window_row (window, y + window->halo->reach_y);

  for (ptrdiff_t i = 0; i < length; i++)
    sums[i] += cuf_code_at (coming, i, bytes) - cuf_code_at (leaving, i, bytes);
}

/* Follows the bits of the width from the top: each doubles the sums' width, and a 1 adds a column.
 */
CUF_INLINE void
sum_box_across (
    const CufSmoothPart *part, const uint32_t *columns, int count, int bytes, uint8_t *restrict out)
{
  const CufSmoothScale scale = part->scale;
  const ptrdiff_t channels = part->dst.channels, width = 2 * part->src.reach_x + 1;
  _Alignas(64) uint32_t spares[2][BATCH + (CUF_MAX_BOX_SIZE + 1) * CUF_MAX_CHANNELS];
  const uint32_t *sums = columns;

  /* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): each pass writes all that the
   * next one reads */
  for (int bit = 30 - __builtin_clz (width); bit > 0; bit--) {
    const ptrdiff_t half = (width >> (bit + 1)) * channels,
                    length = count + (width - (width >> bit)) * channels;
    uint32_t *restrict wider = spares[sums == spares[0]];

    if (width >> bit & 1) {
      for (ptrdiff_t i = 0; i < length; i++)
        wider[i] = sums[i] + sums[i + half] + columns[i + 2 * half];
    } else {
      for (ptrdiff_t i = 0; i < length; i++)
        wider[i] = sums[i] + sums[i + half];
    }
    sums = wider;
  }
  for (ptrdiff_t i = 0, half = width / 2 * channels; i < count; i++)
    cuf_set_code (out, i, bytes,
        (int) cuf_smooth_divide (
            sums[i] + sums[i + half] + columns[i + 2 * half] + scale.half, scale));
  /* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
}

CUF_INLINE void
smooth_part (const CufSmoothPart *part, bool narrow, int bytes, void *scratch, CufSlice slice)
{
  const size_t length = cuf_window_length (&part->src);
  uint32_t *sums = scratch;
  const CufWindow window =
      cuf_window (&part->src, sums + length, cuf_slice_first (slice, part->dst.height));

  CUF_FOR_EACH_IN_SLICE (y, slice, part->dst.height) {
    uint8_t *out = cuf_grid_row (&part->dst, y);

    cuf_window_move (&window, y);
    if (is_box (part) && part->src.reach_y > 0 && y > window.first_row)
      move_box_down (&window, y, bytes, sums);
    else if (narrow)
      filter_narrow_down (&window, part->taps[1], y, scratch);
    else
      filter_wide_down (&window, part->taps[1], y, bytes, sums);
    for (ptrdiff_t x = 0; x < window.samples; x += BATCH) {
      const int count = cuf_min (BATCH, window.samples - (int) x);

      if (is_box (part) && part->src.reach_x > 0)
        sum_box_across (part, sums + x, count, bytes, out + x * bytes);
      else if (narrow)
        filter_narrow_across (part, (uint16_t *) scratch + window.margin + x, count, out + x);
      else
        filter_wide_across (part, sums + window.margin + x, count, bytes, out + x * bytes);
    }
    cuf_window_encode (&window, out);
  }
}

/* Only a GPU takes a woven grid, so this runs only where a simulated one stands in. */
static void
smooth_woven (const CufSmoothPart *part, CufSlice slice)
{
  const CufHalo *src = &part->src;

  CUF_FOR_EACH_IN_SLICE (y, slice, part->dst.height) {
    for (int i = 0; i < cuf_grid_row_bytes (&part->dst); i++) {
      const bool is_chroma = cuf_halo_is_chroma (src, i % 4);
      const int filter = is_chroma ? CUF_SMOOTH_CHROMA : CUF_SMOOTH_ACROSS,
                reach = part->radii[filter], spacing = is_chroma ? 4 : 2;
      uint32_t sum = part->scale.half;

      for (int dy = -src->reach_y; dy <= src->reach_y; dy++) {
        for (int dx = -reach; dx <= reach; dx++)
          sum += part->taps[CUF_SMOOTH_DOWN][cuf_abs (dy)] * part->taps[filter][cuf_abs (dx)] *
              cuf_halo_code (src, i + dx * spacing, y + dy);
      }
      cuf_grid_row (&part->dst, y)[i] = (uint8_t) cuf_smooth_divide (sum, part->scale);
    }
  }
}

static void
smooth (const void *data, void *scratch, CufSlice slice)
{
  const CufSmoothJob *job = data;

  for (const CufSmoothPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    const bool narrow = job->arithmetic == CUF_SMOOTH_NARROW && !is_box (part);

    if (part->src.chroma_bits)
      smooth_woven (part, slice);
    else if (part->dst.sample_bytes == 1)
      smooth_part (part, narrow, 1, scratch, slice);
    else
      smooth_part (part, false, 2, scratch, slice);
  }
}

CUF_DEFINE_VECTOR_KERNEL (cuf_smooth_cpu, smooth, scratch_bytes, .is_sliced = true);
