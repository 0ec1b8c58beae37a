/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a whole frame from one field and those around it. With bwdif, it has the bytes of FFmpeg's
 * filter of that name. */
#pragma once

#include "kernels/deinterlace/job.h"
#include "kernels/op.h"

enum {
  CUF_NO_FIELD = -1
};

typedef struct {
  CufDeinterlaceMethod method;
  /* By CufFieldTime: the input of the run that holds the field, or CUF_NO_FIELD. */
  int inputs[CUF_N_FIELDS];
  bool is_bottom;  /* the current field */
  bool are_fields; /* each input is a single field, and no frame */
  int top;         /* the rows that a crop has taken off the inputs, which may swap their fields */
} CufDeinterlaceParams;

extern const CufOpClass cuf_deinterlace_class;

/* For the next runs. It costs nothing, so each field may have its own. */
void cuf_deinterlace_plan (CufOp *op, const CufDeinterlaceParams *params);
