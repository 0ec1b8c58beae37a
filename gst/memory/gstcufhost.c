/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufhost.h"

G_DECLARE_FINAL_TYPE (
    GstCufHostAllocator, gst_cuf_host_allocator, GST_CUF, HOST_ALLOCATOR, GstAllocator)

struct _GstCufHostAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE (GstCufHostAllocator, gst_cuf_host_allocator, GST_TYPE_ALLOCATOR)

/* The result is GStreamer's own kind of memory, which shares, copies and frees itself. */
static GstMemory *
host_alloc (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  const gsize mask = params->align | gst_memory_alignment;
  gsize room, total;

  if (!g_size_checked_add (&room, size, params->prefix) ||
      !g_size_checked_add (&room, room, params->padding) ||
      !g_size_checked_add (&total, room, mask))
    return NULL;

  guint8 *block = g_try_malloc0 (total);
  if (!block)
    return NULL;
  return gst_memory_new_wrapped (
      params->flags, block + (-(guintptr) block & mask), room, params->prefix, size, block, g_free);
}

static void
gst_cuf_host_allocator_class_init (GstCufHostAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->alloc = host_alloc;
}

static void
gst_cuf_host_allocator_init (GstCufHostAllocator *self)
{
  GST_ALLOCATOR (self)->mem_type = GST_ALLOCATOR_SYSMEM;
  GST_OBJECT_FLAG_SET (self, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

static gpointer
new_allocator (gpointer unused)
{
  return gst_object_ref_sink (g_object_new (gst_cuf_host_allocator_get_type (), NULL));
}

GstAllocator *
gst_cuf_host_allocator (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, new_allocator, NULL);
}
