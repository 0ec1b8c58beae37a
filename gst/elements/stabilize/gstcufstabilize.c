/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudastabilize: takes out a camera's shake, and keeps its pans. */
#include "gst/base/gstcuftemporal.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/stabilize/gstcufpath.h"
#include "gst/frames/gstcufrun.h"
#include "kernels/warp/warp.h"

typedef struct {
  gdouble smoothing, zoom;
  gint lookahead, bit_depth;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufStabilize, gst_cuf_stabilize, GST_CUF, STABILIZE, GstCufTemporal)

struct _GstCufStabilize {
  GstCufTemporal parent;
  /* What the corners are followed in. */
  CufPicture picture;
  gint bit_depth;
  GstCufMoveDoubts doubts;
  GstCufPath path;
  CufMatrix map; /* of the frame that is going out */
};

G_DEFINE_TYPE (GstCufStabilize, gst_cuf_stabilize, GST_TYPE_CUF_TEMPORAL)
GST_ELEMENT_REGISTER_DEFINE (
    cudastabilize, "cudastabilize", GST_RANK_NONE, gst_cuf_stabilize_get_type ());

/* The frame before tells the base that the stream goes on. */
static gboolean
find_reach (gconstpointer settings, const GstCufPort *in, GstCufReach *reach)
{
  *reach = (GstCufReach){ 1, ((const Settings *) settings)->lookahead };
  return TRUE;
}

static GstCufPathSettings
path_settings (const Settings *settings, const GstCufFrame *frame)
{
  const GstVideoInfo *info = &frame->port->info;

  return (GstCufPathSettings){ { frame->crop.width, frame->crop.height,
                                   (gdouble) info->par_n / info->par_d },
    MIN (settings->smoothing * GST_SECOND / (gdouble) gst_cuf_frame_duration (frame), 1000),
    settings->zoom };
}

/* A break is no reason to start afresh. Live streams have one after each lost frame, and a cut is
 * found by the corners. */
static gboolean
enter (GstCufTemporal *temporal, gconstpointer data, const GstCufFrame *frame, CufError *error)
{
  GstCufStabilize *self = GST_CUF_STABILIZE (temporal);
  const Settings *settings = data;
  const GstCufPathSettings steering = path_settings (settings, frame);
  const CufPicture picture = cuf_picture_crop (&frame->whole, frame->crop);
  GstCufBackend *backend = &gst_cuf_filter_get_core (self)->backend;
  CufOp *flow = cuf_op_extra (backend->op, &cuf_flow_class, error);
  GstCufSimilarity move = { 1, 0 };
  CufMatches matches;

  if (!flow)
    return FALSE;
  if (!cuf_picture_equal (&picture, &self->picture) || settings->bit_depth != self->bit_depth) {
    if (!cuf_flow_plan (flow, &picture, settings->bit_depth, error))
      return FALSE;
    self->picture = picture;
    self->bit_depth = settings->bit_depth;
  }
  if (!gst_cuf_run_step (backend, flow, frame, 1, NULL, error) ||
      !cuf_flow_read (flow, &matches, error))
    return FALSE;
  gst_cuf_path_add (&self->path, &steering,
      matches.is_blank || gst_cuf_find_camera_move (&matches, steering.shape, &self->doubts, &move)
          ? &move
          : NULL);
  return TRUE;
}

static GstCufOutputs
count_outputs (GstCufTemporal *temporal, gconstpointer settings, const GstCufFrame *frame)
{
  GstCufStabilize *self = GST_CUF_STABILIZE (temporal);
  const GstCufPathSettings steering = path_settings (settings, frame);

  self->map =
      gst_cuf_similarity_matrix (gst_cuf_path_take (&self->path, &steering), steering.shape);
  return (GstCufOutputs){ 1, 1 };
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  gst_cuf_notice_bit_depth (&plan->notices, ((const Settings *) settings)->bit_depth, &in->picture);
  return TRUE;
}

static gboolean
plan_output (GstCufTemporal *temporal, gconstpointer settings, const GstCufMoment *moment,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const GstCufNegotiation *negotiation = gst_cuf_filter_get_negotiation (temporal);

  plan->inputs = NULL;
  plan->map.matrix = GST_CUF_STABILIZE (temporal)->map;
  return cuf_warp_plan (op,
      &(CufWarpParams){ plan->map, CUF_SAMPLE_CATROM, CUF_BORDER_REPLICATE,
          .bit_depth = ((const Settings *) settings)->bit_depth, .weighs_alpha = true },
      &negotiation->input.picture, &negotiation->out.picture, error);
}

static void
forget (GstCufFilter *filter, CufOp *op)
{
  GST_CUF_STABILIZE (filter)->picture = (CufPicture){ 0 };
  GST_CUF_STABILIZE (filter)->path = (GstCufPath){ 0 };
}

static void
gst_cuf_stabilize_class_init (GstCufStabilizeClass *klass)
{
  GstCufTemporalClass *temporal_class = GST_CUF_TEMPORAL_CLASS (klass);
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA stabilize",
      "Filter/Effect/Video/Hardware", "Takes out a camera's shake, and keeps its pans",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_warp_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->plan = plan;
  filter_class->forget = forget;
  temporal_class->find_reach = find_reach;
  temporal_class->enter = enter;
  temporal_class->count_outputs = count_outputs;
  temporal_class->plan_output = plan_output;

  gst_cuf_add_number (klass, FIELD (smoothing), "smoothing", "Smoothing",
      "Moves that are quicker than this many seconds are shake", 0, 10, 0.5);
  gst_cuf_core_class_add (klass, FIELD (lookahead),
      g_param_spec_int ("lookahead", "Lookahead", "How many later frames to wait for", 0,
          GST_CUF_MAX_WINDOW - 2, 0, GST_CUF_PARAM));
  gst_cuf_add_number (klass, FIELD (zoom), "zoom", "Zoom",
      "Leaves room to move in (1 = repeat the edges instead)", 1, 4, 1.1);
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_stabilize_init (GstCufStabilize *self)
{
}
