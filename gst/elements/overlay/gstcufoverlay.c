/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaoverlay: a logo, a picture in a picture, or a keyed or masked stream over another. */
#include "gst/base/gstcufmixer.h"
#include "gst/caps/gstcuffixate.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/overlay/gstcufpicturefile.h"
#include "kernels/overlay/overlay.h"

#define SIMILARITY 0.7
#define SOFTNESS 0.15
#define RGB_BITS 0xffffff

typedef struct {
  GstCufText *location;
  gint x, y, width, height;
  gdouble alpha, similarity, softness, despill;
  guint key_color;
  gint bit_depth;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufOverlay, gst_cuf_overlay, GST_CUF, OVERLAY, GstCufMixer)

struct _GstCufOverlay {
  GstCufMixer parent;
};

G_DEFINE_TYPE (GstCufOverlay, gst_cuf_overlay, GST_TYPE_CUF_MIXER)
GST_ELEMENT_REGISTER_DEFINE (
    cudaoverlay, "cudaoverlay", GST_RANK_NONE, gst_cuf_overlay_get_type ());

static gboolean
accept_key_color (gint color, CufError *error)
{
  return color == 0 || (color & RGB_BITS) != (color & 0xff) * 0x010101 ||
      cuf_invalid (error, "a grey has no hue to key by");
}

static const GstCufText *
own_second (gconstpointer settings)
{
  return ((const Settings *) settings)->location;
}

static GstCufMixerVideo
upright (GstCufMixerVideo video)
{
  return video.turn.transpose
      ? (GstCufMixerVideo){ { .width = video.picture.height, video.picture.width },
          1 / video.pixel_aspect }
      : video;
}

/* A side that is not given keeps the layer's shape, as it is displayed. */
static CufRect
find_place (const Settings *settings, GstCufMixerVideo frame, GstCufMixerVideo layer)
{
  const gdouble ratio =
      layer.picture.width * layer.pixel_aspect / (layer.picture.height * frame.pixel_aspect);
  const gint height = settings->height ? settings->height
      : settings->width ? MIN (gst_cuf_round_size (settings->width / ratio, 1), CUF_MAX_SIZE)
                        : layer.picture.height;
  const gint width = settings->width ? settings->width
                                     : MIN (gst_cuf_round_size (height * ratio, 1), CUF_MAX_SIZE);

  return (CufRect){ settings->x < 0 ? frame.picture.width - width + settings->x : settings->x,
    settings->y < 0 ? frame.picture.height - height + settings->y : settings->y, width, height };
}

static gboolean
plan (gconstpointer data, const GstCufMixerVideo *videos, CufOp *op, GstCufMixerPlan *plan,
    CufError *error)
{
  const Settings *settings = data;
  const GstCufMixerVideo *frame = &videos[0], *layer = &videos[1];

  if (!settings->key_color &&
      (settings->similarity != SIMILARITY || settings->softness != SOFTNESS ||
          settings->despill != 1))
    gst_cuf_notice (
        plan->notices, "similarity, softness and despill have no effect without key-color");
  gst_cuf_notice_bit_depth (plan->notices, settings->bit_depth, &frame->picture);
  if (!settings->location)
    plan->shows_more = "cudaoverlay has laid another stream on it; put cudaredact in front of that";
  return !layer->picture.format ||
      cuf_overlay_plan (op,
          &(CufOverlayParams){ find_place (settings, upright (*frame), upright (*layer)),
              frame->turn, layer->turn, settings->alpha, settings->key_color & RGB_BITS,
              settings->similarity, settings->softness, settings->despill, settings->bit_depth },
          &frame->picture, &layer->picture, error);
}

static void
add_pixels (gpointer klass, GstCufFields id, const gchar *name, const gchar *blurb, gint least)
{
  gst_cuf_core_class_add (
      klass, id, g_param_spec_int (name, name, blurb, least, CUF_MAX_SIZE, 0, GST_CUF_PARAM));
}

static void
gst_cuf_overlay_class_init (GstCufOverlayClass *klass)
{
  GstCufMixerClass *mixer_class = GST_CUF_MIXER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA overlay",
      "Filter/Editor/Video/Compositor/Hardware",
      "Lays a picture or a stream on video, by its alpha or a colour key", GST_CUF_AUTHOR);
  gst_cuf_mixer_class_set_formats (mixer_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  mixer_class->core.op_class = &cuf_overlay_class;
  mixer_class->core.schema.size = sizeof (Settings);
  mixer_class->takes_any_second = TRUE;
  mixer_class->own_second = own_second;
  mixer_class->plan = plan;
  mixer_class->repeat_second = cuf_overlay_repeat_layer;

  gst_cuf_add_text (klass, FIELD (location), "location", "Location",
      "A picture file, in place of sink_1", gst_cuf_parse_picture_file);
  add_pixels (
      klass, FIELD (x), "x", "From the left edge, or if negative from the right", -CUF_MAX_SIZE);
  add_pixels (
      klass, FIELD (y), "y", "From the top edge, or if negative from the bottom", -CUF_MAX_SIZE);
  add_pixels (klass, FIELD (width), "width", "To scale to (0 = from the height, or its own)", 0);
  add_pixels (klass, FIELD (height), "height", "To scale to (0 = from the width, or its own)", 0);
  gst_cuf_add_number (klass, FIELD (alpha), "alpha", "Alpha", "A factor on its opacity", 0, 1, 1);
  gst_cuf_core_class_add (klass, FIELD (key_color),
      g_param_spec_uint ("key-color", "Key colour", "The screen's colour, as 0xRRGGBB (0 = no key)",
          0, G_MAXUINT32, 0, GST_CUF_PARAM))
      ->accept = accept_key_color;
  gst_cuf_add_number (klass, FIELD (similarity), "similarity", "Similarity",
      "How much paler than the key a colour may be, and vanish", 0, 1, SIMILARITY);
  gst_cuf_add_number (klass, FIELD (softness), "softness", "Softness",
      "How much paler again it is opaque", 0, 1, SOFTNESS);
  gst_cuf_add_number (klass, FIELD (despill), "despill", "Despill",
      "How much of the key's hue is taken out of the rest", 0, 1, 1);
  gst_cuf_core_class_add (klass, FIELD (bit_depth), gst_cuf_bit_depth_param ())->accept =
      gst_cuf_accept_bit_depth;
}

static void
gst_cuf_overlay_init (GstCufOverlay *self)
{
}
