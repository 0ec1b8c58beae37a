/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/pack/pack.h"

static bool
has_packing (const CufRun *run)
{
  bool found = run->out && run->out->picture.format->planar;

  for (int i = 0; i < run->n_in; i++)
    found |= run->in[i].picture.format->planar != NULL;
  return found;
}

bool
cuf_op_run_on_grids (CufOp *op, CufRunFunction function, const CufRun *run, CufError *error)
{
  CufRun planar;

  if (!has_packing (run))
    return function (op, run, error);
  if (!op->packer)
    op->packer = cuf_op_new (&cuf_pack_class, op->stream, error);
  if (!op->packer)
    return false;
  op->packer->outermost = op->outermost;
  return cuf_pack_begin (op->packer, run, &planar, error) && function (op, &planar, error) &&
      cuf_pack_end (op->packer, run, &planar, error);
}

bool
cuf_op_run (CufOp *op, const CufRun *run, CufError *error)
{
  return op->klass->takes_packings ? op->klass->run (op, run, error)
                                   : cuf_op_run_on_grids (op, op->klass->run, run, error);
}
