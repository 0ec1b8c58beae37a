/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the weights that repeat in a resize's tables, and how far they do. */
#pragma once

#include "kernels/convert/job.h"

/* From `first` to before `end`. */
typedef struct {
  int first, end;
} CufStretch;

/* `resize` has the host's tables. Narrows `cells` and `rows`, which count this input's own, to
 * where it holds. False if the weights in their middle do not suit the shape. */
bool cuf_input_plan (CufInputWeights *input, CufInputShape shape, const CufResizeJob *resize,
    const CufResizeSource *source, CufStretch *cells, CufStretch *rows);
