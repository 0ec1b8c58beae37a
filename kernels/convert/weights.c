/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/convert/weights.h"

/* Stores an output's weights with so many bits of fraction, from the input `first` on. False unless
 * that is exact, and each lies within `room` of that input. */
static bool
read_weights (const CufResizeJob *resize, const CufResizeAxis *axis, const CufAxisFilter *filter,
    int output, int first, int room, int bits, uint16_t *to)
{
  const int unit = 1 << ((resize->wide ? CUF_WIDE_WEIGHT_BITS : CUF_NARROW_WEIGHT_BITS) - bits);
  const CufTapSpan span = cuf_resize_span (axis, output);
  int32_t weights[2 * CUF_CONVERT_MAX_PAIRS];

  if (span.count > CUF_N_ELEMENTS (weights))
    return false;
  cuf_filter_weigh (filter, resize->wide, output, span, weights);
  memset (to, 0, room * sizeof *to);
  for (int i = 0; i < span.count; i++) {
    const int place = span.first + i - first;

    if (weights[i] == 0)
      continue;
    if (weights[i] < 0 || weights[i] % unit != 0 || place < 0 || place >= room)
      return false;
    to[place] = (uint16_t) (weights[i] / unit);
  }
  return true;
}

/* An output's words, from weights with so many further bits. */
static bool
read_output (const CufInputReading *reading, int cell, int x, int further_bits, uint32_t *words)
{
  const CufInputShape shape = reading->shape;
  uint16_t weights[2 * CUF_CONVERT_MAX_PAIRS];

  if (!read_weights (reading->resize, &reading->source->x, &reading->filters[0],
          cell * shape.outputs + x, cell * shape.inputs + 2 * cuf_window_start (shape, x),
          2 * cuf_window_pairs (shape), CUF_CONVERT_WEIGHT_BITS + further_bits, weights))
    return false;
  memset (words, 0, CUF_CONVERT_MAX_PAIRS * sizeof *words);
  for (int i = 0; i < 2 * cuf_window_pairs (shape); i++) {
    const uint32_t whole = weights[i] >> further_bits,
                   further = weights[i] - (whole << further_bits);

    words[i / 2] |= (whole | further << 16) << 8 * (i % 2);
  }
  return true;
}

static bool
read_cell (const CufInputReading *reading, int cell, CufInputWeights *input)
{
  for (int x = 0; x < reading->shape.outputs; x++) {
    if (!read_output (reading, cell, x, 0, input->across[x]))
      return false;
  }
  return true;
}

static bool
read_row (const CufInputReading *reading, int y, CufInputWeights *input)
{
  const CufResizeJob *resize = reading->resize;
  const CufTapSpan span = cuf_resize_span (&reading->source->y, y);
  const int phase = y % CUF_CONVERT_PERIOD;
  uint16_t weights[CUF_CONVERT_MAX_TAPS];

  if (span.count > reading->shape.most_taps ||
      !read_weights (resize, &reading->source->y, &reading->filters[1], y, span.first, span.count,
          cuf_convert_down_bits (resize->in_bits.depth > 8), weights))
    return false;
  input->top[phase] = span.first - y / CUF_CONVERT_PERIOD * input->advance;
  input->taps[phase] = span.count;
  for (int i = 0; i < span.count; i++)
    input->down[phase][i] = (uint8_t) weights[i];
  return true;
}

typedef bool (*Read) (const CufInputReading *reading, int index, CufInputWeights *input);

static bool
repeats (const CufInputReading *reading, Read read, int index, const CufInputWeights *input)
{
  CufInputWeights own = *input;

  return read (reading, index, &own) && memcmp (&own, input, sizeof own) == 0;
}

/* Whether a period of items from `first` on repeats the pattern. */
static bool
all_repeat (
    const CufInputReading *reading, Read read, int first, int period, const CufInputWeights *input)
{
  for (int i = first; i < first + period; i++) {
    if (!repeats (reading, read, i, input))
      return false;
  }
  return true;
}

/* Takes `period` items from the middle as the pattern. Only those near an edge can differ. */
static bool
find_pattern (const CufInputReading *reading, Read read, int period, CufInputWeights *input,
    CufStretch *stretch)
{
  const int middle = (stretch->first + stretch->end - period) / 2;

  if (stretch->end - stretch->first < period)
    return false;
  for (int i = middle; i < middle + period; i++) {
    if (!read (reading, i, input))
      return false;
  }
  while (stretch->first < middle && !all_repeat (reading, read, stretch->first, period, input))
    stretch->first++;
  while (stretch->end > middle + period &&
      !all_repeat (reading, read, stretch->end - period, period, input))
    stretch->end--;
  return true;
}

bool
cuf_input_plan (
    CufInputWeights *input, const CufInputReading *reading, CufStretch *cells, CufStretch *rows)
{
  *input = (CufInputWeights){ .advance = (int32_t) cuf_round_shift64 (
                                  reading->source->y.stride * CUF_CONVERT_PERIOD, 32) };
  return find_pattern (reading, read_cell, 1, input, cells) &&
      find_pattern (reading, read_row, CUF_CONVERT_PERIOD, input, rows);
}

static bool
output_repeats (const CufInputReading *reading, int cell, int x, const CufInputWeights *input)
{
  uint32_t words[CUF_CONVERT_MAX_PAIRS];

  return read_output (reading, cell, x, 0, words) &&
      memcmp (words, input->across[x], sizeof words) == 0;
}

bool
cuf_input_plan_end (CufInputWeights *input, const CufInputReading *reading, int cell)
{
  const CufInputShape shape = reading->shape;
  const int side = cell > 0, end = shape.has_halo ? side * (shape.outputs - 1) : -1;
  /* Wide arithmetic would round sums with further bits. */
  const int further_bits = reading->resize->wide ? 0 : CUF_CONVERT_END_BITS;

  /* A direct part rounds the integer, which a float of all its bits might not equal. */
  input->end_mask = reading->is_direct ? ~0U << CUF_CONVERT_END_BITS : ~0U;
  for (int x = 0; x < shape.outputs; x++) {
    if (x != end && !output_repeats (reading, cell, x, input))
      return false;
  }
  return end < 0 || read_output (reading, cell, end, further_bits, input->ends[side]);
}
