/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufyaml.h"

enum {
  MAX_FILE_BYTES = 4 << 20,
  MAX_DEPTH = 32,
  MAX_ANCHORS = 1000
};

/* OpenCV's first line, %YAML:1.0, is not valid YAML. No version of it matters here. */
#define OPENCV_DIRECTIVE "%YAML"

/* OpenCV also escapes apostrophes, which YAML does not allow, and appends to a file by starting
 * another document. */
static void
mend_opencv_text (gchar *text)
{
  for (gchar *at = text; (at = strchr (at, '\\')) && at[1]; at += 2) {
    if (at[1] == '\'')
      *at = '\'';
  }
  for (gchar *line = text; (line = strchr (line, '\n'));) {
    line++;
    if ((g_str_has_prefix (line, "---") || g_str_has_prefix (line, "...")) &&
        strchr ("\r\n", line[3]))
      *line = '#';
  }
}

static gchar *
read_text (FILE *file, guint64 size, CufError *error)
{
  if (size > MAX_FILE_BYTES) {
    cuf_error_set (error, CUF_ERROR_INVALID,
        "it has %" G_GUINT64_FORMAT " bytes, and the limit is %d", size, MAX_FILE_BYTES);
    return NULL;
  }

  g_autofree gchar *text = g_malloc0 (size + 1);
  if (fread (text, 1, size, file) < size || strlen (text) < size) {
    cuf_error_set (error, CUF_ERROR_INVALID, "it is not UTF-8 text");
    return NULL;
  }

  const gchar *start = text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0);
  if (g_str_has_prefix (start, "<?xml")) {
    cuf_error_set (
        error, CUF_ERROR_INVALID, "it is XML; have OpenCV write it to a name that ends in .yaml");
    return NULL;
  }
  gchar *directive = strstr (start, OPENCV_DIRECTIVE);
  if (directive && (directive == start || strchr ("\r\n", directive[-1]))) {
    *directive = '#';
    if (directive[strlen (OPENCV_DIRECTIVE)] == ':' || strstr (directive, "!!opencv-"))
      mend_opencv_text (directive);
  }
  return g_strdup (start);
}

static void
open_parser (yaml_parser_t *parser, const gchar *text)
{
  if (!yaml_parser_initialize (parser))
    g_error ("out of memory");
  yaml_parser_set_input_string (parser, (const guchar *) text, strlen (text));
}

static gboolean
syntax_error (const yaml_parser_t *parser, CufError *error)
{
  return cuf_invalid (error, "it is truncated or not YAML: line %zu: %s",
      parser->problem_mark.line + 1, parser->problem ? parser->problem : "out of memory");
}

typedef struct {
  gint depth, anchors, documents;
} Tally;

static gboolean
count_event (const yaml_event_t *event, Tally *tally, CufError *error)
{
  if (event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT) {
    tally->documents += tally->depth++ == 0;
    tally->anchors +=
        (event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                 : event->data.sequence_start.anchor) != NULL;
  } else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT) {
    tally->depth--;
  } else if (event->type == YAML_SCALAR_EVENT) {
    tally->anchors += event->data.scalar.anchor != NULL;
  }

  if (tally->depth > MAX_DEPTH)
    return cuf_invalid (
        error, "line %zu is nested more than %d deep", event->start_mark.line + 1, MAX_DEPTH);
  if (tally->anchors > MAX_ANCHORS)
    return cuf_invalid (error, "it has more than %d anchors", MAX_ANCHORS);
  if (tally->documents > 1)
    return cuf_invalid (
        error, "it is ambiguous: a second document starts at line %zu", event->start_mark.line + 1);
  return TRUE;
}

/* A pass that builds nothing, so that no file can make the loader slow. */
static gboolean
check_limits (const gchar *text, CufError *error)
{
  Tally tally = { 0 };
  yaml_parser_t parser;
  yaml_event_t event;
  gboolean good = TRUE;

  open_parser (&parser, text);
  for (gboolean ended = FALSE; good && !ended; yaml_event_delete (&event)) {
    good = yaml_parser_parse (&parser, &event) ? count_event (&event, &tally, error)
                                               : syntax_error (&parser, error);
    ended = event.type == YAML_STREAM_END_EVENT;
  }
  yaml_parser_delete (&parser);
  return good;
}

gboolean
gst_cuf_yaml_load (FILE *file, guint64 size, yaml_document_t *document, CufError *error)
{
  g_autofree gchar *text = read_text (file, size, error);
  yaml_parser_t parser;

  if (!text || !check_limits (text, error))
    return FALSE;
  open_parser (&parser, text);
  const gboolean loaded = yaml_parser_load (&parser, document) || syntax_error (&parser, error);
  yaml_parser_delete (&parser);
  return loaded;
}

const gchar *
gst_cuf_yaml_text (const yaml_node_t *node)
{
  return node && node->type == YAML_SCALAR_NODE ? (const gchar *) node->data.scalar.value : NULL;
}

static gboolean
add_number (const yaml_node_t *node, GstCufNumbers *numbers, CufError *error)
{
  const gchar *text = gst_cuf_yaml_text (node);

  if (!text)
    return cuf_invalid (error, "line %zu holds no number", node->start_mark.line + 1);
  if (g_str_has_suffix ((const gchar *) node->tag, ":binary"))
    return cuf_invalid (error, "it is in base64; have OpenCV write it without FILE_STORAGE_BASE64");
  if (numbers->count == GST_CUF_MAX_NUMBERS)
    return cuf_invalid (error, "it has more than %d numbers", GST_CUF_MAX_NUMBERS);
  return gst_cuf_number_parse (text, strlen (text), &numbers->values[numbers->count++], error);
}

static gboolean
add_list (
    yaml_document_t *document, const yaml_node_t *node, GstCufYamlMatrix *matrix, CufError *error)
{
  if (node->type != YAML_SEQUENCE_NODE)
    return add_number (node, &matrix->numbers, error);

  for (const yaml_node_item_t *item = node->data.sequence.items.start;
       item < node->data.sequence.items.top; item++) {
    const yaml_node_t *row = yaml_document_get_node (document, *item);

    if (row->type != YAML_SEQUENCE_NODE) {
      if (!add_number (row, &matrix->numbers, error))
        return FALSE;
      continue;
    }
    matrix->rows++;
    for (const yaml_node_item_t *cell = row->data.sequence.items.start;
         cell < row->data.sequence.items.top; cell++) {
      if (!add_number (yaml_document_get_node (document, *cell), &matrix->numbers, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
gst_cuf_yaml_matrix (
    yaml_document_t *document, const yaml_node_t *node, GstCufYamlMatrix *matrix, CufError *error)
{
  GstCufNumbers rows = { 0 }, columns = { 0 };
  gint lists = 0;

  *matrix = (GstCufYamlMatrix){ 0 };
  if (node->type != YAML_MAPPING_NODE)
    return add_list (document, node, matrix, error);

  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    const gchar *key = gst_cuf_yaml_text (yaml_document_get_node (document, pair->key));
    const yaml_node_t *value = yaml_document_get_node (document, pair->value);

    lists += g_strcmp0 (key, "data") == 0;
    if ((g_strcmp0 (key, "data") == 0 && !add_list (document, value, matrix, error)) ||
        (g_strcmp0 (key, "rows") == 0 && !add_number (value, &rows, error)) ||
        (g_strcmp0 (key, "cols") == 0 && !add_number (value, &columns, error)))
      return FALSE;
  }
  if (lists != 1)
    return cuf_invalid (error, "it has %s data", lists ? "more than one list of" : "no");
  if (rows.count == 0 || columns.count == 0)
    return TRUE;
  if (rows.values[0] * columns.values[0] != matrix->numbers.count)
    return cuf_invalid (error, "it has %d numbers for %g rows and %g columns",
        matrix->numbers.count, rows.values[0], columns.values[0]);
  matrix->rows = (gint) CLAMP (rows.values[0], 0, GST_CUF_MAX_NUMBERS);
  return TRUE;
}
