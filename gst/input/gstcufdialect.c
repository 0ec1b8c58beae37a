/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufdialect.h"

#include <string.h>

#define SPACES " \t\r\n"
#define KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-."

/* OpenCV's first line, %YAML:1.0, is not valid YAML. No version of it matters here. */
#define DIRECTIVE "%YAML"

/* OpenCV escapes apostrophes, and appends to a file by starting another document. */
static void
mend_opencv_text (gchar *text)
{
  for (gchar *at = text; *at; at++) {
    if (at[0] == '\\' && at[1] == '\'')
      *at = '\'';
    else if (at[0] == '\\' && at[1] == '\\')
      at++;
    else if (*at == '\n' && (strncmp (at + 1, "---", 3) == 0 || strncmp (at + 1, "...", 3) == 0) &&
        strchr ("\r\n", at[4]))
      at[1] = '#';
  }
}

/* The value of an escape \uXXXX, or 0. */
static guint
escaped_unit (const gchar *text)
{
  guint unit = 0;

  if (text[0] != '\\' || text[1] != 'u')
    return 0;
  for (gint i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit (text[i]))
      return 0;
    unit = unit << 4 | g_ascii_xdigit_value (text[i]);
  }
  return unit;
}

/* JSON escapes an emoji in two halves, which YAML refuses. A lone half stands for no character. */
static void
mend_surrogates (gchar *text)
{
  gchar *to = text;

  for (const gchar *at = text; *at;) {
    const guint high = escaped_unit (at), low = high ? escaped_unit (at + 6) : 0;
    const gboolean is_pair = (high & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00;

    if ((high & 0xf800) == 0xd800) {
      at += is_pair ? 12 : 6;
      to += g_unichar_to_utf8 (
          is_pair ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : 0xfffd, to);
      continue;
    }
    if (at[0] == '\\' && at[1] == '\\')
      *to++ = *at++;
    *to++ = *at++;
  }
  *to = '\0';
}

static gsize
quoted_length (const gchar *text)
{
  gsize length = 1;

  while (text[length] && text[length] != *text)
    length += *text == '"' && text[length] == '\\' && text[length + 1] ? 2 : 1;
  return length + (text[length] != '\0');
}

static gsize
plain_length (const gchar *text, gboolean in_brackets)
{
  gsize length = 1;

  while (!strchr (in_brackets ? "\r\n,[]{}" : "\r\n", text[length]) &&
      !(text[length] == ':' && strchr (SPACES "[{", text[length + 1])) &&
      !(text[length] == '#' && text[length - 1] == ' '))
    length++;
  return length;
}

/* The length of a bare key, if a value follows its colon at once. A path or a URL is none, and a
 * no-break space is left for the parser to refuse. */
static gsize
tight_key_length (const gchar *text)
{
  const gsize length = g_ascii_isalpha (*text) || *text == '_' ? strspn (text, KEY_CHARACTERS) : 0;

  return text[length] == ':' && !strchr (SPACES "/\\:\xc2", text[length + 1]) ? length : 0;
}

/* Puts a space after each key's colon, and turns the comments of OpenCV's JSON into YAML's. It
 * follows just enough of the syntax to leave values alone. */
static gchar *
mend_tokens (const gchar *at)
{
  GString *mended = g_string_new (NULL);
  gboolean in_value = FALSE;
  gsize brackets = 0;

  for (gsize length; *at; at += length) {
    if (!in_value && (length = tight_key_length (at))) {
      g_string_append (g_string_append_len (mended, at, (gssize) length++), ": ");
      in_value = TRUE;
      continue;
    }

    if (*at == '#' ||
        ((brackets || !in_value) && at[0] == '/' && at[1] == '/' && strchr (SPACES, at[2]))) {
      g_string_append (mended, *at == '#' ? "" : " #");
      length = strcspn (at, "\r\n");
    } else if (*at == '"' || *at == '\'') {
      length = quoted_length (at);
    } else if (*at == '!' || *at == '&') {
      length = strcspn (at, SPACES ",[]{}");
    } else if (strchr (SPACES ",:[]{}", *at) || (*at == '-' && at[1] == ' ')) {
      length = 1;
      brackets += *at == '[' || *at == '{';
      brackets -= brackets && (*at == ']' || *at == '}');
      in_value = *at == ':' || (in_value && !strchr ("\r\n,{", *at));
    } else {
      length = plain_length (at, brackets > 0);
    }
    g_string_append_len (mended, at, (gssize) length);
  }
  return g_string_free (mended, FALSE);
}

gchar *
gst_cuf_dialect_to_yaml (const gchar *text)
{
  g_autofree gchar *copy = g_strdup (text);
  gchar *directive = strstr (copy, DIRECTIVE);

  if (directive && (directive == copy || strchr ("\r\n", directive[-1]))) {
    *directive = '#';
    if (directive[strlen (DIRECTIVE)] == ':' || strstr (directive, "!!opencv-"))
      mend_opencv_text (directive);
  }
  mend_surrogates (copy);
  return mend_tokens (copy);
}
