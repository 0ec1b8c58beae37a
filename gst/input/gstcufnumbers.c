/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufnumbers.h"

#include <math.h>
#include <string.h>

#define SPACES " \t\r\n"
#define OPENING "[(<"
#define CLOSING "])>"
#define DELIMITERS SPACES ",;" OPENING CLOSING
#define NAME G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._"

enum {
  MAX_QUOTED = 32
};

/* What the text would hold if each comma between two digits were a decimal point. */
typedef struct {
  gint commas;
  gboolean possible;
  gboolean in_fraction;
} DecimalCommas;

gboolean
gst_cuf_number_parse (const gchar *text, gsize length, gdouble *value, CufError *error)
{
  g_autofree gchar *token = g_strndup (text, length);
  gchar *end;

  *value = g_ascii_strtod (token, &end);
  if (length > 0 && end == token + length && isinf (*value))
    return cuf_invalid (error, "\"%.*s\" is infinite", MAX_QUOTED, token);
  if (length == 0 || end != token + length || strspn (token, G_CSET_DIGITS "+-.eE") != length)
    return cuf_invalid (error, "\"%.*s\" is not a number", MAX_QUOTED, token);
  return TRUE;
}

/* g_str_has_prefix() may take the length of all the text, at every number of a list. */
static gboolean
starts_with (const gchar *text, const gchar *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

/* The length of what NumPy and PyTorch print around numbers: `np.float64(`, `array(`, `tensor(` or
 * `dtype=float32`. */
static gsize
decoration_length (const gchar *text)
{
  const gsize name = g_ascii_isalpha (*text) ? strspn (text, NAME) : 0;

  if (starts_with (text, "dtype="))
    return strlen ("dtype=") + strspn (text + strlen ("dtype="), NAME "'\"<");
  if (starts_with (text, "np.float") || starts_with (text, "numpy.float") ||
      starts_with (text, "np.int") || starts_with (text, "numpy.int"))
    return name;
  if (name > 0 && text[name] == '(' &&
      (starts_with (text, "np.") || starts_with (text, "numpy.") || starts_with (text, "array(") ||
          starts_with (text, "matrix(") || starts_with (text, "tensor(")))
    return name;
  return 0;
}

gboolean
gst_cuf_token_read (const gchar *text, GstCufToken *token, CufError *error)
{
  if (*text == ',' && text[1 + strspn (text + 1, SPACES)] == ',')
    return cuf_invalid (error, "a number is missing between two commas");

  *token = (GstCufToken){ GST_CUF_TOKEN_FILLER,
    strchr (DELIMITERS, *text) ? 1 : decoration_length (text) };
  if (strchr (OPENING, *text))
    token->kind = GST_CUF_TOKEN_OPEN;
  else if (strchr (CLOSING, *text))
    token->kind = GST_CUF_TOKEN_CLOSE;
  if (token->length > 0)
    return TRUE;

  *token = (GstCufToken){ GST_CUF_TOKEN_NUMBER, strcspn (text, DELIMITERS) };
  return gst_cuf_number_parse (text, token->length, &token->value, error);
}

static void
watch_commas (DecimalCommas *decimal, const gchar *token, gsize length)
{
  const gboolean before_comma = token[length] == ',' && g_ascii_isdigit (token[length + 1]);

  if (memchr (token, '.', length) || (before_comma && decimal->in_fraction))
    decimal->possible = FALSE;
  decimal->commas += before_comma;
  decimal->in_fraction = before_comma;
}

gboolean
gst_cuf_count_is_allowed (const gint *counts, gint count)
{
  while (*counts && *counts != count)
    counts++;
  return *counts != 0;
}

static gboolean
check_count (const gint *counts, gint count, const DecimalCommas *decimal, CufError *error)
{
  const gboolean suspect = decimal->possible && decimal->commas > 0;

  if (suspect && gst_cuf_count_is_allowed (counts, count - decimal->commas))
    return cuf_invalid (error,
        "it seems to have a decimal comma: write 0.5, not 0,5, or put a space after a comma "
        "between two numbers");
  if (gst_cuf_count_is_allowed (counts, count))
    return TRUE;

  g_autoptr (GString) wanted = g_string_new (NULL);
  for (const gint *at = counts; *at; at++)
    g_string_append_printf (wanted, "%s%d", at == counts ? "" : at[1] ? ", " : " or ", *at);
  return cuf_invalid (error, "it needs %s numbers, and has %d%s", wanted->str, count,
      suspect ? " (a decimal comma splits a number in two)" : "");
}

gboolean
gst_cuf_numbers_parse (
    const gchar *text, const gint *counts, GstCufNumbers *numbers, CufError *error)
{
  DecimalCommas decimal = { .possible = TRUE };
  gint count = 0;

  for (GstCufToken token; *text; text += token.length) {
    if (!gst_cuf_token_read (text, &token, error))
      return FALSE;
    if (token.kind != GST_CUF_TOKEN_NUMBER)
      continue;
    watch_commas (&decimal, text, token.length);
    if (count < GST_CUF_MAX_NUMBERS)
      numbers->values[count] = token.value;
    count++;
  }
  numbers->count = MIN (count, GST_CUF_MAX_NUMBERS);
  return check_count (counts, count, &decimal, error);
}

GBytes *
gst_cuf_parse_list (const gchar *text, guint most, CufError *error)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gdouble));

  for (GstCufToken token; *text; text += token.length) {
    if (!gst_cuf_token_read (text, &token, error))
      return NULL;
    if (token.kind == GST_CUF_TOKEN_NUMBER &&
        g_array_append_val (values, token.value)->len > most) {
      cuf_error_set (error, CUF_ERROR_INVALID, "it has more than %u numbers", most);
      return NULL;
    }
  }
  return g_bytes_new (values->data, values->len * sizeof (gdouble));
}

GBytes *
gst_cuf_parse_tiles (const gchar *text, gint most, CufError *error)
{
  g_auto (GStrv) parts = g_regex_split_simple (
      "^\\s*(\\d{1,4})\\s*(?:[xX]|\u00d7)\\s*(\\d{1,4})\\s*$", text, G_REGEX_RAW, 0);
  const GstCufTiles tiles = g_strv_length (parts) >= 3
      ? (GstCufTiles){ (gint) g_ascii_strtoll (parts[1], NULL, 10),
          (gint) g_ascii_strtoll (parts[2], NULL, 10) }
      : (GstCufTiles){ 0 };

  if (MIN (tiles.columns, tiles.rows) >= 1 && MAX (tiles.columns, tiles.rows) <= most)
    return g_bytes_new (&tiles, sizeof tiles);
  cuf_error_set (error, CUF_ERROR_INVALID, "give columns and rows from 1 to %d, as in 3x2", most);
  return NULL;
}
