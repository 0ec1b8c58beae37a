/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns of results are GValueArrays. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include "gst/elements/draw/gstcuffeatures.h"

#include <math.h>

#include "gst/elements/draw/gstcufboxes.h"
#include "gst/meta/gstcufcustommeta.h"

enum {
  /* A mark costs what its rectangle covers, so a line is cut into pieces of this many pixels. */
  PIECE = 32
};

/* Two columns of a meta, and what draws one of its rows. */
typedef struct {
  const gchar *label, *meta, *columns[2];
  guint most;
  void (*add) (GArray *marks, const gdouble row[2], CufRect crop, const GstCufPen *pen);
} Feature;

static void
add_corner (GArray *marks, const gdouble row[2], CufRect crop, const GstCufPen *pen)
{
  const gint reach = pen->line_width;
  const CufRect dot = { (gint) row[0] - crop.x - reach, (gint) row[1] - crop.y - reach,
    2 * reach + 1, 2 * reach + 1 };

  g_array_append_vals (marks, &(CufMark){ dot, CUF_MARK_FILL, pen->color }, 1);
}

/* `normal` and `rho` are the line's, within the frame. */
static CufStroke
stroke_in (CufRect rect, const gdouble normal[2], gdouble rho, gint line_width)
{
  CufStroke stroke = { (gint16) lrint (CUF_STROKE_UNIT * normal[CUF_X]),
    (gint16) lrint (CUF_STROKE_UNIT * normal[CUF_Y]) };
  const gdouble x = (rect.width - 1) / 2.0, y = (rect.height - 1) / 2.0;
  /* Exact in the rectangle's middle, so the rounded slope has little room to stray. */
  const gdouble middle = x * stroke.across + y * stroke.down +
      CUF_STROKE_UNIT * (rho - (rect.x + x) * normal[CUF_X] - (rect.y + y) * normal[CUF_Y]);

  stroke.low = (gint16) lrint (middle - CUF_STROKE_UNIT / 2.0 * line_width);
  stroke.high = (gint16) (stroke.low + CUF_STROKE_UNIT * line_width);
  return stroke;
}

static void
add_line (GArray *marks, const gdouble row[2], CufRect crop, const GstCufPen *pen)
{
  const gdouble normal[] = { cos (row[1] * G_PI / 180), sin (row[1] * G_PI / 180) };
  const gdouble rho = row[0] - crop.x * normal[CUF_X] - crop.y * normal[CUF_Y];
  const CufAxis along = fabs (normal[CUF_Y]) > fabs (normal[CUF_X]) ? CUF_X : CUF_Y,
                across = !along;
  const gint sizes[] = { crop.width, crop.height };
  const gdouble reach =
      ((pen->line_width + 1) + PIECE * fabs (normal[along])) / 2 / fabs (normal[across]);

  for (gint start = 0; start < sizes[along]; start += PIECE) {
    const gdouble middle = (rho - (start + (PIECE - 1) / 2.0) * normal[along]) / normal[across];
    const gint first = MAX ((gint) ceil (middle - reach), 0),
               count = MIN ((gint) floor (middle + reach) + 1, sizes[across]) - first;
    const CufRect rect = along == CUF_X ? (CufRect){ start, first, PIECE, count }
                                        : (CufRect){ first, start, count, PIECE };

    if (count > 0)
      g_array_append_vals (marks,
          &(CufMark){ rect, CUF_MARK_STROKE, pen->color,
              .stroke = stroke_in (rect, normal, rho, pen->line_width) },
          1);
  }
}

/* Anyone can edit a custom meta, so what is no sensible number in a column is passed over. */
static const GValueArray *
get_column (const GstStructure *results, const gchar *name)
{
  const GValue *column = gst_structure_get_value (results, name);

  return column && G_VALUE_HOLDS (column, G_TYPE_VALUE_ARRAY) ? g_value_get_boxed (column) : NULL;
}

static gboolean
get_number (const GValue *cell, gdouble *number)
{
  *number = G_VALUE_HOLDS_INT (cell) ? g_value_get_int (cell)
      : G_VALUE_HOLDS_DOUBLE (cell)  ? g_value_get_double (cell)
                                     : NAN;
  return fabs (*number) < CUF_MARK_REACH / 2.0;
}

static gboolean
add_all (
    GArray *marks, const GstCufFrame *frame, const Feature *feature, GstCufPen pen, CufError *error)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (frame->buffer, feature->meta);
  const GQuark label = g_quark_from_static_string (feature->label);

  if (!meta || pen.line_width == 0 || !gst_cuf_labels_pick (pen.labels, label))
    return TRUE;

  const GstStructure *results = gst_custom_meta_get_structure (meta);
  const GValueArray *first = get_column (results, feature->columns[0]),
                    *second = get_column (results, feature->columns[1]);
  const guint count = first && second ? MIN (first->n_values, second->n_values) : 0;

  pen.color = gst_cuf_color_for (label, pen.color);
  for (guint i = 0; i < MIN (count, feature->most); i++) {
    gdouble row[2];

    if (get_number (&first->values[i], &row[0]) && get_number (&second->values[i], &row[1]))
      feature->add (marks, row, frame->crop, &pen);
  }
  return count <= feature->most ||
      cuf_bad_frame (error, "a frame has more than %u %ss", feature->most, feature->label);
}

gboolean
gst_cuf_add_features (
    GArray *marks, const GstCufFrame *frame, const GstCufPen *pen, CufError *error)
{
  static const Feature lines = { "line", GST_CUF_LINES_META, { "rho", "theta" }, 1024, add_line },
                       corners = { "corner", GST_CUF_CORNERS_META, { "x", "y" }, G_MAXUINT16,
                         add_corner };
  const gboolean has_all_lines = add_all (marks, frame, &lines, *pen, error);

  return add_all (marks, frame, &corners, *pen, error) && has_all_lines;
}
