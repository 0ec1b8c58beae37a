/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufdevice.h"

G_DEFINE_TYPE (GstCufDevice, gst_cuf_device, G_TYPE_OBJECT)

/* A context takes half a gigabyte and a tenth of a second, so pipelines share one for each device.
 * They are held weakly: the last user's end frees the GPU. */
static GMutex lock;
static GWeakRef *own_contexts; /* by device id */

static GQuark
device_quark (void)
{
  return g_quark_from_static_string ("GstCufDevice");
}

static void
gst_cuf_device_finalize (GObject *object)
{
  GstCufDevice *self = GST_CUF_DEVICE (object);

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
  self = g_object_new (gst_cuf_device_get_type (), NULL);
  self->context = gst_object_ref (context);
  self->gpu = gpu;
  g_weak_ref_set (ref, self);
  return self;
}

static GstObject *
own_context (gint device_id, gint n_devices)
{
  GST_CUF_LOCK_SCOPE (&lock);

  if (!own_contexts)
    own_contexts = g_new0 (GWeakRef, n_devices);

  GstObject *context = g_weak_ref_get (&own_contexts[device_id]);
  if (!context) {
    context = gst_cuf_cuda_context_new (device_id);
    g_weak_ref_set (&own_contexts[device_id], context);
  }
  return context;
}

static GstObject *
given_context (GstElement *element, gint device_id)
{
  g_autoptr (GstContext) wrapped = gst_element_get_context (element, GST_CUF_CUDA_CONTEXT_TYPE);

  return gst_cuf_cuda_context_unwrap (wrapped, device_id);
}

typedef struct {
  gint device_id;
  GstObject *context;
} Search;

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer data)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUF_CUDA_CONTEXT_TYPE);
  Search *search = data;
  GstContext *wrapped = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &wrapped);
  search->context = gst_cuf_cuda_context_unwrap (wrapped, search->device_id);
  return !search->context;
}

/* In the order that GstContext prescribes. */
static GstObject *
find_context (GstElement *element, gint device_id)
{
  Search search = { device_id, given_context (element, device_id) };

  if (!search.context)
    gst_element_foreach_src_pad (element, ask_peer, &search);
  if (!search.context)
    gst_element_foreach_sink_pad (element, ask_peer, &search);
  if (search.context)
    return search.context;
  gst_element_post_message (
      element, gst_message_new_need_context (GST_OBJECT (element), GST_CUF_CUDA_CONTEXT_TYPE));
  return given_context (element, device_id);
}

GstCufDevice *
gst_cuf_device_acquire (GstElement *element, gint device_id, CufError *error)
{
  gint n_devices = 0;

  if (!gst_cuf_cuda_probe (&n_devices, error))
    return NULL;
  if (device_id >= n_devices) {
    cuf_error_set (
        error, CUF_ERROR_NO_GPU, "there is no such device: the last is %d", n_devices - 1);
    return NULL;
  }

  g_autoptr (GstObject) context = find_context (element, device_id);
  if (context)
    return device_of_context (context, error);

  context = own_context (MAX (device_id, 0), n_devices);
  if (!context) {
    cuf_error_set (error, CUF_ERROR_NO_GPU,
        "could not create a CUDA context; the GPU may be full or reserved");
    return NULL;
  }
  gst_element_post_message (element,
      gst_message_new_have_context (GST_OBJECT (element), gst_cuf_cuda_context_wrap (context)));
  return device_of_context (context, error);
}
