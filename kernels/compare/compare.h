/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Exact sums over two frames of one format and size, by component. */
#pragma once

#include "kernels/compare/job.h"
#include "kernels/op.h"

/* A run has two inputs and no output. */
extern const CufOpClass cuf_compare_class;

/* Makes the operation ready to run. */
bool cuf_compare_plan (CufOp *op, CufError *error);

/* Waits for the last run and returns its sums. */
bool cuf_compare_read (CufOp *op, CufComparison *result, CufError *error);
