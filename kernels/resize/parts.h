/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans what a resize computes: which input grids each output needs, with what weights and mix. */
#pragma once

#include "kernels/resize/filter.h"
#include "kernels/resize/params.h"

/* Fills in a zeroed job's parts and their filters, and chooses between narrow and wide arithmetic.
 * `in` is already cropped. */
void cuf_resize_plan_parts (CufResizeJob *job, CufResizeFilters *filters,
    const CufResizeParams *params, const CufPicture *in, const CufPicture *out);
