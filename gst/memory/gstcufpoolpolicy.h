/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What our pools do with their buffers, whatever their parent class: hand each out as if it were
 * new, whatever its last user did to it, and keep only a few that are idle. */
#pragma once

#include "gst/memory/gstcuffreelist.h"

enum {
  GST_CUF_MAX_IDLE_BUFFERS = 4 /* the memories of any more go to the free list */
};

/* Of a meta that its producer puts right for each frame, and that may therefore stay. */
#define GST_CUF_KEPT_META_FLAGS (GST_META_FLAG_POOLED | GST_META_FLAG_LAST)

/* Starts zeroed, inside its pool. */
typedef struct {
  GstCufFreeList *free_list;
  gsize offset, size; /* of a frame in its memory */
  gboolean adds_meta;

  /* Atomic. */
  gint open;
  gint idle;   /* buffers in the pool */
  gint reused; /* buffers handed out since the pool was last empty */
} GstCufPoolPolicy;

/* Whether the caps are fixed, and of video in a format and a size that a pool of ours can hold. */
gboolean gst_cuf_pool_info_from_caps (GstVideoInfo *info, const GstCaps *caps);

void gst_cuf_pool_policy_configure (
    GstCufPoolPolicy *policy, gsize offset, gsize size, gboolean adds_meta);
void gst_cuf_pool_policy_clear (GstCufPoolPolicy *policy);

/* For alloc_buffer. The first gives a memory that was used before, or NULL. The second takes that
 * or a new one, whose frame lies as `info` says. */
GstMemory *gst_cuf_pool_policy_spare_memory (GstCufPoolPolicy *policy);
GstBuffer *gst_cuf_pool_policy_new_buffer (
    GstCufPoolPolicy *policy, GstMemory *memory, const GstVideoInfo *info);

/* For the virtual methods of these names. A released buffer's `info` is NULL unless its first
 * memory is of the pool's own kind. */
GstFlowReturn gst_cuf_pool_policy_acquire_buffer (GstCufPoolPolicy *policy, GstBufferPool *pool,
    GstBuffer **buffer, GstBufferPoolAcquireParams *params);
void gst_cuf_pool_policy_release_buffer (
    GstCufPoolPolicy *policy, GstBufferPool *pool, GstBuffer *buffer, const GstVideoInfo *info);
void gst_cuf_pool_policy_flush_start (GstCufPoolPolicy *policy, GstBufferPool *pool);
/* Also makes the pool's least number of buffers. */
void gst_cuf_pool_policy_flush_stop (GstCufPoolPolicy *policy, GstBufferPool *pool);
