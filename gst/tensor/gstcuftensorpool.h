/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A tensor pool hands out the memories of tensors, and gets each back when its last user lets go.
 *
 * Batches differ in size, so it keeps memories for 1, 2, 4 and so on slots. Once it has seen the
 * sizes of a stream, it allocates nothing more. */
#pragma once

#include "gst/frames/gstcufrun.h"
#include "gst/tensor/gstcuftensormeta.h"

typedef struct GstCufTensorPool GstCufTensorPool;

/* Its memories are twins of `device`, or system memory if that is NULL. */
GstCufTensorPool *gst_cuf_tensor_pool_new (GstCufDevice *device, gsize slot_bytes, gint max_slots);
/* Its memories that are still in use stay valid. */
void gst_cuf_tensor_pool_free (GstCufTensorPool *pool);

/* Runs the backend's operation from the frames into a tensor of the contents' shape, which gets
 * them as its meta. NULL on failure. */
GstBuffer *gst_cuf_tensor_pool_make (GstCufTensorPool *pool, GstCufBackend *backend,
    const GstCufFrame *in, guint n_in, const GstCufTensorContents *contents, CufError *error);
