/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shelf holds a few unused memories of one kind, so that the next frames need not allocate.
 *
 * It lies below a buffer pool, which drops any buffer whose memory a copy still holds. That can be
 * every frame's. A memory comes to the shelf when its last user lets go, whoever that is. */
#pragma once

#include "gst/gstcuf.h"

typedef struct GstCufShelf GstCufShelf;

/* False once a user has marked it so that no frame can be written to it. */
static inline gboolean
gst_cuf_memory_is_reusable (const GstMemory *memory)
{
  return !GST_MEMORY_IS_READONLY (memory) && !GST_MEMORY_IS_NOT_MAPPABLE (memory);
}

GstCufShelf *gst_cuf_shelf_new (void);
/* Its memories that are still in use stay valid. */
void gst_cuf_shelf_free (GstCufShelf *shelf);

/* Makes a new memory come back to the shelf, unless it already has a home. */
void gst_cuf_shelf_claim (GstCufShelf *shelf, GstMemory *memory);
/* Whether a memory belongs to any shelf, and so to a supply that never runs dry. */
gboolean gst_cuf_shelf_has_claimed (const GstMemory *memory);
/* NULL if the shelf is empty. */
GstMemory *gst_cuf_shelf_take (GstCufShelf *shelf);

/* A shelf grows to suit a consumer that lets go of frames in batches. This undoes that. */
void gst_cuf_shelf_shrink (GstCufShelf *shelf);
/* Frees all that it holds, and all that comes back before the next gst_cuf_shelf_take(). */
void gst_cuf_shelf_close (GstCufShelf *shelf);
