/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufsettings.h"

#include "gst/element/gstcufreport.h"

typedef struct {
  GstCufValidate function;
  gpointer data;
} Validator;

void
gst_cuf_settings_init (GstCufSettings *self, gpointer owner, const GstCufSchema *schema)
{
  *self = (GstCufSettings){ .owner = owner, .pending = gst_cuf_values_new (schema) };
  g_mutex_init (&self->lock);
}

void
gst_cuf_settings_clear (GstCufSettings *self)
{
  gst_cuf_values_free (self->pending);
  gst_cuf_values_free (self->active);
  gst_cuf_values_free (self->refused);
  g_mutex_clear (&self->lock);
}

static const GstCufField *
field_of_property (const GstCufSettings *self, guint id)
{
  const GstCufSchema *schema = self->pending->schema;
  const guint index = id - GST_CUF_FIRST_FIELD_PROPERTY;

  return index < schema->n_fields ? &schema->fields[index] : NULL;
}

static gboolean
is_controlled (const GstCufSettings *self, GstCufFields fields)
{
  GST_CUF_FOR_EACH_FIELD (field, self->pending->schema) {
    g_autoptr (GstControlBinding) binding = field->id & fields
        ? gst_object_get_control_binding (self->owner, field->pspec->name)
        : NULL;

    if (binding)
      return TRUE;
  }
  return FALSE;
}

/* A controller or a probe can set a bad value on every frame, and that is one fault. So is a
 * controller's ramp through bad values. */
static void
warn (GstCufSettings *self, GstCufFields fields, const CufError *cause, const gchar *consequence)
{
  const GstCufSchema *schema = self->pending->schema;
  const guint hash = is_controlled (self, fields) ? 1 : g_str_hash (cause->message) | 1,
              frame = g_atomic_int_get (&self->frames);
  gboolean is_new = FALSE;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < schema->n_fields; i++) {
    if (schema->fields[i].id & fields) {
      is_new |=
          self->warnings[i].hash != hash || frame - self->warnings[i].frame > GST_CUF_QUIET_FRAMES;
      self->warnings[i].hash = hash;
      self->warnings[i].frame = frame;
    }
  }
  g_mutex_unlock (&self->lock);
  if (is_new)
    gst_cuf_warn (self->owner, *cause, "%s; %s", cause->message, consequence);
}

/* With the lock held. */
static void
forget_warnings (GstCufSettings *self, GstCufFields fields)
{
  const GstCufSchema *schema = self->pending->schema;

  for (guint i = 0; i < schema->n_fields; i++) {
    if (schema->fields[i].id & fields)
      self->warnings[i].hash = 0;
  }
}

gboolean
gst_cuf_settings_set_property (GstCufSettings *self, guint id, const GValue *value)
{
  const GstCufField *field = field_of_property (self, id);
  CufError error = { 0 };

  if (!field)
    return FALSE;

  /* Outside the lock, since it may read a file. */
  g_autoptr (GstCufValues) given = gst_cuf_values_new (self->pending->schema);
  gst_cuf_values_set (given, field, value);
  const gboolean good = gst_cuf_values_check (given, field, &error);

  g_mutex_lock (&self->lock);
  const gboolean refused = !good && self->started;
  if (!refused)
    self->refused_fields &= ~field->id;
  if (!refused && (gst_cuf_values_compare (self->pending, given) & field->id)) {
    gst_cuf_values_assign (self->pending, given, field->id);
    self->changed = TRUE;
  }
  if (!refused && field->was_set && !*gst_cuf_values_int (self->pending, field->was_set))
    self->changed = *gst_cuf_values_int (self->pending, field->was_set) = TRUE;
  g_mutex_unlock (&self->lock);

  if (refused)
    warn (self, field->id, &error, "keeping the last good value");
  return TRUE;
}

gboolean
gst_cuf_settings_get_property (GstCufSettings *self, guint id, GValue *value)
{
  const GstCufField *field = field_of_property (self, id);
  GST_CUF_LOCK_SCOPE (&self->lock);

  if (field)
    gst_cuf_values_get (self->pending, field, value);
  return field != NULL;
}

void
gst_cuf_settings_set_int (GstCufSettings *self, GstCufFields id, gint value)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  gint *pending = gst_cuf_values_int (self->pending, id);

  self->changed |= *pending != value;
  *pending = value;
}

gint
gst_cuf_settings_get_int (GstCufSettings *self, GstCufFields id)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  return *gst_cuf_values_int (self->pending, id);
}

GstCufValues *
gst_cuf_settings_snapshot (GstCufSettings *self, GstCufValues **coming)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  if (coming)
    *coming = self->started && self->changed ? gst_cuf_values_copy (self->pending) : NULL;
  return gst_cuf_values_copy (self->started ? self->active : self->pending);
}

/* Makes the changes one at a time, and returns those that the validator refuses. */
static GstCufFields
find_refused (const GstCufSettings *self, const GstCufValues *values, Validator validate)
{
  const GstCufFields changed = gst_cuf_values_compare (values, self->active);
  g_autoptr (GstCufValues) trial = gst_cuf_values_copy (self->active);
  GstCufFields refused = 0;

  GST_CUF_FOR_EACH_FIELD (field, values->schema) {
    if (!(field->id & changed))
      continue;
    gst_cuf_values_assign (trial, values, field->id);
    if (!validate.function (validate.data, trial->data, &(GstCufComplaint){ 0 })) {
      gst_cuf_values_assign (trial, self->active, field->id);
      refused |= field->id;
    }
  }
  return refused;
}

static void
remember_refused (GstCufSettings *self, const GstCufValues *values, GstCufFields fields)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  if (fields) {
    gst_cuf_values_free (self->refused);
    self->refused = gst_cuf_values_copy (values);
    self->refused_fields = fields;
  }
}

static gboolean
are_good (GstCufSettings *self, const GstCufValues *values, Validator validate,
    GstCufComplaint *complaint)
{
  *complaint = (GstCufComplaint){ 0 };
  GST_CUF_FOR_EACH_FIELD (field, values->schema) {
    if (!gst_cuf_values_check (values, field, &complaint->error)) {
      complaint->fields = field->id;
      return FALSE;
    }
  }
  if (!validate.function || validate.function (validate.data, values->data, complaint))
    return TRUE;
  if (complaint->fields || !self->started)
    return FALSE;

  /* If no change is to blame, then going back on one would not help. */
  const CufError cause = complaint->error;
  *complaint = (GstCufComplaint){ find_refused (self, values, validate) };
  remember_refused (self, values, complaint->fields);
  g_autofree gchar *names = gst_cuf_schema_names (values->schema, complaint->fields);
  return !complaint->fields ||
      cuf_reword (&complaint->error, cause, "bad %s: %s", names, cause.message);
}

/* Puts some fields back to their values in `fallback`, for the application too unless it has set
 * them again. Returns whether any differed. */
static gboolean
restore (
    GstCufSettings *self, GstCufValues *values, GstCufFields fields, const GstCufValues *fallback)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  fields &= gst_cuf_values_compare (values, fallback);
  if (!self->suspended)
    gst_cuf_values_assign (
        self->pending, fallback, fields & ~gst_cuf_values_compare (self->pending, values));
  gst_cuf_values_assign (values, fallback, fields);
  return fields != 0;
}

/* A new input can make the last good values bad too. The defaults then keep the stream going,
 * and the values stay set for an input that they fit. */
static gboolean
fall_back (GstCufSettings *self, GstCufValues *values, GstCufValues **last_good,
    const GstCufComplaint *complaint)
{
  if (restore (self, values, complaint->fields, *last_good)) {
    warn (self, complaint->fields, &complaint->error,
        self->suspended ? "it waits for an input that it fits" : "keeping the last good value");
    return TRUE;
  }

  gst_cuf_values_free (*last_good);
  *last_good = gst_cuf_values_new (values->schema);
  self->suspended = TRUE;
  if (!restore (self, values, complaint->fields, *last_good))
    return FALSE;
  warn (self, complaint->fields, &complaint->error, "using the default until the input fits again");
  return TRUE;
}

static gboolean
make_good (GstCufSettings *self, GstCufValues *values, Validator validate, CufError *error)
{
  GstCufComplaint complaint;

  if (are_good (self, values, validate, &complaint)) {
    self->suspended = FALSE;
    return TRUE;
  }

  g_autoptr (GstCufValues) last_good = self->started ? gst_cuf_values_copy (self->active) : NULL;
  while (last_good && fall_back (self, values, &last_good, &complaint)) {
    if (are_good (self, values, validate, &complaint))
      return TRUE;
  }
  return cuf_reword (error, complaint.error, "%s", complaint.error.message);
}

GstCufUpdate
gst_cuf_settings_update (GstCufSettings *self, gboolean new_input, GstCufValidate validate,
    gpointer data, GstCufValues **replaced, CufError *error)
{
  g_mutex_lock (&self->lock);
  g_autoptr (GstCufValues) values =
      self->changed || new_input ? gst_cuf_values_copy (self->pending) : NULL;
  self->changed = FALSE;
  if (new_input)
    forget_warnings (self, G_MAXUINT64);
  g_mutex_unlock (&self->lock);

  if (!values)
    return GST_CUF_SETTINGS_SAME;
  if (!make_good (self, values, (Validator){ validate, data }, error))
    return GST_CUF_SETTINGS_BAD;

  GST_CUF_LOCK_SCOPE (&self->lock);
  if (self->active && !new_input && !self->suspended)
    forget_warnings (self, gst_cuf_values_compare (values, self->active));
  *replaced = self->active;
  self->active = g_steal_pointer (&values);
  return GST_CUF_SETTINGS_NEW;
}

gboolean
gst_cuf_settings_retry_refused (GstCufSettings *self, GstCufValidate validate, gpointer data)
{
  g_autoptr (GstCufValues) trial = gst_cuf_values_copy (self->active);

  g_mutex_lock (&self->lock);
  const GstCufFields fields = self->refused_fields;
  if (fields)
    gst_cuf_values_assign (trial, self->refused, fields);
  g_mutex_unlock (&self->lock);
  if (!fields || !validate (data, trial->data, &(GstCufComplaint){ 0 }))
    return FALSE;

  GST_CUF_LOCK_SCOPE (&self->lock);
  gst_cuf_values_assign (self->pending, trial, self->refused_fields);
  /* The two change places, in case the input changes back. */
  gst_cuf_values_assign (self->refused, self->active, self->refused_fields);
  self->changed = TRUE;
  return TRUE;
}

void
gst_cuf_settings_rewind (GstCufSettings *self, const GstCufValues *earlier)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  gst_cuf_values_assign (self->active, earlier, G_MAXUINT64);
  self->changed = TRUE;
}

void
gst_cuf_settings_note_frame (GstCufSettings *self)
{
  g_atomic_int_inc (&self->frames);
  if (!self->started) {
    GST_CUF_LOCK_SCOPE (&self->lock);
    self->started = TRUE;
  }
}

void
gst_cuf_settings_stop (GstCufSettings *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->started = FALSE;
  self->refused_fields = 0;
  g_clear_pointer (&self->active, gst_cuf_values_free);
}

void
gst_cuf_sync_values (gpointer object, const GstSegment *segment, GstClockTime pts)
{
  const GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts)
      : GST_CLOCK_TIME_NONE;

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (object, time);
}
