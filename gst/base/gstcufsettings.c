/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufsettings.h"

#define FIELD(type, settings, field) G_STRUCT_MEMBER (type, settings, (field)->offset)

static gboolean
is_double (const GstCufField *field)
{
  return field->pspec->value_type == G_TYPE_DOUBLE;
}

static gsize
field_size (const GstCufField *field)
{
  return field->parse     ? sizeof (GstCufText *)
      : is_double (field) ? sizeof (gdouble)
                          : sizeof (gint);
}

static GstCufText *
text_new (const gchar *string, GstCufParse parse)
{
  if (!string || string[strspn (string, " \t\r\n")] == '\0')
    return NULL;

  GstCufText *text = g_atomic_rc_box_new0 (GstCufText);
  text->text = g_strdup (string);
  text->parsed = parse (string, &text->error);
  return text;
}

static void
text_clear (gpointer text)
{
  g_free (((GstCufText *) text)->text);
  g_bytes_unref (((GstCufText *) text)->parsed);
}

static void
text_replace (GstCufText **place, GstCufText *text)
{
  if (*place)
    g_atomic_rc_box_release_full (*place, text_clear);
  *place = text;
}

gconstpointer
gst_cuf_text_get (const GstCufText *text)
{
  return text && text->parsed ? g_bytes_get_data (text->parsed, NULL) : NULL;
}

gpointer
gst_cuf_settings_new (const GstCufSchema *schema)
{
  gpointer settings = g_malloc0 (schema->size);

  for (const GstCufField *field = schema->fields; field < schema->fields + schema->n_fields;
       field++)
    gst_cuf_field_set (field, settings, g_param_spec_get_default_value (field->pspec));
  return settings;
}

gpointer
gst_cuf_settings_copy (const GstCufSchema *schema, gconstpointer settings)
{
  for (const GstCufField *field = schema->fields; field < schema->fields + schema->n_fields;
       field++) {
    if (field->parse && FIELD (GstCufText *, settings, field))
      g_atomic_rc_box_acquire (FIELD (GstCufText *, settings, field));
  }
  return g_memdup2 (settings, schema->size);
}

void
gst_cuf_settings_free (const GstCufSchema *schema, gpointer settings)
{
  for (const GstCufField *field = schema->fields;
       settings && field < schema->fields + schema->n_fields; field++) {
    if (field->parse)
      text_replace (&FIELD (GstCufText *, settings, field), NULL);
  }
  g_free (settings);
}

void
gst_cuf_field_set (const GstCufField *field, gpointer settings, const GValue *value)
{
  if (field->parse)
    text_replace (&FIELD (GstCufText *, settings, field),
        text_new (g_value_get_string (value), field->parse));
  else if (is_double (field))
    FIELD (gdouble, settings, field) = g_value_get_double (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    FIELD (gint, settings, field) = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_UINT (value))
    FIELD (guint, settings, field) = g_value_get_uint (value);
  else
    FIELD (gint, settings, field) =
        G_VALUE_HOLDS_INT (value) ? g_value_get_int (value) : g_value_get_boolean (value);
}

void
gst_cuf_field_get (const GstCufField *field, gconstpointer settings, GValue *value)
{
  if (field->parse)
    g_value_set_string (value,
        FIELD (GstCufText *, settings, field) ? FIELD (GstCufText *, settings, field)->text : NULL);
  else if (is_double (field))
    g_value_set_double (value, FIELD (gdouble, settings, field));
  else if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, FIELD (gint, settings, field));
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, FIELD (guint, settings, field));
  else if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, FIELD (gint, settings, field));
  else
    g_value_set_boolean (value, FIELD (gint, settings, field));
}

void
gst_cuf_field_assign (const GstCufField *field, gpointer to, gconstpointer from)
{
  if (field->parse) {
    GstCufText *text = FIELD (GstCufText *, from, field);
    text_replace (&FIELD (GstCufText *, to, field), text ? g_atomic_rc_box_acquire (text) : NULL);
  } else {
    memcpy (&FIELD (guint8, to, field), &FIELD (guint8, from, field), field_size (field));
  }
}

gboolean
gst_cuf_field_equal (const GstCufField *field, gconstpointer a, gconstpointer b)
{
  return memcmp (&FIELD (guint8, a, field), &FIELD (guint8, b, field), field_size (field)) == 0;
}

gboolean
gst_cuf_field_check (const GstCufField *field, gconstpointer settings, CufError *error)
{
  CufError cause = { 0 };

  if (field->parse && FIELD (GstCufText *, settings, field))
    cause = FIELD (GstCufText *, settings, field)->error;
  else if (field->accept)
    field->accept (FIELD (gint, settings, field), &cause);
  return cause.kind == CUF_ERROR_NONE ||
      cuf_fail (error, cause.kind, "bad %s: %s", field->pspec->name, cause.message);
}
