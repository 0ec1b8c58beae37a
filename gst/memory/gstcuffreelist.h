/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A free list holds a few unused memories of one kind, so that the next frames need not allocate.
 *
 * It lies below a buffer pool, which drops any buffer whose memory a copy still holds. That can be
 * every frame's. A memory comes to the free list when its last user lets go, whoever that is. */
#pragma once

#include "gst/gstcuf.h"

typedef struct GstCufFreeList GstCufFreeList;

/* False once a user has marked it so that no frame can be written to it. */
static inline gboolean
gst_cuf_memory_is_reusable (const GstMemory *memory)
{
  return !GST_MEMORY_IS_READONLY (memory) && !GST_MEMORY_IS_NOT_MAPPABLE (memory);
}

GstCufFreeList *gst_cuf_free_list_new (void);
/* Its memories that are still in use stay valid. */
void gst_cuf_free_list_free (GstCufFreeList *free_list);

/* Makes a new memory come back to the free list, unless it already has a home. */
void gst_cuf_free_list_claim (GstCufFreeList *free_list, GstMemory *memory);
/* Whether a memory belongs to any free list, and so to a supply that never runs dry. */
gboolean gst_cuf_free_list_has_claimed (const GstMemory *memory);
/* NULL if the free list is empty. */
GstMemory *gst_cuf_free_list_take (GstCufFreeList *free_list);

/* A free list grows to suit a consumer that lets go of frames in batches. This undoes that. */
void gst_cuf_free_list_shrink (GstCufFreeList *free_list);
/* Frees all that it holds, and all that comes back before the next gst_cuf_free_list_take(). */
void gst_cuf_free_list_close (GstCufFreeList *free_list);
