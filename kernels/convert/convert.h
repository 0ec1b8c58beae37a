/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step of the resize: its fast route for changes of format, at the same size or by a factor of
 * two. job.h has the method. */
#pragma once

#include "kernels/op.h"
#include "kernels/resize/filter.h"
#include "kernels/shared/weigh/weigh.h"

extern const CufOpClass cuf_convert_class;

/* Takes a planned resize between the two pictures. The step is
 * left idle if it has no route for that. */
void cuf_convert_plan (CufOp *step, const CufResizeJob *resize, const CufResizeFilters *filters,
    const CufWeighPlan *weigh, const CufPicture *in, const CufPicture *out);

/* Whether there is a route, and the run's rows are aligned well enough for it. */
bool cuf_convert_takes (const CufOp *step, const CufRun *run);
