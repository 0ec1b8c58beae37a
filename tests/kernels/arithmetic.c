/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic with a constant, and between two frames. */
#include "kernels/combine/combine.h"
#include "kernels/math/math.h"
#include "tests/kernels/planes.h"

typedef struct {
  CufMathParams params;
  double values[8];
  Planes planes;
  int colors; /* the components that one value serves */
  double white, least, greatest;
  bool is_limited;
} Math;

/* Anything that float64 cannot tell from a tie may go either way. */
static Expected
rounded (double value, double white, double slack)
{
  const bool is_tie = value - floor (value) == 0.5 && slack == 0;

  value = fmin (is_tie ? rint (value) : value, white);
  return (Expected){ value - slack, fmin (value + slack, white), 0 };
}

static double
math_result (const Math *self, double code, double value, double white)
{
  const double place = code / white * (self->params.n_values - 1);
  const int whole = (int) code, bits = (int) fmin (fmax (rint (value), 0), white),
            before = cuf_max (cuf_min ((int) place, self->params.n_values - 2), 0);
  const double results[] = { code + rint (value), code - rint (value), rint (value) - code,
    code * value, value == 0 ? 0 : code / value, fabs (code - rint (value)),
    fmin (code, rint (value)), fmax (code, rint (value)), whole & bits, whole | bits, whole ^ bits,
    white - code, code * (1U << bits % 32), whole >> bits % 32, white * pow (code / white, value),
    white * log1p (code) / log1p (white), expm1 (code / white * log1p (white)),
    (self->values[before] + (place - before) * (self->values[before + 1] - self->values[before])) *
        white / self->white,
    (code - self->least) * white / fmax (self->greatest - self->least, 1) };

  return results[self->params.operation];
}

static Expected
math_reference (void *data, int component, int x, int y)
{
  const Math *self = data;
  const CufMathOperation operation = self->params.operation;
  const int count = self->params.n_values;
  const bool for_each = count > 1 && operation != CUF_MATH_CURVE;
  const double code = *at (self->planes.of[component], x, y);

  if (component >= (for_each ? count : self->colors))
    return (Expected){ code, code, 0 };

  const bool has_range = self->is_limited && component < self->colors &&
      (operation == CUF_MATH_MULTIPLY || operation == CUF_MATH_DIVIDE ||
          operation == CUF_MATH_NOT || operation >= CUF_MATH_POWER);
  const double black = has_range ? (self->white + 1) / 16 : 0,
               span = has_range ? (self->white + 1) / 256 * 219 : self->white;
  const double input = operation == CUF_MATH_NORMALIZE ? fmin (code, self->white)
                                                       : fmin (fmax (code - black, 0), span);
  const double result = math_result (self, input, self->values[for_each ? component : 0], span);
  const Expected above_black = rounded (fmax (result, 0), span,
      operation >= CUF_MATH_POWER && operation != CUF_MATH_NORMALIZE ? 1e-7 : 0);

  return (Expected){ above_black.low + black, above_black.high + black, 0 };
}

static void
draw_values (Random *random, Math *self, const CufFormat *format)
{
  const CufMathOperation operation = self->params.operation;
  const bool is_shift = operation == CUF_MATH_SHIFT_LEFT || operation == CUF_MATH_SHIFT_RIGHT;
  const bool is_factor =
      operation == CUF_MATH_MULTIPLY || operation == CUF_MATH_DIVIDE || operation == CUF_MATH_POWER;

  self->params.values = self->values;
  self->params.n_values = !cuf_math_takes_values (operation) ? 0
      : operation == CUF_MATH_CURVE                          ? random_int (random, 2, 8)
      : format->family == CUF_FAMILY_GRAY || one_in (random, 2)
      ? 1
      : random_int (random, 3, 3 + format->has_alpha);
  for (int i = 0; i < self->params.n_values; i++)
    self->values[i] = is_shift ? random_int (random, 0, 17)
        : is_factor            ? random_int (random, 0, 24) / 8.0
                    : random_int (random, -(int) self->white / 2, 3 * (int) self->white) / 2.0;
}

/* Leaves a range that is worth stretching, with the alpha outside it. */
static void
narrow_range (Random *random, Frame *in, int colors)
{
  const int low = random_int (random, 0, 100),
            span = random_int (random, 1, 1 << (in->whole.format->depth - 1));

  for (int c = 0; c < colors; c++) {
    FOR_EACH_PIXEL (x, y, in->whole)
      frame_set_code (in, c, x, y, low + frame_code (in, c, x, y) % span);
  }
}

static void
find_range (Math *self)
{
  self->least = self->white;
  self->greatest = 0;
  for (int c = 0; c < self->colors; c++) {
    FOR_EACH_PIXEL (x, y, self->planes.of[c]) {
      self->least = fmin (self->least, *at (self->planes.of[c], x, y));
      self->greatest = fmin (fmax (self->greatest, *at (self->planes.of[c], x, y)), self->white);
    }
  }
}

void
check_math (Case *test)
{
  Random *random = &test->random;
  const CufPicture picture = random_picture (test);
  Frame in = frame_new_input (test, &picture), out = frame_new_output (test, &picture);
  const bool normalizes = one_in (random, 5);
  Math self = { .colors = picture.format->family == CUF_FAMILY_RGB ? 3 : 1 };

  self.params.operation = normalizes ? CUF_MATH_NORMALIZE : random_int (random, 0, CUF_MATH_CURVE);
  self.params.bit_depth = one_in (random, 2) ? 0 : random_int (random, 8, 16);
  self.white = (1 << data_depth (&in, self.params.bit_depth)) - 1;
  self.is_limited = !picture.full_range && picture.format->family != CUF_FAMILY_GRAY;
  draw_values (random, &self, picture.format);
  describe (test, "operation %d, %d values from %g", self.params.operation, self.params.n_values,
      self.values[0]);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_math_plan (test->ops[op], &self.params, &in.images[0].picture, &test->error),
        &test->error);

  /* No frame's range may count for the next. */
  for (int frame = 0; frame < (normalizes ? 3 : 1); frame++) {
    if (frame > 0)
      narrow_range (random, &in, self.colors);
    self.planes = planes_of (&in);
    find_range (&self);
    run_and_check (test, &in, &out, math_reference, &self);
    planes_free (&self.planes);
  }
  frame_free (test, &in);
  frame_free (test, &out);
}

typedef struct {
  CufCombineParams params;
  int n_in;
  Planes planes[2];
  const CufFormat *format;
  double white;
} Combine;

static Expected
combine_reference (void *data, int component, int x, int y)
{
  const Combine *self = data;
  const CufCombineParams *params = &self->params;
  const bool chroma = is_chroma (self->format, component);
  const double a = *at (self->planes[0].of[component], x, y),
               b = *at (self->planes[1].of[component], x, y);
  const double zero = chroma ? (self->white + 1) / 2 : 0;
  const double results[] = { (a - zero) * params->alpha + (b - zero) * params->beta +
        (chroma ? zero : params->offset),
    a + b, a - b, fabs (a - b), params->scale * a * b, b == 0 ? 0 : params->scale * a / b,
    fmin (a, b), fmax (a, b), (int) a & (int) b, (int) a | (int) b, (int) a ^ (int) b };
  const bool mixes_alpha = params->operation == CUF_COMBINE_BLEND
      ? params->offset == 0
      : params->operation == CUF_COMBINE_ADD ||
          (params->operation >= CUF_COMBINE_MIN && params->operation != CUF_COMBINE_XOR);

  if (self->n_in == 1 || (component == CUF_ALPHA && !mixes_alpha) ||
      (self->format->family == CUF_FAMILY_YUV && component > 0 &&
          params->operation != CUF_COMBINE_BLEND))
    return (Expected){ a, a, 0 };
  /* What float32 can lose. */
  return rounded (results[params->operation], self->white, 1e-6 * fmax (self->white, fmax (a, b)));
}

void
check_combine (Case *test)
{
  Random *random = &test->random;
  const CufPicture picture = random_picture (test);
  Frame in[2];
  Combine self = { .format = picture.format };
  CufCombineParams *params = &self.params;

  for (int i = 0; i < 2; i++) {
    in[i] = frame_new_input (test, &picture);
    self.planes[i] = planes_of (&in[i]);
    frame_upload (test, &in[i]);
  }
  self.n_in = one_in (random, 12) ? 1 : 2;
  params->operation = random_int (random, 0, CUF_COMBINE_XOR);
  params->bit_depth = one_in (random, 2) ? 0 : random_int (random, 8, 16);
  self.white = (1 << data_depth (&in[0], params->bit_depth)) - 1;
  params->alpha = random_real (random, -0.5, 1.5);
  params->beta = random_real (random, -0.5, 1.5);
  params->offset = random_real (random, -0.2, 0.2) * self.white;
  if (one_in (random, 3)) {
    params->beta = 1 - params->alpha;
    params->offset = 0;
  }
  params->scale =
      pow (self.white, random_real (random, 0, 1) - (params->operation == CUF_COMBINE_MULTIPLY));

  Frame out = frame_new_output (test, &picture);
  describe (test, "operation %d of %d", params->operation, self.n_in);
  frame_upload (test, &out);
  for (int op = 0; op < test->n_ops; op++) {
    const CufImage images[] = { in[0].images[op], in[1].images[op] };

    require (cuf_combine_plan (test->ops[op], params, &images[0].picture, &test->error) &&
            cuf_op_run (
                test->ops[op], &(CufRun){ images, self.n_in, &out.images[op] }, &test->error),
        &test->error);
  }
  check_output (test, &out, combine_reference, &self);

  for (int i = 0; i < 2; i++) {
    planes_free (&self.planes[i]);
    frame_free (test, &in[i]);
  }
  frame_free (test, &out);
}
