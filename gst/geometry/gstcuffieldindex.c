/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A field may show a box any number of times, so this searches a quadtree of its pixels, in which
 * each node knows the bounds of their positions. Each side of the result is found by itself, from
 * the outside in, so that the first hit rules out most of the tree. */
#include "gst/geometry/gstcuffieldindex.h"

enum {
  LEAF_BITS = 2,
  MAX_LEVELS = 16,
  LEAST_LEAVES = 1024, /* that the search for a side may look at */
};

typedef struct {
  gfloat left, top, right, bottom;
} Node;

typedef struct {
  gint columns, rows;
  gsize first;
} Level;

struct GstCufFieldIndex {
  guint64 serial;
  gint root;
  Level levels[MAX_LEVELS];
  Node nodes[];
};

typedef struct {
  const GstCufFieldIndex *index;
  const CufField *field;
  Node box;
  gint axis, sign; /* looks for the least sign * coordinate */
  gint best;
  gint leaves_left;
} Search;

static gsize
node_number (const Level *level, gint column, gint row)
{
  return level->first + (gsize) row * level->columns + column;
}

/* NaN changes nothing. */
static void
merge (Node *node, Node other)
{
  *node = (Node){ MIN (other.left, node->left), MIN (other.top, node->top),
    MAX (other.right, node->right), MAX (other.bottom, node->bottom) };
}

static gboolean
meet (const Node *a, Node b)
{
  return a->left <= b.right && a->right >= b.left && a->top <= b.bottom && a->bottom >= b.top;
}

static Node
pixel_node (const CufField *field, gint x, gint y)
{
  const gfloat *at = field->positions + 2 * ((gsize) y * field->width + x);

  return (Node){ at[0], at[1], at[0], at[1] };
}

/* NULL without the memory for it. */
static GstCufFieldIndex *
index_new (const CufField *field)
{
  GstCufFieldIndex head = { .serial = field->serial, .root = -1 };
  const Level *level;
  gsize count = 0;

  do {
    const gint side = 1 << (++head.root + LEAF_BITS);

    head.levels[head.root] =
        (Level){ cuf_div_up (field->width, side), cuf_div_up (field->height, side), count };
    level = &head.levels[head.root];
    count = node_number (level, 0, level->rows);
  } while (level->columns > 1 || level->rows > 1);

  GstCufFieldIndex *index = g_try_malloc (sizeof head + count * sizeof (Node));
  if (!index)
    return NULL;
  *index = head;
  for (gsize i = 0; i < count; i++)
    index->nodes[i] = (Node){ INFINITY, INFINITY, -INFINITY, -INFINITY };
  for (gint y = 0; y < field->height; y++) {
    for (gint x = 0; x < field->width; x++)
      merge (&index->nodes[node_number (head.levels, x >> LEAF_BITS, y >> LEAF_BITS)],
          pixel_node (field, x, y));
  }
  for (level = head.levels; level < head.levels + head.root; level++) {
    for (gint row = 0; row < level->rows; row++) {
      for (gint column = 0; column < level->columns; column++)
        merge (&index->nodes[node_number (level + 1, column / 2, row / 2)],
            index->nodes[node_number (level, column, row)]);
    }
  }
  return index;
}

static void
search_pixels (Search *search, gint left, gint top, gint side)
{
  const CufField *field = search->field;
  const gint axis = search->axis, first[] = { left, top },
             last[] = { MIN (left + side, field->width) - 1, MIN (top + side, field->height) - 1 };

  for (gint line = search->sign > 0 ? first[axis] : last[axis];
       line >= first[axis] && line <= last[axis] && search->sign * line < search->best;
       line += search->sign) {
    for (gint i = first[!axis]; i <= last[!axis]; i++) {
      if (meet (&search->box, axis ? pixel_node (field, i, line) : pixel_node (field, line, i)))
        search->best = search->sign * line;
    }
  }
}

/* The least that a node's pixels could give. */
static gint
promise_of (const Search *search, gint level, gint place)
{
  const gint bits = level + LEAF_BITS,
             size = search->axis ? search->field->height : search->field->width;

  return search->sign > 0 ? place << bits : 1 - MIN ((place + 1) << bits, size);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the tree */
static void
search_node (Search *search, gint level, gint column, gint row)
{
  const gint axis = search->axis;

  if (search->leaves_left == 0) {
    search->best = MIN (search->best, promise_of (search, level, axis ? row : column));
    return;
  }
  if (level == 0) {
    search->leaves_left--;
    search_pixels (search, column << LEAF_BITS, row << LEAF_BITS, 1 << LEAF_BITS);
    return;
  }

  const Level *below = &search->index->levels[level - 1];
  for (gint half = 0; half < 2; half++) {
    const gint place = 2 * (axis ? row : column) + (search->sign > 0 ? half : !half);
    const gint promise = promise_of (search, level - 1, place);

    for (gint i = 0; i < 2 && promise < search->best; i++) {
      const gint x = axis ? 2 * column + i : place, y = axis ? place : 2 * row + i;

      if (x < below->columns && y < below->rows &&
          meet (&search->box, search->index->nodes[node_number (below, x, y)]))
        search_node (search, level - 1, x, y);
    }
  }
}
/* NOLINTEND(misc-no-recursion) */

GstCufBounds
gst_cuf_field_find_box (GstCufFieldIndex **index, const CufField *field, GstCufBounds box)
{
  const Node wanted = { (gfloat) box.left, (gfloat) box.top, (gfloat) box.right,
    (gfloat) box.bottom };
  gint sides[4];

  if (*index && (*index)->serial != field->serial)
    g_clear_pointer (index, g_free);
  if (!*index)
    *index = index_new (field);

  for (gint side = 0; side < 4; side++) {
    /* Only a field like noise uses up these leaves. Then a node that may show the box counts. */
    Search search = { *index, field, wanted, side % 2, side < 2 ? 1 : -1, G_MAXINT,
      MAX ((field->width + field->height) / 2, LEAST_LEAVES) };

    if (*index)
      search_node (&search, (*index)->root, 0, 0);
    else
      search_pixels (&search, 0, 0, MAX (field->width, field->height));
    if (search.best == G_MAXINT)
      return GST_CUF_NO_BOUNDS;
    sides[side] = search.sign * search.best;
  }
  return (GstCufBounds){ sides[0], sides[1], sides[2], sides[3] };
}
