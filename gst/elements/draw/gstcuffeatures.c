/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns of results are GValueArrays. */
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include "gst/elements/draw/gstcuffeatures.h"

#include <math.h>

#include "common/polygon.h"
#include "gst/elements/draw/gstcufboxes.h"
#include "gst/meta/gstcufcustommeta.h"
#include "gst/meta/gstcufdetails.h"

#define LEAST_POINT_SCORE 0.5

enum {
  /* A mark costs what its rectangle covers, so a line is cut into pieces of this many pixels. */
  PIECE = 32,
  MAX_POINTS = 512, /* of a region */
  COCO_POINTS = 17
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

/* Of the line, only what lies between the two corners along its longer axis. */
static void
add_stroke (GArray *marks, const gdouble normal[2], gdouble rho, const gdouble corners[2][2],
    CufRect crop, const GstCufPen *pen)
{
  const CufAxis along = fabs (normal[CUF_Y]) > fabs (normal[CUF_X]) ? CUF_X : CUF_Y,
                across = !along;
  const gint sizes[] = { crop.width, crop.height };
  const gint from = (gint) lrint (MAX (MIN (corners[0][along], corners[1][along]), 0)),
             to = MIN ((gint) lrint (MAX (corners[0][along], corners[1][along])) + 1, sizes[along]);
  const gdouble reach =
      ((pen->line_width + 1) + PIECE * fabs (normal[along])) / 2 / fabs (normal[across]);

  for (gint start = from; start < to; start += PIECE) {
    const gint length = to < sizes[along] ? MIN (PIECE, to - start) : PIECE;
    const gdouble middle = (rho - (start + (PIECE - 1) / 2.0) * normal[along]) / normal[across];
    const gint first = MAX ((gint) ceil (middle - reach), 0),
               count = MIN ((gint) floor (middle + reach) + 1, sizes[across]) - first;
    const CufRect rect = along == CUF_X ? (CufRect){ start, first, length, count }
                                        : (CufRect){ first, start, count, length };

    if (count > 0)
      g_array_append_vals (marks,
          &(CufMark){ rect, CUF_MARK_STROKE, pen->color,
              .stroke = stroke_in (rect, normal, rho, pen->line_width) },
          1);
  }
}

static void
add_line (GArray *marks, const gdouble row[2], CufRect crop, const GstCufPen *pen)
{
  const gdouble normal[] = { cos (row[1] * G_PI / 180), sin (row[1] * G_PI / 180) };

  add_stroke (marks, normal, row[0] - crop.x * normal[CUF_X] - crop.y * normal[CUF_Y],
      (const gdouble[2][2]){ { 0, 0 }, { crop.width, crop.height } }, crop, pen);
}

static gboolean
is_in_reach (CufPoint point)
{
  return fabs (point.x) <= CUF_MAX_POLYGON_COORDINATE &&
      fabs (point.y) <= CUF_MAX_POLYGON_COORDINATE;
}

/* Its ends count from the crop's corner. */
static void
add_segment (GArray *marks, CufPoint a, CufPoint b, CufRect crop, const GstCufPen *pen)
{
  const gdouble length = hypot (b.x - a.x, b.y - a.y);

  if (!is_in_reach (a) || !is_in_reach (b) || length == 0 || pen->line_width == 0)
    return;

  const gdouble normal[] = { (a.y - b.y) / length, (b.x - a.x) / length };
  add_stroke (marks, normal, a.x * normal[CUF_X] + a.y * normal[CUF_Y],
      (const gdouble[2][2]){ { a.x, a.y }, { b.x, b.y } }, crop, pen);
}

void
gst_cuf_add_points (GArray *marks, const GstCufRegion *region, CufRect crop, GstCufPen pen)
{
  /* The face, the arms, the trunk and the legs. */
  static const guint8 joints[][2] = { { 0, 1 }, { 0, 2 }, { 1, 3 }, { 2, 4 }, { 5, 7 }, { 7, 9 },
    { 6, 8 }, { 8, 10 }, { 5, 6 }, { 5, 11 }, { 6, 12 }, { 11, 12 }, { 11, 13 }, { 13, 15 },
    { 12, 14 }, { 14, 16 } };
  gsize count;
  const GstCufKeypoint *points =
      gst_cuf_details_get_points (gst_cuf_details_of_region (region), &count);
  const CufRect box = region->box;
  CufPoint places[MAX_POINTS];

  if (!points || pen.line_width == 0)
    return;
  pen.color = gst_cuf_color_for (region->label, pen.color);
  for (gsize i = 0; i < MIN (count, MAX_POINTS); i++) {
    places[i] = points[i].score >= LEAST_POINT_SCORE
        ? (CufPoint){ box.x + (gdouble) points[i].x * box.width - crop.x - 0.5,
            box.y + (gdouble) points[i].y * box.height - crop.y - 0.5 }
        : (CufPoint){ NAN, NAN };
    if (fabs (places[i].x) + fabs (places[i].y) < CUF_MARK_REACH / 2.0)
      add_corner (
          marks, (const gdouble[]){ rint (places[i].x), rint (places[i].y) }, (CufRect){ 0 }, &pen);
  }
  for (gsize i = 0; count == COCO_POINTS && i < G_N_ELEMENTS (joints); i++)
    add_segment (marks, places[joints[i][0]], places[joints[i][1]], crop, &pen);
}

/* Each whole number of a place is a count. */
static void
list_counts (GArray *tags, const GstStructure *place, GstCufTag tag)
{
  for (gint i = 0; i < gst_structure_n_fields (place); i++) {
    guint count;

    tag.words[1] = gst_structure_nth_field_name (place, i);
    if (gst_structure_get_uint (place, tag.words[1], &count)) {
      g_snprintf (tag.numbers[0], sizeof tag.numbers[0], "%u", count);
      g_array_append_val (tags, tag);
      tag.row++;
    }
  }
}

void
gst_cuf_add_zones (GArray *marks, GArray *tags, const GstCufFrame *frame, GstCufPen pen)
{
  const guint32 color = pen.color;
  const GstStructure *place;

  for (guint i = 0; (place = gst_cuf_custom_meta_get_item (frame->buffer, GST_CUF_ZONES_META, i));
       i++) {
    g_autoptr (GBytes) outline = NULL;
    CufPoint points[2];
    gsize size = 0;
    const guint8 *bytes =
        gst_structure_get (place, "points", G_TYPE_BYTES, &outline, NULL) && outline
        ? g_bytes_get_data (outline, &size)
        : NULL;
    const gsize count = size / sizeof *points;

    if (!bytes || count < 2)
      continue;
    pen.color = gst_cuf_color_for (g_quark_from_string (gst_structure_get_name (place)), color);
    for (gsize edge = count == 2 ? 1 : count; edge-- > 0;) {
      memcpy (&points[0], bytes + edge * sizeof *points, sizeof *points);
      memcpy (&points[1], bytes + (edge + 1) % count * sizeof *points, sizeof *points);
      add_segment (marks, points[0], points[1], frame->crop, &pen);
    }
    list_counts (tags, place,
        (GstCufTag){ { (gint) fmin (fmax (points[0].x, 0), frame->crop.width - 1),
                         (gint) fmin (fmax (points[0].y, 0), frame->crop.height - 1), 1, 1 },
            0, pen.color, { gst_structure_get_string (place, "name") } });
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
