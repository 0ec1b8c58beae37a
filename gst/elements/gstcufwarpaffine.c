/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudawarpaffine: cv2.warpAffine's matrix, then a scale, turn and shift about a pivot. */
#include "gst/base/gstcufwarp.h"
#include "gst/elements/gstcufelements.h"

typedef enum {
  ANCHOR_ORIGIN,
  ANCHOR_CENTER
} Anchor;

typedef struct {
  GstCufWarpSettings warp;
  GstCufText *matrix, *src_points, *dst_points;
  gboolean inverse, expand;
  gdouble scale_x, scale_y, angle, translate_x, translate_y, pivot_x, pivot_y;
  gint anchor;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufWarpAffine, gst_cuf_warp_affine, GST_CUF, WARP_AFFINE, GstCufWarp)

struct _GstCufWarpAffine {
  GstCufWarp parent;
};

G_DEFINE_TYPE (GstCufWarpAffine, gst_cuf_warp_affine, GST_TYPE_CUF_WARP)
GST_ELEMENT_REGISTER_DEFINE (
    cudawarpaffine, "cudawarpaffine", GST_RANK_NONE, gst_cuf_warp_affine_get_type ());

static GST_CUF_DEFINE_ENUM (anchor_get_type, "GstCufWarpAnchor",
    { ANCHOR_ORIGIN, "The pivot stays where it is", "origin" },
    { ANCHOR_CENTER, "The pivot goes to the centre of the canvas", "center" });

static GBytes *
parse_matrix (const gchar *text, CufError *error)
{
  g_autoptr (GBytes) bytes = gst_cuf_parse_matrix (text, (const gint[]){ 6, 9, 0 }, error);
  const CufMatrix *matrix = bytes ? g_bytes_get_data (bytes, NULL) : NULL;

  if (!matrix || (cuf_matrix_is_affine (*matrix) && matrix->m[2][2] == 1))
    return g_steal_pointer (&bytes);
  cuf_error_set (error, CUF_ERROR_INVALID,
      "the last of three rows must be 0 0 1; cudawarpperspective takes any");
  return NULL;
}

static GBytes *
parse_points (const gchar *text, CufError *error)
{
  return gst_cuf_parse_points (text, 3, error);
}

static CufMatrix
given_matrix (const Settings *settings)
{
  const CufPoint *from = gst_cuf_text_get (settings->src_points),
                 *to = gst_cuf_text_get (settings->dst_points);
  const CufMatrix *given = gst_cuf_text_get (settings->matrix);
  CufMatrix matrix = given ? *given : cuf_matrix_identity ();

  if (from && to)
    cuf_matrix_from_points (from, to, 3, &matrix);
  else if (settings->inverse)
    cuf_matrix_invert (matrix, &matrix);

  /* Exactly, whatever the rounding. */
  matrix.m[2][0] = matrix.m[2][1] = 0;
  matrix.m[2][2] = 1;
  return matrix;
}

static CufMatrix
forward_matrix (const Settings *settings, const GstCufVideo *in, const GstCufWarpMap *map)
{
  CufMatrix matrix = given_matrix (settings), turn = cuf_matrix_rotation (settings->angle);
  CufPoint pivot = { settings->pivot_x * in->picture.width - 0.5,
    settings->pivot_y * in->picture.height - 0.5 };

  cuf_matrix_apply (matrix, pivot, &pivot);
  turn.m[0][1] /= in->pixel_aspect;
  turn.m[1][0] *= in->pixel_aspect;
  matrix = cuf_matrix_then (matrix, cuf_matrix_translation (-pivot.x, -pivot.y));
  matrix = cuf_matrix_then (
      cuf_matrix_then (matrix, cuf_matrix_scaling (settings->scale_x, settings->scale_y)), turn);
  if (settings->anchor == ANCHOR_CENTER)
    pivot = (CufPoint){ ((map->width ? map->width : in->picture.width) - 1) / 2.0,
      ((map->height ? map->height : in->picture.height) - 1) / 2.0 };
  return cuf_matrix_then (matrix,
      cuf_matrix_translation (pivot.x + settings->translate_x, pivot.y + settings->translate_y));
}

/* Sizes the canvas for the whole picture, and puts the picture in the middle of whichever it gets.
 */
static gboolean
expand (CufMatrix *matrix, const CufPicture *in, GstCufWarpMap *map, GstCufComplaint *complaint)
{
  const gint given[] = { map->width, map->height };
  /* Encoders take only whole chroma samples. */
  const gint multiples[] = { 1 << in->format->sub_x, 1 << in->format->sub_y };
  gint *natural[] = { &map->natural_width, &map->natural_height };

  for (gint axis = 0; axis < 2; axis++) {
    gdouble *row = matrix->m[axis];
    const gdouble size =
        fmax (ceil (fabs (row[0]) * in->width + fabs (row[1]) * in->height - 1e-6), 1);

    if (!given[axis] && !(size <= CUF_MAX_SIZE))
      return gst_cuf_complain (complaint,
          FIELD (expand) | FIELD (matrix) | FIELD (inverse) | FIELD (src_points) |
              FIELD (dst_points) | FIELD (scale_x) | FIELD (scale_y) | FIELD (angle),
          "expand would need a canvas of %.0f pixels, and the most is %d", size, CUF_MAX_SIZE);
    *natural[axis] = given[axis] ? given[axis] : cuf_round_up ((gint) size, multiples[axis]);
    row[2] = (*natural[axis] - 1 - row[0] * (in->width - 1) - row[1] * (in->height - 1)) / 2;
  }
  map->needs_room = TRUE;
  return TRUE;
}

static void
notice_unused (const Settings *settings, GstCufWarpMap *map)
{
  const gboolean from = settings->src_points != NULL, to = settings->dst_points != NULL;

  gst_cuf_notice_unused_matrix (map, settings->matrix != NULL, settings->inverse, from && to);
  if (from != to)
    gst_cuf_notice (&map->notices, "%s has no effect without %s",
        from ? "src-points" : "dst-points", from ? "dst-points" : "src-points");
  if (settings->expand &&
      (settings->translate_x != 0 || settings->translate_y != 0 || settings->pivot_x != 0.5 ||
          settings->pivot_y != 0.5))
    gst_cuf_notice (&map->notices,
        "translate-x, translate-y, pivot-x and pivot-y have no effect with expand, which centres "
        "the picture");
}

static gboolean
make_map (GstCufWarp *warp, gconstpointer data, const GstCufVideo *in, GstCufWarpMap *map,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;
  CufMatrix matrix = forward_matrix (settings, in, map);

  notice_unused (settings, map);
  if (settings->expand && !expand (&matrix, &in->picture, map, complaint))
    return FALSE;
  /* A scale of 0 leaves nothing but border. */
  if (!cuf_matrix_invert (matrix, &map->map.matrix))
    map->map.matrix = (CufMatrix){ 0 };
  return TRUE;
}

static void
add_number (GstCufFilterClass *klass, GstCufFields id, const gchar *name, const gchar *nick,
    const gchar *blurb, gdouble initial)
{
  gst_cuf_core_class_add (
      klass, id, g_param_spec_double (name, nick, blurb, -1e9, 1e9, initial, GST_CUF_PARAM));
}

static void
gst_cuf_warp_affine_class_init (GstCufWarpAffineClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);
  GstCufWarpClass *warp_class = GST_CUF_WARP_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA affine warp",
      "Filter/Effect/Video/Hardware", "Rotates, scales, shears and shifts video", GST_CUF_AUTHOR);
  filter_class->core.schema.size = sizeof (Settings);
  warp_class->make_map = make_map;

  gst_cuf_warp_class_add_size (warp_class);
  gst_cuf_warp_class_add_antialias (warp_class);
  gst_cuf_add_text (warp_class, FIELD (matrix), "matrix", "Matrix",
      "Six numbers, row by row, from input to output, as for cv2.warpAffine (unset = identity)",
      parse_matrix);
  gst_cuf_add_text (warp_class, FIELD (src_points), "src-points", "Source points",
      "Three x y pairs in the input. With dst-points, they replace the matrix", parse_points);
  gst_cuf_add_text (warp_class, FIELD (dst_points), "dst-points", "Destination points",
      "The three x y pairs in the output that src-points go to", parse_points);
  gst_cuf_core_class_add (filter_class, FIELD (inverse),
      g_param_spec_boolean (
          "inverse", "Inverse", "The matrix maps output to input", FALSE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (expand),
      g_param_spec_boolean ("expand", "Expand",
          "Size and shift the canvas to hold the whole picture", FALSE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (anchor),
      g_param_spec_enum ("anchor", "Anchor", "Where the pivot goes, before the shift",
          anchor_get_type (), ANCHOR_ORIGIN, GST_CUF_PARAM));
  add_number (filter_class, FIELD (scale_x), "scale-x", "Scale X",
      "Horizontal scale about the pivot, after the matrix", 1);
  add_number (filter_class, FIELD (scale_y), "scale-y", "Scale Y",
      "Vertical scale about the pivot, after the matrix", 1);
  add_number (filter_class, FIELD (angle), "angle", "Angle",
      "Degrees anticlockwise about the pivot, after the scale", 0);
  add_number (filter_class, FIELD (translate_x), "translate-x", "Translate X",
      "Pixels to the right, after the turn", 0);
  add_number (filter_class, FIELD (translate_y), "translate-y", "Translate Y",
      "Pixels down, after the turn", 0);
  add_number (filter_class, FIELD (pivot_x), "pivot-x", "Pivot X",
      "The pivot, as a fraction of the input's width", 0.5);
  add_number (filter_class, FIELD (pivot_y), "pivot-y", "Pivot Y",
      "The pivot, as a fraction of the input's height", 0.5);
}

static void
gst_cuf_warp_affine_init (GstCufWarpAffine *self)
{
}
