/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/lines/lines.h"

#include <math.h>

#include "common/scratch.h"
#include "kernels/canny/canny.h"
#include "kernels/lines/kernels.h"
#include "kernels/mirror/mirror.h"
#include "kernels/shared/rank/rank.h"

CUF_DEFINE_KERNELS (CUF_LINES_KERNELS)

#define DEGREE (M_PI / 180)

enum {
  STEP_GREY,
  STEP_CANNY,
  STEP_RANK,
  STEP_COPY
};

enum {
  VOTE_BLOCKS = 4 /* that a multiprocessor can hold, at best */
};

typedef struct {
  CufOp op;
  CufLinesParams params;
  CufLinesJob job;
  int vote_blocks;
  CufScratch edges;
  CufBuffer voters;
  CufTable normals;
} Lines;

/* The roundings to float32, here and below, are OpenCV's. */
static int
count_bins (const CufLinesParams *params, const CufPicture *in)
{
  return (int) lrintf ((float) (2 * (in->width + in->height) + 1) / (float) params->rho_step);
}

/* The last angle is left out if it is the first one turned by half a circle. */
static int
count_angles (const CufLinesParams *params)
{
  const double step = (float) (params->theta_step * DEGREE);
  const int last = (int) ((params->max_theta * DEGREE - params->min_theta * DEGREE) / step);

  return last > 0 && fabs (M_PI - last * step) < step / 2 ? last : last + 1;
}

int64_t
cuf_lines_cells (const CufLinesParams *params, const CufPicture *in)
{
  return (int64_t) (count_bins (params, in) + 2) * (count_angles (params) + 2);
}

static bool
plan_normals (Lines *self, CufError *error)
{
  const CufLinesParams *params = &self->params;
  const float per_rho = 1 / (float) params->rho_step, step = (float) (params->theta_step * DEGREE);
  const size_t size = self->job.n_angles * sizeof (CufNormal);
  float angle = (float) (params->min_theta * DEGREE);
  CufBuffer draft = { 0 };

  if (!cuf_buffer_reserve (&draft, &(CufStream){ 0 }, size, error))
    return false;
  for (int i = 0; i < self->job.n_angles; i++) {
    ((CufNormal *) draft.data)[i] = (CufNormal){ (float) (cos ((double) angle) * per_rho),
      (float) (sin ((double) angle) * per_rho) };
    angle += step;
  }

  const bool written = cuf_table_write (&self->normals, &self->op.stream, draft.data, size, error);
  cuf_buffer_clear (&draft, &(CufStream){ 0 });
  self->job.normals = (const CufNormal *) self->normals.buffer.data;
  return written;
}

static bool
plan_edges (Lines *self, const CufPicture *in, CufError *error)
{
  const CufLinesParams *params = &self->params;
  const CufPicture mask = cuf_picture_gray8 (in->width, in->height);
  const CufCannyParams canny = { params->low_threshold, params->high_threshold, .aperture = 3,
    .bit_depth = params->bit_depth, .edge_color = 0xffffffff };

  if (!params->canny)
    return cuf_grey_plan (
        self->op.steps[STEP_GREY], &(CufGreyParams){ params->bit_depth }, in, error);
  return cuf_scratch_reserve (&self->edges, &self->op.stream, &mask, error) &&
      cuf_canny_plan (self->op.steps[STEP_CANNY], &canny, in, &mask, error);
}

/* A frame reaches no more bins of one angle than its diagonal has. */
static void
plan_blocks (Lines *self, const CufPicture *in)
{
  CufLinesJob *job = &self->job;

  job->n_windows =
      (int) (hypot (in->width, in->height) / self->params.rho_step + 2) / CUF_LINES_WINDOW + 1;

  const int parts = cuf_div_up (job->n_angles, CUF_LINES_BLOCK_ANGLES) * job->n_windows;
  job->n_slices = cuf_max (VOTE_BLOCKS * cuf_op_limits (&self->op)->multiprocessors / parts, 1);
  self->vote_blocks = parts * job->n_slices;
}

bool
cuf_lines_plan (CufOp *op, const CufLinesParams *params, const CufPicture *in, CufError *error)
{
  Lines *self = (Lines *) op;
  CufLinesJob *job = &self->job;
  const int bins = count_bins (params, in), angles = count_angles (params);
  const uint32_t pixels = in->width * in->height;
  const CufRankParams rank = { bins + 2, angles + 2, cuf_bits_of (pixels), (bins + 1) / 2 * angles,
    params->max_count, .first_wins = true };

  self->params = *params;
  *job = (CufLinesJob){ .voters = cuf_places (in->width, in->height),
    .n_angles = angles,
    .zero_column = 1 + (bins - 1) / 2,
    .threshold = params->threshold };
  plan_blocks (self, in);
  if (!cuf_buffer_reserve (&self->voters, &op->stream, pixels * sizeof (uint32_t), error) ||
      !cuf_rank_plan (op->steps[STEP_RANK], &rank, &job->rank, error))
    return false;
  job->voters.list = (uint32_t *) self->voters.data;
  job->voters.count = job->rank.tally;
  return plan_normals (self, error) && plan_edges (self, in, error);
}

static bool
find_edges (Lines *self, const CufImage *in, CufError *error)
{
  if (!self->params.canny)
    return cuf_grey_make (self->op.steps[STEP_GREY], in, &self->job.edges, error);
  self->job.edges = cuf_image_grid (&self->edges.image, 0);
  return cuf_op_run (self->op.steps[STEP_CANNY], &(CufRun){ in, 1, &self->edges.image }, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Lines *self = (Lines *) op;
  const CufLinesJob *job = &self->job;
  const CufPlaces *cells = &job->rank.entrants;

  return find_edges (self, images->in, error) && cuf_rank_begin (op->steps[STEP_RANK], error) &&
      cuf_stream_zero (&op->stream, (uint8_t *) job->rank.scores,
          sizeof (uint32_t) * cells->width * cells->height, error) &&
      cuf_op_launch (op, KERNEL_lines_voters, job, cuf_places_blocks (&job->voters), 0, error) &&
      cuf_op_launch (op, KERNEL_lines_vote, job, self->vote_blocks, 0, error) &&
      cuf_op_launch (op, KERNEL_lines_peaks, job, cuf_places_blocks (cells), 0, error) &&
      cuf_rank_finish (op->steps[STEP_RANK], error) &&
      (!images->out || cuf_op_run (op->steps[STEP_COPY], images, error));
}

const CufRanking *
cuf_lines_read (CufOp *op, CufError *error)
{
  return cuf_rank_read (op->steps[STEP_RANK], error);
}

CufLine
cuf_line_of_peak (const CufOp *op, const CufRanked *peak)
{
  const Lines *self = (const Lines *) op;

  return (CufLine){ (peak->x - self->job.zero_column) * self->params.rho_step,
    self->params.min_theta + (peak->y - 1) * self->params.theta_step, (int) peak->score };
}

static void
clear (CufOp *op)
{
  Lines *self = (Lines *) op;

  cuf_scratch_clear (&self->edges, &op->stream);
  cuf_buffer_clear (&self->voters, &op->stream);
  cuf_table_clear (&self->normals, &op->stream);
}

/* A mirror that is never planned copies. */
CUF_DEFINE_OP (lines, Lines, .run = run, .clear = clear,
    .steps = { [STEP_GREY] = &cuf_grey_class,
        [STEP_CANNY] = &cuf_canny_class,
        [STEP_RANK] = &cuf_rank_class,
        [STEP_COPY] = &cuf_mirror_class });
