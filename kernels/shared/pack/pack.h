/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that gives any operation the formats that it cannot read as they lie, by way of planar
 * copies. Those are the ones with a packing, and for an operation that needs dense grids also YUY2
 * and its like, which go through NV16. */
#pragma once

#include "kernels/op.h"

extern const CufOpClass cuf_pack_class;

/* The picture that an operation which needs dense grids sees. */
CufPicture cuf_dense_picture (const CufPicture *picture);

bool cuf_pack_is_needed (const CufOp *op, const CufRun *run);

/* Makes `planar` the same run on the copies of `op`'s packer, and fills those of the inputs. They
 * last until the next call. */
bool cuf_pack_begin (const CufOp *op, const CufRun *run, CufRun *planar, CufError *error);
/* Writes the run's output from its copy, if it has one. */
bool cuf_pack_end (const CufOp *op, const CufRun *run, const CufRun *planar, CufError *error);
