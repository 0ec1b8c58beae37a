/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans a resize for the tensor-core kernel: its tiles, and its weights as matrix fragments. */
#pragma once

#include "kernels/resize/tables.h"

/* Whether a narrow job's reduction is mild enough for these kernels. */
bool cuf_resize_bands_fit (const CufResizeJob *job, const CufResizeTables *tables);

/* Needs the layouts of the job's grids. False if the host is out of memory. */
bool cuf_resize_plan_bands (
    CufResizeJob *job, CufResizeTables *tables, int multiprocessors, int *shared_bytes);

/* Whether a planned job's bands have few enough steps, and its input the alignment, for a short
 * kernel. */
bool cuf_resize_bands_are_short (const CufResizeJob *job);
