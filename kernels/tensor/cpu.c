/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slot is made row by row. Each source is filtered down into one row of floats, and along that
 * into the row's components. */
#include "kernels/tensor/kernels.h"

typedef struct {
  int32_t byte_sums[CUF_MAX_SIZE * CUF_MAX_CHANNELS * sizeof (uint16_t)];
  float column_means[CUF_MAX_SIZE * CUF_MAX_CHANNELS];
  float components[CUF_COLORS][CUF_MAX_SIZE];
  uint8_t weighed[CUF_MAX_SIZE * CUF_MAX_CHANNELS];
} Scratch;

static size_t
scratch_bytes (const void *job)
{
  return sizeof (Scratch);
}

/* The CPU backend is given a weighed copy, so this weighs only for a simulated GPU. */
static const uint8_t *
read_row (const CufTensorSource *source, int y, Scratch *scratch)
{
  const uint8_t *row = cuf_grid_row (&source->grid, y);
  const CufWeighing weighing = source->weighing;

  if (!weighing.alpha_bits || cuf_row_is_opaque (weighing.alpha_bits, row, source->grid.width))
    return row;
  cuf_weigh_row (weighing, row, source->grid.width, scratch->weighed);
  return scratch->weighed;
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
    const uint8_t *restrict row = read_row (source, tap, scratch);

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

/* Turns the row's components into codes, in their place. */
static void
find_codes (const CufTensorJob *job, const CufTensorSlot *slot, Scratch *scratch)
{
  float (*row)[CUF_MAX_SIZE] = scratch->components;
  /* A copy, which the compiler knows that no store changes. */
  CufTensorSlot own;

  memcpy (&own, slot, offsetof (CufTensorSlot, sources));
  for (int x = 0; x < own.content.width; x++) {
    float pixel[] = { row[0][x], row[1][x], row[2][x] };

    if (own.light)
      cuf_slot_change_light (job, &own, pixel);
    for (int c = 0; c < CUF_COLORS; c++)
      row[c][x] = own.light ? pixel[c] : cuf_slot_code (&own, cuf_slot_mix (&own, c, pixel));
  }
}

static void
store_row (const CufTensorJob *job, const CufTensorSlot *slot, int index, CufTurnedOrder order,
    int y, const Scratch *scratch)
{
  /* Copies, which the compiler knows that no store changes. */
  const CufTensorJob own_job = *job;
  const CufRect content = slot->content;

  for (int c = 0; c < own_job.channels; c++) {
    uint8_t *channel = cuf_slot_channel (job, index, c);
    ptrdiff_t at = (ptrdiff_t) (order.origin + y * order.step_y) * own_job.pixel_bytes;

    for (int x = 0; x < order.width; x++, at += (ptrdiff_t) order.step_x * own_job.pixel_bytes) {
      const float code = cuf_rect_contains (&content, x, y) ? scratch->components[c][x - content.x]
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
      if (cuf_rect_contains (&slot->content, slot->content.x, y)) {
        find_components (slot, y - slot->content.y, cubic, scratch);
        find_codes (job, slot, scratch);
      }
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
