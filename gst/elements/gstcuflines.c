/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudalines: the straight lines in each frame, with OpenCV's results. */
#include "gst/base/gstcufanalyzer.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/meta/gstcufcustommeta.h"
#include "kernels/lines/lines.h"

#define DEFAULT_LOW 50.0
#define DEFAULT_HIGH 150.0

typedef struct {
  GstCufAnalyzerSettings analyzer;
  CufLinesParams params;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, params.name)

G_DECLARE_FINAL_TYPE (GstCufLines, gst_cuf_lines, GST_CUF, LINES, GstCufAnalyzer)

struct _GstCufLines {
  GstCufAnalyzer parent;
};

G_DEFINE_TYPE (GstCufLines, gst_cuf_lines, GST_TYPE_CUF_ANALYZER)
GST_ELEMENT_REGISTER_DEFINE (cudalines, "cudalines", GST_RANK_NONE, gst_cuf_lines_get_type ());

static gboolean
shape (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const CufLinesParams *params = &((const Settings *) settings)->params;

  if (params->min_theta > params->max_theta)
    return gst_cuf_complain (complaint, FIELD (min_theta) | FIELD (max_theta),
        "min-theta %g is above max-theta %g", params->min_theta, params->max_theta);

  const gint64 cells = in ? cuf_lines_cells (params, &in->picture) : 0;
  return cells <= CUF_MAX_LINE_CELLS ||
      gst_cuf_complain (complaint,
          FIELD (rho_step) | FIELD (theta_step) | FIELD (min_theta) | FIELD (max_theta),
          "rho-step %g and theta-step %g need an accumulator of %" G_GINT64_FORMAT
          " cells for this frame, and the limit is %d; take larger steps or fewer angles",
          params->rho_step, params->theta_step, cells, CUF_MAX_LINE_CELLS);
}

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const CufLinesParams *params = &((const Settings *) settings)->params;

  if (!params->canny &&
      (params->low_threshold != DEFAULT_LOW || params->high_threshold != DEFAULT_HIGH))
    gst_cuf_notice (
        &plan->notices, "low-threshold and high-threshold have no effect without canny");
  gst_cuf_notice_bit_depth (&plan->notices, params->bit_depth, &in->picture);
  plan->idle = TRUE;
  return cuf_lines_plan (op, params, &in->picture, error);
}

static gboolean
read_results (GstCufAnalyzer *analyzer, gconstpointer settings, CufOp *op, GstCufResults *results,
    CufError *error)
{
  static const GstCufColumn columns[] = { { "rho", G_TYPE_DOUBLE, G_STRUCT_OFFSET (CufLine, rho) },
    { "theta", G_TYPE_DOUBLE, G_STRUCT_OFFSET (CufLine, theta) },
    { "votes", G_TYPE_INT, G_STRUCT_OFFSET (CufLine, votes) }, { NULL } };
  const CufRanking *ranking = cuf_lines_read (op, error);

  if (!ranking)
    return FALSE;

  g_autoptr (GArray) rows = g_array_sized_new (FALSE, FALSE, sizeof (CufLine), ranking->count);
  for (guint i = 0; i < ranking->count; i++) {
    const CufLine line = cuf_line_of_peak (op, &cuf_ranked_of (ranking)[i]);

    g_array_append_val (rows, line);
  }
  gst_cuf_results_set_table (results, ranking->total, columns, rows);
  return TRUE;
}

static void
gst_cuf_lines_class_init (GstCufLinesClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA lines",
      "Filter/Analyzer/Video/Hardware", "Finds straight lines, as OpenCV's HoughLines does",
      GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_lines_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->shape = shape;
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->measures_progressive = TRUE;
  filter_class->plan = plan;
  gst_cuf_analyzer_class_set_names (
      GST_CUF_ANALYZER_CLASS (klass), "cudalines", GST_CUF_LINES_META);
  GST_CUF_ANALYZER_CLASS (klass)->read = read_results;

  gst_cuf_core_class_add (filter_class, FIELD (canny),
      g_param_spec_boolean ("canny", "Canny",
          "Find the edges first. Otherwise the frame is a mask, whose pixels above 127 vote", TRUE,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (low_threshold),
      g_param_spec_double ("low-threshold", "Low threshold",
          "The gradient above which a pixel continues an edge", 0, G_MAXINT, DEFAULT_LOW,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (high_threshold),
      g_param_spec_double ("high-threshold", "High threshold",
          "The gradient above which a pixel starts an edge", 0, G_MAXINT, DEFAULT_HIGH,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (rho_step),
      g_param_spec_double ("rho-step", "Rho step",
          "Between the distances that are tried, in pixels", CUF_MIN_RHO_STEP, CUF_MAX_SIZE, 1,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (theta_step),
      g_param_spec_double ("theta-step", "Theta step",
          "Between the angles that are tried, in degrees", CUF_MIN_THETA_STEP, 180, 1,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (min_theta),
      g_param_spec_double ("min-theta", "Min theta",
          "The first angle, in degrees. An upright line has 0, and a level one 90", 0, 180, 0,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (max_theta),
      g_param_spec_double ("max-theta", "Max theta", "Where the angles end, in degrees", 0, 180,
          180, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (threshold),
      g_param_spec_int ("threshold", "Threshold", "A line has more edge pixels than this", 0,
          G_MAXINT, 100, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (max_count),
      g_param_spec_int ("max-count", "Max count", "List only this many, those with the most votes",
          0, CUF_MAX_RANKED, 100, GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_lines_init (GstCufLines *self)
{
}
