/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/warp/warp.h"

#include <stdlib.h>

#include "common/color.h"
#include "kernels/shared/weigh/job.h"
#include "kernels/shared/weigh/weigh.h"
#include "kernels/warp/kernels.h"

enum {
  OWN_SHARED_BYTES = 256, /* that a kernel declares itself */
  MAX_SHARED_BYTES = 48 * 1024 - OWN_SHARED_BYTES,
  LEAST_BLOCKS = 2 /* that must fit on a multiprocessor, or else nothing is staged */
};

typedef struct {
  CufOp op;
  CufWarpJob job;
  int blocks;
  CufBuffer baked;
  CufBuffer field; /* the device's copy */
  uint64_t field_serial;
  bool antialiases; /* with these jobs in place of the other */
  CufAntialiasJob antialias[CUF_MAX_GRIDS];
  CufBuffer pyramids;
  CufWeighPlan weigh;
  int32_t border[CUF_MAX_CHANNELS]; /* codes */
} Warp;

CUF_DEFINE_KERNELS (CUF_WARP_KERNELS)

static int
choose_kernel (const CufWarpJob *job)
{
  static const int nearest[] = {
    [CUF_WARP_AFFINE] = KERNEL_warp_affine_nearest,
    [CUF_WARP_PROJECTIVE] = KERNEL_warp_projective_nearest,
    [CUF_WARP_BAKED] = KERNEL_warp_baked_nearest,
  };

  return nearest[job->route] + (int) job->method;
}

static CufWarpRoute
choose_route (const CufMap *map)
{
  if (map->kind != CUF_MAP_MATRIX)
    return CUF_WARP_BAKED;
  if (!cuf_matrix_is_affine (map->matrix))
    return CUF_WARP_PROJECTIVE;
  for (int i = 0; i < 4; i++) {
    /* A longer step would overflow the anchors. */
    if (!(fabs (map->matrix.m[i / 2][i % 2] / map->matrix.m[2][2]) <= CUF_MAX_SIZE))
      return CUF_WARP_PROJECTIVE;
  }
  return CUF_WARP_AFFINE;
}

static CufMatrix
samples_to_pixels (const CufPicture *picture, int grid)
{
  const CufSites x = cuf_picture_sites (picture, grid, CUF_X),
                 y = cuf_picture_sites (picture, grid, CUF_Y);

  return cuf_matrix_then (cuf_matrix_scaling (x.spacing, y.spacing),
      cuf_matrix_translation (x.origin_halves / 2.0, y.origin_halves / 2.0));
}

/* Steps of under 8 pixels keep everything within a cell in 32 bits. */
static CufShortSteps
shorten_steps (const CufWarpPart *part)
{
  const CufAffineCell cell = cuf_affine_cell (part, 0, 0);
  CufShortSteps steps = { .fit = true };

  for (int axis = 0; axis < 2; axis++) {
    if ((llabs (cell.across[axis]) | llabs (cell.down[axis])) >= 8 << CUF_STEP_BITS)
      return (CufShortSteps){ .fit = false };
    steps.across[axis] = (int32_t) cell.across[axis];
    steps.down[axis] = (int32_t) cell.down[axis];

    const int width = steps.across[axis] * (CUF_CELL_WIDTH - 1),
              height = steps.down[axis] * (CUF_CELL_HEIGHT - 1);
    steps.least[axis] = cuf_min (width, 0) + cuf_min (height, 0);
    steps.most[axis] = cuf_max (width, 0) + cuf_max (height, 0);
  }
  steps.slope = cuf_slope ((float) steps.across[0], (float) steps.across[1]);
  return steps;
}

static CufMatrix
between_samples (CufMatrix matrix, const CufPicture *in, const CufPicture *out, int grid)
{
  CufMatrix in_samples = samples_to_pixels (in, grid);

  cuf_matrix_invert (in_samples, &in_samples);
  return cuf_matrix_then (cuf_matrix_then (samples_to_pixels (out, grid), matrix), in_samples);
}

static void
set_matrix (CufWarpPart *part, CufWarpRoute route, CufMatrix matrix)
{
  const int sizes[] = { part->source.grid.width, part->source.grid.height };

  if (route != CUF_WARP_AFFINE) {
    part->matrix = cuf_fine_matrix (matrix);
    return;
  }

  for (int axis = 0; axis < 2; axis++) {
    for (int i = 0; i < 3; i++) {
      double value = cuf_border_fold (
          part->source.border_mode, matrix.m[axis][i] / matrix.m[2][2], sizes[axis], 1 << 30);
      part->affine[axis][i] = llrint (ldexp (value, CUF_ANCHOR_BITS));
    }
  }
  part->steps = shorten_steps (part);
}

/* Room for the box of a cell whose steps across and down move this far, by axis. A cell whose box
 * does not fit reads global memory instead. */
static int
stage_bytes (const CufWarpPart *part, const double steps[4], int most)
{
  const int pixel_bytes = part->dst.channels * part->dst.sample_bytes,
            texel_bytes = pixel_bytes == 3 ? 4 : pixel_bytes;
  const double columns = fabs (steps[0]) * CUF_CELL_WIDTH + fabs (steps[1]) * CUF_CELL_HEIGHT + 8;
  const double rows = fabs (steps[2]) * CUF_CELL_WIDTH + fabs (steps[3]) * CUF_CELL_HEIGHT + 8;
  const int words = cuf_div_up ((int) columns * texel_bytes + 15, 16) * 4;
  const CufSlope slope = part->steps.fit ? part->steps.slope : (CufSlope){ .down = true };
  const double bytes =
      cuf_stage_pitch (words, part->dst.channels == 4, slope) * 4 * ceil (rows) + 4;

  return bytes > most ? 0 : (int) bytes;
}

static int
choose_shared_bytes (const CufWarpJob *job, const CufGpuLimits *limits)
{
  const int most =
      cuf_min (MAX_SHARED_BYTES, cuf_shared_bytes_for (limits, LEAST_BLOCKS) - OWN_SHARED_BYTES);
  int bytes = 0;

  for (const CufWarpPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    /* Where the steps vary: room for any turn, and the smaller the texels, the more shrinking. */
    const double reach = part->dst.channels * part->dst.sample_bytes > 2 ? 0.7 : 1.1;
    double steps[4] = { reach, reach, reach, reach };

    for (int i = 0; i < 4 && job->route == CUF_WARP_AFFINE; i++) {
      const int64_t step = part->affine[i / 2][i % 2];
      steps[i] = ldexp ((double) step, -CUF_ANCHOR_BITS);
    }
    bytes = cuf_max (bytes, stage_bytes (part, steps, most));
  }
  return bytes;
}

static bool
upload_field (Warp *self, CufField *field, CufError *error)
{
  const CufStream *stream = &self->op.stream;
  CufTransfer transfer = { .host = (uint8_t *) field->positions,
    .row_bytes = 2 * sizeof (float) * field->width * field->height,
    .rows = 1 };

  if (!self->field.data || self->field_serial != field->serial) {
    if (!cuf_buffer_reserve (&self->field, stream, transfer.row_bytes, error))
      return false;
    transfer.device = self->field.data;
    if (!cuf_stream_transfer (stream, CUF_UPLOAD, &transfer, error) ||
        !cuf_stream_drain (stream, error)) {
      cuf_buffer_clear (&self->field, stream);
      return false;
    }
    self->field_serial = field->serial;
  }
  field->positions = (const float *) self->field.data;
  return true;
}

/* From an ideal sensor to the input's pixels. */
static CufMatrix
sensor_matrix (const CufLens *lens)
{
  const CufMatrix camera = cuf_matrix_then (cuf_matrix_scaling (lens->focal_x, lens->focal_y),
      cuf_matrix_translation (lens->centre_x, lens->centre_y));

  return lens->fisheye ? camera : cuf_matrix_then (lens->tilt, camera);
}

static bool
bake_part (Warp *self, CufBakeJob *job, const CufMap *map, CufMatrix in_pixels,
    CufMatrix out_pixels, CufError *error)
{
  const bool is_lens = map->kind == CUF_MAP_LENS;
  CufMatrix in_samples;

  cuf_matrix_invert (in_pixels, &in_samples);
  job->before =
      cuf_fine_matrix (is_lens ? cuf_matrix_then (out_pixels, map->lens.to_ray) : out_pixels);
  job->after = cuf_fine_matrix (
      is_lens ? cuf_matrix_then (sensor_matrix (&map->lens), in_samples) : in_samples);
  return cuf_op_launch (&self->op, KERNEL_bake_map, job,
      job->part.tiling.end_block - job->part.tiling.first_block, 0, error);
}

static bool
bake (Warp *self, const CufMap *map, const CufPicture *in, const CufPicture *out, CufError *error)
{
  CufWarpPart *parts = self->job.parts;
  /* Grids that share their sites share a table. */
  const CufTiling *last = &parts[self->job.n_parts - 1].tiling;
  const int full_cells = parts[0].tiling.end_block,
            cells = full_cells + (in->format->sub_x ? last->end_block - last->first_block : 0);
  const size_t cell_bytes =
      sizeof (CufBox) + sizeof (CufFixedPoint) * CUF_CELL_WIDTH * CUF_CELL_HEIGHT;
  CufBakeJob job = { .lens = cuf_fine_lens (&map->lens),
    .field = map->kind == CUF_MAP_FIELD ? map->field : (CufField){ 0 } };

  if (!cuf_buffer_reserve (&self->baked, &self->op.stream, cells * cell_bytes, error) ||
      (map->kind == CUF_MAP_FIELD && self->op.stream.gpu &&
          !upload_field (self, &job.field, error)))
    return false;

  CufBaked all = { .positions = (CufFixedPoint *) self->baked.data };
  all.boxes = (CufBox *) cuf_baked_cell (&all, cells);
  for (int grid = 0; grid < self->job.n_parts; grid++) {
    const int first = cuf_format_grid_is_subsampled (in->format, grid) ? full_cells : 0;

    parts[grid].baked = (CufBaked){ cuf_baked_cell (&all, first), all.boxes + first };
    job.part = parts[grid];
    if ((grid == 0 || parts[grid].baked.boxes != parts[grid - 1].baked.boxes) &&
        !bake_part (
            self, &job, map, samples_to_pixels (in, grid), samples_to_pixels (out, grid), error))
      return false;
  }
  return true;
}

static bool
plan_antialias (
    Warp *self, CufMatrix matrix, const CufPicture *in, const CufPicture *out, CufError *error)
{
  size_t bytes = 0;

  for (int grid = 0; grid < self->job.n_parts; grid++) {
    CufAntialiasJob *job = &self->antialias[grid];

    *job = (CufAntialiasJob){ self->job.parts[grid], self->job.route, self->job.method };
    /* 4:2:2 chroma can shrink where luma only turns. */
    self->antialiases |=
        cuf_antialias_plan (job, between_samples (matrix, in, out, grid), out->width * out->height);
    cuf_pyramid_lay_out (&job->pyramid, &job->part.source, &bytes);
  }
  return cuf_buffer_reserve (&self->pyramids, &self->op.stream, bytes, error);
}

/* Whether each output is one sample of the input, as in quarter turns and whole shifts. */
static bool
only_moves_samples (const CufWarpJob *job)
{
  uint32_t fractions = 0;

  for (const CufWarpPart *part = job->parts; part < job->parts + job->n_parts; part++) {
    for (int i = 0; i < 6; i++)
      fractions |= (uint32_t) part->affine[i / 3][i % 3];
  }
  return job->method == CUF_SAMPLE_NEAREST || (job->route == CUF_WARP_AFFINE && fractions == 0);
}

/* A weighed copy of the input needs a weighed border. */
static void
set_border (Warp *self, const CufFormat *format, bool is_weighed)
{
  const int opaque = (1 << format->depth) - 1;

  for (int grid = 0; grid < format->n_grids; grid++) {
    for (int c = 0; c < format->grids[grid].channels; c++) {
      const int component = format->grids[grid].components[c], code = self->border[component];

      self->job.parts[grid].source.border[c] = (uint16_t) (is_weighed && component != CUF_ALPHA
              ? cuf_weigh_code (
                    code, self->border[CUF_ALPHA], opaque, self->weigh.backdrop[component])
              : code);
    }
  }
}

bool
cuf_warp_plan (CufOp *op, const CufWarpParams *params, const CufPicture *in, const CufPicture *out,
    CufError *error)
{
  Warp *self = (Warp *) op;
  CufWarpJob *job = &self->job;
  const CufImage src = cuf_image_outline (in), dst = cuf_image_outline (out);
  const CufPicture lowered = cuf_picture_with_depth (out, params->bit_depth);
  /* The other methods cannot overshoot, and so clamp nothing. */
  const CufBits bits = cuf_picture_bits (params->method == CUF_SAMPLE_CATROM ? &lowered : out);

  *job = (CufWarpJob){
    .n_parts = in->format->n_grids, .route = choose_route (&params->map), .method = params->method
  };
  self->blocks = 0;
  self->antialiases = false;
  for (int grid = 0; grid < job->n_parts; grid++) {
    CufWarpPart *part = &job->parts[grid];

    part->source = (CufSource){ cuf_image_grid (&src, grid), bits, params->border_mode, { 0 } };
    part->dst = cuf_image_grid (&dst, grid);
    part->tiling = cuf_tiling_add (&self->blocks, cuf_div_up (part->dst.width, CUF_CELL_WIDTH),
        cuf_div_up (part->dst.height, CUF_CELL_HEIGHT));
    if (job->route != CUF_WARP_BAKED)
      set_matrix (part, job->route, between_samples (params->map.matrix, in, out, grid));
  }

  cuf_color_codes (&lowered, params->border_color, self->border);
  set_border (self, in->format, false);
  job->shared_bytes = choose_shared_bytes (job, cuf_op_limits (op));

  const bool planned = job->route == CUF_WARP_BAKED
      ? bake (self, &params->map, in, out, error)
      : !params->antialias || params->method == CUF_SAMPLE_NEAREST ||
          plan_antialias (self, params->map.matrix, in, out, error);
  self->weigh = params->weighs_alpha && in->format->has_alpha &&
          (self->antialiases || !only_moves_samples (job))
      ? cuf_weigh_plan (in, out, CUF_OPAQUE_BLACK)
      : (CufWeighPlan){ 0 };
  return planned;
}

/* Empties the batch. */
static bool
launch_halvings (Warp *self, CufHalveBatch *batch, CufError *error)
{
  const bool launched = batch->count == 0 ||
      cuf_op_launch (
          &self->op, KERNEL_halve, batch, batch->jobs[batch->count - 1].tiling.end_block, 0, error);

  batch->count = 0;
  return launched;
}

static bool
fill_pyramids (Warp *self, CufError *error)
{
  CufHalveBatch batch = { 0 };

  for (int halvings = 1; halvings < 2 * CUF_LEVELS - 1; halvings++) {
    for (const CufAntialiasJob *job = self->antialias; job < self->antialias + self->job.n_parts;
         job++) {
      if (batch.count + CUF_LEVELS > CUF_HALVE_BATCH && !launch_halvings (self, &batch, error))
        return false;
      cuf_pyramid_add_jobs (&job->pyramid, &job->part.source, halvings, &batch);
    }
    if (!launch_halvings (self, &batch, error))
      return false;
  }
  return true;
}

static bool
run_antialiased (Warp *self, CufError *error)
{
  const int kernel = self->job.method == CUF_SAMPLE_BILINEAR ? KERNEL_antialias_bilinear_1
                                                             : KERNEL_antialias_catrom_1;

  for (int grid = 0; grid < self->job.n_parts; grid++) {
    self->antialias[grid].part = self->job.parts[grid];
    self->antialias[grid].pyramid.data = self->pyramids.data;
  }

  bool launched = fill_pyramids (self, error);
  for (const CufAntialiasJob *job = self->antialias;
       launched && job < self->antialias + self->job.n_parts; job++)
    launched = cuf_op_launch (&self->op, kernel + job->part.dst.channels - 1, job,
        job->part.tiling.end_block - job->part.tiling.first_block, 0, error);
  return launched;
}

static bool
launch (CufOp *op, const CufRun *images, CufError *error)
{
  Warp *self = (Warp *) op;

  for (int grid = 0; grid < self->job.n_parts; grid++) {
    self->job.parts[grid].source.grid = cuf_image_grid (images->in, grid);
    self->job.parts[grid].dst = cuf_image_grid (images->out, grid);
  }
  if (self->antialiases)
    return run_antialiased (self, error);
  return cuf_op_launch (
      op, choose_kernel (&self->job), &self->job, self->blocks, self->job.shared_bytes, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Warp *self = (Warp *) op;
  const CufPicture *out = &images->out->picture;
  CufWeighing *in_kernel = &self->job.weighing;

  if (!self->weigh.weighs)
    return launch (op, images, error);

  *in_kernel =
      self->antialiases ? (CufWeighing){ 0 } : cuf_weigh_in_kernel (op, &self->weigh, images);
  set_border (self, out->format, !in_kernel->alpha_bits);
  if (self->border[CUF_ALPHA] == cuf_bits_max (cuf_picture_bits (out)) &&
      cuf_is_known_opaque (op, images->in))
    return launch (op, images, error);
  return cuf_weigh_run (op, launch, &self->weigh, *in_kernel, images,
      (CufRect){ 0, 0, out->width, out->height }, error);
}

static void
clear (CufOp *op)
{
  cuf_buffer_clear (&((Warp *) op)->baked, &op->stream);
  cuf_buffer_clear (&((Warp *) op)->field, &op->stream);
  cuf_buffer_clear (&((Warp *) op)->pyramids, &op->stream);
}

CUF_DEFINE_OP (warp, Warp, .run = run, .clear = clear);
