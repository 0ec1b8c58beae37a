/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/redact/redact.h"

#include "common/color.h"
#include "kernels/mirror/mirror.h"
#include "kernels/redact/groups.h"
#include "kernels/redact/kernels.h"
#include "kernels/redact/stencil.h"

enum {
  STEP_COPY
};

/* Enough for a hundred regions. */
enum {
  LEAST_TABLE_BYTES = 32 << 10,
  LEAST_CELL_BYTES = 256 << 10
};

typedef struct {
  CufOp op;
  CufPicture picture;
  int cells;
  CufReach reaches[CUF_MAX_GRIDS];

  CufPolygons polygons; /* those in the stencils */
  CufTable stencils;

  CufBuffer areas, groups, draft; /* on the host */
  CufTable table;                 /* the patches, then their rectangles; a run sends the draft */
  size_t table_bytes;
  CufBuffer means, sums;
  int n_rects, n_means, n_sums;
  CufRedactJob job; /* without its grids */
} Redact;

CUF_DEFINE_KERNELS (CUF_REDACT_KERNELS)

static const CufStream host;

/* Memory grows in a few large steps, since freeing the old waits for the whole device. */
static size_t
roomy (size_t size, size_t least)
{
  while (least < size)
    least *= 2;
  return least;
}

static bool
draw_stencils (Redact *self, const CufPolygons *polygons, CufError *error)
{
  const int n_grids = self->picture.format->n_grids;
  size_t offsets[CUF_MAX_GRIDS + 1] = { 0 };

  for (int grid = 0; grid < n_grids; grid++)
    offsets[grid + 1] = offsets[grid] + cuf_stencil_bytes (&self->reaches[grid]);
  if (!cuf_buffer_reserve (&self->draft, &host, offsets[n_grids], error))
    return false;
  for (int grid = 0; grid < n_grids; grid++)
    cuf_stencil_draw (
        self->draft.data + offsets[grid], &self->reaches[grid], polygons, &self->picture);
  if (!cuf_table_write (
          &self->stencils, &self->op.stream, self->draft.data, offsets[n_grids], error))
    return false;
  for (int grid = 0; grid < n_grids; grid++)
    self->job.parts[grid].stencil = (CufStencil){ self->stencils.buffer.data + offsets[grid],
      cuf_stencil_pitch (&self->reaches[grid]) };
  return true;
}

static bool
are_same_polygons (const CufPolygons *a, const CufPolygons *b)
{
  bool same = a->count == b->count && a->reach.x == b->reach.x && a->reach.y == b->reach.y &&
      memcmp (a->starts, b->starts, (a->count + 1) * sizeof *a->starts) == 0;

  for (int i = 0; same && i < a->starts[a->count]; i++)
    same = a->points[i].x == b->points[i].x && a->points[i].y == b->points[i].y;
  return same;
}

/* A controller plans anew for every frame, and the stencils then stay. */
static bool
plan_polygons (Redact *self, const CufPolygons *polygons, bool same_samples, CufError *error)
{
  if (polygons && same_samples && are_same_polygons (polygons, &self->polygons))
    return true;
  self->polygons.count = 0;
  if (!polygons || polygons->count == 0)
    return true;
  if (!draw_stencils (self, polygons, error))
    return false;
  self->polygons = *polygons;
  return true;
}

bool
cuf_redact_plan (CufOp *op, const CufRedactParams *params, const CufPicture *in, CufError *error)
{
  Redact *self = (Redact *) op;
  const CufPicture lowered = cuf_picture_with_depth (in, params->bit_depth);
  CufReach reaches[CUF_MAX_GRIDS] = { 0 };

  for (int grid = 0; grid < in->format->n_grids; grid++) {
    reaches[grid] = cuf_reach_of_grid (in, grid, params->interlaced);
    cuf_color_samples (&lowered, grid, params->color, self->job.parts[grid].color);
  }

  const bool same_samples = memcmp (reaches, self->reaches, sizeof reaches) == 0;
  memcpy (self->reaches, reaches, sizeof reaches);
  self->picture = *in;
  self->cells = params->cells;
  self->job.method = params->method;
  self->job.bits = cuf_picture_bits (in);
  cuf_mirror_plan (op->steps[STEP_COPY], &(CufTurn){ 0 });
  return plan_polygons (self, params->polygons, same_samples, error);
}

/* Returns how many there are. */
static int
list_areas (const Redact *self, const CufRedactRegion *regions, int count, CufArea *areas)
{
  const CufPicture *picture = &self->picture;

  for (int i = 0; i < count; i++)
    areas[i] = (CufArea){ regions[i].box, regions[i].shorter_side };
  for (int i = 0; i < self->polygons.count; i++) {
    const CufRect whole = cuf_polygon_box (&self->polygons, i);
    CufRect box;

    if (cuf_polygon_box_within (&self->polygons, i, picture->width, picture->height, &box))
      areas[count++] = (CufArea){ box, cuf_min (whole.width, whole.height), .is_polygon = true };
  }
  return count;
}

/* Along a side of a group that is `length` pixels long. */
static int
count_cells (const Redact *self, const CufAreaGroup *group, int length)
{
  const int count =
      cuf_min (length * self->cells / group->shorter_side, length / CUF_REDACT_LEAST_CELL);

  return cuf_clamp (count, 1, CUF_REDACT_MAX_CELLS);
}

/* Gives a patch the next tasks of each kernel, and room for what they find. */
static void
add_work (Redact *self, CufRedactPatch *patch)
{
  const int channels = self->picture.format->grids[patch->part].channels;
  const int n_cells = patch->columns * patch->rows;
  const CufRect largest = cuf_redact_cell (patch, 0);

  patch->slices = cuf_min (
      cuf_div_up (largest.width * largest.height, CUF_REDACT_SLICE_SAMPLES), largest.height);
  patch->first_slice = self->job.n_slices;
  patch->first_tile = self->job.n_tiles;
  patch->first_mean = self->n_means;
  patch->first_sum = self->n_sums;

  self->job.n_slices += n_cells * patch->slices;
  self->job.n_tiles += cuf_div_up (patch->box.width, CUF_REDACT_TILE) *
      cuf_div_up (patch->box.height, CUF_REDACT_TILE);
  self->n_means += n_cells * channels;
  self->n_sums += patch->slices > 1 ? n_cells * patch->slices * channels : 0;
}

/* Appends the patch's rectangles to `rects`. */
static CufRedactPatch
make_patch (Redact *self, const CufAreaGroup *group, int grid, CufRect *rects)
{
  const CufArea *areas = (const CufArea *) self->areas.data;
  const CufReach *reach = &self->reaches[grid];
  CufRedactPatch patch = { .box = cuf_reach_samples (reach, group->box),
    .columns = count_cells (self, group, group->box.width),
    .rows = count_cells (self, group, group->box.height),
    .first_rect = self->n_rects,
    .part = (uint8_t) grid };

  for (int i = group->first; i >= 0; i = areas[i].next) {
    if (areas[i].is_polygon)
      patch.has_stencil = true;
    else
      rects[self->n_rects++] = cuf_reach_samples (reach, areas[i].box);
  }
  patch.n_rects = self->n_rects - patch.first_rect;
  add_work (self, &patch);
  return patch;
}

static bool
draft_table (Redact *self, int n_groups, int n_regions, CufError *error)
{
  const CufAreaGroup *groups = (const CufAreaGroup *) self->groups.data;
  const int n_grids = self->picture.format->n_grids, n_patches = n_groups * n_grids;
  const size_t rects_at = n_patches * sizeof (CufRedactPatch),
               size = rects_at + sizeof (CufRect) * n_regions * n_grids;
  const size_t room = roomy (size, LEAST_TABLE_BYTES);

  if (!cuf_buffer_reserve (&self->draft, &host, room, error) ||
      !cuf_table_reserve (&self->table, &self->op.stream, room, error))
    return false;

  CufRedactPatch *patches = (CufRedactPatch *) self->draft.data;
  for (int i = 0; i < n_patches; i++)
    patches[i] =
        make_patch (self, &groups[i / n_grids], i % n_grids, (CufRect *) (patches + n_patches));
  self->table_bytes = size;
  self->job.patches = (const CufRedactPatch *) self->table.buffer.data;
  self->job.rects = (const CufRect *) (self->job.patches + n_patches);
  self->job.n_patches = n_patches;
  return true;
}

static bool
reserve_cells (Redact *self, CufError *error)
{
  const CufStream *stream = &self->op.stream;
  CufRedactJob *job = &self->job;

  if (!cuf_buffer_reserve (&self->means, stream,
          roomy (self->n_means * sizeof *job->means, LEAST_CELL_BYTES), error) ||
      !cuf_buffer_reserve (
          &self->sums, stream, roomy (self->n_sums * sizeof *job->sums, LEAST_CELL_BYTES), error))
    return false;
  job->means = (uint16_t *) self->means.data;
  job->sums = (uint32_t *) self->sums.data;
  return true;
}

bool
cuf_redact_set_regions (CufOp *op, const CufRedactRegion *regions, int count, CufError *error)
{
  Redact *self = (Redact *) op;
  const int most = count + self->polygons.count;

  self->job.n_patches = self->job.n_slices = self->job.n_tiles = 0;
  self->n_rects = self->n_means = self->n_sums = 0;
  if (!cuf_buffer_reserve (&self->areas, &host, most * sizeof (CufArea), error) ||
      !cuf_buffer_reserve (&self->groups, &host, most * sizeof (CufAreaGroup), error))
    return false;

  CufArea *areas = (CufArea *) self->areas.data;
  const CufReach *coarsest = &self->reaches[self->picture.format->n_grids - 1];
  const int n_groups = cuf_group_areas (areas, list_areas (self, regions, count, areas), coarsest,
      (CufAreaGroup *) self->groups.data);
  return n_groups == 0 ||
      (draft_table (self, n_groups, count, error) &&
          (self->job.method == CUF_REDACT_FILL || reserve_cells (self, error)));
}

bool
cuf_redact_hides_anything (const CufOp *op)
{
  return ((const Redact *) op)->job.n_patches > 0;
}

static bool
launch (CufOp *op, int kernel, const CufRedactJob *job, int tasks, int lanes, CufError *error)
{
  return cuf_op_launch (op, kernel, job, cuf_div_up (tasks, CUF_REDACT_THREADS / lanes), 0, error);
}

static bool
find_means (Redact *self, const CufRedactJob *job, CufError *error)
{
  return launch (&self->op, KERNEL_redact_sum, job, job->n_slices, CUF_REDACT_SUBGROUP, error) &&
      (self->n_sums == 0 ||
          launch (&self->op, KERNEL_redact_gather, job, job->n_slices, CUF_REDACT_SUBGROUP, error));
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Redact *self = (Redact *) op;
  CufRedactJob job = self->job;

  if (job.n_patches == 0)
    return cuf_op_run (op->steps[STEP_COPY], images, error);
  if (!cuf_table_write (&self->table, &op->stream, self->draft.data, self->table_bytes, error) ||
      !cuf_op_run (op->steps[STEP_COPY], images, error))
    return false;
  for (int grid = 0; grid < self->picture.format->n_grids; grid++) {
    job.parts[grid].src = cuf_image_grid (images->in, grid);
    job.parts[grid].dst = cuf_image_grid (images->out, grid);
  }
  return (job.method == CUF_REDACT_FILL || find_means (self, &job, error)) &&
      launch (op, KERNEL_redact_paint, &job, job.n_tiles, CUF_LANES, error);
}

static void
clear (CufOp *op)
{
  Redact *self = (Redact *) op;

  cuf_table_clear (&self->stencils, &op->stream);
  cuf_table_clear (&self->table, &op->stream);
  cuf_buffer_clear (&self->means, &op->stream);
  cuf_buffer_clear (&self->sums, &op->stream);
  cuf_buffer_clear (&self->areas, &host);
  cuf_buffer_clear (&self->groups, &host);
  cuf_buffer_clear (&self->draft, &host);
}

/* A mirror that flips nothing is the copy, for every layout and alignment. */
CUF_DEFINE_OP (redact, Redact, .steps = { &cuf_mirror_class }, .run = run, .clear = clear);
