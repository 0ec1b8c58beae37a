/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/convert/convert.h"

#include "kernels/convert/kernels.h"
#include "kernels/convert/weights.h"

CUF_DEFINE_KERNELS (CUF_CONVERT_KERNELS)

enum {
  NO_ROUTE = -1,
  ALIGNMENT = 16
};

/* As readers.cuh names them. */
typedef enum {
  LikeNothing,
  LikeNv12,
  LikeI420,
  LikeP010,
  LikeI010,
  LikeYuy2,
  LikeV210,
  LikeRgbp,
  LikeRgb,
  LikeRgba,
  LikeGrey,
  LikeGrey16,
  LikeY210,
  LikeRgbp16,
  LikeRgba64
} Input;

typedef struct {
  CufOp op;
  CufConvertJob job;
  int kernel;
} Convert;

static Input
find_input (const CufFormat *format, int depth)
{
  const CufPackingKind packing = format->packing.kind;
  const bool deep = depth > 8;

  if (depth > CUF_CONVERT_MAX_DEPTH)
    return LikeNothing;
  if (format->planar)
    return packing == CUF_PACKING_THIRDS_422 ? LikeV210
        : packing == CUF_PACKING_HALVES_422  ? LikeY210
        : packing == CUF_PACKING_HALVES      ? LikeRgba64
                                             : LikeNothing;
  if (format->n_grids == CUF_MAX_GRIDS)
    return LikeNothing;
  if (format->family == CUF_FAMILY_GRAY)
    return deep ? LikeGrey16 : LikeGrey;
  if (format->sub_x && format->n_grids == 3)
    return deep ? LikeI010 : LikeI420;
  if (format->sub_x)
    return format->grids[0].step > 1 ? LikeYuy2 : deep ? LikeP010 : LikeNv12;
  if (format->n_grids == 3)
    return deep ? LikeRgbp16 : LikeRgbp;
  return format->grids[0].channels == 4 ? LikeRgba
      : format->grids[0].channels == 3  ? LikeRgb
                                        : LikeNothing;
}

static bool
can_write (const CufFormat *format)
{
  return !format->planar && format->n_grids < CUF_MAX_GRIDS &&
      (format->sub_x || format->n_grids == 3 || format->grids[0].channels >= 3);
}

static int
find_kernel (Input input, CufConvertShape shape)
{
#define ROUTE(X, name, layout, pixels, to_subsampled) { layout, pixels, to_subsampled },
  static const struct {
    Input input;
    int pixels;
    bool to_subsampled;
  } routes[] = { CUF_CONVERT_ROUTES (ROUTE, ) };

  for (int i = 0; i < CUF_N_ELEMENTS (routes); i++) {
    if (routes[i].input == input && routes[i].pixels == shape.pixels &&
        routes[i].to_subsampled == shape.to_subsampled)
      return i;
  }
  return NO_ROUTE;
}

static uint8_t
skew_of (const CufFormat *format)
{
  if (format->planar)
    return format->packing.components[0] == CUF_ALPHA;
  return format->grids[0].offset || format->grids[0].components[0] == CUF_ALPHA;
}

/* Between two subsampled formats, the kernels make luma from luma alone, and chroma from chroma. */
static bool
has_usual_sources (const CufConvertJob *job)
{
  const CufResizePart *parts = job->resize.parts;

  if (!job->shape.from_subsampled)
    return true;
  if (!job->shape.to_subsampled)
    return parts[0].n_sources == 2;
  return parts[0].n_sources == 1 && parts[1].n_sources == 1 && parts[1].sources[0].first_grid == 1;
}

/* The first input is the first part's first source, and the second the last part's last. */
static CufInputReading
reading_of (const CufConvertJob *job, const CufResizeFilters *filters, int input)
{
  const int part = input * (job->resize.n_parts - 1),
            source = input * (job->resize.parts[part].n_sources - 1);

  return (CufInputReading){ cuf_input_shape (job->shape, input), &job->resize,
    &job->resize.parts[part].sources[source], filters->axes[part][source],
    job->resize.parts[part].direct };
}

static bool
plan_end (CufConvertJob *job, const CufInputReading readings[2], int cell)
{
  return cuf_input_plan_end (&job->inputs[0], &readings[0], cell) &&
      cuf_input_plan_end (&job->inputs[1], &readings[1], cell);
}

/* Also finds where the cells are, and so the rims. */
static bool
plan_inputs (CufConvertJob *job, const CufResizeFilters *filters, int sub_y)
{
  const CufResizeJob *resize = &job->resize;
  const CufResizePart *first = &resize->parts[0], *last = &resize->parts[resize->n_parts - 1];
  const int halo = cuf_convert_has_halo (job->shape), whole_cells = first->width / CUF_CELL;
  const CufInputReading readings[] = { reading_of (job, filters, 0), reading_of (job, filters, 1) };
  CufStretch cells = { halo, whole_cells - halo }, rows = { 0, first->height };

  if (!cuf_input_plan (&job->inputs[0], &readings[0], &cells, &rows))
    return false;
  rows = (CufStretch){ (rows.first + sub_y) >> sub_y, cuf_min (rows.end >> sub_y, last->height) };
  if (!cuf_input_plan (&job->inputs[1], &readings[1], &cells, &rows))
    return false;

  if (halo && cells.first == 1 && plan_end (job, readings, 0))
    cells.first--;
  if (halo && (cells.end + 1) * CUF_CELL == first->width && plan_end (job, readings, cells.end))
    cells.end++;

  job->first_cell = cells.first;
  job->end_cell = cells.end;
  job->last_whole_cell = whole_cells - 1;
  job->top = rows.first << sub_y;
  job->bottom = rows.end << sub_y;
  for (int i = 0; i < resize->n_parts; i++)
    job->rims[i] = (CufRim){ resize->parts[i].width, resize->parts[i].height,
      { cells.first * CUF_CELL >> i, job->top >> (i & sub_y),
          (cells.end - cells.first) * CUF_CELL >> i, (job->bottom - job->top) >> (i & sub_y) } };
  return true;
}

/* What a part's output takes of one channel of the input. */
static float
find_gain (const CufResizePart *part, int output, CufResizeOutput input)
{
  int level = 0;

  for (const CufResizeSource *source = part->sources; source < part->sources + part->n_sources;
       source++) {
    const int grid = input.grid - source->first_grid;

    if (grid >= 0 && grid < source->n_grids && grid + input.channel < source->channels)
      return part->mix[output][level + grid + input.channel];
    level += source->channels;
  }
  return 0;
}

/* A level is an input's sum with zeros below it. */
static void
plan_mix (CufConvertJob *job)
{
  const CufResizeJob *resize = &job->resize;
  const int zeros = CUF_LEVEL_BITS - resize->in_bits.depth - CUF_CONVERT_WEIGHT_BITS -
      cuf_convert_down_bits (resize->in_bits.depth > 8);

  for (int slot = 0; slot < cuf_max (resize->dst[0].channels, 3); slot++) {
    const CufResizeOutput place = cuf_slot_place (resize->dst, job->out_skew, slot);
    const CufResizePart *part = &resize->parts[job->shape.to_subsampled && slot > 0];
    int output = 0;

    while (
        part->outputs[output].grid != place.grid || part->outputs[output].channel != place.channel)
      output++;
    job->offsets[slot] = part->mix_offset[output];
    for (int i = 0; i < job->n_in_slots; i++)
      job->gains[slot][i] =
          ldexpf (find_gain (part, output, cuf_slot_place (resize->src, job->in_skew, i)), zeros);
  }
}

static void
plan_slots (CufConvertJob *job, const CufFormat *format, const CufWeighPlan *weigh)
{
  const int32_t *order = format->packing.components;

  job->packing = format->packing.kind;
  job->n_in_slots = format->family == CUF_FAMILY_GRAY ? 1
      : format->has_alpha                             ? 4
                                                      : cuf_max (format->grids[0].channels, 3);
  job->weighs_packed = format->planar && weigh->weighs;
  for (int grid = 0; format->planar && grid < format->n_grids; grid++) {
    const int component = format->grids[grid].components[0];
    int first = 0;

    while (order[first] != component)
      first++;
    job->packed_firsts[grid] = (uint8_t) first;
    job->packed_backdrop[first] = (uint16_t) weigh->backdrop[component];
  }
}

void
cuf_convert_plan (CufOp *step, const CufResizeJob *resize, const CufResizeFilters *filters,
    const CufWeighPlan *weigh, const CufPicture *in, const CufPicture *out)
{
  Convert *self = (Convert *) step;
  CufConvertJob *job = &self->job;
  const CufResizePart *part = &resize->parts[0];
  const CufConvertShape shape = { CUF_CELL * in->width / out->width, in->format->sub_x,
    out->format->sub_x };

  *job = (CufConvertJob){ *resize, shape, skew_of (in->format), skew_of (out->format) };
  self->kernel = find_kernel (find_input (in->format, resize->in_bits.depth), shape);
  /* The resize has faster kernels of its own for a format that stays. */
  if (self->kernel == NO_ROUTE || in->format == out->format || !can_write (out->format) ||
      out->width * shape.pixels != in->width * CUF_CELL ||
      out->height * shape.pixels != in->height * CUF_CELL || part->content.width != part->width ||
      part->content.height != part->height || !has_usual_sources (job) ||
      !plan_inputs (job, filters, out->format->sub_y)) {
    self->kernel = NO_ROUTE;
    return;
  }
  plan_slots (job, in->format, weigh);
  plan_mix (job);

  int blocks = 0;
  for (int i = 0; i < CUF_N_ELEMENTS (job->rims); i++)
    job->rim_ends[i] = blocks +=
        cuf_div_up (cuf_rim_size (&job->rims[i]) * cuf_rim_sharers (shape), CUF_CONVERT_THREADS);
  job->tiling = cuf_tiling_add (&blocks,
      cuf_div_up (job->end_cell - job->first_cell, cuf_cells_of_warp (shape)),
      cuf_div_up (job->bottom - job->top, CUF_CONVERT_ROWS));
}

static bool
is_aligned (const CufImage *image)
{
  uintptr_t all = 0;

  for (int plane = 0; plane < cuf_format_n_planes (image->picture.format); plane++)
    all |= (uintptr_t) image->planes[plane] | image->pitches[plane];
  return all % ALIGNMENT == 0 && image->picture.phase[CUF_X] == 0 && image->skipped == 0;
}

bool
cuf_convert_takes (const CufOp *step, const CufRun *run)
{
  const Convert *self = (const Convert *) step;

  /* An operation further out may have put a planar copy in place of the planned input. */
  return self->kernel != NO_ROUTE && run->in->picture.format->packing.kind == self->job.packing &&
      is_aligned (run->in) && is_aligned (run->out);
}

static bool
run (CufOp *step, const CufRun *images, CufError *error)
{
  Convert *self = (Convert *) step;
  CufResizeJob *resize = &self->job.resize;
  CufImage src = *images->in;

  for (int plane = 1; self->job.packing && plane < CUF_MAX_PLANES; plane++) {
    src.planes[plane] = src.planes[0];
    src.pitches[plane] = src.pitches[0];
  }
  cuf_image_grids (&src, resize->src);
  cuf_image_grids (images->out, resize->dst);
  return cuf_op_launch (step, self->kernel, &self->job, self->job.tiling.end_block, 0, error);
}

CUF_DEFINE_OP (convert, Convert, .run = run, .takes_packings = true);
