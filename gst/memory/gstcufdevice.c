/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufdevice.h"

#include "gst/memory/gstcufbudget.h"
#include "gst/memory/gstcufcontext.h"
#include "gst/memory/gstcufpins.h"

/* Enough for the frames of a few 4K chains. */
enum {
  SPARE_BYTES = 256 << 20
};

G_DEFINE_TYPE (GstCufDevice, gst_cuf_device, G_TYPE_OBJECT)

static GMutex lock;

static GQuark
device_quark (void)
{
  return g_quark_from_static_string ("GstCufDevice");
}

static void
gst_cuf_device_finalize (GObject *object)
{
  GstCufDevice *self = GST_CUF_DEVICE (object);

  gst_cuf_pins_drop_all (self->gpu);
  cuf_gpu_free (self->gpu);
  gst_object_unref (self->context);
  G_OBJECT_CLASS (gst_cuf_device_parent_class)->finalize (object);
}

static void
gst_cuf_device_class_init (GstCufDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cuf_device_finalize;
}

static void
gst_cuf_device_init (GstCufDevice *self)
{
}

static void
free_weak_ref (gpointer ref)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

static GstCufDevice *
device_of_context (GstObject *context, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&lock);
  GWeakRef *ref = g_object_get_qdata (G_OBJECT (context), device_quark ());

  if (!ref) {
    ref = g_new0 (GWeakRef, 1);
    g_object_set_qdata_full (G_OBJECT (context), device_quark (), ref, free_weak_ref);
  }

  GstCufDevice *self = g_weak_ref_get (ref);
  if (self)
    return self;

  CufGpu *gpu = cuf_gpu_new (gst_cuf_cuda_context_handle (context), error);
  if (!gpu)
    return NULL;
  cuf_gpu_keep_spares (gpu, gst_cuf_budget ("CUDAFILTERS_SPARE_MIB", SPARE_BYTES));
  gst_cuf_pins_set_up ();
  self = g_object_new (gst_cuf_device_get_type (), NULL);
  self->context = gst_object_ref (context);
  self->gpu = gpu;
  g_weak_ref_set (ref, self);
  return self;
}

GstCufDevice *
gst_cuf_device_acquire (GstElement *element, gint device_id, CufError *error)
{
  g_autoptr (GstObject) context = gst_cuf_find_context (element, device_id, GST_PAD_UNKNOWN, error);

  return context ? device_of_context (context, error) : NULL;
}
