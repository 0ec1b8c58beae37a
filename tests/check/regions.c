/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Boxes through lenses and fields, against a look at every output pixel. */
#include "gst/geometry/gstcufgeometry.h"

#undef GST_CAT_DEFAULT /* the plugin's, which gst-check replaces */
#include "tests/check/support.h"

enum {
  WIDTH = 320,
  HEIGHT = 240,
  BOXES = 150
};

static CufRect
random_box (Random *random)
{
  const gint most = one_in (random, 3) ? 6 : one_in (random, 2) ? 40 : WIDTH;
  const gint x = random_int (random, 0, WIDTH - 2), y = random_int (random, 0, HEIGHT - 2);

  return (CufRect){ x, y, random_int (random, 2, MIN (most, WIDTH - x)),
    random_int (random, 2, MIN (most, HEIGHT - y)) };
}

/* Of the points of a lattice over the output's pixel centres, `fineness` to a pixel. */
static CufPoint *
find_positions (const GstCufGeometry *geometry, gint fineness)
{
  CufPoint *positions = g_new (CufPoint, (gsize) WIDTH * HEIGHT * fineness * fineness),
           *at = positions;

  for (gint y = 0; y <= (HEIGHT - 1) * fineness; y++) {
    for (gint x = 0; x <= (WIDTH - 1) * fineness; x++, at++) {
      const CufPoint point = { (gdouble) x / fineness + 0.5, (gdouble) y / fineness + 0.5 };
      if (!gst_cuf_geometry_to_input (geometry, point, at))
        *at = (CufPoint){ NAN, NAN };
    }
  }
  return positions;
}

/* The box around the pixels that hold a point of the lattice that shows `box`. */
static GstCufBounds
look_at_all (const CufPoint *at, gint fineness, CufRect box)
{
  const GstCufBounds wanted = { box.x, box.y, box.x + box.width, box.y + box.height };
  GstCufBounds seen = GST_CUF_NO_BOUNDS;

  for (gint y = 0; y <= (HEIGHT - 1) * fineness; y++) {
    for (gint x = 0; x <= (WIDTH - 1) * fineness; x++, at++) {
      if (gst_cuf_bounds_hold (&wanted, *at))
        gst_cuf_bounds_extend (&seen, (CufPoint){ (gdouble) x / fineness, (gdouble) y / fineness });
    }
  }
  return (GstCufBounds){ round (seen.left), round (seen.top), round (seen.right) + 1,
    round (seen.bottom) + 1 };
}

static gboolean
covers (GstCufBounds outer, GstCufBounds inner, gint slack)
{
  return inner.left >= outer.left - slack && inner.top >= outer.top - slack &&
      inner.right <= outer.right + slack && inner.bottom <= outer.bottom + slack;
}

/* A box must hold the pixels that show it, and no more than what a finer look finds. */
static void
check_boxes (GstCufGeometryCache *cache, CufMap map, gint fineness, gint slack)
{
  const CufRect frame = { 0, 0, WIDTH, HEIGHT };
  const GstCufGeometry geometry = { map, frame, frame, cache };
  g_autofree CufPoint *coarse = find_positions (&geometry, 1);
  g_autofree CufPoint *fine = find_positions (&geometry, fineness);
  Random random = { 1 };

  for (gint i = 0; i < BOXES; i++) {
    const CufRect box = i ? random_box (&random) : frame;
    const GstCufBounds least = look_at_all (coarse, 1, box),
                       most = look_at_all (fine, fineness, box);
    GstCufBounds got = GST_CUF_NO_BOUNDS;
    CufRect to;

    if (gst_cuf_geometry_move_box (&geometry, box, &to))
      got = (GstCufBounds){ to.x, to.y, to.x + to.width, to.y + to.height };
    fail_unless (covers (got, least, slack) && covers (most, got, slack),
        "%d,%d %dx%d went to %g,%g to %g,%g, and is seen from %g,%g to %g,%g", box.x, box.y,
        box.width, box.height, got.left, got.top, got.right, got.bottom, least.left, least.top,
        least.right, least.bottom);
  }
}

GST_START_TEST (boxes_follow_a_lens_up_to_its_fold)
{
  static const struct {
    const gchar *name;
    gdouble zoom, shift, k[12];
    bool fisheye;
  } lenses[] = {
    { "barrel", 1, 0, { -0.28, 0.07, 0.001, -0.002 } },
    { "pincushion", 0.8, 0, { 0.3 } },
    { "magnified", 4, 0, { -0.28, 0.07 } },
    { "folded", 0.4, 0, { -0.3 } },
    { "folded at the corners", 0.8, 0, { -0.3 } },
    { "folded askew", 0.5, 0, { -0.3, 0, 0.03, -0.04, 0, 0, 0, 0, 0.02 } },
    { "axis off the canvas", 0.7, 200, { -0.3 } },
    { "pole", 0.5, 0, { 0, 0, 0, 0, 0, -0.8 } },
    { "fisheye", 0.3, 0, { -0.05, 0.01 }, true },
    { "folded fisheye", 0.4, 0, { -0.5 }, true },
  };
  GstCufGeometryCache cache = { 0 };

  FOR_EACH (lens, lenses)
  {
    const gdouble focal = 200, scale = 1 / (focal * lens->zoom);
    CufMap map = { CUF_MAP_LENS,
      .lens = { cuf_matrix_then (cuf_matrix_translation (-160 - lens->shift, -120),
                    cuf_matrix_scaling (scale, scale)),
          cuf_matrix_identity (), focal, focal, 160, 120, .fisheye = lens->fisheye } };

    note_description (lens->name);
    memcpy (map.lens.k, lens->k, sizeof lens->k);
    cuf_lens_find_fold (&map.lens);
    check_boxes (&cache, map, 3, 1);
  }
  gst_cuf_geometry_cache_clear (&cache);
}
GST_END_TEST

static CufPoint
waves (gint x, gint y)
{
  return (CufPoint){ x + 20 * sin (y / 15.0), y + 20 * sin (x / 15.0) };
}

static CufPoint
four_copies (gint x, gint y)
{
  return (CufPoint){ 2 * x % WIDTH, 2 * y % HEIGHT };
}

static CufPoint
mirrored_with_holes (gint x, gint y)
{
  return (CufPoint){ (x / 7 + y / 5) % 3 ? fabs (2.0 * x - WIDTH) : NAN,
    x % 50 ? (gdouble) y : INFINITY };
}

GST_START_TEST (boxes_hold_all_that_a_field_shows_of_them)
{
  static CufPoint (*const fields[]) (gint, gint) = { waves, four_copies, mirrored_with_holes };
  g_autofree gfloat *positions = g_new (gfloat, (gsize) 2 * WIDTH * HEIGHT);
  GstCufGeometryCache cache = { 0 };

  for (guint serial = 0; serial < G_N_ELEMENTS (fields); serial++) {
    gfloat *at = positions;

    for (gint i = 0; i < WIDTH * HEIGHT; i++) {
      const CufPoint point = fields[serial](i % WIDTH, i / WIDTH);
      *at++ = (gfloat) point.x;
      *at++ = (gfloat) point.y;
    }
    check_boxes (
        &cache, (CufMap){ CUF_MAP_FIELD, .field = { positions, WIDTH, HEIGHT, serial } }, 1, 0);
  }
  gst_cuf_geometry_cache_clear (&cache);
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, boxes_follow_a_lens_up_to_its_fold);
  tcase_add_test (tests, boxes_hold_all_that_a_field_shows_of_them);
}
