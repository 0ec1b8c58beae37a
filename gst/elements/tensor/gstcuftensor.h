/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cudatensor's two files share. */
#pragma once

#include "gst/caps/gstcufformats.h"
#include "gst/elements/tensor/gstcufbatch.h"
#include "gst/elements/tensor/gstcuftensorpad.h"

typedef struct {
  GstAggregatorClass parent_class;
  const GstCufFormats *formats;
  GstCufSchema schema;
} GstCufTensorClass;

#define GST_CUF_TENSOR(object) ((GstCufTensor *) (object))
#define GST_CUF_TENSOR_GET_CLASS(object) ((GstCufTensorClass *) G_OBJECT_GET_CLASS (object))

typedef struct {
  GstAggregator parent;
  GstCufBackend backend;
  GstCufSettings settings;
  GstCufInputState inputs;

  /* For the aggregator's thread. */
  GstCufBatch batch;
  GstCufOutputState output_state;
  GstCufNotices notices;
  gboolean has_splitter, has_awaited_pads;
  GstClockTime batch_time; /* the running time of the last batch that had one */
  GstClockTime pts;        /* of the current batch */
} GstCufTensor;

/* gstcuftensorevents.c */
void gst_cuf_tensor_install_pad_functions (GstAggregatorClass *klass);
/* Takes the list of a stream's events, which only a splitter has a use for. */
void gst_cuf_tensor_push_events (GstCufTensor *self, GList *events);
