/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/weights.h"

#include <stdlib.h>

static const struct {
  CufFilterShape shape;
  double radius, b, c;
} filters[CUF_N_FILTERS] = {
  [CUF_FILTER_NEAREST] = { CUF_SHAPE_TENT, 0.5 },
  [CUF_FILTER_BILINEAR] = { CUF_SHAPE_TENT, 1 },
  [CUF_FILTER_CATROM] = { CUF_SHAPE_CUBIC, 2, 0, 0.5 },
  [CUF_FILTER_MITCHELL] = { CUF_SHAPE_CUBIC, 2, 1.0 / 3, 1.0 / 3 },
  [CUF_FILTER_SPLINE] = { CUF_SHAPE_CUBIC, 2, 1, 0 },
  [CUF_FILTER_HERMITE] = { CUF_SHAPE_CUBIC, 1, 0, 0 },
  [CUF_FILTER_B05C03] = { CUF_SHAPE_CUBIC, 2, 0.5, 0.3 },
  [CUF_FILTER_LANCZOS] = { CUF_SHAPE_LANCZOS, 3 },
  [CUF_FILTER_AREA] = { CUF_SHAPE_BOX },
};

/* The most gain of any output but the outermost: for any stretch, and from a stretch of 1.5 on. */
static const double inner_gains[][2] = {
  [CUF_SHAPE_TENT] = { 1, 1 },
  [CUF_SHAPE_BOX] = { 1, 1 },
  [CUF_SHAPE_CUBIC] = { 1.3, 1.2 },
  [CUF_SHAPE_LANCZOS] = { 1.6, 1.425 },
};

bool
cuf_resize_filter_may_overshoot (CufFilter filter)
{
  return filters[filter].radius > 1;
}

/* Input samples for each output sample. */
static double
find_reduction (const CufScaling *scaling)
{
  return (double) scaling->in_pixels * scaling->out.spacing /
      ((double) scaling->out_pixels * scaling->in.spacing);
}

static CufAxisFilter
make_filter (const CufScaling *scaling)
{
  const CufFilter name = scaling->filter;
  const double reduction = find_reduction (scaling),
               stretch = scaling->antialias && name != CUF_FILTER_NEAREST ? fmax (reduction, 1) : 1;

  return (CufAxisFilter){ filters[name].shape, scaling->first, scaling->count, filters[name].b,
    filters[name].c, 1 / stretch,
    name == CUF_FILTER_AREA ? (reduction + 1) / 2 : filters[name].radius * stretch,
    fmin (reduction, 1),
    .start = (scaling->out.origin_halves + 1.0) * scaling->in_pixels -
        (scaling->in.origin_halves + 1.0) * scaling->out_pixels,
    .step = 2.0 * scaling->out.spacing * scaling->in_pixels,
    .unit = 2.0 * scaling->out_pixels * scaling->in.spacing };
}

/* A span has the samples strictly within its filter's edges. Edges are fractions with denominators
 * of at most 2^16, and rounding upwards adds less than 2^-17 to any, so the spans are exact. */
CufAxisFilter
cuf_resize_plan_axis (CufResizeJob *job, const CufScaling *scaling, CufResizeAxis *axis)
{
  const CufAxisFilter filter = make_filter (scaling);
  const double centre = filter.start / filter.unit;
  const int outputs = scaling->out.count;

  axis->inputs = scaling->in.count;
  axis->stride = (int64_t) ceil (find_reduction (scaling) * 0x1p32);
  axis->origin =
      (int64_t) ceil ((centre - filter.reach + 1) * 0x1p32) + 1 - scaling->first * axis->stride;
  axis->last_origin =
      (int64_t) ((centre + filter.reach - 0x1p-17) * 0x1p32) - scaling->first * axis->stride;
  axis->taps = cuf_clamp ((int) ceil (2 * filter.reach), 1, scaling->in.count);
  axis->spans = cuf_resize_add_table (job, outputs * (int) sizeof (CufTapSpan));
  axis->weights = cuf_resize_add_table (job, outputs * axis->taps * (int) sizeof (int32_t));
  return filter;
}

void
cuf_resize_raise_bounds (
    const CufResizeAxis *axis, const CufAxisFilter *filter, int index, CufWeightBounds *bounds)
{
  if (index >= filter->count)
    return;

  const CufTapSpan span = cuf_resize_span (axis, filter->first + index);
  int32_t wide[CUF_MOST_NARROW_TAPS], narrow[CUF_MOST_NARROW_TAPS];
  int64_t error = 0, gain = 0;

  cuf_filter_weigh (filter, true, filter->first + index, span, wide);
  memcpy (narrow, wide, span.count * sizeof *wide);
  cuf_narrow_weights (narrow, span.count);
  for (int i = 0; i < span.count; i++) {
    error += llabs ((int64_t) narrow[i] * (1 << CUF_REMAINDER_BITS) - wide[i]);
    gain += llabs (wide[i]);
  }
  /* The errors sum to 0, so at worst half of them meet white and the rest black. */
  bounds->error = fmax (bounds->error, (double) error / 2 / (1 << CUF_WIDE_WEIGHT_BITS));
  bounds->gain = fmax (bounds->gain, (double) gain / (1 << CUF_WIDE_WEIGHT_BITS));
}

CufWeightBounds
cuf_resize_estimate_bounds (const CufResizeAxis *axis, const CufAxisFilter *filter)
{
  /* At worst, half of the errors are at one end of their spread, and half at the other. */
  const double spread = axis->taps > 1 ? 1 + 1.0 / CUF_RANKS : 0;
  CufWeightBounds bounds = { axis->taps * spread / 4 / (1 << CUF_NARROW_WEIGHT_BITS),
    inner_gains[filter->shape][filter->per_stretch <= 1 / 1.5] };

  if (bounds.gain > 1) {
    cuf_resize_raise_bounds (axis, filter, 0, &bounds);
    cuf_resize_raise_bounds (axis, filter, filter->count - 1, &bounds);
  }
  return bounds;
}
