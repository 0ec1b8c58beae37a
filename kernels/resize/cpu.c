/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The resize on the CPU, an output row at a time: down to middles, across to levels, through the
 * mix to samples, and into the output's grids. From the middles on, each channel has a row of its
 * own. */
#include "kernels/layout.h"
#include "kernels/resize/cpu-avx2.h"
#include "kernels/resize/kernels.h"
#include "kernels/vector.h"

enum {
  SPARE = 2 * CUF_ROW_GROUP, /* at the end of each row of working memory */
  ALIGNMENT = 64
};

/* The rows of levels and of samples start at the content's left edge. */
typedef struct {
  int64_t *sums;
  int16_t *middles, *channel;
  int32_t *levels[CUF_MAX_CHANNELS];
  uint16_t *samples[CUF_MAX_CHANNELS];
  uint8_t *groups[2]; /* of each source */
} Rows;

typedef struct {
  const CufResizeJob *job;
  const CufResizePart *part;
  bool avx2;
  Rows rows;
  bool shifts[2], has_groups[2]; /* by source */
} Work;

static void *
claim (uint8_t *scratch, size_t *used, size_t bytes)
{
  const size_t start = *used;

  *used += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return scratch ? scratch + start : NULL;
}

/* Returns the bytes that the rows take, of `scratch` unless that is NULL. */
static size_t
lay_out (const CufResizeJob *job, uint8_t *scratch, Rows *rows)
{
  /* Past the last middle, a filter may read as many again. */
  const size_t inputs = (size_t) job->src[0].width * CUF_MAX_CHANNELS * 2 + SPARE,
               outputs = job->dst[0].width + SPARE;
  size_t used = 0;

  rows->middles = claim (scratch, &used, inputs * sizeof *rows->middles);
  rows->channel = claim (scratch, &used, inputs * sizeof *rows->channel);
  rows->sums = claim (scratch, &used, inputs * sizeof *rows->sums);
  for (int i = 0; i < CUF_MAX_CHANNELS; i++) {
    rows->levels[i] = claim (scratch, &used, outputs * sizeof *rows->levels[i]);
    rows->samples[i] = claim (scratch, &used, outputs * sizeof *rows->samples[i]);
  }
  for (int i = 0; i < CUF_N_ELEMENTS (rows->groups); i++)
    rows->groups[i] = claim (scratch, &used,
        outputs / CUF_ROW_GROUP *
            group_bytes (
                cuf_max (job->parts[0].sources[i].x.taps, job->parts[1].sources[i].x.taps)));
  return used;
}

static size_t
scratch_bytes (const void *job)
{
  return lay_out (job, NULL, &(Rows){ 0 });
}

static CufRowFilter
row_filter (const Work *work, const CufResizeAxis *axis)
{
  const CufRect content = work->part->content;

  return (CufRowFilter){ content.width, axis->taps, cuf_resize_spans (work->job, axis) + content.x,
    cuf_resize_weights (work->job, axis, content.x) };
}

/* Whether each output is one input, the one after the last output's. */
static bool
is_shift (const CufRowFilter *filter)
{
  for (int x = 0; x < filter->count; x++) {
    if (filter->spans[x].count > 1 || filter->spans[x].first != filter->spans[0].first + x)
      return false;
  }
  return true;
}

static void
filter_across_wide (
    const CufRowFilter *filter, const int64_t *middles, ptrdiff_t step, int32_t *levels)
{
  const int32_t *weights = filter->weights;

  for (int x = 0; x < filter->count; x++, weights += filter->taps) {
    const int64_t *in = middles + filter->spans[x].first * step;
    int64_t sum = 0;

    for (int tap = 0; tap < filter->spans[x].count; tap++)
      sum += weights[tap] * in[tap * step];
    levels[x] = cuf_resize_level (true, sum);
  }
}

CUF_INLINE const int16_t *
pick_every (const int16_t *middles, int step, int count, int16_t *restrict channel)
{
  for (ptrdiff_t x = 0; x < count; x++)
    channel[x] = middles[x * step];
  return channel;
}

/* One channel's middles, side by side. */
static const int16_t *
pick_channel (const Rows *rows, int offset, int step, int count)
{
  const int16_t *first = rows->middles + offset;

  return step == 1 ? first
      : step == 2  ? pick_every (first, 2, count, rows->channel)
      : step == 3  ? pick_every (first, 3, count, rows->channel)
                   : pick_every (first, 4, count, rows->channel);
}

static void
raise_to_levels (const int16_t *middles, int count, int32_t *restrict levels)
{
  for (int x = 0; x < count; x++)
    levels[x] = middles[x] * (1 << CUF_NARROW_WEIGHT_BITS);
}

static Column
column_of (const CufResizeJob *job, const CufResizeSource *source, int grid, int y)
{
  return (Column){ job->src[grid], job->in_bits, cuf_resize_spans (job, &source->y)[y],
    cuf_resize_weights (job, &source->y, y) };
}

CUF_INLINE void
filter_down (const Work *work, Column column, int bytes)
{
  const Rows *rows = &work->rows;

  if (work->job->wide)
    filter_down_wide (column, bytes, rows->sums);
  else if (!work->avx2 || bytes > 1 || column.span.count == 1 ||
      !filter_down_with_avx2 (column, rows->middles))
    filter_down_narrow (column, bytes, (int32_t *) rows->sums, rows->middles);
}

/* Fills in the levels of each channel of one of a source's grids. */
CUF_INLINE void
filter_grid (const Work *work, int source, Column column, int bytes, int32_t *const *levels)
{
  const CufRowFilter filter = row_filter (work, &work->part->sources[source].x);
  const Rows *rows = &work->rows;
  const CufGrid *grid = &column.grid;

  filter_down (work, column, bytes);
  for (int c = 0; c < grid->channels; c++) {
    const int offset = c * grid->channel_step / bytes, step = grid->step / bytes;

    if (work->job->wide) {
      filter_across_wide (&filter, rows->sums + offset, step, levels[c]);
      continue;
    }

    const int16_t *middles = pick_channel (rows, offset, step, grid->width);
    if (work->shifts[source])
      raise_to_levels (middles + filter.spans[0].first, filter.count, levels[c]);
    else if (!work->has_groups[source])
      filter_across (&filter, middles, levels[c]);
    else
      filter_across_with_avx2 (rows->groups[source], filter.count, filter.taps, middles, levels[c]);
  }
}

/* Returns how many there are. */
static int
find_levels (const Work *work, int y)
{
  const CufResizeJob *job = work->job;
  int n_levels = 0;

  for (int i = 0; i < work->part->n_sources; i++) {
    const CufResizeSource *source = &work->part->sources[i];

    for (int grid = source->first_grid; grid < source->first_grid + source->n_grids; grid++) {
      const Column column = column_of (job, source, grid, y);

      if (column.grid.sample_bytes == 1)
        filter_grid (work, i, column, 1, work->rows.levels + n_levels);
      else
        filter_grid (work, i, column, 2, work->rows.levels + n_levels);
      n_levels += column.grid.channels;
    }
  }
  return n_levels;
}

static void
fill_samples (uint16_t *samples, int count, uint16_t sample)
{
  for (int x = 0; x < count; x++)
    samples[x] = sample;
}

static void
round_levels (const int32_t *levels, CufBits bits, int count, uint16_t *restrict samples)
{
  for (int x = 0; x < count; x++)
    samples[x] = (uint16_t) cuf_bits_encode (bits, cuf_resize_direct_code (levels[x], bits.depth));
}

CUF_INLINE void
find_samples (const Work *work, int n_levels, int output, int y)
{
  const CufResizePart *part = work->part;
  const int count = part->content.width;
  CufRowMix mix = { .bits = work->job->out_bits };
  uint16_t *samples = work->rows.samples[output];

  for (int x = 0; x < CUF_ROW_GROUP; x++)
    mix.offsets[x] =
        part->mix_offset[output] + cuf_resize_dither (work->job->dithers, part->content.x + x, y);
  for (int i = 0; i < n_levels; i++) {
    if (part->mix[output][i] != 0) {
      mix.levels[mix.n_levels] = work->rows.levels[i];
      mix.gains[mix.n_levels++] = part->mix[output][i];
    }
  }
  if (part->direct)
    round_levels (work->rows.levels[output], mix.bits, count, samples);
  else if (mix.n_levels == 0)
    fill_samples (
        samples, count, (uint16_t) cuf_resize_mixed_sample (mix.bits, part->mix_offset[output]));
  else if (mix.n_levels == 1)
    mix_levels (mix, 1, count, samples);
  else if (mix.n_levels == 2)
    mix_levels (mix, 2, count, samples);
  else if (mix.n_levels == 3)
    mix_levels (mix, 3, count, samples);
  else
    mix_levels (mix, CUF_MAX_CHANNELS, count, samples);
}

/* `spread` is 2 where another grid's samples lie in between. */
CUF_INLINE void
weave_as (int bytes, int channels, int spread, const uint16_t *const *by_channel, int count,
    uint8_t *restrict out)
{
  const uint16_t *const samples[] = { by_channel[0], by_channel[1], by_channel[2], by_channel[3] };

  for (ptrdiff_t x = 0; x < count; x++) {
    for (int c = 0; c < channels; c++)
      cuf_store_sample (out + (x * channels + c) * bytes * spread, bytes, samples[c][x]);
  }
}

static void
weave (const CufGrid *grid, const uint16_t *const *samples, int count, uint8_t *out)
{
  /* clang-format off */
  switch (cuf_grid_layout (grid)) {
    case CUF_LAYOUT_8X1: weave_as (1, 1, 1, samples, count, out); break;
    case CUF_LAYOUT_8X2: weave_as (1, 2, 1, samples, count, out); break;
    case CUF_LAYOUT_8X3: weave_as (1, 3, 1, samples, count, out); break;
    case CUF_LAYOUT_8X4: weave_as (1, 4, 1, samples, count, out); break;
    case CUF_LAYOUT_422_LUMA: weave_as (1, 1, 2, samples, count, out); break;
    case CUF_LAYOUT_422_CHROMA: weave_as (1, 2, 2, samples, count, out); break;
    case CUF_LAYOUT_16X1: weave_as (2, 1, 1, samples, count, out); break;
    case CUF_LAYOUT_16X2: weave_as (2, 2, 1, samples, count, out); break;
  }
  /* clang-format on */
}

/* Writes the first `count` of each output's samples, from column `x` on. */
static void
write_samples (const Work *work, int x, int y, int count)
{
  const CufResizePart *part = work->part;
  uint16_t *const *samples = work->rows.samples;

  for (int grid = part->first_grid; grid < part->first_grid + part->n_grids; grid++) {
    const CufGrid *dst = &work->job->dst[grid];
    const uint16_t *by_channel[CUF_MAX_CHANNELS] = { samples[0], samples[0], samples[0],
      samples[0] };

    for (int i = 0; i < part->n_outputs; i++) {
      if (part->outputs[i].grid == grid)
        by_channel[part->outputs[i].channel] = samples[i];
    }
    weave (dst, by_channel, count, cuf_grid_at (dst, x, y, 0));
  }
}

static void
write_border (const Work *work, int left, int right, int y)
{
  if (left >= right)
    return;
  for (int i = 0; i < work->part->n_outputs; i++)
    fill_samples (work->rows.samples[i], right - left, work->part->outputs[i].border);
  write_samples (work, left, y, right - left);
}

/* Whether a row is made of the input's bytes as they are, as after a crop. Those lie side by side,
 * or else in every other byte, as in packed 4:2:2. */
static bool
only_copies (const Work *work, int y)
{
  const CufResizePart *part = work->part;
  const CufResizeSource *source = &part->sources[0];
  const CufGrid *src = &work->job->src[source->first_grid],
                *dst = &work->job->dst[part->first_grid];

  return (part->packed_bytes || part->planar_bytes) && part->n_sources == 1 && work->shifts[0] &&
      cuf_resize_spans (work->job, &source->y)[y].count == 1 && src->sample_bytes == 1 &&
      src->channels == dst->channels && cuf_grid_is_dense (dst);
}

static void
copy_every_other (const uint8_t *from, ptrdiff_t count, uint8_t *restrict to)
{
  for (ptrdiff_t i = 0; i < count; i++)
    to[i] = from[2 * i];
}

static void
copy_row (const Work *work, int y)
{
  const CufResizeJob *job = work->job;
  const CufResizeSource *source = &work->part->sources[0];
  const CufRect content = work->part->content;

  for (int i = 0; i < source->n_grids; i++) {
    const CufGrid *src = &job->src[source->first_grid + i];
    const uint8_t *from = cuf_grid_at (src, cuf_resize_spans (job, &source->x)[content.x].first,
        cuf_resize_spans (job, &source->y)[y].first, 0);
    uint8_t *to = cuf_grid_at (&job->dst[work->part->first_grid + i], content.x, y, 0);
    const int bytes = content.width * src->channels;

    if (cuf_grid_is_dense (src))
      memcpy (to, from, bytes);
    else
      copy_every_other (from, bytes, to);
  }
}

static bool
keeps_pixels_whole (const Work *work)
{
  const CufResizeJob *job = work->job;
  const CufGrid *src = &job->src[0];

  return work->avx2 && !job->wide && work->part->packed_bytes && src->channels > 2 &&
      src->channels == job->dst[0].channels && job->out_bits.headroom == 0 && !work->shifts[0];
}

static void
resize_whole_pixels (const Work *work, int y)
{
  const CufResizeJob *job = work->job;
  const CufResizeSource *source = &work->part->sources[0];
  const CufRowFilter filter = row_filter (work, &source->x);
  uint8_t *pixels = (uint8_t *) work->rows.levels[0];

  filter_down (work, column_of (job, source, 0, y), 1);
  filter_pixels_with_avx2 (
      &filter, work->rows.groups[0], job->src[0].channels, work->rows.middles, pixels);
  memcpy (cuf_grid_at (&job->dst[0], work->part->content.x, y, 0), pixels,
      (size_t) filter.count * job->dst[0].step);
}

CUF_INLINE void
resize_part (Work *work, CufSlice slice)
{
  const CufResizePart *part = work->part;
  const CufRect content = part->content;

  for (int i = 0; i < part->n_sources; i++) {
    const CufRowFilter filter = row_filter (work, &part->sources[i].x);

    work->shifts[i] = is_shift (&filter);
    if (keeps_pixels_whole (work))
      pair_weights (&filter, work->rows.groups[i]);
    else
      work->has_groups[i] = work->avx2 && !work->job->wide && !work->shifts[i] &&
          make_groups (&filter, work->rows.groups[i]);
  }
  CUF_FOR_EACH_IN_SLICE (y, slice, part->height) {
    const bool has_content = cuf_rect_contains (&content, content.x, y);

    write_border (work, 0, has_content ? content.x : part->width, y);
    if (!has_content)
      continue;
    write_border (work, content.x + content.width, part->width, y);
    if (only_copies (work, y)) {
      copy_row (work, y);
    } else if (keeps_pixels_whole (work)) {
      resize_whole_pixels (work, y);
    } else {
      const int n_levels = find_levels (work, y);

      for (int output = 0; output < part->n_outputs; output++)
        find_samples (work, n_levels, output, y);
      write_samples (work, content.x, y, content.width);
    }
  }
}

CUF_INLINE void
resize (const CufResizeJob *job, bool avx2, void *scratch, CufSlice slice)
{
  Work work = { job, .avx2 = avx2 };

  lay_out (job, scratch, &work.rows);
  for (work.part = job->parts; work.part < job->parts + job->n_parts; work.part++)
    resize_part (&work, slice);
}

CUF_DEFINE_AVX2_KERNEL (cuf_resize_cpu, resize, scratch_bytes, .is_sliced = true);
