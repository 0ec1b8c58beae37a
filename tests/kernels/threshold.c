/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/threshold/threshold.h"

#include <stdlib.h>

#include "tests/kernels/planes.h"

typedef struct {
  CufThresholdParams params;
  const Frame *in;
  CufPicture out;
  Planes planes;
  Plane mask;
} Threshold;

/* The first level with the greatest variance between the two classes. */
static double
otsu_level (Plane grey, int n_levels)
{
  double *counts = calloc (n_levels, sizeof *counts), pixels[2] = { 0 }, sums[2] = { 0 };
  double best = 0, level = 0;

  FOR_EACH_PIXEL (x, y, grey) {
    counts[(int) *at (grey, x, y)]++;
    pixels[1]++;
    sums[1] += *at (grey, x, y);
  }
  for (int split = 0; split < n_levels; split++) {
    for (int side = 0; side < 2; side++) {
      pixels[side] += (1 - 2 * side) * counts[split];
      sums[side] += (1 - 2 * side) * counts[split] * split;
    }

    const double variance =
        pixels[0] * pixels[1] * pow (sums[0] / pixels[0] - sums[1] / pixels[1], 2);
    if (variance > best * (1 + 1e-13)) {
      best = variance;
      level = split;
    }
  }
  free (counts);
  return level;
}

static void
find_mask (Threshold *self)
{
  const CufThresholdParams *params = &self->params;
  const int depth = data_depth (self->in, params->bit_depth);
  const bool is_adaptive = params->method >= CUF_THRESHOLD_MEAN;
  const double offset = params->offset * (1 << (depth - 8));
  Plane grey = luma_of (self->in, 0), means = luma_of (self->in, 0);

  FOR_EACH_PIXEL (x, y, grey)
    *at (grey, x, y) = fmin (*at (grey, x, y), is_adaptive ? INFINITY : (1 << depth) - 1.0);

  const double level = params->method == CUF_THRESHOLD_OTSU ? otsu_level (grey, 1 << depth)
      : !is_adaptive                                        ? params->threshold
      : params->invert                                      ? -floor (offset)
                                                            : -ceil (offset);
  if (is_adaptive) {
    const Taps taps = params->method == CUF_THRESHOLD_MEAN
        ? box_taps (params->block_size)
        : gaussian_taps (0, params->block_size, 16);
    plane_smooth (&means, (Taps[]){ taps, taps }, CUF_BORDER_REPLICATE, 0);
  }
  FOR_EACH_PIXEL (x, y, grey) {
    const double value = *at (grey, x, y) - (is_adaptive ? floor (*at (means, x, y) + 0.5) : 0);

    *at (grey, x, y) = (value > level) != params->invert;
  }
  self->mask = grey;
  free (means.values);
}

static Expected
reference (void *data, int component, int x, int y)
{
  const Threshold *self = data;
  const CufFormat *format = self->out.format;
  const int sub_x = is_chroma (format, component) && format->sub_x, sub_y = sub_x && format->sub_y;
  bool is_on = false;
  double code;

  for (int i = 0; i < 4; i++)
    is_on |= *at (self->mask, cuf_min ((x << sub_x) + i % 2 * sub_x, self->mask.width - 1),
                 cuf_min ((y << sub_y) + i / 2 * sub_y, self->mask.height - 1)) > 0;
  if (format != self->in->whole.format)
    code = is_on ? 255 : 0;
  else if (is_on && self->params.output == CUF_THRESHOLD_MASKED)
    code = *at (self->planes.of[component], x, y);
  else if (is_on && format->family == CUF_FAMILY_GRAY)
    code = (1 << data_depth (self->in, self->params.bit_depth)) - 1;
  else
    code = code_of_argb (&self->out, is_on ? 0xffffffff : 0xff000000, component);
  return (Expected){ code, code, 0 };
}

void
check_threshold (Case *test)
{
  Random *random = &test->random;
  Threshold self = { .out = random_picture (test) };
  CufThresholdParams *params = &self.params;
  Frame in = frame_new_input (test, &self.out);

  params->method = random_int (random, 0, CUF_THRESHOLD_GAUSSIAN);
  params->bit_depth = one_in (random, 2) ? 0 : random_int (random, 8, 16);
  params->threshold =
      random_real (random, -0.05, 1.05) * (1 << data_depth (&in, params->bit_depth));
  params->block_size = random_int (random, 3, one_in (random, 6) ? 127 : 15) | 1;
  params->offset =
      one_in (random, 8) ? random_real (random, -300, 300) : random_int (random, -20, 20) / 2.0;
  params->invert = one_in (random, 2);
  params->output = random_int (random, 0, 1);
  if (one_in (random, 3))
    self.out.format = cuf_format_by_name ("GRAY8");

  Frame out = frame_new_output (test, &self.out);
  describe (test, "method %d, threshold %.1f, block %d, offset %.1f, output %d", params->method,
      params->threshold, params->block_size, params->offset, params->output);
  for (int op = 0; op < test->n_ops; op++)
    require (
        cuf_threshold_plan (test->ops[op], params, &in.images[0].picture, &self.out, &test->error),
        &test->error);
  self.in = &in;
  self.planes = planes_of (&in);
  find_mask (&self);
  /* The second run starts from what the first has left. */
  for (int i = 0; i <= (params->method == CUF_THRESHOLD_OTSU); i++)
    run_and_check (test, &in, &out, reference, &self);

  free (self.mask.values);
  planes_free (&self.planes);
  frame_free (test, &in);
  frame_free (test, &out);
}
