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

/* Takes the application's or a neighbour's context, or else the process's own for the device,
 * which it then announces. -1 is any device. */
GstCufDevice *gst_cuf_device_acquire (GstElement *element, gint device_id, CufError *error);
