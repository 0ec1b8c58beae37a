/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of names, in the forms in which people keep a model's classes. */
#pragma once

#include <glib.h>

#include "common/error.h"

enum {
  GST_CUF_MAX_NAMES = 65536
};

/* The names by their numbers, with an empty string for a number that has none. NULL, with the
 * cause, if the text is bad or could be read in two ways. */
GPtrArray *gst_cuf_name_list_parse (const gchar *text, CufError *error);
