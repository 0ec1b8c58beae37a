/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters' picture properties, from being set to being used for a frame. A bad value is an
 * error before the first frame. After it, it is a warning, and the last good value stays. */
#include "gst/base/gstcuffilter-private.h"

static void
warn (GstCufFilter *self, const CufError *error)
{
  g_autofree gchar *text = g_utf8_make_valid (error->message, -1);

  GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s; keeping the last good value", text), (NULL));
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (object);
  const GstCufSchema *schema = gst_cuf_filter_schema (object);
  const GstCufField *field = &schema->fields[id - 1];
  gpointer scratch = g_malloc0 (schema->size);
  CufError error = { 0 };

  /* Outside the lock, since it may read a file. */
  gst_cuf_field_set (field, scratch, value);
  const gboolean good = gst_cuf_field_check (field, scratch, &error);

  g_mutex_lock (&priv->lock);
  const gboolean refused = !good && priv->started;
  if (!refused && !gst_cuf_field_equal (field, priv->pending, scratch)) {
    gst_cuf_field_assign (field, priv->pending, scratch);
    priv->changed = TRUE;
  }
  g_mutex_unlock (&priv->lock);

  gst_cuf_settings_free (schema, scratch);
  if (refused)
    warn (GST_CUF_FILTER (object), &error);
}

void
gst_cuf_filter_get_field (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (object);
  GST_CUF_LOCK_SCOPE (&priv->lock);

  gst_cuf_field_get (&gst_cuf_filter_schema (object)->fields[id - 1], priv->pending, value);
}

GstCufField *
gst_cuf_filter_class_add_hidden (GstCufFilterClass *klass, gsize offset, GParamSpec *pspec)
{
  g_assert (klass->schema.n_fields < GST_CUF_MAX_FIELDS);
  GstCufField *field = &klass->schema.fields[klass->schema.n_fields++];
  *field = (GstCufField){ .pspec = pspec, .offset = offset };
  return field;
}

GstCufField *
gst_cuf_filter_class_add (GstCufFilterClass *klass, gsize offset, GParamSpec *pspec)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstCufField *field = gst_cuf_filter_class_add_hidden (klass, offset, pspec);

  object_class->set_property = set_property;
  object_class->get_property = gst_cuf_filter_get_field;
  g_object_class_install_property (object_class, klass->schema.n_fields, pspec);
  return field;
}

void
gst_cuf_filter_set_int (GstCufFilter *filter, gsize offset, gint value)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (filter);
  GST_CUF_LOCK_SCOPE (&priv->lock);

  priv->changed |= G_STRUCT_MEMBER (gint, priv->pending, offset) != value;
  G_STRUCT_MEMBER (gint, priv->pending, offset) = value;
}

gboolean
gst_cuf_filter_find_shape (GstCufFilter *self, gconstpointer settings, const GstCufVideo *in,
    GstCufShape *shape, GstCufComplaint *complaint)
{
  const GstCufFilterClass *klass = GST_CUF_FILTER_GET_CLASS (self);
  CufError cause = { 0 };

  *shape = (GstCufShape){
    .size_rule = klass->size_rule,
    .format_rule = klass->format_rule,
    .natural_width = in ? in->picture.width : 0,
    .natural_height = in ? in->picture.height : 0,
  };
  *complaint = (GstCufComplaint){ 0 };
  const gboolean fits = !klass->shape || klass->shape (self, settings, in, shape, complaint);

  for (const GstCufField *field = klass->schema.fields;
       field < klass->schema.fields + klass->schema.n_fields; field++) {
    if (!gst_cuf_field_check (field, settings, &cause)) {
      *complaint = (GstCufComplaint){ field->pspec->name, cause };
      return FALSE;
    }
  }
  return fits;
}

/* Puts the named properties back to their values in `fallback`, for the application too unless it
 * has set them again. Returns whether any differed. */
static gboolean
restore (GstCufFilter *self, gpointer settings, const gchar *names, gconstpointer fallback)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  const GstCufSchema *schema = gst_cuf_filter_schema (self);
  g_auto (GStrv) named = g_strsplit (names, " ", 0);
  GST_CUF_LOCK_SCOPE (&priv->lock);
  gboolean restored = FALSE;

  for (const GstCufField *field = schema->fields; field < schema->fields + schema->n_fields;
       field++) {
    if (!g_strv_contains ((const gchar *const *) named, field->pspec->name) ||
        gst_cuf_field_equal (field, settings, fallback))
      continue;
    if (!priv->suspended && gst_cuf_field_equal (field, priv->pending, settings))
      gst_cuf_field_assign (field, priv->pending, fallback);
    gst_cuf_field_assign (field, settings, fallback);
    restored = TRUE;
  }
  return restored;
}

static gboolean
downstream_takes (GstCufFilter *self, const GstCufShape *shape)
{
  if (memcmp (shape, &gst_cuf_filter_private (self)->shape, sizeof *shape) == 0)
    return TRUE;

  g_autoptr (GstCaps) caps = gst_cuf_filter_choose_caps (self, shape);
  return caps != NULL;
}

/* Makes the changes one at a time, and names those that downstream refuses. */
static void
name_refused (GstCufFilter *self, gconstpointer settings, GString *names)
{
  const GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  const GstCufSchema *schema = gst_cuf_filter_schema (self);
  gpointer trial = gst_cuf_settings_copy (schema, priv->active);
  GstCufComplaint ignored;
  GstCufShape shape;

  g_string_truncate (names, 0);
  for (const GstCufField *field = schema->fields; field < schema->fields + schema->n_fields;
       field++) {
    const gboolean is_alias = field > schema->fields && field[-1].offset == field->offset;

    if (is_alias || gst_cuf_field_equal (field, settings, trial))
      continue;
    gst_cuf_field_assign (field, trial, settings);
    if (!gst_cuf_filter_find_shape (self, trial, &priv->video, &shape, &ignored) ||
        !downstream_takes (self, &shape)) {
      gst_cuf_field_assign (field, trial, priv->active);
      g_string_append_printf (names, "%s%s", names->len ? " " : "", field->pspec->name);
    }
  }
  gst_cuf_settings_free (schema, trial);
}

/* Complains of the properties that change the shape into one that downstream refuses. */
static gboolean
check_downstream (GstCufFilter *self, gconstpointer settings, const GstCufShape *shape,
    GString *names, GstCufComplaint *complaint)
{
  if (downstream_takes (self, shape))
    return TRUE;
  name_refused (self, settings, names);
  return names->len == 0 ||
      gst_cuf_complain (
          complaint, names->str, "bad %s: downstream does not take the new size", names->str);
}

/* A new input can make the last good values bad too. The defaults then keep the stream going,
 * and the values stay set for an input that they fit. */
static gboolean
fall_back (
    GstCufFilter *self, gpointer settings, gpointer *last_good, const GstCufComplaint *complaint)
{
  const GstCufSchema *schema = gst_cuf_filter_schema (self);

  if (restore (self, settings, complaint->properties, *last_good)) {
    if (gst_cuf_filter_private (self)->suspended)
      GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
          ("%s; it waits for an input that it fits", complaint->error.message), (NULL));
    else
      warn (self, &complaint->error);
    return TRUE;
  }

  gst_cuf_settings_free (schema, *last_good);
  *last_good = gst_cuf_settings_new (schema);
  gst_cuf_filter_private (self)->suspended = TRUE;
  if (!restore (self, settings, complaint->properties, *last_good))
    return FALSE;
  GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
      ("%s; using the default until the input fits again", complaint->error.message), (NULL));
  return TRUE;
}

static gboolean
make_good (GstCufFilter *self, gpointer settings, GstCufShape *shape)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  g_autoptr (GString) names = g_string_new (NULL);
  gpointer last_good =
      priv->started ? gst_cuf_settings_copy (gst_cuf_filter_schema (self), priv->active) : NULL;
  GstCufComplaint complaint;
  gboolean good;

  for (gint round = 0;; round++) {
    good = gst_cuf_filter_find_shape (self, settings, &priv->video, shape, &complaint) &&
        (!priv->started || check_downstream (self, settings, shape, names, &complaint));
    if (good && round == 0)
      priv->suspended = FALSE;
    if (good || !priv->started || !fall_back (self, settings, &last_good, &complaint))
      break;
  }

  gst_cuf_settings_free (gst_cuf_filter_schema (self), last_good);
  if (!good)
    gst_cuf_backend_fail (&priv->backend, &complaint.error);
  return good;
}

gboolean
gst_cuf_filter_take_settings (GstCufFilter *self, const CufPicture *input)
{
  GstCufFilterPrivate *priv = gst_cuf_filter_private (self);
  const GstCufSchema *schema = gst_cuf_filter_schema (self);
  const gboolean new_input =
      !priv->video.picture.format || !cuf_picture_equal (input, &priv->video.picture);
  GstCufShape shape;

  g_mutex_lock (&priv->lock);
  gpointer settings =
      priv->changed || new_input ? gst_cuf_settings_copy (schema, priv->pending) : NULL;
  priv->changed = FALSE;
  g_mutex_unlock (&priv->lock);
  if (!settings)
    return TRUE;

  priv->planned = FALSE;
  priv->video = (GstCufVideo){ *input, (gdouble) priv->in.info.par_n / priv->in.info.par_d };
  if (!make_good (self, settings, &shape)) {
    priv->video.picture.format = NULL; /* so that the next frame is checked again */
    gst_cuf_settings_free (schema, settings);
    return FALSE;
  }
  const gboolean reshaped = memcmp (&shape, &priv->shape, sizeof shape) != 0;
  gpointer previous = priv->active;
  g_mutex_lock (&priv->lock);
  priv->active = settings;
  priv->shape = shape;
  g_mutex_unlock (&priv->lock);
  gst_cuf_settings_free (schema, previous);

  if (reshaped) {
    /* Renegotiating makes a new pool, which a crop that moves on every frame must not cost. */
    g_autoptr (GstCaps) current = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self));
    g_autoptr (GstCaps) chosen = current ? gst_cuf_filter_choose_caps (self, &shape) : NULL;
    if (!chosen || !gst_caps_is_equal (chosen, current))
      gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  }
  return TRUE;
}
