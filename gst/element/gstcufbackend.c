/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufbackend.h"

#include "gst/element/gstcufreport.h"
#include "gst/element/gstcufworkers.h"
#include "gst/memory/gstcufcontext.h"

enum {
  PROP_BACKEND = 1,
  PROP_ACTIVE_BACKEND,
  PROP_DEVICE_ID,
  PROP_N_THREADS
};

static GST_CUF_DEFINE_ENUM (backend_get_type, "GstCufBackend",
    { GST_CUF_BACKEND_AUTO, "CUDA if there is a usable GPU, else the CPU", "auto" },
    { GST_CUF_BACKEND_CUDA, "CUDA", "cuda" }, { GST_CUF_BACKEND_CPU, "The CPU", "cpu" });

void
gst_cuf_backend_init (GstCufBackend *backend, GstElement *element)
{
  *backend = (GstCufBackend){ .element = element, .device_id = -1, .n_threads = 1 };
}

void
gst_cuf_backend_install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_BACKEND,
      g_param_spec_enum ("backend", "Backend",
          "Where the work runs, settled on the way to READY. CUDAFILTERS_BACKEND in the "
          "environment replaces auto",
          backend_get_type (), GST_CUF_BACKEND_AUTO, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_ACTIVE_BACKEND,
      g_param_spec_enum ("active-backend", "Active backend",
          "The backend in use, or auto in the NULL state", backend_get_type (),
          GST_CUF_BACKEND_AUTO, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_DEVICE_ID,
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use (-1 = that of the application or a neighbour, else the first)", -1,
          G_MAXINT, -1, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_N_THREADS,
      g_param_spec_uint ("n-threads", "Threads", "Of the CPU backend (0 = one for each core)", 0,
          GST_CUF_MAX_THREADS, 1,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));
}

void
gst_cuf_backend_set_property (GstCufBackend *backend, guint id, const GValue *value)
{
  if (id == PROP_N_THREADS) {
    g_atomic_int_set (&backend->n_threads, g_value_get_uint (value));
    return;
  }

  GST_OBJECT_LOCK (backend->element);
  const GstCufBackendKind wanted =
      id == PROP_BACKEND ? (GstCufBackendKind) g_value_get_enum (value) : backend->wanted;
  const gint device_id = id == PROP_DEVICE_ID ? g_value_get_int (value) : backend->device_id;
  const gboolean too_late = backend->active != GST_CUF_BACKEND_AUTO &&
      (wanted != backend->wanted || device_id != backend->device_id);
  backend->wanted = wanted;
  backend->device_id = device_id;
  GST_OBJECT_UNLOCK (backend->element);

  if (too_late)
    GST_ELEMENT_WARNING (backend->element, RESOURCE, SETTINGS,
        ("%s has no effect until the element has been in NULL",
            id == PROP_BACKEND ? "backend" : "cuda-device-id"),
        (NULL));
}

void
gst_cuf_backend_get_property (GstCufBackend *backend, guint id, GValue *value)
{
  GST_OBJECT_LOCK (backend->element);
  if (id == PROP_DEVICE_ID)
    g_value_set_int (value, backend->device_id);
  else if (id == PROP_N_THREADS)
    g_value_set_uint (value, g_atomic_int_get (&backend->n_threads));
  else
    g_value_set_enum (value, (gint) (id == PROP_BACKEND ? backend->wanted : backend->active));
  GST_OBJECT_UNLOCK (backend->element);
}

static void
set_active (GstCufBackend *backend, GstCufBackendKind active, GstCufDevice *device)
{
  GST_OBJECT_LOCK (backend->element);
  GstCufDevice *previous = backend->device;
  backend->active = active;
  backend->device = device;
  GST_OBJECT_UNLOCK (backend->element);
  g_clear_object (&previous);
  g_object_notify (G_OBJECT (backend->element), "active-backend");
}

static void
close_streams (GstCufBackend *backend)
{
  cuf_stream_close (&backend->own_stream);
  gst_cuf_cuda_stream_close (&backend->shared_stream);
  backend->stream = (CufStream){ 0 };
}

static gboolean
open_cuda (GstCufBackend *backend, const CufOpClass *op_class, gint device_id, CufError *error)
{
  g_autoptr (GstCufDevice) device = gst_cuf_device_acquire (backend->element, device_id, error);

  if (!device)
    return FALSE;
  if (cuf_stream_open (&backend->own_stream, device->gpu, CUF_STREAM_URGENT, error))
    backend->op = cuf_op_new (op_class, backend->own_stream, error);
  if (!backend->op) {
    close_streams (backend);
    return FALSE;
  }
  backend->stream = backend->own_stream;
  GST_INFO_OBJECT (backend->element, "running on the %s", cuf_gpu_name (device->gpu));
  set_active (backend, GST_CUF_BACKEND_CUDA, g_steal_pointer (&device));
  return TRUE;
}

static gboolean
read_environment (GstCufBackendKind *wanted, CufError *error)
{
  const gchar *name = g_getenv ("CUDAFILTERS_BACKEND");

  if (*wanted != GST_CUF_BACKEND_AUTO || !name || !*name)
    return TRUE;

  const GEnumValue *value =
      g_enum_get_value_by_nick (g_type_class_peek (backend_get_type ()), name);
  if (!value)
    return cuf_invalid (error, "CUDAFILTERS_BACKEND is \"%s\", not auto, cuda or cpu", name);
  *wanted = value->value;
  return TRUE;
}

/* A pipeline hears once that it runs on the CPU, however many of our elements it has. This marks it
 * as told, or no longer so, and returns whether that is a change. */
static gboolean
mark_pipeline (GstElement *element, gboolean told)
{
  g_autoptr (GstObject) top = gst_object_ref (GST_OBJECT (element));

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);
  return g_object_replace_data (G_OBJECT (top), "cudafilters-on-cpu", GINT_TO_POINTER (!told),
      GINT_TO_POINTER (told), NULL, NULL);
}

gboolean
gst_cuf_backend_open (GstCufBackend *backend, const CufOpClass *op_class, CufError *error)
{
  CufError cause = { 0 };

  GST_OBJECT_LOCK (backend->element);
  GstCufBackendKind wanted = backend->wanted;
  const gint device_id = backend->device_id;
  GST_OBJECT_UNLOCK (backend->element);

  if (!read_environment (&wanted, error))
    return FALSE;
  if (wanted != GST_CUF_BACKEND_CPU) {
    if (open_cuda (backend, op_class, device_id, &cause))
      return TRUE;
    if (device_id >= 0)
      return cuf_reword (
          error, cause, "cannot use cuda-device-id %d: %s", device_id, cause.message);
    if (wanted == GST_CUF_BACKEND_CUDA)
      return cuf_reword (error, cause, "cannot use the CUDA backend: %s", cause.message);
    cause.kind = CUF_ERROR_NO_GPU;
    if (mark_pipeline (backend->element, TRUE))
      gst_cuf_warn (backend->element, cause, "running on the CPU: %s", cause.message);
  }

  backend->op = cuf_op_new (op_class, (CufStream){ 0 }, error);
  if (backend->op)
    set_active (backend, GST_CUF_BACKEND_CPU, NULL);
  return backend->op != NULL;
}

void
gst_cuf_backend_close (GstCufBackend *backend)
{
  if (backend->op)
    gst_cuf_workers_resize (&backend->op->workers, 1);
  g_clear_pointer (&backend->op, cuf_op_free);
  for (guint i = 0; i < G_N_ELEMENTS (backend->in_flight); i++)
    cuf_fence_clear (&backend->in_flight[i]);
  cuf_fence_clear (&backend->handover);
  close_streams (backend);
  set_active (backend, GST_CUF_BACKEND_AUTO, NULL);
  mark_pipeline (backend->element, FALSE);
}

/* An encoder downstream opens before we do. If it got no answer it would make a context of its own,
 * which we would then have to share, and which would take turns on the GPU with a model's. */
static GstObject *
context_to_offer (GstCufBackend *backend, GstPadDirection direction, GstQuery *query)
{
  GST_OBJECT_LOCK (backend->element);
  GstObject *context = backend->device ? gst_object_ref (backend->device->context) : NULL;
  const gboolean settled = backend->active != GST_CUF_BACKEND_AUTO;
  GstCufBackendKind wanted = backend->wanted;
  const gint device_id = backend->device_id;
  GST_OBJECT_UNLOCK (backend->element);

  if (settled || gst_cuf_is_our_context_query (query) || !read_environment (&wanted, NULL) ||
      wanted == GST_CUF_BACKEND_CPU)
    return context;
  return gst_cuf_find_context (backend->element, device_id, direction, NULL);
}

gboolean
gst_cuf_backend_answer_query (GstCufBackend *backend, GstPadDirection direction, GstQuery *query)
{
  const gchar *type = NULL;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type) ||
      g_strcmp0 (type, GST_CUF_CUDA_CONTEXT_TYPE) != 0)
    return FALSE;

  g_autoptr (GstObject) context = context_to_offer (backend, direction, query);
  g_autoptr (GstContext) wrapped = context ? gst_cuf_cuda_context_wrap (context) : NULL;
  if (wrapped)
    gst_query_set_context (query, wrapped);
  return wrapped != NULL;
}

const GstCufCudaStream *
gst_cuf_backend_shared_stream (GstCufBackend *backend, CufError *error)
{
  GstCufCudaStream *shared = &backend->shared_stream;

  GST_OBJECT_LOCK (backend->element);
  const gboolean open = shared->stream.gpu ||
      gst_cuf_cuda_stream_open (shared, backend->device->context, backend->device->gpu, error);
  GST_OBJECT_UNLOCK (backend->element);
  return open ? shared : NULL;
}

gboolean
gst_cuf_backend_may_use_cuda (GstCufBackend *backend)
{
  GST_OBJECT_LOCK (backend->element);
  const GstCufBackendKind kind =
      backend->active != GST_CUF_BACKEND_AUTO ? backend->active : backend->wanted;
  GST_OBJECT_UNLOCK (backend->element);
  return CUF_HAVE_CUDA && kind != GST_CUF_BACKEND_CPU;
}
