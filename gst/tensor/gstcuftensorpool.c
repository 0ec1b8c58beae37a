/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/tensor/gstcuftensorpool.h"

#include "gst/memory/gstcuffreelist.h"
#include "gst/memory/gstcufhost.h"
#include "gst/memory/gstcuftwin.h"

enum {
  ALIGNMENT = 256 /* which DLPack asks for */
};

/* Memories of one size. */
typedef struct {
  gsize size;
  GstAllocator *allocator;
  GstCufFreeList *free_list;
} Bin;

struct GstCufTensorPool {
  gsize slot_bytes;
  guint n_bins;
  Bin bins[];
};

/* The first whose number of slots, a power of two, is enough. */
static guint
bin_for (gint n_slots)
{
  return n_slots > 1 ? g_bit_storage (n_slots - 1) : 0;
}

static GstAllocator *
new_twin_allocator (GstCufDevice *device, gsize size, gint n_slots)
{
  const GstCufLayout one_row = { 1, { { 0, (gint) size, (gint) size, 1 } } };
  g_autofree gchar *name = g_strdup_printf ("tensor of up to %d slots", n_slots);

  return gst_cuf_twin_allocator_new (device, &one_row, size, name);
}

GstCufTensorPool *
gst_cuf_tensor_pool_new (GstCufDevice *device, gsize slot_bytes, gint max_slots)
{
  const guint n_bins = bin_for (max_slots) + 1;
  GstCufTensorPool *pool = g_malloc (sizeof *pool + n_bins * sizeof (Bin));

  pool->slot_bytes = slot_bytes;
  pool->n_bins = n_bins;
  for (guint i = 0; i < n_bins; i++) {
    const gint n_slots = MIN (1 << i, max_slots);
    const gsize size = GST_ROUND_UP_N (n_slots * slot_bytes, (gsize) ALIGNMENT);

    pool->bins[i] = (Bin){ size,
      device ? new_twin_allocator (device, size, n_slots)
             : gst_object_ref (gst_cuf_host_allocator ()),
      gst_cuf_free_list_new () };
  }
  return pool;
}

void
gst_cuf_tensor_pool_free (GstCufTensorPool *pool)
{
  for (guint i = 0; i < pool->n_bins; i++) {
    gst_cuf_free_list_free (pool->bins[i].free_list);
    gst_object_unref (pool->bins[i].allocator);
  }
  g_free (pool);
}

static GstMemory *
take_memory (GstCufTensorPool *pool, gint n_slots, CufError *error)
{
  const Bin *bin = &pool->bins[bin_for (n_slots)];
  GstMemory *memory = gst_cuf_free_list_take (bin->free_list);

  if (!memory)
    memory = gst_allocator_alloc (
        bin->allocator, bin->size, &(GstAllocationParams){ .align = ALIGNMENT - 1 });
  if (!memory) {
    cuf_error_set (
        error, CUF_ERROR_NO_MEMORY, "out of memory for a tensor of %zu bytes", bin->size);
    return NULL;
  }
  gst_cuf_free_list_claim (bin->free_list, memory);
  gst_memory_resize (memory, -(gssize) memory->offset, n_slots * pool->slot_bytes);
  return memory;
}

GstBuffer *
gst_cuf_tensor_pool_make (GstCufTensorPool *pool, GstCufBackend *backend, const GstCufFrame *in,
    guint n_in, const GstCufTensorContents *contents, CufError *error)
{
  const gint n_slots = contents->shape.dims[0];
  g_autoptr (GstMemory) memory = take_memory (pool, n_slots, error);

  if (!memory || (n_slots > 0 && !gst_cuf_run_to_tensor (backend, in, n_in, memory, error)))
    return NULL;

  GstBuffer *tensor = gst_buffer_new ();
  gst_buffer_append_memory (tensor, g_steal_pointer (&memory));
  gst_cuf_tensor_meta_add (tensor, contents, GST_OBJECT_NAME (backend->element));
  return tensor;
}
