/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OpenCV writes and reads YAML and JSON that the standards do not allow. */
#pragma once

#include <glib.h>

/* The same text as standard YAML, line for line. */
gchar *gst_cuf_dialect_to_yaml (const gchar *text);
