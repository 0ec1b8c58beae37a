/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A CUDA context with the kernels loaded into it, shared by the elements and frames that use it. */
#pragma once

#include "gst/memory/gstcufcuda.h"

G_DECLARE_FINAL_TYPE (GstCufDevice, gst_cuf_device, GST_CUF, DEVICE, GObject)

struct _GstCufDevice {
  GObject parent;
  GstObject *context;
  CufGpu *gpu;
};

/* For the context that gst_cuf_find_context() gives. NULL on failure. */
GstCufDevice *gst_cuf_device_acquire (GstElement *element, gint device_id, CufError *error);
