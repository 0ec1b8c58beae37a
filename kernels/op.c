/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/op.h"

#include <stdlib.h>

CufOp *
cuf_op_new (const CufOpClass *klass, CufStream stream, CufError *error)
{
  CufOp *op = calloc (1, klass->size);

  if (!op) {
    cuf_error_set (error, CUF_ERROR_NO_MEMORY, "out of host memory");
    return NULL;
  }
  op->klass = klass;
  op->stream = stream;

  for (int i = 0; stream.gpu && klass->kernel_names[i]; i++) {
    if (!cuf_gpu_kernel (
            stream.gpu, klass->fatbin, klass->kernel_names[i], &op->kernels[i], error)) {
      free (op);
      return NULL;
    }
  }
  return op;
}

void
cuf_op_free (CufOp *op)
{
  if (op && op->klass->clear)
    op->klass->clear (op);
  free (op);
}

bool
cuf_op_run (CufOp *op, const CufImage *src, const CufImage *dst, CufError *error)
{
  return op->klass->run (op, src, dst, error);
}
