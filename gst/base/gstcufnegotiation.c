/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters' caps and allocation. */
#include "gst/base/gstcuffilter-private.h"
#include "gst/base/gstcuffixate.h"

/* What the input's caps become, with the size that its crop meta leaves. */
static GstCaps *
transform_input (
    GstCufFilter *self, const GstCufShape *shape, const GstCaps *caps, const GstCufPort *port)
{
  g_autoptr (GstCaps) input = gst_caps_copy (caps);
  GstStructure *structure = gst_caps_get_structure (input, 0);
  const gboolean cuda = gst_cuf_backend_may_use_cuda (&gst_cuf_filter_private (self)->backend);
  g_autoptr (GstCaps) supported = gst_cuf_caps_supported (cuda);

  if (!gst_caps_can_intersect (caps, supported))
    return gst_caps_new_empty ();
  gst_caps_set_features (input, 0, NULL);
  gst_cuf_port_spell_out (port, structure);
  if (shape->size_rule == GST_CUF_SIZE_KEEP)
    gst_structure_set (structure, "width", G_TYPE_INT, shape->natural_width, "height", G_TYPE_INT,
        shape->natural_height, NULL);
  if (!gst_structure_has_field (structure, "framerate"))
    gst_structure_set (structure, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  if (!gst_structure_has_field (structure, "pixel-aspect-ratio"))
    gst_structure_set (structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
  return gst_cuf_caps_transform (shape, GST_PAD_SINK, input, cuda);
}

static GstCaps *
transform_upstream (GstCufFilter *self, const GstCaps *caps)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  GstCufPort port = { 0 };
  const gboolean is_input = gst_cuf_port_set_caps (&port, caps);
  const GstCufVideo video = { port.picture,
    is_input ? (gdouble) port.info.par_n / port.info.par_d : 1 };
  GstCufComplaint ignored;
  GstCufShape shape;

  /* A negotiation sees one shape from start to end, whatever is set meanwhile. */
  g_mutex_lock (&priv->lock);
  if (is_input && priv->in_caps && gst_caps_is_equal (caps, priv->in_caps))
    shape = priv->shape;
  else
    gst_cuf_filter_find_shape (self, priv->started ? priv->active : priv->pending,
        is_input ? &video : NULL, &shape, &ignored);
  g_mutex_unlock (&priv->lock);

  return is_input ? transform_input (self, &shape, caps, &port)
                  : gst_cuf_caps_transform (
                        &shape, GST_PAD_SINK, caps, gst_cuf_backend_may_use_cuda (&priv->backend));
}

static gboolean
has_gray8_output (GstBaseTransform *base)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (base->srcpad);

  return caps &&
      g_strcmp0 (gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), "GRAY8") ==
      0;
}

/* New settings apply from the next buffer, which has to be able to come whether downstream turns
 * out to take them or not. So upstream may send what suits them, or else the active ones. */
static GstCaps *
transform_downstream (GstCufFilter *self, const GstCaps *caps)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  const gboolean cuda = gst_cuf_backend_may_use_cuda (&priv->backend);
  GstCaps *result = gst_caps_new_empty ();
  GstCufComplaint ignored;
  GstCufShape shapes[2];
  guint n_shapes = 0;

  g_mutex_lock (&priv->lock);
  if (!priv->started || priv->changed)
    gst_cuf_filter_find_shape (self, priv->pending, NULL, &shapes[n_shapes++], &ignored);
  if (priv->started)
    gst_cuf_filter_find_shape (self, priv->active, NULL, &shapes[n_shapes++], &ignored);
  g_mutex_unlock (&priv->lock);

  for (GstCufShape *shape = shapes; shape < shapes + n_shapes; shape++) {
    /* An input that is already being made grey must stay welcome. */
    shape->draws_color &= !has_gray8_output (GST_BASE_TRANSFORM (self));
    result = gst_caps_merge (result, gst_cuf_caps_transform (shape, GST_PAD_SRC, caps, cuda));
  }
  return result;
}

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCufFilter *self = GST_CUF_FILTER (base);
  g_autoptr (GstCaps) result = direction == GST_PAD_SINK ? transform_upstream (self, caps)
                                                         : transform_downstream (self, caps);

  return filter ? gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&result);
}

/* The parent class transforms the filter forwards and the peer's answer back, and the settings can
 * change in between. This transforms once. */
void
gst_cuf_filter_answer_caps (GstCufFilter *self, GstPadDirection direction, GstQuery *query)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  GstPad *other_pad = direction == GST_PAD_SINK ? base->srcpad : base->sinkpad;
  g_autoptr (GstCaps) peer_caps = gst_pad_peer_query_caps (other_pad, NULL);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps =
      transform_caps (base, GST_PAD_DIRECTION (other_pad), peer_caps, filter);
  gst_query_set_caps_result (query, caps);
}

GstCaps *
gst_cuf_filter_choose_caps (GstCufFilter *self, const GstCufShape *shape)
{
  const GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  g_autoptr (GstCaps) possible = transform_input (self, shape, priv->in_caps, &priv->in);
  /* Without a filter: its order would hide downstream's, and an encoder would answer with the
   * input's colorimetry on every format. */
  g_autoptr (GstCaps) downstream =
      gst_pad_peer_query_caps (GST_BASE_TRANSFORM_SRC_PAD (self), NULL);
  g_autoptr (GstCaps) allowed =
      gst_caps_intersect_full (possible, downstream, GST_CAPS_INTERSECT_FIRST);

  return gst_caps_is_empty (allowed) ? NULL
                                     : gst_cuf_fixate (shape, &priv->in, allowed, downstream);
}

static GstCaps *
fixate_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other_caps)
{
  GstCufFilter *self = GST_CUF_FILTER (base);
  const GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  GstCaps *chosen = direction == GST_PAD_SINK && priv->in_caps
      ? gst_cuf_filter_choose_caps (self, &priv->shape)
      : NULL;

  gst_caps_unref (other_caps);
  return chosen ? chosen : gst_caps_new_empty ();
}

static void
set_in_caps (GstCufFilterPrivate *priv, GstCaps *caps)
{
  GST_CUF_LOCK_SCOPE (&priv->lock);

  gst_caps_replace (&priv->in_caps, caps);
}

gboolean
gst_cuf_filter_refresh_settings (GstCufFilter *self)
{
  const CufPicture input = gst_cuf_filter_private (self)->video.picture;

  return !input.format || gst_cuf_filter_take_settings (self, &input);
}

gboolean
gst_cuf_filter_take_caps (GstCufFilter *self, GstCaps *caps)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);

  if (priv->in_caps && gst_caps_is_equal (caps, priv->in_caps))
    return gst_cuf_filter_refresh_settings (self);

  set_in_caps (priv, caps);
  priv->video.picture.format = NULL;
  if (gst_cuf_port_set_caps (&priv->in, caps) &&
      gst_cuf_filter_take_settings (self, &priv->in.picture))
    return TRUE;
  set_in_caps (priv, NULL);
  return FALSE;
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (base);

  GST_DEBUG_OBJECT (base, "%" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, in_caps, out_caps);
  priv->planned = FALSE;
  return priv->in_caps && gst_caps_is_equal (in_caps, priv->in_caps) &&
      gst_cuf_port_set_caps (&priv->out, out_caps);
}

static gboolean
adopt_pool (
    GstBufferPool *pool, GstCaps *caps, guint size, guint min, guint max, gboolean with_meta)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, caps, size, min, max);
  if (with_meta)
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config (pool, config);
}

/* On the GPU the pool is always our own, since any other would cost a copy and a wait. */
static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (base);
  const gboolean has_entry = gst_query_get_n_allocation_pools (query) > 0;
  g_autoptr (GstBufferPool) offered = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = 0, min = 0, max = 0;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (has_entry)
    gst_query_parse_nth_allocation_pool (query, 0, &offered, &size, &min, &max);
  priv->downstream_reads_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

  size = MAX (size, priv->out.info.size);
  if (offered && !priv->backend.device && !gst_buffer_pool_is_active (offered) &&
      adopt_pool (offered, caps, size, min, max, priv->downstream_reads_meta))
    pool = gst_object_ref (offered);
  else
    pool = gst_cuf_backend_new_pool (&priv->backend, caps, offered, min, &size);

  if (has_entry)
    gst_query_set_nth_allocation_pool (query, 0, pool, size, min, max);
  else
    gst_query_add_allocation_pool (query, pool, size, min, max);
  return pool != NULL;
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decide_query, GstQuery *query)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (base);
  guint held_downstream = 0;

  /* Downstream holds on to upstream's buffers only while they are passed on. */
  if (decide_query && gst_cuf_filter_ensure_plan (GST_CUF_FILTER (base)) && priv->plan.idle)
    gst_query_parse_nth_allocation_pool (decide_query, 0, NULL, NULL, &held_downstream, NULL);

  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return gst_cuf_backend_propose_pool (&priv->backend, query, held_downstream);
}

void
gst_cuf_filter_install_negotiation (GstBaseTransformClass *klass)
{
  klass->transform_caps = transform_caps;
  klass->fixate_caps = fixate_caps;
  klass->set_caps = set_caps;
  klass->decide_allocation = decide_allocation;
  klass->propose_allocation = propose_allocation;
}
