/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/hog/hog.h"

#include "common/scratch.h"
#include "kernels/hog/kernels.h"
#include "kernels/mirror/mirror.h"
#include "kernels/shared/grey/grey.h"

CUF_DEFINE_KERNELS (CUF_HOG_KERNELS)

enum {
  STEP_TURN,
  STEP_GREY
};

typedef struct {
  CufOp op;
  CufHogJob job;
  bool turns;
  CufScratch turned;
} Hog;

/* A Gaussian over the block, times a tent around the cell's middle. */
static float
weight_of (int cell, int pixel)
{
  const double sigma = CUF_HOG_BLOCK / 4.0, from_centre = (pixel - CUF_HOG_CELL) / sigma;

  return (float) (exp (-from_centre * from_centre / 2) *
      (1 - fabs ((pixel + 0.5) / CUF_HOG_CELL - 0.5 - cell)));
}

static CufPicture
turn_picture (const CufPicture *in, CufTurn turn)
{
  CufPicture turned = *in;

  turned.width = turn.transpose ? in->height : in->width;
  turned.height = turn.transpose ? in->width : in->height;
  return turned;
}

CufTensorShape
cuf_hog_shape (const CufPicture *in, CufTurn turn)
{
  const CufPicture turned = turn_picture (in, turn);

  return (CufTensorShape){ CUF_FLOAT32,
    { 1, turned.height / CUF_HOG_CELL - 1, turned.width / CUF_HOG_CELL - 1, CUF_HOG_VALUES } };
}

bool
cuf_hog_plan (CufOp *op, const CufHogParams *params, const CufPicture *in, CufError *error)
{
  Hog *self = (Hog *) op;
  CufHogJob *job = &self->job;
  const CufTensorShape shape = cuf_hog_shape (in, params->turn);
  const CufPicture turned = turn_picture (in, params->turn);
  int blocks = 0;

  *job = (CufHogJob){ .columns = shape.dims[2], .rows = shape.dims[1], .gamma = params->gamma };
  job->tiling = cuf_tiling_add (&blocks, cuf_div_up (job->columns, CUF_HOG_TILE_COLUMNS),
      cuf_div_up (job->rows, CUF_HOG_TILE_ROWS));
  for (int cell = 0; cell < 2; cell++) {
    for (int tap = 0; tap < CUF_HOG_TAPS; tap++)
      job->weights[cell][tap] = weight_of (cell, cell * CUF_HOG_SECOND_TAP + tap);
  }
  self->turns = !cuf_turn_is_none (params->turn);
  cuf_mirror_plan (op->steps[STEP_TURN], &params->turn);
  if (self->turns && !cuf_scratch_reserve (&self->turned, &op->stream, &turned, error))
    return false;
  return cuf_grey_plan (op->steps[STEP_GREY], &(CufGreyParams){ params->bit_depth },
      self->turns ? &self->turned.image.picture : in, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Hog *self = (Hog *) op;
  CufHogJob *job = &self->job;
  const CufImage *upright = self->turns ? &self->turned.image : images->in;

  job->tensor = (float *) images->tensor;
  if (self->turns && !cuf_op_run (op->steps[STEP_TURN], &(CufRun){ images->in, 1, upright }, error))
    return false;
  return cuf_grey_make (op->steps[STEP_GREY], upright, &job->grey, error) &&
      cuf_op_launch (op, KERNEL_hog, job, job->tiling.end_block, 0, error);
}

static void
clear (CufOp *op)
{
  cuf_scratch_clear (&((Hog *) op)->turned, &op->stream);
}

CUF_DEFINE_OP (hog, Hog, .run = run, .clear = clear,
    .steps = { [STEP_TURN] = &cuf_mirror_class, [STEP_GREY] = &cuf_grey_class });
