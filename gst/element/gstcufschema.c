/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufschema.h"

#define MEMBER(type, values, id) \
  G_STRUCT_MEMBER (type, (values)->data, __builtin_ctzll (id) * sizeof (gint))
#define FIELD(type, values, field) MEMBER (type, values, (field)->id)

static gboolean
is_double (const GstCufField *field)
{
  return field->pspec->value_type == G_TYPE_DOUBLE;
}

static gsize
field_size (const GstCufField *field)
{
  if (field->parse)
    return sizeof (GstCufText *);
  if (is_double (field))
    return sizeof (gdouble);
  return field->pspec->value_type == G_TYPE_UINT64 ? sizeof (guint64) : sizeof (gint);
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

GstCufField *
gst_cuf_schema_add (GstCufSchema *schema, GObjectClass *klass, GstCufFields id, GParamSpec *pspec)
{
  g_assert (schema->n_fields < GST_CUF_MAX_FIELDS);
  GstCufField *field = &schema->fields[schema->n_fields++];

  *field = (GstCufField){ id, pspec };
  if (klass)
    gst_cuf_schema_add_alias (schema, klass, id, pspec);
  return field;
}

void
gst_cuf_schema_add_all (
    GstCufSchema *schema, GObjectClass *klass, const GstCufField *fields, gsize count)
{
  for (gsize i = 0; i < count; i++)
    *gst_cuf_schema_add (schema, klass, fields[i].id, fields[i].pspec) = fields[i];
}

void
gst_cuf_schema_add_was_set (GstCufSchema *schema, GstCufField *field, GstCufFields id)
{
  field->was_set = id;
  gst_cuf_schema_add (schema, NULL, id,
      g_param_spec_boolean ("was-set", NULL, NULL, FALSE, G_PARAM_STATIC_STRINGS));
}

void
gst_cuf_schema_add_alias (
    const GstCufSchema *schema, GObjectClass *klass, GstCufFields id, GParamSpec *pspec)
{
  for (guint i = 0; i < schema->n_fields; i++) {
    if (schema->fields[i].id == id)
      g_object_class_install_property (klass, GST_CUF_FIRST_FIELD_PROPERTY + i, pspec);
  }
}

gchar *
gst_cuf_schema_names (const GstCufSchema *schema, GstCufFields fields)
{
  GString *names = g_string_new (NULL);

  GST_CUF_FOR_EACH_FIELD (field, schema) {
    if (field->id & fields)
      g_string_append_printf (names, "%s%s", names->len ? " " : "", field->pspec->name);
  }
  return g_string_free (names, FALSE);
}

static GstCufValues *
values_new_zeroed (const GstCufSchema *schema)
{
  GstCufValues *values = g_malloc0 (sizeof *values + schema->size);

  *values = (GstCufValues){ schema, values + 1 };
  return values;
}

GstCufValues *
gst_cuf_values_new (const GstCufSchema *schema)
{
  GstCufValues *values = values_new_zeroed (schema);

  GST_CUF_FOR_EACH_FIELD (field, schema)
    gst_cuf_values_set (values, field, g_param_spec_get_default_value (field->pspec));
  return values;
}

GstCufValues *
gst_cuf_values_copy (const GstCufValues *values)
{
  GstCufValues *copy = values_new_zeroed (values->schema);

  gst_cuf_values_assign (copy, values, G_MAXUINT64);
  return copy;
}

void
gst_cuf_values_free (GstCufValues *values)
{
  if (!values)
    return;
  GST_CUF_FOR_EACH_FIELD (field, values->schema) {
    if (field->parse)
      text_replace (&FIELD (GstCufText *, values, field), NULL);
  }
  g_free (values);
}

void
gst_cuf_values_set (GstCufValues *values, const GstCufField *field, const GValue *value)
{
  if (field->parse)
    text_replace (
        &FIELD (GstCufText *, values, field), text_new (g_value_get_string (value), field->parse));
  else if (is_double (field))
    FIELD (gdouble, values, field) = g_value_get_double (value);
  else if (G_VALUE_HOLDS_UINT64 (value))
    FIELD (guint64, values, field) = g_value_get_uint64 (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    FIELD (gint, values, field) = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_UINT (value))
    FIELD (guint, values, field) = g_value_get_uint (value);
  else
    FIELD (gint, values, field) =
        G_VALUE_HOLDS_INT (value) ? g_value_get_int (value) : g_value_get_boolean (value);
}

void
gst_cuf_values_get (const GstCufValues *values, const GstCufField *field, GValue *value)
{
  if (field->parse)
    g_value_set_string (value,
        FIELD (GstCufText *, values, field) ? FIELD (GstCufText *, values, field)->text : NULL);
  else if (is_double (field))
    g_value_set_double (value, FIELD (gdouble, values, field));
  else if (G_VALUE_HOLDS_UINT64 (value))
    g_value_set_uint64 (value, FIELD (guint64, values, field));
  else if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, FIELD (gint, values, field));
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, FIELD (guint, values, field));
  else if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, FIELD (gint, values, field));
  else
    g_value_set_boolean (value, FIELD (gint, values, field));
}

gint *
gst_cuf_values_int (const GstCufValues *values, GstCufFields id)
{
  return &MEMBER (gint, values, id);
}

GstCufFields
gst_cuf_values_compare (const GstCufValues *a, const GstCufValues *b)
{
  GstCufFields differing = 0;

  GST_CUF_FOR_EACH_FIELD (field, a->schema) {
    if (memcmp (&FIELD (guint8, a, field), &FIELD (guint8, b, field), field_size (field)) != 0)
      differing |= field->id;
  }
  return differing;
}

void
gst_cuf_values_assign (GstCufValues *to, const GstCufValues *from, GstCufFields fields)
{
  GST_CUF_FOR_EACH_FIELD (field, to->schema) {
    if (!(field->id & fields))
      continue;
    if (field->parse) {
      GstCufText *text = FIELD (GstCufText *, from, field);
      text_replace (&FIELD (GstCufText *, to, field), text ? g_atomic_rc_box_acquire (text) : NULL);
    } else {
      memcpy (&FIELD (guint8, to, field), &FIELD (guint8, from, field), field_size (field));
    }
  }
}

gboolean
gst_cuf_values_check (const GstCufValues *values, const GstCufField *field, CufError *error)
{
  CufError cause = { 0 };

  if (field->parse && FIELD (GstCufText *, values, field))
    cause = FIELD (GstCufText *, values, field)->error;
  else if (field->accept)
    field->accept (FIELD (gint, values, field), &cause);
  return cause.kind == CUF_ERROR_NONE ||
      cuf_reword (error, cause, "bad %s: %s", field->pspec->name, cause.message);
}
