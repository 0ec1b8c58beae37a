/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufrows.h"

#include <math.h>

#include "common/polygon.h"
#include "gst/element/gstcuforientation.h"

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
move_edges (
    const gfloat edges[2], CufSpan content, CufSpan source, gboolean flips, gint *start, gint *size)
{
  const gint length = source.end - source.first;
  const gdouble scale = (gdouble) length / (content.end - content.first);
  const gdouble first = CLAMP (((gdouble) edges[0] - content.first) * scale, 0, length),
                last = CLAMP (((gdouble) edges[1] - content.first) * scale, 0, length);
  const gint from = (gint) floor (first + SLACK), to = (gint) ceil (last - SLACK);

  *start = source.first + (flips ? length - to : from);
  *size = to - from;
  return last > first && *size > 0;
}

/* False if nothing of the box is in the picture. */
static gboolean
box_in_frame (const Row *row, const GstCufListedSlot *slot, CufRect *box)
{
  const CufTurn turn = gst_cuf_direction_turn (slot->direction);
  const CufRect content = slot->content, source = slot->source;
  const gfloat edges[2][2] = { { row->left, row->right }, { row->top, row->bottom } };
  const CufSpan spans[2] = { { content.x, content.x + content.width },
    { content.y, content.y + content.height } };

  return move_edges (edges[turn.transpose], spans[turn.transpose],
             (CufSpan){ source.x, source.x + source.width }, turn.flip_x, &box->x, &box->width) &&
      move_edges (edges[!turn.transpose], spans[!turn.transpose],
          (CufSpan){ source.y, source.y + source.height }, turn.flip_y, &box->y, &box->height);
}

/* Points may lie outside the picture. One that is no number gets a score of 0. */
static GArray *
points_in_frame (const guint8 *bytes, gint count, const GstCufListedSlot *slot)
{
  const CufTurn turn = gst_cuf_direction_turn (slot->direction);
  const CufRect content = slot->content, source = slot->source;
  GArray *points =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (GstCufKeypoint)), bytes, count);

  for (gint i = 0; i < count; i++) {
    GstCufKeypoint *point = &g_array_index (points, GstCufKeypoint, i);
    const gfloat shares[2] = { (point->x - (gfloat) content.x) / (gfloat) content.width,
      (point->y - (gfloat) content.y) / (gfloat) content.height };
    const gfloat x = shares[turn.transpose], y = shares[!turn.transpose];

    *point = isfinite (x + y + point->score)
        ? (GstCufKeypoint){ (gfloat) source.x + (turn.flip_x ? 1 - x : x) * (gfloat) source.width,
            (gfloat) source.y + (turn.flip_y ? 1 - y : y) * (gfloat) source.height, point->score }
        : (GstCufKeypoint){ 0 };
  }
  return points;
}

/* Many models give such boxes, which would all end up in a corner. They can reach a little beyond
 * 1, while a box of whole pixels ends on it. */
static gboolean
is_in_shares (const Row *row)
{
  const gfloat most = 1.25F;

  return row->right > MAX (row->left, 0) && row->bottom > MAX (row->top, 0) && row->right < most &&
      row->bottom < most &&
      (row->left != 0 || row->top != 0 || row->right != 1 || row->bottom != 1);
}

/* For a row that could belong to any. */
static void
spoil_all_frames (const GstCufTensorContents *contents, GstCufRowFound found, gpointer data)
{
  for (guint i = 0; i < contents->frames->len; i++)
    found (data, (gint) i, NULL);
}

static void
read_rows (GBytes *rows, const GstCufFindings *findings, const GstCufTensorContents *contents,
    GstCufRowFound found, gpointer data, CufError *fault)
{
  const gint n_slots = contents->shape.dims[0];
  const gsize row_size = sizeof (Row) + findings->n_points * sizeof (GstCufKeypoint);
  gsize size;
  const guint8 *bytes = g_bytes_get_data (rows, &size);
  gboolean has_stray_row = size % row_size != 0;

  if (has_stray_row) {
    cuf_error_set (fault, CUF_ERROR_INVALID,
        "annotate gave the wrong length: %zu bytes are no rows of 7 float32; ignoring them", size);
    size = 0;
  }
  for (gsize i = 0; i < size / row_size; i++) {
    CufError cause;
    Row row;

    cause.kind = CUF_ERROR_NONE;
    memcpy (&row, bytes + i * row_size, sizeof row);

    const gboolean is_good = check_row (&row, n_slots, &cause);
    if (!is_good)
      (void) cuf_reword (
          fault, cause, "ignoring row %zu from %s: %s", i, findings->author, cause.message);
    has_stray_row |= !is_index (row.slot, n_slots);
    /* A model also finds things in spare slots, and in the border. */
    if (!is_index (row.slot, (gint) contents->slots->len))
      continue;

    const GstCufListedSlot *slot =
        &g_array_index (contents->slots, GstCufListedSlot, (guint) row.slot);
    if (is_good && is_in_shares (&row))
      cuf_error_set (fault, CUF_ERROR_INVALID,
          "row %zu from %s lies within the slot's first pixel; give pixels, not shares from "
          "0 to 1",
          i, findings->author);
    if (!is_good || is_in_shares (&row))
      found (data, slot->frame, NULL);

    GstCufSighting sighting = {
      { .score = row.score, .parent_id = slot->region_id, .parent_detection = slot->detection },
      slot->tile, slot->source
    };
    if (is_good && box_in_frame (&row, slot, &sighting.region.box)) {
      sighting.region.label = gst_cuf_names_get (findings->class_names, (guint) row.class);
      if (findings->n_points > 0)
        sighting.points =
            points_in_frame (bytes + i * row_size + sizeof row, findings->n_points, slot);
      found (data, slot->frame, &sighting);
    }
  }
  if (has_stray_row)
    spoil_all_frames (contents, found, data);
}

/* A row of a frame is read as that of a slot which shows the frame as it is. */
void
gst_cuf_rows_read (const GstCufFindings *findings, const GstCufTensorContents *contents,
    GstCufRowFound found, gpointer data, CufError *fault)
{
  if (findings->rows)
    read_rows (findings->rows, findings, contents, found, data, fault);
  if (findings->late_rows)
    read_rows (findings->late_rows, findings, contents, found, data, fault);
  if (!findings->frame_rows)
    return;

  g_autoptr (GArray) slots = g_array_new (FALSE, FALSE, sizeof (GstCufListedSlot));
  const GstCufTensorContents of_frames = {
    .shape.dims = { (gint) contents->frames->len }, .frames = contents->frames, slots
  };
  for (guint i = 0; i < contents->frames->len; i++) {
    const CufRect crop = g_array_index (contents->frames, GstCufListedFrame, i).crop;
    const GstCufListedSlot slot = { (gint) i, crop, crop, .region_id = -1, .detection = -1 };

    g_array_append_val (slots, slot);
  }
  for (const GSList *rows = findings->frame_rows; rows; rows = rows->next)
    read_rows (rows->data, findings, &of_frames, found, data, fault);
}
