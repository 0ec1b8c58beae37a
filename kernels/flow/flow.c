/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/flow/flow.h"

#include "common/readback.h"
#include "common/scratch.h"
#include "kernels/corners/corners.h"
#include "kernels/device/lanes.h"
#include "kernels/flow/kernels.h"
#include "kernels/resize/resize.h"

CUF_DEFINE_KERNELS (CUF_FLOW_KERNELS)

enum {
  STEP_REDUCE,
  STEP_CORNERS
};

enum {
  LONGEST_SIDE = 960, /* of the reduced picture */
  LEAST_LEVEL_SIDE = 2 * CUF_FLOW_SIDE,
  LEAST_CORNERS = 8,
  MARGIN = CUF_FLOW_SIDE / 2
};

typedef struct {
  CufOp op;
  CufFlowJob job;
  CufScratch pyramids[2][CUF_FLOW_LEVELS];
  int latest; /* of the pyramids */
  CufMatrix to_frame;
  CufBuffer shifts;
  CufReadBack read_back;
  CufShift found[CUF_FLOW_POINTS];
} Flow;

static bool
plan_pyramids (Flow *self, CufPicture level, CufError *error)
{
  self->job.n_levels = 0;
  do {
    for (int i = 0; i < 2; i++) {
      if (!cuf_scratch_reserve (
              &self->pyramids[i][self->job.n_levels], &self->op.stream, &level, error))
        return false;
    }
    level = cuf_picture_gray8 (level.width / 2, level.height / 2);
  } while (++self->job.n_levels < CUF_FLOW_LEVELS &&
      cuf_min (level.width, level.height) >= LEAST_LEVEL_SIDE);
  return true;
}

bool
cuf_flow_plan (CufOp *op, const CufPicture *in, int bit_depth, CufError *error)
{
  Flow *self = (Flow *) op;
  const int longer = cuf_max (in->width, in->height), factor = cuf_div_up (longer, LONGEST_SIDE);
  const CufPicture grey =
      cuf_picture_gray8 (cuf_div_up (in->width, factor), cuf_div_up (in->height, factor));
  const CufResizeParams reduce = { CUF_FILTER_BILINEAR, true, { 0, 0, in->width, in->height },
    { 0, 0, grey.width, grey.height }, .bit_depth = bit_depth };
  /* A low quality, and so far apart that they cover the frame. Then sharp things that move leave
   * corners for the background. */
  const CufCornersParams corners = { CUF_CORNERS_SHI_TOMASI, 3, .quality = 0.002,
    fmax (sqrt (0.5 * grey.width * grey.height / CUF_FLOW_POINTS), 4), CUF_FLOW_POINTS };

  self->job.n_points = 0;
  cuf_matrix_invert (cuf_resize_matrix (&reduce), &self->to_frame);
  return plan_pyramids (self, grey, error) &&
      cuf_buffer_reserve (&self->shifts, &op->stream, sizeof self->found, error) &&
      cuf_resize_plan (op->steps[STEP_REDUCE], &reduce, in, &grey, error) &&
      cuf_corners_plan (op->steps[STEP_CORNERS], &corners, &grey, error);
}

static bool
follow (Flow *self, CufError *error)
{
  CufFlowJob *job = &self->job;

  job->shifts = (CufShift *) self->shifts.data;
  return job->n_points == 0 ||
      (cuf_op_launch (&self->op, KERNEL_flow_follow, job,
           cuf_div_up (job->n_points * CUF_LANES, CUF_FLOW_THREADS), 0, error) &&
          cuf_read_back_begin (&self->read_back, &self->op.stream, job->shifts, self->found,
              job->n_points * sizeof *self->found, error));
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Flow *self = (Flow *) op;
  CufFlowJob *job = &self->job;
  const CufScratch *before = self->pyramids[self->latest],
                   *after = self->pyramids[self->latest ^= 1];
  bool ran = cuf_op_run (op->steps[STEP_REDUCE], &(CufRun){ images->in, 1, &after->image }, error);

  for (int level = 0; ran && level < job->n_levels; level++) {
    const CufGrid *own = &job->after[level];

    job->before[level] = cuf_image_grid (&before[level].image, 0);
    job->after[level] = cuf_image_grid (&after[level].image, 0);
    ran = level == 0 ||
        cuf_op_launch (op, KERNEL_flow_halve, &(CufHalveJob){ own[-1], *own },
            cuf_div_up (own->width, CUF_HALVE_WIDTH) * cuf_div_up (own->height, CUF_HALVE_HEIGHT),
            0, error);
  }
  return ran && follow (self, error) &&
      cuf_op_run (op->steps[STEP_CORNERS], &(CufRun){ &after->image, 1 }, error);
}

static bool
has_whole_window (const CufGrid *grid, double x, double y)
{
  return x >= MARGIN && y >= MARGIN && x <= grid->width - MARGIN && y <= grid->height - MARGIN;
}

bool
cuf_flow_read (CufOp *op, CufMatches *matches, CufError *error)
{
  Flow *self = (Flow *) op;
  CufFlowJob *job = &self->job;
  const int n_followed = job->n_points;
  const CufRanking *ranking = cuf_corners_read (op->steps[STEP_CORNERS], error);

  job->n_points = matches->count = 0;
  matches->pixel = self->to_frame.m[0][0];
  if (!ranking ||
      (n_followed > 0 &&
          !cuf_read_back_end (
              &self->read_back, self->found, n_followed * sizeof *self->found, error)))
    return false;
  matches->is_blank = ranking->count < LEAST_CORNERS;
  if (matches->is_blank) {
    job->n_points = n_followed;
    self->latest ^= 1;
    return true;
  }
  for (int i = 0; i < n_followed; i++) {
    const CufPoint from = { job->points[i][0], job->points[i][1] },
                   to = { from.x + self->found[i].x, from.y + self->found[i].y };

    if (has_whole_window (job->after, to.x, to.y)) {
      cuf_matrix_apply (self->to_frame, from, &matches->from[matches->count]);
      cuf_matrix_apply (self->to_frame, to, &matches->to[matches->count++]);
    }
  }
  for (const CufRanked *corner = cuf_ranked_of (ranking);
       corner < cuf_ranked_of (ranking) + ranking->count; corner++) {
    if (has_whole_window (job->after, corner->x, corner->y)) {
      job->points[job->n_points][0] = (uint16_t) corner->x;
      job->points[job->n_points++][1] = (uint16_t) corner->y;
    }
  }
  return true;
}

static void
clear (CufOp *op)
{
  Flow *self = (Flow *) op;

  cuf_read_back_clear (&self->read_back, &op->stream);
  cuf_buffer_clear (&self->shifts, &op->stream);
  for (int i = 0; i < 2 * CUF_FLOW_LEVELS; i++)
    cuf_scratch_clear (&self->pyramids[i % 2][i / 2], &op->stream);
}

CUF_DEFINE_OP (flow, Flow, .run = run, .clear = clear, .takes_packings = true,
    .steps = { [STEP_REDUCE] = &cuf_resize_class, [STEP_CORNERS] = &cuf_corners_class });
