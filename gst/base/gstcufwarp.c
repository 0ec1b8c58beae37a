/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufwarp.h"

#include "gst/element/gstcufparams.h"

#include <math.h>

#include "kernels/warp/warp.h"

#define FIELD(name) GST_CUF_FIELD (GstCufWarpSettings, name)

G_DEFINE_ABSTRACT_TYPE (GstCufWarp, gst_cuf_warp, GST_TYPE_CUF_FILTER)

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufWarpMethod",
    { CUF_SAMPLE_NEAREST, "Nearest neighbour", "nearest-neighbour" },
    { CUF_SAMPLE_BILINEAR, "Bilinear", "bilinear" },
    { CUF_SAMPLE_CATROM, "Catmull-Rom bicubic", "catrom" });

static gboolean
make_map (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufWarpMap *map,
    GstCufComplaint *complaint)
{
  map->map = (CufMap){ .matrix = cuf_matrix_identity () };
  map->natural_width = in->picture.width;
  map->natural_height = in->picture.height;
  return GST_CUF_WARP_GET_CLASS (filter)->make_map (
      GST_CUF_WARP (filter), settings, in, map, complaint);
}

/* Whether rows only move by whole pairs of chroma rows. Any border but a constant one would fill
 * the rest from either field. */
static gboolean
keeps_fields (const CufMap *map, CufBorderMode border_mode, const CufPicture *in, gint out_height)
{
  const gdouble (*m)[3] = map->matrix.m;

  if (map->kind != CUF_MAP_MATRIX || !cuf_matrix_is_affine (map->matrix) || m[1][0] != 0 ||
      m[1][1] != m[2][2])
    return FALSE;

  const gdouble shift = m[1][2] / m[2][2];
  return fmod (shift, 2 << in->format->sub_y) == 0 &&
      (border_mode == CUF_BORDER_CONSTANT || (shift >= 0 && shift + out_height <= in->height));
}

static gboolean
shape (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const GstCufWarpSettings *settings = data;
  GstCufWarpMap map = { .width = settings->width, .height = settings->height };

  shape->width = settings->width;
  shape->height = settings->height;
  if (!in)
    return TRUE;
  if (!make_map (filter, settings, in, &map, complaint))
    return FALSE;

  g_bytes_unref (map.field);
  shape->natural_width = shape->width ? shape->width : map.natural_width;
  shape->natural_height = shape->height ? shape->height : map.natural_height;
  shape->covers = map.needs_room;
  if (keeps_fields (&map.map, settings->border_mode, &in->picture, shape->natural_height))
    shape->interlacing.fields = GST_CUF_FIELDS_KEEP;
  if (map.needs_natural_size) {
    shape->width = shape->natural_width;
    shape->height = shape->natural_height;
  }
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const GstCufWarpSettings *settings = data;
  GstCufWarpMap map = { .width = out->picture.width, .height = out->picture.height };
  GstCufComplaint complaint = { 0 };

  if (!make_map (filter, settings, in, &map, &complaint))
    return cuf_reword (error, complaint.error, "%s", complaint.error.message);

  if (map.map.kind == CUF_MAP_LENS)
    cuf_lens_find_fold (&map.map.lens);

  const CufWarpParams params = { map.map, settings->method, settings->border_mode,
    settings->border_color, settings->antialias, settings->bit_depth,
    settings->alpha_mode == GST_CUF_ALPHA_STRAIGHT };
  plan->map = map.map;
  plan->field = map.field;
  plan->notices = map.notices;
  if (settings->antialias && settings->method == CUF_SAMPLE_NEAREST)
    gst_cuf_notice (&plan->notices, "antialias has no effect with method nearest-neighbour");
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->mixes_fields =
      !keeps_fields (&map.map, params.border_mode, &in->picture, out->picture.height);
  if (params.border_mode != CUF_BORDER_CONSTANT && params.border_mode != CUF_BORDER_REPLICATE)
    plan->shows_more = "a warp's border-mode repeats the picture, where no region follows; put "
                       "cudaredact in front of that warp";
  plan->idle = map.map.kind == CUF_MAP_MATRIX && cuf_matrix_is_identity (map.map.matrix);
  return cuf_warp_plan (op, &params, &in->picture, &out->picture, error);
}

static void
gst_cuf_warp_class_init (GstCufWarpClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_warp_class;
  filter_class->size_rule = GST_CUF_SIZE_CANVAS;
  filter_class->shape = shape;
  filter_class->plan = plan;
  gst_type_mark_as_plugin_api (GST_TYPE_CUF_WARP, 0);

  gst_cuf_core_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "How to sample between pixels", method_get_type (),
          CUF_SAMPLE_BILINEAR, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (border_mode),
      g_param_spec_enum ("border-mode", "Border mode",
          "What lies outside the picture, as in OpenCV", gst_cuf_border_mode_get_type (),
          CUF_BORDER_CONSTANT, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (border_color),
      g_param_spec_uint ("border-color", "Border colour",
          "The colour of a constant border, as 0xAARRGGBB", 0, G_MAXUINT32, 0xff000000,
          GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
  gst_cuf_core_class_add (filter_class, FIELD (alpha_mode), gst_cuf_alpha_mode_param ());
}

static void
gst_cuf_warp_init (GstCufWarp *self)
{
}

void
gst_cuf_warp_class_add_size (GstCufWarpClass *klass)
{
  gst_cuf_core_class_add (&klass->parent_class, FIELD (width),
      g_param_spec_int ("width", "Width",
          "The width of the canvas (0 = the input's, unless downstream fixes another)", 0,
          CUF_MAX_SIZE, 0, GST_CUF_PARAM));
  gst_cuf_core_class_add (&klass->parent_class, FIELD (height),
      g_param_spec_int ("height", "Height",
          "The height of the canvas (0 = the input's, unless downstream fixes another)", 0,
          CUF_MAX_SIZE, 0, GST_CUF_PARAM));
}

void
gst_cuf_warp_class_add_antialias (GstCufWarpClass *klass)
{
  gst_cuf_core_class_add (&klass->parent_class, FIELD (antialias),
      g_param_spec_boolean ("antialias", "Antialias",
          "Filter over each output pixel's whole footprint where the picture shrinks", FALSE,
          GST_CUF_PARAM));
}

void
gst_cuf_notice_unused_matrix (
    GstCufWarpMap *map, gboolean has_matrix, gboolean inverse, gboolean uses_points)
{
  if (has_matrix && uses_points)
    gst_cuf_notice (&map->notices, "matrix has no effect, since the points replace it");
  else if (inverse && !has_matrix)
    gst_cuf_notice (&map->notices, "inverse has no effect without a matrix");
}

GBytes *
gst_cuf_parse_matrix (const gchar *text, const gint *counts, CufError *error)
{
  CufMatrix matrix = cuf_matrix_identity (), inverse;
  GstCufNumbers numbers;

  if (!gst_cuf_numbers_parse (text, counts, &numbers, error))
    return NULL;
  memcpy (matrix.m, numbers.values, numbers.count * sizeof (gdouble));
  if (cuf_matrix_invert (matrix, &inverse))
    return g_bytes_new (&matrix, sizeof matrix);
  cuf_error_set (error, CUF_ERROR_INVALID, "the matrix has no inverse");
  return NULL;
}

GBytes *
gst_cuf_parse_points (const gchar *text, gint count, CufError *error)
{
  GstCufNumbers numbers;
  CufPoint points[4];
  CufMatrix matrix;

  if (!gst_cuf_numbers_parse (text, (const gint[]){ 2 * count, 0 }, &numbers, error))
    return NULL;
  memcpy (points, numbers.values, count * sizeof *points);
  if (cuf_matrix_from_points (points, points, count, &matrix))
    return g_bytes_new (points, count * sizeof *points);
  cuf_error_set (error, CUF_ERROR_INVALID, "three of the points lie on a line");
  return NULL;
}
