/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/canny/canny.h"

#include <math.h>

#include "common/color.h"
#include "kernels/canny/job.h"

typedef struct {
  CufOp op;
  CufCannyJob job;
  CufCannyGrey to_grey;
  CufCannyPaint paint;
  bool needs_grey; /* rather than reading the luma where it lies */
  CufBuffer grey, scratch;
} Canny;

/* The first three are by norm. */
enum {
  KERNEL_TILES,
  KERNEL_GREY = 3,
  KERNEL_BLUR,
  KERNEL_WIDE,
  KERNEL_LABEL,
  KERNEL_SEAMS,
  KERNEL_PAINT
};
static const char *const kernel_names[] = { "cuf_canny_tiles_l1", "cuf_canny_tiles_l2",
  "cuf_canny_tiles_inf", "cuf_canny_grey_plain", "cuf_canny_grey_blurred", "cuf_canny_wide",
  "cuf_canny_label", "cuf_canny_seams", "cuf_canny_paint", NULL };

static int
scale_threshold (const CufCannyParams *params, int aperture, double threshold)
{
  threshold /= aperture == 7 ? 16 : 1;
  if (params->norm == CUF_NORM_L2)
    threshold = fmin (threshold, INT16_MAX) * fmin (threshold, INT16_MAX);
  return (int) fmin (threshold, INT32_MAX);
}

static CufCannyDetector
make_detector (const CufCannyParams *params)
{
  static const CufCannyDetector scharr = {
    .smooth = { 3, 10, 3 }, .slope = { -1, 0, 1 }, .aperture = 3
  };
  static const CufCannyDetector sobel[] = {
    { .smooth = { 1, 2, 1 }, .slope = { -1, 0, 1 }, .aperture = 3 },
    { .smooth = { 1, 4, 6, 4, 1 }, .slope = { -1, -2, 0, 2, 1 }, .aperture = 5 },
    { .smooth = { 1, 6, 15, 20, 15, 6, 1 }, .slope = { -1, -4, -5, 0, 5, 4, 1 }, .aperture = 7 },
  };
  CufCannyDetector detector =
      params->gradient == CUF_GRADIENT_SCHARR ? scharr : sobel[params->aperture / 2 - 1];

  detector.norm = (int8_t) params->norm;
  detector.low = scale_threshold (
      params, detector.aperture, fmin (params->low_threshold, params->high_threshold));
  detector.high = scale_threshold (
      params, detector.aperture, fmax (params->low_threshold, params->high_threshold));
  return detector;
}

/* OpenCV's kernel for 8-bit pictures: three sigmas each way, in Q8, with each weight's rounding
 * error carried towards the centre. */
static void
plan_blur (CufCannyGrey *grey, double sigma)
{
  const int radius = (int) (lrint (6 * sigma + 1) | 1) / 2;
  double total = 1, carried = 0;
  int centre = 1 << CUF_BLUR_BITS;

  for (int i = 1; i <= radius; i++)
    total += 2 * exp (-i * i / (2 * sigma * sigma));
  for (int i = radius; i > 0; i--) {
    carried += ldexp (exp (-i * i / (2 * sigma * sigma)) / total, CUF_BLUR_BITS);
    grey->blur[i] = (uint16_t) lrint (carried);
    carried -= grey->blur[i];
    centre -= 2 * grey->blur[i];
  }
  grey->blur[0] = (uint16_t) centre;
  grey->blur_radius = radius;
}

/* Adds one grid's samples to its plane's pattern. */
static void
add_to_pattern (
    CufCannyPattern *pattern, const CufCannyPaint *paint, const CufFormat *format, int grid)
{
  const CufGridFormat *layout = &format->grids[grid];
  const int bytes = cuf_format_sample_bytes (format), spacing = grid > 0 ? 1 << format->sub_x : 1;

  pattern->period = layout->step == 3 ? 3 : 1;
  pattern->period_pixels = 4 * pattern->period / (layout->step * bytes) * spacing;
  for (int x = 0; x * spacing < pattern->period_pixels; x++) {
    for (int i = 0; i < layout->channels * bytes; i++) {
      const int channel = i / bytes, byte = i % bytes;
      const int at =
          (layout->offset + x * layout->step + channel * layout->channel_step) * bytes + byte;

      ((uint8_t *) pattern->selectors)[at] = (uint8_t) (((1 << spacing) - 1) << (x * spacing));
      ((uint8_t *) pattern->on)[at] = (uint8_t) (paint->on[grid][channel] >> (8 * byte));
      ((uint8_t *) pattern->off)[at] = (uint8_t) (paint->off[grid][channel] >> (8 * byte));
    }
  }
}

static void
plan_paint (
    CufCannyPaint *paint, const CufCannyParams *params, const CufPicture *in, const CufPicture *out)
{
  const CufFormat *format = out->format;
  const int n_planes = cuf_format_n_planes (format);
  const bool splits_pairs = n_planes < format->n_grids && (out->width % 2 || in->phase[CUF_X]);

  *paint = (CufCannyPaint){
    .n_grids = (uint8_t) format->n_grids,
    .sub_x = (uint8_t) format->sub_x,
    .sub_y = (uint8_t) format->sub_y,
    .picture_on = params->output == CUF_CANNY_MASKED,
    .picture_off = params->output == CUF_CANNY_OVERLAY,
    .n_patterns = (uint8_t) (splits_pairs ? 0 : n_planes),
  };
  for (int grid = 0; grid < format->n_grids; grid++) {
    if (params->output == CUF_CANNY_MASK) {
      paint->on[grid][0] = 255;
    } else {
      cuf_color_samples (out, grid, params->edge_color, paint->on[grid]);
      cuf_color_samples (out, grid, 0xff000000, paint->off[grid]);
    }
    add_to_pattern (&paint->patterns[format->grids[grid].plane], paint, format, grid);
  }
  for (int plane = 0; plane < n_planes; plane++) {
    paint->patterns[plane].offset = format->grids[plane].offset;
    paint->patterns[plane].row_bytes = cuf_format_row_bytes (format, plane, out->width);
  }
}

static bool
plan_scratch (Canny *self, int width, int height, CufError *error)
{
  const CufStream *stream = &self->op.stream;
  CufCannyJob *job = &self->job;

  job->grey = (CufGrid){ .pitch = cuf_round_up (width, 16),
    .width = width,
    .height = height,
    .step = 1,
    .channel_step = 1,
    .channels = 1,
    .sample_bytes = 1 };
  if (self->needs_grey &&
      !cuf_buffer_reserve (&self->grey, stream, (size_t) job->grey.pitch * height, error))
    return false;
  job->grey.data = self->grey.data;
  if (!stream->gpu)
    return cuf_buffer_reserve (
        &self->scratch, stream, cuf_canny_cpu_scratch (width, height), error);

  job->columns = cuf_div_up (width, CUF_CANNY_TILE_WIDTH);
  job->by_columns = cuf_divisor (job->columns);
  job->tiles = job->columns * cuf_div_up (height, CUF_CANNY_TILE_HEIGHT);
  const size_t tiles = job->tiles, rows = tiles * CUF_CANNY_TILE_HEIGHT;
  const size_t runs = tiles * CUF_CANNY_TILE_RUNS, nodes = tiles * CUF_CANNY_TILE_GROUPS + 1;
  if (!cuf_buffer_reserve (&self->scratch, stream,
          rows * (sizeof *job->rows + sizeof *job->runs_before) + runs * sizeof *job->groups +
              nodes * sizeof *job->parents + tiles * sizeof *job->n_groups,
          error))
    return false;
  job->rows = (CufCannyRow *) self->scratch.data;
  job->runs_before = (uint16_t *) (job->rows + rows);
  job->groups = job->runs_before + rows;
  job->parents = (uint32_t *) (job->groups + runs);
  job->n_groups = job->parents + nodes;
  return true;
}

bool
cuf_canny_plan (CufOp *op, const CufCannyParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Canny *self = (Canny *) op;
  const CufFormat *format = in->format;

  self->job.detector = make_detector (params);
  self->to_grey =
      (CufCannyGrey){ .rgb = format->family == CUF_FAMILY_RGB, .bits = cuf_picture_bits (in) };
  self->to_grey.data_depth = format->family == CUF_FAMILY_GRAY && params->bit_depth > 0
      ? params->bit_depth
      : format->depth;
  plan_blur (&self->to_grey, params->blur_sigma);
  plan_paint (&self->paint, params, in, out);

  self->needs_grey = self->to_grey.rgb || self->to_grey.blur_radius > 0 || format->depth > 8 ||
      format->grids[0].step > 1;
  return plan_scratch (self, in->width, in->height, error);
}

static void
find_components (CufCannyGrey *grey, const CufImage *src)
{
  const CufFormat *format = src->picture.format;

  for (int grid = 0; grid < format->n_grids; grid++) {
    const CufGrid view = cuf_image_grid (src, grid);

    for (int c = 0; c < view.channels; c++) {
      const int component = format->grids[grid].components[c];
      if (component != CUF_ALPHA) {
        grey->components[component] = view;
        grey->components[component].data = cuf_grid_at (&view, 0, 0, c);
      }
    }
  }
}

static void
find_packed_rgb (CufCannyGrey *grey, const CufImage *src)
{
  static const uint32_t weights[] = { CUF_GREY_RED, CUF_GREY_GREEN, CUF_GREY_BLUE };

  if (!grey->rgb || src->picture.format->n_grids > 1)
    return;
  grey->packed = cuf_image_grid (src, 0);
  grey->weights[0] = grey->weights[1] = 0;
  for (int i = 0; i < 3; i++) {
    const ptrdiff_t channel = grey->components[i].data - grey->packed.data;
    grey->weights[channel / 2] |= weights[i] << (channel % 2 * 16);
  }
}

static void
find_flat_planes (CufCannyPaint *paint)
{
  for (int plane = 0; plane < paint->n_patterns; plane++) {
    CufCannyPattern *pattern = &paint->patterns[plane];
    const CufGrid *dst = &paint->dst[plane];

    pattern->flat = pattern->period == 1 && !paint->picture_on && !paint->picture_off &&
        (((uintptr_t) dst->data - pattern->offset) | dst->pitch | pattern->row_bytes) % 16 == 0;
  }
}

static bool
launch (CufOp *op, int kernel, int blocks, const void *job, CufError *error)
{
  return cuf_stream_launch (
      &op->stream, &(CufLaunch){ op->kernels[kernel], blocks, CUF_CANNY_THREADS, 0, job }, error);
}

static bool
launch_all (Canny *self, const CufCannyGreyJob *grey_job, const CufCannyPaintJob *paint_job,
    CufError *error)
{
  CufOp *op = &self->op;
  const CufCannyJob *job = &paint_job->canny;
  const int warp_blocks = cuf_div_up (job->tiles, CUF_CANNY_WARPS);

  if (self->needs_grey &&
      !launch (
          op, self->to_grey.blur_radius ? KERNEL_BLUR : KERNEL_GREY, job->tiles, grey_job, error))
    return false;
  if (job->detector.aperture == 3
          ? !launch (op, KERNEL_TILES + job->detector.norm, warp_blocks, job, error)
          : !launch (op, KERNEL_WIDE, job->tiles, job, error) ||
              !launch (op, KERNEL_LABEL, warp_blocks, job, error))
    return false;
  return launch (op, KERNEL_SEAMS, warp_blocks, job, error) &&
      launch (op, KERNEL_PAINT, warp_blocks, paint_job, error);
}

static bool
run (CufOp *op, const CufImage *src, const CufImage *dst, CufError *error)
{
  Canny *self = (Canny *) op;

  if (self->needs_grey) {
    find_components (&self->to_grey, src);
    find_packed_rgb (&self->to_grey, src);
  } else {
    self->job.grey = cuf_image_grid (src, 0);
  }
  for (int grid = 0; grid < self->paint.n_grids; grid++) {
    self->paint.src[grid] = cuf_image_grid (src, grid);
    self->paint.dst[grid] = cuf_image_grid (dst, grid);
  }
  find_flat_planes (&self->paint);

  const CufCannyGreyJob grey_job = { self->job, self->to_grey };
  const CufCannyPaintJob paint_job = { self->job, self->paint };
  if (op->stream.gpu)
    return launch_all (self, &grey_job, &paint_job, error);
  if (self->needs_grey)
    cuf_canny_grey_cpu (&grey_job, self->scratch.data);
  cuf_canny_cpu (&paint_job, self->scratch.data);
  return true;
}

static void
clear (CufOp *op)
{
  cuf_buffer_clear (&((Canny *) op)->grey, &op->stream);
  cuf_buffer_clear (&((Canny *) op)->scratch, &op->stream);
}

CUF_DECLARE_FATBIN (canny);

const CufOpClass cuf_canny_class = {
  .size = sizeof (Canny),
  .fatbin = CUF_FATBIN (canny),
  .kernel_names = kernel_names,
  .run = run,
  .clear = clear,
};
