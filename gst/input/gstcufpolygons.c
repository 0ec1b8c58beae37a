/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufpolygons.h"

#include <math.h>
#include <string.h>

#include "gst/input/gstcufnumbers.h"

enum {
  LEAST_NUMBERS = 6, /* of a polygon */
  MAX_DEPTH = 16,    /* of brackets */
};

typedef struct {
  CufPolygons *polygons;
  gint n_numbers;
  gint depth;
  gint opened_at[MAX_DEPTH]; /* how many numbers came before each open bracket */
  gint line_start;           /* how many came before the current line, or the last semicolon */
  gint n_lines;              /* of the current polygon, that have numbers */
  gboolean has_short_line;   /* among those, which could be no polygon by itself */
} Reader;

/* How many numbers belong to polygons that have ended. */
static gint
finished_numbers (const Reader *reader)
{
  return 2 * reader->polygons->starts[reader->polygons->count];
}

static gboolean
add_number (Reader *reader, gdouble value, CufError *error)
{
  if (reader->n_numbers == 2 * CUF_MAX_POLYGON_POINTS)
    return cuf_invalid (error, "it has more than %d points", CUF_MAX_POLYGON_POINTS);
  if (fabs (value) > CUF_MAX_POLYGON_COORDINATE)
    return cuf_invalid (
        error, "a coordinate is more than %d pixels from 0", CUF_MAX_POLYGON_COORDINATE);

  CufPoint *point = &reader->polygons->points[reader->n_numbers / 2];
  *(reader->n_numbers++ % 2 ? &point->y : &point->x) = value;
  return TRUE;
}

static void
end_line (Reader *reader, gint end)
{
  const gint count = end - MAX (reader->line_start, finished_numbers (reader));

  reader->n_lines += count > 0;
  reader->has_short_line |= count > 0 && (count % 2 != 0 || count < LEAST_NUMBERS);
  reader->line_start = end;
}

/* Those before number `end` that belong to none yet make one. */
static gboolean
end_polygon (Reader *reader, gint end, CufError *error)
{
  CufPolygons *polygons = reader->polygons;
  const gint count = end - finished_numbers (reader);

  if (count <= 0)
    return TRUE;
  if (count % 2 != 0 || count < LEAST_NUMBERS)
    return cuf_invalid (error, "polygon %d needs three or more x y pairs, and has %d numbers",
        polygons->count + 1, count);
  end_line (reader, end);
  if (reader->n_lines > 1 && !reader->has_short_line)
    return cuf_invalid (error,
        "polygon %d has %d lines, each of which could be a polygon; put | between them, or else "
        "brackets around them all",
        polygons->count + 1, reader->n_lines);
  reader->n_lines = 0;
  reader->has_short_line = FALSE;
  polygons->starts[++polygons->count] = end / 2;
  return TRUE;
}

static gboolean
open_bracket (Reader *reader, CufError *error)
{
  if (reader->depth == MAX_DEPTH)
    return cuf_invalid (error, "its brackets are more than %d deep", MAX_DEPTH);
  reader->opened_at[reader->depth++] = reader->n_numbers;
  return TRUE;
}

/* Brackets hold a number, a point, a polygon or several. What comes before them is no part of
 * their polygon. */
static gboolean
close_bracket (Reader *reader, CufError *error)
{
  const gint opened_at = reader->depth > 0 ? reader->opened_at[--reader->depth] : 0;
  const gint held = reader->n_numbers - MAX (opened_at, finished_numbers (reader));

  if (held > 2 && held < LEAST_NUMBERS)
    return cuf_invalid (
        error, "the %d numbers in a pair of brackets are neither a point nor a polygon", held);
  return held <= 2 ||
      (end_polygon (reader, opened_at, error) && end_polygon (reader, reader->n_numbers, error));
}

static gboolean
read_list (Reader *reader, const gchar *text, CufError *error)
{
  for (GstCufToken token; *text; text += token.length) {
    if (!gst_cuf_token_read (text, &token, error) ||
        (token.kind == GST_CUF_TOKEN_NUMBER && !add_number (reader, token.value, error)) ||
        (token.kind == GST_CUF_TOKEN_OPEN && !open_bracket (reader, error)) ||
        (token.kind == GST_CUF_TOKEN_CLOSE && !close_bracket (reader, error)))
      return FALSE;
    if (reader->depth == 0 && strchr ("\r\n;", *text))
      end_line (reader, reader->n_numbers);
  }
  return end_polygon (reader, reader->n_numbers, error);
}

GBytes *
gst_cuf_parse_polygons (const gchar *text, CufError *error)
{
  g_autofree CufPolygons *polygons = g_new0 (CufPolygons, 1);
  Reader reader = { polygons };

  for (gsize length; *text; text += length + (text[length] == '|')) {
    length = strcspn (text, "|");
    g_autofree gchar *list = g_strndup (text, length);

    if (!read_list (&reader, list, error))
      return NULL;
  }
  return g_bytes_new_take (g_steal_pointer (&polygons), sizeof (CufPolygons));
}

static gboolean
read_line (Reader *reader, const gchar *text, CufError *error)
{
  const gint number = reader->polygons->count + 1;
  g_autoptr (GBytes) list = gst_cuf_parse_list (text, 2 * CUF_MAX_POLYGON_POINTS, error);
  gsize size = 0;
  const gdouble *ends = list ? g_bytes_get_data (list, &size) : NULL;

  if (!list)
    return FALSE;
  if (size != 4 * sizeof *ends)
    return cuf_invalid (error,
        "line %d needs x1 y1 x2 y2, and has %zu numbers; put | between lines", number,
        size / sizeof *ends);
  if (ends[0] == ends[2] && ends[1] == ends[3])
    return cuf_invalid (error, "line %d ends where it starts", number);
  for (gint i = 0; i < LEAST_NUMBERS; i++) {
    if (!add_number (reader, ends[i < 4 ? i : i - 2], error))
      return FALSE;
  }
  return end_polygon (reader, reader->n_numbers, error);
}

GBytes *
gst_cuf_parse_lines (const gchar *text, CufError *error)
{
  g_autofree CufPolygons *polygons = g_new0 (CufPolygons, 1);
  g_auto (GStrv) lines = g_strsplit (text, "|", -1);
  Reader reader = { polygons };

  for (gchar **line = lines; *line; line++) {
    if (*g_strstrip (*line) && !read_line (&reader, *line, error))
      return NULL;
  }
  return g_bytes_new_take (g_steal_pointer (&polygons), sizeof (CufPolygons));
}
