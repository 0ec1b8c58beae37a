/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/corners/corners.h"

#include "kernels/corners/kernels.h"
#include "kernels/mirror/mirror.h"
#include "kernels/shared/grey/grey.h"
#include "kernels/shared/rank/rank.h"

CUF_DEFINE_KERNELS (CUF_CORNERS_KERNELS)

enum {
  STEP_GREY,
  STEP_RANK,
  STEP_COPY
};

enum {
  SCORE_BITS = 31
};

_Static_assert(CUF_CORNERS_TILE_WIDTH + CUF_MAX_CORNER_BLOCK - 1 <= CUF_HALO_THREADS,
    "each column of gradients has a thread");

typedef struct {
  CufOp op;
  CufCornersJob job;
  CufBuffer spacing;
} Corners;

/* OpenCV's, which makes a response independent of the block's size and of the codes' range. */
static float
scale_of (const CufCornersParams *params)
{
  return (float) pow (
      4.0 * params->block_size * 255, params->method == CUF_CORNERS_HARRIS ? -4 : -2);
}

static bool
plan_spacing (Corners *self, double distance, CufError *error)
{
  CufCornersJob *job = &self->job;
  const CufPlaces *places = &job->rank.entrants;
  const size_t words = (size_t) places->tiles_across * places->height,
               rivals = self->op.stream.gpu ? (size_t) places->width * places->height : 0;

  job->reach_squared = cuf_max ((int) ceil (distance * distance) - 1, 0);
  job->reach = cuf_min ((int) sqrt (job->reach_squared), places->height);
  if (!cuf_buffer_reserve (
          &self->spacing, &self->op.stream, (words + rivals) * sizeof (uint32_t), error))
    return false;
  job->live = (uint32_t *) self->spacing.data;
  job->rivals = job->live + words;
  return true;
}

bool
cuf_corners_plan (CufOp *op, const CufCornersParams *params, const CufPicture *in, CufError *error)
{
  Corners *self = (Corners *) op;
  const int reach = params->block_size / 2 + 1;
  /* In a fine pattern, all pixels can have the same response. */
  const CufRankParams rank = { in->width, in->height, SCORE_BITS, in->width * in->height,
    params->max_count };

  self->job = (CufCornersJob){
    .grey = { .bits = { 8 }, .reach_x = reach, .reach_y = reach, CUF_BORDER_REFLECT_101 },
    .tiling = cuf_tiling_add (&(int){ 0 }, cuf_div_up (in->width, CUF_CORNERS_TILE_WIDTH),
        cuf_div_up (in->height, CUF_CORNERS_TILE_HEIGHT)),
    .block_size = params->block_size,
    .is_harris = params->method == CUF_CORNERS_HARRIS,
    .k = (float) params->k,
    .scale = scale_of (params),
    .quality = (float) params->quality,
  };
  return cuf_grey_plan (op->steps[STEP_GREY], &(CufGreyParams){ params->bit_depth }, in, error) &&
      cuf_rank_plan (op->steps[STEP_RANK], &rank, &self->job.rank, error) &&
      plan_spacing (self, params->min_distance, error);
}

static bool
score_pixels (Corners *self, CufError *error)
{
  CufCornersJob *job = &self->job;
  const int rows = CUF_CORNERS_TILE_HEIGHT + job->block_size - 1;

  cuf_halo_set_tile (&job->grey, CUF_CORNERS_TILE_WIDTH);
  return cuf_op_launch (&self->op,
      job->block_size == 3 ? KERNEL_corners_score_3 : KERNEL_corners_score, job,
      job->tiling.end_block,
      rows * CUF_HALO_THREADS * (int) sizeof (uint32_t) + (rows + 2) * job->grey.pitch, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Corners *self = (Corners *) op;
  CufCornersJob *job = &self->job;

  return cuf_grey_make (op->steps[STEP_GREY], images->in, &job->grey.grid, error) &&
      cuf_rank_begin (op->steps[STEP_RANK], error) && score_pixels (self, error) &&
      cuf_op_launch (
          op, KERNEL_corners_list, job, cuf_places_blocks (&job->rank.entrants), 0, error) &&
      (job->reach_squared == 0 ||
          cuf_op_launch (op, KERNEL_corners_space, job,
              CUF_CORNERS_SPACE_BLOCKS * cuf_op_limits (op)->multiprocessors, 0, error)) &&
      cuf_rank_finish (op->steps[STEP_RANK], error) &&
      (!images->out || cuf_op_run (op->steps[STEP_COPY], images, error));
}

const CufRanking *
cuf_corners_read (CufOp *op, CufError *error)
{
  return cuf_rank_read (op->steps[STEP_RANK], error);
}

float
cuf_corner_response (const CufRanked *corner)
{
  return (CufCornerStrength){ .score = corner->score }.response;
}

static void
clear (CufOp *op)
{
  cuf_buffer_clear (&((Corners *) op)->spacing, &op->stream);
}

/* A mirror that is never planned copies. */
CUF_DEFINE_OP (corners, Corners, .run = run, .clear = clear,
    .steps = { [STEP_GREY] = &cuf_grey_class,
        [STEP_RANK] = &cuf_rank_class,
        [STEP_COPY] = &cuf_mirror_class });
