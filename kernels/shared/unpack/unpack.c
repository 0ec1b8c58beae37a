/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/unpack/unpack.h"

#include "common/scratch.h"
#include "kernels/shared/unpack/kernels.h"

CUF_DEFINE_KERNELS (CUF_UNPACK_KERNELS)

typedef struct {
  CufOp op;
  bool is_packed;
  CufScratch in[CUF_MAX_UNPACKED], out;
} Unpack;

bool
cuf_unpack_plan (CufOp *step, CufPicture *picture, int n_in, CufError *error)
{
  Unpack *self = (Unpack *) step;

  self->is_packed =
      cuf_format_n_planes (cuf_format_unpacked (picture->format)) < picture->format->n_grids;
  if (!self->is_packed)
    return true;
  picture->format =
      cuf_format_by_name (picture->format->grids[1].components[0] == 1 ? "NV16" : "NV61");
  for (int i = 0; i < n_in; i++) {
    if (!cuf_scratch_reserve (&self->in[i], &step->stream, picture, error))
      return false;
  }
  return cuf_scratch_reserve (&self->out, &step->stream, picture, error);
}

static bool
move (CufOp *step, int kernel, const CufImage *src, const CufImage *dst, CufError *error)
{
  CufUnpackJob job = { { cuf_image_trimmed_grid (src, 0), cuf_image_trimmed_grid (src, 1) },
    { cuf_image_grid (dst, 0), cuf_image_grid (dst, 1) } };
  int blocks = 0;

  job.tiling = cuf_sweep_add (&blocks, kernel == KERNEL_unpack ? &job.dst[1] : &job.src[1], 1);
  return cuf_op_launch (step, kernel, &job, blocks, 0, error);
}

bool
cuf_unpack_run (CufOp *step, bool (*dense) (CufOp *op, const CufRun *run, CufError *error),
    CufOp *op, const CufRun *run, CufError *error)
{
  const Unpack *self = (const Unpack *) step;
  const CufImage in[CUF_MAX_UNPACKED] = { self->in[0].image, self->in[1].image };

  if (!self->is_packed)
    return dense (op, run, error);
  for (int i = 0; i < run->n_in; i++) {
    if (!move (step, KERNEL_unpack, &run->in[i], &in[i], error))
      return false;
  }
  return dense (op, &(CufRun){ in, run->n_in, &self->out.image }, error) &&
      move (step, KERNEL_repack, &self->out.image, run->out, error);
}

static void
clear (CufOp *step)
{
  Unpack *self = (Unpack *) step;

  for (int i = 0; i < CUF_MAX_UNPACKED; i++)
    cuf_scratch_clear (&self->in[i], &step->stream);
  cuf_scratch_clear (&self->out, &step->stream);
}

CUF_DEFINE_OP (unpack, Unpack, .clear = clear);
