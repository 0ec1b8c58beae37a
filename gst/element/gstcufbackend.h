/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an element's operation runs: the properties that choose, the context and the streams. */
#pragma once

#include "gst/memory/gstcufdevice.h"
#include "kernels/op.h"

/* The most frames that an element has queued on the GPU. Each half of them costs a fence, which
 * takes the host as long as a launch. */
enum {
  GST_CUF_FRAMES_IN_FLIGHT = 32
};

typedef enum {
  GST_CUF_BACKEND_AUTO,
  GST_CUF_BACKEND_CUDA,
  GST_CUF_BACKEND_CPU
} GstCufBackendKind;

typedef struct {
  GstElement *element;
  guint n_threads; /* atomic */

  /* Under the element's object lock. */
  GstCufBackendKind wanted, active;
  gint device_id;
  GstCufDevice *device; /* NULL on the CPU */

  /* From READY up. */
  CufStream own_stream;           /* never waits for CUDA's default stream */
  GstCufCudaStream shared_stream; /* ordered with it, for runs that touch CUDAMemory */
  CufStream stream;               /* whichever of them the operation is on */
  CufOp *op;
  CufFence in_flight[2]; /* each behind half of the frames that may be */
  guint frames;
  CufFence handover; /* between two streams */
} GstCufBackend;

void gst_cuf_backend_init (GstCufBackend *backend, GstElement *element);

enum {
  GST_CUF_BACKEND_N_PROPERTIES = 4
};

/* The class that installs the properties passes their ids, from 1 up, on to the other two. */
void gst_cuf_backend_install_properties (GObjectClass *klass);
void gst_cuf_backend_set_property (GstCufBackend *backend, guint id, const GValue *value);
void gst_cuf_backend_get_property (GstCufBackend *backend, guint id, GValue *value);

/* Settles the backend and makes the operation, on the way to READY. */
gboolean gst_cuf_backend_open (GstCufBackend *backend, const CufOpClass *op_class, CufError *error);
void gst_cuf_backend_close (GstCufBackend *backend);

/* Answers a query for the CUDA context, which came through the pad of `direction`. False for any
 * other query. */
gboolean gst_cuf_backend_answer_query (
    GstCufBackend *backend, GstPadDirection direction, GstQuery *query);

/* Opened on first use, since a stream takes memory on the GPU. NULL on failure. */
const GstCufCudaStream *gst_cuf_backend_shared_stream (GstCufBackend *backend, CufError *error);

/* False once it is certain that the CPU does the work. */
gboolean gst_cuf_backend_may_use_cuda (GstCufBackend *backend);
