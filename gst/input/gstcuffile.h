/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens the files that properties name. */
#pragma once

#include <glib.h>
#include <stdio.h>

#include "common/error.h"

/* Reads an open file of `size` bytes. NULL, with the cause, if it is bad. */
typedef GBytes *(*GstCufRead) (FILE *file, guint64 size, CufError *error);

/* Refuses all but regular files, which cannot block. Every message starts with the path. */
GBytes *gst_cuf_read_file (const gchar *path, GstCufRead read, CufError *error);

/* For a GstCufRead: all of the file, without a byte order mark. NULL if it has more than `most`
 * bytes, which are whole MiB, or has a NUL. */
gchar *gst_cuf_read_text (FILE *file, guint64 size, guint64 most, CufError *error);
