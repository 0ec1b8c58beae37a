/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The marks that cudadraw makes of 100 named boxes in a 4K frame, with its default settings. */
#pragma once

#include "kernels/draw/draw.h"

/* Once for an operation. Noise stands in for the text, so no part of a tag is skipped as blank. */
bool add_box_texts (CufOp *op, CufError *error);

/* The boxes move from frame to frame, as a detector's do. */
bool set_boxes (CufOp *op, const CufPicture *picture, int frame, CufError *error);
