/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaredact: hides regions and polygons, and drops any frame in which it cannot. */
#include "gst/base/gstcuffilter.h"
#include "gst/core/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/redact/gstcufhold.h"
#include "gst/input/gstcufpolygons.h"
#include "kernels/redact/redact.h"

typedef struct {
  GstCufText *labels, *polygons;
  gdouble margin;
  guint64 hold_time;
  gint method, cells, bit_depth;
  guint color;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)
#define BLACK 0xff000000

G_DECLARE_FINAL_TYPE (GstCufRedact, gst_cuf_redact, GST_CUF, REDACT, GstCufFilter)

struct _GstCufRedact {
  GstCufFilter parent;
  GstCufHold hold;
  GArray *found;  /* the frame's own regions, as GstCufRegions */
  GArray *hidden; /* the held ones that it shows, as CufRedactRegions */
};

G_DEFINE_TYPE (GstCufRedact, gst_cuf_redact, GST_TYPE_CUF_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudaredact, "cudaredact", GST_RANK_NONE, gst_cuf_redact_get_type ());

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cuf_redact_parent_class)

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufRedactMethod",
    { CUF_REDACT_PIXELATE, "The mean of each cell", "pixelate" },
    { CUF_REDACT_BLUR, "The cells' means, interpolated", "blur" },
    { CUF_REDACT_FILL, "One colour", "fill" });

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const CufRedactParams params = { settings->method, settings->cells, settings->color,
    gst_cuf_text_get (settings->polygons), in->interlaced, settings->bit_depth };

  if (params.method != CUF_REDACT_FILL && params.color != BLACK)
    gst_cuf_notice (&plan->notices, "color has no effect without method fill");
  gst_cuf_notice_useless_polygon (&plan->notices, params.polygons, &in->picture, "hides");
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->keeps_fields = TRUE;
  plan->idle = !params.polygons;
  return cuf_redact_plan (op, &params, &in->picture, error);
}

/* Hands a frame's regions to the hold. If there are too many to read, they may be anywhere. */
static gboolean
take_regions (GstCufRedact *self, const Settings *settings, GstBuffer *buffer, CufError *error)
{
  const GstClockTime time = gst_cuf_filter_running_time (GST_CUF_FILTER (self), buffer);
  GBytes *labels = settings->labels ? settings->labels->parsed : NULL;

  const gboolean read =
      gst_cuf_regions_read (buffer, labels, g_array_set_size (self->found, 0), error);
  gst_cuf_hold_advance (&self->hold, buffer, time, settings->hold_time, read ? self->found : NULL);
  return read;
}

static void
list_hidden (GstCufRedact *self, gdouble margin, CufRect crop)
{
  g_array_set_size (self->hidden, 0);
  for (guint i = 0; i < self->hold.regions->len; i++) {
    const GstCufHeldRegion *held = &g_array_index (self->hold.regions, GstCufHeldRegion, i);
    const gdouble growth = held->is_joined ? MAX (margin, 0) : margin;
    CufRect shown, whole;

    if (gst_cuf_box_within (held->box, growth, crop, &shown) &&
        gst_cuf_box_within (held->box, growth, GST_CUF_EVERYWHERE, &whole))
      g_array_append_vals (
          self->hidden, &(CufRedactRegion){ shown, MIN (whole.width, whole.height) }, 1);
  }
}

static gboolean
plan_frame (GstCufFilter *filter, gconstpointer data, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  GstCufRedact *self = GST_CUF_REDACT (filter);
  const Settings *settings = data;

  if (!take_regions (self, settings, frame->buffer, error))
    return FALSE;
  list_hidden (self, settings->margin, frame->crop);
  if (!cuf_redact_set_regions (
          op, (const CufRedactRegion *) self->hidden->data, (gint) self->hidden->len, error))
    return FALSE;
  plan->idle = !cuf_redact_hides_anything (op);
  return TRUE;
}

/* A frame that is dropped as late or damaged may be the only one that a detector has looked at. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean discont, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) kept = gst_buffer_ref (buffer);
  const GstFlowReturn flow = PARENT->submit_input_buffer (base, discont, buffer);
  const GstCufValues *active = gst_cuf_filter_get_settings (base)->active;

  if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED && active)
    take_regions (GST_CUF_REDACT (base), active->data, kept, NULL);
  return flow;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCufHold *hold = &GST_CUF_REDACT (base)->hold;
  GstVideoInfo info;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_cuf_hold_reset (hold);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (gst_video_info_from_caps (&info, caps))
      hold->info = info;
  }
  return PARENT->sink_event (base, event);
}

static gboolean
stop (GstBaseTransform *base)
{
  gst_cuf_hold_reset (&GST_CUF_REDACT (base)->hold);
  return PARENT->stop (base);
}

static void
finalize (GObject *object)
{
  GstCufRedact *self = GST_CUF_REDACT (object);

  gst_cuf_hold_clear (&self->hold);
  g_array_unref (self->found);
  g_array_unref (self->hidden);
  G_OBJECT_CLASS (gst_cuf_redact_parent_class)->finalize (object);
}

static void
gst_cuf_redact_class_init (GstCufRedactClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA redact",
      "Filter/Effect/Video/Hardware", "Hides detected regions and fixed polygons", GST_CUF_AUTHOR);
  transform_class->submit_input_buffer = submit_input_buffer;
  transform_class->sink_event = sink_event;
  transform_class->stop = stop;
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->op_class = &cuf_redact_class;
  filter_class->schema.size = sizeof (Settings);
  filter_class->plan = plan;
  filter_class->plan_frame = plan_frame;

  gst_cuf_filter_class_add (filter_class, FIELD (labels), gst_cuf_labels_param (GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_names;
  gst_cuf_filter_class_add (filter_class, FIELD (polygons),
      g_param_spec_string ("polygons", "Polygons",
          "What to hide in every frame: x y pairs in pixels, with | between polygons", NULL,
          GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_polygons;
  gst_cuf_filter_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "What to show instead", method_get_type (),
          CUF_REDACT_PIXELATE, GST_CUF_PARAM));
  gst_cuf_filter_class_add (filter_class, FIELD (cells),
      g_param_spec_int ("cells", "Cells",
          "How many cells cross the shorter side of a region or a polygon", 1, CUF_REDACT_MAX_CELLS,
          8, GST_CUF_PARAM));
  gst_cuf_filter_class_add (filter_class, FIELD (color),
      g_param_spec_uint ("color", "Colour", "The colour of method fill, as 0xAARRGGBB", 0,
          G_MAXUINT32, BLACK, GST_CUF_PARAM));
  gst_cuf_filter_class_add (filter_class, FIELD (margin),
      g_param_spec_double ("margin", "Margin",
          "Grows each region by this share of its size on each side", -0.5, 10, 0.1,
          GST_CUF_PARAM));
  gst_cuf_filter_class_add (filter_class, FIELD (hold_time),
      g_param_spec_uint64 ("hold-time", "Hold time",
          "How long to go on hiding a region that is lost, in nanoseconds", 0, G_MAXUINT64, 0,
          GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_redact_init (GstCufRedact *self)
{
  gst_cuf_hold_init (&self->hold);
  self->found = g_array_new (FALSE, FALSE, sizeof (GstCufRegion));
  self->hidden = g_array_new (FALSE, FALSE, sizeof (CufRedactRegion));
}
