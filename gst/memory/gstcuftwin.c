/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcuftwin.h"

#include "gst/memory/gstcufhost.h"

enum {
  HOST_ALIGNMENT_MASK = 63
};

G_DECLARE_FINAL_TYPE (
    GstCufTwinAllocator, gst_cuf_twin_allocator, GST_CUF, TWIN_ALLOCATOR, GstAllocator)

/* Memories hold their allocator, and it holds the device, so frames may outlive any pipeline. */
struct _GstCufTwinAllocator {
  GstAllocator parent;
  GstCufDevice *device;
  GstCufBlockKind kind;
  GstMemoryCopyFunction copy_on_host;
};

typedef struct {
  GstMemory parent;
  GstCufBlock *block; /* a shared view borrows its parent's */
} Twin;

G_DEFINE_TYPE (GstCufTwinAllocator, gst_cuf_twin_allocator, GST_TYPE_ALLOCATOR)

static GstMemory *
twin_new (GstAllocator *allocator, GstCufBlock *block)
{
  const gsize size = GST_CUF_TWIN_ALLOCATOR (allocator)->kind.host_size;
  Twin *twin = g_new0 (Twin, 1);

  twin->block = block;
  gst_memory_init (&twin->parent, 0, allocator, NULL, size, HOST_ALIGNMENT_MASK, 0, size);
  return &twin->parent;
}

static GstMemory *
twin_alloc (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  GstCufTwinAllocator *self = GST_CUF_TWIN_ALLOCATOR (allocator);

  /* Anyone can find this allocator in a frame, and ask it for something else. */
  if (size != self->kind.host_size || params->prefix > 0 || params->padding > 0)
    return gst_allocator_alloc (gst_cuf_host_allocator (), size, params);
  return twin_new (allocator, gst_cuf_block_new (&self->kind));
}

static void
twin_free (GstAllocator *allocator, GstMemory *memory)
{
  if (!memory->parent)
    gst_cuf_block_free (((Twin *) memory)->block);
  g_free (memory);
}

static gpointer
twin_map (GstMemory *memory, GstMapInfo *info, gsize size)
{
  CufError error = { 0 };
  gpointer data = gst_cuf_block_map (((Twin *) memory)->block, info->flags, &error);

  if (!data)
    GST_ERROR ("could not map a frame: %s", error.message);
  return data;
}

static void
twin_unmap (GstMemory *memory, GstMapInfo *info)
{
  gst_cuf_block_unmap (((Twin *) memory)->block, info->flags);
}

static GstMemory *
twin_share (GstMemory *memory, gssize offset, gssize size)
{
  Twin *view = g_new0 (Twin, 1);

  view->block = ((Twin *) memory)->block;
  gst_memory_init (&view->parent, GST_MEMORY_FLAG_READONLY, memory->allocator,
      memory->parent ? memory->parent : memory, memory->maxsize, memory->align,
      memory->offset + offset, size == -1 ? memory->size - offset : (gsize) size);
  return &view->parent;
}

/* libav keeps its frames mapped for writing while later ones refer to them, so GStreamer copies
 * each on its way out of the decoder. It is bound for the GPU, so the upload can be that copy. */
static GstMemory *
twin_copy (GstMemory *memory, gssize offset, gssize size)
{
  const gboolean whole = offset == 0 && memory->size == memory->maxsize &&
      (size == -1 || (gsize) size == memory->size);
  GstCufBlock *snapshot = whole ? gst_cuf_block_snapshot (((Twin *) memory)->block) : NULL;

  return snapshot ? twin_new (memory->allocator, snapshot)
                  : GST_CUF_TWIN_ALLOCATOR (memory->allocator)->copy_on_host (memory, offset, size);
}

static void
gst_cuf_twin_allocator_finalize (GObject *object)
{
  GstCufTwinAllocator *self = GST_CUF_TWIN_ALLOCATOR (object);

  gst_cuf_block_kind_clear (&self->kind);
  g_object_unref (self->device);
  G_OBJECT_CLASS (gst_cuf_twin_allocator_parent_class)->finalize (object);
}

static void
gst_cuf_twin_allocator_class_init (GstCufTwinAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cuf_twin_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = twin_alloc;
  GST_ALLOCATOR_CLASS (klass)->free = twin_free;
}

static void
gst_cuf_twin_allocator_init (GstCufTwinAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = "GstCufTwinMemory";
  allocator->mem_map_full = twin_map;
  allocator->mem_unmap_full = twin_unmap;
  allocator->mem_share = twin_share;
  self->copy_on_host = allocator->mem_copy;
  allocator->mem_copy = twin_copy;
  /* With this flag, the default mem_copy gives system memory. */
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstAllocator *
gst_cuf_twin_allocator_new (
    GstCufDevice *device, const GstCufLayout *layout, gsize size, const gchar *name)
{
  GstCufTwinAllocator *self = g_object_new (gst_cuf_twin_allocator_get_type (), NULL);

  self->device = g_object_ref (device);
  gst_cuf_block_kind_init (&self->kind, device->gpu, layout, size, name);
  return gst_object_ref_sink (self);
}

GstCufBlockKind *
gst_cuf_twin_kind (GstMemory *memory)
{
  return GST_CUF_IS_TWIN_ALLOCATOR (memory->allocator)
      ? &GST_CUF_TWIN_ALLOCATOR (memory->allocator)->kind
      : NULL;
}

gboolean
gst_cuf_twin_matches (GstMemory *memory, const GstCufDevice *device, const GstCufLayout *layout)
{
  if (!GST_CUF_IS_TWIN_ALLOCATOR (memory->allocator) || memory->parent ||
      memory->size != memory->maxsize)
    return FALSE;

  const GstCufTwinAllocator *self = GST_CUF_TWIN_ALLOCATOR (memory->allocator);
  return self->device == device && gst_cuf_layout_equal (&self->kind.host, layout);
}

gboolean
gst_cuf_twin_fill (GstMemory *memory, const CufImage *pixels, const gchar *cause, CufError *error)
{
  return gst_cuf_block_fill (((Twin *) memory)->block, pixels, cause, error);
}

gboolean
gst_cuf_twin_begin (GstMemory *memory, const GstCufWork *work, CufImage *image, CufError *error)
{
  guint8 *device = gst_cuf_block_begin (((Twin *) memory)->block, work, error);

  if (device)
    gst_cuf_layout_place (&GST_CUF_TWIN_ALLOCATOR (memory->allocator)->kind.device, device, image);
  return device != NULL;
}

gboolean
gst_cuf_twin_end (GstMemory *memory, const GstCufWork *work, CufError *error)
{
  return gst_cuf_block_end (((Twin *) memory)->block, work, error);
}
