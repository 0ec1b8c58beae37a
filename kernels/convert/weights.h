/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the weights that repeat in a resize, and how far they do. */
#pragma once

#include "kernels/convert/job.h"
#include "kernels/resize/filter.h"

/* From `first` to before `end`. */
typedef struct {
  int first, end;
} CufStretch;

/* What an input's weights are read from. */
typedef struct {
  CufInputShape shape;
  const CufResizeJob *resize;
  const CufResizeSource *source;
  const CufAxisFilter *filters; /* by axis */
  bool is_direct;               /* as the source's part is */
} CufInputReading;

/* Narrows `cells` and `rows`, which count this input's own, to
 * where it holds. False if the weights in their middle do not suit the shape. */
bool cuf_input_plan (
    CufInputWeights *input, const CufInputReading *reading, CufStretch *cells, CufStretch *rows);

/* After that, for the first cell of a row or its last. False unless only the outermost output
 * differs from the others'. */
bool cuf_input_plan_end (CufInputWeights *input, const CufInputReading *reading, int cell);
