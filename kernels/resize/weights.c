/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/weights.h"

#include <math.h>

/* The cubics are Mitchell and Netravali's family. */
static const struct {
  double radius, b, c;
} filters[CUF_N_FILTERS] = {
  [CUF_FILTER_NEAREST] = { .radius = 0.5 },
  [CUF_FILTER_BILINEAR] = { .radius = 1 },
  [CUF_FILTER_CATROM] = { 2, 0, 0.5 },
  [CUF_FILTER_MITCHELL] = { 2, 1.0 / 3, 1.0 / 3 },
  [CUF_FILTER_SPLINE] = { 2, 1, 0 },
  [CUF_FILTER_HERMITE] = { 1, 0, 0 },
  [CUF_FILTER_B05C03] = { 2, 0.5, 0.3 },
  [CUF_FILTER_LANCZOS] = { .radius = 3 },
};

bool
cuf_resize_filter_may_overshoot (CufFilter filter)
{
  return filters[filter].radius > 1;
}

/* A filter over the input's samples. */
typedef struct {
  CufFilter filter;
  double stretch;
  double reach; /* beyond which every weight is 0 */
} Window;

static double
cubic (double b, double c, double x)
{
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + (6 - 2 * b);
  return (((-b - 6 * c) * x + (6 * b + 30 * c)) * x - (12 * b + 48 * c)) * x + (8 * b + 24 * c);
}

/* Up to a constant factor, for a distance within the window's reach. */
static double
weight_at (const Window *window, double distance)
{
  double x = fabs (distance) / window->stretch;

  switch (window->filter) {
    case CUF_FILTER_BILINEAR:
      return 1 - x;
    case CUF_FILTER_AREA:
      return fmin (window->reach - fabs (distance), fmin (window->stretch, 1));
    case CUF_FILTER_LANCZOS:
      return x < 1e-9 ? M_PI * M_PI / 3 : sin (M_PI * x) * sin (M_PI * x / 3) / (x * x);
    default:
      return cubic (filters[window->filter].b, filters[window->filter].c, x);
  }
}

/* Input samples for each output sample. */
static double
find_reduction (const CufScaling *scaling)
{
  return (double) scaling->in_pixels * scaling->out.spacing /
      ((double) scaling->out_pixels * scaling->in.spacing);
}

static Window
make_window (const CufScaling *scaling)
{
  const double reduction = find_reduction (scaling);
  Window window = { .filter = scaling->filter };

  if (scaling->filter == CUF_FILTER_AREA) {
    window.stretch = reduction;
    window.reach = (reduction + 1) / 2;
  } else {
    window.stretch =
        scaling->antialias && scaling->filter != CUF_FILTER_NEAREST ? fmax (reduction, 1) : 1;
    window.reach = filters[scaling->filter].radius * window.stretch;
  }
  return window;
}

/* An output's centre among the input's samples. */
static double
find_centre (const CufScaling *scaling, int index)
{
  double halves_from_edge = 2.0 * index * scaling->out.spacing + scaling->out.origin_halves + 1;

  return (halves_from_edge * scaling->in_pixels -
             (scaling->in.origin_halves + 1.0) * scaling->out_pixels) /
      (2.0 * scaling->out_pixels * scaling->in.spacing);
}

/* A span starts at the first sample after its window's edge. Edges are fractions with denominators
 * of at most 2^16, and rounding upwards adds less than 2^-17 to any, so the starts are exact. */
static void
place_spans (const CufScaling *scaling, const Window *window, CufResizeAxis *axis)
{
  const double start = find_centre (scaling, 0) - window->reach + 1;

  axis->inputs = scaling->in.count;
  axis->stride = (int64_t) ceil (ldexp (find_reduction (scaling), 32));
  axis->origin = (int64_t) ceil (ldexp (start, 32)) + 1 - scaling->first * axis->stride;
}

static void
fill_output (const CufScaling *scaling, const Window *window, double centre, int first, int bits,
    double *exact, CufTapSpan *span, int32_t *weights, CufWeightBounds *bounds)
{
  const double one = ldexp (1, bits);
  const int last = cuf_min ((int) ceil (centre + window->reach - 1e-9) - 1, scaling->in.count - 1);

  if (first >= last) {
    *span = (CufTapSpan){ first, 1 };
    weights[0] = (int32_t) one;
    return;
  }

  double total = 0, so_far = 0, given = 0, error = 0, gain = 0;
  *span = (CufTapSpan){ first, last - first + 1 };
  for (int i = 0; i < span->count; i++) {
    exact[i] = weight_at (window, first + i - centre);
    total += exact[i];
  }

  /* Rounding the running sum keeps the total exact, and so flat areas flat. */
  for (int i = 0; i < span->count; i++) {
    double wanted = exact[i] / total * one;

    so_far += wanted;
    weights[i] = (int32_t) (rint (so_far) - given);
    given += weights[i];
    error += fabs (weights[i] - wanted);
    gain += fabs (wanted);
  }
  /* The errors sum to 0, so at worst half of them meet white and the rest black. */
  bounds->error = fmax (bounds->error, error / one / 2);
  bounds->gain = fmax (bounds->gain, gain / one);
}

bool
cuf_resize_add_weights (CufResizeTables *tables, const CufScaling *scaling, int bits,
    CufResizeAxis *axis, CufWeightBounds *bounds)
{
  const Window window = make_window (scaling);
  const size_t outputs = scaling->out.count;
  uint32_t exact;

  place_spans (scaling, &window, axis);
  axis->taps = cuf_clamp ((int) ceil (2 * window.reach), 1, scaling->in.count);
  if (!cuf_resize_tables_add (tables, outputs * sizeof (CufTapSpan), &axis->spans) ||
      !cuf_resize_tables_add (tables, outputs * axis->taps * sizeof (int32_t), &axis->weights) ||
      !cuf_resize_tables_add (tables, axis->taps * sizeof (double), &exact))
    return false;

  CufTapSpan *spans = (CufTapSpan *) (tables->data + axis->spans);
  int32_t *weights = (int32_t *) (tables->data + axis->weights);
  *bounds = (CufWeightBounds){ .gain = 1 };
  for (int i = 0; i < scaling->count; i++) {
    ptrdiff_t output = scaling->first + i;
    fill_output (scaling, &window, find_centre (scaling, i), cuf_resize_first_input (axis, output),
        bits, (double *) (tables->data + exact), &spans[output], &weights[output * axis->taps],
        bounds);
  }
  tables->size = exact;
  return true;
}
