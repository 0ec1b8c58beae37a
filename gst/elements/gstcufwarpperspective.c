/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudawarpperspective: cv2.warpPerspective, without the ghost beyond the horizon. */
#include "gst/base/gstcufwarp.h"
#include "gst/elements/gstcufelements.h"

typedef struct {
  GstCufWarpSettings warp;
  GstCufText *matrix, *src_points, *dst_points;
  gboolean inverse;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (
    GstCufWarpPerspective, gst_cuf_warp_perspective, GST_CUF, WARP_PERSPECTIVE, GstCufWarp)

struct _GstCufWarpPerspective {
  GstCufWarp parent;
};

G_DEFINE_TYPE (GstCufWarpPerspective, gst_cuf_warp_perspective, GST_TYPE_CUF_WARP)
GST_ELEMENT_REGISTER_DEFINE (cudawarpperspective, "cudawarpperspective", GST_RANK_NONE,
    gst_cuf_warp_perspective_get_type ());

static GBytes *
parse_matrix (const gchar *text, CufError *error)
{
  return gst_cuf_parse_matrix (text, (const gint[]){ 9, 0 }, error);
}

static GBytes *
parse_points (const gchar *text, CufError *error)
{
  return gst_cuf_parse_points (text, 4, error);
}

/* Clockwise from the top left. */
static void
corner_pixels (gint width, gint height, CufPoint corners[4])
{
  for (gint i = 0; i < 4; i++)
    corners[i] =
        (CufPoint){ i == 1 || i == 2 ? MAX (width - 1, 1) : 0, i >= 2 ? MAX (height - 1, 1) : 0 };
}

/* 1 or -1 if a whole frame lies on one side of the matrix's horizon, else 0. */
static gint
side_of_frame (CufMatrix matrix, gint width, gint height)
{
  CufPoint corners[4];
  gint sum = 0;

  corner_pixels (width, height, corners);
  for (gint i = 0; i < 4; i++)
    sum += cuf_matrix_depth (matrix, corners[i]) > 0 ? 1 : -1;
  return sum / 4;
}

/* A matrix and its negative are the same map, so its sign cannot tell which side of the horizon is
 * real. That is the side that holds a whole frame, or else the one that is not mirrored. */
static CufMatrix
facing_forward (
    CufMatrix to_input, CufMatrix to_output, const CufPicture *in, gint width, gint height)
{
  gint side = side_of_frame (to_output, in->width, in->height);

  if (side == 0)
    side = side_of_frame (to_input, width, height);
  if (side == 0)
    side = cuf_matrix_determinant (to_input) > 0 ? 1 : -1;
  return side > 0 ? to_input : cuf_matrix_negate (to_input);
}

static gboolean
make_map (GstCufWarp *warp, gconstpointer data, const GstCufVideo *in, GstCufWarpMap *map,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;
  const CufPoint *from = gst_cuf_text_get (settings->src_points),
                 *to = gst_cuf_text_get (settings->dst_points);
  const CufMatrix *given = gst_cuf_text_get (settings->matrix);
  const gint width = map->width ? map->width : in->picture.width,
             height = map->height ? map->height : in->picture.height;
  CufPoint canvas[4];

  gst_cuf_notice_unused_matrix (map, given != NULL, settings->inverse, from != NULL);
  if (to && !from)
    gst_cuf_notice (&map->notices, "dst-points has no effect without src-points");
  if (from) {
    corner_pixels (width, height, canvas);
    cuf_matrix_from_points (to ? to : canvas, from, 4, &map->map.matrix);
  } else if (given) {
    CufMatrix ways[] = { *given, *given };
    cuf_matrix_invert (*given, &ways[settings->inverse ? 1 : 0]);
    map->map.matrix = facing_forward (ways[0], ways[1], &in->picture, width, height);
  }
  return TRUE;
}

static void
gst_cuf_warp_perspective_class_init (GstCufWarpPerspectiveClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);
  GstCufWarpClass *warp_class = GST_CUF_WARP_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA perspective warp",
      "Filter/Effect/Video/Hardware", "Shows a plane in the video from another point of view",
      GST_CUF_AUTHOR);
  filter_class->core.schema.size = sizeof (Settings);
  warp_class->make_map = make_map;

  gst_cuf_warp_class_add_size (warp_class);
  gst_cuf_warp_class_add_antialias (warp_class);
  gst_cuf_add_text (warp_class, FIELD (matrix), "matrix", "Matrix",
      "Nine numbers, row by row, from input to output, as for cv2.warpPerspective (unset = "
      "identity)",
      parse_matrix);
  gst_cuf_add_text (warp_class, FIELD (src_points), "src-points", "Source points",
      "Four x y pairs in the input. They replace the matrix", parse_points);
  gst_cuf_add_text (warp_class, FIELD (dst_points), "dst-points", "Destination points",
      "The four x y pairs that src-points go to (unset = the canvas's corners, clockwise from the "
      "top left)",
      parse_points);
  gst_cuf_core_class_add (filter_class, FIELD (inverse),
      g_param_spec_boolean (
          "inverse", "Inverse", "The matrix maps output to input", FALSE, GST_CUF_PARAM));
}

static void
gst_cuf_warp_perspective_init (GstCufWarpPerspective *self)
{
}
