/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/camera/gstcufpasswords.h"

#define HIDDEN "***"

/* One before the host reaches to the last @, since users forget to escape. A parser would refuse
 * such a URI. That @ may also belong to a parameter of the path or the query. */
#define PARAMETER "(?:pass\\w*|pwd?|secret|token|key)="
#define BEFORE_HOST "^(?:[^:/]*://)?+[^:]*:\\K(?:(?:(?!" PARAMETER ").)+|[^/?]+)(?=@)"

static GRegex *
passwords_regex_new (void)
{
  return g_regex_new (BEFORE_HOST "|" PARAMETER "\\K[^&;]+",
      G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
}

gchar *
gst_cuf_passwords_hide_in_uri (const gchar *uri)
{
  g_autoptr (GRegex) regex = passwords_regex_new ();

  return uri ? g_regex_replace_literal (regex, uri, -1, 0, HIDDEN, 0, NULL) : NULL;
}

gchar *
gst_cuf_passwords_hide_in_text (const gchar *text, const gchar *uri)
{
  g_autoptr (GRegex) regex = passwords_regex_new ();
  g_autoptr (GMatchInfo) match = NULL;
  GString *hidden = g_string_new (text);

  for (g_regex_match (regex, uri, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree gchar *password = g_match_info_fetch (match, 0);
    g_autofree gchar *unescaped = g_uri_unescape_string (password, NULL);

    g_string_replace (hidden, password, HIDDEN, 0);
    if (unescaped)
      g_string_replace (hidden, unescaped, HIDDEN, 0);
  }
  return g_string_free (hidden, FALSE);
}
