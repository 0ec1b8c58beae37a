/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inside its fold a lens is one to one. So what shows a box is bounded by the box's outline, which
 * Newton's method takes to the output, and by the rim: the last pixels before the canvas ends or
 * the lens folds. Only the rim is kept, and it is cheap enough to trace anew for each frame. */
#include "gst/geometry/gstcuflensindex.h"

enum {
  ARC_PIXELS = 64,
  SEED_STEPS = 16,
  NEWTON_STEPS = 24,
  MOST_DAMPINGS = 24,
  LEAST_SPLITS = 1,
  SPLITS_AT_RIM = 4,
  MOST_SPLITS = 7,
};

/* In output pixels. */
static const gdouble close_enough = 0.05, straight_enough = 1, short_enough = 48;

typedef struct {
  CufPoint in, out;
} Pair;

/* A stretch of the rim, which starts with the last pixel of the one before. */
typedef struct {
  GstCufBounds in;
  gint count;
  Pair pixels[ARC_PIXELS];
} Arc;

struct GstCufLensIndex {
  CufLens lens;
  CufRect canvas;
  gboolean shows_anything;
  Pair seed; /* a pixel that has a position, near the axis if the canvas holds that */
  GArray *rim;
};

typedef struct {
  const GstCufLensIndex *index;
  GstCufBounds canvas, found;
} Search;

typedef struct {
  Pair pair;
  gboolean solved; /* or `pair.out` means nothing */
} Vertex;

static gboolean
pair_at (const CufLens *lens, gdouble x, gdouble y, Pair *pair)
{
  pair->out = (CufPoint){ x, y };
  return cuf_lens_apply (lens, x, y, &pair->in) && cuf_point_is_finite (pair->in);
}

static gboolean
pixel_at (const GstCufLensIndex *index, gint x, gint y, Pair *pair)
{
  return cuf_rect_contains (&index->canvas, x, y) && pair_at (&index->lens, x, y, pair);
}

static gboolean
find_seed (GstCufLensIndex *index)
{
  const CufRect canvas = index->canvas;
  CufMatrix from_ray = cuf_matrix_identity ();
  CufPoint axis = { 0, 0 };

  cuf_matrix_invert (index->lens.to_ray, &from_ray);
  if (cuf_matrix_apply (from_ray, axis, &axis) &&
      pixel_at (index, (gint) rint (fmin (fmax (axis.x, canvas.x), canvas.x + canvas.width - 1)),
          (gint) rint (fmin (fmax (axis.y, canvas.y), canvas.y + canvas.height - 1)), &index->seed))
    return TRUE;
  for (gint row = 0; row <= SEED_STEPS; row++) {
    for (gint column = 0; column <= SEED_STEPS; column++) {
      if (pixel_at (index, canvas.x + (canvas.width - 1) * column / SEED_STEPS,
              canvas.y + (canvas.height - 1) * row / SEED_STEPS, &index->seed))
        return TRUE;
    }
  }
  return FALSE;
}

static void
add_to_rim (GArray *rim, Pair pixel)
{
  Arc *arc = rim->len ? &g_array_index (rim, Arc, rim->len - 1) : NULL;

  if (arc) {
    gst_cuf_bounds_extend (&arc->in, pixel.in);
    arc->pixels[arc->count++] = pixel;
  }
  if (!arc || arc->count == ARC_PIXELS) {
    const Arc next = { { pixel.in.x, pixel.in.y, pixel.in.x, pixel.in.y }, 1, { pixel } };
    g_array_append_val (rim, next);
  }
}

/* Whether a point of the input is shown: a line from it to the right crosses the rim an odd number
 * of times. */
static gboolean
rim_encloses (const GArray *rim, CufPoint point)
{
  const GstCufBounds line = { point.x, point.y, INFINITY, point.y };
  gboolean odd = FALSE;

  for (guint i = 0; i < rim->len; i++) {
    const Arc *arc = &g_array_index (rim, Arc, i);
    if (!gst_cuf_bounds_meet (&arc->in, &line))
      continue;

    for (gint j = 1; j < arc->count; j++) {
      const CufPoint a = arc->pixels[j - 1].in, b = arc->pixels[j].in;
      odd ^= (a.y > point.y) != (b.y > point.y) &&
          a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y) > point.x;
    }
  }
  return odd;
}

/* Walks left from the seed, and then once round with the outside on its left hand. */
static void
trace_rim (GstCufLensIndex *index)
{
  static const gint dx[] = { 0, 1, 0, -1 }, dy[] = { -1, 0, 1, 0 };
  Pair pixel = index->seed, next;
  gint x = (gint) pixel.out.x, y = (gint) pixel.out.y, heading = 0;

  for (; pixel_at (index, x - 1, y, &next); x--)
    pixel = next;
  add_to_rim (index->rim, pixel);

  const gint first_x = x, first_y = y;
  do {
    const gint left = (heading + 3) % 4;

    if (!pixel_at (index, x + dx[heading], y + dy[heading], &pixel)) {
      heading = (heading + 1) % 4;
      continue;
    }
    x += dx[heading], y += dy[heading];
    if (pixel_at (index, x + dx[left], y + dy[left], &next)) {
      x += dx[left], y += dy[left];
      heading = left;
      pixel = next;
    }
    add_to_rim (index->rim, pixel);
  } while (x != first_x || y != first_y || heading != 0);
}

static GstCufLensIndex *
index_new (const CufLens *lens, CufRect canvas)
{
  GstCufLensIndex *index = g_new0 (GstCufLensIndex, 1);

  index->lens = *lens;
  index->canvas = canvas;
  index->rim = g_array_sized_new (
      FALSE, FALSE, sizeof (Arc), 2 * (canvas.width + canvas.height) / ARC_PIXELS + 1);
  index->shows_anything = find_seed (index);
  if (index->shows_anything)
    trace_rim (index);
  return index;
}

void
gst_cuf_lens_index_free (GstCufLensIndex *index)
{
  g_array_unref (index->rim);
  g_free (index);
}

static gdouble
squared_distance (CufPoint a, CufPoint b)
{
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* The move in the output that would reach `target` if the lens were linear. */
static gboolean
newton_step (const CufLens *lens, Pair from, CufPoint target, CufPoint *step)
{
  const gdouble h = 1e-4;
  Pair across, down;

  if (!pair_at (lens, from.out.x + h, from.out.y, &across) ||
      !pair_at (lens, from.out.x, from.out.y + h, &down))
    return FALSE;

  const gdouble a = across.in.x - from.in.x, b = down.in.x - from.in.x, c = across.in.y - from.in.y,
                d = down.in.y - from.in.y, scale = h / (a * d - b * c);
  const gdouble x = target.x - from.in.x, y = target.y - from.in.y;
  *step = (CufPoint){ (d * x - b * y) * scale, (a * y - c * x) * scale };
  return cuf_point_is_finite (*step);
}

/* Steps overshoot towards a point that the lens shows nowhere, so the first to do so asks the rim.
 */
static Vertex
solve (const GstCufLensIndex *index, Pair guess, CufPoint target)
{
  const CufLens *lens = &index->lens;
  gint dampings = 0;
  CufPoint step;
  Pair next;

  for (gint i = 0; i < NEWTON_STEPS && newton_step (lens, guess, target, &step); i++) {
    if (fabs (step.x) + fabs (step.y) < close_enough)
      return (Vertex){ { target, { guess.out.x + step.x, guess.out.y + step.y } }, TRUE };
    while (!pair_at (lens, guess.out.x + step.x, guess.out.y + step.y, &next) ||
        squared_distance (next.in, target) >= squared_distance (guess.in, target)) {
      if (++dampings > MOST_DAMPINGS || (dampings == 1 && !rim_encloses (index->rim, target)))
        return (Vertex){ .pair.in = target };
      step = (CufPoint){ step.x / 2, step.y / 2 };
    }
    guess = next;
  }
  return (Vertex){ .pair.in = target };
}

static gboolean
is_shown (const Search *search, const Vertex *vertex)
{
  return vertex->solved && gst_cuf_bounds_hold (&search->canvas, vertex->pair.out);
}

/* Starts halfway between two vertices, or from whichever of them is known. */
static Vertex
add_vertex (Search *search, const Vertex *a, const Vertex *b, CufPoint target)
{
  const CufLens *lens = &search->index->lens;
  const CufPoint from = (a->solved ? a : b)->pair.out, to = (b->solved ? b : a)->pair.out;
  Pair guess;

  if (!(a->solved || b->solved) ||
      !pair_at (lens, (from.x + to.x) / 2, (from.y + to.y) / 2, &guess))
    guess = search->index->seed;

  const Vertex vertex = solve (search->index, guess, target);
  if (is_shown (search, &vertex))
    gst_cuf_bounds_extend (&search->found, vertex.pair.out);
  return vertex;
}

/* Whether three points in a row leave nothing between them to find. */
static gboolean
is_settled (const Vertex *a, const Vertex *middle, const Vertex *b, gint splits)
{
  if (!a->solved || !middle->solved || !b->solved)
    return splits >= (a->solved || middle->solved || b->solved ? SPLITS_AT_RIM : LEAST_SPLITS);

  const CufPoint p = a->pair.out, m = middle->pair.out, q = b->pair.out;
  const gdouble length = sqrt (squared_distance (p, q));
  const gdouble bulge = fabs ((m.x - p.x) * (q.y - p.y) - (m.y - p.y) * (q.x - p.x));
  /* What is still missed is a quarter of the bulge. The middle of a long S is on its chord too. */
  return bulge <= straight_enough * length && (splits >= LEAST_SPLITS || length < short_enough);
}

static void
follow_edge (Search *search, const Vertex *a, const Vertex *b, /* NOLINT(misc-no-recursion) */
    gint splits)
{
  const Vertex middle = add_vertex (search, a, b,
      (CufPoint){ (a->pair.in.x + b->pair.in.x) / 2, (a->pair.in.y + b->pair.in.y) / 2 });

  if (splits < MOST_SPLITS && !is_settled (a, &middle, b, splits)) {
    follow_edge (search, a, &middle, splits + 1);
    follow_edge (search, &middle, b, splits + 1);
  }
}

static void
follow_outline (Search *search, GstCufBounds box)
{
  const CufPoint points[] = { { box.left, box.top }, { box.right, box.top },
    { box.right, box.bottom }, { box.left, box.bottom } };
  Vertex corners[4], last = { .solved = FALSE };

  for (gint i = 0; i < 4; i++)
    last = corners[i] = add_vertex (search, &last, &last, points[i]);
  for (gint i = 0; i < 4; i++)
    follow_edge (search, &corners[i], &corners[(i + 1) % 4], 0);
}

static void
follow_rim (Search *search, GstCufBounds box)
{
  const GArray *rim = search->index->rim;

  for (guint i = 0; i < rim->len; i++) {
    const Arc *arc = &g_array_index (rim, Arc, i);
    if (!gst_cuf_bounds_meet (&arc->in, &box))
      continue;

    for (gint j = 0; j < arc->count; j++) {
      if (gst_cuf_bounds_hold (&box, arc->pixels[j].in))
        gst_cuf_bounds_extend (&search->found, arc->pixels[j].out);
    }
  }
}

static gboolean
is_for (const GstCufLensIndex *index, const CufLens *lens, CufRect canvas)
{
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false alarm only costs a new index */
  return memcmp (&index->lens, lens, sizeof *lens) == 0 &&
      memcmp (&index->canvas, &canvas, sizeof canvas) == 0;
}

GstCufBounds
gst_cuf_lens_find_box (
    GstCufLensIndex **index, const CufLens *lens, CufRect canvas, GstCufBounds box)
{
  if (*index && !is_for (*index, lens, canvas))
    g_clear_pointer (index, gst_cuf_lens_index_free);
  if (!*index)
    *index = index_new (lens, canvas);
  if (!(*index)->shows_anything)
    return GST_CUF_NO_BOUNDS;

  Search search = { *index,
    { canvas.x, canvas.y, canvas.x + canvas.width - 1, canvas.y + canvas.height - 1 },
    GST_CUF_NO_BOUNDS };
  follow_outline (&search, box);
  follow_rim (&search, box);

  /* A box that falls between two centres gets the pixel after it. */
  const gdouble left = ceil (search.found.left), top = ceil (search.found.top);
  return isfinite (left) ? (GstCufBounds){ left, top, fmax (floor (search.found.right), left),
    fmax (floor (search.found.bottom), top) }
                         : GST_CUF_NO_BOUNDS;
}
