/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/op.h"

#include <stdlib.h>

#include "kernels/vector.h"

enum {
  CACHE_LINE = 64
};

/* NOLINTBEGIN(misc-no-recursion): as deep as operations are built from others */

static bool
load_kernels (CufOp *op, CufError *error)
{
  const CufOpClass *klass = op->klass;

  for (int i = 0; op->stream.gpu && i < klass->n_kernels; i++) {
    if (!cuf_gpu_kernel (
            op->stream.gpu, klass->fatbin, klass->kernels[i].name, &op->loaded[i].function, error))
      return false;
  }
  return true;
}

static CufOp *
new_within (CufOp *outermost, const CufOpClass *klass, CufStream stream, CufError *error)
{
  CufOp *op = calloc (1, klass->size + klass->n_kernels * sizeof *op->loaded);

  if (!op) {
    cuf_error_set (error, CUF_ERROR_NO_MEMORY, "out of host memory");
    return NULL;
  }
  op->klass = klass;
  op->stream = stream;
  op->loaded = (CufLoadedKernel *) ((uint8_t *) op + klass->size);
  op->outermost = outermost ? outermost : op;

  bool made = load_kernels (op, error);
  for (int i = 0; made && i < CUF_MAX_STEPS && klass->steps[i]; i++) {
    op->steps[i] = new_within (op->outermost, klass->steps[i], stream, error);
    made = op->steps[i] != NULL;
  }
  if (made)
    return op;
  cuf_op_free (op);
  return NULL;
}

CufOp *
cuf_op_new (const CufOpClass *klass, CufStream stream, CufError *error)
{
  return new_within (NULL, klass, stream, error);
}

CufOp *
cuf_op_extra (CufOp *op, const CufOpClass *klass, CufError *error)
{
  CufOp **place = &op->extras;

  while (*place && (*place)->klass != klass)
    place = &(*place)->next;
  if (!*place)
    *place = new_within (op->outermost, klass, op->stream, error);
  return *place;
}

void
cuf_op_free (CufOp *op)
{
  if (!op)
    return;
  if (op->klass->clear)
    op->klass->clear (op);
  for (int i = 0; i < CUF_MAX_STEPS; i++)
    cuf_op_free (op->steps[i]);
  cuf_op_free (op->extras);
  cuf_op_free (op->next);
  cuf_buffer_clear (&op->cpu_scratch, &op->stream);
  free (op);
}

void
cuf_op_set_stream (CufOp *op, CufStream stream)
{
  op->stream = stream;
  for (CufOp *extra = op->extras; extra; extra = extra->next)
    cuf_op_set_stream (extra, stream);
  for (int i = 0; i < CUF_MAX_STEPS && op->steps[i]; i++)
    cuf_op_set_stream (op->steps[i], stream);
}

/* NOLINTEND(misc-no-recursion) */

const CufGpuLimits *
cuf_op_limits (const CufOp *op)
{
  static const CufGpuLimits cpu = { 1, INT32_MAX, 0 };

  return op->stream.gpu ? cuf_gpu_limits (op->stream.gpu) : &cpu;
}

typedef struct {
  CufCpuFunction run;
  const void *job;
  uint8_t *scratch;
  size_t scratch_bytes; /* of each slice */
  int n_slices;
} CpuLaunch;

static void
run_slice (void *data, int index)
{
  const CpuLaunch *launch = data;

  launch->run (launch->job,
      launch->scratch ? launch->scratch + index * launch->scratch_bytes : NULL,
      (CufSlice){ index, launch->n_slices });
}

static bool
run_on_cpu (CufOp *op, const CufCpuKernel *cpu, const void *job, CufError *error)
{
  CufBuffer *scratch = &op->outermost->cpu_scratch;
  CufWorkers *workers = cpu->is_sliced ? op->outermost->workers : NULL;
  const size_t bytes = cpu->scratch_bytes ? cpu->scratch_bytes (job) : 0;
  CpuLaunch launch = { cpu->run_with_avx2 && cuf_cpu_has_avx2 () ? cpu->run_with_avx2 : cpu->run,
    job, NULL, (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE, workers ? workers->size : 1 };

  if (bytes > 0 &&
      !cuf_buffer_reserve (scratch, &op->stream, launch.n_slices * launch.scratch_bytes, error))
    return false;
  launch.scratch = scratch->data;
  if (workers)
    workers->share (workers, run_slice, &launch);
  else
    run_slice (&launch, 0);
  return true;
}

bool
cuf_op_launch (
    CufOp *op, int kernel, const void *job, int blocks, int shared_bytes, CufError *error)
{
  const CufKernel *described = &op->klass->kernels[kernel];
  CufLoadedKernel *loaded = &op->loaded[kernel];

  loaded->launched = true;
  if (op->stream.gpu)
    return cuf_stream_launch (&op->stream,
        &(CufLaunch){ loaded->function, blocks, described->threads, shared_bytes, job }, error);
  return !described->cpu || run_on_cpu (op, described->cpu, job, error);
}
