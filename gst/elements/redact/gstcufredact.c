/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaredact: hides regions and polygons, and all of a frame that its detector has not examined. It
 * drops any frame in which it cannot hide them. */
#include "gst/base/gstcuffilter.h"
#include "gst/element/gstcufareas.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/redact/gstcufhold.h"
#include "gst/elements/redact/gstcufproof.h"
#include "gst/frames/gstcufscan.h"
#include "gst/input/gstcufpolygons.h"
#include "kernels/redact/redact.h"

typedef struct {
  GstCufText *labels, *polygons;
  gdouble margin;
  guint64 hold_time;
  gint method, cells, bit_depth;
  guint color;
  gboolean strict;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)
#define BLACK 0xff000000

G_DECLARE_FINAL_TYPE (GstCufRedact, gst_cuf_redact, GST_CUF, REDACT, GstCufFilter)

struct _GstCufRedact {
  GstCufFilter parent;
  GstCufAreas polygons;
  GstCufHold hold;
  GstCufProof proof;
  gboolean had_frame;
  guint quiet;    /* for gst_cuf_warn_once() */
  GArray *unseen; /* the parts of the frame that no detector has seen, as CufRects */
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
  const CufPolygons *polygons = gst_cuf_areas_fit (&GST_CUF_REDACT (filter)->polygons,
      gst_cuf_text_bytes (settings->polygons), in->info, &in->picture, "hides", &plan->notices);
  const CufRedactParams params = { settings->method, settings->cells, settings->color, polygons,
    in->interlaced, settings->bit_depth };

  if (params.method != CUF_REDACT_FILL && params.color != BLACK)
    gst_cuf_notice (&plan->notices, "color has no effect without method fill");
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->idle = !params.polygons;
  return cuf_redact_plan (op, &params, &in->picture, error);
}

/* Hands a frame's regions to the hold. If there are too many to read, they may be anywhere. */
static gboolean
take_regions (GstCufRedact *self, const Settings *settings, GstBuffer *buffer, CufError *error)
{
  const GstClockTime time = gst_cuf_filter_running_time (GST_CUF_FILTER (self), buffer);
  GBytes *labels = gst_cuf_text_bytes (settings->labels);

  const gboolean read =
      gst_cuf_regions_read (buffer, labels, g_array_set_size (self->found, 0), error);
  gst_cuf_hold_advance (&self->hold, buffer, time, settings->hold_time, read ? self->found : NULL);
  return read;
}

/* Before the first frame, a lack of proof is likely the pipeline's fault, and so is an error. */
static gboolean
find_unseen (
    GstCufRedact *self, const Settings *settings, const GstCufFrame *frame, CufError *error)
{
  CufError cause, warning;

  cause.kind = warning.kind = CUF_ERROR_NONE;
  g_array_set_size (self->unseen, 0);
  if (settings->strict &&
      !gst_cuf_proof_check (&self->proof, GST_BASE_TRANSFORM_SINK_PAD (self), frame,
          gst_cuf_text_bytes (settings->labels), self->unseen, &cause)) {
    if (!self->had_frame)
      return cuf_reword (error, cause, "%s", cause.message);
    (void) cuf_reword (&warning, cause, "hiding whole frames: %s", cause.message);
    g_array_append_vals (self->unseen, &GST_CUF_EVERYWHERE, 1);
  }
  gst_cuf_warn_once (self, &self->quiet, &warning);
  return TRUE;
}

/* The size of the cells comes from `size`, and does not grow with a lost region's way. */
static void
hide (GstCufRedact *self, CufRect box, CufRect size, gdouble margin, CufRect crop)
{
  CufRect shown;

  if (gst_cuf_box_within (box, margin, crop, &shown) &&
      gst_cuf_box_within (size, margin, GST_CUF_EVERYWHERE, &size))
    g_array_append_vals (
        self->hidden, &(CufRedactRegion){ shown, MIN (size.width, size.height) }, 1);
}

static void
list_hidden (GstCufRedact *self, gdouble margin, const GstCufFrame *frame)
{
  /* A model has seen only the first field, and the second is half a frame later. */
  const GstClockTime later = gst_cuf_is_interlaced (frame) ? self->hold.step / 2 : 0;
  const CufRect crop = frame->crop;

  g_array_set_size (self->hidden, 0);
  for (guint i = 0; i < self->hold.regions->len; i++) {
    const GstCufHeldRegion *held = &g_array_index (self->hold.regions, GstCufHeldRegion, i);

    hide (self, gst_cuf_held_region_reach (held, later), held->box,
        held->is_joined ? MAX (margin, 0) : margin, crop);
  }
  for (guint i = 0; i < self->unseen->len; i++)
    hide (self, g_array_index (self->unseen, CufRect, i), GST_CUF_EVERYWHERE, 0, crop);
}

static gboolean
plan_frame (GstCufFilter *filter, gconstpointer data, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  GstCufRedact *self = GST_CUF_REDACT (filter);
  const Settings *settings = data;

  if (!take_regions (self, settings, frame->buffer, error) ||
      !find_unseen (self, settings, frame, error))
    return FALSE;
  self->had_frame = TRUE;
  gst_cuf_areas_note_frame (&self->polygons);
  list_hidden (self, settings->margin, frame);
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

  /* New links bring the sticky events again. */
  if (GST_EVENT_IS_STICKY (event))
    GST_CUF_REDACT (base)->proof.is_current = FALSE;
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
  GstCufRedact *self = GST_CUF_REDACT (base);

  gst_cuf_hold_reset (&self->hold);
  gst_cuf_proof_clear (&self->proof);
  self->had_frame = FALSE;
  self->quiet = 0;
  return TRUE;
}

static void
finalize (GObject *object)
{
  GstCufRedact *self = GST_CUF_REDACT (object);

  gst_cuf_hold_clear (&self->hold);
  gst_cuf_areas_clear (&self->polygons);
  g_array_unref (self->unseen);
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
  filter_class->core.op_class = &cuf_redact_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->plan = plan;
  filter_class->plan_frame = plan_frame;

  gst_cuf_core_class_add (filter_class, FIELD (labels), gst_cuf_labels_param (GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_labels;
  gst_cuf_core_class_add (filter_class, FIELD (polygons),
      g_param_spec_string ("polygons", "Polygons",
          "What to hide in every frame: x y pairs in pixels or shares, with | between polygons",
          NULL, GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_polygons;
  gst_cuf_core_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "What to show instead", method_get_type (),
          CUF_REDACT_PIXELATE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (cells),
      g_param_spec_int ("cells", "Cells",
          "How many cells cross the shorter side of a region or a polygon", 1, CUF_REDACT_MAX_CELLS,
          8, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (color),
      g_param_spec_uint ("color", "Colour", "The colour of method fill, as 0xAARRGGBB", 0,
          G_MAXUINT32, BLACK, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (margin),
      g_param_spec_double ("margin", "Margin",
          "Grows each region by this share of its size on each side", -0.5, 10, 0.1,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (hold_time),
      g_param_spec_uint64 ("hold-time", "Hold time",
          "How long to go on hiding a region that is lost, in nanoseconds", 0, G_MAXUINT64,
          GST_SECOND / 2, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (strict),
      g_param_spec_boolean ("strict", "Strict",
          "Behind a detector of this plugin, hide all of any frame that it has not examined", TRUE,
          GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_redact_init (GstCufRedact *self)
{
  gst_cuf_hold_init (&self->hold);
  self->unseen = g_array_new (FALSE, FALSE, sizeof (CufRect));
  self->found = g_array_new (FALSE, FALSE, sizeof (GstCufRegion));
  self->hidden = g_array_new (FALSE, FALSE, sizeof (CufRedactRegion));
}
