/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudamirror: flips and quarter turns, with videoflip's properties. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcuforientation.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/mirror/mirror.h"

typedef struct {
  gint direction;
  gint tagged; /* what auto stands for */
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufMirror, gst_cuf_mirror, GST_CUF, MIRROR, GstCufFilter)

struct _GstCufMirror {
  GstCufFilter parent;
  GstCufOrientation orientation; /* what the tags ask for, which downstream may refuse */
  gboolean follows_tag;          /* in the active settings */
  gboolean tag_was_reset;        /* in what downstream last got */
};

G_DEFINE_TYPE_WITH_CODE (GstCufMirror, gst_cuf_mirror, GST_TYPE_CUF_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_ELEMENT_REGISTER_DEFINE (cudamirror, "cudamirror", GST_RANK_NONE, gst_cuf_mirror_get_type ());

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cuf_mirror_parent_class)

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufMirrorMethod",
    { GST_VIDEO_ORIENTATION_IDENTITY, "Leave as it is", "none" },
    { GST_VIDEO_ORIENTATION_90R, "A quarter turn clockwise", "clockwise" },
    { GST_VIDEO_ORIENTATION_180, "A half turn", "rotate-180" },
    { GST_VIDEO_ORIENTATION_90L, "A quarter turn anticlockwise", "counterclockwise" },
    { GST_VIDEO_ORIENTATION_HORIZ, "Swap left and right", "horizontal-flip" },
    { GST_VIDEO_ORIENTATION_VERT, "Swap top and bottom", "vertical-flip" },
    { GST_VIDEO_ORIENTATION_UL_LR, "Flip about the diagonal from the top left",
        "upper-left-diagonal" },
    { GST_VIDEO_ORIENTATION_UR_LL, "Flip about the diagonal from the top right",
        "upper-right-diagonal" },
    { GST_VIDEO_ORIENTATION_AUTO, "Follow the image-orientation tag", "automatic" });

static CufTurn
params_of (const Settings *settings)
{
  return gst_cuf_direction_turn (gst_cuf_direction_settle (settings->direction, settings->tagged));
}

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const CufTurn turn = params_of (settings);

  shape->transposes = turn.transpose;
  if (!turn.transpose && !turn.flip_y)
    shape->interlacing.fields = GST_CUF_FIELDS_KEEP;
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  GstCufMirror *self = GST_CUF_MIRROR (filter);
  const Settings *settings = data;
  const CufTurn params = params_of (settings);

  self->follows_tag = settings->direction == GST_VIDEO_ORIENTATION_AUTO &&
      settings->tagged == (gint) self->orientation.direction;
  cuf_mirror_plan (op, &params);
  cuf_matrix_invert (
      cuf_mirror_matrix (&params, in->picture.width, in->picture.height), &plan->map.matrix);
  plan->idle = cuf_turn_is_none (params);
  return TRUE;
}

/* The tags as downstream should see them: a picture that has been turned upright says so. */
static GstEvent *
outgoing_tags (const GstCufMirror *self, GstEvent *event)
{
  GstTagList *tags;

  if (!self->tag_was_reset)
    return gst_event_ref (event);
  gst_event_parse_tag (event, &tags);
  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  return gst_event_new_tag (tags);
}

static void
note_direction (GstCufMirror *self)
{
  gst_cuf_settings_set_int (
      gst_cuf_filter_get_settings (self), FIELD (tagged), (gint) self->orientation.direction);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufMirror *self = GST_CUF_MIRROR (base);
  GstVideoOrientationMethod direction;

  if (gst_cuf_orientation_follow (&self->orientation, event)) {
    g_object_get (self, "video-direction", &direction, NULL);
    self->tag_was_reset = direction == GST_VIDEO_ORIENTATION_AUTO;
    gst_event_take (&event, outgoing_tags (self, event));
  }
  if (GST_EVENT_IS_SERIALIZED (event))
    note_direction (self);
  return PARENT->sink_event (base, event);
}

/* A change to or from auto also changes what the tag should say. */
static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCufMirror *self = GST_CUF_MIRROR (base);
  const GstFlowReturn flow = PARENT->generate_output (base, output);

  if (*output && self->tag_was_reset != self->follows_tag) {
    self->tag_was_reset = self->follows_tag;
    for (guint scope = 0; scope < G_N_ELEMENTS (self->orientation.tags); scope++) {
      if (self->orientation.tags[scope])
        gst_pad_push_event (base->srcpad, outgoing_tags (self, self->orientation.tags[scope]));
    }
  }
  return flow;
}

static gboolean
stop (GstBaseTransform *base)
{
  gst_cuf_orientation_clear (&GST_CUF_MIRROR (base)->orientation);
  note_direction (GST_CUF_MIRROR (base));
  return TRUE;
}

static void
gst_cuf_mirror_class_init (GstCufMirrorClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA mirror",
      "Filter/Effect/Video/Hardware", "Flips video, or turns it by quarters", GST_CUF_AUTHOR);
  transform_class->sink_event = sink_event;
  transform_class->generate_output = generate_output;
  transform_class->stop = stop;
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_mirror_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->shape = shape;
  filter_class->plan = plan;

  gst_cuf_core_class_add (
      filter_class, FIELD (direction), gst_cuf_direction_param (GST_VIDEO_ORIENTATION_HORIZ))
      ->accept = gst_cuf_accept_direction;
  gst_cuf_schema_add_alias (&filter_class->core.schema, G_OBJECT_CLASS (klass), FIELD (direction),
      g_param_spec_enum ("method", "Method",
          "The same as video-direction, with videoflip's older names", method_get_type (),
          GST_VIDEO_ORIENTATION_HORIZ, GST_CUF_PARAM));
  gst_cuf_schema_add (&filter_class->core.schema, NULL, FIELD (tagged),
      g_param_spec_enum (GST_TAG_IMAGE_ORIENTATION, NULL, NULL, GST_TYPE_VIDEO_ORIENTATION_METHOD,
          GST_VIDEO_ORIENTATION_IDENTITY, G_PARAM_STATIC_STRINGS));
}

static void
gst_cuf_mirror_init (GstCufMirror *self)
{
}
