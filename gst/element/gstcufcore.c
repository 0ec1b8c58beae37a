/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufcore.h"

/* On the type that called gst_cuf_core_class_init(): where its class struct has the core's. */
static G_DEFINE_QUARK (GstCufCoreClass, class_offset);
/* On a sink pad: the query function that it came with. */
static G_DEFINE_QUARK (GstCufPadQuery, pad_query);

static GstCufCoreClass *
core_class_of (gpointer element_class)
{
  GType type = G_TYPE_FROM_CLASS (element_class);

  while (!g_type_get_qdata (type, class_offset_quark ()))
    type = g_type_parent (type);
  return G_STRUCT_MEMBER_P (
      element_class, GPOINTER_TO_INT (g_type_get_qdata (type, class_offset_quark ())));
}

static GstCufCore *
core_of (gpointer element)
{
  return G_STRUCT_MEMBER_P (element, core_class_of (G_OBJECT_GET_CLASS (element))->offset);
}

gboolean
gst_cuf_core_replan (GstCufCore *self, gboolean has_new_input, CufError *error)
{
  g_autoptr (GstCufValues) replaced = NULL;
  const GstCufUpdate update =
      gst_cuf_settings_update (&self->settings, has_new_input || !self->settings.active,
          self->klass->validate, self->element, &replaced, error);

  self->needs_plan |= update != GST_CUF_SETTINGS_SAME;
  if (update == GST_CUF_SETTINGS_BAD)
    return FALSE;
  if (!self->needs_plan || !self->klass->plan)
    return TRUE;

  GstCufNotices found = { 0 };
  if (!self->klass->plan (self->element, self->settings.active->data, &found, error))
    return FALSE;
  self->needs_plan = FALSE;
  gst_cuf_notices_post (self->element, &self->notices, &found);
  return TRUE;
}

GstFlowReturn
gst_cuf_core_fail (GstCufCore *self, const CufError *error)
{
  if (g_atomic_int_compare_and_exchange (&self->has_failed, FALSE, TRUE))
    gst_cuf_post (self->element, GST_MESSAGE_ERROR, error);
  else
    GST_DEBUG_OBJECT (self->element, "after the first error: %s", error->message);
  return GST_FLOW_ERROR;
}

GstFlowReturn
gst_cuf_core_drop_frame (GstCufCore *self, const CufError *cause)
{
  if (cause->kind != CUF_ERROR_BAD_FRAME || !self->had_good_frame)
    return gst_cuf_core_fail (self, cause);
  if (self->quiet_frames == 0)
    gst_cuf_warn (self->element, *cause, "%s; dropping such frames", cause->message);
  else
    GST_INFO_OBJECT (self->element, "dropping a frame: %s", cause->message);
  self->quiet_frames = GST_CUF_QUIET_FRAMES;
  return GST_FLOW_OK;
}

void
gst_cuf_core_flush (GstCufCore *self)
{
  g_atomic_int_set (&self->has_failed, FALSE);
}

static void
stop (GstCufCore *self)
{
  cuf_stream_drain (&self->backend.stream, NULL);
  if (self->klass->stop)
    self->klass->stop (self->element);
  gst_cuf_settings_stop (&self->settings);
  self->needs_plan = TRUE;
  self->had_good_frame = FALSE;
  self->notices.count = self->quiet_frames = 0;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstCufCore *self = core_of (element);
  const CufOpClass *op_class = self->klass->op_class;
  CufError error = { 0 };

  if (transition == GST_STATE_CHANGE_NULL_TO_READY ||
      transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_cuf_core_flush (self);
    g_atomic_int_set (&self->refusal_hash, 0);
  }
  if (transition == GST_STATE_CHANGE_NULL_TO_READY && op_class &&
      !gst_cuf_backend_open (&self->backend, op_class, &error)) {
    gst_cuf_core_fail (self, &error);
    return GST_STATE_CHANGE_FAILURE;
  }
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && self->klass->start &&
      !self->klass->start (element, &error)) {
    gst_cuf_core_fail (self, &error);
    stop (self);
    return GST_STATE_CHANGE_FAILURE;
  }

  const GstStateChangeReturn result = self->klass->parent->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (transition == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE))
    stop (self);
  if (op_class &&
      (transition == GST_STATE_CHANGE_READY_TO_NULL ||
          (transition == GST_STATE_CHANGE_NULL_TO_READY && result == GST_STATE_CHANGE_FAILURE)))
    gst_cuf_backend_close (&self->backend);
  return result;
}

/* Upstream stops later than we do, and GStreamer lets its queries into a stopped pad. An answer
 * would use what stop() is freeing, and GstBaseTransform would leak its pool. Stopping a pad waits
 * for the serialized query that is under way. */
static gboolean
query_unless_stopped (GstPad *pad, GstObject *element, GstQuery *query)
{
  const GstPadQueryFunction answer = g_object_get_qdata (G_OBJECT (pad), pad_query_quark ());

  return (!GST_QUERY_IS_SERIALIZED (query) || gst_pad_is_active (pad)) &&
      answer (pad, element, query);
}

static void
guard_queries (GstElement *element, GstPad *pad)
{
  if (GST_PAD_IS_SINK (pad) && GST_PAD_QUERYFUNC (pad) != query_unless_stopped) {
    g_object_set_qdata (G_OBJECT (pad), pad_query_quark (), GST_PAD_QUERYFUNC (pad));
    gst_pad_set_query_function (pad, query_unless_stopped);
  }
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCufCore *self = core_of (object);

  if (!gst_cuf_settings_set_property (&self->settings, id, value))
    gst_cuf_backend_set_property (&self->backend, id, value);
}

void
gst_cuf_core_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufCore *self = core_of (object);

  if (!gst_cuf_settings_get_property (&self->settings, id, value))
    gst_cuf_backend_get_property (&self->backend, id, value);
}

void
gst_cuf_rename_after_factory (GObject *object)
{
  g_autofree gchar *prefix = g_ascii_strdown (G_OBJECT_TYPE_NAME (object) + strlen ("Gst"), -1);
  const gchar *name = GST_OBJECT_NAME (object);

  if (name && g_str_has_prefix (name, prefix) && g_ascii_isdigit (name[strlen (prefix)])) {
    g_autofree gchar *known = g_strconcat ("cuda", name + strlen ("cuf"), NULL);
    gst_object_set_name (GST_OBJECT (object), known);
  }
}

/* The element's own class, with its fields, is not known before this. */
void
gst_cuf_core_constructed (GObject *object)
{
  GstCufCore *self = core_of (object);

  self->element = GST_ELEMENT (object);
  self->klass = core_class_of (G_OBJECT_GET_CLASS (object));
  self->needs_plan = TRUE;
  gst_cuf_backend_init (&self->backend, self->element);
  gst_cuf_settings_init (&self->settings, object, &self->klass->schema);
  G_OBJECT_CLASS (self->klass->parent)->constructed (object);
  gst_cuf_rename_after_factory (object);
  /* pad_added does not see the pads that a parent class makes. */
  for (const GList *pad = self->element->sinkpads; pad; pad = pad->next)
    guard_queries (self->element, pad->data);
}

static void
finalize (GObject *object)
{
  GstCufCore *self = core_of (object);

  if (self->klass->clear)
    self->klass->clear (self->element);
  gst_cuf_settings_clear (&self->settings);
  G_OBJECT_CLASS (self->klass->parent)->finalize (object);
}

/* GObject calls those of the class that installed a property, and no class inherits them. */
static void
take_properties (GObjectClass *klass)
{
  klass->set_property = set_property;
  klass->get_property = gst_cuf_core_get_property;
}

void
gst_cuf_core_class_init (GstCufCoreClass *klass, gpointer element_class, gssize offset)
{
  g_type_set_qdata (G_TYPE_FROM_CLASS (element_class), class_offset_quark (),
      GINT_TO_POINTER ((guint8 *) klass - (guint8 *) element_class));
  klass->parent = g_type_class_peek_parent (element_class);
  klass->offset = offset;
  take_properties (element_class);
  G_OBJECT_CLASS (element_class)->constructed = gst_cuf_core_constructed;
  G_OBJECT_CLASS (element_class)->finalize = finalize;
  GST_ELEMENT_CLASS (element_class)->change_state = change_state;
  GST_ELEMENT_CLASS (element_class)->pad_added = guard_queries;
}

GstCufField *
gst_cuf_core_class_add (gpointer element_class, GstCufFields id, GParamSpec *pspec)
{
  take_properties (element_class);
  return gst_cuf_schema_add (&core_class_of (element_class)->schema, element_class, id, pspec);
}

void
gst_cuf_add_number (gpointer element_class, GstCufFields id, const gchar *name, const gchar *nick,
    const gchar *blurb, gdouble least, gdouble most, gdouble usual)
{
  gst_cuf_core_class_add (element_class, id,
      g_param_spec_double (name, nick, blurb, least, most, usual, GST_CUF_PARAM));
}

void
gst_cuf_add_text (gpointer element_class, GstCufFields id, const gchar *name, const gchar *nick,
    const gchar *blurb, GstCufParse parse)
{
  gst_cuf_core_class_add (
      element_class, id, g_param_spec_string (name, nick, blurb, NULL, GST_CUF_PARAM_TEXT))
      ->parse = parse;
}
