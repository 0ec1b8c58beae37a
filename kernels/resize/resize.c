/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/resize.h"

#include <stdlib.h>

#include "kernels/resize/bands.h"
#include "kernels/resize/parts.h"

typedef struct {
  CufOp op;
  CufRect crop;
  CufResizeJob job;
  CufLaunch launch;
  CufResizeTables tables;
  CufTable device_tables;
  CufBuffer cpu_scratch;
} Resize;

typedef enum {
  KERNEL_SPARSE,
  KERNEL_BANDS,
  KERNEL_GENERAL
} Kernel;
static const char *const kernel_names[] = { "cuf_resize_sparse", "cuf_resize_bands",
  "cuf_resize_general", NULL };

static void
set_grids (CufResizeJob *job, const CufImage *src, const CufImage *dst)
{
  for (int grid = 0; grid < src->picture.format->n_grids; grid++)
    job->src[grid] = cuf_image_grid (src, grid);
  for (int grid = 0; grid < dst->picture.format->n_grids; grid++)
    job->dst[grid] = cuf_image_grid (dst, grid);
}

/* Whether each output reads at most 2x2 samples of its own grid, and few outputs share them. */
static bool
is_sparse (const CufResizeJob *job, const CufPicture *in, const CufPicture *out)
{
  for (const CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (!part->direct || part->n_sources > 1 || part->sources[0].x.taps > 2 ||
        part->sources[0].y.taps > 2)
      return false;
  }
  return in->format == out->format &&
      job->parts[0].content.width * job->parts[0].content.height <= in->width * in->height;
}

static Kernel
choose_kernel (const Resize *self, const CufPicture *in, const CufPicture *out)
{
  if (self->job.wide)
    return KERNEL_GENERAL;
  if (is_sparse (&self->job, in, out))
    return KERNEL_SPARSE;
  return cuf_resize_bands_fit (&self->job, &self->tables) ? KERNEL_BANDS : KERNEL_GENERAL;
}

/* As wide as has a thread for each output and stages about two intermediates for each thread. */
static int
general_tile_width (const CufResizeJob *job, const CufResizePart *part)
{
  return cuf_clamp (
      2 * CUF_GENERAL_THREADS * part->content.width / job->src[0].width, 1, CUF_GENERAL_THREADS);
}

static bool
plan_launch (Resize *self, Kernel kernel)
{
  static const struct {
    int threads, tile_rows, shared_bytes;
  } shapes[] = {
    [KERNEL_SPARSE] = { CUF_SPARSE_THREADS, CUF_SPARSE_TILE_ROWS, 0 },
    [KERNEL_BANDS] = { CUF_BANDS_THREADS, CUF_BAND_ROWS, 0 },
    [KERNEL_GENERAL] = { CUF_GENERAL_THREADS, 1, CUF_GENERAL_SPAN * sizeof (int32_t) },
  };
  CufResizeJob *job = &self->job;
  CufLaunch *launch = &self->launch;

  *launch = (CufLaunch){
    .kernel = self->op.kernels[kernel],
    .threads = shapes[kernel].threads,
    .shared_bytes = shapes[kernel].shared_bytes,
    .job = job,
  };
  if (kernel == KERNEL_BANDS &&
      !cuf_resize_plan_bands (
          job, &self->tables, cuf_gpu_multiprocessors (self->op.stream.gpu), &launch->shared_bytes))
    return false;

  for (CufResizePart *part = job->parts; part < job->parts + job->n_parts; part++) {
    if (kernel != KERNEL_BANDS)
      part->tile_width =
          kernel == KERNEL_SPARSE ? CUF_SPARSE_TILE_WIDTH : general_tile_width (job, part);
    part->tiling = cuf_tiling_add (&launch->blocks, cuf_div_up (part->width, part->tile_width),
        cuf_div_up (part->height, shapes[kernel].tile_rows));
  }
  return true;
}

bool
cuf_resize_plan (CufOp *op, const CufResizeParams *params, const CufPicture *in,
    const CufPicture *out, CufError *error)
{
  Resize *self = (Resize *) op;
  const CufPicture cropped = cuf_picture_crop (in, params->crop);
  const CufImage src = cuf_image_outline (&cropped), dst = cuf_image_outline (out);

  self->crop = params->crop;
  memset (&self->job, 0, sizeof self->job);
  set_grids (&self->job, &src, &dst);
  if (!cuf_resize_plan_parts (&self->job, &self->tables, params, &src.picture, out) ||
      (op->stream.gpu && !plan_launch (self, choose_kernel (self, &src.picture, out))))
    return cuf_fail (error, CUF_ERROR_NO_MEMORY, "out of host memory for the resize's weights");

  if (!op->stream.gpu) {
    self->job.tables = self->tables.data;
    return cuf_buffer_reserve (
        &self->cpu_scratch, &op->stream, cuf_resize_cpu_scratch (in->width, out->width), error);
  }
  if (!cuf_table_write (
          &self->device_tables, &op->stream, self->tables.data, self->tables.size, error))
    return false;
  self->job.tables = self->device_tables.buffer.data;
  return true;
}

static bool
run (CufOp *op, const CufImage *src, const CufImage *dst, CufError *error)
{
  Resize *self = (Resize *) op;
  const CufImage cropped = cuf_image_crop (src, self->crop);

  set_grids (&self->job, &cropped, dst);
  if (op->stream.gpu)
    return cuf_stream_launch (&op->stream, &self->launch, error);
  cuf_resize_cpu (&self->job, self->cpu_scratch.data);
  return true;
}

static void
clear (CufOp *op)
{
  Resize *self = (Resize *) op;

  cuf_table_clear (&self->device_tables, &op->stream);
  cuf_buffer_clear (&self->cpu_scratch, &op->stream);
  free (self->tables.data);
}

CUF_DECLARE_FATBIN (resize);

const CufOpClass cuf_resize_class = {
  .size = sizeof (Resize),
  .fatbin = CUF_FATBIN (resize),
  .kernel_names = kernel_names,
  .run = run,
  .clear = clear,
};

CufMatrix
cuf_resize_matrix (const CufResizeParams *params)
{
  const CufRect *from = &params->crop, *to = &params->content;
  CufMatrix matrix = cuf_matrix_translation (0.5 - from->x, 0.5 - from->y);

  matrix = cuf_matrix_then (matrix,
      cuf_matrix_scaling ((double) to->width / from->width, (double) to->height / from->height));
  return cuf_matrix_then (matrix, cuf_matrix_translation (to->x - 0.5, to->y - 0.5));
}
