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

/* A list of any length up to `most`, as gdoubles. NULL, with the cause, if it is bad. */
GBytes *gst_cuf_parse_list (const gchar *text, guint most, CufError *error);

typedef enum {
  GST_CUF_TOKEN_NUMBER,
  GST_CUF_TOKEN_OPEN, /* a bracket of any kind */
  GST_CUF_TOKEN_CLOSE,
  GST_CUF_TOKEN_FILLER, /* anything else that may stand between numbers */
} GstCufTokenKind;

typedef struct {
  GstCufTokenKind kind;
  gsize length;
  gdouble value; /* of a number, and finite */
} GstCufToken;

/* For lists with rules of their own. Reads what the rest of a list, which is not empty, starts
 * with. */
gboolean gst_cuf_token_read (const gchar *text, GstCufToken *token, CufError *error);

/* One decimal number, with nothing around it. */
gboolean gst_cuf_number_parse (const gchar *text, gsize length, gdouble *value, CufError *error);

gboolean gst_cuf_count_is_allowed (const gint *counts, gint count);

typedef struct {
  gint columns, rows;
} GstCufTiles;

/* From text such as 3x2, with up to `most` each way. NULL, with the cause, if it is bad. */
GBytes *gst_cuf_parse_tiles (const gchar *text, gint most, CufError *error);
