/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/canny/canny.h"

#include <math.h>

#include "common/color.h"
#include "kernels/canny/kernels.h"
#include "kernels/shared/label/label.h"

CUF_DEFINE_KERNELS (CUF_CANNY_KERNELS)

enum {
  STEP_GREY,
  STEP_LABEL
};

typedef struct {
  CufOp op;
  CufCannyPaintJob job;
} Canny;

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

bool
cuf_canny_plan (CufOp *op, const CufCannyParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  CufCannyPaintJob *job = &((Canny *) op)->job;
  const CufGreyParams grey = { params->bit_depth, params->blur_sigma };

  job->canny.detector = make_detector (params);
  plan_paint (&job->paint, params, in, out);
  return cuf_grey_plan (op->steps[STEP_GREY], &grey, in, error) &&
      cuf_label_plan (op->steps[STEP_LABEL], in->width, in->height, &job->canny.labels, error);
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

/* Finds each tile's candidates, and groups them. With aperture 3 one kernel does both. */
static bool
group_candidates (CufOp *op, const CufCannyJob *job, CufError *error)
{
  if (job->detector.aperture == 3)
    return cuf_op_launch (op, KERNEL_canny_tiles_l1 + job->detector.norm, job,
        cuf_label_blocks (&job->labels), 0, error);
  return cuf_op_launch (op, KERNEL_canny_wide, job, job->labels.tiles, 0, error) &&
      cuf_label_group (op->steps[STEP_LABEL], &job->labels, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  CufCannyPaintJob *job = &((Canny *) op)->job;
  const CufLabelJob *labels = &job->canny.labels;

  for (int grid = 0; grid < job->paint.n_grids; grid++) {
    job->paint.src[grid] = cuf_image_grid (images->in, grid);
    job->paint.dst[grid] = cuf_image_grid (images->out, grid);
  }
  find_flat_planes (&job->paint);

  return cuf_grey_make (op->steps[STEP_GREY], images->in, &job->canny.grey, error) &&
      group_candidates (op, &job->canny, error) &&
      cuf_label_join (op->steps[STEP_LABEL], labels, error) &&
      cuf_op_launch (op, KERNEL_canny_paint, job, cuf_label_blocks (labels), 0, error);
}

CUF_DEFINE_OP (canny, Canny, .run = run,
    .steps = { [STEP_GREY] = &cuf_grey_class, [STEP_LABEL] = &cuf_label_class });
