/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/threshold/threshold.h"

#include <math.h>

#include "common/scratch.h"
#include "kernels/shared/grey/grey.h"
#include "kernels/shared/mask/paint.h"
#include "kernels/shared/smooth/smooth.h"
#include "kernels/threshold/kernels.h"

CUF_DEFINE_KERNELS (CUF_THRESHOLD_KERNELS)

enum {
  STEP_GREY,
  STEP_SMOOTH
};

typedef struct {
  CufOp op;
  CufThresholdMethod method;
  CufThresholdJob job;
  CufScratch means;
  CufBuffer otsu;
} Threshold;

static bool
plan_adaptive (
    Threshold *self, const CufThresholdParams *params, const CufPicture *in, CufError *error)
{
  const CufPicture grey = cuf_picture_gray8 (in->width, in->height);
  const CufSmoothParams smooth = {
    .kind = params->method == CUF_THRESHOLD_MEAN ? CUF_SMOOTH_BOX : CUF_SMOOTH_FINE_GAUSSIAN,
    .size = { params->block_size, params->block_size },
    .border = CUF_BORDER_REPLICATE
  };
  const double offset = params->invert ? floor (params->offset) : ceil (params->offset);

  if (!cuf_scratch_reserve (&self->means, &self->op.stream, &grey, error))
    return false;
  self->job.mask.base = cuf_image_grid (&self->means.image, 0);
  self->job.mask.level = (int) fmin (fmax (-offset, -256), 255);
  return cuf_smooth_plan (self->op.steps[STEP_SMOOTH], &smooth, &grey, error);
}

static bool
plan_level (
    Threshold *self, const CufThresholdParams *params, const CufPicture *in, CufError *error)
{
  const int white = (1 << cuf_picture_data_depth (in, params->bit_depth)) - 1;

  switch (params->method) {
    case CUF_THRESHOLD_FIXED:
      /* Data beyond the depth counts as white, and so is not above it. */
      self->job.mask.level = params->threshold >= white
          ? cuf_bits_max (self->job.mask.bits)
          : (int) fmax (floor (params->threshold), -1);
      return true;
    case CUF_THRESHOLD_OTSU:
      if (!cuf_buffer_reserve (&self->otsu, &self->op.stream, sizeof (CufOtsu), error))
        return false;
      self->job.otsu = (const CufOtsu *) self->otsu.data;
      return cuf_stream_zero (&self->op.stream, self->otsu.data, sizeof (CufOtsu), error);
    default:
      return plan_adaptive (self, params, in, error);
  }
}

bool
cuf_threshold_plan (CufOp *op, const CufThresholdParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Threshold *self = (Threshold *) op;
  const CufPaintParams paint = { .color = 0xffffffff,
    .picture_on = params->output == CUF_THRESHOLD_MASKED,
    .bit_depth = params->bit_depth };
  const CufGreyParams grey = { params->bit_depth,
    .keeps_depth = params->method == CUF_THRESHOLD_FIXED };

  self->method = params->method;
  self->job =
      (CufThresholdJob){ .mask = { .bits = cuf_picture_bits (in), .invert = params->invert != 0 },
        .tiles = cuf_mask_tiles (in->width, in->height) };
  cuf_paint_plan (&self->job.paint, &paint, in, out);
  return plan_level (self, params, in, error) &&
      cuf_grey_plan (op->steps[STEP_GREY], &grey, in, error);
}

/* Works out what each pixel is compared with. */
static bool
find_levels (Threshold *self, const CufGrid *grey, CufError *error)
{
  if (self->method == CUF_THRESHOLD_FIXED)
    return true;
  if (self->method != CUF_THRESHOLD_OTSU) {
    const CufImage image = cuf_image_of_grid (grey);

    return cuf_op_run (
        self->op.steps[STEP_SMOOTH], &(CufRun){ &image, 1, &self->means.image }, error);
  }

  int blocks = 0;
  const CufOtsuJob job = { *grey, cuf_sweep_add (&blocks, grey, CUF_OTSU_ROUNDS),
    (CufOtsu *) self->otsu.data };
  return cuf_op_launch (&self->op, KERNEL_otsu_count, &job, blocks, 0, error) &&
      cuf_op_launch (&self->op, KERNEL_otsu_choose, &job, 1, 0, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Threshold *self = (Threshold *) op;
  CufThresholdJob *job = &self->job;

  cuf_paint_set_images (&job->paint, images->in, images->out);
  return cuf_grey_make (op->steps[STEP_GREY], images->in, &job->mask.grey, error) &&
      find_levels (self, &job->mask.grey, error) &&
      cuf_op_launch (op, KERNEL_threshold, job, cuf_mask_blocks (&job->tiles), 0, error);
}

static void
clear (CufOp *op)
{
  cuf_scratch_clear (&((Threshold *) op)->means, &op->stream);
  cuf_buffer_clear (&((Threshold *) op)->otsu, &op->stream);
}

CUF_DEFINE_OP (threshold, Threshold, .run = run, .clear = clear,
    .steps = { [STEP_GREY] = &cuf_grey_class, [STEP_SMOOTH] = &cuf_smooth_class });
