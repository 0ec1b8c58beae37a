/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a model on tensors, and makes findings of its outputs. For the splitter's thread. */
#pragma once

#include "gst/elements/infer/gstcufpictures.h"
#include "gst/elements/split/gstcuffindings.h"

typedef struct {
  GstCufCore *core;
  GstCufModel *planned; /* for which the backend's operation is, or NULL */
  GstCufPictures pictures;
} GstCufExaminer;

gboolean gst_cuf_examiner_run (GstCufExaminer *self, GstCufModel *model, GstBuffer *tensor,
    const GstCufTensorContents *contents, GstCufFindings *findings, CufError *error);

void gst_cuf_examiner_stop (GstCufExaminer *self);
