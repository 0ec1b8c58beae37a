/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/warp.h"

#include <stdlib.h>

#include "tests/kernels/harness.h"

typedef struct {
  CufWarpParams params;
  const Frame *in;
  CufPicture out;
  double border[CUF_MAX_CHANNELS];
} Warp;

/* What a position may be off by, where the definition allows for that. */
static const double slack = 1.0 / 1024;

static CufPoint
project (const CufMatrix *matrix, double x, double y)
{
  double v[3];

  for (int i = 0; i < 3; i++)
    v[i] = matrix->m[i][0] * x + matrix->m[i][1] * y + matrix->m[i][2];
  return v[2] > 0 ? (CufPoint){ v[0] / v[2], v[1] / v[2] } : (CufPoint){ NAN, NAN };
}

static CufPoint
through_lens (const CufLens *lens, double column, double row)
{
  const CufPoint ray = project (&lens->to_ray, column, row);
  const double *k = lens->k, x = ray.x, y = ray.y, r = hypot (x, y), angle = atan (r);
  const double radial = (1 + k[0] * pow (r, 2) + k[1] * pow (r, 4) + k[4] * pow (r, 6)) /
      (1 + k[5] * pow (r, 2) + k[6] * pow (r, 4) + k[7] * pow (r, 6));
  const double bent_angle = angle + k[0] * pow (angle, 3) + k[1] * pow (angle, 5) +
      k[2] * pow (angle, 7) + k[3] * pow (angle, 9);
  CufPoint bent = { bent_angle * cos (atan2 (y, x)), bent_angle * sin (atan2 (y, x)) };

  if (!lens->fisheye)
    bent = project (&lens->tilt,
        x * radial + 2 * k[2] * x * y + k[3] * (r * r + 2 * x * x) + k[8] * r * r +
            k[9] * pow (r, 4),
        y * radial + k[2] * (r * r + 2 * y * y) + 2 * k[3] * x * y + k[10] * r * r +
            k[11] * pow (r, 4));
  return (
      CufPoint){ lens->focal_x * bent.x + lens->centre_x, lens->focal_y * bent.y + lens->centre_y };
}

/* Sites lie on pixels or halfway between them. */
static CufPoint
through_field (const CufField *field, double x, double y)
{
  CufPoint mean = { 0, 0 };

  for (int i = 0; i < 4; i++) {
    const ptrdiff_t column = (int) fmin (i % 2 ? ceil (x) : floor (x), field->width - 1),
                    row = (int) fmin (i / 2 ? ceil (y) : floor (y), field->height - 1);
    mean.x += field->positions[2 * (row * field->width + column)] / 4.0;
    mean.y += field->positions[2 * (row * field->width + column) + 1] / 4.0;
  }
  return mean;
}

static Samples
input_samples (const Warp *self, int component, int axis)
{
  return samples_in (&self->in->whole, self->in->crop, component, axis);
}

/* From a component's output samples to its input samples. */
static CufPoint
find_position (const Warp *self, int component, double x, double y)
{
  const CufMap *map = &self->params.map;
  const CufRect canvas = { 0, 0, self->out.width, self->out.height };
  const Samples in_x = input_samples (self, component, 0),
                in_y = input_samples (self, component, 1);

  x = x * in_x.spacing + samples_in (&self->out, canvas, component, 0).origin;
  y = y * in_y.spacing + samples_in (&self->out, canvas, component, 1).origin;
  const CufPoint pixel = map->kind == CUF_MAP_MATRIX ? project (&map->matrix, x, y)
      : map->kind == CUF_MAP_LENS                    ? through_lens (&map->lens, x, y)
                                                     : through_field (&map->field, x, y);
  return (
      CufPoint){ (pixel.x - in_x.origin) / in_x.spacing, (pixel.y - in_y.origin) / in_y.spacing };
}

static int
extend (CufBorderMode mode, double index, int count)
{
  if (index >= 0 && index < count)
    return (int) index;
  switch (mode) {
    case CUF_BORDER_CONSTANT:
      return -1;
    case CUF_BORDER_REPLICATE:
      return index < 0 ? 0 : count - 1;
    case CUF_BORDER_WRAP:
      return (int) (index - count * floor (index / count));
    case CUF_BORDER_REFLECT:
      return (int) (fabs (remainder (index + 0.5, 2.0 * count)) - 0.5);
    default:
      return count == 1 ? 0 : (int) fabs (remainder (index, 2.0 * count - 2));
  }
}

static double
filter (CufSampleMethod method, double x)
{
  if (method == CUF_SAMPLE_NEAREST)
    return x > -0.5 && x <= 0.5;
  x = fabs (x);
  if (method == CUF_SAMPLE_BILINEAR)
    return fmax (1 - x, 0);
  return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1
      : x < 2  ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2
               : 0;
}

/* The filter's stretch along a direction, and across it. */
typedef struct {
  double angle, along, across;
} Stretch;

static Stretch
find_stretch (const Warp *self, int component, int x, int y)
{
  const double h = 1e-3;
  const CufPoint left = find_position (self, component, x - h, y),
                 right = find_position (self, component, x + h, y);
  const CufPoint up = find_position (self, component, x, y - h),
                 down = find_position (self, component, x, y + h);
  const double a = (right.x - left.x) / (2 * h), b = (down.x - up.x) / (2 * h),
               c = (right.y - left.y) / (2 * h), d = (down.y - up.y) / (2 * h);
  const double angle = atan2 (2 * (a * c + b * d), a * a + b * b - c * c - d * d) / 2,
               s = sin (angle), k = cos (angle);

  return (Stretch){ angle, fmin (fmax (hypot (k * a + s * c, k * b + s * d), 1), 64),
    fmin (fmax (hypot (k * c - s * a, k * d - s * b), 1), 64) };
}

static double
sample (const Warp *self, int component, CufPoint at, Stretch stretch)
{
  const Samples across = input_samples (self, component, 0),
                down = input_samples (self, component, 1);
  const int reach = stretch.along > 1 ? (int) (3 * stretch.along) + 1 : 2;
  const double s = sin (stretch.angle), c = cos (stretch.angle);
  double sum = 0, total = 0;

  for (int j = 1 - reach; j <= reach; j++) {
    for (int i = 1 - reach; i <= reach; i++) {
      const double x = floor (at.x) + i, y = floor (at.y) + j;
      const double u = (c * (x - at.x) + s * (y - at.y)) / stretch.along,
                   v = (c * (y - at.y) - s * (x - at.x)) / stretch.across;
      const double weight =
          filter (self->params.method, c * u - s * v) * filter (self->params.method, s * u + c * v);
      if (weight == 0)
        continue;

      const int column = extend (self->params.border_mode, x, across.count),
                row = extend (self->params.border_mode, y, down.count);
      sum += weight *
          (column < 0 || row < 0
                  ? self->border[component]
                  : frame_code (self->in, component, across.first + column, down.first + row));
      total += weight;
    }
  }
  return sum / total;
}

/* Within the slack, a value is extreme at either end, or on a sample in between. */
static double
nudge (double coordinate, int direction)
{
  return direction ? coordinate + direction * slack
                   : fmin (fmax (round (coordinate), coordinate - slack), coordinate + slack);
}

static Expected
reference (void *data, int component, int x, int y)
{
  const Warp *self = data;
  const bool nearest = self->params.method == CUF_SAMPLE_NEAREST;
  const CufPoint at = find_position (self, component, x, y);
  const Stretch stretch = self->params.antialias && !nearest ? find_stretch (self, component, x, y)
                                                             : (Stretch){ 0, 1, 1 };

  if (!isfinite (at.x) || !isfinite (at.y))
    return (Expected){ self->border[component], self->border[component], 0 };
  if (fabs (at.x) + fabs (at.y) > 1e6 &&
      !(self->params.map.kind == CUF_MAP_MATRIX && cuf_matrix_is_affine (self->params.map.matrix)))
    return (Expected){ 0, UINT16_MAX, 0 }; /* By the horizon, float64 is no reference either. */

  const double exact = sample (self, component, at, stretch);
  const bool lands = stretch.along == 1 && at.x == floor (at.x) && at.y == floor (at.y);
  Expected expected = { exact, exact, !nearest && !lands };
  for (int i = 0; i < 9 && !lands && (nearest || self->out.format->depth > 8); i++) {
    const double moved = sample (
        self, component, (CufPoint){ nudge (at.x, i % 3 - 1), nudge (at.y, i / 3 - 1) }, stretch);
    expected.low = fmin (expected.low, moved);
    expected.high = fmax (expected.high, moved);
  }
  return expected;
}

/* Takes the middle of the output to about the middle of the input. */
static CufMatrix
random_matrix (Case *test, const CufPicture *in, const CufPicture *out, double most_zoom)
{
  Random *random = &test->random;
  const bool whole = one_in (random, 5);
  const double zoom =
      whole ? 1 : pow (one_in (random, 4) ? most_zoom : 1.5, random_real (random, -1, 1));
  const double squash = whole || one_in (random, 2) ? 1 : random_real (random, -1.5, 1.5);
  const double angle = whole ? 90 * random_int (random, 0, 3)
      : one_in (random, 4)   ? 0
                             : random_real (random, 0, 360);
  const double far = one_in (random, 15) ? 1e7 : 20;
  const double shift_x = random_real (random, -far, far), shift_y = random_real (random, -20, 20);
  CufMatrix matrix = cuf_matrix_translation (-(out->width >> 1), -(out->height >> 1));

  matrix = cuf_matrix_then (cuf_matrix_then (matrix, cuf_matrix_scaling (zoom, zoom * squash)),
      cuf_matrix_rotation (angle));
  describe (test, "zoom %.3f, squash %.3f, angle %.2f", zoom, squash, angle);
  return cuf_matrix_then (matrix,
      cuf_matrix_translation ((in->width >> 1) + (whole ? round (shift_x) : shift_x),
          (in->height >> 1) + (whole ? round (shift_y) : shift_y)));
}

typedef void (*MakeMap) (
    Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params);

static void
check (Case *test, MakeMap make_map, bool may_antialias)
{
  Random *random = &test->random;
  const CufPicture picture = random_picture (test);
  Frame in = frame_new_input (test, &picture);
  Warp self = { .in = &in, .out = picture };
  CufWarpParams *params = &self.params;

  params->method = random_int (random, 0, CUF_N_SAMPLE_METHODS - 1);
  params->border_mode =
      one_in (random, 3) ? CUF_BORDER_CONSTANT : random_int (random, 0, CUF_N_BORDER_MODES - 1);
  params->border_color = random_bits (random);
  params->antialias = may_antialias && one_in (random, 6);
  if (params->antialias || one_in (random, 2)) {
    self.out.width = params->antialias ? random_int (random, 1, 40) : random_size (test);
    self.out.height = params->antialias ? random_int (random, 1, 20) : random_size (test);
  }
  for (int c = 0; c < CUF_MAX_CHANNELS; c++)
    self.border[c] = code_of_argb (&self.out, params->border_color, c);

  Frame out = frame_new_output (test, &self.out);
  describe (test, "method %d, border %d, antialias %d", params->method, params->border_mode,
      params->antialias);
  make_map (test, &picture, &self.out, params);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_warp_plan (test->ops[op], params, &in.images[0].picture, &self.out, &test->error),
        &test->error);
  run_and_check (test, &in, &out, reference, &self);

  free ((float *) params->map.field.positions);
  frame_free (test, &in);
  frame_free (test, &out);
}

static void
make_affine (Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params)
{
  params->map.matrix = random_matrix (test, in, out,
      params->antialias               ? 6
          : one_in (&test->random, 4) ? 1e5
                                      : 12);
}

static void
make_perspective (Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params)
{
  const double lean =
      !params->antialias && one_in (&test->random, 3) ? 3 : 0.4; /* above 1, with a horizon */
  CufMatrix tilt = cuf_matrix_identity ();

  tilt.m[2][0] = random_real (&test->random, -lean, lean) / out->width;
  tilt.m[2][1] = random_real (&test->random, -lean, lean) / out->height;
  params->map.matrix =
      cuf_matrix_then (tilt, random_matrix (test, in, out, params->antialias ? 2 : 8));
}

static void
make_lens (Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params)
{
  Random *random = &test->random;
  CufLens *lens = &params->map.lens;
  const double focal = random_real (random, 0.5, 1.5) * fmax (out->width, out->height);

  params->map.kind = CUF_MAP_LENS;
  *lens = (CufLens){ .tilt = cuf_matrix_identity (),
    .focal_x = focal,
    .focal_y = focal * 1.1,
    .centre_x = in->width / 2.0,
    .centre_y = in->height / 2.1,
    .fisheye = one_in (random, 2) };
  lens->to_ray = cuf_matrix_then (cuf_matrix_translation (-out->width / 2.0, -out->height / 2.0),
      cuf_matrix_scaling (1 / focal, 1 / focal));
  lens->tilt.m[2][0] = random_real (random, -0.1, 0.1);
  for (int i = 0; i < CUF_N_ELEMENTS (lens->k); i++)
    lens->k[i] = random_real (random, -0.1, 0.1);
}

static void
make_field (Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params)
{
  Random *random = &test->random;
  const CufMatrix matrix = random_matrix (test, in, out, 4);
  const double jitter = one_in (random, 3) ? 300 : 2;
  float *positions = malloc (2 * sizeof *positions * out->width * out->height), *at = positions;

  for (int i = 0; i < out->width * out->height; i++) {
    const int row = i / out->width;
    const CufPoint point = project (&matrix, i % out->width, row);
    *at++ = one_in (random, 200) ? NAN : (float) (point.x + random_real (random, -jitter, jitter));
    *at++ =
        one_in (random, 500) ? INFINITY : (float) (point.y + random_real (random, -jitter, jitter));
  }
  params->map.kind = CUF_MAP_FIELD;
  params->map.field = (CufField){ positions, out->width, out->height, random->state };
}

void
check_affine (Case *test)
{
  check (test, make_affine, true);
}

void
check_perspective (Case *test)
{
  check (test, make_perspective, true);
}

void
check_lens (Case *test)
{
  check (test, make_lens, false);
}

void
check_field (Case *test)
{
  check (test, make_field, false);
}
