/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans what a resize computes: which input grids each output needs, with what weights and mix. */
#pragma once

#include "kernels/resize/params.h"
#include "kernels/resize/tables.h"

/* Fills in a zeroed job's parts, and chooses between narrow and wide arithmetic. The weights
 * replace whatever the tables held. `in` is already cropped. False if the host is out of memory. */
bool cuf_resize_plan_parts (CufResizeJob *job, CufResizeTables *tables,
    const CufResizeParams *params, const CufPicture *in, const CufPicture *out);
