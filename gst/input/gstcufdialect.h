/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What OpenCV's files and JSON may hold, and YAML may not. */
#pragma once

#include <glib.h>

/* The same text as standard YAML, line for line. */
gchar *gst_cuf_dialect_to_yaml (const gchar *text);
