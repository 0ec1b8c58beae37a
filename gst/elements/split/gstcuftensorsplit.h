/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cudainfer needs of the cudatensorsplit in it. */
#pragma once

#include "gst/elements/split/gstcuffindings.h"

/* Called on the streaming thread in place of `annotate`. It fills in zeroed findings, or posts an
 * error. */
typedef GstFlowReturn (*GstCufExamine) (gpointer data, GstBuffer *tensor,
    const GstCufTensorContents *contents, GstCufFindings *findings);

void gst_cuf_tensor_split_set_model (GstElement *split, GstCufExamine examine, gpointer data);
