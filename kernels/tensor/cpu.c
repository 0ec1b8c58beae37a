/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slot is made row by row. Each source is filtered down into one row of floats, and along that
 * into the row's components. */
#include "kernels/tensor/kernels.h"
#include "kernels/vector.h"

/* A source's filter along its rows, which is the same for each. */
typedef struct {
  struct {
    int32_t first, count;
    float share; /* of the weights' total */
  } outputs[CUF_MAX_SIZE];
  /* An output has up to 4 taps for each input that it steps over, or 4, and one for the rounding.
   */
  float weights[6 * CUF_MAX_SIZE];
} RowFilter;

typedef struct {
  RowFilter filters[CUF_COLORS];
  int32_t byte_sums[CUF_MAX_SIZE * CUF_MAX_CHANNELS * sizeof (uint16_t)];
  float column_means[(CUF_MAX_SIZE + 1) * CUF_MAX_CHANNELS];
  float pixels[CUF_MAX_SIZE][CUF_MAX_CHANNELS];
  float components[CUF_COLORS][CUF_MAX_SIZE];
  float codes[CUF_MAX_SIZE]; /* of one channel, with the border */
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
  memset (scratch->column_means + bytes / sample_bytes, 0, CUF_MAX_CHANNELS * sizeof (float));
}

CUF_INLINE void
make_row_filter (const CufTensorAxis *axis, int width, bool cubic, RowFilter *filter)
{
  float *weight = filter->weights;

  for (int x = 0; x < width; x++) {
    const CufTaps taps = cuf_taps (axis, x);
    float total = 0;

    for (int tap = taps.first; tap <= taps.last; tap++) {
      *weight = cuf_tap_weight (&taps, (float) (tap - taps.whole), axis->slope, cubic);
      total += *weight++;
    }
    filter->outputs[x].first = taps.first;
    filter->outputs[x].count = taps.last - taps.first + 1;
    filter->outputs[x].share = 1 / total;
  }
}

/* Four samples from each pixel's first on are one vector, whichever of them are components. */
static void
filter_along (const CufTensorSource *source, const RowFilter *filter, int width, Scratch *scratch)
{
  typedef float Samples __attribute__ ((vector_size (CUF_MAX_CHANNELS * sizeof (float))));
  const ptrdiff_t step = source->grid.step / source->grid.sample_bytes;
  const float *weight = filter->weights;

  for (int x = 0; x < width; x++) {
    const float *means = scratch->column_means + filter->outputs[x].first * step;
    Samples sums = { 0 }, samples;

    for (int tap = 0; tap < filter->outputs[x].count; tap++, means += step) {
      memcpy (&samples, means, sizeof samples);
      sums += *weight++ * samples;
    }
    sums *= filter->outputs[x].share;
    memcpy (scratch->pixels[x], &sums, sizeof sums);
  }
  for (int c = 0; c < CUF_COLORS; c++) {
    const int place = source->places[c];

    for (int x = 0; place >= 0 && x < width; x++)
      scratch->components[c][x] = scratch->pixels[x][place];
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
    filter_along (source, &scratch->filters[source - slot->sources], slot->content.width, scratch);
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
  for (int x = 0; own.light && x < own.content.width; x++) {
    float pixel[] = { row[0][x], row[1][x], row[2][x] };

    cuf_slot_change_light (job, &own, pixel);
    for (int c = 0; c < CUF_COLORS; c++)
      row[c][x] = pixel[c];
  }
  for (int c = 0; !own.light && !own.converts && c < CUF_COLORS; c++) {
    for (int x = 0; x < own.content.width; x++)
      row[c][x] = cuf_slot_code (&own, row[c][x]);
  }
  for (int x = 0; !own.light && own.converts && x < own.content.width; x++) {
    const float pixel[] = { row[0][x], row[1][x], row[2][x] };

    for (int c = 0; c < CUF_COLORS; c++)
      row[c][x] = cuf_slot_code (&own, cuf_slot_mix (&own, c, pixel));
  }
}

CUF_INLINE void
store_codes (const CufTensorJob *job, CufNumberType type, int channel, const float *codes,
    int count, ptrdiff_t step, uint8_t *restrict out)
{
  for (ptrdiff_t x = 0; x < count; x++)
    cuf_slot_store (job, type, out + x * step, channel, codes[x]);
}

static void
store_row (const CufTensorJob *job, const CufTensorSlot *slot, int index, CufTurnedOrder order,
    int y, Scratch *scratch)
{
  const CufRect content = slot->content;
  const bool has_content = cuf_rect_contains (&content, content.x, y);
  const ptrdiff_t step = (ptrdiff_t) order.step_x * job->pixel_bytes;
  const bool has_border = !has_content || content.width < order.width;

  for (int c = 0; c < job->channels; c++) {
    uint8_t *out = cuf_slot_channel (job, index, c) +
        (ptrdiff_t) (order.origin + y * order.step_y) * job->pixel_bytes;
    const float border = job->border[c];
    float *codes = has_border ? scratch->codes : scratch->components[c];

    for (int x = 0; has_border && x < order.width; x++)
      codes[x] = border;
    if (has_border && has_content)
      memcpy (codes + content.x, scratch->components[c], content.width * sizeof *codes);
    if (job->type == CUF_FLOAT32 && step == sizeof (float))
      store_codes (job, CUF_FLOAT32, c, codes, order.width, sizeof (float), out);
    else
      store_codes (job, job->type, c, codes, order.width, step, out);
  }
}

CUF_INLINE void
make_slots (const CufTensorJob *job, bool cubic, Scratch *scratch, CufSlice slice)
{
  for (int i = 0; i < job->n_slots; i++) {
    const CufTensorSlot *slot = cuf_tensor_slot (job, i);
    const CufTurnedOrder order = cuf_turned_order (slot->turn, job->width, job->height);

    for (int source = 0; source < slot->n_sources; source++)
      make_row_filter (
          &slot->sources[source].x, slot->content.width, cubic, &scratch->filters[source]);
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

CUF_DEFINE_VECTOR_KERNEL (cuf_tensor_linear_cpu, run_linear, scratch_bytes, .is_sliced = true);
CUF_DEFINE_VECTOR_KERNEL (cuf_tensor_cubic_cpu, run_cubic, scratch_bytes, .is_sliced = true);
