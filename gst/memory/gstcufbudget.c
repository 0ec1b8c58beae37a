/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufbudget.h"

gsize
gst_cuf_budget (const gchar *variable, gsize by_default)
{
  const gchar *text = g_getenv (variable);
  guint64 mebibytes;

  if (!text || !*text)
    return by_default;
  if (g_ascii_string_to_unsigned (text, 10, 0, G_MAXSIZE >> 20, &mebibytes, NULL))
    return mebibytes << 20;
  g_printerr ("cudafilters: %s is \"%s\", not a whole number of MiB; using %zu\n", variable, text,
      by_default >> 20);
  return by_default;
}
