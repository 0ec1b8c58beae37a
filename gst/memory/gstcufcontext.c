/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufcontext.h"

#define OUR_QUERY "from-cudafilters"

/* The primary context is the one that PyTorch, TensorRT and the CUDA runtime use. Any other would
 * cost half a gigabyte more, and would wait its turn on the GPU while they run. It is held weakly:
 * the last user's end frees the GPU. */
static GMutex lock;
static GWeakRef *primary_contexts; /* by device id */

static GstObject *
primary_context (gint device_id, gint n_devices, CufError *error)
{
  GST_CUF_LOCK_SCOPE (&lock);

  if (!primary_contexts)
    primary_contexts = g_new0 (GWeakRef, n_devices);

  GstObject *context = g_weak_ref_get (&primary_contexts[device_id]);
  if (!context) {
    context = gst_cuf_cuda_context_new_primary (device_id, error);
    g_weak_ref_set (&primary_contexts[device_id], context);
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

gboolean
gst_cuf_is_our_context_query (GstQuery *query)
{
  return gst_structure_has_field (gst_query_get_structure (query), OUR_QUERY);
}

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer data)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUF_CUDA_CONTEXT_TYPE);
  Search *search = data;
  GstContext *wrapped = NULL;

  gst_structure_set (gst_query_writable_structure (query), OUR_QUERY, G_TYPE_BOOLEAN, TRUE, NULL);
  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &wrapped);
  search->context = gst_cuf_cuda_context_unwrap (wrapped, search->device_id);
  return !search->context;
}

static GstObject *
ask_around (GstElement *element, gint device_id, GstPadDirection skipped)
{
  Search search = { device_id, given_context (element, device_id) };

  if (!search.context && skipped != GST_PAD_SRC)
    gst_element_foreach_src_pad (element, ask_peer, &search);
  if (!search.context && skipped != GST_PAD_SINK)
    gst_element_foreach_sink_pad (element, ask_peer, &search);
  if (search.context)
    return search.context;
  gst_element_post_message (
      element, gst_message_new_need_context (GST_OBJECT (element), GST_CUF_CUDA_CONTEXT_TYPE));
  return given_context (element, device_id);
}

GstObject *
gst_cuf_find_context (GstElement *element, gint device_id, GstPadDirection skipped, CufError *error)
{
  CufError cause = { 0 };
  gint n_devices = 0;

  if (!gst_cuf_cuda_probe (&n_devices, error))
    return NULL;
  if (device_id >= n_devices) {
    cuf_error_set (
        error, CUF_ERROR_NO_GPU, "there is no such device: the last is %d", n_devices - 1);
    return NULL;
  }

  GstObject *context = ask_around (element, device_id, skipped);
  if (context) {
    GST_DEBUG_OBJECT (
        element, "taking %" GST_PTR_FORMAT " from the application or a neighbour", context);
    return context;
  }

  context = primary_context (MAX (device_id, 0), n_devices, &cause);
  if (!context) {
    cuf_error_set (error, CUF_ERROR_NO_GPU,
        "could not create a CUDA context; the GPU may be full or reserved (%s)", cause.message);
    return NULL;
  }
  GST_DEBUG_OBJECT (element, "nobody has a context, so announcing the device's primary one");
  gst_element_post_message (element,
      gst_message_new_have_context (GST_OBJECT (element), gst_cuf_cuda_context_wrap (context)));
  return context;
}
