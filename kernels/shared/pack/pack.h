/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The step that gives any operation the formats with a packing, by way of planar copies. */
#pragma once

#include "kernels/op.h"

extern const CufOpClass cuf_pack_class;

/* Makes `planar` the same run on copies, and fills those of the inputs. They last until the next
 * call. */
bool cuf_pack_begin (CufOp *step, const CufRun *run, CufRun *planar, CufError *error);
/* Writes the run's output from its copy, if it has one. */
bool cuf_pack_end (CufOp *step, const CufRun *run, const CufRun *planar, CufError *error);
