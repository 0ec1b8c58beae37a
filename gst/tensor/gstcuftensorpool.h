/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A tensor pool hands out the memories of tensors, and gets each back when its last user lets go.
 *
 * Batches differ in size, so it keeps memories for 1, 2, 4 and so on slots. Once it has seen the
 * sizes of a stream, it allocates nothing more. */
#pragma once

#include "gst/memory/gstcufdevice.h"

typedef struct GstCufTensorPool GstCufTensorPool;

/* Its memories are twins of `device`, or system memory if that is NULL. */
GstCufTensorPool *gst_cuf_tensor_pool_new (GstCufDevice *device, gsize slot_bytes, gint max_slots);
/* Its memories that are still in use stay valid. */
void gst_cuf_tensor_pool_free (GstCufTensorPool *pool);

/* A memory of just that many slots, or NULL on failure. */
GstMemory *gst_cuf_tensor_pool_take (GstCufTensorPool *pool, gint n_slots, CufError *error);
