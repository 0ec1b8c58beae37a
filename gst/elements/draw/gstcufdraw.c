/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudadraw: draws a frame's regions, features and overlays on it. Each frame's metas become a list
 * of marks, which one operation paints. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcuforientation.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/draw/gstcufboxes.h"
#include "gst/elements/draw/gstcuffeatures.h"
#include "gst/elements/draw/gstcufoverlays.h"
#include "gst/elements/gstcufelements.h"

enum {
  MAX_LINE_WIDTH = 64,
  MAX_TEXT_SIZE = 256,
  /* Unless the size is set, it is this part of the frame's shorter side, while that is legible. */
  TEXT_SIZES_IN_FRAME = 60,
  LEGIBLE_TEXT_SIZE = 12,
};

typedef struct {
  GstCufText *labels;
  guint32 color;
  gint line_width;
  gboolean show_text;
  gint text_size, bit_depth;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufDraw, gst_cuf_draw, GST_CUF, DRAW, GstCufFilter)

struct _GstCufDraw {
  GstCufFilter parent;

  /* For the streaming thread only. */
  CufPicture picture;
  GstCufOrientation orientation;
  GArray *regions, *tags, *marks; /* of the current frame */
  GstCufWords words;
  GstCufOverlays overlays;
};

G_DEFINE_TYPE (GstCufDraw, gst_cuf_draw, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudadraw, "cudadraw", GST_RANK_NONE, gst_cuf_draw_get_type ());

/* A plan's notices outlast its frames, each of which may find the same one again. */
static void
notice_once (GstCufNotices *notices, const CufError *cause, const gchar *consequence)
{
  CufError notice = { 0 };

  (void) cuf_reword (&notice, *cause, "%s: %s", consequence, cause->message);
  for (guint i = 0; i < notices->count; i++) {
    if (g_str_equal (notices->list[i].message, notice.message))
      return;
  }

  CufError *next = gst_cuf_notices_next (notices);
  if (next)
    *next = notice;
}

/* What can be seen of each, in the output's coordinates. */
static void
add_regions (
    GstCufDraw *self, const GstCufPen *pen, const GstCufFrame *frame, GstCufNotices *notices)
{
  CufError too_many = { 0 };

  g_array_set_size (self->regions, 0);
  if (!gst_cuf_regions_read (frame->buffer, pen->labels, self->regions, &too_many))
    notice_once (notices, &too_many, "only the first regions are drawn");
  for (guint i = 0; i < self->regions->len; i++) {
    GstCufRegion region = g_array_index (self->regions, GstCufRegion, i);

    gst_cuf_add_points (self->marks, &region, frame->crop, *pen);
    if (gst_cuf_box_within (region.box, 0, frame->crop, &region.box)) {
      const guint32 color = gst_cuf_color_for (region.label, pen->color);

      gst_cuf_add_outline (self->marks, region.box, color, pen->line_width);
      gst_cuf_list_region_tags (self->tags, &region, color);
    }
  }
}

static gint
text_size (const Settings *settings, const CufPicture *picture)
{
  const gint fitting = MIN (picture->width, picture->height) / TEXT_SIZES_IN_FRAME;

  return settings->text_size ? settings->text_size
                             : CLAMP (fitting, LEGIBLE_TEXT_SIZE, MAX_TEXT_SIZE);
}

static gboolean
add_tags (
    GstCufDraw *self, const Settings *settings, CufOp *op, GstCufNotices *notices, CufError *error)
{
  GstCufWords *words = &self->words;

  if (!settings->show_text || self->tags->len == 0)
    return TRUE;
  if (!gst_cuf_words_prepare (words, op, text_size (settings, &self->picture),
          gst_cuf_direction_turn (self->orientation.direction), self->tags, error))
    return FALSE;
  if (!words->font) {
    notice_once (notices, &words->no_font, "show-text has no effect");
    return TRUE;
  }
  if (words->no_glyph.kind != CUF_ERROR_NONE)
    notice_once (notices, &words->no_glyph, "some characters are drawn as boxes");
  if (words->is_full) {
    CufError full = { 0 };

    cuf_error_set (&full, CUF_ERROR_BAD_FRAME,
        "those of one frame take nearly %d MiB or more; lower text-size", GST_CUF_WORDS_MIB);
    notice_once (notices, &full, "some names are left out");
  }
  for (guint i = 0; i < self->tags->len; i++)
    gst_cuf_add_tag (self->marks, &g_array_index (self->tags, GstCufTag, i), words,
        self->picture.width, self->picture.height);
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;

  if (settings->color != 0 && settings->color >> 24 == 0)
    gst_cuf_notice (&plan->notices, "color has no alpha, so lines are invisible; it is 0xAARRGGBB");
  gst_cuf_notice_bit_depth (&plan->notices, settings->bit_depth, &in->picture);
  cuf_draw_plan (op, settings->bit_depth);
  GST_CUF_DRAW (filter)->picture = out->picture;
  /* Until a frame says otherwise, so that upstream's pool allows for frames that are passed on. */
  plan->idle = TRUE;
  return TRUE;
}

/* Tags lie on top of all outlines, so that no line runs through a name. */
static gboolean
plan_frame (GstCufFilter *filter, gconstpointer data, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  GstCufDraw *self = GST_CUF_DRAW (filter);
  const Settings *settings = data;
  const GstCufPen pen = { gst_cuf_text_bytes (settings->labels), settings->color,
    settings->line_width };
  CufError too_many = { 0 }, left_out = { 0 };

  g_array_set_size (self->marks, 0);
  g_array_set_size (self->tags, 0);
  if (!gst_cuf_add_features (self->marks, frame, &pen, &too_many))
    notice_once (&plan->notices, &too_many, "only the first are drawn");
  gst_cuf_add_zones (self->marks, self->tags, frame, pen);
  add_regions (self, &pen, frame, &plan->notices);
  if (!add_tags (self, settings, op, &plan->notices, error) ||
      !gst_cuf_overlays_add (
          &self->overlays, op, frame->buffer, &self->picture, self->marks, &left_out, error))
    return FALSE;
  if (left_out.kind != CUF_ERROR_NONE)
    notice_once (&plan->notices, &left_out, "an overlay rectangle is left out");

  plan->idle = self->marks->len == 0;
  return cuf_draw_set_marks (
      op, (const CufMark *) self->marks->data, (gint) self->marks->len, error);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  gst_cuf_orientation_follow (&GST_CUF_DRAW (base)->orientation, event);
  return GST_BASE_TRANSFORM_CLASS (gst_cuf_draw_parent_class)->sink_event (base, event);
}

/* The bitmaps that these stand for may go with the operation. */
static gboolean
stop (GstBaseTransform *base)
{
  GstCufDraw *self = GST_CUF_DRAW (base);

  gst_cuf_words_clear (&self->words);
  self->overlays.count = 0;
  gst_cuf_orientation_clear (&self->orientation);
  return TRUE;
}

static void
finalize (GObject *object)
{
  GstCufDraw *self = GST_CUF_DRAW (object);

  g_array_unref (self->regions);
  g_array_unref (self->tags);
  g_array_unref (self->marks);
  G_OBJECT_CLASS (gst_cuf_draw_parent_class)->finalize (object);
}

static void
gst_cuf_draw_class_init (GstCufDrawClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = stop;
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA draw",
      "Filter/Effect/Video/Hardware",
      "Draws regions with their names and scores, corners and lines, and blends overlays",
      GST_CUF_AUTHOR);
  filter_class->takes_overlays = TRUE;
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_draw_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->plan = plan;
  filter_class->plan_frame = plan_frame;

  gst_cuf_core_class_add (filter_class, FIELD (labels), gst_cuf_labels_param (GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_labels;
  gst_cuf_core_class_add (filter_class, FIELD (color),
      g_param_spec_uint ("color", "Colour",
          "The colour of the boxes, as 0xAARRGGBB (0 = one for each name)", 0, G_MAXUINT32, 0,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (line_width),
      g_param_spec_int ("line-width", "Line width",
          "The width of a box's lines, in pixels (0 = no lines)", 0, MAX_LINE_WIDTH, 2,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (show_text),
      g_param_spec_boolean (
          "show-text", "Show text", "Write each region's name and score", TRUE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (text_size),
      g_param_spec_int ("text-size", "Text size",
          "The size of the font, in pixels (0 = by the frame's size)", 0, MAX_TEXT_SIZE, 0,
          GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_draw_init (GstCufDraw *self)
{
  self->regions = g_array_new (FALSE, FALSE, sizeof (GstCufRegion));
  self->tags = g_array_new (FALSE, FALSE, sizeof (GstCufTag));
  self->marks = g_array_new (FALSE, FALSE, sizeof (CufMark));
}
