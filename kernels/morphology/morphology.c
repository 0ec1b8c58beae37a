/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/morphology/morphology.h"

#include <math.h>

#include "common/scratch.h"
#include "kernels/morphology/kernels.h"
#include "kernels/shared/alpha.h"
#include "kernels/shared/pack/pack.h"

CUF_DEFINE_KERNELS (CUF_MORPHOLOGY_KERNELS)

enum {
  TILE_HEIGHT = 20
};

/* The scratch images: one between the two stages of an operation, and two for a stage's passes. */
enum {
  BETWEEN,
  FIRST_SPARE,
  N_SCRATCH = FIRST_SPARE + 2
};

typedef struct {
  CufOp op;
  CufMorphologyParams params;
  int reach[2]; /* by axis */
  int passes;   /* of a stage */
  bool takes_woven;
  CufScratch scratch[N_SCRATCH];
} Morphology;

/* A dilation or an erosion, with all its iterations. */
typedef struct {
  bool erodes;
  const CufImage *src, *dst;
  const CufImage *other; /* optional; the output is then the result's distance from it */
} Stage;

bool
cuf_morphology_plan (
    CufOp *op, const CufMorphologyParams *params, const CufPicture *picture, CufError *error)
{
  Morphology *self = (Morphology *) op;
  const CufImage outline = cuf_image_outline (picture);

  self->takes_woven = cuf_run_has_whole_pairs (&(CufRun){ &outline, 1, &outline });

  const CufPicture dense = self->takes_woven ? *picture : cuf_dense_picture (picture);
  self->params = *params;
  self->reach[CUF_X] = params->width / 2;
  self->reach[CUF_Y] = (params->height > 0 ? params->height : params->width) / 2;
  self->passes = params->iterations;
  /* The iterations of a rectangle add up to one large rectangle. */
  if (params->shape == CUF_MORPH_RECT)
    self->passes = cuf_max (1,
        cuf_div_up (params->iterations * cuf_max (self->reach[CUF_X], self->reach[CUF_Y]),
            CUF_MORPHOLOGY_MAX_REACH));

  const bool needed[N_SCRATCH] = { params->operation > CUF_MORPH_ERODE, self->passes > 1,
    self->passes > 2 };
  bool planned = true;
  for (int i = 0; planned && i < N_SCRATCH; i++)
    planned = !needed[i] || cuf_scratch_reserve (&self->scratch[i], &op->stream, &dense, error);
  return planned;
}

static int
reach_of_pass (const Morphology *self, int pass, CufAxis axis)
{
  return self->params.shape == CUF_MORPH_RECT
      ? cuf_clamp (self->params.iterations * self->reach[axis] - pass * CUF_MORPHOLOGY_MAX_REACH, 0,
            CUF_MORPHOLOGY_MAX_REACH)
      : self->reach[axis];
}

/* How far a row of the shape reaches each way. As in OpenCV, an ellipse one row tall is a point. */
static int
chord (CufMorphShape shape, int reach_x, int reach_y, int row)
{
  if (row > reach_y)
    return 0;
  if (shape != CUF_MORPH_ELLIPSE)
    return shape == CUF_MORPH_RECT || row == 0 ? reach_x : 0;
  return (int) lrint (
      reach_x * sqrt ((reach_y * reach_y - row * row) * (1.0 / cuf_max (reach_y * reach_y, 1))));
}

/* The differences would make an opaque picture transparent, so they leave alpha out. That and
 * chroma go straight from the run's input to its output, with the pass that writes that. */
static bool
run_pass (Morphology *self, const CufRun *images, int pass, Stage stage, CufError *error)
{
  const CufMorphShape shape = self->params.shape;
  const CufFormat *format = images->out->picture.format;
  const CufBits bits = cuf_picture_bits (&images->out->picture);
  const int reach_x = reach_of_pass (self, pass, CUF_X),
            reach_y = reach_of_pass (self, pass, CUF_Y);
  const int filtered = format->family == CUF_FAMILY_YUV ? 1
      : self->params.operation >= CUF_MORPH_GRADIENT    ? cuf_min (format->n_grids, CUF_ALPHA)
                                                        : format->n_grids;
  CufMorphologyJob job = {
    .n_parts = stage.dst == images->out && !self->takes_woven ? format->n_grids : filtered,
    .tile_height = TILE_HEIGHT,
    .erodes = stage.erodes
  };
  int blocks = 0;

  for (int row = 0; row <= reach_y; row++)
    job.widenings[row] =
        (uint8_t) (chord (shape, reach_x, reach_y, row) - chord (shape, reach_x, reach_y, row + 1));
  for (int grid = 0; grid < job.n_parts; grid++) {
    CufMorphologyPart *part = &job.parts[grid];

    part->dst = cuf_dense_grid (stage.dst, grid);
    if (grid < filtered)
      part->src =
          (CufHalo){ cuf_dense_grid (stage.src, grid), bits, chord (shape, reach_x, reach_y, 0),
            reach_y, CUF_BORDER_CONSTANT, stage.erodes ? cuf_bits_max (bits) : 0 };
    else
      part->src = (CufHalo){ cuf_image_trimmed_grid (images->in, grid), bits };
    if (grid < filtered && stage.other) {
      part->other = cuf_dense_grid (stage.other, grid);
      part->input = cuf_dense_grid (images->in, grid);
      part->kept_bits = cuf_interleaved_alpha_bits (format, grid);
    }
    if (self->takes_woven && stage.dst == images->out) {
      part->input = cuf_dense_grid (images->in, grid);
      part->kept_bits = cuf_woven_chroma_bits (format);
    }

    const int tile_bytes = CUF_MORPHOLOGY_PITCH - 2 * cuf_halo_margin (&part->src);
    cuf_halo_set_tile (&part->src, tile_bytes);
    part->tiling =
        cuf_tiling_add (&blocks, cuf_div_up (cuf_grid_row_bytes (&part->dst), tile_bytes),
            cuf_div_up (part->dst.height, job.tile_height));
  }
  return cuf_op_launch (&self->op, stage.erodes ? KERNEL_erode : KERNEL_dilate, &job, blocks,
      (job.tile_height + 2 * reach_y) * CUF_MORPHOLOGY_PITCH, error);
}

static bool
run_stage (Morphology *self, const CufRun *images, Stage stage, CufError *error)
{
  for (int pass = 0; pass < self->passes - 1; pass++) {
    const CufImage *spare = &self->scratch[FIRST_SPARE + pass % 2].image;

    if (!run_pass (self, images, pass, (Stage){ stage.erodes, stage.src, spare }, error))
      return false;
    stage.src = spare;
  }
  return run_pass (self, images, self->passes - 1, stage, error);
}

static bool
run_stages (CufOp *op, const CufRun *images, CufError *error)
{
  Morphology *self = (Morphology *) op;
  const CufImage *in = images->in, *between = &self->scratch[BETWEEN].image, *out = images->out;
  const Stage erosion = { true, in, between }, dilation = { false, in, between };
  const Stage stages[][2] = {
    [CUF_MORPH_DILATE] = { { false, in, out } },
    [CUF_MORPH_ERODE] = { { true, in, out } },
    [CUF_MORPH_OPEN] = { erosion, { false, between, out } },
    [CUF_MORPH_CLOSE] = { dilation, { true, between, out } },
    [CUF_MORPH_GRADIENT] = { erosion, { false, in, out, between } },
    [CUF_MORPH_TOPHAT] = { erosion, { false, between, out, in } },
    [CUF_MORPH_BLACKHAT] = { dilation, { true, between, out, in } },
  };
  const Stage *own = stages[self->params.operation];

  return run_stage (self, images, own[0], error) &&
      (!own[1].dst || run_stage (self, images, own[1], error));
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  return cuf_op_run_on_grids (op, run_stages, images, !((Morphology *) op)->takes_woven, error);
}

static void
clear (CufOp *op)
{
  for (int i = 0; i < N_SCRATCH; i++)
    cuf_scratch_clear (&((Morphology *) op)->scratch[i], &op->stream);
}

CUF_DEFINE_OP (morphology, Morphology, .run = run, .clear = clear, .takes_packings = true);
