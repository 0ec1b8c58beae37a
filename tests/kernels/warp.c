/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/warp.h"

#include <stdlib.h>

#include "tests/kernels/harness.h"

enum {
  MOST_HALVINGS = 6
};

/* A component, halved some times along each axis. A position p in it lies at
 * origin + p * spacing in the component. */
typedef struct {
  double *codes;
  int count[2];
  double origin[2], spacing[2];
} Copy;

typedef struct {
  CufWarpParams params;
  const Frame *in;
  CufPicture out;
  double border[CUF_MAX_CHANNELS];
  Copy copies[CUF_MAX_CHANNELS][MOST_HALVINGS + 1][MOST_HALVINGS + 1]; /* made when needed */
} Warp;

/* What a position may be off by, where the definition allows for that. */
static const double slack = 1.0 / 1024;
/* A lens that scales areas by less than this may count as folded or not. */
static const double fold_slack = 1e-3;

static CufPoint
project (const CufMatrix *matrix, double x, double y)
{
  double v[3];

  for (int i = 0; i < 3; i++)
    v[i] = matrix->m[i][0] * x + matrix->m[i][1] * y + matrix->m[i][2];
  return v[2] > 0 ? (CufPoint){ v[0] / v[2], v[1] / v[2] } : (CufPoint){ NAN, NAN };
}

static CufPoint
bend (const CufLens *lens, double x, double y)
{
  const double *k = lens->k, r2 = x * x + y * y, r4 = r2 * r2, r6 = r4 * r2;

  if (lens->fisheye) {
    const double r = sqrt (r2), angle = atan (r), a2 = angle * angle, a4 = a2 * a2;
    const double bent = angle * (1 + k[0] * a2 + k[1] * a4 + k[2] * a4 * a2 + k[3] * a4 * a4);
    return r > 0 ? (CufPoint){ bent * x / r, bent * y / r } : (CufPoint){ 0, 0 };
  }

  const double radial =
      (1 + k[0] * r2 + k[1] * r4 + k[4] * r6) / (1 + k[5] * r2 + k[6] * r4 + k[7] * r6);
  return (
      CufPoint){ x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) + k[8] * r2 + k[9] * r4,
    y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y + k[10] * r2 + k[11] * r4 };
}

static CufPoint
through_lens (const CufLens *lens, double column, double row)
{
  const CufPoint ray = project (&lens->to_ray, column, row);
  CufPoint bent = bend (lens, ray.x, ray.y);

  if (!lens->fisheye)
    bent = project (&lens->tilt, bent.x, bent.y);
  return (
      CufPoint){ lens->focal_x * bent.x + lens->centre_x, lens->focal_y * bent.y + lens->centre_y };
}

/* The least factor by which the lens scales areas on the way from its axis to a pixel: negative
 * beyond a fold or a pole. */
static double
least_area (const CufLens *lens, CufPoint pixel)
{
  const CufPoint ray = project (&lens->to_ray, pixel.x, pixel.y);
  const double *k = lens->k, h = 1e-7;
  double least = 1;

  /* Nothing folds close to the axis. */
  for (double x = ray.x, y = ray.y; x * x + y * y > 0.25 && least >= -fold_slack;) {
    const double r2 = x * x + y * y;
    const CufPoint at = bend (lens, x, y), right = bend (lens, x + h, y),
                   below = bend (lens, x, y + h);

    if (!lens->fisheye && 1 + k[5] * r2 + k[6] * r2 * r2 + k[7] * r2 * r2 * r2 < 0)
      return -1;
    least = fmin (least,
        ((right.x - at.x) * (below.y - at.y) - (right.y - at.y) * (below.x - at.x)) / (h * h));
    x *= 0.97, y *= 0.97;
  }
  return least;
}

/* Sites lie on pixels or halfway between them. */
static CufPoint
through_field (const CufField *field, double x, double y)
{
  CufPoint mean = { 0, 0 };
  const float *first = field->positions;

  for (int i = 0; i < 4; i++) {
    const ptrdiff_t column = (int) fmin (i % 2 ? ceil (x) : floor (x), field->width - 1),
                    row = (int) fmin (i / 2 ? ceil (y) : floor (y), field->height - 1);
    const float *at = field->positions + 2 * (row * field->width + column);

    first = i > 0 ? first : at;
    if (fmaxf (fabsf (at[0] - first[0]), fabsf (at[1] - first[1])) > 16)
      at = first;
    mean.x += at[0] / 4.0;
    mean.y += at[1] / 4.0;
  }
  return mean;
}

static Samples
input_samples (const Warp *self, int component, int axis)
{
  return samples_in (&self->in->whole, self->in->crop, component, axis);
}

static CufPoint
output_pixel (const Warp *self, int component, double x, double y)
{
  const CufRect canvas = { 0, 0, self->out.width, self->out.height };
  const Samples across = samples_in (&self->out, canvas, component, 0),
                down = samples_in (&self->out, canvas, component, 1);

  return (CufPoint){ x * across.spacing + across.origin, y * down.spacing + down.origin };
}

/* From a component's output samples to its input samples. */
static CufPoint
find_position (const Warp *self, int component, double column, double row)
{
  const CufMap *map = &self->params.map;
  const Samples in_x = input_samples (self, component, 0),
                in_y = input_samples (self, component, 1);
  const CufPoint site = output_pixel (self, component, column, row);
  const double x = site.x, y = site.y;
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

static double
code_in (const Warp *self, int component, const Copy *copy, double x, double y)
{
  const int column = extend (self->params.border_mode, x, copy->count[0]),
            row = extend (self->params.border_mode, y, copy->count[1]);

  return column < 0 || row < 0 ? self->border[component]
                               : copy->codes[(ptrdiff_t) row * copy->count[0] + column];
}

static Copy
whole_copy (const Warp *self, int component)
{
  const Samples across = input_samples (self, component, 0),
                down = input_samples (self, component, 1);
  double *codes = calloc ((size_t) across.count * down.count, sizeof *codes);

  for (int i = 0; i < across.count * down.count; i++)
    codes[i] = frame_code (
        self->in, component, across.first + i % across.count, down.first + i / across.count);
  return (Copy){ codes, { across.count, down.count }, { 0, 0 }, { 1, 1 } };
}

static Copy
halved_copy (const Warp *self, int component, const Copy *from, int axis)
{
  const CufBorderMode mode = self->params.border_mode;
  const double count = from->count[axis];
  double spacing = 2, origin;
  Copy half = *from;

  if (mode == CUF_BORDER_CONSTANT || mode == CUF_BORDER_REPLICATE) {
    half.count[axis] = (int) count / 2 + 8; /* more of a margin than it needs */
    origin = -1.5;
  } else if (mode == CUF_BORDER_REFLECT_101 && count > 2) {
    half.count[axis] = (int) ceil ((count - 1) / 2) + 1;
    spacing = (count - 1) / (half.count[axis] - 1);
    origin = 0;
  } else {
    half.count[axis] = (int) ceil (count / 2);
    spacing = count / half.count[axis];
    origin = spacing / 2 - 0.5;
  }
  half.origin[axis] += origin * from->spacing[axis];
  half.spacing[axis] *= spacing;
  half.codes = calloc ((size_t) half.count[0] * half.count[1], sizeof *half.codes);
  for (int i = 0; i < half.count[0] * half.count[1]; i++) {
    const int x = i % half.count[0], y = i / half.count[0];
    const double centre = origin + spacing * (axis ? y : x);

    for (int tap = (int) centre - 2; tap <= (int) centre + 2; tap++)
      half.codes[i] += filter (CUF_SAMPLE_BILINEAR, (tap - centre) / 2) / 2 *
          code_in (self, component, from, axis ? x : tap, axis ? tap : y);
  }
  return half;
}

static const Copy *
find_copy (Warp *self, int component, int across, int down) /* NOLINT(misc-no-recursion) */
{
  Copy *copy = &self->copies[component][across][down];

  if (!copy->codes && down > 0)
    *copy = halved_copy (self, component, find_copy (self, component, across, down - 1), 1);
  else if (!copy->codes && across > 0)
    *copy = halved_copy (self, component, find_copy (self, component, across - 1, 0), 0);
  else if (!copy->codes)
    *copy = whole_copy (self, component);
  return copy;
}

/* The copy that is filtered, and the filter's stretch in it, along a direction and across it. */
typedef struct {
  int halvings[2];
  double angle, along, across;
} Stretch;

/* `doubt` scales the footprint where it decides between copies. */
static Stretch
find_stretch (const Warp *self, int component, int x, int y, double doubt)
{
  const double h = 1e-3;
  const CufPoint left = find_position (self, component, x - h, y),
                 right = find_position (self, component, x + h, y);
  const CufPoint up = find_position (self, component, x, y - h),
                 down = find_position (self, component, x, y + h);
  const double a = (right.x - left.x) / (2 * h), b = (down.x - up.x) / (2 * h),
               c = (right.y - left.y) / (2 * h), d = (down.y - up.y) / (2 * h);
  const double extents[] = { hypot (a, b), hypot (c, d) };
  const bool direct =
      self->out.width * self->out.height <= 128 * 128 && fmax (extents[0], extents[1]) * doubt < 6;
  double squares[] = { a * a + b * b, c * c + d * d }, both = a * c + b * d;
  Stretch stretch = { 0 };

  for (int axis = 0; axis < 2 && !direct; axis++) {
    const double needed = fmax (floor (log2 (extents[axis] * doubt / 1.25)), 0),
                 factor = exp2 (fmin (needed, MOST_HALVINGS));

    stretch.halvings[axis] = (int) fmin (needed, MOST_HALVINGS);
    squares[axis] = (pow (fmin (extents[axis], 2.5 * factor), 2) - 1.5 * (factor * factor - 1)) /
        (factor * factor);
    both = needed > MOST_HALVINGS ? 0 : both / factor;
  }
  stretch.angle = atan2 (2 * both, squares[0] - squares[1]) / 2;

  const double s = sin (stretch.angle), k = cos (stretch.angle);
  stretch.along = sqrt (fmax (k * k * squares[0] + 2 * k * s * both + s * s * squares[1], 1));
  stretch.across = sqrt (fmax (s * s * squares[0] - 2 * k * s * both + k * k * squares[1], 1));
  return stretch;
}

static double
sample (const Warp *self, int component, const Copy *copy, CufPoint at, Stretch stretch)
{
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

      sum += weight * code_in (self, component, copy, x, y);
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
expect_at (Warp *self, int component, CufPoint at, Stretch stretch)
{
  const bool nearest = self->params.method == CUF_SAMPLE_NEAREST;
  const int halvings = stretch.halvings[0] + stretch.halvings[1];
  const Copy *copy = find_copy (self, component, stretch.halvings[0], stretch.halvings[1]);

  at.x = (at.x - copy->origin[0]) / copy->spacing[0];
  at.y = (at.y - copy->origin[1]) / copy->spacing[1];

  const double exact = sample (self, component, copy, at, stretch);
  const bool lands =
      !halvings && stretch.along == 1 && at.x == floor (at.x) && at.y == floor (at.y);
  /* At 16 bits a copy has no bits to spare for its rounding. */
  Expected expected = { exact, exact,
    (!nearest && !lands) + (self->out.format->depth == 16 ? halvings : 0) };
  for (int i = 0; i < 9 && !lands && (nearest || self->out.format->depth > 8); i++) {
    const double moved = sample (self, component, copy,
        (CufPoint){ nudge (at.x, i % 3 - 1), nudge (at.y, i / 3 - 1) }, stretch);
    expected.low = fmin (expected.low, moved);
    expected.high = fmax (expected.high, moved);
  }
  return expected;
}

static Expected
either (Expected a, Expected b)
{
  return (
      Expected){ fmin (a.low, b.low), fmax (a.high, b.high), cuf_max (a.tolerance, b.tolerance) };
}

static Expected
reference (void *data, int component, int x, int y)
{
  Warp *self = data;
  const CufMap *map = &self->params.map;
  const CufPoint at = find_position (self, component, x, y);
  const Expected border = { self->border[component], self->border[component], 0 };
  const double area =
      map->kind == CUF_MAP_LENS ? least_area (&map->lens, output_pixel (self, component, x, y)) : 1;

  if (!isfinite (at.x) || !isfinite (at.y) || area < -fold_slack)
    return border;
  if (fabs (at.x) + fabs (at.y) > 1e6 &&
      !(map->kind == CUF_MAP_MATRIX && cuf_matrix_is_affine (map->matrix)))
    return (Expected){ 0, UINT16_MAX, 0 }; /* By the horizon, float64 is no reference either. */
  if (self->params.antialias && self->params.method != CUF_SAMPLE_NEAREST) {
    const Stretch less = find_stretch (self, component, x, y, 0.999),
                  more = find_stretch (self, component, x, y, 1.001);
    if (isnan (less.angle))
      return (Expected){ 0, UINT16_MAX, 0 }; /* Its differences have crossed the horizon. */

    const Expected expected = expect_at (self, component, at, less);

    return less.along == more.along && less.angle == more.angle &&
            memcmp (less.halvings, more.halvings, sizeof less.halvings) == 0
        ? expected
        : either (expected, expect_at (self, component, at, more));
  }

  const Expected expected = expect_at (self, component, at, (Stretch){ .along = 1, .across = 1 });
  return area < fold_slack ? either (expected, border) : expected;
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

/* At times, a strong reduction that differs by axis. */
static CufMatrix
random_squeeze (Case *test)
{
  const double most = one_in (&test->random, 3) ? 1 : one_in (&test->random, 2) ? 8 : 300;
  const double x = pow (most, random_real (&test->random, 0, 1)),
               y = pow (most, random_real (&test->random, 0, 1));

  describe (test, "squeeze %.3f by %.3f", x, y);
  return cuf_matrix_scaling (x, y);
}

typedef void (*MakeMap) (
    Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params);

static bool
lands_on_samples (const Warp *self)
{
  bool lands =
      self->params.map.kind == CUF_MAP_MATRIX && cuf_matrix_is_affine (self->params.map.matrix);

  for (int i = 0; lands && i < 6; i++) {
    const CufPoint at = find_position (self, i / 3, i % 3 == 1, i % 3 == 2);

    lands = fabs (at.x - round (at.x)) < 1e-9 && fabs (at.y - round (at.y)) < 1e-9;
  }
  return lands;
}

/* Returns the input that the reference reads, if that is a weighed one. */
static Frame
weigh (Case *test, Warp *self, Frame *in)
{
  CufWarpParams *params = &self->params;
  const bool lands = lands_on_samples (self);

  params->weighs_alpha = !one_in (&test->random, 4) && !(lands && params->antialias);
  if (!params->weighs_alpha || !in->whole.format->has_alpha || lands ||
      params->method == CUF_SAMPLE_NEAREST)
    return (Frame){ 0 };

  describe (test, "weighs");
  frame_randomise_opacity (test, in);
  for (int c = 0; c < 3; c++) {
    const double black = code_of_argb (&in->whole, 0, c);

    self->border[c] = round (black +
        (self->border[c] - black) * self->border[CUF_ALPHA] /
            code_of_argb (&in->whole, ~0U, CUF_ALPHA));
  }
  return frame_weighed (in, (CufRect){ 0, 0, in->crop.width, in->crop.height }, 0);
}

static void
check (Case *test, MakeMap make_map, bool may_antialias)
{
  Random *random = &test->random;
  CufPicture picture = random_picture (test);

  /* The kernels weigh such texels by themselves, and chance alone would seldom come to them. */
  if (one_in (random, 6)) {
    picture.format = cuf_format_by_name (one_in (random, 2) ? "RGBA" : "ABGR");
    picture.full_range = true;
  }

  Frame in = frame_new_input (test, &picture);
  Warp self = { .in = &in, .out = picture };
  CufWarpParams *params = &self.params;

  params->method = random_int (random, 0, CUF_N_SAMPLE_METHODS - 1);
  params->border_mode =
      one_in (random, 3) ? CUF_BORDER_CONSTANT : random_int (random, 0, CUF_N_BORDER_MODES - 1);
  params->border_color = random_bits (random) | (one_in (random, 2) ? 0xff000000 : 0);
  params->antialias = may_antialias && one_in (random, 3);
  if (params->antialias && one_in (random, 20)) {
    self.out.width = random_int (random, 129, 140); /* just too large to count as small */
    self.out.height = 128;
  } else if (params->antialias || one_in (random, 2)) {
    self.out.width = params->antialias ? random_int (random, 1, 80) : random_size (test);
    self.out.height = params->antialias ? random_int (random, 1, 40) : random_size (test);
  }
  params->bit_depth = random_bit_depth (test, &in);

  const CufPicture lowered = with_depth (self.out, params->bit_depth);
  for (int c = 0; c < CUF_MAX_CHANNELS; c++)
    self.border[c] = code_of_argb (&lowered, params->border_color, c);

  Frame out = frame_new_output (test, &self.out);
  describe (test, "method %d, border %d, antialias %d", params->method, params->border_mode,
      params->antialias);
  if (params->method == CUF_SAMPLE_CATROM)
    out.whole = lowered;
  make_map (test, &picture, &self.out, params);

  Frame weighed = weigh (test, &self, &in);
  Restored restored = { reference, &self, &out, out.crop };
  const bool weighs = weighed.whole.format != NULL;
  self.in = weighs ? &weighed : &in;
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_warp_plan (test->ops[op], params, &in.images[0].picture, &self.out, &test->error),
        &test->error);
  run_and_check (test, &in, &out, weighs ? restored_reference : reference,
      weighs ? (void *) &restored : &self);

  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    for (int across = 0; across <= MOST_HALVINGS; across++) {
      for (int down = 0; down <= MOST_HALVINGS; down++)
        free (self.copies[c][across][down].codes);
    }
  }
  free ((float *) params->map.field.positions);
  frame_free (test, &weighed);
  frame_free (test, &in);
  frame_free (test, &out);
}

static void
make_affine (Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params)
{
  params->map.matrix = random_matrix (test, in, out, one_in (&test->random, 4) ? 1e5 : 12);
  if (params->antialias)
    params->map.matrix = cuf_matrix_then (random_squeeze (test), params->map.matrix);
}

static void
make_perspective (Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params)
{
  const double lean = one_in (&test->random, 3) ? 3 : 0.4; /* above 1, with a horizon */
  CufMatrix tilt = cuf_matrix_identity ();

  tilt.m[2][0] = random_real (&test->random, -lean, lean) / out->width;
  tilt.m[2][1] = random_real (&test->random, -lean, lean) / out->height;
  if (params->antialias)
    tilt = cuf_matrix_then (tilt, random_squeeze (test));
  params->map.matrix = cuf_matrix_then (tilt, random_matrix (test, in, out, 8));
}

static void
make_lens (Case *test, const CufPicture *in, const CufPicture *out, CufWarpParams *params)
{
  Random *random = &test->random;
  CufLens *lens = &params->map.lens;
  const double focal = random_real (random, 0.5, 1.5) * fmax (out->width, out->height);
  const double zoom = one_in (random, 2) ? 1 : 0.3; /* which shows where most models fold */
  const double skew = one_in (random, 2) ? 1 : 0.02;

  params->map.kind = CUF_MAP_LENS;
  *lens = (CufLens){ .tilt = cuf_matrix_identity (),
    .focal_x = focal,
    .focal_y = focal * 1.1,
    .centre_x = in->width / 2.0,
    .centre_y = in->height / 2.1,
    .fisheye = one_in (random, 2) };
  lens->to_ray = cuf_matrix_then (cuf_matrix_translation (-out->width / 2.0, -out->height / 2.0),
      cuf_matrix_scaling (1 / (focal * zoom), 1 / (focal * zoom)));
  lens->tilt.m[2][0] = random_real (random, -0.1, 0.1);
  for (int i = 0; i < CUF_N_ELEMENTS (lens->k); i++)
    lens->k[i] = random_real (random, -0.1, 0.1) * (i == 2 || i == 3 || i >= 8 ? skew : 1);
  cuf_lens_find_fold (lens);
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
