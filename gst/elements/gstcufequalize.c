/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudaequalize: CLAHE, histogram equalisation and stretching. */
#include "gst/base/gstcufanalyzer.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufelements.h"
#include "gst/input/gstcufnumbers.h"
#include "kernels/equalize/equalize.h"

#define CLIP_LIMIT 2
#define PERCENTILE 0.5
#define TILES 8

typedef struct {
  GstCufAnalyzerSettings analyzer;
  gint method;
  gdouble clip_limit, percentile;
  GstCufText *tiles;
  gint bit_depth;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufEqualize, gst_cuf_equalize, GST_CUF, EQUALIZE, GstCufAnalyzer)

struct _GstCufEqualize {
  GstCufAnalyzer parent;
};

G_DEFINE_TYPE (GstCufEqualize, gst_cuf_equalize, GST_TYPE_CUF_ANALYZER)
GST_ELEMENT_REGISTER_DEFINE (
    cudaequalize, "cudaequalize", GST_RANK_NONE, gst_cuf_equalize_get_type ());

static GST_CUF_DEFINE_ENUM (method_get_type, "GstCufEqualizeMethod",
    { CUF_EQUALIZE_CLAHE, "In tiles, with a limit on the contrast", "clahe" },
    { CUF_EQUALIZE_HISTOGRAM, "Make the whole frame's histogram flat", "histogram" },
    { CUF_EQUALIZE_STRETCH, "Linearly, from one percentile to the other", "stretch" });

static GBytes *
parse_tiles (const gchar *text, CufError *error)
{
  return gst_cuf_parse_tiles (text, CUF_MAX_CLAHE_TILES, error);
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const GstCufTiles *tiles = gst_cuf_text_get (settings->tiles);
  const CufEqualizeParams params = { settings->method, settings->clip_limit,
    tiles ? tiles->columns : TILES, tiles ? tiles->rows : TILES, settings->percentile,
    settings->bit_depth };

  if (params.method != CUF_EQUALIZE_CLAHE &&
      (params.clip_limit != CLIP_LIMIT || params.columns != TILES || params.rows != TILES))
    gst_cuf_notice (&plan->notices, "clip-limit and tiles have no effect without method clahe");
  if (params.method != CUF_EQUALIZE_STRETCH && params.percentile != PERCENTILE)
    gst_cuf_notice (&plan->notices, "percentile has no effect without method stretch");
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->changes_colors = TRUE;
  return cuf_equalize_plan (op, &params, &in->picture, error);
}

static gboolean
read_results (GstCufAnalyzer *analyzer, gconstpointer settings, CufOp *op, GstCufResults *results,
    CufError *error)
{
  static const GstCufColumn columns[] = { { "histogram", G_TYPE_INT }, { NULL } };
  g_autoptr (GArray) bins = g_array_new (FALSE, FALSE, sizeof (gint));
  CufLumaReport report;

  if (!cuf_equalize_read (op, &report, error))
    return FALSE;
  gst_structure_set (results->structure, "mean", G_TYPE_DOUBLE, report.mean, "sharpness",
      G_TYPE_DOUBLE, report.sharpness, NULL);
  gst_cuf_results_set_table (results, report.pixels, columns,
      g_array_append_vals (bins, report.histogram, CUF_HISTOGRAM_BINS));
  return TRUE;
}

static void
gst_cuf_equalize_class_init (GstCufEqualizeClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA equalize",
      "Filter/Effect/Analyzer/Video/Hardware",
      "Brings out contrast by CLAHE, a flat histogram or a stretch", GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  gst_cuf_analyzer_class_set_names (
      GST_CUF_ANALYZER_CLASS (klass), "cudaequalize", "CudaEqualizeMeta");
  GST_CUF_ANALYZER_CLASS (klass)->read = read_results;
  filter_class->core.op_class = &cuf_equalize_class;
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->plan = plan;

  gst_cuf_core_class_add (klass, FIELD (method),
      g_param_spec_enum ("method", "Method", "How luma is spread", method_get_type (),
          CUF_EQUALIZE_CLAHE, GST_CUF_PARAM));
  gst_cuf_add_number (klass, FIELD (clip_limit), "clip-limit", "Clip limit",
      "CLAHE's limit on a bin, in mean bins (0 = none)", 0, 65536, CLIP_LIMIT);
  gst_cuf_core_class_add (klass, FIELD (tiles),
      g_param_spec_string ("tiles", "Tiles", "CLAHE's columns x rows", "8x8", GST_CUF_PARAM_TEXT))
      ->parse = parse_tiles;
  gst_cuf_add_number (klass, FIELD (percentile), "percentile", "Percentile",
      "The percentage of pixels that a stretch ignores at each end", 0, 49, PERCENTILE);
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_equalize_init (GstCufEqualize *self)
{
}
