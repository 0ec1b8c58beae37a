/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudamotion: finds what moves in front of a still camera. */
#include "gst/base/gstcufanalyzer.h"
#include "gst/element/gstcufareas.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufbloblist.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/gstcufpolygons.h"
#include "kernels/motion/motion.h"

typedef struct {
  GstCufAnalyzerSettings analyzer;
  gint analysis_width, output, bit_depth;
  gdouble learning_rate, threshold, min_area, max_change;
  guint64 hold_time;
  GstCufText *zones, *ignore;
} Settings;

#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cuf_motion_parent_class)
#define REGION_NAME "motion"
#define LEARNING_STEP (40 * GST_MSECOND)
#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufMotion, gst_cuf_motion, GST_CUF, MOTION, GstCufAnalyzer)

struct _GstCufMotion {
  GstCufAnalyzer parent;
  CufPicture picture;
  GstCufAreas zones, ignore;
  gboolean has_background, moving;
  GstClockTime last_time, still_for;
};

G_DEFINE_TYPE (GstCufMotion, gst_cuf_motion, GST_TYPE_CUF_ANALYZER)
GST_ELEMENT_REGISTER_DEFINE (cudamotion, "cudamotion", GST_RANK_NONE, gst_cuf_motion_get_type ());

static GST_CUF_DEFINE_ENUM (output_get_type, "GstCufMotionOutput",
    { CUF_MOTION_FRAME, "The frame, untouched", "frame" },
    { CUF_MOTION_MASK, "White where something has changed", "mask" },
    { CUF_MOTION_BACKGROUND, "The running average", "background" });

static gboolean
shape (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  if (((const Settings *) data)->output != CUF_MOTION_FRAME) {
    shape->format_rule = GST_CUF_FORMAT_KEEP_OR_GRAY8;
    shape->interlacing.fields = GST_CUF_FIELDS_MIX;
  }
  return TRUE;
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  GstCufMotion *self = GST_CUF_MOTION (filter);
  const Settings *settings = data;
  const CufPolygons *zones = gst_cuf_areas_fit (&self->zones, gst_cuf_text_bytes (settings->zones),
      in->info, &in->picture, "watches", &plan->notices);
  const CufPolygons *ignore = gst_cuf_areas_fit (&self->ignore,
      gst_cuf_text_bytes (settings->ignore), in->info, &in->picture, "ignores", &plan->notices);
  const CufMotionParams params = { settings->analysis_width, settings->learning_rate,
    settings->threshold, settings->min_area, settings->max_change, zones, ignore, settings->output,
    settings->bit_depth };

  self->picture = in->picture;
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->idle = params.output == CUF_MOTION_FRAME;
  plan->changes_colors = !plan->idle;
  return cuf_motion_plan (op, &params, &in->picture, &out->picture, error);
}

/* Since the last frame. One without a time, or with one that runs backwards, lasts as usual. */
static GstClockTime
time_passed (const GstCufMotion *self, GstClockTime time)
{
  return GST_CLOCK_TIME_IS_VALID (time) && time > self->last_time ? time - self->last_time
                                                                  : GST_CUF_USUAL_FRAME_DURATION;
}

static gboolean
plan_frame (GstCufFilter *filter, gconstpointer data, const GstCufFrame *frame, CufOp *op,
    GstCufPlan *plan, CufError *error)
{
  GstCufMotion *self = GST_CUF_MOTION (filter);
  const GstClockTime passed =
      time_passed (self, gst_cuf_filter_running_time (filter, frame->buffer));

  cuf_motion_set_steps (op, (gdouble) passed / (gdouble) LEARNING_STEP);
  if (!self->has_background)
    cuf_motion_restart (op);
  self->has_background = TRUE;
  gst_cuf_areas_note_frame (&self->zones);
  gst_cuf_areas_note_frame (&self->ignore);
  return TRUE;
}

static void
follow_motion (GstCufMotion *self, gboolean found, GstClockTime time, GstClockTime hold_time)
{
  self->still_for = found ? 0 : self->still_for + time_passed (self, time);
  self->last_time = time;
  self->moving = found || (self->moving && self->still_for < hold_time);
}

static gboolean
read_results (GstCufAnalyzer *analyzer, gconstpointer data, CufOp *op, GstCufResults *results,
    CufError *error)
{
  GstCufMotion *self = GST_CUF_MOTION (analyzer);
  const CufBlobList *list = cuf_motion_read (op, error);
  const CufPicture reduced = cuf_motion_picture (op);
  const gboolean was_moving = self->moving;

  if (!list)
    return FALSE;
  follow_motion (
      self, list->count > 0, results->running_time, ((const Settings *) data)->hold_time);
  gst_structure_set (results->structure, "moving", G_TYPE_BOOLEAN, self->moving, NULL);
  gst_cuf_results_set_blobs (results, list, REGION_NAME, &reduced, &self->picture);
  results->is_news = self->moving != was_moving;
  return TRUE;
}

/* Whoever heard of a start is waiting for its stop. */
static void
end_motion (GstCufMotion *self)
{
  g_autoptr (GstStructure) structure = gst_structure_new ("cudamotion", "running-time",
      G_TYPE_UINT64, self->last_time, "moving", G_TYPE_BOOLEAN, FALSE, NULL);

  gst_cuf_results_set_blobs (
      &(GstCufResults){ .structure = structure }, &(CufBlobList){ 0 }, REGION_NAME, NULL, NULL);
  if (self->moving)
    gst_cuf_analyzer_post (GST_CUF_ANALYZER (self), g_steal_pointer (&structure));
  self->moving = self->has_background = FALSE;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP || GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    end_motion (GST_CUF_MOTION (base));
  return PARENT->sink_event (base, event);
}

static gboolean
stop (GstBaseTransform *base)
{
  GST_CUF_MOTION (base)->moving = GST_CUF_MOTION (base)->has_background = FALSE;
  return TRUE;
}

static void
finalize (GObject *object)
{
  gst_cuf_areas_clear (&GST_CUF_MOTION (object)->zones);
  gst_cuf_areas_clear (&GST_CUF_MOTION (object)->ignore);
  G_OBJECT_CLASS (gst_cuf_motion_parent_class)->finalize (object);
}

static void
gst_cuf_motion_class_init (GstCufMotionClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA motion",
      "Filter/Analyzer/Video/Hardware", "Finds what moves in front of a still camera",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_motion_class;
  filter_class->core.schema.size = sizeof (Settings);
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->stop = stop;
  gst_cuf_analyzer_class_set_names (GST_CUF_ANALYZER_CLASS (klass), "cudamotion", "CudaMotionMeta");
  GST_CUF_ANALYZER_CLASS (klass)->region_name = REGION_NAME;
  GST_CUF_ANALYZER_CLASS (klass)->read = read_results;
  filter_class->shape = shape;
  filter_class->plan_frame = plan_frame;
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (analysis_width),
      g_param_spec_int ("analysis-width", "Analysis width",
          "Wider frames are reduced to this first", 16, CUF_MAX_SIZE, 480, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (learning_rate),
      g_param_spec_double ("learning-rate", "Learning rate",
          "How much of the picture goes into the background in each 25th of a second", 0, 1, 0.025,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (threshold),
      g_param_spec_double ("threshold", "Threshold",
          "A pixel has changed if it differs by more, in 8-bit codes; less in the dark", 0, 255, 25,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (min_area),
      g_param_spec_double ("min-area", "Min area",
          "The least share of the frame that counts as motion", 0, 1, 0.0005, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (max_change),
      g_param_spec_double ("max-change", "Max change",
          "If a greater share of the frame changes, start afresh and report nothing", 0, 1, 0.8,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (zones),
      g_param_spec_string ("zones", "Zones",
          "Where to look: x y pairs in pixels or shares, with | between polygons; empty is "
          "everywhere",
          NULL, GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_polygons;
  gst_cuf_core_class_add (filter_class, FIELD (ignore),
      g_param_spec_string (
          "ignore", "Ignore", "Where not to look, as zones", NULL, GST_CUF_PARAM_TEXT))
      ->parse = gst_cuf_parse_polygons;
  gst_cuf_core_class_add (filter_class, FIELD (hold_time),
      g_param_spec_uint64 ("hold-time", "Hold time",
          "How long nothing must move before a stop is reported, in nanoseconds", 0, G_MAXUINT64,
          GST_SECOND, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (output),
      g_param_spec_enum ("output", "Output", "What to send on", output_get_type (),
          CUF_MOTION_FRAME, GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_motion_init (GstCufMotion *self)
{
}
