/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans random resizes for the tensor cores, and reads their bands back into weights.
 *
 * The packer works out an address for each weight. This goes the other way, through the bytes in
 * the order that kernels/resize/fragments.h draws them. It takes its numbers from the drawing, and
 * not from the constants, so that it also fails if those two part. */
#include "kernels/resize/bands.h"

#include <stdio.h>
#include <stdlib.h>

#include "kernels/resize/kernels.h"
#include "kernels/resize/parts.h"
#include "kernels/resize/weights.h"
#include "tests/support/random.h"

enum {
  CASES = 2000
};

/* One band, and the place that has been reached in its bytes. */
typedef struct {
  const CufResizeJob *job;
  const CufResizeAxis *axis;
  int outputs; /* of the whole axis */
  int first_output, first_input;
  int end_input; /* of what its tile loads */
  const uint8_t *next;
  int taps_found;
} Band;

/* What the cases have reached. */
typedef struct {
  int planned, letterboxes, two_sources, padded_rows, many_row_steps, one_step, several_pairs;
} Coverage;

static CufTapSpan
span_of (const Band *band, int output)
{
  return output < band->outputs ? cuf_resize_spans (band->job, band->axis)[output]
                                : (CufTapSpan){ 0, 0 };
}

/* Takes a high byte, whose low byte lies `to_low` further on. The output and the input count from
 * the band's first. */
static bool
take_weight (Band *band, int to_low, int output, int input)
{
  const int weight = 256 * (int8_t) band->next[0] + band->next[to_low];

  band->next++;
  output += band->first_output;
  input += band->first_input;

  const CufTapSpan span = span_of (band, output);
  const bool is_tap = input >= span.first && input < span.first + span.count;
  const int expected =
      is_tap ? cuf_resize_weights (band->job, band->axis, output)[input - span.first] : 0;

  band->taps_found += is_tap && input < band->end_input;
  if (weight != expected)
    printf ("# output %d weighs input %d by %d, not %d\n", output, input, weight, expected);
  return weight == expected;
}

static bool
found_every_tap (const Band *band, int outputs)
{
  int taps = 0;

  for (int i = 0; i < outputs; i++)
    taps += span_of (band, band->first_output + i).count;
  if (band->taps_found != taps)
    printf ("# the band from output %d reaches %d of its %d taps\n", band->first_output,
        band->taps_found, taps);
  return band->taps_found == taps;
}

static bool
take_row_step (Band *band, int step)
{
  for (int lane = 0; lane < 32; lane++) {
    const int g = lane / 4, t = lane % 4;

    for (int row = g; row <= g + 8; row += 8) {
      for (int input = t; input <= t + 12; input += 4) {
        if (!take_weight (band, 256, row, 16 * step + input))
          return false;
      }
    }
  }
  band->next += 256;
  return true;
}

static bool
check_row_bands (const CufResizeJob *job, const CufResizePart *part, const CufResizeSource *source)
{
  const CufResizeAxis *axis = &source->y;
  Band band = { job, axis, part->height, .next = job->tables + axis->bands };

  for (; band.first_output < part->height; band.first_output += 16) {
    band.first_input = cuf_resize_band_top (axis, band.first_output);
    band.end_input = band.first_input + cuf_min (axis->tile_inputs, 16 * axis->steps);
    band.taps_found = 0;
    if (band.first_input < 0 || band.first_input + axis->tile_inputs > axis->inputs) {
      printf ("# the band from row %d reads outside the input\n", band.first_output);
      return false;
    }
    for (int step = 0; step < axis->steps + axis->steps % 2; step++) {
      if (!take_row_step (&band, step))
        return false;
    }
    if (!found_every_tap (&band, 16))
      return false;
  }
  return true;
}

/* Takes the only step, or a pair. */
static bool
take_column_steps (Band *band, int first, int steps)
{
  for (int lane = 0; lane < 32; lane++) {
    const int g = lane / 4, t = lane % 4;

    for (int step = first; step < first + steps; step++) {
      for (int input = 4 * t; input <= 4 * t + 3; input++) {
        if (!take_weight (band, 4 * steps, g, 16 * step + input))
          return false;
      }
    }
    band->next += 4 * steps;
  }
  return true;
}

static bool
check_column_bands (
    const CufResizeJob *job, const CufResizePart *part, const CufResizeSource *source)
{
  const CufResizeAxis *axis = &source->x;
  const int together = axis->steps == 1 ? 1 : 2;
  Band band = { job, axis, part->width, .next = job->tables + axis->bands };

  for (; band.first_output < part->width; band.first_output += 8) {
    const int tile = band.first_output / part->tile_width * part->tile_width;
    const int tile_input = cuf_resize_first_input (axis, tile) & -source->tile_alignment;
    int32_t header;

    memcpy (&header, band.next, sizeof header);
    band.next += 16;
    band.first_input = tile_input + header;
    band.end_input = tile_input + axis->tile_inputs;
    band.taps_found = 0;
    if (header < 0 || header % 4 != 0) {
      printf ("# the band from column %d starts at input %d\n", band.first_output, header);
      return false;
    }
    for (int step = 0; step < axis->steps; step += together) {
      if (!take_column_steps (&band, step, together))
        return false;
    }
    if (!found_every_tap (&band, 8))
      return false;
  }
  return true;
}

static int
random_size (Random *random)
{
  if (one_in (random, 50))
    return CUF_MAX_SIZE - random_int (random, 0, 1);
  return random_int (random, 1, one_in (random, 4) ? 33 : 500);
}

static CufPicture
random_picture (Random *random)
{
  CufPicture picture = { &cuf_formats[random_int (random, 0, cuf_n_formats - 1)], .kr = 0.299,
    .kb = 0.114 };

  picture.width = random_size (random);
  picture.height = random_size (random);
  picture.cosited[CUF_X] = one_in (random, 2);
  picture.cosited[CUF_Y] = one_in (random, 2);
  picture.full_range = picture.format->family != CUF_FAMILY_YUV;
  return picture;
}

/* Narrows one direction of the content, to whole samples of chroma. */
static void
add_letterbox (Random *random, int subsampled, int32_t *first, int32_t *count)
{
  *first = random_int (random, 0, *count - 1) & ~subsampled;

  const int room = *count - *first, wanted = random_int (random, 1, room);
  *count = cuf_min (cuf_round_up (wanted, 1 << subsampled), room);
}

static CufResizeParams
random_params (Random *random, const CufPicture *in, const CufPicture *out)
{
  CufResizeParams params = { .crop = { 0, 0, in->width, in->height },
    .content = { 0, 0, out->width, out->height } };

  params.filter = random_int (random, 0, CUF_N_FILTERS - 1);
  params.antialias = !one_in (random, 3);
  if (one_in (random, 4))
    add_letterbox (random, out->format->sub_x, &params.content.x, &params.content.width);
  if (one_in (random, 4))
    add_letterbox (random, out->format->sub_y, &params.content.y, &params.content.height);
  return params;
}

/* False for a resize that the tensor cores do not take. */
static bool
plan (CufTablesJob *tables, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, int multiprocessors)
{
  const CufImage src = cuf_image_outline (in), dst = cuf_image_outline (out);
  CufResizeJob *job = &tables->resize;

  for (int grid = 0; grid < in->format->n_grids; grid++)
    job->src[grid] = cuf_image_grid (&src, grid);
  for (int grid = 0; grid < out->format->n_grids; grid++)
    job->dst[grid] = cuf_image_grid (&dst, grid);
  cuf_resize_plan_parts (job, &tables->filters, params, in, out);
  const CufGpuLimits limits = { multiprocessors, (multiprocessors % 2 ? 64 : 228) << 10, 1024 };
  if (job->wide || !cuf_resize_bands_fit (job, &limits))
    return false;
  cuf_resize_plan_bands (job, &limits, (CufTileChoice[2]){ 0 });
  job->tables = malloc (job->table_bytes);
  if (!job->tables)
    abort ();
  memset (job->tables, 0xa5, job->table_bytes);
  cuf_tables_cpu.run (tables, NULL, (CufSlice){ 0, 1 });
  return true;
}

static bool
check_part (const CufResizeJob *job, const CufResizePart *part, Coverage *coverage)
{
  if (cuf_div_up (part->width, part->tile_width) > CUF_BANDS_MAX_COLUMNS) {
    printf ("# tiles of %d pixels make too many columns\n", part->tile_width);
    return false;
  }
  coverage->letterboxes += part->content.x > 0 && part->content.y > 0;
  coverage->two_sources += part->n_sources == 2;
  for (const CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
       source++) {
    coverage->padded_rows += source->y.steps % 2;
    coverage->many_row_steps += source->y.steps > CUF_BANDS_SHORT_STEPS;
    coverage->one_step += source->x.steps == 1;
    coverage->several_pairs += source->x.steps > 2;
    if (!check_row_bands (job, part, source) || !check_column_bands (job, part, source))
      return false;
  }
  return true;
}

static bool
check_estimate (const CufResizeAxis *axis, const CufAxisFilter *filter)
{
  const CufWeightBounds quick = cuf_resize_estimate_bounds (axis, filter);
  CufWeightBounds real = { .gain = 1 };

  for (int i = 0; i < filter->count; i++)
    cuf_resize_raise_bounds (axis, filter, i, &real);

  const bool holds = quick.error >= real.error && quick.gain >= real.gain - 1e-9;

  if (!holds)
    printf ("# an error of %g and a gain of %g are estimated as %g and %g\n", real.error, real.gain,
        quick.error, quick.gain);
  return holds;
}

static bool
check_case (int seed, Coverage *coverage)
{
  Random random = { seed };
  const CufPicture in = random_picture (&random), out = random_picture (&random);
  const CufResizeParams params = random_params (&random, &in, &out);
  CufTablesJob tables = { 0 };
  bool holds = true;

  if (!plan (&tables, &params, &in, &out, random_int (&random, 1, 200)))
    return true;
  coverage->planned++;
  for (int i = 0; holds && i < tables.resize.n_parts; i++) {
    const CufResizePart *part = &tables.resize.parts[i];

    holds = check_part (&tables.resize, part, coverage) &&
        check_estimate (&part->sources[0].x, &tables.filters.axes[i][0][CUF_X]) &&
        check_estimate (&part->sources[0].y, &tables.filters.axes[i][0][CUF_Y]);
    if (!holds)
      printf ("# seed %d, part %d: %s %dx%d to %s %dx%d, filter %d\n", seed, i, in.format->name,
          in.width, in.height, out.format->name, out.width, out.height, params.filter);
  }
  free (tables.resize.tables);
  return holds;
}

int
main (void)
{
  Coverage seen = { 0 };
  bool equal = true;

  puts ("1..2");
  for (int seed = 0; seed < CASES && equal; seed++)
    equal = check_case (seed, &seen);
  printf ("%sok 1 - the bands of %d plans hold their weights\n", equal ? "" : "not ", seen.planned);

  const bool covered = seen.letterboxes && seen.two_sources && seen.padded_rows &&
      seen.many_row_steps && seen.one_step && seen.several_pairs;
  printf ("%sok 2 - they include every form of band\n", covered ? "" : "not ");
  return equal && covered ? EXIT_SUCCESS : EXIT_FAILURE;
}
