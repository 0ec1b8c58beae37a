/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model that is ready to run under one set of cudainfer's properties. */
#pragma once

#include "gst/elements/infer/gstcufinfersettings.h"
#include "gst/model/gstcufcard.h"

/* Reference-counted, and never changed. */
typedef struct {
  GstCufValues *given;                 /* the properties as they read */
  GstCufFields chosen;                 /* those of them that the user has set */
  GstCufValues *values;                /* with the model's in place of the others */
  const GstCufInferSettings *settings; /* their struct */

  GstCufSession *session;
  GstCufCard card;
  GByteArray *is_wanted; /* by class, or NULL for all */
  GBytes *wanted_names;
} GstCufModel;

typedef struct {
  const GstCufValues *values;
  GstCufFields chosen;
  GstCufDevice *device;
  gint n_streams;
  const GstCufModel *last; /* whose session it shares if that fits; or NULL */
} GstCufModelRequest;

/* This can take seconds. NULL on failure. */
GstCufModel *gst_cuf_model_new (const GstCufModelRequest *request, CufError *error);
void gst_cuf_model_unref (GstCufModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCufModel, gst_cuf_model_unref)

static inline gboolean
gst_cuf_model_draws (const GstCufModel *self)
{
  return self->card.task == GST_CUF_TASK_MASK || self->card.task == GST_CUF_TASK_IMAGE;
}
