/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes frames of what a model has drawn: for task=image the frames that leave, and for task=mask
 * the masks that go ahead of them. */
#pragma once

#include "gst/elements/infer/gstcufmodel.h"
#include "gst/tensor/gstcuftensormeta.h"

/* Starts zeroed. */
typedef struct {
  GHashTable *by_stream; /* each one's caps and pool */
} GstCufPictures;

/* What leaves in place of the frame of a tensor's slot, which was `run_slot` of the model's last
 * run. NULL on failure. */
GstSample *gst_cuf_pictures_make (GstCufPictures *self, GstCufBackend *backend,
    const GstCufModel *model, gint run_slot, const GstCufTensorContents *contents, gint slot,
    CufError *error);

void gst_cuf_pictures_clear (GstCufPictures *self);
