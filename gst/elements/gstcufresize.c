/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaresize: crop, scale, letterbox and convert. */
#include "gst/base/gstcuffilter.h"
#include "gst/caps/gstcufletterbox.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/meta/gstcufgeometrymeta.h"
#include "kernels/resize/fields.h"

typedef struct {
  gint width, height;
  gint method;
  gboolean antialias, add_borders;
  guint border_color;
  gint crop_left, crop_right, crop_top, crop_bottom;
  gint bit_depth;
  CufColorParams color;
  gboolean dither;
  gint alpha_mode;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)
#define BLACK 0xff000000

enum {
  PROP_CONTENT_RECTANGLE = 1
};

G_DECLARE_FINAL_TYPE (GstCufResize, gst_cuf_resize, GST_CUF, RESIZE, GstCufFilter)

struct _GstCufResize {
  GstCufFilter parent;
  CufRect content; /* under the object lock */
};

G_DEFINE_TYPE (GstCufResize, gst_cuf_resize, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudaresize, "cudaresize", GST_RANK_NONE, gst_cuf_resize_get_type ());

/* The first ten numbers are videoscale's. */
static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufResizeMethod",
    { 0, "Nearest neighbour", "nearest-neighbour" }, { 1, "Bilinear", "bilinear" },
    { 2, "The same as catrom", "4-tap" }, { 3, "Lanczos, three lobes", "lanczos" },
    { 4, "The same as bilinear", "bilinear2" }, { 5, "The same as lanczos", "sinc" },
    { 6, "Hermite cubic (B=0, C=0)", "hermite" }, { 7, "Cubic B-spline (B=1, C=0)", "spline" },
    { 8, "Catmull-Rom cubic (B=0, C=1/2)", "catrom" },
    { 9, "Mitchell cubic (B=1/3, C=1/3)", "mitchell" },
    { 100, "Cubic with B=0.5, C=0.3", "b05c03" }, { 101, "The mean of the area covered", "area" });

static CufFilter
filter_of (gint method)
{
  static const CufFilter videoscale[] = { CUF_FILTER_NEAREST, CUF_FILTER_BILINEAR,
    CUF_FILTER_CATROM, CUF_FILTER_LANCZOS, CUF_FILTER_BILINEAR, CUF_FILTER_LANCZOS,
    CUF_FILTER_HERMITE, CUF_FILTER_SPLINE, CUF_FILTER_CATROM, CUF_FILTER_MITCHELL };

  return method < 100 ? videoscale[method] : method == 100 ? CUF_FILTER_B05C03 : CUF_FILTER_AREA;
}

static CufRect
crop_of (const Settings *settings, const CufPicture *in)
{
  return (CufRect){ settings->crop_left, settings->crop_top,
    in->width - settings->crop_left - settings->crop_right,
    in->height - settings->crop_top - settings->crop_bottom };
}

static gboolean
shape (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;

  shape->color = settings->color;
  shape->width = settings->width;
  shape->height = settings->height;
  shape->crops =
      settings->crop_left || settings->crop_right || settings->crop_top || settings->crop_bottom;
  if (!in)
    return TRUE;

  const CufRect crop = crop_of (settings, &in->picture);
  if (crop.width < 1)
    return gst_cuf_complain (complaint, FIELD (crop_left) | FIELD (crop_right),
        "crop-left %d and crop-right %d leave nothing of %d columns", settings->crop_left,
        settings->crop_right, in->picture.width);
  if (crop.height < 1)
    return gst_cuf_complain (complaint, FIELD (crop_top) | FIELD (crop_bottom),
        "crop-top %d and crop-bottom %d leave nothing of %d rows", settings->crop_top,
        settings->crop_bottom, in->picture.height);

  /* With both sides given, a crop that moves cannot change the caps, and need not ask. */
  const gboolean is_fixed = settings->width && settings->height;
  shape->natural_width = is_fixed ? settings->width : crop.width;
  shape->natural_height = is_fixed ? settings->height : crop.height;
  return TRUE;
}

static CufRect
letterbox (gdouble displayed_shape, const GstCufVideo *out)
{
  const CufPicture *picture = &out->picture;

  return gst_cuf_letterbox (displayed_shape / out->pixel_aspect,
      (GstCufCanvas){ picture->width, picture->height, 1 << picture->format->sub_x,
          1 << picture->format->sub_y, GST_VIDEO_INFO_IS_INTERLACED (out->info) ? 2 : 1 });
}

static void
publish_content (GstCufResize *self, CufRect content)
{
  GST_OBJECT_LOCK (self);
  const gboolean changed = memcmp (&self->content, &content, sizeof content) != 0;
  self->content = content;
  GST_OBJECT_UNLOCK (self);
  if (changed)
    g_object_notify (G_OBJECT (self), "content-rectangle");
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const CufRect crop = crop_of (settings, &in->picture);

  if (settings->add_borders)
    plan->shown = letterbox (crop.width * in->pixel_aspect / crop.height, out);
  else if (settings->border_color != BLACK && !in->picture.format->has_alpha)
    gst_cuf_notice (&plan->notices, "border-color has no effect without add-borders");

  const CufResizeParams params = { filter_of (settings->method), settings->antialias, crop,
    plan->shown, settings->border_color, settings->bit_depth, settings->dither,
    settings->alpha_mode == GST_CUF_ALPHA_STRAIGHT, settings->color };
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth,
      out->picture.format->family == CUF_FAMILY_GRAY && out->picture.format->depth > 8
          ? &out->picture
          : &in->picture);
  cuf_matrix_invert (cuf_resize_matrix (&params), &plan->map.matrix);
  plan->idle = crop.width == in->picture.width && crop.height == in->picture.height &&
      memcmp (&crop, &plan->shown, sizeof crop) == 0 &&
      !cuf_light_changes (cuf_picture_light_change (&in->picture, &out->picture, params.color));
  publish_content (GST_CUF_RESIZE (filter), plan->shown);
  plan->source = crop;

  const CufResizeScan scan = !in->interlaced                            ? CUF_RESIZE_FRAME
      : out->info->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE ? CUF_RESIZE_ONE_FIELD
      : cuf_field_resize_fits (&params, &in->picture, &out->picture)    ? CUF_RESIZE_BOTH_FIELDS
                                                                        : CUF_RESIZE_FRAME;
  plan->mixes_fields = scan == CUF_RESIZE_FRAME && !plan->idle;
  return cuf_field_resize_plan (op, &params, &in->picture, &out->picture, scan, error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (gst_cuf_settings_get_property (gst_cuf_filter_get_settings (object), id, value))
    return;

  GST_OBJECT_LOCK (object);
  const CufRect content = GST_CUF_RESIZE (object)->content;
  GST_OBJECT_UNLOCK (object);
  gst_cuf_value_append_rect (value, content);
}

static void
add_pixels (GstCufFilterClass *klass, GstCufFields id, const gchar *name, const gchar *nick,
    const gchar *blurb)
{
  gst_cuf_core_class_add (
      klass, id, g_param_spec_int (name, nick, blurb, 0, CUF_MAX_SIZE, 0, GST_CUF_PARAM));
}

static void
gst_cuf_resize_class_init (GstCufResizeClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA resize",
      "Filter/Converter/Video/Scaler/Colorspace/Hardware",
      "Crops, scales, letterboxes and converts video in one pass", GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class,
      gst_cuf_formats_allow_alternate (
          GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS, "v210", "RGB10A2_LE")));
  filter_class->core.op_class = &cuf_field_resize_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->size_rule = GST_CUF_SIZE_SCALE;
  filter_class->format_rule = GST_CUF_FORMAT_CONVERT;
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->shape = shape;
  filter_class->plan = plan;

  add_pixels (filter_class, FIELD (width), "width", "Width",
      "The output width (0 = from the height and the picture's shape, or from the caps)");
  add_pixels (filter_class, FIELD (height), "height", "Height",
      "The output height (0 = from the width and the picture's shape, or from the caps)");
  add_pixels (filter_class, FIELD (crop_left), "crop-left", "Crop left",
      "Columns to drop on the left, before scaling");
  add_pixels (filter_class, FIELD (crop_right), "crop-right", "Crop right",
      "Columns to drop on the right, before scaling");
  add_pixels (filter_class, FIELD (crop_top), "crop-top", "Crop top",
      "Rows to drop at the top, before scaling");
  add_pixels (filter_class, FIELD (crop_bottom), "crop-bottom", "Crop bottom",
      "Rows to drop at the bottom, before scaling");
  gst_cuf_core_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "The filter", method_get_type (), 1, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (antialias),
      g_param_spec_boolean ("antialias", "Antialias", "Stretch the filter by the reduction factor",
          TRUE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (add_borders),
      g_param_spec_boolean ("add-borders", "Add borders",
          "Letterbox where the picture's shape would be lost", TRUE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (border_color),
      g_param_spec_uint ("border-color", "Border colour",
          "The colour of the letterbox and behind transparent pixels, as 0xAARRGGBB", 0,
          G_MAXUINT32, BLACK, GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
  gst_cuf_core_class_add (filter_class, FIELD (color.mode), gst_cuf_color_mode_param ());
  gst_cuf_core_class_add (filter_class, FIELD (color.peak), gst_cuf_peak_param ());
  gst_cuf_core_class_add (filter_class, FIELD (dither),
      g_param_spec_boolean ("dither", "Dither",
          "Add an ordered pattern where deeper colour video goes to 8 bits", TRUE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (alpha_mode), gst_cuf_alpha_mode_param ());

  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_CONTENT_RECTANGLE,
      gst_param_spec_array ("content-rectangle", "Content rectangle",
          "The x, y, width and height of the picture inside the letterbox",
          g_param_spec_int ("pixels", "Pixels", "One of the four", 0, CUF_MAX_SIZE, 0,
              G_PARAM_READABLE | G_PARAM_STATIC_STRINGS),
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_cuf_resize_init (GstCufResize *self)
{
}
