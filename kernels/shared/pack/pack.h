/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that gives any operation the formats that it cannot read as they lie, by way of planar
 * copies. Those are the ones with a packing, and for an operation that needs dense grids also YUY2
 * and its like, which go through NV16. */
#pragma once

#include "kernels/op.h"

extern const CufOpClass cuf_pack_class;

/* The picture that an operation which needs dense grids sees. */
CufPicture cuf_dense_picture (const CufPicture *picture);

bool cuf_pack_is_needed (const CufRun *run, bool dense);

/* Makes `planar` the same run on the step's copies, and fills those of the inputs. They last until
 * the next call. */
bool cuf_pack_begin (CufOp *step, const CufRun *run, bool dense, CufRun *planar, CufError *error);
/* Writes the run's output from its copy, if it has one. */
bool cuf_pack_end (CufOp *step, const CufRun *run, const CufRun *planar, CufError *error);
