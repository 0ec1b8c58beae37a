/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufxml.h"

#include <string.h>

#define SPACES " \t\r\n"

enum {
  /* GMarkup puts those of an element on the stack. */
  MAX_ATTRIBUTES = 10000
};

typedef struct {
  GstCufTree *tree;
  GstCufNode *open[1 + GST_CUF_MAX_DEPTH]; /* the document, then the elements within each other */
  gint depth;
  GString *text; /* since the last tag */
} Builder;

static void
set_value (GstCufTree *tree, GstCufNode *node, const gchar *text)
{
  g_autofree gchar *value = g_strstrip (g_strdup (text));
  const gssize length = (gssize) strlen (value);

  node->first = NULL;
  if (length >= 2 && value[0] == '"' && value[length - 1] == '"') {
    node->text = gst_cuf_tree_keep (tree, value + 1, length - 2);
  } else if (g_ascii_isalpha (*value) || !strpbrk (value, SPACES)) {
    node->text = gst_cuf_tree_keep (tree, value, length);
  } else {
    for (const gchar *at = value; *at; at += strspn (at, SPACES)) {
      const gssize word = (gssize) strcspn (at, SPACES);

      gst_cuf_tree_add (tree, node,
          (GstCufNode){ .text = gst_cuf_tree_keep (tree, at, word), .line = node->line });
      at += word;
    }
  }
}

static void
start_element (GMarkupParseContext *context, const gchar *name, const gchar **attributes,
    const gchar **values, gpointer data, GError **error)
{
  Builder *builder = data;
  GstCufTree *tree = builder->tree;
  gint line;

  g_markup_parse_context_get_position (context, &line, NULL);
  if (builder->depth == GST_CUF_MAX_DEPTH) {
    g_set_error (error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT,
        "line %d is nested more than %d deep", line, GST_CUF_MAX_DEPTH);
    return;
  }

  GstCufNode *node = gst_cuf_tree_add (tree, builder->open[builder->depth],
      (GstCufNode){ .key = g_str_equal (name, "_") ? NULL : gst_cuf_tree_keep (tree, name, -1),
          .line = line });
  builder->open[++builder->depth] = node;
  g_string_truncate (builder->text, 0);

  for (; *attributes; attributes++, values++) {
    const GstCufNode attribute = { .key = gst_cuf_tree_keep (tree, *attributes, -1), .line = line };

    if (!g_str_equal (*attributes, "type_id"))
      set_value (tree, gst_cuf_tree_add (tree, node, attribute), *values);
    else if (g_str_equal (*values, "binary"))
      node->flaw = GST_CUF_FLAW_BASE64;
  }
}

static void
end_element (GMarkupParseContext *context, const gchar *name, gpointer data, GError **error)
{
  Builder *builder = data;
  GstCufNode *node = builder->open[builder->depth--];

  if (!node->first || strspn (builder->text->str, SPACES) < builder->text->len)
    set_value (builder->tree, node, builder->text->str);
  g_string_truncate (builder->text, 0);
}

static void
add_text (
    GMarkupParseContext *context, const gchar *text, gsize length, gpointer data, GError **error)
{
  g_string_append_len (((Builder *) data)->text, text, (gssize) length);
}

const GstCufNode *
gst_cuf_xml_parse (GstCufTree *tree, const gchar *text, CufError *error)
{
  static const GMarkupParser parser = { start_element, end_element, add_text };
  GstCufNode document = { 0 };
  g_autoptr (GString) pending = g_string_new (NULL);
  Builder builder = { tree, { &document }, 0, pending };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &builder, NULL);
  g_autoptr (GError) cause = NULL;
  gsize attributes = 0;

  for (const gchar *at = text; *at; at++)
    attributes += *at == '=';
  if (attributes > MAX_ATTRIBUTES)
    cuf_error_set (error, CUF_ERROR_INVALID, "it has more than %d attributes", MAX_ATTRIBUTES);
  else if (!g_markup_parse_context_parse (context, text, -1, &cause) ||
      !g_markup_parse_context_end_parse (context, &cause))
    cuf_error_set (error, CUF_ERROR_INVALID, "it is truncated or not XML: %s", cause->message);
  else if (!document.first || document.first->next)
    cuf_error_set (error, CUF_ERROR_INVALID, "its XML does not have one outermost element");
  else
    return document.first;
  return NULL;
}
