/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/resize.h"

#include "kernels/convert/convert.h"
#include "kernels/resize/bands.h"
#include "kernels/resize/kernels.h"
#include "kernels/resize/parts.h"
#include "kernels/resize/weights.h"
#include "kernels/shared/weigh/weigh.h"

CUF_DEFINE_KERNELS (CUF_RESIZE_KERNELS)

enum {
  STEP_CONVERT
};

/* All kinds but the last have a kernel for each family of inputs, and go by the first of those. */
typedef enum {
  KIND_NEAREST = KERNEL_resize_nearest_grey,
  KIND_PAIRS = KERNEL_resize_pairs_grey,
  KIND_ENLARGE = KERNEL_resize_enlarge_grey,
  KIND_SHORT_BANDS = KERNEL_resize_short_grey,
  KIND_TALL_BANDS = KERNEL_resize_tall_grey,
  KIND_GENERAL = KERNEL_resize_general
} Kind;

#define FAMILY_CONSTANT(family, ...) FAMILY_##family,
typedef enum {
  CUF_RESIZE_FAMILIES (FAMILY_CONSTANT, )
} Family;

typedef struct {
  CufOp op;
  CufRect crop, content;
  CufWeighPlan weigh;
  CufResizeJob job;
  CufSparseJob sparse;
  Kind kind;
  int blocks, shared_bytes;
  CufTileChoice tiles[2];
  CufResizeFilters filters;
  CufBuffer tables;
  bool has_tables; /* of this plan */
} Resize;

static Family
find_family (const CufGrid grids[CUF_MAX_GRIDS])
{
  const CufGrid *grid = &grids[0];

  if (grid->step == 1 && grids[1].channels == 0)
    return FAMILY_grey;
  if (grid->channels > 2)
    return grid->channels == 3 ? FAMILY_rgb : FAMILY_rgba;
  if (grid->sample_bytes == 2)
    return FAMILY_deep_planes;
  return cuf_grid_is_dense (grid) ? FAMILY_planes : FAMILY_422;
}

/* Any number above 2 stands for all of those. */
static int
longest_span (const CufResizeAxis *axis, int first, int count)
{
  int longest = 0;

  for (int i = first; i < first + count && longest < cuf_min (axis->taps, 3); i++)
    longest = cuf_max (longest, cuf_resize_span (axis, i).count);
  return longest;
}

/* The most taps of any output in either direction, if each reads its own grid alone. An axis may
 * allow for more, as that of `area` does at 2:1. */
static int
count_own_taps (const Resize *self, const CufPicture *in, const CufPicture *out)
{
  const CufResizeJob *job = &self->job;
  int taps = 0;

  for (const CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (in->format != out->format || !part->direct || part->n_sources > 1)
      return INT32_MAX;
    taps = cuf_max (taps, longest_span (&part->sources[0].x, part->content.x, part->content.width));
    taps =
        cuf_max (taps, longest_span (&part->sources[0].y, part->content.y, part->content.height));
  }
  return taps;
}

static Kind
choose_kind (const Resize *self, CufFilter filter, const CufPicture *in, const CufPicture *out)
{
  const CufResizeJob *job = &self->job;
  const CufRect *content = &job->parts[0].content;
  const int taps = count_own_taps (self, in, out);

  /* Those kernels do not clamp to a lowered white. */
  if (taps == 1 && job->out_bits.headroom == 0)
    return KIND_NEAREST;
  if (job->wide)
    return KIND_GENERAL;
  /* On two rows or columns every filter has two taps, but these kernels do not clamp. */
  if (taps == 2 && !cuf_resize_filter_may_overshoot (filter)) {
    if (cuf_sparse_can_enlarge (job))
      return KIND_ENLARGE;
    /* A pair is two columns, of chroma too. Where outputs share pairs, tensor cores are faster. */
    if (in->width > 2 && content->width * content->height <= in->width * in->height)
      return KIND_PAIRS;
  }
  return cuf_resize_bands_fit (job, cuf_op_limits (&self->op)) ? KIND_TALL_BANDS : KIND_GENERAL;
}

/* Whether the short kernel can take a frame also depends on where its rows lie. */
static int
find_kernel (const Resize *self)
{
  Kind kind = self->kind;

  if (kind == KIND_TALL_BANDS && cuf_resize_bands_are_short (&self->job))
    kind = KIND_SHORT_BANDS;
  return (int) kind + (kind == KIND_GENERAL ? 0 : (int) find_family (self->job.src));
}

/* As wide as a stretch has inputs for, and a block has threads. */
static int
general_tile_width (const CufResizePart *part)
{
  const CufResizeAxis *axis = &part->sources[0].x;
  /* With very many taps, a narrow tile would mostly repeat its neighbour's work. */
  const int64_t inputs = cuf_max (CUF_GENERAL_STRETCH - 4 - axis->taps, axis->taps);
  const int widest = cuf_min ((int) ((inputs << 32) / axis->stride) + 1, CUF_GENERAL_THREADS);

  return cuf_div_up (part->width, cuf_div_up (part->width, widest));
}

static bool
is_sparse (Kind kind)
{
  return kind == KIND_NEAREST || kind == KIND_PAIRS || kind == KIND_ENLARGE;
}

/* For the kernels that are not sparse. The tensor cores' add to the tables. */
static void
plan_tiles (Resize *self)
{
  const bool general = self->kind == KIND_GENERAL;
  CufResizeJob *job = &self->job;

  self->shared_bytes = general
      ? (CUF_GENERAL_STRETCH + 1) * CUF_MAX_CHANNELS * (int) sizeof (int32_t)
      : cuf_resize_plan_bands (job, cuf_op_limits (&self->op), self->tiles);
  for (CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (general)
      part->tile_width = general_tile_width (part);
    part->tiling = cuf_tiling_add (&self->blocks, cuf_div_up (part->width, part->tile_width),
        cuf_div_up (part->height, general ? 1 : CUF_BAND_ROWS));
  }
  if (!general && !cuf_grid_is_dense (&job->dst[0]))
    job->weave = cuf_weave (
        job->parts[0].tiling.columns, job->parts[1].tiling.columns, job->parts[0].tiling.end_block);
}

static bool
plan_launch (Resize *self, Kind kind, CufError *error)
{
  self->kind = kind;
  self->blocks = self->shared_bytes = 0;
  self->has_tables = false;
  if (!is_sparse (kind))
    plan_tiles (self);
  if (!cuf_buffer_reserve_zeroed (&self->tables, &self->op.stream, self->job.table_bytes, error))
    return false;
  self->job.tables = self->tables.data;
  if (is_sparse (kind))
    self->blocks =
        cuf_sparse_plan (&self->sparse, &self->job, kind == KIND_ENLARGE, &self->shared_bytes);
  return true;
}

/* Whether any of the output's colours comes from several pixels. */
static bool
mixes_pixels (const CufResizeParams *params, const CufPicture *in, const CufPicture *out)
{
  return params->filter != CUF_FILTER_NEAREST &&
      (params->content.width != in->width || params->content.height != in->height ||
          out->format->sub_x > in->format->sub_x);
}

static CufWeighPlan
plan_weighing (const CufResizeParams *params, CufPicture in, const CufPicture *out)
{
  if (!params->weighs_alpha || !in.format->has_alpha ||
      (out->format->has_alpha && !mixes_pixels (params, &in, out)))
    return (CufWeighPlan){ 0 };

  /* The backdrop will be seen under the output's label. */
  in.light = out->light;
  CufWeighPlan plan = cuf_weigh_plan (&in, out, params->border_color);
  /* A kernel restores the letterbox too, which would change a translucent one. */
  if (!cuf_picture_is_all (out, params->content) && params->border_color != 0 &&
      params->border_color < CUF_OPAQUE_BLACK)
    plan.in_kernel.restored_bits = 0;
  return plan;
}

bool
cuf_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Resize *self = (Resize *) op;
  const CufPicture cropped = cuf_picture_crop (in, params->crop),
                   from = cuf_picture_with_depth (&cropped, params->bit_depth),
                   to = cuf_picture_with_depth (out, params->bit_depth);
  const CufImage src = cuf_image_outline (&from), dst = cuf_image_outline (&to);

  self->crop = params->crop;
  self->content = params->content;
  self->weigh = plan_weighing (params, from, &to);
  self->job = (CufResizeJob){ .weighing = self->weigh.in_kernel };
  cuf_image_grids (&src, self->job.src);
  cuf_image_grids (&dst, self->job.dst);
  cuf_resize_plan_parts (&self->job, &self->filters, params, &from, &to);
  /* The other kinds differ only in how they use a GPU. */
  if (!op->stream.gpu)
    return plan_launch (self, KIND_GENERAL, error);
  if (!plan_launch (self, choose_kind (self, params->filter, &from, &to), error))
    return false;
  cuf_convert_plan (op->steps[STEP_CONVERT], &self->job, &self->filters, &self->weigh, &from, &to);
  return true;
}

static bool
launch (CufOp *op, const CufRun *images, CufError *error)
{
  Resize *self = (Resize *) op;
  const void *job = &self->job;

  cuf_image_grids (images->in, self->job.src);
  cuf_image_grids (images->out, self->job.dst);
  if (is_sparse (self->kind)) {
    cuf_sparse_set_frames (&self->sparse, &self->job);
    job = &self->sparse;
  }
  return cuf_op_launch (op, find_kernel (self), job, self->blocks, self->shared_bytes, error);
}

static bool
run_cropped (CufOp *op, const CufRun *images, CufError *error)
{
  Resize *self = (Resize *) op;
  const bool has_weighing_kernel = self->kind != KIND_NEAREST && self->kind != KIND_GENERAL;

  self->job.weighing = (CufWeighing){ 0 };
  if (!self->weigh.weighs || cuf_is_known_opaque (op, images->in))
    return launch (op, images, error);
  if (has_weighing_kernel)
    self->job.weighing = cuf_weigh_in_kernel (op, &self->weigh, images);
  return cuf_weigh_run (op, launch, &self->weigh, self->job.weighing, images, self->content, error);
}

static bool
run (CufOp *op, const CufRun *images, CufError *error)
{
  Resize *self = (Resize *) op;
  const CufImage src = cuf_image_crop (images->in, self->crop);
  const CufRun cropped = { &src, 1, images->out };

  if (!self->has_tables &&
      !cuf_op_launch (op, KERNEL_resize_tables, &(CufTablesJob){ self->job, self->filters },
          CUF_TABLES_AXES * cuf_div_up (cuf_tables_outputs (&self->job), CUF_TABLES_THREADS), 0,
          error))
    return false;
  self->has_tables = true;
  if (op->stream.gpu && cuf_convert_takes (op->steps[STEP_CONVERT], &cropped))
    return cuf_op_run (op->steps[STEP_CONVERT], &cropped, error);
  return cuf_op_run_on_grids (op, run_cropped, &cropped, false, error);
}

static void
clear (CufOp *op)
{
  cuf_buffer_clear (&((Resize *) op)->tables, &op->stream);
}

CUF_DEFINE_OP (resize, Resize, .run = run, .clear = clear, .takes_packings = true,
    .steps = { [STEP_CONVERT] = &cuf_convert_class });

CufMatrix
cuf_resize_matrix (const CufResizeParams *params)
{
  const CufRect *from = &params->crop, *to = &params->content;
  CufMatrix matrix = cuf_matrix_translation (0.5 - from->x, 0.5 - from->y);

  matrix = cuf_matrix_then (matrix,
      cuf_matrix_scaling ((double) to->width / from->width, (double) to->height / from->height));
  return cuf_matrix_then (matrix, cuf_matrix_translation (to->x - 0.5, to->y - 0.5));
}
