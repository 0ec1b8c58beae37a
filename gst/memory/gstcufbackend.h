/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an element's operation runs: the properties that choose, the context, the stream and the
 * pools. Every element holds one. */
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

  /* Under the element's object lock. */
  GstCufBackendKind wanted, active;
  gint device_id;
  GstCufDevice *device; /* NULL on the CPU */

  /* From READY up. */
  GstCufCudaStream kernels;
  CufOp *op;
  CufFence in_flight[2]; /* each behind half of the frames that may be */
  guint frames;
  CufFence handover; /* between our stream and a CUDAMemory's */
  gint failed;
} GstCufBackend;

void gst_cuf_backend_init (GstCufBackend *backend, GstElement *element);

/* Once constructed: default names come from the GType, and users know cudamirror0, not cufmirror0.
 */
void gst_cuf_name_element (GstElement *element);

enum {
  GST_CUF_BACKEND_N_PROPERTIES = 3
};

/* The class that installs the properties passes their ids, from 1 up, on to the other two. */
void gst_cuf_backend_install_properties (GObjectClass *klass);
void gst_cuf_backend_set_property (GstCufBackend *backend, guint id, const GValue *value);
void gst_cuf_backend_get_property (GstCufBackend *backend, guint id, GValue *value);

/* Chains up to `parent`. Settles the backend and makes the operation on the way to READY. */
GstStateChangeReturn gst_cuf_backend_change_state (GstCufBackend *backend,
    const CufOpClass *op_class, GstElementClass *parent, GstStateChange transition);

/* Answers a query for the CUDA context. False for any other. */
gboolean gst_cuf_backend_answer_query (GstCufBackend *backend, GstQuery *query);

/* False once it is certain that the CPU does the work. */
gboolean gst_cuf_backend_may_use_cuda (GstCufBackend *backend);

/* A configured pool for the caps, whose buffers have `*size` bytes, or NULL after an error. A
 * CUDA pool takes after `offered`, which may be NULL. */
GstBufferPool *gst_cuf_backend_new_pool (
    GstCufBackend *backend, GstCaps *caps, GstBufferPool *offered, guint min_buffers, guint *size);

/* Adds our pool to an allocation query from upstream, in place of any other. */
gboolean gst_cuf_backend_propose_pool (GstCufBackend *backend, GstQuery *query, guint min_buffers);

/* Posts an error, unless one has been posted since the stream started. Returns GST_FLOW_ERROR. */
GstFlowReturn gst_cuf_backend_fail (GstCufBackend *backend, const CufError *error);
