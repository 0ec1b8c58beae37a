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
  int depth;             /* of the data */
  CufFormat grey_format; /* one plane with the input's bits */
  CufScratch means;
  CufBuffer otsu;
} Threshold;

static bool
plan_adaptive (
    Threshold *self, const CufThresholdParams *params, const CufPicture *in, CufError *error)
{
  CufPicture grey = cuf_picture_gray8 (in->width, in->height);
  const CufSmoothParams smooth = {
    .kind = params->method == CUF_THRESHOLD_MEAN ? CUF_SMOOTH_BOX : CUF_SMOOTH_FINE_GAUSSIAN,
    .size = { params->block_size, params->block_size },
    .border = CUF_BORDER_REPLICATE
  };
  const double codes = ldexp (params->offset, self->depth - 8),
               offset = params->invert ? floor (codes) : ceil (codes);
  const int most = cuf_bits_max (self->job.mask.bits);

  if (in->format->depth > 8) {
    self->grey_format = *cuf_format_by_name ("GRAY16_LE");
    self->grey_format.depth = in->format->depth;
    self->grey_format.shift = in->format->shift;
    grey.format = &self->grey_format;
    grey.headroom = in->headroom;
  }
  if (!cuf_scratch_reserve (&self->means, &self->op.stream, &grey, error))
    return false;
  self->job.mask.base = cuf_image_grid (&self->means.image, 0);
  self->job.mask.level = (int) fmin (fmax (-offset, -most - 1), most);
  return cuf_smooth_plan (self->op.steps[STEP_SMOOTH], &smooth, &grey, error);
}

static bool
plan_level (
    Threshold *self, const CufThresholdParams *params, const CufPicture *in, CufError *error)
{
  const int white = (1 << self->depth) - 1;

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
  const CufGreyParams grey = { params->bit_depth, .keeps_depth = true };

  self->method = params->method;
  self->depth = cuf_picture_data_depth (in, params->bit_depth);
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
    const CufImage image = { self->means.image.picture, { grey->data }, { grey->pitch } };

    return cuf_op_run (
        self->op.steps[STEP_SMOOTH], &(CufRun){ &image, 1, &self->means.image }, error);
  }

  int blocks = 0;
  const CufOtsuJob job = { *grey, self->job.mask.bits, 1 << self->depth,
    cuf_sweep_add (&blocks, grey, CUF_OTSU_ROUNDS), (CufOtsu *) self->otsu.data };
  return cuf_op_launch (&self->op,
             grey->sample_bytes == 1 ? KERNEL_otsu_count : KERNEL_otsu_count_deep, &job, blocks, 0,
             error) &&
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
