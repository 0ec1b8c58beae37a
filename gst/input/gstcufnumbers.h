/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of numbers, as people type them and as NumPy and OpenCV print them, in any locale. */
#pragma once

#include <glib.h>

#include "common/error.h"

enum {
  GST_CUF_MAX_NUMBERS = 14
};

typedef struct {
  gint count;
  gdouble values[GST_CUF_MAX_NUMBERS];
} GstCufNumbers;

/* `counts` lists how many numbers there may be, and ends with 0. All that are read are finite. */
gboolean gst_cuf_numbers_parse (
    const gchar *text, const gint *counts, GstCufNumbers *numbers, CufError *error);

/* One decimal number, with nothing around it. */
gboolean gst_cuf_number_parse (const gchar *text, gsize length, gdouble *value, CufError *error);

gboolean gst_cuf_count_is_allowed (const gint *counts, gint count);
