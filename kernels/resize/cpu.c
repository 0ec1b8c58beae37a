/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize on the CPU, an output row at a time. */
#include "kernels/resize/kernels.h"

typedef struct {
  int64_t *sums;
  int32_t *middles;
  int32_t *levels; /* CUF_MAX_CHANNELS for each output pixel */
} Rows;

static size_t
scratch_bytes (const void *data)
{
  const CufResizeJob *job = data;
  const int in_width = job->src[0].width, out_width = job->dst[0].width;

  return CUF_MAX_CHANNELS *
      ((in_width + 1) * (sizeof (int64_t) + sizeof (int32_t)) + out_width * sizeof (int32_t));
}

/* These two filter every sample of a row, whichever grid it belongs to, so that they vectorise. */
static void
filter_byte_columns (
    const CufGrid *grid, CufSpan span, const int32_t *weights, int32_t *restrict middles)
{
  const int count = cuf_grid_row_bytes (grid);

  memset (middles, 0, count * sizeof *middles);
  for (int tap = 0; tap < span.count; tap++) {
    const uint8_t *restrict row = cuf_grid_row (grid, span.first + tap);
    const int16_t weight = (int16_t) weights[tap];

    for (int i = 0; i < count; i++)
      middles[i] += weight * row[i];
  }
  for (int i = 0; i < count; i++)
    middles[i] = cuf_round_shift (middles[i], cuf_resize_middle_shift (false, 8));
}

static void
filter_any_columns (const CufResizeJob *job, const CufGrid *grid, CufSpan span,
    const int32_t *weights, const Rows *rows)
{
  const int bytes = grid->sample_bytes, count = cuf_grid_row_bytes (grid) / bytes;
  const int shift = cuf_resize_middle_shift (job->wide, job->in_bits.depth);
  const CufBits bits = job->in_bits;
  int64_t *restrict sums = rows->sums;

  memset (sums, 0, count * sizeof *sums);
  for (int tap = 0; tap < span.count; tap++) {
    const uint8_t *row = cuf_grid_row (grid, span.first + tap);
    const int64_t weight = weights[tap];

    for (ptrdiff_t i = 0; i < count; i++)
      sums[i] += weight * cuf_bits_decode (bits, cuf_load_sample (row + i * bytes, bytes));
  }
  for (int i = 0; i < count; i++)
    rows->middles[i] = (int32_t) cuf_round_shift64 (sums[i], shift);
}

CUF_INLINE void
filter_row (const CufResizeJob *job, const CufResizePart *part, const CufResizeAxis *axis,
    const int32_t *middles, ptrdiff_t step, int32_t *restrict levels)
{
  const CufSpan *spans = cuf_resize_spans (job, axis);
  const CufRect content = part->content;
  const bool wide = job->wide;

  for (ptrdiff_t x = content.x; x < content.x + content.width; x++) {
    const int32_t *weights = cuf_resize_weights (job, axis, (int) x),
                  *in = middles + spans[x].first * step;
    int64_t sum = 0;

    for (int tap = 0; tap < spans[x].count; tap++)
      sum += (int64_t) weights[tap] * in[tap * step];
    levels[x * CUF_MAX_CHANNELS] = cuf_resize_level (wide, sum);
  }
}

static void
find_levels (const CufResizeJob *job, const CufResizePart *part, int y, const Rows *rows)
{
  int32_t *levels = rows->levels;

  for (const CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
       source++) {
    const CufSpan span = cuf_resize_spans (job, &source->y)[y];
    const int32_t *weights = cuf_resize_weights (job, &source->y, y);

    for (int i = 0; i < source->n_grids; i++) {
      const CufGrid *grid = &job->src[source->first_grid + i];

      if (grid->sample_bytes == 1 && !job->wide)
        filter_byte_columns (grid, span, weights, rows->middles);
      else
        filter_any_columns (job, grid, span, weights, rows);
      for (int c = 0; c < grid->channels; c++)
        filter_row (job, part, &source->x,
            rows->middles + c * grid->channel_step / grid->sample_bytes,
            grid->step / grid->sample_bytes, levels++);
    }
  }
}

static void
write_row (
    const CufResizeJob *job, const CufResizePart *part, int output, int y, const int32_t *levels)
{
  const CufResizeOutput target = part->outputs[output];
  const CufGrid grid = job->dst[target.grid];
  const CufRect content = part->content;
  const CufBits bits = job->out_bits;
  const bool direct = part->direct;
  uint8_t *at = cuf_grid_at (&grid, 0, y, target.channel);

  for (int x = 0; x < grid.width; x++, at += grid.step, levels += CUF_MAX_CHANNELS) {
    int sample = target.border;

    if (cuf_rect_contains (&content, x, y))
      sample = direct ? cuf_bits_encode (bits, cuf_resize_direct_code (levels[output], bits.depth))
                      : cuf_resize_finish (part, bits, output, levels, CUF_MAX_CHANNELS);
    cuf_store_sample (at, grid.sample_bytes, sample);
  }
}

static void
resize (const void *data, void *scratch)
{
  const CufResizeJob *job = data;
  const size_t in_samples = (size_t) (job->src[0].width + 1) * CUF_MAX_CHANNELS;
  Rows rows = { .sums = scratch };

  rows.middles = (int32_t *) (rows.sums + in_samples);
  rows.levels = rows.middles + in_samples;
  memset (rows.levels, 0, sizeof *rows.levels * CUF_MAX_CHANNELS * job->dst[0].width);

  for (const CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    for (int y = 0; y < part->height; y++) {
      if (cuf_rect_contains (&part->content, part->content.x, y))
        find_levels (job, part, y, &rows);
      for (int output = 0; output < part->n_outputs; output++)
        write_row (job, part, output, y, rows.levels);
    }
  }
}

const CufCpuKernel cuf_resize_cpu = { resize, scratch_bytes };
