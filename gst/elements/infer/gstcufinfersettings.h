/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudainfer's properties. */
#pragma once

#include "gst/element/gstcufcore.h"
#include "gst/elements/tensor/gstcuftensorsettings.h"

typedef struct {
  GstCufTensorSettings tensor;
  gint task, provider, max_count;
  gdouble min_score, nms_threshold;
  GstCufText *model, *runtime, *provider_options;
  GstCufText *class_names, *class_names_file, *classes;
} GstCufInferSettings;

#define GST_CUF_INFER_FIELD(name) GST_CUF_FIELD (GstCufInferSettings, name)
/* Those that are cudatensor's. */
#define GST_CUF_INFER_TENSOR_FIELDS (GST_CUF_INFER_FIELD (task) - 1)

void gst_cuf_infer_settings_install (GstCufSchema *schema, GObjectClass *klass);
