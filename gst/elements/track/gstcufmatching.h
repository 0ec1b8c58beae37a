/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cheapest way to pair rows with columns, where each row has few choices and may take none. */
#pragma once

#include <glib.h>

enum {
  GST_CUF_MAX_CHOICES = 8
};

typedef struct {
  gint column;
  gfloat cost; /* below 0, which is the cost of taking none */
} GstCufChoice;

typedef struct {
  GstCufChoice choices[GST_CUF_MAX_CHOICES];
  gint n_choices;
  GstCufChoice taken; /* the result; its column is -1 for none */
} GstCufMatchRow;

/* Keeps the cheapest if there are too many. */
void gst_cuf_match_row_offer (GstCufMatchRow *row, GstCufChoice choice);

void gst_cuf_match (GstCufMatchRow *rows, gint n_rows, gint n_columns);
