/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/sharpen/sharpen.h"

#include "common/scratch.h"
#include "kernels/shared/grey/grey.h"
#include "kernels/shared/pixels/pixels.h"
#include "kernels/sharpen/kernels.h"

CUF_DEFINE_KERNELS (CUF_SHARPEN_KERNELS)

enum {
  STEP_GREY,
  STEP_SMOOTH
};

typedef struct {
  CufOp op;
  CufSharpenJob job;
  CufFormat grey;
  CufScratch blurred;
} Sharpen;

bool
cuf_sharpen_plan (CufOp *op, const CufSmoothParams *blur, double amount, const CufPicture *picture,
    CufError *error)
{
  Sharpen *self = (Sharpen *) op;
  CufPicture grey = cuf_picture_gray8 (picture->width, picture->height);

  if (picture->format->depth > 8) {
    self->grey = *cuf_format_by_name ("GRAY16_LE");
    self->grey.depth = picture->format->depth;
    self->grey.shift = picture->format->shift;
    grey.format = &self->grey;
  }
  self->job = (CufSharpenJob){
    .bits = cuf_picture_bits (&grey), (float) amount, picture->format->family == CUF_FAMILY_RGB
  };
  return cuf_scratch_reserve (&self->blurred, &op->stream, &grey, error) &&
      cuf_grey_plan (
          op->steps[STEP_GREY], &(CufGreyParams){ .keeps_depth = true }, picture, error) &&
      cuf_smooth_plan (op->steps[STEP_SMOOTH], blur, &grey, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Sharpen *self = (Sharpen *) op;
  CufSharpenJob *job = &self->job;
  const CufImage *blurred = &self->blurred.image;

  if (!cuf_grey_make (op->steps[STEP_GREY], images->in, &job->luma, error))
    return false;

  const CufImage luma = { blurred->picture, { job->luma.data }, { job->luma.pitch } };
  job->blurred = cuf_image_grid (blurred, 0);
  return cuf_op_run (op->steps[STEP_SMOOTH], &(CufRun){ &luma, 1, blurred }, error) &&
      cuf_pixels_run (op, KERNEL_sharpen, &job->pixels, images,
          cuf_picture_bits (&images->out->picture),
          (CufRect){ 0, 0, job->luma.width, job->luma.height }, error);
}

static void
clear (CufOp *op)
{
  cuf_scratch_clear (&((Sharpen *) op)->blurred, &op->stream);
}

CUF_DEFINE_OP (sharpen, Sharpen, .run = run, .clear = clear,
    .steps = { [STEP_GREY] = &cuf_grey_class, [STEP_SMOOTH] = &cuf_smooth_class });
