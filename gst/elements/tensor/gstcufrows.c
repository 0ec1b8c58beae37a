/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/tensor/gstcufrows.h"

#include <math.h>

typedef struct {
  gfloat slot, left, top, right, bottom, score, class;
} Row;

/* Each class that is named by its number takes a GQuark, which is never freed. */
enum {
  MAX_CLASS = 65535
};

/* Of a pixel. An edge that is meant to lie between two can miss by float32's rounding. */
#define SLACK (1.0 / 64)

static gboolean
is_index (gfloat number, gint count)
{
  return number >= 0 && number < (gfloat) count && number == floorf (number);
}

static gboolean
check_row (const Row *row, gint n_slots, CufError *error)
{
  static const gchar *const columns[] = { "slot", "left", "top", "right", "bottom", "score",
    "class" };
  gfloat numbers[G_N_ELEMENTS (columns)];

  memcpy (numbers, row, sizeof numbers);
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++) {
    if (!isfinite (numbers[i]))
      return cuf_invalid (
          error, "its %s is %s", columns[i], isnan (numbers[i]) ? "NaN" : "infinite");
  }
  if (!is_index (row->slot, n_slots))
    return cuf_invalid (error, "there is no slot %g in a tensor of %d", row->slot, n_slots);
  if (!is_index (row->class, MAX_CLASS + 1))
    return cuf_invalid (
        error, "its class %g is no whole number from 0 to %d", row->class, MAX_CLASS);
  return (row->left <= row->right && row->top <= row->bottom) ||
      cuf_invalid (error, "its box ends before it starts; give left, top, right and bottom");
}

/* Moves a pair of edges from a slot's content to its source, and rounds them outwards. */
static gboolean
move_edges (gfloat from, gfloat to, gint content, gint content_size, gint source, gint source_size,
    gint *start, gint *size)
{
  const gdouble scale = (gdouble) source_size / content_size;
  const gdouble first = CLAMP (((gdouble) from - content) * scale, 0, source_size),
                last = CLAMP (((gdouble) to - content) * scale, 0, source_size);

  *start = source + (gint) floor (first + SLACK);
  *size = source + (gint) ceil (last - SLACK) - *start;
  return last > first && *size > 0;
}

/* False if nothing of the box is in the picture. */
static gboolean
box_in_frame (const Row *row, const GstCufListedSlot *slot, CufRect *box)
{
  const CufRect content = slot->content, source = slot->source;

  return move_edges (row->left, row->right, content.x, content.width, source.x, source.width,
             &box->x, &box->width) &&
      move_edges (row->top, row->bottom, content.y, content.height, source.y, source.height,
          &box->y, &box->height);
}

/* Many models give such boxes, which would all end up in a corner. */
static gboolean
is_in_shares (const Row *row)
{
  return row->left > 0 && row->top > 0 && row->right < 1 && row->bottom < 1;
}

static GQuark
label_of (guint class, GBytes *class_names)
{
  gsize size = 0;
  const GQuark *names = class_names ? g_bytes_get_data (class_names, &size) : NULL;
  gchar number[8];

  if (class < size / sizeof *names && names[class])
    return names[class];
  g_snprintf (number, sizeof number, "%u", class);
  return g_quark_from_string (number);
}

void
gst_cuf_rows_read (GBytes *rows, const GstCufManifest *manifest, GBytes *class_names,
    GstCufRowFound found, gpointer data, CufError *fault)
{
  gsize size;
  const guint8 *bytes = g_bytes_get_data (rows, &size);

  if (size % sizeof (Row) != 0) {
    cuf_error_set (fault, CUF_ERROR_INVALID,
        "annotate gave the wrong length: %zu bytes are no rows of 7 float32; ignoring them", size);
    return;
  }
  for (gsize i = 0; i < size / sizeof (Row); i++) {
    CufError cause = { 0 };
    Row row;

    memcpy (&row, bytes + i * sizeof row, sizeof row);
    if (!check_row (&row, manifest->shape.dims[0], &cause)) {
      (void) cuf_reword (fault, cause, "ignoring row %zu from annotate: %s", i, cause.message);
      continue;
    }
    if (is_in_shares (&row))
      cuf_error_set (fault, CUF_ERROR_INVALID,
          "row %zu from annotate lies within the slot's first pixel; give pixels, not shares from "
          "0 to 1",
          i);
    /* A model also finds things in spare slots, and in the border. */
    if ((guint) row.slot >= manifest->slots->len)
      continue;

    const GstCufListedSlot *slot =
        &g_array_index (manifest->slots, GstCufListedSlot, (guint) row.slot);
    GstCufNewRegion region = { .label = label_of ((guint) row.class, class_names),
      .score = row.score,
      .parent_id = slot->region_id,
      .parent_detection = slot->detection };
    if (box_in_frame (&row, slot, &region.box))
      found (data, slot->frame, &region);
  }
}
