/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudacorners: the strongest corners of each frame, with OpenCV's results. */
#include "gst/base/gstcufanalyzer.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/meta/gstcufcustommeta.h"
#include "kernels/corners/corners.h"

#define DEFAULT_K 0.04

typedef struct {
  GstCufAnalyzerSettings analyzer;
  CufCornersParams params;
} Settings;

typedef struct {
  gint x, y;
  gdouble response;
} Row;

#define FIELD(name) GST_CUF_FIELD (Settings, params.name)

G_DECLARE_FINAL_TYPE (GstCufCorners, gst_cuf_corners, GST_CUF, CORNERS, GstCufAnalyzer)

struct _GstCufCorners {
  GstCufAnalyzer parent;
};

G_DEFINE_TYPE (GstCufCorners, gst_cuf_corners, GST_TYPE_CUF_ANALYZER)
GST_ELEMENT_REGISTER_DEFINE (
    cudacorners, "cudacorners", GST_RANK_NONE, gst_cuf_corners_get_type ());

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufCornersMethod",
    { CUF_CORNERS_SHI_TOMASI, "Shi and Tomasi's: the smaller eigenvalue", "shi-tomasi" },
    { CUF_CORNERS_HARRIS, "Harris's: the determinant, less k times the squared trace", "harris" });

static gboolean
plan (GstCufFilter *filter, gconstpointer settings, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const CufCornersParams *params = &((const Settings *) settings)->params;

  if (params->method != CUF_CORNERS_HARRIS && params->k != DEFAULT_K)
    gst_cuf_notice (&plan->notices, "k has no effect without method harris");
  gst_cuf_notice_bit_depth (&plan->notices, params->bit_depth, &in->picture);
  plan->idle = TRUE;
  return cuf_corners_plan (op, params, &in->picture, error);
}

static gboolean
read_results (GstCufAnalyzer *analyzer, gconstpointer settings, CufOp *op, GstCufResults *results,
    CufError *error)
{
  static const GstCufColumn columns[] = { { "x", G_TYPE_INT, G_STRUCT_OFFSET (Row, x) },
    { "y", G_TYPE_INT, G_STRUCT_OFFSET (Row, y) },
    { "response", G_TYPE_DOUBLE, G_STRUCT_OFFSET (Row, response) }, { NULL } };
  const CufRanking *ranking = cuf_corners_read (op, error);

  if (!ranking)
    return FALSE;

  g_autoptr (GArray) rows =
      g_array_set_size (g_array_new (FALSE, FALSE, sizeof (Row)), ranking->count);
  for (guint i = 0; i < ranking->count; i++) {
    const CufRanked *corner = &cuf_ranked_of (ranking)[i];

    g_array_index (rows, Row, i) = (Row){ corner->x, corner->y, cuf_corner_response (corner) };
  }
  gst_cuf_results_set_table (results, ranking->total, columns, rows);
  return TRUE;
}

static void
gst_cuf_corners_class_init (GstCufCornersClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA corners",
      "Filter/Analyzer/Video/Hardware",
      "Finds the strongest corners, as OpenCV's goodFeaturesToTrack does", GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_corners_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->measures_progressive = TRUE;
  filter_class->plan = plan;
  gst_cuf_analyzer_class_set_names (
      GST_CUF_ANALYZER_CLASS (klass), "cudacorners", GST_CUF_CORNERS_META);
  GST_CUF_ANALYZER_CLASS (klass)->read = read_results;

  gst_cuf_core_class_add (filter_class, FIELD (method),
      g_param_spec_enum ("method", "Method", "How a pixel's response is measured",
          method_get_type (), CUF_CORNERS_SHI_TOMASI, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (k),
      g_param_spec_double ("k", "K",
          "For harris. The greater, the more an edge counts against a corner", 0, 0.25, DEFAULT_K,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (block_size),
      g_param_spec_int ("block-size", "Block size", "The side of the square whose gradients count",
          2, CUF_MAX_CORNER_BLOCK, 3, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (quality),
      g_param_spec_double ("quality", "Quality",
          "A corner's response is above this share of the frame's greatest", 0, 1, 0.01,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (min_distance),
      g_param_spec_double ("min-distance", "Min distance",
          "Leave out a corner that is nearer than this to a stronger one, in pixels", 0,
          CUF_MAX_SIZE, 10, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (max_count),
      g_param_spec_int ("max-count", "Max count", "List only this many, the strongest", 0,
          CUF_MAX_RANKED, 1000, GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_corners_init (GstCufCorners *self)
{
}
