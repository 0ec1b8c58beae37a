/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs of matches propose moves, and the one with the most support is refined by least squares. A
 * match counts for less where there are many, so that a detailed thing does not outvote a plain
 * background. It also counts for less where things moved before, so that the choice never flips. */
#include "gst/elements/stabilize/gstcufcameramove.h"

#define LEAST_SUPPORT 0.25
#define MOST_DOUBT 0.9

enum {
  CELLS = GST_CUF_MOVE_CELLS,
  PROPOSALS = 96,
  REFINEMENTS = 3,
  LEAST_MATCHES = 6
};

typedef struct {
  double complex from, to;
  gdouble weight;
  gint cell;
} Match;

static gdouble
squared (double complex z)
{
  return creal (z) * creal (z) + cimag (z) * cimag (z);
}

/* Without the checks for infinity that C makes of each product. */
static double complex
times (double complex a, double complex b)
{
  return CMPLX (
      creal (a) * creal (b) - cimag (a) * cimag (b), creal (a) * cimag (b) + cimag (a) * creal (b));
}

/* Tukey's weight, which ends at a squared error of `reach`. */
static gdouble
agreement (const Match *match, GstCufSimilarity move, gdouble reach)
{
  const gdouble closeness =
      MAX (1 - squared (times (move.turn, match->from) + move.shift - match->to) / reach, 0);

  return match->weight * closeness * closeness;
}

/* No camera turns or zooms further between two frames. */
static gboolean
is_plausible (GstCufSimilarity move)
{
  return squared (move.turn - 1) < 0.2 * 0.2;
}

static gdouble
support_of (
    const Match *matches, gint count, GstCufSimilarity move, gdouble reach, gint *n_agreeing)
{
  gdouble support = 0;

  *n_agreeing = 0;
  for (gint i = 0; i < count; i++) {
    const gdouble own = agreement (&matches[i], move, reach);

    support += own;
    *n_agreeing += own > 0;
  }
  return support;
}

static GstCufSimilarity
refine (const Match *matches, gint count, GstCufSimilarity move, gdouble reach)
{
  double complex from = 0, to = 0, product = 0;
  gdouble all = 0, spread = 0;

  for (const Match *match = matches; match < matches + count; match++) {
    const gdouble weight = agreement (match, move, reach);

    all += weight;
    from += weight * match->from;
    to += weight * match->to;
    spread += weight * squared (match->from);
    product += weight * times (conj (match->from), match->to);
  }
  if (all == 0 || spread - squared (from) / all < reach * all)
    return move;

  const double complex turn = (product - conj (from) * to / all) / (spread - squared (from) / all);
  return (GstCufSimilarity){ turn, (to - turn * from) / all };
}

static double complex
from_centre (CufPoint point, GstCufFrameShape shape)
{
  return CMPLX (
      (point.x - (shape.width - 1) / 2.0) * shape.pixel_aspect, point.y - (shape.height - 1) / 2.0);
}

static gint
cell_of (CufPoint point, GstCufFrameShape shape)
{
  return (gint) (point.y * CELLS / shape.height) * CELLS + (gint) (point.x * CELLS / shape.width);
}

static gboolean
choose (const Match *matches, gint count, gdouble reach, GstCufSimilarity *move)
{
  gdouble all = 0, best = 0;
  gint n_agreeing;

  if (count < LEAST_MATCHES)
    return FALSE;
  for (gint i = 0; i < count; i++)
    all += matches[i].weight;

  /* The matches are in the order of their strength, and so in no order of place. */
  for (gint i = 0; i < PROPOSALS && best < 0.7 * all; i++) {
    const Match *a = &matches[i * 37 % count],
                *b = &matches[(i * 37 + 1 + i * 11 % (count - 1)) % count];
    const double complex turn = (b->to - a->to) / (b->from - a->from);
    const GstCufSimilarity proposed = { turn, a->to - turn * a->from };
    const gdouble support =
        is_plausible (proposed) ? support_of (matches, count, proposed, 2 * reach, &n_agreeing) : 0;

    if (support > best) {
      best = support;
      *move = proposed;
    }
  }
  for (gint i = 0; best > 0 && i < REFINEMENTS; i++)
    *move = refine (matches, count, *move, 2 * reach / (1 << i));
  return best > 0 && is_plausible (*move) &&
      support_of (matches, count, *move, 4 * reach, &n_agreeing) >= LEAST_SUPPORT * all &&
      n_agreeing >= LEAST_MATCHES;
}

gboolean
gst_cuf_find_camera_move (const CufMatches *found, GstCufFrameShape shape, GstCufMoveDoubts *doubts,
    GstCufSimilarity *move)
{
  const gint count = found->count;
  const gdouble reach = found->pixel * found->pixel;
  gint in_cell[CELLS * CELLS] = { 0 }, others[CELLS * CELLS] = { 0 };
  Match matches[CUF_FLOW_POINTS];

  for (gint i = 0; i < count; i++) {
    matches[i] = (Match){ from_centre (found->from[i], shape), from_centre (found->to[i], shape),
      .cell = cell_of (found->from[i], shape) };
    in_cell[matches[i].cell]++;
  }
  for (Match *match = matches; match < matches + count; match++)
    match->weight = (1 - MOST_DOUBT * doubts->cells[match->cell]) / in_cell[match->cell];
  if (!choose (matches, count, reach, move)) {
    *doubts = (GstCufMoveDoubts){ 0 };
    return FALSE;
  }

  for (const Match *match = matches; match < matches + count; match++)
    others[match->cell] += agreement (match, *move, 4 * reach) == 0;
  for (gint cell = 0; cell < CELLS * CELLS; cell++) {
    if (in_cell[cell] > 0)
      doubts->cells[cell] = (doubts->cells[cell] + (gdouble) others[cell] / in_cell[cell]) / 2;
  }
  return TRUE;
}

CufMatrix
gst_cuf_similarity_matrix (GstCufSimilarity map, GstCufFrameShape shape)
{
  const CufMatrix own = { { { creal (map.turn), -cimag (map.turn), creal (map.shift) },
      { cimag (map.turn), creal (map.turn), cimag (map.shift) }, { 0, 0, 1 } } };
  const CufMatrix to_centre =
      cuf_matrix_then (cuf_matrix_translation (-(shape.width - 1) / 2.0, -(shape.height - 1) / 2.0),
          cuf_matrix_scaling (shape.pixel_aspect, 1));
  CufMatrix back = cuf_matrix_identity ();

  cuf_matrix_invert (to_centre, &back);
  return cuf_matrix_then (cuf_matrix_then (to_centre, own), back);
}
