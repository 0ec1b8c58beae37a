/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the suites share that use GStreamer's CUDA library themselves. */
#pragma once

#include "tests/check/support.h"
#include "tests/support/device.h"

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudacontext.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>
#if GST_CHECK_VERSION(1, 24, 0)
#include <gst/cuda/gstcudastream.h>
#endif
#undef cuDevicePrimaryCtxRelease /* which would rename the field of cuf_driver */

#define FRAME_CAPS "format=RGBA,width=128,height=48,framerate=25/1"
#define CAPS RAW FRAME_CAPS

static inline GstCudaContext *
context_of (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstCudaContext *context = NULL;
  GstContext *wrapped;

  fail_unless (gst_pad_query (pad, query));
  gst_query_parse_context (query, &wrapped);
  gst_structure_get (gst_context_get_structure (wrapped), GST_CUDA_CONTEXT_TYPE,
      GST_TYPE_CUDA_CONTEXT, &context, NULL);
  gst_object_unref (context); /* The element holds it. */
  return context;
}

/* Takes a frame of CAPS. */
static inline void
assert_flat (GstBuffer *frame, guint8 value)
{
  const GstVideoInfo info = info_of (CAPS);

  fail_unless_equals_int (sample_at (frame, &info, 0, 0, 0), value);
  fail_unless_equals_int (sample_at (frame, &info, 3, 127, 47), value);
  gst_buffer_unref (frame);
}
