/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pool of frames in GStreamer's default layout, with zeroed padding. */
#pragma once

#include "gst/memory/gstcufdevice.h"

/* A signal without arguments, for when there is no memory for a frame. */
#define GST_CUF_POOL_EXHAUSTED "exhausted"

/* Its frames are twin memories of `device`, or system memory if that is NULL. */
GstBufferPool *gst_cuf_pool_new (GstCufDevice *device);
