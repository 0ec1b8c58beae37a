/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows are added one by one, each along the shortest path to a free column, as in Jonker and
 * Volgenant's method. Each row has a column of its own that stands for none. A search sees only the
 * columns that it can reach, so objects that are far apart cost each other nothing. */
#include "gst/elements/track/gstcufmatching.h"

typedef struct {
  gfloat price;
  gint owner; /* a row, plus 1 */

  /* Of the search that last reached it. */
  gint search;
  gfloat distance;
  gint from_row;
  gfloat cost;
  gboolean is_settled;
} Column;

typedef struct {
  GstCufMatchRow *rows;
  Column *columns;
  gint n_columns; /* that are not a row's own */
  gint search;
  gint *reached; /* the settled ones first */
  gint n_reached, n_settled;
} Matcher;

void
gst_cuf_match_row_offer (GstCufMatchRow *row, GstCufChoice choice)
{
  GstCufChoice *dearest = row->choices;

  if (row->n_choices < GST_CUF_MAX_CHOICES) {
    row->choices[row->n_choices++] = choice;
    return;
  }
  for (gint i = 1; i < GST_CUF_MAX_CHOICES; i++)
    dearest = row->choices[i].cost > dearest->cost ? &row->choices[i] : dearest;
  if (choice.cost < dearest->cost)
    *dearest = choice;
}

static void
reach_from (Matcher *self, gint row, gfloat distance)
{
  for (gint i = 0; i <= self->rows[row].n_choices; i++) {
    const GstCufChoice choice = i < self->rows[row].n_choices
        ? self->rows[row].choices[i]
        : (GstCufChoice){ self->n_columns + row, 0 };
    Column *column = &self->columns[choice.column];
    const gfloat through = distance + choice.cost - column->price;

    if (column->search != self->search)
      self->reached[self->n_reached++] = choice.column;
    else if (column->is_settled || through >= column->distance)
      continue;
    *column = (Column){ column->price, column->owner, self->search, through, row, choice.cost };
  }
}

static gint
settle_nearest (Matcher *self)
{
  gint *first = &self->reached[self->n_settled], *nearest = first;

  for (gint *other = first + 1; other < self->reached + self->n_reached; other++) {
    if (self->columns[*other].distance < self->columns[*nearest].distance)
      nearest = other;
  }

  const gint index = *nearest;
  *nearest = *first;
  self->reached[self->n_settled++] = index;
  self->columns[index].is_settled = TRUE;
  return index;
}

static void
add_row (Matcher *self, gint row)
{
  Column *columns = self->columns;
  gint end;

  self->search++;
  self->n_reached = self->n_settled = 0;
  reach_from (self, row, 0);
  while (columns[end = settle_nearest (self)].owner) {
    const gint owner = columns[end].owner - 1;

    reach_from (
        self, owner, columns[end].distance - (self->rows[owner].taken.cost - columns[end].price));
  }
  for (gint i = 0; i < self->n_settled; i++)
    columns[self->reached[i]].price += columns[self->reached[i]].distance - columns[end].distance;

  /* Each row on the path takes the next column, and leaves its own to the row before. */
  for (gint index = end; index >= 0;) {
    GstCufChoice *taken = &self->rows[columns[index].from_row].taken;
    const gint left = taken->column;

    columns[index].owner = columns[index].from_row + 1;
    *taken = (GstCufChoice){ index, columns[index].cost };
    index = left;
  }
}

void
gst_cuf_match (GstCufMatchRow *rows, gint n_rows, gint n_columns)
{
  g_autofree Column *columns = g_new0 (Column, n_columns + n_rows);
  g_autofree gint *reached = g_new0 (gint, n_columns + n_rows);
  Matcher self = { rows, columns, n_columns, .reached = reached };

  for (gint row = 0; row < n_rows; row++) {
    rows[row].taken = (GstCufChoice){ -1 };
    add_row (&self, row);
  }
  for (gint row = 0; row < n_rows; row++) {
    if (rows[row].taken.column >= n_columns)
      rows[row].taken.column = -1;
  }
}
