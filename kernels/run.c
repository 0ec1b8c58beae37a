/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pack/pack.h"

bool
cuf_op_run_on_grids (CufOp *op, CufRunFunction function, const CufRun *run, CufError *error)
{
  CufRun planar;

  if (!cuf_pack_is_needed (op, run))
    return function (op, run, error);
  if (!op->packer)
    op->packer = cuf_op_new (&cuf_pack_class, op->stream, error);
  if (!op->packer)
    return false;
  op->packer->outermost = op->outermost;
  return cuf_pack_begin (op, run, &planar, error) && function (op, &planar, error) &&
      cuf_pack_end (op, run, &planar, error);
}

bool
cuf_op_run (CufOp *op, const CufRun *run, CufError *error)
{
  return op->klass->takes_packings ? op->klass->run (op, run, error)
                                   : cuf_op_run_on_grids (op, op->klass->run, run, error);
}
