/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slot is made row by row. Each source is filtered down into one row of floats, and along that
 * into the row's components. */
#include "kernels/tensor/kernels.h"

typedef struct {
  int32_t byte_sums[CUF_MAX_SIZE * CUF_MAX_CHANNELS * sizeof (uint16_t)];
  float column_means[CUF_MAX_SIZE * CUF_MAX_CHANNELS];
  float components[CUF_COLORS][CUF_MAX_SIZE];
} Scratch;

static size_t
scratch_bytes (const void *job)
{
  return sizeof (Scratch);
}

CUF_INLINE void
filter_down (const CufTensorSource *source, int y, bool cubic, int sample_bytes, Scratch *scratch)
{
  const CufTaps taps = cuf_taps (&source->y, y);
  const int bytes = cuf_grid_row_bytes (&source->grid);
  const uint32_t mask = source->data_mask;
  int32_t *restrict sums = scratch->byte_sums, total = 0;

  memset (sums, 0, bytes * sizeof *sums);
  for (int tap = taps.first; tap <= taps.last; tap++) {
    const int16_t weight = (int16_t) cuf_row_weight (source, &taps, tap, cubic);
    const uint8_t *restrict row = cuf_grid_row (&source->grid, tap);

    total += weight;
    for (int i = 0; i < bytes; i += sample_bytes) {
      for (int b = 0; b < sample_bytes; b++)
        sums[i + b] += weight * (uint8_t) (row[i + b] & mask >> 8 * b);
    }
  }

  const float share = 1 / (float) total;
  for (int i = 0; i < bytes / sample_bytes; i++)
    scratch->column_means[i] = cuf_column_sum (sums, i, sample_bytes) * share;
}

CUF_INLINE void
filter_along (const CufTensorSource *source, int width, bool cubic, Scratch *scratch)
{
  const int step = source->grid.step / source->grid.sample_bytes;

  for (int x = 0; x < width; x++) {
    const CufTaps taps = cuf_taps (&source->x, x);
    float sums[CUF_COLORS] = { 0 }, total = 0;

    for (int tap = taps.first; tap <= taps.last; tap++) {
      const float weight =
          cuf_tap_weight (&taps, (float) (tap - taps.whole), source->x.slope, cubic);

      total += weight;
      for (int c = 0; c < CUF_COLORS; c++) {
        if (source->places[c] >= 0)
          sums[c] += weight * scratch->column_means[tap * step + source->places[c]];
      }
    }

    const float share = 1 / total;
    for (int c = 0; c < CUF_COLORS; c++) {
      if (source->places[c] >= 0)
        scratch->components[c][x] = sums[c] * share;
    }
  }
}

CUF_INLINE void
find_components (const CufTensorSlot *slot, int y, bool cubic, Scratch *scratch)
{
  for (int c = 0; c < CUF_COLORS; c++)
    memset (scratch->components[c], 0, slot->content.width * sizeof (float));
  for (const CufTensorSource *source = slot->sources; source < slot->sources + slot->n_sources;
       source++) {
    if (source->grid.sample_bytes == 1)
      filter_down (source, y, cubic, 1, scratch);
    else
      filter_down (source, y, cubic, 2, scratch);
    filter_along (source, slot->content.width, cubic, scratch);
  }
}

static void
store_row (const CufTensorJob *job, const CufTensorSlot *slot, int index, CufTurnedOrder order,
    int y, const Scratch *scratch)
{
  /* Copies, which the compiler knows that no store changes. */
  const CufTensorJob own_job = *job;
  CufTensorSlot own_slot;

  memcpy (&own_slot, slot, offsetof (CufTensorSlot, sources));
  for (int c = 0; c < own_job.channels; c++) {
    uint8_t *channel = cuf_slot_channel (job, index, c);
    ptrdiff_t at = (ptrdiff_t) (order.origin + y * order.step_y) * own_job.pixel_bytes;

    for (int x = 0; x < order.width; x++, at += (ptrdiff_t) order.step_x * own_job.pixel_bytes) {
      const int i = x - own_slot.content.x;
      const float code = cuf_rect_contains (&own_slot.content, x, y)
          ? cuf_slot_code (&own_slot, c, scratch->components[0][i], scratch->components[1][i],
                scratch->components[2][i])
          : own_job.border[c];

      cuf_slot_store (&own_job, own_job.type, channel + at, c, code);
    }
  }
}

CUF_INLINE void
make_slots (const CufTensorJob *job, bool cubic, Scratch *scratch, CufSlice slice)
{
  for (int i = 0; i < job->n_slots; i++) {
    const CufTensorSlot *slot = cuf_tensor_slot (job, i);
    const CufTurnedOrder order = cuf_turned_order (slot->turn, job->width, job->height);

    CUF_FOR_EACH_IN_SLICE (y, slice, order.height) {
      if (cuf_rect_contains (&slot->content, slot->content.x, y))
        find_components (slot, y - slot->content.y, cubic, scratch);
      store_row (job, slot, i, order, y, scratch);
    }
  }
}

static void
run_linear (const void *job, void *scratch, CufSlice slice)
{
  make_slots (job, false, scratch, slice);
}

static void
run_cubic (const void *job, void *scratch, CufSlice slice)
{
  make_slots (job, true, scratch, slice);
}

const CufCpuKernel cuf_tensor_linear_cpu = { run_linear, scratch_bytes, .is_sliced = true };
const CufCpuKernel cuf_tensor_cubic_cpu = { run_cubic, scratch_bytes, .is_sliced = true };
