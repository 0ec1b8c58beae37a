/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/tensor/gstcuftensorsettings.h"

#include "gst/caps/gstcufletterbox.h"
#include "gst/element/gstcuforientation.h"
#include "gst/element/gstcufparams.h"
#include "gst/input/gstcufnumbers.h"
#include "gst/meta/gstcufregions.h"
#include "gst/tensor/gstcuftensormeta.h"

#define FIELD(name) GST_CUF_FIELD (GstCufTensorSettings, name)

/* Beyond these, a value could leave the range of float32. */
#define MAX_NUMBER 1e9
#define MIN_STD 1e-9

enum {
  FIT_LETTERBOX,
  FIT_TOP_LEFT,
  FIT_STRETCH,
  FIT_CROP
};

/* The numbers are cudaresize's. */
enum {
  METHOD_NEAREST = 0,
  METHOD_BILINEAR = 1,
  METHOD_CATROM = 8
};

static GST_CUF_DEFINE_ENUM (layout_get_type, "GstCufTensorLayout",
    { FALSE, "A plane for each channel", "nchw" }, { TRUE, "A pixel's channels together", "nhwc" });
static GST_CUF_DEFINE_ENUM (channels_get_type, "GstCufTensorChannels",
    { CUF_CHANNELS_RGB, "Red, green, blue", "rgb" },
    { CUF_CHANNELS_BGR, "Blue, green, red", "bgr" },
    { CUF_CHANNELS_GRAY, "One channel of grey", "gray" });
static GST_CUF_DEFINE_ENUM (fit_get_type, "GstCufTensorFit",
    { FIT_LETTERBOX, "All of the picture, in the middle of the slot", "letterbox" },
    { FIT_TOP_LEFT, "All of the picture, in the slot's top left corner", "top-left" },
    { FIT_STRETCH, "All of the picture, in the slot's shape", "stretch" },
    { FIT_CROP, "The middle of the picture, filling the slot", "crop" });
static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufTensorMethod",
    { METHOD_NEAREST, "Nearest neighbour", "nearest-neighbour" },
    { METHOD_BILINEAR, "Bilinear", "bilinear" },
    { METHOD_CATROM, "Catmull-Rom cubic (B=0, C=1/2)", "catrom" });
static GST_CUF_DEFINE_ENUM (source_get_type, "GstCufTensorSource",
    { FALSE, "A slot for each frame", "frames" },
    { TRUE, "A slot for each region that labels picks", "regions" });

static GBytes *
parse_by_channel (const gchar *text, gdouble least, CufError *error)
{
  GstCufNumbers numbers;

  if (!gst_cuf_numbers_parse (text, (const gint[]){ 1, 3, 0 }, &numbers, error))
    return NULL;
  for (gint i = 0; i < numbers.count; i++) {
    if (numbers.values[i] < least || numbers.values[i] > MAX_NUMBER) {
      cuf_error_set (
          error, CUF_ERROR_INVALID, "number %d is not from %g to %g", i + 1, least, MAX_NUMBER);
      return NULL;
    }
  }
  return g_bytes_new (&numbers, sizeof numbers);
}

static GBytes *
parse_mean (const gchar *text, CufError *error)
{
  return parse_by_channel (text, -MAX_NUMBER, error);
}

static GBytes *
parse_std (const gchar *text, CufError *error)
{
  return parse_by_channel (text, MIN_STD, error);
}

static GBytes *
parse_tiles (const gchar *text, CufError *error)
{
  return gst_cuf_parse_tiles (text, GST_CUF_MAX_TILES, error);
}

GstCufTiles
gst_cuf_tensor_settings_tiles (const GstCufTensorSettings *settings)
{
  const GstCufTiles *tiles = gst_cuf_text_get (settings->tiles);

  return tiles && tiles->columns * tiles->rows > 1 ? *tiles : (GstCufTiles){ 0 };
}

static gdouble
of_channel (const GstCufText *text, gint channel, gdouble unset)
{
  const GstCufNumbers *numbers = gst_cuf_text_get (text);

  return numbers ? numbers->values[channel % numbers->count] : unset;
}

void
gst_cuf_tensor_settings_install (GstCufSchema *schema, GObjectClass *klass)
{
  const GstCufField fields[] = {
    { FIELD (width),
        g_param_spec_int ("width", "Width", "Of a slot", 1, CUF_MAX_SIZE, 640, GST_CUF_PARAM) },
    { FIELD (height),
        g_param_spec_int ("height", "Height", "Of a slot", 1, CUF_MAX_SIZE, 640, GST_CUF_PARAM) },
    { FIELD (type),
        g_param_spec_enum ("type", "Type", "Of the tensor's numbers",
            gst_cuf_number_type_get_type (), CUF_FLOAT32, GST_CUF_PARAM) },
    { FIELD (interleaved),
        g_param_spec_enum ("layout", "Layout", "The order of the dimensions", layout_get_type (),
            FALSE, GST_CUF_PARAM) },
    { FIELD (channels),
        g_param_spec_enum ("channels", "Channels", "The channels and their order",
            channels_get_type (), CUF_CHANNELS_RGB, GST_CUF_PARAM) },
    { FIELD (mean),
        g_param_spec_string ("mean", "Mean",
            "One number, or one for each channel. A value is (v / 255 - mean) / std", "0",
            GST_CUF_PARAM_TEXT),
        parse_mean },
    { FIELD (std),
        g_param_spec_string ("std", "Standard deviation", "One number, or one for each channel",
            "1", GST_CUF_PARAM_TEXT),
        parse_std },
    { FIELD (fit),
        g_param_spec_enum ("fit", "Fit", "How a picture of another shape goes into a slot",
            fit_get_type (), FIT_LETTERBOX, GST_CUF_PARAM) },
    { FIELD (margin),
        g_param_spec_double ("margin", "Margin",
            "Grows what is taken by this share of its size on each side, within the frame", -0.5,
            100, 0, GST_CUF_PARAM) },
    { FIELD (border_color),
        g_param_spec_uint ("border-color", "Border colour",
            "The colour around the picture and of spare slots, as 0xAARRGGBB", 0, G_MAXUINT32,
            0xff727272, GST_CUF_PARAM) },
    { FIELD (method),
        g_param_spec_enum (
            "method", "Method", "The filter", method_get_type (), METHOD_BILINEAR, GST_CUF_PARAM) },
    { FIELD (antialias),
        g_param_spec_boolean ("antialias", "Antialias",
            "Stretch the filter by the reduction factor", TRUE, GST_CUF_PARAM) },
    { FIELD (takes_regions),
        g_param_spec_enum (
            "source", "Source", "What the slots show", source_get_type (), FALSE, GST_CUF_PARAM) },
    { FIELD (labels), gst_cuf_labels_param (GST_CUF_PARAM_TEXT), gst_cuf_parse_labels },
    { FIELD (interval),
        g_param_spec_int ("interval", "Interval", "Only every nth frame of each stream gets slots",
            1, G_MAXINT, 1, GST_CUF_PARAM) },
    { FIELD (tiles),
        g_param_spec_string ("tiles", "Tiles",
            "Columns x rows of parts of each frame, which get slots beside the frame's own", "1x1",
            GST_CUF_PARAM_TEXT),
        parse_tiles },
    { FIELD (overlap),
        g_param_spec_double ("overlap", "Overlap",
            "The share of a tile that the next one shows too", 0, 0.9, 0.2, GST_CUF_PARAM) },
    { FIELD (batch_size),
        g_param_spec_int ("batch-size", "Batch size",
            "The slots of every tensor (0 = as many as are needed)", 0, CUF_MAX_SLOTS, 0,
            GST_CUF_PARAM) },
    { FIELD (max_batch_size),
        g_param_spec_int ("max-batch-size", "Maximum batch size",
            "While batch-size is 0, any more slots than this go into further tensors", 1,
            CUF_MAX_SLOTS, 32, GST_CUF_PARAM) },
    { FIELD (color.mode), gst_cuf_color_mode_param () },
    { FIELD (color.peak), gst_cuf_peak_param () },
    { FIELD (alpha_mode), gst_cuf_alpha_mode_param () },
    { FIELD (bit_depth), gst_cuf_bit_depth_param (), .accept = gst_cuf_accept_bit_depth },
    { FIELD (direction), gst_cuf_direction_param (GST_VIDEO_ORIENTATION_AUTO),
        .accept = gst_cuf_accept_direction },
  };

  schema->size = sizeof (GstCufTensorSettings);
  gst_cuf_schema_add_all (schema, klass, fields, G_N_ELEMENTS (fields));
}

CufTensorParams
gst_cuf_tensor_settings_params (const GstCufTensorSettings *settings)
{
  CufTensorParams params = { .width = settings->width,
    .height = settings->height,
    .type = settings->type,
    .channels = settings->channels,
    .interleaved = settings->interleaved,
    .border_color = settings->border_color,
    .filter = settings->method == METHOD_NEAREST ? CUF_FILTER_NEAREST
        : settings->method == METHOD_CATROM      ? CUF_FILTER_CATROM
                                                 : CUF_FILTER_BILINEAR,
    .antialias = settings->antialias,
    .bit_depth = settings->bit_depth,
    .weighs_alpha = settings->alpha_mode == GST_CUF_ALPHA_STRAIGHT,
    .color = settings->color };
  const CufTensorShape slot = cuf_tensor_shape (&params, 1);
  const gint fitting = (gint) (CUF_MAX_TENSOR_BYTES / cuf_tensor_bytes (&slot));

  params.max_slots =
      settings->batch_size ? settings->batch_size : CLAMP (fitting, 1, settings->max_batch_size);
  for (gint i = 0; i < 3; i++) {
    params.mean[i] = of_channel (settings->mean, i, 0);
    params.std[i] = of_channel (settings->std, i, 1);
  }
  return params;
}

static gboolean
varies (const gdouble by_channel[3])
{
  return by_channel[0] != by_channel[1] || by_channel[0] != by_channel[2];
}

gboolean
gst_cuf_tensor_settings_check (const GstCufTensorSettings *settings, GstCufComplaint *complaint)
{
  const CufTensorParams params = gst_cuf_tensor_settings_params (settings);
  const CufTensorShape largest = cuf_tensor_shape (&params, params.max_slots);

  if (cuf_tensor_bytes (&largest) > CUF_MAX_TENSOR_BYTES)
    return gst_cuf_complain (complaint,
        FIELD (width) | FIELD (height) | FIELD (type) | FIELD (channels) | FIELD (batch_size),
        "width %d, height %d and batch-size %d make a tensor of %zu MiB, and the limit is %d MiB",
        settings->width, settings->height, settings->batch_size,
        (cuf_tensor_bytes (&largest) + (1 << 20) - 1) >> 20, CUF_MAX_TENSOR_BYTES >> 20);
  if (params.channels == CUF_CHANNELS_GRAY && (varies (params.mean) || varies (params.std)))
    return gst_cuf_complain (complaint, FIELD (channels) | FIELD (mean) | FIELD (std),
        "channels=gray takes one number for mean and one for std, not three");
  return TRUE;
}

void
gst_cuf_tensor_settings_find_notices (const GstCufTensorSettings *settings, GstCufNotices *notices)
{
  const CufTensorParams params = gst_cuf_tensor_settings_params (settings);
  gboolean normalises = FALSE, has_mean_in_codes = FALSE;

  for (gint i = 0; i < 3; i++) {
    normalises |= params.mean[i] != 0 || params.std[i] != 1;
    has_mean_in_codes |= params.mean[i] > 1;
  }
  if (normalises && params.type == CUF_UINT8)
    gst_cuf_notice (notices, "mean and std have no effect on uint8");
  else if (has_mean_in_codes)
    gst_cuf_notice (notices,
        "mean is above 1, which is white; divide a mean and a std that count to 255 by 255");
  if (settings->labels && !settings->takes_regions)
    gst_cuf_notice (notices, "labels has no effect without source=regions");
  if (settings->takes_regions && gst_cuf_tensor_settings_tiles (settings).columns > 0)
    gst_cuf_notice (notices, "tiles has no effect with source=regions");
}

static CufRect
fit_upright (const GstCufTensorSettings *settings, gdouble pixel_aspect, CufRect *source)
{
  const gint width = settings->width, height = settings->height;

  if (settings->fit == FIT_CROP) {
    const CufRect middle = gst_cuf_letterbox (
        width / pixel_aspect / height, (GstCufCanvas){ source->width, source->height, 1, 1, 1 });

    *source = (CufRect){ source->x + middle.x, source->y + middle.y, middle.width, middle.height };
  }
  if (settings->fit == FIT_CROP || settings->fit == FIT_STRETCH)
    return (CufRect){ 0, 0, width, height };

  CufRect content = gst_cuf_letterbox (
      source->width * pixel_aspect / source->height, (GstCufCanvas){ width, height, 1, 1, 1 });
  if (settings->fit == FIT_TOP_LEFT)
    content.x = content.y = 0;
  return content;
}

CufRect
gst_cuf_tensor_settings_fit (
    const GstCufTensorSettings *settings, gdouble pixel_aspect, CufTurn turn, CufRect *source)
{
  const CufRect all = cuf_turn_rect (
      turn, (CufRect){ 0, 0, source->width, source->height }, source->width, source->height);
  CufRect shown = all;
  const CufRect content =
      fit_upright (settings, turn.transpose ? 1 / pixel_aspect : pixel_aspect, &shown);

  shown = cuf_turn_rect (cuf_turn_inverse (turn), shown, all.width, all.height);
  *source = (CufRect){ source->x + shown.x, source->y + shown.y, shown.width, shown.height };
  return content;
}
