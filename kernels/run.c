/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pack/pack.h"

bool
cuf_op_run_on_grids (
    CufOp *op, CufRunFunction function, const CufRun *run, bool dense, CufError *error)
{
  CufRun planar;

  if (!cuf_pack_is_needed (run, dense))
    return function (op, run, error);

  CufOp *packer = cuf_op_extra (op, &cuf_pack_class, error);
  return packer && cuf_pack_begin (packer, run, dense, &planar, error) &&
      function (op, &planar, error) && cuf_pack_end (packer, run, &planar, error);
}

bool
cuf_op_run (CufOp *op, const CufRun *run, CufError *error)
{
  const CufOpClass *klass = op->klass;

  return klass->takes_packings ? klass->run (op, run, error)
                               : cuf_op_run_on_grids (op, klass->run, run, false, error);
}
