/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufhost.h"

#include "common/pages.h"

G_DECLARE_FINAL_TYPE (
    GstCufHostAllocator, gst_cuf_host_allocator, GST_CUF, HOST_ALLOCATOR, GstAllocator)

struct _GstCufHostAllocator {
  GstAllocator parent;
};

G_DEFINE_TYPE (GstCufHostAllocator, gst_cuf_host_allocator, GST_TYPE_ALLOCATOR)

typedef struct {
  guint8 *start;
  gsize size;
} Pages;

static void
free_pages (gpointer data)
{
  Pages *pages = data;

  cuf_pages_free (pages->start, pages->size);
  g_free (pages);
}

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

  const Pages pages = { cuf_pages_new (total), total };
  if (!pages.start)
    return NULL;
  return gst_memory_new_wrapped (params->flags, pages.start + (-(guintptr) pages.start & mask),
      room, params->prefix, size, g_memdup2 (&pages, sizeof pages), free_pages);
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

GstBuffer *
gst_cuf_host_buffer_new (gsize size)
{
  gpointer data = g_try_malloc0 (size);

  return data ? gst_buffer_new_wrapped (data, size) : NULL;
}
