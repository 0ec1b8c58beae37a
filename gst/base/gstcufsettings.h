/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An element's picture properties, as one struct that a table of fields describes.
 *
 * Applications write one copy, and the streaming thread takes another between frames, so a frame
 * sees every value whole and elements need no property code of their own. */
#pragma once

#include "gst/gstcuf.h"

enum {
  GST_CUF_MAX_FIELDS = 24
};

/* What a string property holds: its text, read once when it is set. Immutable and shared. An unset
 * property holds NULL. */
typedef struct {
  gchar *text;
  GBytes *parsed; /* NULL if the text is bad */
  CufError error;
} GstCufText;

/* NULL, with the cause, if the text is bad. */
typedef GBytes *(*GstCufParse) (const gchar *text, CufError *error);

/* The parsed form of a property, or NULL if it is unset or bad. */
gconstpointer gst_cuf_text_get (const GstCufText *text);

/* A field is a gdouble, a GstCufText pointer or, for any other type, a 32-bit integer. */
typedef struct {
  GParamSpec *pspec;
  gsize offset;
  GstCufParse parse;                                /* for a string */
  gboolean (*accept) (gint value, CufError *error); /* optional, for an integer */
} GstCufField;

typedef struct {
  gsize size;
  guint n_fields;
  GstCufField fields[GST_CUF_MAX_FIELDS];
} GstCufSchema;

/* With every default. */
gpointer gst_cuf_settings_new (const GstCufSchema *schema);
gpointer gst_cuf_settings_copy (const GstCufSchema *schema, gconstpointer settings);
void gst_cuf_settings_free (const GstCufSchema *schema, gpointer settings);

/* Setting a string parses it, which can mean reading a file. */
void gst_cuf_field_set (const GstCufField *field, gpointer settings, const GValue *value);
void gst_cuf_field_get (const GstCufField *field, gconstpointer settings, GValue *value);
void gst_cuf_field_assign (const GstCufField *field, gpointer to, gconstpointer from);
gboolean gst_cuf_field_equal (const GstCufField *field, gconstpointer a, gconstpointer b);

/* Whether the value is good in itself. The message names the property. */
gboolean gst_cuf_field_check (const GstCufField *field, gconstpointer settings, CufError *error);
