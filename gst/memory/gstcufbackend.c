/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufbackend.h"

#include "gst/memory/gstcufpool.h"

enum {
  PROP_BACKEND = 1,
  PROP_ACTIVE_BACKEND,
  PROP_DEVICE_ID
};

/* With two, a producer fills one frame while the other is on its way to the GPU. */
enum {
  MIN_PROPOSED_BUFFERS = 2
};

static GST_CUF_DEFINE_ENUM (backend_get_type, "GstCufBackend",
    { GST_CUF_BACKEND_AUTO, "CUDA if there is a usable GPU, else the CPU", "auto" },
    { GST_CUF_BACKEND_CUDA, "CUDA", "cuda" }, { GST_CUF_BACKEND_CPU, "The CPU", "cpu" });

void
gst_cuf_backend_init (GstCufBackend *backend, GstElement *element)
{
  *backend = (GstCufBackend){ .element = element, .device_id = -1 };
}

void
gst_cuf_name_element (GstElement *element)
{
  g_autofree gchar *prefix = g_ascii_strdown (G_OBJECT_TYPE_NAME (element) + strlen ("Gst"), -1);
  const gchar *name = GST_OBJECT_NAME (element);

  if (name && g_str_has_prefix (name, prefix) && g_ascii_isdigit (name[strlen (prefix)])) {
    g_autofree gchar *known = g_strconcat ("cuda", name + strlen ("cuf"), NULL);
    gst_object_set_name (GST_OBJECT (element), known);
  }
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
}

void
gst_cuf_backend_set_property (GstCufBackend *backend, guint id, const GValue *value)
{
  GST_OBJECT_LOCK (backend->element);
  if (id == PROP_BACKEND)
    backend->wanted = g_value_get_enum (value);
  else
    backend->device_id = g_value_get_int (value);
  GST_OBJECT_UNLOCK (backend->element);
}

void
gst_cuf_backend_get_property (GstCufBackend *backend, guint id, GValue *value)
{
  GST_OBJECT_LOCK (backend->element);
  if (id == PROP_DEVICE_ID)
    g_value_set_int (value, backend->device_id);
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

static gboolean
open_cuda (GstCufBackend *backend, const CufOpClass *op_class, gint device_id, CufError *error)
{
  g_autoptr (GstCufDevice) device = gst_cuf_device_acquire (backend->element, device_id, error);

  if (!device || !gst_cuf_cuda_stream_open (&backend->kernels, device->context, device->gpu, error))
    return FALSE;
  backend->op = cuf_op_new (op_class, backend->kernels.stream, error);
  if (!backend->op) {
    gst_cuf_cuda_stream_close (&backend->kernels);
    return FALSE;
  }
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

static gboolean
open_backend (GstCufBackend *backend, const CufOpClass *op_class, CufError *error)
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
      return cuf_fail (
          error, cause.kind, "cannot use cuda-device-id %d: %s", device_id, cause.message);
    if (wanted == GST_CUF_BACKEND_CUDA)
      return cuf_fail (error, cause.kind, "cannot use the CUDA backend: %s", cause.message);
    GST_ELEMENT_WARNING (
        backend->element, RESOURCE, NOT_FOUND, ("running on the CPU: %s", cause.message), (NULL));
  }

  backend->op = cuf_op_new (op_class, (CufStream){ 0 }, error);
  if (backend->op)
    set_active (backend, GST_CUF_BACKEND_CPU, NULL);
  return backend->op != NULL;
}

static void
close_backend (GstCufBackend *backend)
{
  g_clear_pointer (&backend->op, cuf_op_free);
  for (guint i = 0; i < G_N_ELEMENTS (backend->in_flight); i++)
    cuf_fence_clear (&backend->in_flight[i]);
  cuf_fence_clear (&backend->handover);
  gst_cuf_cuda_stream_close (&backend->kernels);
  set_active (backend, GST_CUF_BACKEND_AUTO, NULL);
}

GstStateChangeReturn
gst_cuf_backend_change_state (GstCufBackend *backend, const CufOpClass *op_class,
    GstElementClass *parent, GstStateChange transition)
{
  CufError error = { 0 };

  if (transition == GST_STATE_CHANGE_NULL_TO_READY ||
      transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    g_atomic_int_set (&backend->failed, FALSE);
  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !open_backend (backend, op_class, &error)) {
    gst_cuf_backend_fail (backend, &error);
    return GST_STATE_CHANGE_FAILURE;
  }

  const GstStateChangeReturn result = parent->change_state (backend->element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    cuf_stream_drain (&backend->kernels.stream, NULL);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    close_backend (backend);
  return result;
}

gboolean
gst_cuf_backend_answer_query (GstCufBackend *backend, GstQuery *query)
{
  const gchar *type = NULL;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type) ||
      g_strcmp0 (type, GST_CUF_CUDA_CONTEXT_TYPE) != 0)
    return FALSE;

  GST_OBJECT_LOCK (backend->element);
  g_autoptr (GstContext) context =
      backend->device ? gst_cuf_cuda_context_wrap (backend->device->context) : NULL;
  GST_OBJECT_UNLOCK (backend->element);
  if (context)
    gst_query_set_context (query, context);
  return context != NULL;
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

GstBufferPool *
gst_cuf_backend_new_pool (
    GstCufBackend *backend, GstCaps *caps, GstBufferPool *offered, guint min_buffers, guint *size)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return NULL;
  if (backend->device &&
      gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE)) {
    /* It grows as needed instead: a pool that fails while it preallocates leaks what it had. */
    min_buffers = 0;
    pool = gst_cuf_cuda_pool_new (backend->device->context, &backend->kernels, offered, &config);
  } else {
    pool = gst_cuf_pool_new (backend->device);
    config = gst_buffer_pool_get_config (pool);
  }

  gst_buffer_pool_config_set_params (config, caps, info.size, min_buffers, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (pool, config)) {
    CufError error = { 0 };
    cuf_error_set (&error, CUF_ERROR_NO_MEMORY,
        "could not allocate a %s %dx%d frame; the GPU may be out of memory",
        GST_VIDEO_INFO_NAME (&info), info.width, info.height);
    gst_cuf_backend_fail (backend, &error);
    return NULL;
  }

  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, NULL, size, NULL, NULL);
  gst_structure_free (config);
  return g_steal_pointer (&pool);
}

gboolean
gst_cuf_backend_propose_pool (GstCufBackend *backend, GstQuery *query, guint min_buffers)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstCaps *caps = NULL;
  GstVideoInfo info;
  gboolean need_pool;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !gst_video_info_from_caps (&info, caps))
    return FALSE;

  /* Upstream may ask with caps that it never sends, and GStreamer aborts on some. */
  const CufFormat *format = cuf_format_by_name (GST_VIDEO_INFO_NAME (&info));
  if (!format ||
      (gst_caps_features_contains (gst_caps_get_features (caps, 0), GST_CUF_CUDA_FEATURE) &&
          !gst_cuf_cuda_height_multiple (format)))
    return FALSE;

  guint size = info.size;
  min_buffers = MAX (min_buffers, MIN_PROPOSED_BUFFERS);
  if (need_pool) {
    pool = gst_cuf_backend_new_pool (backend, caps, NULL, min_buffers, &size);
    if (!pool)
      return FALSE;
  }
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  gst_query_add_allocation_pool (query, pool, size, min_buffers, 0);
  return TRUE;
}

GstFlowReturn
gst_cuf_backend_fail (GstCufBackend *backend, const CufError *error)
{
  static const GstResourceError codes[] = {
    [CUF_ERROR_NONE] = GST_RESOURCE_ERROR_FAILED,
    [CUF_ERROR_INVALID] = GST_RESOURCE_ERROR_SETTINGS,
    [CUF_ERROR_NO_GPU] = GST_RESOURCE_ERROR_NOT_FOUND,
    [CUF_ERROR_NO_MEMORY] = GST_RESOURCE_ERROR_NO_SPACE_LEFT,
    [CUF_ERROR_CUDA] = GST_RESOURCE_ERROR_FAILED,
  };

  GST_ERROR_OBJECT (backend->element, "%s", error->message);
  if (g_atomic_int_compare_and_exchange (&backend->failed, FALSE, TRUE))
    gst_element_message_full (backend->element, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR,
        codes[error->kind], g_utf8_make_valid (error->message, -1), NULL, __FILE__, GST_FUNCTION,
        __LINE__);
  return GST_FLOW_ERROR;
}
