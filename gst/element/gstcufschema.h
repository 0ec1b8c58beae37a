/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A schema describes a plain struct of settings, field by field, so that a class needs no property
 * code of its own. A set of values is one such struct. */
#pragma once

#include "gst/gstcuf.h"

enum {
  GST_CUF_MAX_FIELDS = 40,
  /* The fields' property ids start here. A class is free to use those below. */
  GST_CUF_FIRST_FIELD_PROPERTY = 100,
};

/* The flags of a setting that may change while playing, and of one that a GstController can drive
 * as well. */
#define GST_CUF_PARAM_TEXT (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CUF_PARAM (GST_CUF_PARAM_TEXT | GST_PARAM_CONTROLLABLE)

/* A field's id is a bit, which its place in the struct gives. So `|` makes a set of fields. */
typedef guint64 GstCufFields;
#define GST_CUF_FIELD(Type, member) \
  ((GstCufFields) 1 << G_STRUCT_OFFSET (Type, member) / sizeof (gint))

/* What a string field holds: its text, read once when it is set. Immutable and shared. An unset
 * field holds NULL. */
typedef struct {
  gchar *text;
  GBytes *parsed; /* NULL if the text is bad */
  CufError error;
} GstCufText;

/* NULL, with the cause, if the text is bad. */
typedef GBytes *(*GstCufParse) (const gchar *text, CufError *error);

/* The parsed form of a field, or NULL if it is unset or bad. */
gconstpointer gst_cuf_text_get (const GstCufText *text);

static inline GBytes *
gst_cuf_text_bytes (const GstCufText *text)
{
  return text ? text->parsed : NULL;
}

/* A field is a gdouble, a guint64, a GstCufText pointer, or else a 32-bit integer. */
typedef struct {
  GstCufFields id;
  GParamSpec *pspec;
  GstCufParse parse;                                /* for a string */
  gboolean (*accept) (gint value, CufError *error); /* optional, for an integer */
  GstCufFields was_set;                             /* optional: see gst_cuf_schema_add_was_set() */
} GstCufField;

/* Lives in a class struct, so that a subclass starts with its parent's fields. */
typedef struct {
  gsize size; /* of the struct */
  guint n_fields;
  GstCufField fields[GST_CUF_MAX_FIELDS];
} GstCufSchema;

#define GST_CUF_FOR_EACH_FIELD(field, schema) \
  for (const GstCufField *(field) = (schema)->fields; \
       (field) < (schema)->fields + (schema)->n_fields; (field)++)

/* Adds a field, and installs it as a property of `klass`. If that is NULL, the field is one that
 * only the object itself sets. */
GstCufField *gst_cuf_schema_add (
    GstCufSchema *schema, GObjectClass *klass, GstCufFields id, GParamSpec *pspec);
void gst_cuf_schema_add_all (
    GstCufSchema *schema, GObjectClass *klass, const GstCufField *fields, gsize count);
/* Adds a boolean field that tells whether `field` has been set, if only to its default. */
void gst_cuf_schema_add_was_set (GstCufSchema *schema, GstCufField *field, GstCufFields id);
/* Installs a second property for a field that has been added. */
void gst_cuf_schema_add_alias (
    const GstCufSchema *schema, GObjectClass *klass, GstCufFields id, GParamSpec *pspec);

/* The names of some fields, between spaces. */
gchar *gst_cuf_schema_names (const GstCufSchema *schema, GstCufFields fields);

typedef struct {
  const GstCufSchema *schema;
  gpointer data; /* the struct */
} GstCufValues;

/* With every default. */
GstCufValues *gst_cuf_values_new (const GstCufSchema *schema);
GstCufValues *gst_cuf_values_copy (const GstCufValues *values);
void gst_cuf_values_free (GstCufValues *values);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCufValues, gst_cuf_values_free)

/* Setting a string parses it, which can mean reading a file. */
void gst_cuf_values_set (GstCufValues *values, const GstCufField *field, const GValue *value);
void gst_cuf_values_get (const GstCufValues *values, const GstCufField *field, GValue *value);
gint *gst_cuf_values_int (const GstCufValues *values, GstCufFields id);

/* The fields in which the two differ. */
GstCufFields gst_cuf_values_compare (const GstCufValues *a, const GstCufValues *b);
void gst_cuf_values_assign (GstCufValues *to, const GstCufValues *from, GstCufFields fields);

/* Whether a field's value is good in itself. The message names the property. */
gboolean gst_cuf_values_check (
    const GstCufValues *values, const GstCufField *field, CufError *error);
