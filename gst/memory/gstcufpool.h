/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pool of frames in GStreamer's default layout, with zeroed padding. */
#pragma once

#include "gst/memory/gstcufdevice.h"

/* Its frames are twin memories of `device`, or system memory if that is NULL. */
GstBufferPool *gst_cuf_pool_new (GstCufDevice *device);
