/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/resize.h"

#include <stdlib.h>

#include "tests/kernels/harness.h"

struct Resize {
  CufResizeParams params;
  const Frame *in;
  CufPicture out;
  bool converts;
  /* Each input component, resampled to the sites of the output's luma and of its chroma. */
  double *planes[2][CUF_MAX_CHANNELS];
};

static double
sinc (double x)
{
  return x == 0 ? 1 : sin (M_PI * x) / (M_PI * x);
}

static double
cubic (double b, double c, double x)
{
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * pow (x, 3) + (-18 + 12 * b + 6 * c) * x * x + 6 - 2 * b) / 6;
  return x < 2 ? ((-b - 6 * c) * pow (x, 3) + (6 * b + 30 * c) * x * x + (-12 * b - 48 * c) * x +
                     8 * b + 24 * c) /
          6
               : 0;
}

static double
weight (const CufResizeParams *params, double distance, double reduction)
{
  const double x = fabs (distance) / (params->antialias && reduction > 1 ? reduction : 1);

  switch (params->filter) {
    case CUF_FILTER_BILINEAR:
      return fmax (1 - x, 0);
    case CUF_FILTER_CATROM:
      return cubic (0, 0.5, x);
    case CUF_FILTER_MITCHELL:
      return cubic (1 / 3.0, 1 / 3.0, x);
    case CUF_FILTER_SPLINE:
      return cubic (1, 0, x);
    case CUF_FILTER_HERMITE:
      return cubic (0, 0, x);
    case CUF_FILTER_B05C03:
      return cubic (0.5, 0.3, x);
    case CUF_FILTER_LANCZOS:
      return x < 3 ? sinc (x) * sinc (x / 3) : 0;
    case CUF_FILTER_AREA:
      return fmax (fmin (distance + 0.5, reduction / 2) - fmax (distance - 0.5, -reduction / 2), 0);
    default:
      return 0;
  }
}

/* Resamples the rows of `in` and writes them as columns, so that two calls make a resize. */
static double *
resample (const CufResizeParams *params, bool unscaled, double *in, int rows, Samples from,
    Samples to, double scale)
{
  const double reduction = scale * to.spacing / from.spacing, reach = 3 * fmax (reduction, 1) + 1;
  const bool copies = unscaled && from.spacing == to.spacing && from.origin == to.origin;
  double *out = calloc ((size_t) rows * to.count, sizeof *out);

  for (int i = 0; i < to.count; i++) {
    const double centre =
        ((i * to.spacing + to.origin + 0.5) * scale - 0.5 - from.origin) / from.spacing;
    const int nearest = cuf_clamp ((int) floor (centre + 0.5 + 1e-9), 0, from.count - 1);
    double total = 0, *column = out + (ptrdiff_t) i * rows;

    for (int tap = (int) fmax (centre - reach, 0);
         !copies && tap < fmin (centre + reach, from.count); tap++) {
      const double w = weight (params, tap - centre, reduction);
      total += w;
      for (int row = 0; row < rows; row++)
        column[row] += w * in[row * from.count + tap];
    }
    for (int row = 0; row < rows; row++)
      column[row] = total > 1e-9 ? column[row] / total : in[row * from.count + nearest];
  }
  free (in);
  return out;
}

static double *
resize_component (const Resize *self, int component, int out_component)
{
  const CufRect content = self->params.content;
  CufRect crop = self->params.crop;

  crop.x += self->in->crop.x;
  crop.y += self->in->crop.y;
  const Samples x = samples_in (&self->in->whole, crop, component, 0),
                y = samples_in (&self->in->whole, crop, component, 1);
  const Samples out_x = samples_in (&self->out, content, out_component, 0),
                out_y = samples_in (&self->out, content, out_component, 1);
  const bool unscaled = crop.width == content.width && crop.height == content.height;
  double *plane = calloc ((size_t) x.count * y.count, sizeof *plane);

  for (int i = 0; i < x.count * y.count; i++)
    plane[i] = frame_code (self->in, component, x.first + i % x.count, y.first + i / x.count);
  plane = resample (
      &self->params, unscaled, plane, y.count, x, out_x, (double) crop.width / content.width);
  return resample (
      &self->params, unscaled, plane, out_x.count, y, out_y, (double) crop.height / content.height);
}

static void
fill_planes (Resize *self)
{
  for (int i = 0; i < 2 * CUF_MAX_CHANNELS; i++) {
    if (has_component (self->in->whole.format, i / 2))
      self->planes[i % 2][i / 2] = resize_component (self, i / 2, i % 2);
  }
}

static void
free_planes (Resize *self)
{
  for (int i = 0; i < 2 * CUF_MAX_CHANNELS; i++)
    free (self->planes[i % 2][i / 2]);
}

Resize *
resize_reference_new (const CufResizeParams *params, const Frame *in, const CufPicture *out)
{
  Resize *self = malloc (sizeof *self);

  *self = (Resize){ *params, in, *out, .converts = true };
  fill_planes (self);
  return self;
}

void
resize_reference_free (Resize *self)
{
  free_planes (self);
  free (self);
}

Expected
resize_reference (void *data, int component, int x, int y)
{
  const Resize *self = data;
  const Samples across = samples_in (&self->out, self->params.content, component, 0),
                down = samples_in (&self->out, self->params.content, component, 1);
  double codes[CUF_MAX_CHANNELS] = { 0 }, rgba[4];

  x -= across.first;
  y -= down.first;
  if (x < 0 || y < 0 || x >= across.count || y >= down.count) {
    const double border = code_of_argb (&self->out, self->params.border_color, component);
    return (Expected){ border, border, 0 };
  }

  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    if (self->planes[is_chroma (self->out.format, component)][c])
      codes[c] = self->planes[is_chroma (self->out.format, component)][c][y * across.count + x];
  }
  if (!self->converts || (component == 3 && self->out.format == self->in->whole.format))
    return (
        Expected){ codes[component], codes[component], self->params.filter != CUF_FILTER_NEAREST };

  CufPicture out = self->out;
  if (out.format->family == CUF_FAMILY_GRAY && self->in->whole.format->family == CUF_FAMILY_YUV) {
    out.kr = self->in->whole.kr; /* Grey is the luma that is there. */
    out.kb = self->in->whole.kb;
  }
  color_of_codes (&self->in->whole, codes, rgba);
  const double code = code_of_color (&out, rgba, component);
  const double dither = cuf_resize_dithers (&self->params, &self->in->whole, &out) ? 0.5 : 0;
  return (Expected){ code - dither, code + dither, dither > 0 ? 1 : 2 };
}

static int
scaled_size (Case *test, int size)
{
  switch (size > 1000 ? 0 : random_int (&test->random, 0, 5)) {
    case 0:
    case 1:
      return random_size (test);
    case 2:
      return size;
    case 3:
      return cuf_max (size / 2, 1);
    default:
      return cuf_max ((int) (size * random_real (&test->random, 0.1, 1.5)), 1);
  }
}

static CufRect
random_content (Case *test, const CufPicture *out)
{
  CufRect content = random_rect (test, out->width, out->height);

  content.x &= ~out->format->sub_x;
  content.y &= ~out->format->sub_y;
  content.width =
      cuf_min (cuf_round_up (content.width, 1 << out->format->sub_x), out->width - content.x);
  content.height =
      cuf_min (cuf_round_up (content.height, 1 << out->format->sub_y), out->height - content.y);
  return content;
}

static CufFilter
random_filter (Random *random)
{
  return one_in (random, 4) ? CUF_FILTER_BILINEAR : random_int (random, 0, CUF_N_FILTERS - 1);
}

static bool
is_weighed (const Resize *self)
{
  const CufResizeParams *params = &self->params;
  const CufFormat *in = self->in->whole.format, *out = self->out.format;
  const bool scales =
      params->crop.width != params->content.width || params->crop.height != params->content.height;

  return params->weighs_alpha && in->has_alpha &&
      (!out->has_alpha ||
          (params->filter != CUF_FILTER_NEAREST && (scales || out->sub_x > in->sub_x)));
}

static void
check (Case *test, const CufPicture *picture, const CufPicture *target, CufFilter filter,
    bool converts)
{
  Random *random = &test->random;
  Frame in = frame_new_input (test, picture);
  Resize self = { .in = &in, .out = *target, .converts = converts };
  CufResizeParams *params = &self.params;

  params->filter = filter;
  params->antialias = !one_in (random, 3);
  params->border_color = random_bits (random) | (one_in (random, 2) ? 0xff000000 : 0);
  params->dithers = one_in (random, 2);
  /* Two bits of alpha do not show what the colours were divided by. */
  params->weighs_alpha =
      !one_in (random, 4) && target->format->packing.kind != CUF_PACKING_THIRDS_AND_REST;
  params->weighs_alpha &= picture->format->packing.kind != CUF_PACKING_THIRDS_AND_REST;
  if (params->weighs_alpha)
    frame_randomise_opacity (test, &in);
  params->bit_depth = random_bit_depth (test, &in);
  params->crop = one_in (random, 4) && !test->aligns_rows
      ? random_rect (test, picture->width, picture->height)
      : (CufRect){ 0, 0, picture->width, picture->height };
  params->content = one_in (random, 4) && !test->aligns_rows
      ? random_content (test, &self.out)
      : (CufRect){ 0, 0, self.out.width, self.out.height };

  Frame out = frame_new_output (test, &self.out);
  describe (test, "filter %d, antialias %d, %dx%d to %dx%d", params->filter, params->antialias,
      params->crop.width, params->crop.height, params->content.width, params->content.height);
  for (int op = 0; op < test->n_ops; op++)
    require (
        cuf_resize_plan (test->ops[op], params, &in.images[0].picture, &self.out, &test->error),
        &test->error);
  out.whole = self.out = with_depth (self.out, params->bit_depth);

  const bool weighs = is_weighed (&self), restores = weighs && target->format->has_alpha;
  Frame weighed = weighs ? frame_weighed (&in, params->crop, restores ? 0 : params->border_color)
                         : (Frame){ 0 };
  Restored restored = { resize_reference, &self, &out, params->content };
  describe (test, "weighs %d, dithers %d", weighs, params->dithers);
  self.in = weighs ? &weighed : &in;
  fill_planes (&self);
  run_and_check (test, &in, &out, restores ? restored_reference : resize_reference,
      restores ? (void *) &restored : &self);

  frame_free (test, &weighed);
  free_planes (&self);
  frame_free (test, &in);
  frame_free (test, &out);
}

static void
check_any_scaling (Case *test, const CufPicture *picture, CufPicture target, bool converts)
{
  target.width = scaled_size (test, picture->width);
  target.height = scaled_size (test, picture->height);
  check (test, picture, &target, random_filter (&test->random), converts);
}

/* Only the chroma moves, and in so few rows that even a long filter has two taps. */
static void
check_resiting (Case *test, CufPicture picture)
{
  picture.height = random_int (&test->random, 3, 4);

  CufPicture target = picture;
  target.cosited[1] = !picture.cosited[1];
  check (test, &picture, &target, CUF_FILTER_CATROM, false);
}

/* Few formats are grey, so chance alone may never come to their kernel of pairs. */
static void
check_grey_reduction (Case *test, CufPicture picture)
{
  picture.format = cuf_format_by_name ("GRAY8");
  picture.full_range = true;

  CufPicture target = picture;
  target.width = random_int (&test->random, 1, picture.width);
  target.height = random_int (&test->random, 1, picture.height);
  check (test, &picture, &target, CUF_FILTER_BILINEAR, false);
}

void
check_resize (Case *test)
{
  CufPicture picture = random_picture (test);

  picture.format = random_format (&test->random, true);
  if (picture.format->sub_y && one_in (&test->random, 8))
    check_resiting (test, picture);
  else if (one_in (&test->random, 16))
    check_grey_reduction (test, picture);
  else
    check_any_scaling (test, &picture, picture, false);
}

/* From not at all, where a tile reads the most, to a tile within one pixel. */
static int
enlarged_size (Random *random, int size, int most)
{
  switch (random_int (random, 0, 3)) {
    case 0:
      return cuf_min (size + random_int (random, 0, 2), CUF_MAX_SIZE);
    case 1:
      return cuf_min (2 * size, CUF_MAX_SIZE);
    default:
      return random_int (random, size, cuf_max (size, most));
  }
}

/* Filters of two taps, on pictures several tiles wide. */
void
check_enlarge (Case *test)
{
  static const CufFilter filters[] = { CUF_FILTER_BILINEAR, CUF_FILTER_HERMITE, CUF_FILTER_AREA };
  Random *random = &test->random;
  CufPicture picture = random_picture (test);

  if (picture.width < 1000 && picture.height < 1000) {
    picture.width *= random_int (random, 1, 4);
    picture.height = cuf_div_up (picture.height, 8);
  }

  CufPicture target = picture;
  target.width = enlarged_size (random, picture.width, picture.height < 1000 ? 1600 : 20);
  target.height = enlarged_size (random, picture.height, picture.width < 2000 ? 70 : 20);
  check (test, &picture, &target, filters[random_int (random, 0, CUF_N_ELEMENTS (filters) - 1)],
      false);
}

/* Texels of four bytes, which most kernels weigh by themselves. */
void
check_alpha_resize (Case *test)
{
  static const char *const formats[] = { "RGBA", "ARGB", "BGRA", "ABGR", "RGBx", "NV12", "A420" };
  Random *random = &test->random;
  CufPicture picture = random_picture (test);

  picture.format = cuf_format_by_name (formats[random_int (random, 0, 3)]);
  picture.full_range = !one_in (random, 10);

  CufPicture target = picture;
  if (one_in (random, 3))
    target.format =
        cuf_format_by_name (formats[random_int (random, 0, CUF_N_ELEMENTS (formats) - 1)]);
  test->aligns_rows = one_in (random, 2);
  if (picture.width > 1000 || picture.height > 1000 || one_in (random, 2)) {
    check_any_scaling (test, &picture, target, target.format != picture.format);
    return;
  }
  target.width = (int) ceil (picture.width * random_real (random, 0.4, 2.5));
  target.height = cuf_div_up (picture.height * target.width, picture.width);
  check (test, &picture, &target, CUF_FILTER_BILINEAR, target.format != picture.format);
}

/* Consecutive seeds go through every pair of formats. */
void
check_convert (Case *test)
{
  const int pair = (int) (test->random.state * 29 % ((uint64_t) cuf_n_formats * cuf_n_formats));
  CufPicture pictures[] = { random_picture (test), random_picture (test) };

  for (int i = 0; i < 2; i++) {
    pictures[i].format = &cuf_formats[i ? pair % cuf_n_formats : pair / cuf_n_formats];
    pictures[i].full_range =
        pictures[i].format->family != CUF_FAMILY_YUV || one_in (&test->random, 3);
  }
  check_any_scaling (test, &pictures[0], pictures[1], true);
}

/* Conversions that the fast routes take, or nearly take. */
void
check_routes (Case *test)
{
  static const char *const scaled[] = { "NV12", "NV61", "I420", "Y42B", "RGBA", "xBGR" };
  static const char *const unscaled[] = { "NV12", "NV21", "I420", "Y42B", "P010_10LE", "I422_10LE",
    "YUY2", "UYVY", "v210", "GBR", "Y444", "BGR", "RGBA", "ARGB", "GRAY8", "GRAY16_LE", "Y210",
    "Y444_12LE", "GBR_10LE", "P016_LE", "RGBA64_LE", "ARGB64" };
  Random *random = &test->random;
  const int factor = one_in (random, 3) ? 2 : 1, halves = one_in (random, 2);
  CufPicture pictures[] = { random_picture (test), random_picture (test) };
  const int width = random_int (random, 8, one_in (random, 3) ? 560 : 80),
            height = random_int (random, 4, 36);

  pictures[0].format = cuf_format_by_name (factor == 2
          ? scaled[random_int (random, 0, CUF_N_ELEMENTS (scaled) - 1)]
          : unscaled[random_int (random, 0, CUF_N_ELEMENTS (unscaled) - 1)]);
  if (pictures[0].format->depth > 10)
    pictures[1].format =
        cuf_format_by_name (unscaled[random_int (random, 0, CUF_N_ELEMENTS (unscaled) - 1)]);
  if (!one_in (random, 4)) {
    const CufFormat *format = pictures[1].format;

    pictures[1] = pictures[0];
    pictures[1].format = format;
  }
  for (int i = 0; i < 2; i++) {
    pictures[i].width = width * (i == halves ? 1 : factor);
    pictures[i].height = height * (i == halves ? 1 : factor);
    pictures[i].full_range = pictures[i].format->family != CUF_FAMILY_YUV || one_in (random, 4);
  }
  test->aligns_rows = true;
  check (test, &pictures[0], &pictures[1],
      one_in (random, 5) ? random_filter (random) : CUF_FILTER_BILINEAR, true);
}
