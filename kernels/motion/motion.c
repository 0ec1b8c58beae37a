/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/motion/motion.h"

#include "common/scratch.h"
#include "kernels/mirror/mirror.h"
#include "kernels/morphology/morphology.h"
#include "kernels/motion/kernels.h"
#include "kernels/motion/zones.h"
#include "kernels/resize/resize.h"
#include "kernels/shared/grey/grey.h"
#include "kernels/shared/smooth/smooth.h"

CUF_DEFINE_KERNELS (CUF_MOTION_KERNELS)

enum {
  STEP_GREY,
  STEP_REDUCE,
  STEP_SMOOTH,
  STEP_JOIN,
  STEP_BLOBS,
  STEP_ENLARGE,
  STEP_COPY
};

/* The reduced pictures, in the order in which they are made. */
enum {
  REDUCED,
  SMOOTHED,
  CHANGED,
  JOINED,
  N_PICTURES
};

/* In pixels of the reduction. */
enum {
  SMOOTHING_SIZE = 5,
  JOINING_SIZE = 5
};

typedef struct {
  CufOp op;
  CufMotionJob job;
  CufMotionOutput output;
  CufPicture in;
  CufScratch pictures[N_PICTURES];
  CufBuffer background, n_changed, light;
  double learning_rate;
  CufBuffer drawn; /* the zones, on the host */
  CufTable zones;
} Motion;

static CufPicture
reduction_of (const CufPicture *in, int analysis_width)
{
  const int width = cuf_min (in->width, analysis_width);

  return cuf_picture_gray8 (width, cuf_max ((in->height * width + in->width / 2) / in->width, 1));
}

static bool
plan_resize (
    CufOp *step, CufFilter filter, const CufPicture *in, const CufPicture *out, CufError *error)
{
  const CufResizeParams params = { filter, true, { 0, 0, in->width, in->height },
    { 0, 0, out->width, out->height } };

  return cuf_resize_plan (step, &params, in, out, error);
}

static bool
plan_comparison (Motion *self, const CufMotionParams *params, CufError *error)
{
  const CufStream *stream = &self->op.stream;
  CufGrid zones = cuf_image_grid (&self->pictures[SMOOTHED].image, 0);
  const size_t size = (size_t) zones.pitch * zones.height;

  if (!cuf_buffer_reserve (&self->background, stream, size * sizeof (float), error) ||
      !cuf_buffer_reserve (&self->light, stream, sizeof (CufLighting), error) ||
      !cuf_buffer_reserve (&self->n_changed, stream, sizeof (uint32_t), error) ||
      !cuf_stream_zero (stream, self->n_changed.data, sizeof (uint32_t), error) ||
      !cuf_buffer_reserve (&self->drawn, &(CufStream){ 0 }, size, error))
    return false;
  zones.data = self->drawn.data;
  const int counted = cuf_motion_draw_zones (params, &self->in, &zones);
  if (!cuf_table_write (&self->zones, stream, zones.data, size, error))
    return false;

  self->job = (CufMotionJob){ zones.width, zones.pitch, (int32_t) size,
    .smoothed = self->pictures[SMOOTHED].image.planes[0], .zones = self->zones.buffer.data,
    .background = (float *) self->background.data,
    .changed = self->pictures[CHANGED].image.planes[0],
    .n_changed = (uint32_t *) self->n_changed.data, .light = (CufLighting *) self->light.data,
    .rate = (float) params->learning_rate, .threshold = (float) params->threshold,
    .restarts = self->job.restarts, .shown = self->pictures[JOINED].image.planes[0],
    .shows_background = params->output == CUF_MOTION_BACKGROUND,
    .most_changed = (uint32_t) (params->max_change * counted) };
  return true;
}

static bool
plan_blobs (Motion *self, double min_area, const CufPicture *small, CufError *error)
{
  const int pixels = small->width * small->height,
            least = cuf_max ((int) ceil (min_area * pixels), 1);
  const CufBlobsParams params = { .min_area = least,
    .max_count = cuf_min (pixels / least, CUF_MAX_MOTIONS),
    .rider = self->job.n_changed };

  if (!cuf_blobs_plan (self->op.steps[STEP_BLOBS], &params, small, error))
    return false;
  self->job.list = cuf_blobs_list (self->op.steps[STEP_BLOBS]);
  return true;
}

/* The background is stored luma, which keeps its codes. */
static bool
plan_output (Motion *self, CufPicture small, const CufPicture *out, CufError *error)
{
  const bool is_background = self->output == CUF_MOTION_BACKGROUND;

  small.full_range = !is_background || out->full_range;
  return self->output == CUF_MOTION_FRAME ||
      plan_resize (self->op.steps[STEP_ENLARGE],
          is_background ? CUF_FILTER_BILINEAR : CUF_FILTER_NEAREST, &small, out, error);
}

bool
cuf_motion_plan (CufOp *op, const CufMotionParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  static const CufSmoothParams smoothing = { .size = { SMOOTHING_SIZE, SMOOTHING_SIZE },
    .border = CUF_BORDER_REFLECT_101 };
  static const CufMorphologyParams joining = { .width = JOINING_SIZE, .iterations = 1 };
  Motion *self = (Motion *) op;
  const CufPicture grey = cuf_picture_gray8 (in->width, in->height),
                   small = reduction_of (in, params->analysis_width);

  self->job.restarts |= !self->in.format || !cuf_picture_equal (in, &self->in) ||
      small.width != cuf_motion_picture (op).width;
  self->in = *in;
  self->output = params->output;
  self->learning_rate = params->learning_rate;
  for (int i = 0; i < N_PICTURES; i++) {
    if (!cuf_scratch_reserve (&self->pictures[i], &op->stream, &small, error))
      return false;
  }
  return cuf_grey_plan (op->steps[STEP_GREY], &(CufGreyParams){ params->bit_depth }, in, error) &&
      plan_resize (op->steps[STEP_REDUCE], CUF_FILTER_AREA, &grey, &small, error) &&
      cuf_smooth_plan (op->steps[STEP_SMOOTH], &smoothing, &small, error) &&
      plan_comparison (self, params, error) &&
      cuf_morphology_plan (op->steps[STEP_JOIN], &joining, &small, error) &&
      plan_blobs (self, params->min_area, &small, error) && plan_output (self, small, out, error);
}

void
cuf_motion_restart (CufOp *op)
{
  ((Motion *) op)->job.restarts = true;
}

void
cuf_motion_set_steps (CufOp *op, double steps)
{
  Motion *self = (Motion *) op;

  self->job.rate = (float) (1 - pow (1 - self->learning_rate, steps));
}

CufPicture
cuf_motion_picture (const CufOp *op)
{
  return ((const Motion *) op)->pictures[REDUCED].image.picture;
}

static bool
run_step (Motion *self, int step, const CufImage *in, const CufImage *out, CufError *error)
{
  return cuf_op_run (self->op.steps[step], &(CufRun){ in, 1, out }, error);
}

static bool
launch (Motion *self, int kernel, CufError *error)
{
  return cuf_op_launch (
      &self->op, kernel, &self->job, cuf_div_up (self->job.size, CUF_MOTION_THREADS), 0, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Motion *self = (Motion *) op;
  const CufScratch *small = self->pictures;
  CufGrid grid;

  if (!cuf_grey_make (op->steps[STEP_GREY], images->in, &grid, error))
    return false;

  const CufImage grey = cuf_image_of_grid (&grid);
  if (!run_step (self, STEP_REDUCE, &grey, &small[REDUCED].image, error) ||
      !run_step (self, STEP_SMOOTH, &small[REDUCED].image, &small[SMOOTHED].image, error) ||
      !cuf_op_launch (op, KERNEL_motion_light, &self->job, 1, 0, error) ||
      !launch (self, KERNEL_motion_compare, error) ||
      !run_step (self, STEP_JOIN, &small[CHANGED].image, &small[JOINED].image, error) ||
      !run_step (self, STEP_BLOBS, &small[JOINED].image, NULL, error))
    return false;
  self->job.restarts = false;

  if (!images->out || self->output == CUF_MOTION_FRAME)
    return !images->out || cuf_op_run (op->steps[STEP_COPY], images, error);
  return launch (self, KERNEL_motion_show, error) &&
      run_step (self, STEP_ENLARGE, &small[JOINED].image, images->out, error);
}

const CufBlobList *
cuf_motion_read (CufOp *op, CufError *error)
{
  static const CufBlobList nothing;
  CufMotionJob *job = &((Motion *) op)->job;
  const CufBlobList *list = cuf_blobs_read (op->steps[STEP_BLOBS], error);

  job->restarts |= list && list->rider > job->most_changed;
  return list && list->rider > job->most_changed ? &nothing : list;
}

static void
clear (CufOp *op)
{
  Motion *self = (Motion *) op;

  for (int i = 0; i < N_PICTURES; i++)
    cuf_scratch_clear (&self->pictures[i], &op->stream);
  cuf_buffer_clear (&self->background, &op->stream);
  cuf_buffer_clear (&self->light, &op->stream);
  cuf_buffer_clear (&self->n_changed, &op->stream);
  cuf_buffer_clear (&self->drawn, &(CufStream){ 0 });
  cuf_table_clear (&self->zones, &op->stream);
}

/* A mirror that is never planned copies. */
CUF_DEFINE_OP (motion, Motion, .run = run, .clear = clear,
    .steps = { [STEP_GREY] = &cuf_grey_class,
        [STEP_REDUCE] = &cuf_resize_class,
        [STEP_SMOOTH] = &cuf_smooth_class,
        [STEP_JOIN] = &cuf_morphology_class,
        [STEP_BLOBS] = &cuf_blobs_class,
        [STEP_ENLARGE] = &cuf_resize_class,
        [STEP_COPY] = &cuf_mirror_class });
