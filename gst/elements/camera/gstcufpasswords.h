/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the passwords of a URI out of what is printed. */
#pragma once

#include <glib.h>

/* The URI, which need not be valid, with *** for each password. NULL gives NULL. */
gchar *gst_cuf_passwords_hide_in_uri (const gchar *uri);
/* The text with *** wherever it has one of the URI's passwords. */
gchar *gst_cuf_passwords_hide_in_text (const gchar *text, const gchar *uri);
